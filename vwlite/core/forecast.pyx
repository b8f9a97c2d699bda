"""How many slots a whole input will use, judged from its first examples.

The estimate is that of Chao, "Nonparametric Estimation of the Number of Classes in a Population",
1984, from the slots that have come once and twice. On well mixed input, it errs on the low side.
"""

from libc.math cimport expm1
from libc.stdint cimport uint32_t

from vwlite.core.buffer cimport Buffer
from vwlite.core.examples cimport Examples
from vwlite.core.slot_index cimport SlotIndex


cdef enum:
    SAMPLED_BITS = 4  # only one slot in 16 is counted


def expected_slots(Examples examples not None, int bits, double times):
    """Return about how many slots of so many bits an input has, if it is `times` as long."""
    cdef SlotIndex index = SlotIndex()
    cdef size_t count = examples.feature_count()
    cdef Buffer visits = Buffer(count + 1)  # by number, up to 3
    cdef uint32_t slot, mask = 0xffffffffu >> 32 - bits
    cdef double[4] slots = [0, 0, 0, 0]  # by their visits
    for hash in examples.hashes[:count]:
        slot = hash & mask
        if slot * 0x9e3779b9u >> 32 - SAMPLED_BITS == 0:
            number = index.add(slot)
            visits.data[number] += visits.data[number] < 3
    for visited in visits.data[1:index.count + 1]:
        slots[visited] += 1
    cdef double unseen = slots[1] * slots[1] / (2 * slots[2] + 2)
    cdef double found = -unseen * expm1((1 - times) * slots[1] / unseen) if unseen else 0
    return int(index.count + found) << SAMPLED_BITS
