"""The sums behind the metrics, over the examples that the reported average loss describes.

`state` is plain data and `absorb` adds such a state in, which serves both to resume a run and to
pool the work of several.
"""

from array import array

cimport cython
from libc.math cimport exp, expf, fabs, log
from libc.stdint cimport uint8_t, uint64_t

from vwlite.core.batch cimport HELD_OUT, LABELLED, Row
from vwlite.core.buffer cimport Buffer
from vwlite.core.predictions cimport Prediction, Predictions
from vwlite.metrics.histogram cimport Histogram

from vwlite.metrics.clipping import Clipping
from vwlite.metrics.packing import pack, unpack


cdef enum:
    MOST_CONFUSED_CLASSES = 100  # a larger confusion matrix could not be read
    FEW_LABELS = 4  # enough to tell numbers from -1, 0 and 1
    STRETCH = 64  # rows whose bins are fetched together


cdef struct Sums:  # all but the first are weighted
    uint64_t examples
    double weight
    double loss
    double log_loss  # of classes
    double squared_error
    double absolute_error
    double offset  # of the labels from the pivot
    double squared_offset


cdef class Counts:
    cdef readonly Sums sums
    cdef readonly bint detailed  # else it keeps only enough to compare the loss with a constant's
    cdef readonly object clipping  # also of rows that have no label
    cdef uint8_t role

    def __init__(self, config):
        self.role = HELD_OUT if config.holds_out else LABELLED
        self.detailed = not config.quiet or config.writes_metrics
        self.clipping = Clipping(config)

    def add(self, Predictions predictions not None, size_t start, size_t stop):
        cdef const Prediction* prediction
        cdef size_t row
        if not predictions.examples.start <= start <= stop <= predictions.examples.stop:
            raise IndexError(start, stop)
        self.clipping.add(predictions, start, stop)
        with nogil:
            for row in range(start, stop):
                if (row - start) % STRETCH == 0:
                    self.prefetch_bins(predictions, row, min(row + STRETCH, stop))
                prediction = predictions.of(row)
                if prediction.role == self.role and prediction.weight > 0:
                    self.sums.examples += 1
                    self.sums.weight += prediction.weight
                    self.sums.loss += prediction.loss
                    self.count(predictions, row)

    cdef void prefetch_bins(self, Predictions predictions, size_t start, size_t stop) noexcept nogil:
        pass

    cdef int count(self, Predictions predictions, size_t row) except -1 nogil:
        return 0

    cdef dict common_state(self):
        return {"sums": self.sums, "clipping": self.clipping.state}

    cdef merge_common(self, state):
        self.sums = {name: total + state["sums"][name] for name, total in dict(self.sums).items()}
        if "clipping" in state:  # an older checkpoint has none
            self.clipping.merge(state["clipping"])


@cython.final
cdef class ScalarCounts(Counts):
    """Unless the options say that there are two classes, only the labels can tell, in the end."""

    cdef readonly Histogram labels
    cdef readonly Histogram negatives  # their scores
    cdef readonly Histogram positives
    cdef void* sides[2]  # those two, since a branch on the label cannot be predicted
    cdef readonly Histogram residuals
    cdef readonly bint classifies  # by the options
    cdef bint may_classify, keeps_residuals, scores_are_logs, keeps_all_labels
    cdef float negative_label, positive_label
    cdef float other_negative  # 0, unless the preprocessor has already turned that into -1
    cdef double pivot  # the first label; sums about 0 would lose a small spread of large labels

    def __init__(self, config):
        super().__init__(config)
        self.labels, self.residuals = Histogram(), Histogram()
        self.negatives, self.positives = Histogram(), Histogram()
        self.sides[0], self.sides[1] = <void*>self.negatives, <void*>self.positives
        self.classifies = config.binary or config.loss_function in ("logistic", "hinge")
        self.scores_are_logs = config.loss_function == "poisson"
        self.may_classify = self.detailed and (self.classifies or not self.scores_are_logs)
        self.keeps_residuals = config.report is not None
        # The sums alone give a constant's squared loss. But -t compares the labels with the
        # model's range, and a run with -f may be resumed without --quiet.
        self.keeps_all_labels = (
            self.detailed or self.classifies or config.loss_function != "squared"
            or config.testonly or config.final_regressor is not None
        )
        self.negative_label, self.positive_label = config.logistic_labels
        self.other_negative = self.negative_label if self.classifies else 0

    cdef void prefetch_bins(self, Predictions predictions, size_t start, size_t stop) noexcept nogil:
        """Learning has pushed the bins out of the processor's cache since the last batch."""
        cdef const Row* rows = predictions.examples.batch.row(0)
        cdef size_t row
        if self.may_classify:
            for row in range(start, stop):
                if predictions.of(row).role == self.role:
                    (<Histogram>self.sides[rows[row].label > 0]).prefetch_bins(predictions.of(row).score)

    cdef int count(self, Predictions predictions, size_t row) except -1 nogil:
        cdef const Prediction* prediction = predictions.of(row)
        cdef const Row* source = predictions.examples.batch.row(row)
        if self.keeps_all_labels or self.labels.count < FEW_LABELS:
            self.labels.add(source.label, prediction.weight)
        if not self.classifies:
            self.count_error(source.label, prediction.score, prediction.weight)
        if self.may_classify:
            self.count_score(source.label, prediction.score, prediction.weight)
        return 0

    cdef inline int count_error(self, float label, float score, double weight) except -1 nogil:
        if self.sums.examples == 1:
            self.pivot = label
        cdef double offset = label - self.pivot
        cdef double error = label - (exp(min(score, 80)) if self.scores_are_logs else <double>score)
        self.sums.squared_error += weight * error * error
        self.sums.absolute_error += weight * fabs(error)
        self.sums.offset += weight * offset
        self.sums.squared_offset += weight * offset * offset
        if self.keeps_residuals:
            self.residuals.add(error, weight)
        return 0

    cdef inline int count_score(self, float label, float score, double weight) except -1 nogil:
        cdef int positive = label == self.positive_label
        cdef int negative = <int>(label == self.negative_label) + (label == self.other_negative)
        cdef double share
        if positive + negative:
            (<Histogram>self.sides[positive]).add(score, weight)
        elif self.classifies:  # a label between --logistic_min and --logistic_max
            share = (<double>label - self.negative_label) / (
                <double>self.positive_label - self.negative_label
            )
            if share > 0:
                self.positives.add(score, weight * share)
            if share < 1:
                self.negatives.add(score, weight * (1 - share))
        else:
            self.may_classify = False
        return 0

    @property
    def state(self):
        histograms = {name: getattr(self, name).state for name in HISTOGRAMS}
        return {**self.common_state(), "pivot": self.pivot, **histograms}

    def merge(self, state):
        sums = dict(state["sums"])
        if not self.sums.examples:
            self.pivot = state["pivot"]
        move = state["pivot"] - self.pivot
        sums["squared_offset"] += move * (2 * sums["offset"] + move * sums["weight"])
        sums["offset"] += move * sums["weight"]
        self.merge_common({**state, "sums": sums})
        for name in HISTOGRAMS:
            getattr(self, name).merge(state[name])
        if sums["examples"]:  # a run under --quiet keeps less, and figures of a part would mislead
            self.may_classify &= len(self.negatives) + len(self.positives) > 0
            self.keeps_residuals &= len(self.residuals) > 0


