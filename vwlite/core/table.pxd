cimport cython
from libc.stdint cimport uint32_t

from vwlite.core.buffer cimport Buffer
from vwlite.core.slot_index cimport SlotIndex


cdef enum:
    WIDEST_CELL = 8
    LOOKAHEAD = 128  # slots that may be read past the end of a list, to prefetch their cells


# Where a sparse table keeps the cells of a list of slots.
@cython.final
cdef class Places:
    cdef SlotIndex index
    cdef Buffer found  # uint32, followed by LOOKAHEAD zeros; the blank row's for an absent slot
    cdef Buffer absent  # the position and slot of each of those


@cython.final
cdef class WeightTable:
    cdef readonly int bits
    cdef readonly int output_bits  # a feature has a row of 2**output_bits adjacent slots
    cdef readonly int stride  # floats in a cell
    cdef readonly int width  # the first of them, which a saved model keeps
    cdef readonly bint dense

    # Every stored cell. A cell's place in its row is its class.
    cdef float* cells
    cdef size_t cell_count
    cdef float blank[WIDEST_CELL]  # the state of a slot that nothing has touched

    cdef bint stays_sparse
    cdef SlotIndex index
    cdef Buffer packed
    cdef object mapping

    cdef Places look_up(self, const uint32_t* slots, size_t count, Places known)
    cdef int complete(self, Places places) except -1 nogil
    cdef float* cell(self, uint32_t slot, bint create) except NULL nogil
    cdef uint32_t packed_place(self, uint32_t slot, bint create) except? 0 nogil
    cdef int cover_index(self) except -1 nogil
    cdef void fill_blank(self, float* cells, size_t count) noexcept nogil
    cdef bint is_blank(self, const float* cell) noexcept nogil
