"""An index that numbers 32-bit keys 1, 2, 3, ... in the order in which they are added.

One thread adds keys. Meanwhile others may search a copy of `table`, which they take together with
`memory` while they hold the GIL. They may then miss a key, but never get a wrong number.

The hash multiplies by the golden ratio, which spreads consecutive keys best. Keys can be chosen to
collide under any known multiplier, so the index draws a random one if a search runs too long.
"""

import os
import threading


cdef uint32_t GOLDEN_RATIO = 0x9e3779b9u


cdef enum:
    FIRST_BITS = 8
    QUADRUPLED_BITS = 20  # up to which memory costs less than rebuilding twice as often


cdef class SlotIndex:
    def __cinit__(self):
        self.keys, self.table.multiplier = Buffer(), GOLDEN_RATIO
        self.lock = threading.Lock()
        rebuild(self, FIRST_BITS, False, NULL)

    cdef int reserve(self, size_t count) except -1 nogil:
        """Make room for so many keys in all."""
        with gil, self.lock:
            if count > self.capacity:
                rebuild(self, bits_for(count), False, NULL)

    cdef int append_all(self, const uint32_t* keys, size_t count) except -1 nogil:
        """Number some new keys, but put off hashing them. Call `catch_up` before any search."""
        self.keys.append(keys, count * sizeof(uint32_t))
        self.count, self.capacity = self.count + count, 0

    cdef SlotIndex with_values(self, const uint32_t* values):
        """Return a copy for searching, which gives key number n the value at n in its place."""
        cdef SlotIndex copy = SlotIndex()
        copy.keys, copy.count = self.keys, self.count
        rebuild(copy, bits_for(2 * self.count), False, values)
        return copy

    cdef uint32_t append(self, uint32_t key) except 0 nogil:
        """Number a new key."""
        if self.count == self.capacity:
            self.reserve(self.count + 1)
        cdef uint32_t* listed = <uint32_t*>self.keys.room(sizeof(key))
        while not insert(&self.table, key, self.count + 1):
            rebuild(self, 32 - self.table.shift, True, NULL)
        listed[0], self.keys.size, self.count = key, self.keys.size + sizeof(key), self.count + 1
        return self.count


cdef inline size_t capacity_of(int bits) noexcept nogil:
    return (<size_t>2 << bits) // 3


cdef int bits_for(size_t count) noexcept nogil:
    cdef int bits = FIRST_BITS
    while capacity_of(bits) < count:
        bits += 1 + (bits < QUADRUPLED_BITS)
    return bits


cdef int rebuild(
    SlotIndex index, int bits, bint rehashes, const uint32_t* values
) except -1 with gil:
    if bits > 32:
        raise MemoryError
    while True:
        multiplier = int.from_bytes(os.urandom(4)) | 1 if rehashes else index.table.multiplier
        index.memory = Pages(sizeof(uint64_t) << bits)
        if values:
            index.memory.touch()
        index.table = HashTable(<uint64_t*>index.memory.data, multiplier, 32 - bits)
        if insert_all(index, values):
            index.capacity = capacity_of(bits)
            return 0
        rehashes = True


cdef bint insert_all(SlotIndex index, const uint32_t* values) noexcept nogil:
    """Early keys are likely to be the common ones, and in this order they get their homes."""
    cdef const uint32_t* keys = <uint32_t*>index.keys.data
    for at in range(index.count):
        index.prefetch_key(keys[min(at + KEYS_AHEAD, index.count - 1)])
        number = values[at + 1] if values else at + 1
        if number and not insert(&index.table, keys[at], number):
            return False
    return True


cdef inline bint insert(HashTable* table, uint32_t key, uint32_t number) noexcept nogil:
    """Return False if the search for an empty entry runs too long."""
    cdef uint32_t step, home = home_of(table, key)
    for step in range(LONGEST_SEARCH):
        if table.entries[home ^ step] == 0:
            table.entries[home ^ step] = <uint64_t>key << 32 | number
            return True
    return False
