"""The weight table: 2**bits cells of float32. It knows nothing of what a rule keeps in them."""

cimport cython
from libc.math cimport isfinite
from libc.stdint cimport uint64_t
from libc.string cimport memcpy, memset

from vwlite.core.bytes cimport (
    count_ones, inlined_uint32, load_u32, load_u64, prefetch, trailing_zeros
)
from vwlite.core.machine cimport address_of
from vwlite.core.slot_index cimport Buckets, buckets_in, home_of, number_from

from vwlite.core.machine import offset_to_multiple
from vwlite.core.memory import HUGE_PAGE, zeroed_memory


cdef enum:
    SMALL_TABLE = 4 << 20  # bytes that are quicker to clear than to do without
    WORTH_PER_SLOT = 320  # a table is laid out in full once that is so many bytes per used slot
    LARGEST_PACKED = 24 << 20  # or once it has so many, which are held twice while it is laid out
    PAGE = 4096
    CHUNK = 1 << 16  # slots handed over at a time, so that saving needs little memory


cdef struct Absent:
    uint32_t position
    uint32_t slot


@cython.final
cdef class Places:
    def __cinit__(self):
        self.found, self.absent = Buffer(), Buffer()


@cython.final
cdef class WeightTable:
    """A table starts sparse, as the rows in use packed behind a hash index, and turns dense when
    enough are in use. Memory and saving thus cost what the job needs, whatever `-b` is, and
    `--sparse_weights` only has to forbid the change. Packed row 0 stays blank and stands in for
    every absent row.
    """

    def __init__(self, int bits, int output_bits, int stride, blank, bint stays_sparse):
        self.bits, self.output_bits, self.stride = bits, output_bits, stride
        self.width = len(blank)
        self.stays_sparse = stays_sparse
        self.reset(blank)

    def reset(self, blank):
        """Make every cell this one."""
        for field in range(self.width):
            self.blank[field] = blank[field]
        self.dense, self.cell_count, self.mapping = False, 0, None
        self.index = SlotIndex()
        self.packed = Buffer()
        self.cover_index()

    def share_index(self, WeightTable other not None):
        """Number rows as another table does, if the two are sparse and agree so far, so that one
        look-up serves both. They then stay sparse, and only one at a time may meet a new slot."""
        if self.dense or other.dense or bytes(self.index.keys) != bytes(other.index.keys):
            return
        self.index = other.index
        self.stays_sparse = other.stays_sparse = True

    @property
    def dense_bytes(self):
        return (<size_t>1 << self.bits) * self.stride * sizeof(float)

    @property
    def blank_cell(self):
        return [self.blank[field] for field in range(self.width)]

    def reserve(self, size_t more_slots=0):
        """Turn dense if the slots in use, and so many more, call for it. Cells may move."""
        if self.dense or self.stays_sparse:
            return
        cell_bytes = self.stride * sizeof(float)
        packed_bytes = (self.cell_count + more_slots) * cell_bytes
        most_packed = min(self.dense_bytes // WORTH_PER_SLOT * cell_bytes, LARGEST_PACKED)
        if self.dense_bytes > SMALL_TABLE and packed_bytes < most_packed:
            if packed_bytes > SMALL_TABLE // 4:  # growing by steps would break up its huge pages
                self.packed.room(most_packed - self.packed.size)
                self.cells = <float*>self.packed.data
            self.index.reserve(1 + (more_slots >> self.output_bits))
            return
        self.index.buckets = None  # freed first, to lower the peak
        self.mapping = full_table_memory(self.dense_bytes)
        unpack(self, <float*>address_of(self.mapping))
        self.index = self.packed = None

    cdef Places look_up(self, const uint32_t* slots, size_t count, Places known):
        """None if the table is dense. Any thread may ask, even while another learns. The slots
        must be the first of their rows. `known` may be another table's answer."""
        if self.dense or self.index.buckets is None:
            return None
        if known is not None and known.index is self.index:
            return known
        cdef Places places = Places()
        places.index = self.index
        cdef Buffer memory = self.index.buckets
        cdef uint32_t* found = <uint32_t*>places.found.extend(
            (count + LOOKAHEAD) * sizeof(uint32_t)
        )
        cdef Absent* absent = <Absent*>places.absent.room(count * sizeof(Absent))
        with nogil:
            memset(found + count, 0, LOOKAHEAD * sizeof(uint32_t))
            if self.output_bits:
                count = find_rows(buckets_in(memory), slots, count, self.output_bits, found, absent)
            else:  # compiled apart, without the shifts
                count = find_rows(buckets_in(memory), slots, count, 0, found, absent)
        places.absent.size = count * sizeof(Absent)
        return places

    cdef int complete(self, Places places) except -1 nogil:
        """Give a place to each slot that had none when it was looked up. Cells may move."""
        cdef const Absent* absent = <Absent*>places.absent.data
        cdef uint32_t* found = <uint32_t*>places.found.data
        cdef size_t at, count = places.absent.size // sizeof(Absent)
        for at in range(count):
            if at + 16 < count:
                self.index.prefetch_key(absent[at + 16].slot >> self.output_bits)
                prefetch(found + absent[at + 16].position)
            found[absent[at].position] = self.packed_place(absent[at].slot, True)
        places.absent.size = 0
        return 0

    cdef float* cell(self, uint32_t slot, bint create) except NULL nogil:
        slot &= (<uint64_t>1 << self.bits) - 1  # it may come from a file, in an open batch
        cdef size_t place = slot if self.dense else self.packed_place(slot, create)
        return self.cells + place * self.stride

    cdef uint32_t packed_place(self, uint32_t slot, bint create) except? 0 nogil:
        cdef uint32_t row = self.index.find(slot >> self.output_bits)
        if row == 0 and create:
            row = self.index.add(slot >> self.output_bits)
        if <size_t>row << self.output_bits >= self.cell_count:
            if create:
                self.cover_index()
            else:
                row = 0
        return row << self.output_bits | slot & ((1u << self.output_bits) - 1u)

    cdef int cover_index(self) except -1 nogil:
        """Add a blank row for each number that the index has given out since. Cells may move."""
        cdef size_t count = ((self.index.count + 1) << self.output_bits) - self.cell_count
        if (self.cell_count + count - 1) >> 32:
            raise MemoryError
        self.fill_blank(<float*>self.packed.extend(count * self.stride * sizeof(float)), count)
        self.cells = <float*>self.packed.data
        self.cell_count += count
        return 0

    cdef void fill_blank(self, float* cells, size_t count) noexcept nogil:
        cdef size_t at
        for at in range(count):
            memcpy(cells + at * self.stride, self.blank, self.stride * sizeof(float))

    cdef bint is_blank(self, const float* cell) noexcept nogil:
        return not differs(cell, self.blank, self.width)

    def used_slots(self):
        return UsedSlots(self)

    def read(self, Buffer slots):
        """The kept fields of each slot's cell, end to end."""
        cdef const uint32_t* wanted = <uint32_t*>slots.data
        cdef size_t at, field, count = slots.size // sizeof(uint32_t), width = self.width
        cdef Buffer fields = Buffer()
        cdef float* out = <float*>fields.extend(count * width * sizeof(float))
        cdef const float* cell
        with nogil:
            for at in range(count):
                prefetch_cells(self, wanted + at, count - at)
                cell = self.cell(wanted[at], False)
                for field in range(width):
                    out[at * width + field] = cell[field]
        return fields

    def write(self, Buffer slots, Buffer fields):
        """The reverse of `read`. Cells with fewer fields than the table keeps fill the first."""
        cdef const uint32_t* wanted = <uint32_t*>slots.data
        cdef const float* source = <float*>fields.data
        cdef size_t at, field, count = slots.size // sizeof(uint32_t)
        cdef size_t width = fields.size // slots.size if count else 0
        cdef float* cell
        if width > <size_t>self.width:
            raise ValueError("its cells are too wide for its learner")
        with nogil:
            for at in range(count):
                if <uint64_t>wanted[at] >> self.bits:
                    raise ValueError("a slot lies outside the table")
                prefetch_cells(self, wanted + at, count - at)
                cell = self.cell(wanted[at], True)
                for field in range(width):
                    cell[field] = source[at * width + field]


cdef object full_table_memory(size_t size):
    """Return zeros that start on a page, with room after them for a vector to be read. A small
    table stays off huge pages, of which it would fill one: a sweep can have a thousand such."""
    if size >= HUGE_PAGE:
        return zeroed_memory(size)
    memory = bytearray(size + 2 * PAGE)
    return memoryview(memory)[offset_to_multiple(memory, PAGE):]


cdef inline inlined_uint32 find_rows(
    Buckets buckets, const uint32_t* slots, size_t count, int output_bits,
    uint32_t* found, Absent* absent,
) noexcept nogil:
    """Gives the number absent. `found` first holds the buckets to start at, for prefetching."""
    cdef uint32_t number, absent_count = 0
    cdef size_t at
    for at in range(count):
        found[at] = home_of(buckets, slots[at] >> output_bits)
    for at in range(count):
        prefetch(<void*>(buckets.first + found[at + LOOKAHEAD]))
        number = number_from(buckets, found[at], slots[at] >> output_bits)
        found[at] = number << output_bits
        if number == 0:
            absent[absent_count] = Absent(at, slots[at])
            absent_count += 1
    return absent_count


cdef inline void prefetch_cells(
    WeightTable table, const uint32_t* slots, size_t count
) noexcept nogil:
    """For a walk through slots in no useful order. A sparse table takes two steps to a cell."""
    if count <= 32:
        return
    if not table.dense:
        table.index.prefetch_key(slots[32] >> table.output_bits)
    prefetch(table.cell(slots[16], False))


cdef inline uint32_t differs(const float* cell, const float* blank, int width) noexcept nogil:
    """Compares bits, since a rule may keep a whole number in a field."""
    cdef uint32_t different = 0
    cdef int field
    for field in range(width):
        different |= load_u32(cell + field) ^ load_u32(blank + field)
    return different


cdef void unpack(WeightTable table, float* zeroed) noexcept:
    """Move the packed rows to their places in the full table."""
    cdef size_t row, row_floats = <size_t>table.stride << table.output_bits
    cdef const uint32_t* keys = <uint32_t*>table.index.keys.data
    cdef float[WIDEST_CELL] zeros
    memset(zeros, 0, sizeof(zeros))
    with nogil:
        table.cell_count = <size_t>1 << table.bits
        if not table.is_blank(zeros):
            table.fill_blank(zeroed, table.cell_count)
        for row in range(table.index.count):
            memcpy(
                zeroed + keys[row] * row_floats,
                table.cells + (row + 1) * row_floats,
                row_floats * sizeof(float),
            )
        table.cells, table.dense = zeroed, True


cdef void sort_slots(uint32_t* slots, uint32_t* spare, size_t count) noexcept nogil:
    """A radix sort, by bytes from the lowest. Its four rounds end where they began."""
    cdef size_t[257] starts
    cdef size_t at
    cdef int byte, shift
    for shift in range(0, 32, 8):
        memset(starts, 0, sizeof(starts))
        for at in range(count):
            starts[(slots[at] >> shift & 255) + 1] += 1
        for byte in range(256):
            starts[byte + 1] += starts[byte]
        for at in range(count):
            byte = slots[at] >> shift & 255
            spare[starts[byte]] = slots[at]
            starts[byte] += 1
        slots, spare = spare, slots


@cython.final
cdef class UsedSlots:
    """The slots that are not blank, in ascending order. Iterating gives Buffers of uint32."""

    cdef size_t count
    cdef Buffer listed  # of a sparse table
    cdef Buffer bitmap  # of a dense one, where a list could be a quarter of the table's size

    def __init__(self, WeightTable table):
        if table.dense:
            self.bitmap = Buffer()
            with nogil:
                self.mark(table)
        else:
            self.listed = Buffer()
            with nogil:
                self.collect(table)

    cdef int mark(self, WeightTable table) except -1 nogil:
        cdef size_t word, words = (table.cell_count + 63) // 64
        cdef uint64_t* bitmap = <uint64_t*>self.bitmap.extend(words * sizeof(uint64_t))
        cdef int bit, stride = table.stride, cells_in_word = min(table.cell_count, <size_t>64)
        cdef const float* cell = table.cells
        cdef uint64_t[4] blank, kept  # cells are compared two fields at a time
        cdef uint64_t used, different
        cdef int pair
        memcpy(blank, table.blank, sizeof(blank))
        memset(kept, 0, sizeof(kept))
        memset(kept, 0xff, table.width * sizeof(float))
        for word in range(words):
            used = 0
            for bit in range(cells_in_word):
                different = (load_u64(cell) ^ blank[0]) & kept[0]
                for pair in range(1, stride // 2):
                    different |= (load_u64(cell + 2 * pair) ^ blank[pair]) & kept[pair]
                used |= <uint64_t>(different != 0) << bit
                cell += stride
            bitmap[word] = used
            self.count += count_ones(used)
        return 0

    cdef int collect(self, WeightTable table) except -1 nogil:
        cdef const uint32_t* keys = <uint32_t*>table.index.keys.data
        cdef size_t place, row_size = <size_t>1 << table.output_bits
        cdef uint32_t slot
        for place in range(row_size, table.cell_count):
            if not table.is_blank(table.cells + place * table.stride):
                slot = keys[(place >> table.output_bits) - 1] * row_size + (place & (row_size - 1))
                self.listed.append(&slot, sizeof(slot))
        self.count = self.listed.size // sizeof(slot)
        cdef uint32_t* spare = <uint32_t*>self.listed.room(self.listed.size)
        sort_slots(<uint32_t*>self.listed.data, spare, self.count)
        return 0

    def __len__(self):
        return self.count

    def __iter__(self):
        cdef size_t word = 0
        if self.bitmap is None:
            for start in range(0, self.listed.size, 4 * CHUNK):
                yield Buffer(memoryview(self.listed)[start:start + 4 * CHUNK])
            return
        while word < self.bitmap.size // sizeof(uint64_t):
            chunk = Buffer()
            word = self.list_marked(word, chunk)
            if len(chunk):
                yield chunk

    cdef size_t list_marked(self, size_t word, Buffer chunk) except? 0:
        cdef uint32_t* slots = <uint32_t*>chunk.room((CHUNK + 64) * sizeof(uint32_t))
        cdef size_t count = 0
        cdef uint64_t used
        while word < self.bitmap.size // sizeof(uint64_t) and count < CHUNK:
            used = (<uint64_t*>self.bitmap.data)[word]
            while used:
                slots[count] = word * 64 + trailing_zeros(used)
                used &= used - 1
                count += 1
            word += 1
        chunk.size = count * sizeof(uint32_t)
        return word


def all_finite(Buffer floats):
    cdef size_t at
    cdef bint finite = True
    for at in range(floats.size // sizeof(float)):
        finite &= isfinite((<float*>floats.data)[at]) != 0
    return finite
