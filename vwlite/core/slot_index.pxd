from libc.stdint cimport uint32_t

from vwlite.core.buffer cimport Buffer
from vwlite.core.hash_table cimport HashTable


cdef class SlotIndex:
    cdef HashTable numbers  # an entry is a number and its key
    cdef Buffer keys  # uint32, in the order added: key number n is at n - 1
    cdef size_t count

    cdef inline uint32_t add(self, uint32_t key) except 0 nogil:
        """Return the key's number, which is the next one if the key is new."""
        cdef uint32_t at = self.numbers.add(key)
        if self.numbers.entry(at)[0] == 0:
            self.keys.append(&key, sizeof(key))
            self.count += 1
            self.numbers.entry(at)[0] = self.count
        return self.numbers.entry(at)[0]

    cdef inline uint32_t find(self, uint32_t key) noexcept nogil:
        """Return the key's number, or 0 if it has none."""
        return self.numbers.entry(self.numbers.search(key))[0]

    cdef inline void prefetch_key(self, uint32_t key) noexcept nogil:
        self.numbers.prefetch_key(key)
