from libc.stdint cimport uint8_t, uint32_t

from vwlite.core.batch cimport Batch
from vwlite.core.buffer cimport Buffer
from vwlite.readers.tokens.json cimport Json, Token
from vwlite.readers.tokens.names cimport Hashing


cdef struct Namespace:
    Token name
    uint32_t seed
    uint8_t group


cdef class Features:
    cdef Json json
    cdef Hashing hashing
    cdef uint32_t hash_seed
    cdef bint keeps_names, chains_hashes, marks_missing, has_fast_path
    cdef Batch held  # the features of objects that are open, while an inner one is read
    cdef Buffer spelling

    cdef bint read_object(self, Batch out, const Namespace* namespace, int depth) except -1 nogil
    cdef bint read_special(
        self, Batch out, Token key, const Namespace* namespace, int depth
    ) except -1 nogil
    cdef bint read_array(self, Batch out, const Namespace* namespace, int depth) except -1 nogil
    cdef int add_words(self, Batch out, Token text, const Namespace* namespace) except -1 nogil
    cdef int add_text(
        self, Batch out, Token key, Token text, const Namespace* namespace
    ) except -1 nogil
    cdef bint add_number(
        self, Batch out, Token key, uint32_t hash, Token text, const Namespace* namespace
    ) except -1 nogil
    cdef int add(
        self, Batch out, Token name, uint32_t hash, float value, const Namespace* namespace
    ) except -1 nogil
