"""A column of Rows in Parquet's PLAIN encoding."""

from libc.stdint cimport int64_t, uint8_t, uint32_t
from libc.stdlib cimport strtoll

from vwlite.core.buffer cimport Buffer
from vwlite.formats.tables.rows cimport EMPTY, Rows
from vwlite.readers.tokens.utf8 cimport decode


cdef extern from "Python.h":  # unlike strtod, it ignores the locale
    double PyOS_string_to_double(const char* text, char** end, void* overflow) except? -1


cpdef enum PhysicalType:
    BOOLEAN = 0
    INT64 = 2
    FLOAT = 4
    DOUBLE = 5
    BYTE_ARRAY = 6


def plain_values(Rows rows not None, size_t column, PhysicalType kind):
    """Return a bit for each row that says whether it has a value, and those values."""
    cdef Buffer present = Buffer((rows.count() + 7) // 8), out = Buffer(), text = Buffer()
    cdef size_t count = 0
    for row in range(rows.count() if column < rows.width else 0):
        cell = rows.cell(row, column)
        if cell.kind == EMPTY:
            continue
        present.data[row // 8] |= 1 << row % 8
        if kind == FLOAT:
            out.append(&cell.number, sizeof(float))
        elif kind == BYTE_ARRAY:
            append_string(rows.text.data + cell.start, cell.size, out)
        elif kind == BOOLEAN:
            out.append(b"\0", count % 8 == 0)
            out.data[count // 8] |= (rows.text.data[cell.start] == c"t") << count % 8
        else:
            text.size = 0
            text.append(rows.text.data + cell.start, cell.size)
            text.append(b"\0", 1)
            append_number(<char*>text.data, kind, out)
        count += 1
    return present, out


cdef inline int append_number(char* text, PhysicalType kind, Buffer out) except -1:
    cdef int64_t whole = strtoll(text, NULL, 10) if kind == INT64 else 0
    cdef double number = 0 if kind == INT64 else PyOS_string_to_double(text, NULL, NULL)
    return out.append(<void*>&whole if kind == INT64 else <void*>&number, 8)


cdef inline int append_string(const uint8_t* text, uint32_t size, Buffer out) except -1:
    """A tag or a feature's name need not be UTF-8, so any byte that is not becomes a `?`."""
    cdef uint32_t character
    out.append(&size, sizeof(size))
    out.append(text, size)
    cdef uint8_t* end = out.data + out.size
    cdef uint8_t* at = end - size
    while at < end:
        step = 1 if at[0] < 0x80 else decode(at, end, &character)
        at[0] = at[0] if step else c"?"
        at += step or 1
