"""Copying the cells of --with_columns to a row, in the form of `core/kept_cells.pxd`."""

from libc.math cimport fabsf
from libc.stdint cimport uint8_t
from libc.stdio cimport snprintf
from libc.string cimport memchr

from vwlite.core.bytes cimport put_short
from vwlite.core.kept_cells cimport BARE, QUOTED, up_to_next_cell
from vwlite.readers.tables.cells cimport (
    BARE_MARK, Cells, CellView, Text, number_cell, raw_cell, trimmed_cell
)
from vwlite.readers.tables.displayed cimport COMMA
from vwlite.readers.tokens.json cimport number_size
from vwlite.readers.tokens.numbers cimport FINITE


cdef enum:
    NUMBER_ROOM = 32


cdef class KeptCells:
    def __init__(self, cells, bytes are_numbers not None, DecimalMark mark):
        self.cells, self.are_numbers, self.mark = list(cells), Buffer(are_numbers), mark
        self.views, self.count = Buffer(), len(are_numbers)
        for each, _ in zip(self.cells, are_numbers, strict=True):
            self.views.append(&(<Cells?>each).view, sizeof(CellView))

    cdef int append(self, size_t row, Buffer out) except -1 nogil:
        for at in range(self.count):
            view = (<CellView*>self.views.data)[at]
            text = raw_cell(view, row)
            if self.are_numbers.data[at]:
                append_number(view, row, self.mark, out)
            elif view.gap and text.start[text.size] == BARE_MARK:
                append_cell(text, BARE, out)
            else:
                append_cell(trimmed_cell(view, row), QUOTED, out)


cdef inline int append_cell(Text text, uint8_t spelling, Buffer out) except -1 nogil:
    cdef uint8_t* cell = out.extend(2 + text.size) + 2
    cell[-2], cell[-1] = 0, spelling
    put_short(cell, text.start, text.size)[0] = 0  # which ends a number, and is not counted in
    for at in range(up_to_next_cell(text.start, text.size), text.size):
        cell[at] = cell[at] or c" "


cdef inline int append_number(
    CellView view, size_t row, DecimalMark mark, Buffer out
) except -1 nogil:
    """Keep a plain number as it is written. Write any other, such as `$1,200`, as it is read."""
    cdef Text text = trimmed_cell(view, row)
    cdef char[NUMBER_ROOM] plain
    cdef float value
    append_cell(text, BARE, out)
    cdef const uint8_t* copy = out.data + out.size - text.size
    if number_size(copy) == text.size and not (mark == COMMA and memchr(copy, c".", text.size)):
        return 0
    out.size -= text.size
    if number_cell(view, row, mark, &value) == FINITE:
        digits = <int>(7 if fabsf(value) < 1e7 else 10)
        out.append(plain, snprintf(plain, NUMBER_ROOM, b"%.*g", digits, <double>value))
