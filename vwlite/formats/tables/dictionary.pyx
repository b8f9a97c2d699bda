"""A Parquet dictionary: a column's distinct values, and each row's place among them."""

from libc.stdint cimport uint8_t
from libc.string cimport memcpy, memset

from vwlite.core.bytes cimport leading_zeros, prefetch, put_bytes, put_varint, take_lowest_bit
from vwlite.core.keyed_hash cimport hash_number, random_multiplier


cdef extern from "wide_lanes.h":  # which gives this module its vector builds
    pass


cdef enum:
    BLOCK_KEYS = 64  # a bit for each fits in a word


cdef class Dictionary:
    """One serves each column in turn, so that its table stays in the cache."""

    def __init__(self):
        self.entries, self.indices, self.slots = Buffer(), Buffer(), Buffer()
        self.multiplier = random_multiplier()

    cdef size_t build(self, Buffer keys) except 0 nogil:
        """Start afresh with one or more keys of 64 bits, and return how many are distinct."""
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
            self.add_block(<uint64_t*>keys.data + first, size)
        return self.entries.size // sizeof(uint64_t)

    cdef int add_block(self, const uint64_t* keys, size_t count) except -1 nogil:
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
            indices[at] = self.index_of(keys[at], first_slots[at])

    cdef inline uint32_t index_of(self, uint64_t key, size_t slot) noexcept nogil:
        """Find a key, or add it. The first entry needs no slot, as every empty one leads to it."""
        cdef uint32_t* slots = <uint32_t*>self.slots.data
        cdef uint64_t* entries = <uint64_t*>self.entries.data
        while entries[slots[slot]] != key:
            if slots[slot] == 0:
                slots[slot] = self.entries.size // sizeof(uint64_t)
                entries[slots[slot]] = key
                self.entries.size += sizeof(uint64_t)
                break
            slot = slot + 1 & self.mask
        return slots[slot]

    cdef int put_indices(self, Buffer out) except -1 nogil:
        """Append them as one bit-packed run. The rare ones of over 16 bits take whole bytes, but
        no more than they need, since fastparquet misreads a width of four."""
        cdef size_t eights = (self.indices.size // sizeof(uint32_t) + 7) // 8
        cdef size_t distinct = self.entries.size // sizeof(uint64_t)
        cdef size_t bits = 64 - leading_zeros(distinct - 1 | 1)
        bits = bits if bits <= 16 else (bits + 7) // 8 * 8
        memset(self.indices.room(8 * sizeof(uint32_t)), 0, 8 * sizeof(uint32_t))
        cdef const uint32_t* indices = <uint32_t*>self.indices.data
        out.extend(1)[0] = bits
        cdef uint8_t* run = put_varint(out.room(10 + eights * bits), eights << 1 | 1)
        out.size = run + eights * bits - out.data
        if bits <= 16:
            for eight in range(eights):
                put_eight(run + bits * eight, indices + 8 * eight, bits)
        else:
            for at in range(8 * eights):
                memcpy(run + bits // 8 * at, indices + at, sizeof(uint32_t))


cdef inline void put_eight(uint8_t* out, const uint32_t* indices, size_t bits) noexcept nogil:
    """Write sixteen bytes, which begin with eight indices of up to sixteen bits."""
    cdef uint64_t later = joined_four(indices + 4, bits)
    cdef uint64_t low = joined_four(indices, bits) | later << 2 * bits << 2 * bits  # perhaps by 64
    cdef uint64_t high = later >> 64 - 4 * bits
    put_bytes(put_bytes(out, &low, sizeof(low)), &high, sizeof(high))


cdef inline uint64_t joined_four(const uint32_t* indices, size_t bits) noexcept nogil:
    cdef uint64_t later = indices[2] | indices[3] << bits
    return indices[0] | indices[1] << bits | later << 2 * bits
