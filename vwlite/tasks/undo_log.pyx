"""What an example may change, as it was before, so that it is learned whole or not at all.

With one output, the cells that were gathered for scoring serve, and only the scalars are copied.
"""

from libc.stdint cimport uint8_t
from libc.string cimport memcpy

from vwlite.core.table cimport WIDEST_CELL
from vwlite.rules.example cimport MAX_OUTPUTS as LANES


cdef class UndoLog:
    def __cinit__(self, Rule rule not None, size_t classes):
        self.rule = rule
        self.bytes_per_feature = classes * rule.table.stride * sizeof(float)
        self.cells, self.scalars = Buffer(), Buffer(rule.scalars)

    cdef int record_classes(self, const Example* example) except -1 nogil:
        cdef size_t stride = self.rule.table.stride, size = self.bytes_per_feature
        cdef size_t table_size = self.rule.table.cell_count * stride * sizeof(float)
        self.whole_table = table_size if table_size < example.count * size else 0
        cdef uint8_t* copy = self.cells.room(self.whole_table or example.count * size)
        if self.whole_table:
            memcpy(copy, example.cells, table_size)
            return 0
        for at in range(example.count):
            memcpy(copy + at * size, example.cells + example.places[at] * stride, size)

    cdef void undo(self, const Example* example) noexcept nogil:
        cdef size_t size = self.bytes_per_feature
        self.rule.open_batch.size = self.open_batch_size
        if self.scalars.size:
            memcpy(self.rule.scalars.data, self.scalars.data, self.scalars.size)
        if self.whole_table:
            memcpy(self.rule.table.cells, self.cells.data, self.whole_table)
            return
        for at in range(example.count):
            cell = self.rule.table.at(example.places[at])  # a closing batch may have moved them
            if example.across_outputs:
                memcpy(cell, self.cells.data + at * size, size)
                continue
            gathered = example.gathered + (at - at % LANES) * WIDEST_CELL + at % LANES
            for field in range(<size_t>self.rule.table.width):
                memcpy(cell + field, gathered + field * LANES, sizeof(float))
