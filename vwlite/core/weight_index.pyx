"""A copy of a packed table's index that has the weights themselves in place of their numbers, so
that predicting with weights that never change takes one look-up and no cell."""

from libc.stdint cimport uint32_t, uint64_t

from vwlite.core.table cimport WeightTable


cdef uint32_t MINUS_ZERO = 1u << 31  # stands for the weight 0, whose bits would mean no entry


cdef class WeightIndex:
    def __init__(self, WeightTable table not None):
        """The table must have one output, bare weights, and a blank weight of 0."""
        cdef const uint32_t* weights = <uint32_t*>table.cells
        cdef const uint64_t* numbered = <uint64_t*>table.index.table.entries
        self.memory, self.table = Pages(table.index.memory.size), table.index.table
        cdef uint64_t* entries = <uint64_t*>self.memory.data
        self.table.entries = entries
        with nogil:
            for at in range(self.memory.size // sizeof(uint64_t)):
                number = <uint32_t>numbered[at]
                entries[at] = numbered[at] - number + (weights[number] or MINUS_ZERO * (number > 0))
