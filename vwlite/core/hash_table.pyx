"""An open-addressed table whose entries hold their own 32-bit keys, so a search ends on the cache
line that has the data.

An empty entry is blank and has the key 0. The key 0 itself always has entry 0. The hash multiplies
by the golden ratio, which spreads consecutive keys best. Keys can be chosen to collide under any
known multiplier, so the table draws a random one as soon as a search runs too long.
"""

from libc.stdint cimport uint64_t
from libc.string cimport memcpy

from vwlite.core.buffer cimport HUGE_PAGE
from vwlite.core.bytes cimport trailing_zeros

import os


cdef uint32_t GOLDEN_RATIO = 0x9e3779b9u


cdef enum:
    FIRST_BITS = 7
    CHEAP_BYTES = 8 << 20
    MOST_BITS = 30  # so that twice an entry's number fits 32 bits


cdef class HashTable:
    cdef int start(self, int entry_words, int key_word, const void* blank, size_t size) except -1:
        """Set the layout of an entry. A blank one starts with these bytes, and goes on in zeros."""
        self.entry_words, self.key_word, self.multiplier = entry_words, key_word, GOLDEN_RATIO
        memcpy(self.blank, blank, size)
        return self.rebuild(FIRST_BITS, False)

    cdef int reserve(self, size_t keys) except -1 nogil:
        cdef int bits = 32 - self.shift
        while capacity_at(self, bits) < keys:
            bits += 1
        return self.rebuild(bits, False) if keys > self.capacity else 0

    cdef int make_room(self) except -1 nogil:
        """Double a full table. In any other, a search has run too long, so hash afresh."""
        cdef bint is_full = self.count == self.capacity
        return self.rebuild(32 - self.shift + is_full, not is_full)

    cdef int rebuild(self, int bits, bint rehashes) except -1 nogil:
        cdef size_t size = (<size_t>1 << bits) + LONGEST_SEARCH
        cdef bint doubles = bits == 33 - self.shift
        with gil:
            if bits > MOST_BITS:
                raise MemoryError
            old = self.memory
            while True:
                self.memory = Pages(size * self.entry_words * sizeof(uint32_t))
                self.words, self.size, self.shift = <uint32_t*>self.memory.data, size, 32 - bits
                self.capacity = capacity_at(self, bits)
                if rehashes:
                    self.multiplier = int.from_bytes(os.urandom(4), "little") | 1
                with nogil:
                    rehashes = not self.move_in(<Pages>old, doubles)
                if not rehashes:
                    break

    cdef bint move_in(self, Pages old, bint discards) noexcept nogil:
        """Fill the table from its old memory, and return False if a search runs too long.

        A search stays within a group of entries, and doubling splits each group in two, so it
        cannot fail. The old pages can then be discarded as the new ones fill, to lower the peak.
        """
        cdef size_t offset = 0, size = self.entry_words * sizeof(uint32_t)
        cdef uint64_t occupied, at_home
        cdef bint is_zero = True
        for at in range(<size_t>self.entry_words):
            is_zero &= self.blank[at] == 0
        for at in range(0 if is_zero else self.size):
            copy_entry(self.entry(at), self.blank, self.entry_words)
        while old is not None and offset < old.size:
            entries, occupied, at_home = <uint32_t*>(old.data + offset), offset == 0, 0
            for at in range(64):  # as bits, since a branch on each could not be predicted
                key = entries[at * self.entry_words + self.key_word]
                occupied |= <uint64_t>(key != 0) << at
                at_home |= <uint64_t>(self.home_of(key) // 2 % 64 == at) << at  # before doubling
            while occupied:  # keys at home came early, so are likely to be common, and go first
                at = trailing_zeros(occupied & at_home if occupied & at_home else occupied)
                entry = entries + at * self.entry_words
                if (place := self.search(entry[self.key_word])) == self.size - 1:
                    return False
                copy_entry(self.entry(place), entry, self.entry_words)
                occupied ^= <uint64_t>1 << at
            offset += 64 * size
            if discards and offset % HUGE_PAGE == 0:
                old.discard(offset - HUGE_PAGE, HUGE_PAGE)
        return True


cdef size_t capacity_at(HashTable table, int bits) noexcept nogil:
    """A key that is not at home costs a mispredicted branch, and perhaps a cache miss. So while
    memory is cheap a table grows when an eighth full, and only a large one gets half full."""
    cdef size_t entries = <size_t>1 << bits
    cdef size_t eighths = entries * table.entry_words * sizeof(uint32_t) // CHEAP_BYTES
    return entries // 8 * min(max(eighths, <size_t>1), <size_t>4)


cdef inline void copy_entry(uint32_t* target, const uint32_t* source, int words) noexcept nogil:
    if words == 2:
        memcpy(target, source, 8)
    else:
        for at in range(0, words, 4):
            memcpy(target + at, source + at, 16)
