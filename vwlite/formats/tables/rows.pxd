from libc.math cimport NAN
from libc.stdint cimport uint8_t, uint16_t, uint32_t

from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport put_short


cdef enum CellKind:
    EMPTY
    TEXT
    BARE_TEXT  # that JSON writes as it stands, such as a whole number
    JOINED  # a row's tag with all its kept cells


cdef enum Source:  # which of the Rows' buffers holds a cell's text
    OWN
    KEPT
    NAMES


cdef struct Cell:
    uint16_t kind  # a CellKind
    uint16_t source  # a Source
    uint32_t start, size  # of its text


cdef struct Column:
    bint is_float
    uint32_t place  # among a row's floats, or else among its cells once they are split


cdef class Rows:
    cdef readonly tuple headings
    cdef Buffer columns  # a Column for each heading
    cdef size_t count  # of the rows that have been ended
    cdef size_t cell_count, float_count  # in each row
    cdef size_t joined_count  # of the columns that share each row's first cell, until `split`
    cdef Buffer numbers  # the floats, row by row, with NaN for an empty one
    cdef Buffer cells  # the other columns, likewise
    cdef Buffer text  # of the cells, each followed by a NUL
    cdef Buffer kept  # likewise, but borrowed: a batch's tags, as in `core/kept_cells.pxd`
    cdef Buffer names  # likewise borrowed: the names of classes, which all the parts share

    cdef int join_kept(self, size_t count, Buffer tags) except -1
    cdef int split(self) except -1
    cdef const Cell* split_row(self, size_t row, Buffer out) except? NULL nogil
    cdef const uint8_t* find_kept(self, size_t row, uint32_t* bounds) noexcept nogil
    cdef Py_ssize_t place_of(self, size_t column, bint is_float) except -1

    cdef inline int check_rows(self, size_t start, size_t stop) except -1:
        if not start <= stop <= self.count:
            raise IndexError(start, stop)

    cdef inline const Column* column(self, size_t at) noexcept nogil:
        return <Column*>self.columns.data + at

    cdef inline const Cell* cell(self, size_t row, size_t place) noexcept nogil:
        return <Cell*>self.cells.data + row * self.cell_count + place

    cdef inline float number(self, size_t row, size_t place) noexcept nogil:
        return (<float*>self.numbers.data)[row * self.float_count + place]

    cdef inline const uint8_t* text_of(self, const Cell* cell) noexcept nogil:
        if cell.source == NAMES:
            return self.names.data + cell.start
        return (self.kept.data if cell.source == KEPT else self.text.data) + cell.start

    cdef inline int add(self, Cell cell) except -1 nogil:
        (<Cell*>self.cells.extend(sizeof(Cell)))[0] = cell

    cdef inline int add_float(self, float number) except -1 nogil:
        (<float*>self.numbers.extend(sizeof(float)))[0] = number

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
        return self.add(Cell(kind if size else EMPTY, OWN, start, size))

    cdef inline int end_row(self) except -1 nogil:
        """Leave empty any columns that have not been added."""
        self.count += 1
        while self.cells.size < self.count * self.cell_count * sizeof(Cell):
            self.add(Cell(EMPTY, OWN, 0, 0))
        while self.numbers.size < self.count * self.float_count * sizeof(float):
            self.add_float(NAN)
