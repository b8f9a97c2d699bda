"""A Parquet dictionary: a column's distinct values, and each row's place among them."""

from libc.stdint cimport uint8_t
from libc.string cimport memcmp, memcpy, memset

from vwlite.core.bytes cimport leading_zeros, prefetch, put_varint, take_lowest_bit
from vwlite.core.cell_view cimport Text
from vwlite.core.keyed_hash cimport hash_number, hash_text, random_multiplier
from vwlite.formats.tables.string_keys cimport LONG, long_text


cdef enum:
    BLOCK_KEYS = 64  # a bit for each fits in a word


cdef class Dictionary:
    """One serves each column in turn, so that its table stays in the cache."""

    def __init__(self):
        self.entries, self.indices, self.slots = Buffer(), Buffer(), Buffer()
        self.multiplier = random_multiplier()

    cdef size_t build(self, Buffer keys, Buffer long_texts) except 0 nogil:
        """Start afresh with one or more keys, and return how many are distinct. They are as in
        `string_keys.pxd` if there are any long texts, and otherwise any words of 64 bits."""
        cdef size_t count = keys.size // sizeof(uint64_t)
        self.mask = ~0ull >> leading_zeros(2 * count)  # so that under half of the slots are filled
        self.slots.size = self.entries.size = self.indices.size = 0
        cdef size_t size = (self.mask + 1) * sizeof(uint32_t)
        memset(self.slots.extend(size), 0, size)
        self.entries.room(keys.size)
        self.entries.append(keys.data, sizeof(uint64_t))
        for block in range((count + BLOCK_KEYS - 1) // BLOCK_KEYS):
            first = block * BLOCK_KEYS
            size = min(count - first, <size_t>BLOCK_KEYS)
            self.add_block(<uint64_t*>keys.data + first, size, long_texts)
        return self.entries.size // sizeof(uint64_t)

    cdef int add_block(self, const uint64_t* keys, size_t count, Buffer long_texts) except -1 nogil:
        """Most keys are in the first slot that is tried. Those are found without a branch, in
        short loops that the compiler can vectorize."""
        cdef uint32_t* indices = <uint32_t*>self.indices.extend(count * sizeof(uint32_t))
        cdef const uint32_t* slots = <uint32_t*>self.slots.data
        cdef const uint64_t* entries = <uint64_t*>self.entries.data
        cdef uint32_t[BLOCK_KEYS] first_slots
        cdef uint64_t[BLOCK_KEYS] found
        cdef size_t mask = self.mask
        cdef uint64_t multiplier = self.multiplier, misses = 0
        for line in range(BLOCK_KEYS // 8):
            prefetch(keys + 4 * BLOCK_KEYS + 8 * line)
        for at in range(count):
            first_slots[at] = hash_number(keys[at], multiplier) & mask
        for at in range(count):
            index = indices[at] = slots[first_slots[at]]
            found[at] = entries[index]
        for at in range(count):
            misses |= <uint64_t>(found[at] != keys[at]) << at
        while misses:
            at = take_lowest_bit(&misses)
            if long_texts.size and keys[at] & LONG:
                indices[at] = self.index_of_long(keys[at], long_texts)
            else:
                indices[at] = self.index_of(keys[at], first_slots[at])

    cdef inline uint32_t index_of(self, uint64_t key, size_t slot) noexcept nogil:
        """Find a key, or add it. The first entry needs no slot, as every empty one leads to it."""
        cdef const uint32_t* slots = <uint32_t*>self.slots.data
        while (<uint64_t*>self.entries.data)[slots[slot]] != key:
            if slots[slot] == 0:
                return self.add_entry(key, slot)
            slot = slot + 1 & self.mask
        return slots[slot]

    cdef uint32_t index_of_long(self, uint64_t key, Buffer long_texts) noexcept nogil:
        """Do likewise by the text, since each copy of a long one has a key of its own."""
        cdef const uint32_t* slots = <uint32_t*>self.slots.data
        cdef Text text = long_text(key, long_texts)
        cdef size_t slot = hash_text(text.start, text.size, self.multiplier) & self.mask
        while not has_text((<uint64_t*>self.entries.data)[slots[slot]], text, long_texts):
            if slots[slot] == 0:
                return self.add_entry(key, slot)
            slot = slot + 1 & self.mask
        return slots[slot]

    cdef inline uint32_t add_entry(self, uint64_t key, size_t slot) noexcept nogil:
        cdef uint32_t index = self.entries.size // sizeof(uint64_t)
        self.entries.size += sizeof(uint64_t)
        (<uint64_t*>self.entries.data)[index], (<uint32_t*>self.slots.data)[slot] = key, index
        return index

    cdef int put_indices(self, Buffer out) except -1 nogil:
        """Append them as one bit-packed run. Whole bytes are the quickest to write, and each index
        takes no more of them than it needs, since fastparquet misreads a width of four."""
        cdef size_t eights = (self.indices.size // sizeof(uint32_t) + 7) // 8
        cdef size_t distinct = self.entries.size // sizeof(uint64_t)
        cdef size_t width = (71 - leading_zeros(distinct - 1 | 1)) // 8
        memset(self.indices.room(8 * sizeof(uint32_t)), 0, 8 * sizeof(uint32_t))
        cdef const uint32_t* indices = <uint32_t*>self.indices.data
        out.extend(1)[0] = 8 * width
        cdef uint8_t* run = put_varint(out.room(10 + 8 * eights * width), eights << 1 | 1)
        out.size = run + 8 * eights * width - out.data
        if width == 1:  # a loop of a fixed width is vectorized
            for at in range(8 * eights):
                run[at] = indices[at]
        elif width == 2:
            for at in range(8 * eights):
                memcpy(run + 2 * at, indices + at, 2)
        else:
            for at in range(8 * eights):
                memcpy(run + width * at, indices + at, sizeof(uint32_t))


cdef inline bint has_text(uint64_t key, Text text, Buffer long_texts) noexcept nogil:
    if not key & LONG:
        return False
    cdef Text own = long_text(key, long_texts)
    return own.size == text.size and memcmp(own.start, text.start, text.size) == 0
