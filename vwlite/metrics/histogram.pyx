"""A weighted distribution in bounded memory, whatever the scale of its values.

Each distinct float32 has a bin of its own until there are too many. Then the last bit of every
value is dropped, as often as need be. A bin keeps its values' mean, so the mean of a smooth
function over the bins is right to second order.
"""

import os
from array import array

from libc.math cimport exp, fabs, log1p
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy

from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport prefetch
from vwlite.core.radix_sort cimport Keyed, sorted_by_key
from vwlite.rules.losses cimport Loss

from vwlite.metrics.packing import pack, unpack


cdef double GOLDEN = 0.6180339887498949
# No input can make searches long. Results do not depend on it, as bins are read in order.
cdef uint64_t SEED = int.from_bytes(os.urandom(8))

FIELDS = (("key", "I"), ("weight", "d"), ("total", "d"))  # of a bin, with their array types


cdef class Histogram:
    def __init__(self, int dropped_bits=0):
        """Start with the last bits of every value dropped, if a rough picture is enough."""
        self.places, self.place_count, self.seed = empty_places(FIRST_PLACES), FIRST_PLACES, SEED
        self.shift = dropped_bits

    def __dealloc__(self):
        free(self.places)

    def __len__(self):
        return self.count

    cdef int add_all(self, const Sample* samples, size_t count) except -1 nogil:
        """Add each sample in turn. Finding all their homes first lets the cache misses overlap."""
        cdef uint32_t[MOST_SAMPLES] keys
        cdef Bin* homes[MOST_SAMPLES]
        cdef size_t at, place_count = self.place_count
        cdef int shift = self.shift
        for at in range(count):
            keys[at] = rank_of(samples[at].value) >> shift
            homes[at] = self.places + self.home_of(keys[at])
            prefetch(homes[at])
        for at in range(count):
            if homes[at].key == keys[at] and homes[at].weight > 0:
                homes[at].weight += samples[at].weight
                homes[at].total += samples[at].weight * samples[at].value
                continue
            self.add(samples[at].value, samples[at].weight)
            if self.shift != shift or self.place_count != place_count:  # the homes have moved
                return self.add_all(samples + at + 1, count - at - 1)

    cdef int make_room(self) except -1 nogil:
        """Grow the table or, at its full size, halve the resolution until the bins fit."""
        while self.count * PLACES_TO_A_BIN > self.place_count:
            if self.place_count < MOST_BINS * PLACES_TO_A_BIN:
                self.rebuild(2 * self.place_count, 0)
            else:
                self.rebuild(self.place_count, 1)

    cdef int rebuild(self, size_t place_count, int dropped_bits) except -1 nogil:
        cdef Bin* old = self.places
        cdef size_t old_count = 0
        self.places = empty_places(place_count)
        for at in range(self.place_count):  # closed up first, as a branch could not be predicted
            old[old_count] = old[at]
            old_count += old[at].weight != 0
        self.place_count, self.count = place_count, 0
        self.shift += dropped_bits
        for at in range(old_count):
            self.put(old[at].key >> dropped_bits, old[at].weight, old[at].total)
        free(old)

    cdef double width_of(self, uint32_t key) noexcept:
        cdef double width = value_at((key + 1) << self.shift) - value_at(key << self.shift)
        return width if width > 0 else 1  # between -0 and 0

    @property
    def state(self):
        bins = ascending(self).listed()
        packed = {name: pack(array(code, [bin[name] for bin in bins])) for name, code in FIELDS}
        return {"shift": self.shift, **packed}

    def merge(self, state):
        cdef int shift = state["shift"]
        if not 0 <= shift < 32:
            raise ValueError("a histogram's resolution is out of range")
        while self.shift < shift:
            self.rebuild(self.place_count, 1)
        if "bins" in state:  # an older checkpoint has one plain list
            columns = [state["bins"][at::3] for at in range(3)]
        else:
            columns = [unpack(code, state[name]) for name, code in FIELDS]
        for key, weight, total in zip(*columns, strict=True):
            if not weight > 0:
                raise ValueError("a histogram's bin has no weight")
            self.put(<uint32_t>key >> (self.shift - shift), weight, total)
            self.make_room()

    def points(self):
        """Return each bin's mean and weight, in ascending order."""
        return [(bin["total"] / bin["weight"], bin["weight"]) for bin in ascending(self).listed()]

    def weight_above(self, double threshold):
        cdef Bins bins = ascending(self)
        cdef double weight = 0
        for bin in bins.first[:bins.count]:
            weight += bin.weight * (mean_of(&bin) > threshold)
        return weight

    def least_loss(self, Loss loss not None, double bound=0):
        """Return the least total loss of one score against the values as labels. The score lies in
        their range, or within any `bound` of 0. Losses are convex, so golden sections find it."""
        cdef Bins bins = ascending(self)
        if not bins.count:
            return 0.0
        cdef double low = -bound if bound else mean_of(bins.first)
        cdef double high = bound if bound else mean_of(bins.first + bins.count - 1)
        cdef double inner = high - GOLDEN * (high - low), trial, trial_loss
        cdef double least = bins.total_loss(loss, inner)
        for _ in range(60):  # `inner` is the nearer to `low`, which may be either end
            trial = low + GOLDEN * (high - low)
            trial_loss = bins.total_loss(loss, trial)
            if trial_loss < least:
                low, inner, least = inner, trial, trial_loss
            else:
                low, high = trial, low
        return least

    def total_log_loss(self, double sign):
        """Return the total log loss of the values as log odds, for examples of class `sign`."""
        cdef Bins bins = ascending(self)
        cdef double total = 0, margin
        for bin in bins.first[:bins.count]:
            margin = sign * mean_of(&bin)
            total += bin.weight * (log1p(exp(-fabs(margin))) + max(-margin, 0))
        return total

    def by_probability(self, negative_label):
        """Return the weight and weighted sum of the probabilities in each tenth of their range.
        A value estimates a label from `negative_label` to 1, or is log odds if that is None."""
        cdef Bins bins = ascending(self)
        cdef double[10] weights = [0] * 10, totals = [0] * 10
        cdef double value, probability, low = negative_label or 0
        for bin in bins.first[:bins.count]:
            value = mean_of(&bin)
            if negative_label is None:
                probability = 1 / (1 + exp(-value))
            else:
                probability = min(max((value - low) / (1 - low), 0), 1)
            tenth = min(<size_t>(probability * 10), <size_t>9)
            weights[tenth] += bin.weight
            totals[tenth] += bin.weight * probability
        return list(zip(weights, totals))