HISTOGRAMS = ("labels", "negatives", "positives", "residuals")


@cython.final
cdef class ClassCounts(Counts):
    cdef Buffer weights  # float64: by true class, by predicted class, of hits, then the confusion
    cdef size_t classes
    cdef bint keeps_confusion, has_probabilities
    cdef readonly bint has_log_loss

    def __init__(self, config):
        super().__init__(config)
        self.classes = config.outputs
        self.keeps_confusion = config.report is not None and self.classes <= MOST_CONFUSED_CLASSES
        self.has_probabilities = config.probabilities
        # Making the probabilities takes an exponential for each class, so only a file calls for it.
        self.has_log_loss = self.detailed and (
            config.probabilities or (config.writes_metrics and config.loss_function == "logistic")
        )
        rows = 3 + self.classes * self.keeps_confusion
        self.weights = Buffer(array("d", [0]) * (rows * self.classes))

    cdef int count(self, Predictions predictions, size_t row) except -1 nogil:
        cdef const Prediction* prediction = predictions.of(row)
        cdef double* weights = <double*>self.weights.data
        cdef size_t truth = prediction.truth, winner = <size_t>prediction.score
        weights[truth] += prediction.weight
        weights[self.classes + winner] += prediction.weight
        weights[2 * self.classes + truth] += prediction.weight * (winner == truth)
        if self.keeps_confusion:
            weights[(3 + truth) * self.classes + winner] += prediction.weight
        if self.has_log_loss:
            self.sums.log_loss -= prediction.weight * log(
                max(self.probability(predictions, row, truth), 1e-38)
            )
        return 0

    cdef double probability(self, Predictions predictions, size_t row, size_t truth) noexcept nogil:
        if self.has_probabilities:
            return predictions.outputs_of(row)[truth]
        cdef const float* scores = predictions.scores_of(row)
        cdef double total = 0
        cdef size_t position
        for position in range(self.classes):
            total += 1 / (1 + expf(-scores[position]))
        return 1 / (1 + expf(-scores[truth])) / total if total > 0 else 1.0 / self.classes

    def table(self):
        """Rows of weights by class: true, predicted, hit, then any confusion matrix's rows."""
        weights = memoryview(self.weights).cast("d").tolist()
        return [weights[at:at + self.classes] for at in range(0, len(weights), self.classes)]

    @property
    def state(self):
        cdef const double* weights = <double*>self.weights.data
        cdef size_t at
        positions = array("I", [at for at in range(self.weights.size // 8) if weights[at]])
        nonzero = array("d", [weights[at] for at in positions])
        return {**self.common_state(), "positions": pack(positions), "nonzero": pack(nonzero)}

    def merge(self, state):
        self.merge_common(state)
        if self.sums.examples and not self.sums.log_loss:  # it was not kept from the start
            self.has_log_loss = False
        weights = memoryview(self.weights).cast("d")
        if "weights" in state:  # an older checkpoint lists them all
            pairs = enumerate(state["weights"])
        else:
            pairs = zip(unpack("I", state["positions"]), unpack("d", state["nonzero"]), strict=True)
        for at, weight in pairs:
            if at < len(weights):  # a run that is resumed without --report has no confusion
                weights[at] += weight
