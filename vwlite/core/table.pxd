from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy, memset

from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport load_u64
from vwlite.core.pages cimport Pages
from vwlite.core.slot_index cimport SlotIndex


cdef enum:
    WIDEST_CELL = 8
    SPARE_CELLS = 8  # past the last, for the lanes of a vector that have no cell


cdef class WeightTable:
    cdef readonly int bits
    cdef readonly int output_bits  # a feature has a row of 2**output_bits adjacent slots
    cdef readonly int stride  # floats in a cell
    cdef readonly int width  # the first of them, which a saved model keeps
    cdef readonly bint stays_sparse

    # A *place* counts cells from here. Its low `output_bits` bits are its output.
    cdef float* cells
    cdef size_t cell_count
    cdef float blank[WIDEST_CELL]  # the state of a slot that nothing has touched

    # A *dense* table has a cell for every slot, and no index. A *packed* one has rows of cells end
    # to end behind its index, and row 0 stands in for every absent row.
    cdef Pages full
    cdef SlotIndex index
    cdef Buffer packed

    cdef float* cell(self, uint32_t slot, bint create) except NULL nogil
    cdef list list_used(self, int part_bits)
    cdef int follow_index(self) except -1 nogil
    cdef void fill_blank(self, float* cells, size_t count) noexcept nogil

    cdef inline uint32_t slot_of(self, uint32_t hash) noexcept nogil:
        """Return a feature's slot for the first output."""
        return hash << self.output_bits & (<uint64_t>1 << self.bits) - 1

    cdef inline float* at(self, size_t place) noexcept nogil:
        return self.cells + place * self.stride


cdef inline uint64_t used_cells(WeightTable table, size_t first) noexcept nogil:
    """Return a bit for each of up to 64 cells, from the place `first` on, that is not blank.

    Bits are compared, two fields at a time, since a rule may keep a whole number in a field.
    """
    cdef int pairs = table.stride // 2
    cdef const float* cell = table.at(first)
    cdef uint64_t[4] blank, kept
    cdef uint64_t used = 0
    memcpy(blank, table.blank, sizeof(blank))
    memset(kept, 0, sizeof(kept))
    memset(kept, 0xff, table.width * sizeof(float))
    for at in range(min(table.cell_count - first, <size_t>64)):
        different = (load_u64(cell) ^ blank[0]) & kept[0]
        for pair in range(1, pairs):
            different |= (load_u64(cell + 2 * pair) ^ blank[pair]) & kept[pair]
        used |= <uint64_t>(different != 0) << at
        cell += table.stride
    return used
