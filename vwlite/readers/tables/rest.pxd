# What is left of a cell while it is read from left to right.

from libc.stdint cimport uint8_t
from libc.string cimport strlen, strncasecmp


cdef struct Rest:
    const uint8_t* at
    const uint8_t* end


cdef inline bint take(Rest* rest, const char* wanted) noexcept nogil:
    """Pass over some text, in either case, if it comes next."""
    cdef size_t size = strlen(wanted)
    if <size_t>(rest.end - rest.at) < size or strncasecmp(<const char*>rest.at, wanted, size):
        return False
    rest.at += size
    return True
