"""A weighted distribution in bounded memory, whatever the scale of its values.

Each distinct float32 has a bin of its own until there are too many. Then the last bit of every
value is dropped, as often as need be. A bin keeps its values' mean, so the mean of a smooth
function over the bins is right to second order.
"""

cimport cython
from libc.math cimport exp, fabs, log1p
from libc.stdlib cimport calloc, free, qsort
from libc.string cimport memcpy, memset

from vwlite.core.buffer cimport Buffer
from vwlite.rules.losses cimport Loss


cdef double GOLDEN = 0.6180339887498949


@cython.final
cdef class Histogram:
    def __cinit__(self):
        self.places = empty_places()

    def __dealloc__(self):
        free(self.places)

    def __len__(self):
        return self.count

    cdef int coarsen(self) except -1 nogil:
        """Halve the resolution once, and then until the bins are few enough."""
        cdef Bin* old = self.places
        cdef size_t at
        self.places = empty_places()
        self.count = 0
        self.shift += 1
        for at in range(PLACES):
            if old[at].weight:
                self.put(old[at].key >> 1, old[at].weight, old[at].total)
        free(old)
        return self.coarsen() if self.count > MOST_BINS else 0

    cdef double width_of(self, uint32_t key) noexcept:
        cdef double width = value_at((key + 1) << self.shift) - value_at(key << self.shift)
        return width if width > 0 else 1  # between -0 and 0

    @property
    def state(self):
        bins = [(bin["key"], bin["weight"], bin["total"]) for bin in ascending(self).listed()]
        return {"shift": self.shift, "bins": [number for bin in bins for number in bin]}

    def absorb(self, state):
        cdef int shift = state["shift"]
        if not 0 <= shift < 32:
            raise ValueError("a histogram's resolution is out of range")
        while self.shift < shift:
            self.coarsen()
        numbers = state["bins"]
        for key, weight, total in zip(numbers[::3], numbers[1::3], numbers[2::3]):
            self.put(<uint32_t>key >> (self.shift - shift), weight, total)
            if self.count > MOST_BINS:
                self.coarsen()

    def points(self):
        """Each bin's mean and weight, in ascending order."""
        return [(bin["total"] / bin["weight"], bin["weight"]) for bin in ascending(self).listed()]

    def weight_above(self, double threshold):
        cdef Bins bins = ascending(self)
        cdef double weight = 0
        cdef size_t at
        for at in range(bins.count):
            weight += bins.first[at].weight * (mean_of(bins.first + at) > threshold)
        return weight

    def concentration(self):
        """The chance that two values drawn at random share a bin."""
        cdef Bins bins = ascending(self)
        cdef double weight = 0, squares = 0
        cdef size_t at
        for at in range(bins.count):
            weight += bins.first[at].weight
            squares += bins.first[at].weight ** 2
        return squares / weight ** 2 if weight else 1.0

    def least_loss(self, Loss loss not None, double margin):
        """Taking the values as labels: the least total loss of any one score that lies within
        `margin` of their range. Every loss is convex, so a golden-section search finds it."""
        cdef Bins bins = ascending(self)
        if not bins.count:
            return 0.0
        cdef double low = mean_of(bins.first) - margin
        cdef double high = mean_of(bins.first + bins.count - 1) + margin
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
        """Taking the values as the log odds given to examples of class -1 or 1."""
        cdef Bins bins = ascending(self)
        cdef double total = 0, margin
        cdef size_t at
        for at in range(bins.count):
            margin = sign * mean_of(bins.first + at)
            total += bins.first[at].weight * (log1p(exp(-fabs(margin))) + max(-margin, 0))
        return total

    def by_probability(self, negative_label):
        """The weight and the weighted sum of probabilities in each tenth of their range. A value
        estimates a label between `negative_label` and 1; if that is None, it is log odds."""
        cdef Bins bins = ascending(self)
        cdef double[10] weights, totals
        cdef double value, probability, low = negative_label or 0
        cdef size_t at, tenth
        memset(weights, 0, sizeof(weights))
        memset(totals, 0, sizeof(totals))
        for at in range(bins.count):
            value = mean_of(bins.first + at)
            if negative_label is None:
                probability = 1 / (1 + exp(-value))
            else:
                probability = min(max((value - low) / (1 - low), 0), 1)
            tenth = min(<size_t>(probability * 10), <size_t>9)
            weights[tenth] += bins.first[at].weight
            totals[tenth] += bins.first[at].weight * probability
        return list(zip(weights, totals))


def chance_above(Histogram first not None, Histogram second not None):
    """That a value of the first exceeds one of the second, a tie counting half: the AUC.

    Where bins overlap, the chance follows from the distance between their means. That is exact
    if the wider bin is filled evenly, and also if the two hold one and the same value.
    """
    if first.shift > second.shift:
        return 1 - chance_above(second, first)
    cdef Bins narrow = ascending(first), wide = ascending(second)
    cdef double below = 0, beaten, wins = 0, weight = 0, lead
    cdef size_t at, rival = 0
    cdef uint32_t key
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


@cython.final
cdef class Bins:
    """A histogram's bins, side by side."""

    cdef Buffer memory
    cdef Bin* first
    cdef size_t count

    cdef list listed(self):
        return [self.first[at] for at in range(self.count)]

    cdef double total_loss(self, Loss loss, float score) noexcept:
        cdef double total = 0
        cdef size_t at
        for at in range(self.count):
            total += self.first[at].weight * loss.value(score, mean_of(self.first + at))
        return total


cdef Bins ascending(Histogram histogram):
    """Sums taken in this order do not depend on the order in which the bins were opened."""
    cdef Bins bins = Bins()
    cdef size_t at = 0
    bins.memory = Buffer()
    bins.first = <Bin*>bins.memory.room(histogram.count * sizeof(Bin))
    while bins.count < histogram.count:
        bins.first[bins.count] = histogram.places[at]
        bins.count += histogram.places[at].weight != 0
        at += 1
    qsort(bins.first, bins.count, sizeof(Bin), by_key)
    return bins


cdef int by_key(const void* first, const void* second) noexcept nogil:
    return 1 if (<Bin*>first).key > (<Bin*>second).key else -1


cdef Bin* empty_places() except NULL nogil:
    cdef Bin* places = <Bin*>calloc(PLACES, sizeof(Bin))
    if places == NULL:
        with gil:
            raise MemoryError
    return places


cdef inline double mean_of(const Bin* bin) noexcept nogil:
    return bin.total / bin.weight


cdef double value_at(uint32_t rank) noexcept:
    """The greatest value whose rank is below this one."""
    cdef uint32_t bits = rank ^ 0x80000000u if rank >> 31 else ~rank
    cdef float value
    memcpy(&value, &bits, sizeof(value))
    return value