def chance_above(Histogram first not None, Histogram second not None):
    """Return the chance that a value of `first` exceeds one of `second`. A tie counts half.

    Where bins overlap, the chance follows from the distance between their means. That is exact
    if the wider bin is filled evenly, and also if the two hold one and the same value.
    """
    if first.shift > second.shift:
        return 1 - chance_above(second, first)
    cdef Bins narrow = ascending(first), wide = ascending(second)
    cdef double below = 0, beaten, wins = 0, weight = 0, lead
    cdef size_t rival = 0
    for at in range(narrow.count):
        key = narrow.first[at].key >> (second.shift - first.shift)
        while rival < wide.count and wide.first[rival].key < key:
            below += wide.first[rival].weight
            rival += 1
        beaten = below
        if rival < wide.count and wide.first[rival].key == key:
            lead = (mean_of(narrow.first + at) - mean_of(wide.first + rival)) / second.width_of(key)
            beaten += wide.first[rival].weight * min(max(0.5 + lead, 0), 1)
        wins += narrow.first[at].weight * beaten
        weight += narrow.first[at].weight
    for at in range(rival, wide.count):
        below += wide.first[at].weight
    return wins / (weight * below)


cdef class Bins:
    """A histogram's bins, side by side."""

    cdef Buffer memory
    cdef Bin* first
    cdef size_t count

    cdef list listed(self):
        return [self.first[at] for at in range(self.count)]

    cdef double total_loss(self, Loss loss, float score) noexcept:
        cdef double total = 0
        for bin in self.first[:self.count]:
            total += bin.weight * loss.value(score, mean_of(&bin))
        return total


cdef Bins ascending(Histogram histogram):
    """Return the bins sorted by key, so that sums do not depend on the order of insertion."""
    cdef Bins bins = Bins()
    cdef Buffer keys = Buffer()
    cdef Keyed* listed = <Keyed*>keys.extend(histogram.count * sizeof(Keyed))
    cdef size_t at = 0
    while bins.count < histogram.count:
        listed[bins.count] = Keyed(histogram.places[at].key, at)
        bins.count += histogram.places[at].weight != 0
        at += 1
    keys = sorted_by_key(keys, 32 - histogram.shift)
    bins.memory = Buffer()
    bins.first = <Bin*>bins.memory.room(bins.count * sizeof(Bin))
    for at in range(bins.count):
        bins.first[at] = histogram.places[(<Keyed*>keys.data)[at].place]
    return bins


cdef Bin* empty_places(size_t count) except NULL nogil:
    cdef Bin* places = <Bin*>calloc(count, sizeof(Bin))
    if places == NULL:
        with gil:
            raise MemoryError
    return places


cdef inline double mean_of(const Bin* bin) noexcept nogil:
    return bin.total / bin.weight


cdef double value_at(uint32_t rank) noexcept:
    """Return the greatest value whose rank is below this one."""
    cdef uint32_t bits = rank ^ 0x80000000u if rank >> 31 else ~rank
    cdef float value
    memcpy(&value, &bits, sizeof(value))
    return value
