"""A list of words, numbered from 1, that compiled code can look up without the GIL."""

from libc.string cimport memcpy, memset

from vwlite.core.bytes cimport leading_zeros
from vwlite.core.keyed_hash cimport hash_text, is_same_text, random_multiplier

from vwlite.core.hashing import utf8


cdef enum:
    BUCKETS_A_WORD = 4  # at the least, since a search that goes past its first one is mispredicted


cdef class Vocabulary:
    def __init__(self, words=()):
        cdef bytes word
        self.text, self.ends, self.buckets = Buffer(), Buffer(sizeof(uint32_t)), Buffer()
        self.multiplier = random_multiplier()
        for word in map(utf8, words):
            memcpy(self.text.room(len(word)), <const char*>word, len(word))
            self.take(len(word))
        self.fill_buckets()

    cdef uint32_t* bucket_for(self, const uint8_t* word, uint32_t size) noexcept nogil:
        """It holds the word's number, or 0. The word must lie in a Buffer."""
        cdef uint32_t* buckets = <uint32_t*>self.buckets.data
        cdef uint32_t at = hash_text(Text(word, size), self.multiplier) & self.mask
        while buckets[at] and not is_same_text(Text(word, size), self.word(buckets[at])):
            at = (at + 1) & self.mask
        return buckets + at

    cdef uint32_t find_or_take(self, uint32_t size) except 0 nogil:
        """Do as `take` does, unless the word is known, and give it a bucket."""
        if self.count() * BUCKETS_A_WORD > self.mask:
            self.fill_buckets()
        cdef uint32_t* bucket = self.bucket_for(self.text.data + self.text.size, size)
        if bucket[0] == 0:
            bucket[0] = self.take(size)
        return bucket[0]

    cdef int fill_buckets(self) except -1 nogil:
        self.mask = ~0ull >> leading_zeros(self.count() * BUCKETS_A_WORD | 63)
        cdef size_t size = (self.mask + 1ull) * sizeof(uint32_t)
        self.buckets.size = 0
        memset(self.buckets.extend(size), 0, size)
        for number in range(1, self.count() + 1):
            word = self.word(number)
            self.bucket_for(word.start, word.size)[0] = number

    cdef void clear(self) noexcept nogil:
        self.text.size, self.ends.size = 0, sizeof(uint32_t)
        memset(self.buckets.data, 0, self.buckets.size)
