"""What the order of the examples shows: how the loss falls, and whether the labels come sorted."""

from libc.math cimport NAN, fabs
from libc.stdint cimport uint64_t

from vwlite.core.batch cimport LABELLED
from vwlite.core.predictions cimport Prediction, Predictions
from vwlite.metrics.histogram cimport Histogram


cdef enum:
    MAX_CURVE_BINS = 400  # which 2**64 examples do not fill
    GROWTH = 8  # a bin is one part in so many of all that came before
    WATCHED_CLOSELY = 10000  # examples
    LATER_STEP = 17  # rows from one pair of neighbours to the next; a sample is quicker to look at


cdef struct CurveBin:
    uint64_t examples
    double weight
    double loss


cdef class LearningCurve:
    """Sums the loss of the examples that are not held out, in bins of growing length."""

    cdef CurveBin[MAX_CURVE_BINS] bins
    cdef size_t count
    cdef uint64_t examples, end  # so far, and where the last bin ends

    def add(self, Predictions predictions not None, size_t start, size_t stop):
        predictions.examples.check_rows(start, stop)
        cdef const Prediction* prediction = predictions.of(start)
        cdef const Prediction* end = predictions.of(stop)
        while prediction < end:  # with the GIL, since to hand it over would take longer than this
            if prediction.role == LABELLED:
                if self.examples >= self.end:
                    self.open_bin()
                prediction = self.fill_bin(prediction, end)
            else:
                prediction += 1

    cdef const Prediction* fill_bin(self, const Prediction* at, const Prediction* end) noexcept:
        """Add one labelled row and as many more as the last bin takes, and return the next."""
        cdef CurveBin last = self.bins[self.count - 1]  # as a copy, it stays in registers
        while True:
            last.examples += 1
            last.weight += at.weight
            last.loss += at.loss
            self.examples += 1
            at += 1
            if at == end or at.role != LABELLED or self.examples >= self.end:
                self.bins[self.count - 1] = last
                return at

    cdef void open_bin(self) noexcept nogil:
        if self.count < MAX_CURVE_BINS:
            self.count += 1
            self.end += 1 + self.end // GROWTH

    def latest(self, double share):
        """Return the number and average loss of the examples in the last bins that hold a
        share of them all. The loss is None if they have no weight."""
        cdef CurveBin late = CurveBin(0, 0, 0)
        cdef size_t at = self.count
        while at and late.examples < share * self.examples:
            at -= 1
            late.examples += self.bins[at].examples
            late.weight += self.bins[at].weight
            late.loss += self.bins[at].loss
        return late.examples, late.loss / late.weight if late.weight > 0 else None

    @property
    def state(self):
        return [self.bins[at] for at in range(self.count)]

    def merge(self, state):
        cdef CurveBin other
        cdef size_t at = 0
        for other in state[:MAX_CURVE_BINS]:
            if at == self.count:
                self.open_bin()
            self.examples += other.examples
            self.bins[at].examples += other.examples
            self.bins[at].weight += other.weight
            self.bins[at].loss += other.loss
            at += 1


cdef class LabelOrder:
    """Counts how often the label rises and falls from one example to the next, and how far."""

    cdef readonly Histogram labels
    cdef readonly uint64_t examples, rises, falls
    cdef readonly double distance
    cdef float last
    cdef size_t rows_to_skip
    cdef bint starts_pair  # the next label, which is compared with none before it

    def __cinit__(self):
        self.labels = Histogram()

    def add(self, Predictions predictions not None, size_t start, size_t stop):
        cdef size_t row = start + self.rows_to_skip
        predictions.examples.check_rows(start, stop)
        while row < stop:
            if predictions.of(row).role == LABELLED:
                self.count(predictions.examples.batch.row(row).label)
                row += LATER_STEP - 2 if self.starts_pair else 0
            row += 1
        self.rows_to_skip = row - stop

    cdef inline int count(self, float label) except -1 nogil:
        """A sampled pair counts as one example, since it makes one step."""
        self.labels.add(label, 1 if self.examples < WATCHED_CLOSELY else 0.5)
        if self.examples and not self.starts_pair:
            self.rises += label > self.last
            self.falls += label < self.last
            self.distance += fabs(<double>label - self.last)
        self.examples += not self.starts_pair
        self.starts_pair = self.examples >= WATCHED_CLOSELY and not self.starts_pair
        self.last = label

    @property
    def state(self):
        counts = {"examples": self.examples, "rises": self.rises, "falls": self.falls}
        return {"labels": self.labels.state, "last": self.last, "distance": self.distance, **counts}

    def merge(self, state):
        self.labels.merge(state["labels"])
        self.examples += state["examples"]
        self.rises += state["rises"]
        self.falls += state["falls"]
        self.distance += state.get("distance", NAN)  # an older checkpoint has none
        self.last = state["last"]
