"""The weight table: 2**bits cells of float32. It knows nothing of what a rule keeps in them."""

from libc.math cimport isfinite
from libc.stdint cimport uint64_t
from libc.string cimport memcpy

from vwlite.core.bytes cimport count_ones, prefetch, trailing_zeros


cdef enum:
    SMALL_TABLE = 4 << 20  # bytes that are quicker to clear than to do without
    SPARSE_SHARE = 16  # a table is laid out in full once one slot in so many is in use
    LARGEST_PACKED = 24 << 20  # or once it has so many packed bytes, which are then held twice
    PREFETCH_DISTANCE = 48


cdef class WeightTable:
    """A table starts sparse, and turns dense when enough slots are in use. Memory and saving thus
    cost what the job needs, whatever `-b` is, and `--sparse_weights` only has to forbid the change.

    A sparse table is keyed, so that finding a cell costs no cache miss of its own. A hash table is
    half empty, so it is packed instead where one look-up serves many cells: those of a feature's
    classes, or of a sweep's candidates.
    """

    def __init__(self, int bits, int output_bits, int stride, blank, bint stays_sparse):
        self.bits, self.output_bits, self.stride = bits, output_bits, stride
        self.width, self.stays_sparse = len(blank), stays_sparse
        self.reset(blank)

    def reset(self, blank):
        """Make every cell this one."""
        for field in range(self.width):
            self.blank[field] = blank[field]
        start_sparse(self, SlotIndex() if self.output_bits else None)

    def share_index(self, WeightTable other not None):
        """Pack both tables behind one index, if they are sparse, so that one look-up serves both.
        They then stay sparse, and only one at a time may meet a new slot."""
        if self.layout == DENSE or other.layout == DENSE:
            return
        if other.layout == KEYED:
            convert(other, SlotIndex())
        convert(self, other.index)
        self.stays_sparse = other.stays_sparse = True

    @property
    def dense(self):
        return self.layout == DENSE

    @property
    def dense_bytes(self):
        return (<size_t>1 << self.bits) * self.stride * sizeof(float)

    @property
    def blank_cell(self):
        return [self.blank[field] for field in range(self.width)]

    def reserve(self, size_t more_slots=0):
        """Make room for so many more slots, and turn dense if that is due. Cells may move."""
        if self.layout == DENSE:
            return
        cdef size_t cell_bytes = self.stride * sizeof(float)
        cdef size_t most = (<size_t>1 << self.bits) // SPARSE_SHARE
        cdef size_t used = self.keyed.count if self.layout == KEYED else self.cell_count
        if self.layout == KEYED:  # bare weights turn dense sooner, as a full table of them is small
            most = (most - most // 16) >> (self.stride == 1)  # before the hash table doubles again
        else:  # a look-up that serves eight cells or more costs little
            most = min(most * (4 if self.output_bits >= 3 else 1), LARGEST_PACKED // cell_bytes)
        if not self.stays_sparse and (self.dense_bytes <= SMALL_TABLE or used + more_slots >= most):
            convert(self, None)
        elif self.layout == KEYED:  # bare weights are small, so can afford room for fewer strays
            self.keyed.reserve(used + more_slots * (2 if self.stride == 1 else 1))
        elif used < most and used * cell_bytes > SMALL_TABLE // 4:
            self.packed.room((most - used) * cell_bytes)  # small steps would break up huge pages
        self.follow_storage()

    cdef float* cell(self, uint32_t slot, bint create) except NULL nogil:
        slot &= (<uint64_t>1 << self.bits) - 1  # it may come from a file, in an open batch
        cdef size_t place = slot if self.layout == DENSE else self.sparse_place(slot, create)
        return self.cells + place * self.stride

    cdef uint32_t sparse_place(self, uint32_t slot, bint create) except? 0 nogil:
        """Search a sparse table for a slot. With `create`, cells may move."""
        cdef uint32_t row = slot >> self.output_bits
        if self.layout == KEYED:
            at = self.keyed.add(slot) if create else self.keyed.search(slot)
            if self.cells != <float*>self.keyed.words:
                self.follow_storage()
            return at << self.key_bits
        at = self.index.add(row) if create else self.index.find(row)
        if <size_t>at << self.output_bits >= self.cell_count:
            self.follow_storage()
        return (at - row << self.output_bits) + slot

    cdef int follow_storage(self) except -1 nogil:
        """Catch up with a hash table that has moved, or an index that has numbered new rows."""
        if self.layout == KEYED:
            self.cells, self.cell_count = <float*>self.keyed.words, self.keyed.size << self.key_bits
        elif self.layout == PACKED:
            count = ((self.index.count + 1) << self.output_bits) - self.cell_count
            if (self.cell_count + count - 1) >> 32:
                raise MemoryError
            self.fill_blank(<float*>self.packed.extend(count * self.stride * sizeof(float)), count)
            self.packed.room(8 * sizeof(self.blank))  # a vector of classes may read past the end
            self.cells = <float*>self.packed.data
            self.cell_count += count

    cdef void set_blank_weight(self, float weight) noexcept nogil:
        """Change the weight of the cells that are yet to be made."""
        self.blank[0] = weight
        if self.layout == KEYED:
            memcpy(self.keyed.blank, &weight, sizeof(float))

    cdef void fill_blank(self, float* cells, size_t count) noexcept nogil:
        for at in range(count):
            memcpy(cells + at * self.stride, self.blank, self.stride * sizeof(float))

    cdef Buffer list_used(self):
        """Return the slots of a sparse table that are not blank, in no particular order."""
        cdef Buffer slots = Buffer()
        cdef size_t first = 0
        with nogil:
            while first < self.entry_count():
                used = used_cells(self, first)
                out = <uint32_t*>slots.extend(count_ones(used) * sizeof(uint32_t))
                while used:
                    out[0] = slot_at(self, first + trailing_zeros(used))
                    out, used = out + 1, used & used - 1
                first += 64
        return slots

    def read(self, Buffer slots):
        """Return the kept fields of each slot's cell, end to end."""
        cdef const uint32_t* wanted = <uint32_t*>slots.data
        cdef size_t count = slots.size // sizeof(uint32_t), width = self.width
        cdef Buffer fields = Buffer()
        cdef float* out = <float*>fields.extend(count * width * sizeof(float))
        with nogil:
            for at in range(count):
                prefetch_cell(self, wanted[min(at + PREFETCH_DISTANCE, count - 1)])
                cell = self.cell(wanted[at], False)
                for field in range(width):
                    out[at * width + field] = cell[field]
        return fields

    def write(self, Buffer slots, Buffer fields):
        """Reverse `read`. Cells with fewer fields than the table keeps fill the first."""
        cdef const uint32_t* wanted = <uint32_t*>slots.data
        cdef const float* source = <float*>fields.data
        cdef size_t count = slots.size // sizeof(uint32_t)
        cdef size_t width = fields.size // slots.size if count else 0
        if width > <size_t>self.width:
            raise ValueError("its cells are too wide for its learner")
        with nogil:
            for at in range(count):
                if <uint64_t>wanted[at] >> self.bits:
                    raise ValueError("a slot lies outside the table")
                prefetch_cell(self, wanted[min(at + PREFETCH_DISTANCE, count - 1)])
                cell = self.cell(wanted[at], True)
                for field in range(width):
                    cell[field] = source[at * width + field]


cdef inline uint32_t slot_at(WeightTable table, size_t at) noexcept nogil:
    """Return the slot of an entry that is in use in a sparse table."""
    cdef size_t row = at >> table.output_bits
    if table.layout == KEYED:
        return table.keyed.entry(at)[table.keyed.key_word]
    return ((<uint32_t*>table.index.keys.data)[row - 1] - row << table.output_bits) + at


cdef inline void prefetch_cell(WeightTable table, uint32_t slot) noexcept nogil:
    if table.layout == KEYED:
        table.keyed.prefetch_key(slot)
    elif table.layout == PACKED:
        table.index.prefetch_key(slot >> table.output_bits)
    else:
        prefetch(table.entry(slot))


cdef int start_sparse(WeightTable table, SlotIndex index) except -1:
    """Make the table empty: packed behind the index, or keyed if there is none."""
    cdef bint has_spare = table.width < table.stride  # a field that can hold the key
    table.full = table.keyed = table.packed = None
    table.index, table.cell_count, table.key_bits = index, 0, 0
    if index is not None:
        table.layout, table.packed = PACKED, Buffer()
    else:
        table.layout, table.keyed, table.key_bits = KEYED, HashTable(), not has_spare
        entry_words, key_word = table.stride << table.key_bits, table.stride - has_spare
        table.keyed.start(entry_words, key_word, table.blank, table.width * sizeof(float))
    return table.follow_storage()


cdef int convert(WeightTable table, SlotIndex index) except -1:
    """Move a sparse table's cells behind the index, or into a dense table if there is none."""
    slots = table.list_used()
    cells = table.read(slots)
    if index is None:
        start_dense(table)
    else:
        start_sparse(table, index)
    table.write(slots, cells)


cdef int start_dense(WeightTable table) except -1:
    cdef Pages full = Pages(table.dense_bytes)
    full.touch()  # before the table changes, since a signal can interrupt this
    table.keyed = table.index = table.packed = None
    table.layout, table.full, table.key_bits = DENSE, full, 0
    table.cells, table.cell_count = <float*>full.data, <size_t>1 << table.bits
    if any((<char*>table.blank)[:sizeof(table.blank)]):
        with nogil:
            table.fill_blank(table.cells, table.cell_count)


def all_finite(Buffer floats):
    cdef bint finite = True
    for at in range(floats.size // sizeof(float)):
        finite &= isfinite((<float*>floats.data)[at]) != 0
    return finite
