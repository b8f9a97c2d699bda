from libc.stdint cimport uint32_t, uint64_t

from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport prefetch
from vwlite.core.pages cimport Pages


cdef enum:
    LONGEST_SEARCH = 256  # entries; chance all but never needs so many while a third are empty
    KEYS_AHEAD = 192  # how far to prefetch in a list of keys


# An entry has a key above its number, or is 0. It is read and written whole, and never changes.
cdef struct HashTable:
    volatile uint64_t* entries
    uint32_t multiplier
    int shift


cdef inline uint32_t home_of(const HashTable* table, uint32_t key) noexcept nogil:
    """Return the first of a pair of entries, which one load can check together."""
    return key * table.multiplier >> table.shift & ~1u


cdef inline uint32_t number_of(const HashTable* table, uint32_t key) noexcept nogil:
    """The steps of a search are XORed in, so the first few stay on the home's cache line."""
    cdef uint32_t step, home = home_of(table, key)
    cdef uint64_t entry
    for step in range(LONGEST_SEARCH):
        entry = table.entries[home ^ step]
        if entry == 0 or entry >> 32 == key:
            return <uint32_t>entry
    return 0


cdef class SlotIndex:
    cdef HashTable table
    cdef Pages memory  # of the table
    cdef Buffer keys  # uint32, in the order added: key number n is at n - 1
    cdef size_t count, capacity
    cdef object lock  # since several threads may catch up at once, and a rehash releases the GIL
    cdef size_t awaited  # keys that searches have missed and that are yet to be added, with repeats
    cdef size_t last_added  # how many of the last search's proved to be new, if most did

    cdef int reserve(self, size_t count) except -1 nogil
    cdef int append_all(self, const uint32_t* keys, size_t count) except -1 nogil
    cdef SlotIndex with_values(self, const uint32_t* values)
    cdef uint32_t append(self, uint32_t key) except 0 nogil

    cdef inline int catch_up(self) except -1 nogil:
        """Hash any keys that `append_all` has left for later."""
        return self.reserve(self.count) if self.count > self.capacity else 0

    cdef inline size_t expected_keys(self) noexcept nogil:
        """Return about how many keys the few batches that are already prepared will add."""
        return min(self.awaited, 4 * self.last_added)

    cdef inline uint32_t find(self, uint32_t key) noexcept nogil:
        """Return the key's number, or 0 if it has none."""
        return number_of(&self.table, key)

    cdef inline uint32_t add(self, uint32_t key) except 0 nogil:
        """Return the key's number, which is the next one if the key is new."""
        return self.find(key) or self.append(key)

    cdef inline void prefetch_key(self, uint32_t key) noexcept nogil:
        prefetch(<void*>(self.table.entries + home_of(&self.table, key)))
