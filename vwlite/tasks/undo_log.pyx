"""A copy of all that an example may change, so that it is learned whole or not at all."""

cimport cython
from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcpy


cdef enum:
    UNROLL = 8


@cython.final
cdef class UndoLog:
    def __cinit__(self, Rule rule not None, size_t classes):
        self.rule = rule
        self.bytes_per_feature = classes * rule.table.stride * sizeof(float)
        self.cells = Buffer()
        self.scalars = Buffer()

    cdef int record(self, const Example* example) except -1 nogil:
        cdef size_t stride = self.rule.table.stride, size = self.bytes_per_feature
        cdef size_t table_size = self.rule.table.cell_count * stride * sizeof(float)
        self.open_batch_size = self.rule.open_batch.size
        self.scalars.size = 0
        self.scalars.append(self.rule.scalars.data, self.rule.scalars.size)
        self.whole_table = table_size if table_size < example.count * size else 0
        if self.whole_table:
            memcpy(self.cells.room(table_size), example.cells, table_size)
            return 0
        cdef uint8_t* copy = self.cells.room((example.count + UNROLL) * size)
        cdef size_t at
        if self.rule.table.output_bits:
            for at in range(example.count):
                memcpy(copy + at * size, example.cells + example.places[at] * stride, size)
        elif stride == 4:
            copy_cells(copy, example, 4)
        elif stride == 8:
            copy_cells(copy, example, 8)
        else:
            copy_cells(copy, example, stride)
        return 0

    cdef void undo(self, const Example* example) noexcept nogil:
        cdef size_t at, stride = self.rule.table.stride, size = self.bytes_per_feature
        self.rule.open_batch.size = self.open_batch_size
        if self.scalars.size:
            memcpy(self.rule.scalars.data, self.scalars.data, self.scalars.size)
        cdef float* cells = self.rule.table.cells  # they move if a loaded batch adds its slots
        if self.whole_table:
            memcpy(cells, self.cells.data, self.whole_table)
            return
        for at in range(example.count):
            memcpy(cells + example.places[at] * stride, self.cells.data + at * size, size)


cdef inline void copy_cells(uint8_t* copy, const Example* example, size_t stride) noexcept nogil:
    """Given a constant stride, each copy is one instruction. May copy a few cells too many."""
    cdef const float* cells = example.cells
    cdef const uint32_t* places = example.places
    cdef const uint32_t* end = places + example.count
    cdef size_t at, size = stride * sizeof(float)
    while places < end:
        for at in range(UNROLL):
            memcpy(copy + at * size, cells + places[at] * stride, size)
        places, copy = places + UNROLL, copy + UNROLL * size
