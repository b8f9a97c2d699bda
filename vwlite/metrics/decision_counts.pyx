"""The sums behind the metrics of bandits, costs and sets of labels."""

from array import array

from libc.math cimport log
from libc.stdint cimport uint32_t, uint64_t

from vwlite.core.buffer cimport Buffer
from vwlite.core.lists cimport extremes
from vwlite.core.predictions cimport Predictions
from vwlite.core.row_labels cimport labels_of
from vwlite.metrics.counts cimport Counts, Summed

from vwlite.metrics.packing import pack, unpack

TOP_COUNTS = (1, 3, 5)  # at which precision is measured


cdef struct Weighted:  # sums over the events, where x is the importance times a policy's weight
    double x, xc, xx, xxc, xxcc  # c is the cost
    double largest  # x


cdef struct Log:
    Weighted model, logging, uniform
    uint64_t examples
    double weight, doubly_robust, least_cost, greatest_cost


cdef inline void count_in(Weighted* sums, double x, double cost) noexcept nogil:
    sums.x += x
    sums.xc += x * cost
    sums.xx += x * x
    sums.xxc += x * x * cost
    sums.xxcc += x * x * cost * cost
    sums.largest = max(sums.largest, x)


cdef class LogCounts(Counts):
    """Sums what it takes to estimate three policies' costs. Later passes would flatter the model,
    which has learned their events, so only the first counts."""

    cdef readonly Log log
    cdef bint is_closed

    def __init__(self, config):
        super().__init__(config)
        self.watched_roles, self.log.least_cost, self.log.greatest_cost = 0, 1e300, -1e300

    def finish_pass(self):
        self.is_closed = True

    cdef int count(
        self, Predictions predictions, const Summed* rows, size_t count
    ) except -1 nogil:
        cdef double cost, probability, ratio
        for each in rows[:0 if self.is_closed else count]:
            label, prediction = labels_of(predictions, each.row), predictions.of(each.row)
            cost, probability = label.values[0], label.values[1]
            ratio = prediction.score / probability
            actions = predictions.examples.action_count(each.row)
            count_in(&self.log.model, each.weight * ratio, cost)
            count_in(&self.log.logging, each.weight, cost)
            count_in(&self.log.uniform, each.weight / (actions * probability), cost)
            self.log.examples += 1
            self.log.weight += each.weight
            self.log.doubly_robust += each.weight * (
                prediction.confidence + ratio * (cost - prediction.raw)
            )
            self.log.least_cost = min(self.log.least_cost, cost)
            self.log.greatest_cost = max(self.log.greatest_cost, cost)

    @property
    def state(self):
        return {**super().state, "log": self.log, "is_closed": self.is_closed}

    def merge(self, state):
        super().merge(state)
        if not self.is_closed:
            self.log = _merged(self.log, state["log"])
        self.is_closed |= state["is_closed"]


def _merged(own, other, name=""):
    if isinstance(own, dict):
        return {key: _merged(own[key], other[key], key) for key in own}
    if name in ("largest", "greatest_cost"):
        return max(own, other)
    return min(own, other) if name == "least_cost" else own + other


cdef class ListCounts(Counts):
    """Keeps some totals of its own, and rows of sums by class."""

    cdef Buffer numbers  # float64
    cdef size_t total_count, classes

    def __init__(self, config, size_t totals, size_t rows):
        super().__init__(config)
        self.watched_roles, self.total_count, self.classes = 0, totals, config.classes
        self.numbers = Buffer((totals + rows * self.classes) * sizeof(double))

    cdef inline double* totals(self) noexcept nogil:
        return <double*>self.numbers.data

    cdef inline double* by_class(self, size_t row) noexcept nogil:
        return self.totals() + self.total_count + row * self.classes

    def table(self):
        """Return the totals, and then each row."""
        numbers = memoryview(self.numbers).cast("d").tolist()
        starts = range(self.total_count, len(numbers), self.classes)
        return [numbers[:self.total_count], *[numbers[at:at + self.classes] for at in starts]]

    @property
    def state(self):
        return {**super().state, "numbers": pack(array("d", bytes(self.numbers)))}

    def merge(self, state):
        super().merge(state)
        numbers = memoryview(self.numbers).cast("d")
        for at, number in enumerate(unpack("d", state["numbers"])):
            numbers[at] += number


cdef class CostCounts(ListCounts):
    """The totals are the weight of the cheapest predictions, and the loss of the dearest. The rows
    are what each constant prediction saves on that, and the weight where it is cheapest. For
    events, the only constant is the first line."""

    cdef bint has_events, has_absolute_loss, has_probabilities
    cdef uint32_t first_label

    def __init__(self, config):
        super().__init__(config, 2, 2)
        self.has_events, self.first_label = config.task.is_multiline, config.first_label
        self.has_absolute_loss = self.has_events or config.cs_absolute_loss
        self.has_probabilities = config.probabilities

    cdef int count(
        self, Predictions predictions, const Summed* rows, size_t count
    ) except -1 nogil:
        cdef float cheapest, dearest
        cdef size_t position
        for each in rows[:count]:
            listed, prediction = labels_of(predictions, each.row), predictions.of(each.row)
            extremes(listed, &cheapest, &dearest)
            self.totals()[0] += each.weight * (prediction.raw == 0)
            self.totals()[1] += each.weight * (dearest - cheapest * (not self.has_absolute_loss))
            for at in range(min(listed.count, <size_t>1) if self.has_events else listed.count):
                position = (listed.keys[at] + self.classes - self.first_label) % self.classes
                self.by_class(0)[position] += each.weight * (dearest - listed.values[at])
                self.by_class(1)[position] += each.weight * (listed.values[at] == cheapest)
            if self.has_probabilities:
                self.sums.log_loss -= each.weight * log(max(<double>prediction.confidence, 1e-38))


cdef class LabelSetCounts(ListCounts):
    """The totals are the weight of the true classes in the first places of the ranking by score.
    The rows are the weight where each class is true, where it is predicted, and where both."""

    def __init__(self, config):
        super().__init__(config, TOP_COUNTS[-1], 3)

    cdef int count(
        self, Predictions predictions, const Summed* rows, size_t count
    ) except -1 nogil:
        cdef size_t position, place
        for each in rows[:count]:
            listed, scores = labels_of(predictions, each.row), predictions.scores_of(each.row)
            for position in range(self.classes):
                self.by_class(1)[position] += each.weight * (scores[position] > 0)
            for at in range(listed.count):
                position, place = listed.keys[at] % self.classes, 0
                self.by_class(0)[position] += each.weight
                self.by_class(2)[position] += each.weight * (scores[position] > 0)
                for other in range(self.classes if self.detailed else 0):
                    place += (scores[other] > scores[position]) | (
                        (scores[other] == scores[position]) & (other < position)
                    )
                if place < self.total_count:
                    self.totals()[place] += each.weight
