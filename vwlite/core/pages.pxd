from libc.stdint cimport uint8_t


cdef class Pages:
    cdef uint8_t* data
    cdef size_t size
    cdef void* memory
    cdef size_t allocated


cdef class Toucher:
    cdef size_t start, stop  # addresses
    cdef size_t next_page  # the first huge one that no thread has taken
    cdef double saving  # seconds, that using a huge page will save
    cdef bint in_bulk  # which is quicker, but keeps other threads from mapping memory meanwhile
    cdef bint asked_huge
    cdef volatile bint is_wanted
