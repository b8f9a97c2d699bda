from libc.stdint cimport uint8_t, uint32_t

from vwlite.core.batch cimport Batch, Span
from vwlite.core.buffer cimport Buffer


cdef struct TextOptions:
    bint adds_pairs, adds_characters
    size_t prefix_size  # of each word's name, which begins with its namespace's and a caret
    uint32_t characters_seed


cdef class TextFeatures:
    cdef Batch source, out
    cdef float norm
    cdef bint keeps_names
    cdef Buffer met  # a set of the hashes in the group at hand, if the norm calls for one
    cdef size_t group_start
    cdef int shift
    cdef Buffer word, starts

    cdef int add(self, const TextOptions* options, Span span, size_t first) except -1 nogil
    cdef int add_words(self, const TextOptions* options, Span span, size_t first) except -1 nogil
    cdef int add_characters(self, const TextOptions* options, size_t feature) except -1 nogil
    cdef int open_group(self, size_t most) except -1 nogil
    cdef bint add_feature(self, uint32_t hash, float value) except -1 nogil
    cdef int close_group(self, uint32_t namespace, uint8_t group) except -1 nogil
