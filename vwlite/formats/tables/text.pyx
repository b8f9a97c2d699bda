"""Rows as CSV, TSV or JSON Lines."""

from libc.math cimport fabsf
from libc.stdint cimport uint8_t, uint64_t
from libc.stdio cimport snprintf
from libc.string cimport memcpy

from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport flag_below, flag_equal, load_u64, put_short, trailing_zeros
from vwlite.formats.number_text cimport NUMBER_ROOM, put_general, put_prediction
from vwlite.formats.tables.rows cimport BARE_TEXT, EMPTY, FLOAT, TEXT, Cell, Rows
from vwlite.readers.tokens.numbers cimport is_digit


def separated(Rows rows not None, uint8_t separator):
    cdef Buffer out = Buffer()
    cdef size_t width = rows.width
    with nogil:
        out.room(rows.text.size + rows.cells.size // 2)
        for row in range(rows.count()):
            for cell in rows.cell(row, 0)[:width]:
                at = out.room(2 * <size_t>cell.size + NUMBER_ROOM)
                if cell.kind == FLOAT:
                    at = put_float(at, cell.number)
                elif cell.kind != EMPTY:
                    at = put_field(at, rows.text.data + cell.start, cell.size)
                elif width == 1:  # a blank line would be no row
                    at = put_bytes(at, b'""', 2)
                at[0] = separator
                out.size = at + 1 - out.data
            out.data[out.size - 1] = c"\n"
    return out


def json_lines(Rows rows not None):
    cdef Rows header = Rows.header(rows.headings)
    cdef Buffer out = Buffer()
    with nogil:
        for row in range(rows.count()):
            for column in range(rows.width):
                append_json(c"," if column else c"{", header.cell(0, column), header.text, out)
                append_json(c":", rows.cell(row, column), rows.text, out)
            out.append(b"}\n", 2)
    return out


cdef inline uint8_t* put_bytes(uint8_t* out, const char* text, size_t size) noexcept nogil:
    return <uint8_t*>memcpy(out, text, size) + size


cdef inline uint8_t* put_float(uint8_t* out, float number) noexcept nogil:
    """Write a number as -p does, unless that would leave fewer than six digits of it."""
    if fabsf(number) >= 0.1:
        return <uint8_t*>put_prediction(<char*>out, number)
    return <uint8_t*>put_general(<char*>out, number)


cdef inline bint is_plain(
    const uint8_t* text, size_t size, uint8_t special, uint8_t other_special
) noexcept nogil:
    """Return whether a cell has no control byte, no quote, and neither of two special bytes."""
    cdef uint64_t found = 0
    cdef size_t at = 0
    while not found:  # the NUL after the cell ends this
        word = load_u64(text + at)
        found = flag_below(word, c" ") | flag_equal(word, c'"')
        found |= flag_equal(word, special) | flag_equal(word, other_special)
        at += 8
    return at - 8 + (trailing_zeros(found) >> 3) == size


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
    """Return whether a spreadsheet might run the text. A signed number is no formula."""
    cdef size_t at = 0
    while at < size - 1 and text[at] <= c" ":
        at += 1
    if text[at] not in b"+-":
        return text[at] in b"=@" or text[0] in b"\t\r"
    cdef size_t digits = count_digits(text, at + 1, size)
    at += 1 + digits
    if at < size and text[at] == c".":
        digits += count_digits(text, at + 1, size)
        at += 1 + count_digits(text, at + 1, size)
    if at < size and text[at] in b"eE" and is_digit(text[size - 1]):
        at += 1 + (text[at + 1] in b"+-")
        at += count_digits(text, at, size)
    return at < size or digits == 0


cdef inline size_t count_digits(const uint8_t* text, size_t start, size_t size) noexcept nogil:
    cdef size_t at = start
    while at < size and is_digit(text[at]):
        at += 1
    return at - start


cdef inline int append_json(
    uint8_t before, const Cell* cell, Buffer texts, Buffer out
) except -1 nogil:
    cdef uint8_t* at = out.room(1 + 6 * <size_t>cell.size + NUMBER_ROOM) + 1
    at[-1] = before
    if cell.kind == FLOAT:
        at = put_float(at, cell.number)
    elif cell.kind == TEXT:
        at = put_string(at, texts.data + cell.start, cell.size)
    elif cell.kind == BARE_TEXT:
        at = put_short(at, texts.data + cell.start, cell.size)
    else:
        at = put_bytes(at, b"null", 4)
    out.size = at - out.data


cdef inline uint8_t* put_string(uint8_t* out, const uint8_t* text, size_t size) noexcept nogil:
    out = put_bytes(out, b'"', 1)
    if is_plain(text, size, c"\\", c"\\"):
        return put_bytes(put_short(out, text, size), b'"', 1)
    for at in range(size):
        byte = text[at]
        if byte < c" ":
            out += snprintf(<char*>out, 8, b"\\u%04x", byte)
        else:
            out = put_bytes(out, b"\\", byte == c'"' or byte == c"\\")
            out = put_bytes(out, <char*>&byte, 1)
    return put_bytes(out, b'"', 1)
