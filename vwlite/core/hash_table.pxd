from libc.stdint cimport uint32_t

from vwlite.core.bytes cimport prefetch, unlikely
from vwlite.core.pages cimport Pages


cdef enum:
    LONGEST_SEARCH = 128  # entries; chance all but never needs so many in a half-empty table
    LARGEST_ENTRY = 16  # words


cdef class HashTable:
    cdef Pages memory
    cdef uint32_t* words
    cdef size_t size  # entries, of which the last stays blank
    cdef size_t count, capacity  # of keys: now, and before the table must grow
    cdef int entry_words, key_word
    cdef uint32_t blank[LARGEST_ENTRY]
    cdef uint32_t multiplier
    cdef int shift

    cdef int start(self, int entry_words, int key_word, const void* blank, size_t size) except -1
    cdef int reserve(self, size_t keys) except -1 nogil
    cdef int make_room(self) except -1 nogil
    cdef int rebuild(self, int bits, bint rehashes) except -1 nogil
    cdef bint move_in(self, Pages old, bint discards) noexcept nogil

    cdef inline uint32_t home_of(self, uint32_t key) noexcept nogil:
        return key * self.multiplier >> self.shift

    cdef inline uint32_t* entry(self, size_t at) noexcept nogil:
        return self.words + at * self.entry_words

    cdef inline void prefetch_key(self, uint32_t key) noexcept nogil:
        prefetch(self.entry(self.home_of(key)))

    cdef inline uint32_t search(self, uint32_t key) noexcept nogil:
        """Return the key's entry, or the empty one that it would take, or else the last. The steps
        are XORed in, so the first few stay on the home's cache line."""
        cdef uint32_t step, home = self.home_of(key)
        for step in range(LONGEST_SEARCH):
            at = home ^ step
            found = self.entry(at)[self.key_word]
            if (found == key) | (found == 0) & (at != 0):
                return at
        return self.size - 1

    cdef inline bint claim(self, uint32_t at, uint32_t key) noexcept nogil:
        """Give the key the entry that a search found, or return False if there is no room."""
        cdef uint32_t* found = self.entry(at) + self.key_word
        cdef size_t count = self.count + (found[0] != key)
        if unlikely((count > self.capacity) | (at == self.size - 1)):
            return False
        found[0], self.count = key, count
        return True

    cdef inline uint32_t add(self, uint32_t key) except? 0 nogil:
        """Return the key's entry, which is blank if the key is new. Entries may move."""
        cdef uint32_t at = self.search(key)
        while self.entry(at)[self.key_word] != key and not self.claim(at, key):
            self.make_room()
            at = self.search(key)
        return at
