"""A cache's features as numbers, which count their slots in the order in which those first come.

A new model of as many bits takes the numbers for its places, and so needs no look-up.
Any other model gets the hashes back. A number stands for the first hash that had its slot, and a
record lists the *collisions*, which are the features whose own hash is another.

A record is its encoded rows, their sums for fingerprints, the collisions, and then an Ending.
"""

from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy

from vwlite.core.batch cimport CONSTANT_HASH, CONSTANT_PLACE, Batch
from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport prefetch
from vwlite.core.lanes cimport LANES, load_field, store
from vwlite.core.slot_index cimport SlotIndex
from vwlite.core.slot_search cimport MISSING_AHEAD, Missing, Search, search

from vwlite.readers.codec import decode, encode
from vwlite.readers.fingerprint import row_sums


cdef enum:
    AHEAD = 128  # features whose first hashes are prefetched


cdef struct Ending:
    uint32_t rows, collisions


cdef class NumberingEncoder:
    cdef uint32_t mask
    cdef SlotIndex slots, firsts  # the second has each slot's first hash, under the same number

    def __init__(self, int bits):
        self.mask, self.slots, self.firsts = 0xffffffffu >> 32 - bits, SlotIndex(), SlotIndex()
        self.slots.append(CONSTANT_HASH & self.mask)  # which gives it CONSTANT_PLACE
        self.firsts.append(CONSTANT_HASH)

    @property
    def count(self):
        return self.slots.count

    @property
    def first_hashes(self):
        """Return the hash of each number in turn, as uint32."""
        return self.firsts.keys

    def encode(self, Batch batch not None):
        """Return the record of the next batch."""
        cdef Buffer numbers = Buffer(), collisions = Buffer()
        with nogil:
            self.number(batch, <uint32_t*>numbers.extend(batch.hashes.size), collisions)
        cdef Ending ending = Ending(batch.size(), collisions.size // sizeof(Missing))
        cdef Buffer record = encode(batch, numbers)
        record.add(row_sums(batch))
        record.add(collisions)
        record.append(&ending, sizeof(ending))
        return record

    cdef int number(self, Batch batch, uint32_t* numbers, Buffer collisions) except -1 nogil:
        """Of the features whose hashes are no known firsts, keep only the collisions."""
        cdef Search how = Search(self.firsts.table, 0xffffffffu, 0)
        search(how, <uint32_t*>batch.hashes.data, numbers, batch.feature_count(), collisions)
        cdef Missing* missing = <Missing*>collisions.data
        cdef size_t count = collisions.size // sizeof(Missing), kept = 0
        for at in range(count):
            ahead, hash = missing[min(at + MISSING_AHEAD, count - 1)].key, missing[at].key
            self.slots.prefetch_key(ahead & self.mask)
            self.firsts.prefetch_key(ahead)
            numbers[missing[at].position] = number = self.slots.add(hash & self.mask)
            if number > self.firsts.count:
                self.firsts.append(hash)
            missing[kept] = missing[at]
            kept += (<uint32_t*>self.firsts.keys.data)[number - 1] != hash
        collisions.size = kept * sizeof(Missing)


def decode_numbered(Buffer record not None, sources, Buffer first_hashes not None, bint as_places):
    """Return a record's batch, with its hashes or else `as_places`. Raise ValueError if the record
    is malformed. This shortens it."""
    cdef Ending ending
    memcpy(&ending, cut_off(record, sizeof(Ending)).data, sizeof(Ending))
    cdef Buffer collisions = cut_off(record, ending.collisions * sizeof(Missing))
    cdef Buffer sums = cut_off(record, ending.rows * sizeof(uint64_t))
    cdef Batch batch = decode(record, sources, CONSTANT_PLACE)
    with nogil:
        is_sound = <bint>(batch.size() == ending.rows and has_known_numbers(batch, first_hashes))
        if is_sound and not as_places:
            is_sound = restore_hashes(batch, first_hashes, collisions)
    if not is_sound:
        raise ValueError("its features are numbered wrongly")
    batch.row_sums = sums if as_places else None
    return batch


cdef Buffer cut_off(Buffer record, size_t size):
    if size > record.size:
        raise ValueError("its rows are malformed")
    cdef Buffer end = Buffer()
    record.size -= size
    end.append(record.data + record.size, size)
    return end


cdef bint has_known_numbers(Batch batch, Buffer first_hashes) noexcept nogil:
    cdef const uint32_t* numbers = <uint32_t*>batch.hashes.data
    cdef uint32_t known = first_hashes.size // sizeof(uint32_t), unknown = 0
    for at in range(batch.feature_count()):
        unknown |= <uint32_t>(numbers[at] - 1u >= known)
    return known >= CONSTANT_PLACE and not unknown


cdef bint restore_hashes(Batch batch, Buffer first_hashes, Buffer collisions) except -1 nogil:
    """Replace the numbers with their hashes. Return False if a collision lies outside the batch."""
    cdef uint32_t* padding = <uint32_t*>batch.hashes.room((AHEAD + LANES) * sizeof(uint32_t))
    cdef uint32_t* words = <uint32_t*>batch.hashes.data
    cdef const float* firsts = <float*>first_hashes.data - 1  # only their bits are moved
    cdef size_t at, count = batch.feature_count()
    cdef size_t[LANES] offsets
    for at in range(AHEAD + LANES):
        padding[at] = CONSTANT_PLACE
    for at in range(0, count, 8):
        for lane in range(LANES):
            offsets[lane] = words[at + lane]
            prefetch(firsts + words[at + AHEAD + lane])
        store(<float*>words + at, load_field(firsts, offsets))
    for collision in (<Missing*>collisions.data)[:collisions.size // sizeof(Missing)]:
        if collision.position >= count:
            return False
        words[collision.position] = collision.key
    return True
