"""Rows as CSV, TSV or JSON Lines."""

from libc.math cimport fabsf
from libc.stdint cimport uint8_t
from libc.stdio cimport snprintf

from vwlite.core.buffer cimport Buffer
from vwlite.formats.number_text cimport NUMBER_ROOM, put_general, put_prediction
from vwlite.formats.tables.rows cimport BARE_TEXT, EMPTY, FLOAT, TEXT, Cell, Rows
from vwlite.readers.tokens.numbers cimport is_digit


def separated(Rows rows not None, uint8_t separator):
    cdef Buffer out = Buffer()
    with nogil:
        out.room(rows.text.size + rows.cells.size // 2)
        for row in range(rows.count()):
            for column in range(rows.width):
                cell = rows.cell(row, column)
                if cell.kind == FLOAT:
                    append_float(cell.number, out)
                elif cell.kind != EMPTY:
                    append_field(rows.text.data + cell.start, cell.size, out)
                elif rows.width == 1:  # a blank line would be no row
                    out.append(b'""', 2)
                out.extend(1)[0] = separator
            out.data[out.size - 1] = c"\n"
    return out


def json_lines(Rows rows not None):
    cdef Rows header = Rows.header(rows.headings)
    cdef Buffer out = Buffer()
    with nogil:
        for row in range(rows.count()):
            for column in range(rows.width):
                out.extend(1)[0] = c"," if column else c"{"
                append_json(header.cell(0, column), header.text, out)
                out.extend(1)[0] = c":"
                append_json(rows.cell(row, column), rows.text, out)
            out.append(b"}\n", 2)
    return out


cdef inline int append_float(float number, Buffer out) except -1 nogil:
    """Write a number as -p does, unless that would leave fewer than six digits of it."""
    cdef char* at = <char*>out.room(NUMBER_ROOM)
    end = put_prediction(at, number) if fabsf(number) >= 0.1 else put_general(at, number)
    out.size += end - at


cdef inline int append_field(const uint8_t* text, size_t size, Buffer out) except -1 nogil:
    """A spreadsheet may split at any usual separator, so each of them calls for quotes."""
    cdef bint is_guarded = is_formula(text, size), is_quoted = False
    for at in range(size):
        byte = text[at]
        is_quoted |= (byte < c" ") | (byte == c'"') | (byte == c",") | (byte == c";")
    if not (is_quoted or is_guarded):
        return out.append(text, size)
    out.append(b'"', is_quoted)
    out.append(b"'", is_guarded)
    for at in range(size):
        out.append(b'"', text[at] == c'"')
        out.extend(1)[0] = text[at]
    return out.append(b'"', is_quoted)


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


cdef inline int append_json(const Cell* cell, Buffer texts, Buffer out) except -1 nogil:
    cdef const uint8_t* text = texts.data + cell.start
    if cell.kind == FLOAT:
        return append_float(cell.number, out)
    if cell.kind != TEXT:
        return out.append(text, cell.size) if cell.kind == BARE_TEXT else out.append(b"null", 4)
    out.extend(1)[0] = c'"'
    for at in range(cell.size):
        byte = text[at]
        if byte < c" ":
            room = <char*>out.room(8)
            out.size += snprintf(room, 8, b"\\u%04x", byte)
        else:
            out.append(b"\\", byte == c'"' or byte == c"\\")
            out.extend(1)[0] = byte
    out.extend(1)[0] = c'"'
