"""Thrift's compact protocol, as far as Parquet's page headers and footer need it."""

from libc.stdint cimport uint8_t, uint64_t

from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport put_varint


class Long(int):
    """An i64. Any other int is an i32."""


# A dict is a struct, by field, and bytes are a struct that has been encoded already.
cdef dict TYPES = {int: 5, Long: 6, str: 8, list: 9, dict: 12, bytes: 12}


def varint(uint64_t number):
    cdef Buffer out = Buffer()
    append_varint(out, number)
    return bytes(out)


def encoded(value):
    """No number may be negative, and a struct's fields must rise by at most 15 at a time."""
    cdef Buffer out = Buffer()
    append_value(out, value)
    return bytes(out)


cdef int append_value(Buffer out, value) except -1:
    cdef uint8_t last = 0, field
    if isinstance(value, int):
        append_varint(out, 2 * <uint64_t>value)
    elif isinstance(value, str):
        append_varint(out, len(text := value.encode(errors="replace")))
        out.add(text)
    elif isinstance(value, bytes):
        out.add(value)
    elif isinstance(value, list):
        out.extend(1)[0] = min(len(value), 15) << 4 | TYPES[type(value[0]) if value else dict]
        if len(value) >= 15:
            append_varint(out, len(value))
        for each in value:
            append_value(out, each)
    else:
        for field, each in value.items():
            out.extend(1)[0], last = field - last << 4 | TYPES[type(each)], field
            append_value(out, each)
        out.extend(1)[0] = 0


cdef int append_varint(Buffer out, uint64_t number) except -1:
    end = put_varint(out.room(10), number)
    out.size = end - out.data
