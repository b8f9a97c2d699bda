from libc.stdint cimport uint8_t


cdef class Pages:
    cdef uint8_t* data
    cdef size_t size
    cdef void* mapping
    cdef size_t mapped
