from libc.stdint cimport uintptr_t


cdef uintptr_t address_of(memory) except 0
