"""A fixed list of words, numbered from 1, that compiled code can look up without the GIL."""

from libc.string cimport memcmp

from vwlite.core.keyed_hash cimport hash_text, random_multiplier

from vwlite.core.hashing import utf8


cdef class Vocabulary:
    def __init__(self, words):
        cdef uint32_t number, end = 0
        words = list(map(utf8, words))
        self.mask = (1 << (2 * len(words)).bit_length()) - 1
        self.multiplier = random_multiplier()
        self.text = Buffer(b"".join(words))
        self.buckets = Buffer((self.mask + 1) * sizeof(uint32_t))
        self.ends = Buffer(sizeof(uint32_t))
        for number, word in enumerate(words, 1):
            start, end = end, end + len(word)
            self.ends.append(&end, sizeof(end))
            self.bucket_for(self.text.data + start, end - start)[0] = number

    cdef uint32_t* bucket_for(self, const uint8_t* word, uint32_t size) noexcept nogil:
        """It holds the word's number, or 0. The word must lie in a Buffer."""
        cdef uint32_t* buckets = <uint32_t*>self.buckets.data
        cdef const uint32_t* ends = <uint32_t*>self.ends.data
        cdef uint32_t at = hash_text(word, size, self.multiplier) & self.mask
        while buckets[at]:
            start = ends[buckets[at] - 1]
            if ends[buckets[at]] == start + size and not memcmp(self.text.data + start, word, size):
                break
            at = (at + 1) & self.mask
        return buckets + at
