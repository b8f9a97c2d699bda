"""Thrift's compact protocol, as far as Parquet's page headers and footer need it."""

from vwlite.core.bytes cimport put_varint


cdef class Thrift(Buffer):
    """No number may be negative, and a struct's fields must rise by at most 15 at a time."""

    cdef int add_i32(self, int field, uint64_t number) except -1 nogil:
        self.start_field(field, I32)
        return self.add_varint(2 * number)

    cdef int add_i64(self, int field, uint64_t number) except -1 nogil:
        self.start_field(field, I64)
        return self.add_varint(2 * number)

    cdef int add_string(self, int field, Buffer text) except -1 nogil:
        self.start_field(field, STRING)
        self.add_varint(text.size)
        return self.append(text.data, text.size)

    cdef int start_list(self, int field, Type of_items, size_t count) except -1 nogil:
        self.start_field(field, LIST)
        self.extend(1)[0] = min(count, 15u) << 4 | of_items
        return self.add_varint(count) if count >= 15 else 0

    cdef int open_struct(self, int field) except -1 nogil:
        self.start_field(field, STRUCT)
        self.last_fields <<= 8

    cdef int close_struct(self) except -1 nogil:
        self.extend(1)[0] = 0
        self.last_fields >>= 8

    cdef int add_varint(self, uint64_t number) except -1 nogil:
        end = put_varint(self.room(10), number)
        self.size = end - self.data

    cdef int start_field(self, int field, Type type) except -1 nogil:
        if field != NO_FIELD:
            step = field - <uint8_t>self.last_fields
            self.extend(1)[0] = step << 4 | type
            self.last_fields += step
