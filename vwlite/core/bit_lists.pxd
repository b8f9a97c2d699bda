# From bit masks to lists of the places of their set bits. Rubbish may follow a list's end.

from libc.stdint cimport uint32_t, uint64_t


cdef extern from "bit_lists.h" nogil:
    # Write `offset` plus each place, and at most 64 entries. `most` is the count of bits or more:
    # callers give the largest so far, since a loop of steady length is never mispredicted.
    void list_bits(uint32_t* out, uint64_t bits, uint32_t offset, int most)

    # List the places in some windows of 64 bits, and in up to three more, and return their count.
    # Any `counts` gets the count before each window.
    size_t list_windows(uint32_t* out, const uint64_t* masks, size_t windows, uint32_t* counts)

    # Do the same with no counts, and up to seven more windows. It is quicker if most are empty.
    size_t list_filled_windows(uint32_t* out, const uint64_t* masks, size_t windows)
