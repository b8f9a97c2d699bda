"""Rows as JSON Lines."""

from libc.stdint cimport uint8_t
from libc.stdio cimport snprintf

from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport put_bytes, put_short
from vwlite.formats.number_text cimport NUMBER_ROOM
from vwlite.formats.tables.cell_text cimport is_plain
from vwlite.formats.tables.float_text cimport FloatTexts, put_next_float, start_floats
from vwlite.formats.tables.rows cimport BARE_TEXT, TEXT, Cell, Rows
from vwlite.readers.tokens.utf8 cimport replace_invalid


def json_lines(Rows rows not None, size_t start, size_t stop):
    rows.check_rows(start, stop)
    cdef Rows keys = keys_of(rows.headings)
    cdef Buffer out = Buffer(), scratch = Buffer()
    cdef FloatTexts floats
    with nogil:
        start_floats(&floats, rows, start, stop)
        for row in range(start, stop):
            cell = rows.split_row(row, scratch)
            for column in range(keys.cell_count):
                key, is_float = keys.cell(0, column), rows.column(column).is_float
                at = out.room(key.size + (NUMBER_ROOM if is_float else most_size(cell)))
                at = put_short(at, keys.text_of(key), key.size)
                if is_float:
                    end = put_next_float(at, &floats)
                else:
                    end, cell = put_value(at, rows, cell), cell + 1
                out.size = (end if end > at else put_bytes(at, b"null", 4)) - out.data
            out.append(b"}\n", 2)
        replace_invalid(out.data, out.size)
    return out


cdef Rows keys_of(tuple headings):
    """Return a row of what comes before each column's value, such as `,"name":`."""
    cdef Rows names = Rows.header(headings), keys = Rows(names.headings)
    for column in range(names.cell_count):
        name, start = names.cell(0, column), keys.text.size
        at = keys.text.room(2 + most_size(name))
        at = put_value(put_bytes(at, <char*>b"," if column else <char*>b"{", 1), names, name)
        keys.text.size = put_bytes(at, b":", 1) - keys.text.data
        keys.end_text(start, BARE_TEXT)
    return keys


cdef inline size_t most_size(const Cell* cell) noexcept nogil:
    return 6 * <size_t>cell.size + NUMBER_ROOM


cdef inline uint8_t* put_value(uint8_t* out, Rows rows, const Cell* cell) noexcept nogil:
    if cell.kind == TEXT:
        return put_string(out, rows.text_of(cell), cell.size)
    return put_short(out, rows.text_of(cell), cell.size) if cell.kind == BARE_TEXT else out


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
