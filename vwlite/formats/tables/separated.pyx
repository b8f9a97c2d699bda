"""Rows as CSV or TSV."""

from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memset, strlen

from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport (
    count_ones, first_bits, prefetch, put_bytes, put_short, trailing_zeros
)
from vwlite.core.kept_cells cimport BARE, Kept, kept_after_tag, up_to_next_cell
from vwlite.core.wide_lanes cimport bits_below, byte_bits, copy_replacing
from vwlite.formats.number_text cimport NUMBER_ROOM
from vwlite.formats.tables.cell_text cimport is_plain
from vwlite.formats.tables.float_text cimport FloatTexts, put_next_float, start_floats
from vwlite.formats.tables.rows cimport BARE_TEXT, EMPTY, JOINED, KEPT, Cell, Rows
from vwlite.readers.tokens.json cimport past_digits
from vwlite.readers.tokens.numbers cimport is_digit


def separated(Rows rows not None, size_t start, size_t stop, uint8_t separator):
    rows.check_rows(start, stop)
    cdef Buffer out = Buffer()
    cdef size_t joined = rows.joined_count, width = rows.cell_count + rows.float_count
    cdef FloatTexts floats
    with nogil:
        start_floats(&floats, rows, start, stop)
        columns, cell = rows.column(joined - 1 if joined else 0), rows.cell(start, 0)
        at = out.room(most_size(rows, cell, stop - start))
        for _ in range(start, stop):
            line = at
            for column in range(width):
                if columns[column].is_float:
                    at = put_next_float(at, &floats)
                else:
                    at, cell = put_cell(at, rows, cell, separator), cell + 1
                at = put_bytes(at, &separator, 1)
            if at == line + 1:  # a blank line would be no row
                at = put_bytes(line, b'""\n', 3)
            at[-1] = c"\n"
        out.size = at - out.data
    return out


cdef inline size_t most_size(Rows rows, const Cell* cells, size_t count) noexcept nogil:
    """Return the most bytes that some rows can take."""
    cdef size_t size = count * (rows.float_count * NUMBER_ROOM + rows.joined_count)
    for at in range(count * rows.cell_count):
        size += 3 * <size_t>cells[at].size + 4
    return size


cdef inline uint8_t* put_cell(
    uint8_t* out, Rows rows, const Cell* cell, uint8_t separator
) noexcept nogil:
    if cell.kind == BARE_TEXT and cell.source != KEPT:  # such as the number of a class
        return put_short(out, rows.text_of(cell), cell.size)
    if cell.kind == JOINED:
        return put_joined(out, rows.text_of(cell), cell.size, rows.joined_count, separator)
    return out if cell.kind == EMPTY else put_field(out, rows.text_of(cell), cell.size)


cdef inline uint8_t* put_joined(
    uint8_t* out, const uint8_t* tag, size_t tag_size, size_t count, uint8_t separator
) noexcept nogil:
    cdef Kept kept = kept_after_tag(tag, tag_size, count)
    cdef size_t at = 0
    if kept.size == 0:
        return <uint8_t*>memset(out, separator, count) + count - 1
    if put_plain(out, kept, separator):
        return out + kept.size - 1
    while at < kept.size:
        if size := up_to_next_cell(kept.text + at, kept.size - at):
            out = put_field(out, kept.text + at, size)
        out, at = put_bytes(out, &separator, 1), at + size + 1
    return out - 1


cdef inline bint put_plain(uint8_t* out, Kept kept, uint8_t separator) noexcept nogil:
    """Copy the cells, and return whether `put_field` would have left each as it is."""
    cdef const uint8_t* spellings = kept.spellings
    cdef uint64_t first_start = 1
    for window in range((kept.size + 63) // 64):
        start, inside = kept.text + 64 * window, first_bits(kept.size - 64 * window)
        prefetch(start + 2048)  # of later rows, which another core wrote
        copy_replacing(out + 64 * window, start, 0, separator)
        ends = byte_bits(start, 0)
        if byte_bits(start, c";") & inside:
            return False
        marks = bits_below(start, c".") | byte_bits(start, c"=") | byte_bits(start, c"@")
        marks &= ~ends & inside  # all else that calls for quotes, or may begin a formula
        if marks and marks & (
            bits_below(start, c" ") | byte_bits(start, c'"') | byte_bits(start, c",")
        ):
            return False
        doubtful = (ends << 1 | first_start) & marks
        while doubtful:
            cell = start + trailing_zeros(doubtful)
            spelling = spellings[count_ones(ends & (doubtful ^ doubtful - 1))]
            if spelling != BARE and is_formula(cell, strlen(<const char*>cell)):
                return False
            doubtful &= doubtful - 1
        first_start, spellings = ends >> 63, spellings + count_ones(ends)
    return True


cdef inline uint8_t* put_field(uint8_t* out, const uint8_t* text, size_t size) noexcept nogil:
    """A spreadsheet may split at any usual separator, so each of them calls for quotes."""
    cdef bint is_guarded = is_formula(text, size), is_quoted = not is_plain(text, size, c",", c";")
    if not (is_quoted or is_guarded):
        return put_short(out, text, size)
    out = put_bytes(out, b'"', is_quoted)
    out = put_bytes(out, b"'", is_guarded)
    for at in range(size):
        out[0] = out[1] = text[at]
        out += 1 + (text[at] == c'"')
    return put_bytes(out, b'"', is_quoted)


cdef inline bint is_formula(const uint8_t* text, size_t size) noexcept nogil:
    """Return whether a spreadsheet might run the text. A signed number is no formula, and nor
    is the lone dash that often stands for no value."""
    cdef size_t at = 0
    while at < size - 1 and text[at] <= c" ":
        at += 1
    if text[at] not in b"+-" or (size == 1 and text[0] == c"-"):
        return text[at] in b"=@" or text[0] in b"\t\r"
    cdef const uint8_t* end = past_digits(text + at + 1)  # the NUL after the cell ends any number
    cdef bint has_digits = is_digit(text[at + 1])
    if end[0] == c"." or (end[0] == c"," and has_digits and is_digit(end[1])):
        has_digits |= is_digit(end[1])
        end = past_digits(end + 1)
    if end[0] in b"eE" and is_digit(text[size - 1]):
        end = past_digits(end + 1 + (end[1] in b"+-"))
    else:
        end += end[0] == c"%"
    return end < text + size or not has_digits
