from libc.stdint cimport uint8_t

from vwlite.core.buffer cimport Buffer


cdef const uint8_t* next_word(
    const uint8_t* text, const uint8_t* end, Buffer word
) except NULL nogil
