from libc.math cimport isnan
from libc.stdint cimport uint8_t, uint16_t, uint32_t

from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport put_short


cdef enum CellKind:
    EMPTY
    FLOAT
    TEXT
    BARE_TEXT  # that JSON writes as it stands, such as a whole number
    JOINED  # a row's tag with all its kept cells


cdef struct Cell:
    uint16_t kind  # a CellKind
    uint16_t is_kept  # its text lies in the Rows' `kept`, and not in `text`
    float number
    uint32_t start, size  # of its text


cdef class Rows:
    cdef readonly tuple headings
    cdef size_t width  # in cells
    cdef size_t joined_count  # of the columns that share each row's first cell, until `split`
    cdef Buffer cells  # row by row
    cdef Buffer text  # of the cells, each followed by a NUL
    cdef Buffer kept  # likewise, but borrowed: a batch's tags, as in `core/kept_cells.pxd`

    cdef int join_kept(self, size_t count, Buffer tags) except -1
    cdef int split(self) except -1
    cdef const Cell* split_row(self, size_t row, Buffer out) except NULL nogil
    cdef const uint8_t* find_kept(self, size_t row, uint32_t* bounds) noexcept nogil

    cdef inline size_t count(self) noexcept nogil:
        return self.cells.size // sizeof(Cell) // self.width

    cdef inline const Cell* cell(self, size_t row, size_t column) noexcept nogil:
        return <Cell*>self.cells.data + row * self.width + column

    cdef inline const uint8_t* text_of(self, const Cell* cell) noexcept nogil:
        return (self.kept.data if cell.is_kept else self.text.data) + cell.start

    cdef inline int add(self, Cell cell) except -1 nogil:
        (<Cell*>self.cells.extend(sizeof(Cell)))[0] = cell

    cdef inline int add_float(self, float number) except -1 nogil:
        """NaN is an empty cell."""
        return self.add(Cell(EMPTY if isnan(number) else FLOAT, False, number, 0, 0))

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
        return self.add(Cell(kind if size else EMPTY, False, 0, start, size))
