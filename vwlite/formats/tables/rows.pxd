from libc.math cimport isnan
from libc.stdint cimport uint8_t, uint32_t

from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport put_short


cdef enum CellKind:
    EMPTY
    FLOAT
    TEXT
    BARE_TEXT  # that JSON writes as it stands, such as a whole number


cdef struct Cell:
    CellKind kind
    float number
    uint32_t start, size  # of its text


cdef class Rows:
    cdef readonly tuple headings
    cdef size_t width
    cdef Buffer cells  # row by row
    cdef Buffer text  # of the cells, each followed by a NUL

    cdef inline size_t count(self) noexcept nogil:
        return self.cells.size // sizeof(Cell) // self.width

    cdef inline const Cell* cell(self, size_t row, size_t column) noexcept nogil:
        return <Cell*>self.cells.data + row * self.width + column

    cdef inline int add_float(self, float number) except -1 nogil:
        """NaN is an empty cell."""
        (<Cell*>self.cells.extend(sizeof(Cell)))[0] = Cell(
            EMPTY if isnan(number) else FLOAT, number, 0, 0
        )

    cdef inline int add_text(self, const uint8_t* text, size_t size, CellKind kind) except -1 nogil:
        """The text must lie in a Buffer, unless it is empty."""
        cdef size_t start = self.text.size
        if size:
            put_short(self.text.extend(size), text, size)
        return self.end_text(start, kind)

    cdef inline int end_text(self, size_t start, CellKind kind) except -1 nogil:
        """Add a cell of what has been appended to `text` from an offset on."""
        cdef size_t size = self.text.size - start
        self.text.extend(1)[0] = 0
        if self.text.size >> 32:
            with gil:
                raise MemoryError
        (<Cell*>self.cells.extend(sizeof(Cell)))[0] = Cell(kind if size else EMPTY, 0, start, size)
