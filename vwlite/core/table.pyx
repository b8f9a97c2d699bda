"""The weight table: 2**bits cells of float32. It knows nothing of what a rule keeps in them."""

from libc.math cimport INFINITY, isfinite
from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memcpy, memmove

from vwlite.core.bytes cimport prefetch, take_lowest_bit
from vwlite.core.radix_sort cimport Keyed
from vwlite.core.slot_index cimport KEYS_AHEAD


cdef enum:
    SMALL_TABLE = 4 << 20  # bytes that are quicker to clear than to do without
    SPARSE_SHARE = 16  # a table is laid out in full once one slot in so many is in use
    LARGEST_PACKED = 32 << 20  # or once it has so many packed bytes, which are then held twice
    CACHE_LINE = 64
    PREFETCH_DISTANCE = 48


cdef class WeightTable:
    """A table starts sparse, and turns dense when enough slots are in use. Memory and saving thus
    cost what the job needs, whatever `-b` is, and `--sparse_weights` only has to forbid the change.

    A sparse table is packed in the order in which slots first come. The common ones thus share a
    few pages, and since a slot keeps its place, other threads can look it up in advance.
    """

    def __init__(self, int bits, int output_bits, int stride, blank, bint stays_sparse):
        self.bits, self.output_bits, self.stride = bits, output_bits, stride
        self.width, self.stays_sparse = len(blank), stays_sparse
        self.reset(blank)

    def reset(self, blank):
        """Make every cell this one."""
        for field in range(self.width):
            self.blank[field] = blank[field]
        start_sparse(self, SlotIndex())

    def share_index(self, WeightTable other not None):
        """Pack both tables behind one index, if they are sparse, so that one look-up serves both.
        They then stay sparse, and only one at a time may meet a new slot."""
        if self.dense or other.dense:
            return
        slots = Buffer(bytes(memoryview(self.list_used(0)[0]).cast("I")[::2]))
        cells = self.read(slots)
        start_sparse(self, other.index)
        self.write(slots, cells)
        self.stays_sparse = other.stays_sparse = True

    def adopt(self, Buffer hashes not None):
        """Return whether the slots of some hashes have the places 1, 2, 3, ..., after giving them
        those if the table is empty. It must be packed, with one output."""
        cdef const uint32_t* wanted = <uint32_t*>hashes.data
        cdef size_t count = hashes.size // sizeof(uint32_t)
        cdef uint32_t mask = self.slot_of(0xffffffffu), differences = 0
        if self.index.count == 0:
            self.index.append_all(wanted, count)
            make_room(self, self.most_packed)
        if self.index.count < count:
            return False
        cdef uint32_t* keys = <uint32_t*>self.index.keys.data
        for at in range(count):
            keys[at] &= mask
            differences |= keys[at] ^ wanted[at] & mask
        self.follow_index()
        return differences == 0

    @property
    def rows_held(self):
        """Return how many rows of slots have cells, of which some may be blank."""
        return self.cell_count >> self.output_bits if self.dense else self.index.count

    @property
    def most_packed(self):
        """Return the number of cells at which a sparse table turns dense."""
        # A look-up that serves eight cells or more costs little.
        cdef size_t slots = (<size_t>4 if self.output_bits >= 3 else 1) << self.bits
        return min(slots // SPARSE_SHARE, LARGEST_PACKED // (self.stride * sizeof(float)))

    @property
    def dense(self):
        return self.index is None

    @property
    def dense_bytes(self):
        return (<size_t>1 << self.bits) * self.stride * sizeof(float)

    @property
    def blank_cell(self):
        return [self.blank[field] for field in range(self.width)]

    def reserve(self, size_t more_slots=0, double visits=INFINITY):
        """Make room for so many more slots, and turn dense if that is due. Cells may move.
        `visits` is how many times in all a cell will be wanted, if that is known."""
        if self.index is None:
            return
        cdef size_t cell_bytes = self.stride * sizeof(float), used = self.cell_count
        cdef size_t most = self.most_packed
        cdef size_t expected = used + more_slots + (self.index.expected_keys() << self.output_bits)
        is_due = self.dense_bytes <= SMALL_TABLE or expected >= most
        if is_due and not self.stays_sparse and self.bits < 32:  # the spare cells need places too
            make_dense(self, visits)
            return
        # Saved slots do not come commonest first, so they need more room to be found at home.
        if more_slots and (self.stride > 1 or self.output_bits):
            self.index.reserve(self.index.count + 2 * (more_slots >> self.output_bits))
        if used < most and (used + more_slots) * cell_bytes > SMALL_TABLE // 4:
            make_room(self, most)  # small steps would break up huge pages

    cdef float* cell(self, uint32_t slot, bint create) except NULL nogil:
        """Return a slot's cell. With `create`, cells may move."""
        if self.index is not None:
            self.index.catch_up()
        cdef uint32_t place = place_of(self, slot, create)
        if place >= self.cell_count:
            self.follow_index()
        return self.at(place)

    cdef int follow_index(self) except -1 nogil:
        """Add blank cells for the rows that the index has numbered since. Cells may move."""
        if self.index is None:
            return 0
        cdef size_t count = (self.index.count + 1) << self.output_bits
        if count == self.cell_count:
            return 0
        if (count + SPARE_CELLS - 1) >> 32:
            raise MemoryError
        make_room(self, count)
        self.fill_blank(self.at(self.cell_count), count + SPARE_CELLS - self.cell_count)
        self.cell_count = count

    cdef void fill_blank(self, float* cells, size_t count) noexcept nogil:
        cdef size_t done = self.stride, floats = count * self.stride
        memcpy(cells, self.blank, done * sizeof(float))
        while done < floats:
            more = min(done, floats - done, <size_t>4096)  # so the source stays in the cache
            memcpy(cells + done, cells, more * sizeof(float))
            done += more

    cdef list list_used(self, int part_bits):
        """Return each cell of a sparse table that is not blank, as its place Keyed by its slot.
        There is a Buffer for each value of the slots' first `part_bits` bits."""
        cdef list parts = [Buffer() for _ in range(1 << part_bits)]
        cdef size_t first
        cdef uint64_t slot
        for first in range(0, self.cell_count, 64):
            used = used_cells(self, first)
            while used:
                place = first + take_lowest_bit(&used)
                slot = slot_at(self, place)
                item = (<Buffer>parts[slot >> self.bits - part_bits]).extend(sizeof(Keyed))
                (<Keyed*>item)[0] = Keyed(slot, place)
        return parts

    def read(self, Buffer slots):
        """Return the kept fields of each slot's cell, end to end."""
        cdef Buffer places = Buffer()
        with nogil:
            places_of(self, slots, places, False)
        return self.read_places(places)

    def read_places(self, Buffer listed):
        """Do as `read` does for the cells at some places."""
        cdef const uint32_t* places = <uint32_t*>listed.data
        cdef size_t count = listed.size // sizeof(uint32_t), width = self.width
        cdef Buffer fields = Buffer()
        cdef float* out = <float*>fields.extend(count * width * sizeof(float))
        with nogil:
            for at in range(count):
                prefetch(self.at(places[min(at + PREFETCH_DISTANCE, count - 1)]))
                # What goes past the kept fields is overwritten next, or falls in the slack.
                cell = self.at(places[at])
                memcpy(out + at * width, cell, 4 * sizeof(float))
                if width > 4:
                    memcpy(out + at * width + 4, cell + 4, 4 * sizeof(float))
        return fields

    def write(self, Buffer slots, Buffer fields):
        """Reverse `read`. Cells with fewer fields than the table keeps fill the first."""
        cdef const float* source = <float*>fields.data
        cdef size_t count = slots.size // sizeof(uint32_t)
        cdef size_t width = fields.size // slots.size if count else 0
        cdef Buffer room = Buffer()
        if width > <size_t>self.width:
            raise ValueError("its cells are too wide for its learner")
        with nogil:
            for slot in (<uint32_t*>slots.data)[:count]:
                if <uint64_t>slot >> self.bits:
                    raise ValueError("a slot lies outside the table")
            places = places_of(self, slots, room, True)
            for at in range(count):
                prefetch(self.at(places[min(at + PREFETCH_DISTANCE, count - 1)]))
                for field in range(width):
                    self.at(places[at])[field] = source[at * width + field]


cdef inline uint32_t place_of(WeightTable table, uint32_t slot, bint create) except? 0 nogil:
    """Return a slot's place, where a packed table has a cell once it has followed its index."""
    slot &= (<uint64_t>1 << table.bits) - 1  # it may come from a file, in an open batch
    if table.index is None:
        return slot
    cdef uint32_t row = slot >> table.output_bits
    cdef uint32_t number = table.index.add(row) if create else table.index.find(row)
    return (number - row << table.output_bits) + slot


cdef uint32_t* places_of(
    WeightTable table, Buffer slots, Buffer room, bint create
) except NULL nogil:
    cdef const uint32_t* wanted = <uint32_t*>slots.data
    cdef uint32_t* places = <uint32_t*>room.extend(slots.size)
    cdef size_t count = slots.size // sizeof(uint32_t)
    if create and continues_weights(table, wanted, count):
        for at in range(count):
            places[at] = table.index.count + 1 + at
        table.index.append_all(wanted, count)
    else:
        if table.index is not None:
            table.index.catch_up()
        for at in range(count):
            if table.index is not None and at + KEYS_AHEAD < count:
                table.index.prefetch_key(wanted[at + KEYS_AHEAD] >> table.output_bits)
            places[at] = place_of(table, wanted[at], create)
    table.follow_index()
    return places


cdef bint continues_weights(WeightTable table, const uint32_t* slots, size_t count) noexcept nogil:
    """Return whether the table has only had bare weights in ascending order, as when it is loaded,
    and these go on likewise. They are then new, and their index may never be searched."""
    if table.index is None or table.stride > 1 or table.output_bits or count == 0:
        return False
    cdef const uint32_t* keys = <uint32_t*>table.index.keys.data
    cdef bint ascends = table.index.count == 0 or (
        table.index.capacity == 0 and keys[table.index.count - 1] < slots[0]
    )
    for at in range(1, count):
        ascends &= slots[at - 1] < slots[at]
    return ascends


cdef inline uint32_t slot_at(WeightTable table, size_t place) noexcept nogil:
    """Return the slot of a cell that is in use in a packed table."""
    cdef size_t row = place >> table.output_bits
    return ((<uint32_t*>table.index.keys.data)[row - 1] - row << table.output_bits) + place


cdef int make_room(WeightTable table, size_t count) except -1 nogil:
    """Let a packed table hold so many cells. They start on a cache line, so none straddles two."""
    cdef size_t cell_bytes = table.stride * sizeof(float)
    cdef size_t before = <uint8_t*>table.cells - table.packed.data
    table.packed.room((count + SPARE_CELLS) * cell_bytes + CACHE_LINE)
    cdef size_t start = -<size_t>table.packed.data % CACHE_LINE
    table.cells = <float*>(table.packed.data + start)
    if start != before:
        kept = table.cell_count + SPARE_CELLS if table.cell_count else 0
        memmove(table.cells, table.packed.data + before, kept * cell_bytes)


cdef int start_sparse(WeightTable table, SlotIndex index) except -1:
    """Make the table empty, and packed behind the index."""
    table.full, table.index, table.packed = None, index, Buffer()
    table.cells, table.cell_count = NULL, 0
    return table.follow_index()


cdef int make_dense(WeightTable table, double visits) except -1:
    """Move a sparse table's cells into a dense one."""
    cdef Buffer packed = table.packed, keys = table.index.keys
    cdef const float* cells = table.cells
    cdef Pages full = Pages(table.dense_bytes)
    table.full, table.index, table.packed = full, None, None
    table.cells, table.cell_count = <float*>full.data, <size_t>1 << table.bits
    try:
        full.touch(visits)
    finally:  # since a signal can interrupt that
        if any((<char*>table.blank)[:sizeof(table.blank)]):
            with nogil:
                table.fill_blank(table.cells, table.cell_count)
        with nogil:
            unpack(table, cells, <uint32_t*>keys.data, keys.size // sizeof(uint32_t))
    del packed


cdef void unpack(
    WeightTable table, const float* packed, const uint32_t* keys, size_t count
) noexcept nogil:
    cdef size_t floats = <size_t>table.stride << table.output_bits  # in a row
    for at in range(count):
        prefetch(table.cells + keys[min(at + PREFETCH_DISTANCE, count - 1)] * floats)
        memcpy(table.cells + keys[at] * floats, packed + (at + 1) * floats, floats * sizeof(float))


def all_finite(Buffer floats):
    cdef bint finite = True
    for at in range(floats.size // sizeof(float)):
        finite &= isfinite((<float*>floats.data)[at]) != 0
    return finite
