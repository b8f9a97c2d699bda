from libc.math cimport isfinite, isnan
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport first_bytes, load_u64, unlikely
from vwlite.core.cell_view cimport CellView, Text, raw_cell
from vwlite.readers.tables.displayed cimport COMMA, POINT, DecimalMark
from vwlite.readers.tokens.numbers cimport (
    FINITE, MALFORMED, MISSING, TOO_LARGE, Reading, read_number
)


cdef enum:
    BARE_MARK = 0  # in the gap after a cell that JSON gave as no string


cdef class Cells:
    cdef readonly size_t count
    cdef CellView view
    cdef Buffer content, bounds


cdef void plain_spaces(uint8_t* text, uint32_t* bounds, size_t count) noexcept nogil
cdef bint is_missing(Text text) noexcept nogil
cdef Text usual_spelling(Text text) noexcept nogil
cdef Reading read_unusual(Text text, DecimalMark mark, float* value) noexcept nogil
cdef Reading read_copy(Text text, bint decimal_comma, float* value) noexcept nogil


cdef inline Text trimmed_cell(CellView view, size_t row) noexcept nogil:
    cdef Text text = raw_cell(view, row)
    while unlikely(text.start[0] <= c" " and text.size):
        text = Text(text.start + 1, text.size - 1)
    while text.size and unlikely(text.start[text.size - 1] <= c" "):
        text.size -= 1
    return text


cdef inline Text text_cell(CellView view, size_t row) noexcept nogil:
    cdef Text text = trimmed_cell(view, row)
    if unlikely((text.size <= 4) & ((text.start[0] | 0x20 == c"n") | (text.start[0] == c"#"))):
        text.size = 0 if is_missing(text) else text.size
    return text


cdef inline Text category_cell(CellView view, size_t row) noexcept nogil:
    cdef Text text = text_cell(view, row)
    if unlikely(text.size > 2 and (text.start[text.size - 2] == c"." or text.size - 4 < 2)):
        return usual_spelling(text)
    return text


cdef inline bint lacks_quantity(Text text) noexcept nogil:
    """A `?` is a category like any other, but in place of a number or a date it is missing."""
    return text.size == 0 or (text.size == 1 and text.start[0] == c"?")


cdef inline bint is_bare(CellView view, size_t row) noexcept nogil:
    cdef Text raw = raw_cell(view, row)
    return view.gap and raw.start[raw.size] == BARE_MARK


cdef inline DecimalMark own_mark(CellView view, size_t row, DecimalMark of_texts) noexcept nogil:
    """A number of JSON or of Python has a point, whatever the strings beside it have."""
    return POINT if of_texts == COMMA and is_bare(view, row) else of_texts


cdef inline Reading number_cell(
    CellView view, size_t row, DecimalMark mark, float* value
) noexcept nogil:
    cdef uint64_t[3] alone  # the cell, without the next one's digits after it
    if view.bounds == NULL:
        value[0] = (<const double*>view.content)[row]
        return FINITE if isfinite(value[0]) else MISSING if isnan(value[0]) else TOO_LARGE
    cdef Text text = text_cell(view, row)
    if text.size == 0:
        return MISSING
    mark = own_mark(view, row, mark)
    if text.size >= 8 or mark == COMMA:
        reading = read_copy(text, mark == COMMA, value)
    else:
        alone[0], alone[1], alone[2] = load_u64(text.start) & first_bytes(text.size), 0, 0
        reading = read_number(<uint8_t*>alone, text.size, value)
    return read_unusual(text, mark, value) if reading >= MALFORMED else reading
