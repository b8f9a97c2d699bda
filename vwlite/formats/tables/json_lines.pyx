"""Rows as JSON Lines."""

from libc.stdint cimport uint8_t
from libc.stdio cimport snprintf

from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport put_bytes, put_short
from vwlite.formats.number_text cimport NUMBER_ROOM
from vwlite.formats.tables.cell_text cimport is_plain, put_float
from vwlite.formats.tables.rows cimport BARE_TEXT, FLOAT, TEXT, Cell, Rows
from vwlite.readers.tokens.utf8 cimport has_high_bytes, replace_invalid


def json_lines(Rows rows not None):
    cdef Rows header = Rows.header(rows.headings)
    cdef Buffer out = Buffer(), scratch = Buffer()
    with nogil:
        for row in range(rows.count()):
            cells = rows.split_row(row, scratch)
            for column in range(header.width):
                append_json(c"," if column else c"{", header, header.cell(0, column), out)
                append_json(c":", rows, cells + column, out)
            out.append(b"}\n", 2)
        if has_high_bytes(out.data, out.size):
            replace_invalid(out.data, out.size)
    return out


cdef inline int append_json(
    uint8_t before, Rows rows, const Cell* cell, Buffer out
) except -1 nogil:
    cdef uint8_t* at = out.room(1 + 6 * <size_t>cell.size + NUMBER_ROOM) + 1
    at[-1] = before
    if cell.kind == FLOAT:
        at = put_float(at, cell.number)
    elif cell.kind == TEXT:
        at = put_string(at, rows.text_of(cell), cell.size)
    elif cell.kind == BARE_TEXT:
        at = put_short(at, rows.text_of(cell), cell.size)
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
            out = put_bytes(out, &byte, 1)
    return put_bytes(out, b'"', 1)
