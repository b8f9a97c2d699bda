from libc.stdint cimport uint8_t, uint64_t

from vwlite.core.buffer cimport Buffer


cdef enum Type:
    I32 = 5
    I64 = 6
    STRING = 8
    LIST = 9
    STRUCT = 12

cdef enum:
    NO_FIELD = 0  # for an item of a list, or the outermost struct


cdef class Thrift(Buffer):
    cdef uint64_t last_fields  # a byte for each open struct, the innermost lowest

    cdef int add_i32(self, int field, uint64_t number) except -1 nogil
    cdef int add_i64(self, int field, uint64_t number) except -1 nogil
    cdef int add_string(self, int field, Buffer text) except -1 nogil
    cdef int start_list(self, int field, Type of_items, size_t count) except -1 nogil
    cdef int open_struct(self, int field) except -1 nogil
    cdef int close_struct(self) except -1 nogil
    cdef int add_varint(self, uint64_t number) except -1 nogil
    cdef int start_field(self, int field, Type type) except -1 nogil
