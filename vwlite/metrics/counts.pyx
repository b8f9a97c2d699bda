"""The sums behind the metrics, over the examples that the reported average loss describes.

`state` is plain data, and `merge` adds such a state in, to resume a run or to pool several.
"""

from array import array

from libc.math cimport NAN, exp, expf, fabs, log

from vwlite.core.batch cimport HELD_OUT, LABELLED, UNLABELLED, Row
from vwlite.core.buffer cimport Buffer
from vwlite.core.predictions cimport Prediction
from vwlite.metrics.histogram cimport MOST_SAMPLES, Sample

from vwlite.metrics.packing import pack, unpack


cdef enum:
    MOST_CONFUSED_CLASSES = 100  # a larger confusion matrix could not be read
    FEW_LABELS = 4  # enough to tell numbers from -1, 0 and 1


cdef class Counts:
    """Sums the loss, and calls a subclass to count whatever else its kind of prediction needs.

    Clipping is counted only in rows that are not learned, as learning widens the range.
    """

    def __init__(self, config):
        self.role = HELD_OUT if config.holds_out else LABELLED
        self.detailed = not config.quiet or config.writes_metrics
        self.watched_roles = 1 << HELD_OUT
        if config.testonly:
            self.watched_roles |= 1 << LABELLED
        if config.testonly or config.predictions is not None:
            self.watched_roles |= 1 << UNLABELLED
        self.overshoots = Histogram(dropped_bits=20)  # so few bins stay in the processor's cache
        self.min_prediction = NAN if config.min_prediction is None else config.min_prediction
        self.max_prediction = NAN if config.max_prediction is None else config.max_prediction

    def add(self, Predictions predictions not None, size_t start, size_t stop):
        predictions.examples.check_rows(start, stop)
        with nogil:
            while start < stop:
                self.add_some(predictions, start, min(stop, start + MOST_SAMPLES))
                start += MOST_SAMPLES

    cdef int add_some(self, Predictions predictions, size_t start, size_t stop) except -1 nogil:
        cdef Summed[MOST_SAMPLES] rows
        cdef const Prediction* prediction = predictions.of(start)
        cdef const Row* source = predictions.examples.batch.row(start)
        cdef double weight = self.sums.weight, loss = self.sums.loss
        cdef size_t row, count = 0
        for row in range(start, stop):
            if self.watched_roles >> prediction.role & 1:
                self.watched_rows += 1
                if prediction.raw != prediction.score:
                    self.count_clipped(predictions, row)
            if prediction.role == self.role and prediction.weight > 0:
                rows[count] = Summed(row, prediction.weight, source.label, prediction.score)
                count += 1
                weight += prediction.weight
                loss += prediction.loss
            prediction, source = prediction + 1, source + 1
        if count:
            self.count(predictions, rows, count)
        self.sums.examples += count
        self.sums.weight, self.sums.loss = weight, loss

    cdef int count(
        self, Predictions predictions, const Summed* rows, size_t count
    ) except -1 nogil:
        """Count some rows, which `sums.examples` does not yet include."""

    cdef int count_clipped(self, Predictions predictions, size_t row) except -1 nogil:
        return 0

    def finish_pass(self):
        """Note that any further rows will have been seen before."""

    @property
    def state(self):
        rows = {"predictions": self.watched_rows, "changed_classes": self.changed_classes}
        return {"sums": self.sums, "clipping": {"overshoots": self.overshoots.state, **rows}}

    def merge(self, state):
        sums = {"above": NAN if state["sums"]["examples"] else 0, **state["sums"]}  # for older ones
        self.sums = {name: total + sums[name] for name, total in dict(self.sums).items()}
        if "clipping" in state:  # an older checkpoint has none
            self.overshoots.merge(state["clipping"]["overshoots"])
            self.watched_rows += state["clipping"]["predictions"]
            self.changed_classes += state["clipping"]["changed_classes"]


cdef inline bint is_given_limit(Counts counts, float limit) noexcept nogil:
    return limit == counts.min_prediction or limit == counts.max_prediction


cdef class ScoreCounts(Counts):
    """Counts for regression and for two classes at once, unless the options say which it is."""

    cdef readonly Histogram labels, residuals
    cdef readonly Histogram negatives, positives  # the scores of each class
    cdef bint classifies, may_classify, is_training
    cdef bint keeps_residuals, scores_are_logs, keeps_all_labels
    cdef float negative_label, positive_label
    cdef float other_negative  # 0, unless the preprocessor has already turned that into -1
    cdef double pivot  # the first label; sums about 0 would lose a small spread of large labels

    def __init__(self, config):
        super().__init__(config)
        self.labels, self.residuals = Histogram(), Histogram()
        self.negatives, self.positives = Histogram(), Histogram()
        self.classifies, self.is_training = config.classifies, not config.testonly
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
        saturates = config.loss_function == "logistic" and config.link in ("logistic", "glf1")
        if config.binary or config.loss_function == "hinge" or saturates:
            self.watched_roles = 0  # only the sign of a clipped score matters

    cdef int count_clipped(self, Predictions predictions, size_t row) except -1 nogil:
        cdef const Prediction* prediction = predictions.of(row)
        cdef float limit = prediction.score, label = predictions.examples.batch.row(row).label
        cdef float overshoot = max(min(prediction.raw - limit, <float>1e38), <float>-1e38)
        if is_given_limit(self, limit):
            return 0
        if prediction.role != UNLABELLED:
            # A label within the range clears the clipping, but under -t it may be a placeholder.
            if label == limit or (self.is_training and (label > limit) != (overshoot > 0)):
                return 0
        return self.overshoots.add(overshoot, 1)

    cdef int count(
        self, Predictions predictions, const Summed* rows, size_t count
    ) except -1 nogil:
        cdef Sample[MOST_SAMPLES] labels
        if self.keeps_all_labels:
            for at in range(count):
                labels[at] = Sample(rows[at].weight, rows[at].label)
            self.labels.add_all(labels, count)
        elif self.labels.count < FEW_LABELS:
            for each in rows[:count]:
                if self.labels.count < FEW_LABELS:
                    self.labels.add(each.label, each.weight)
        if not self.classifies:
            if self.sums.examples == 0:
                self.pivot = rows[0].label
            for each in rows[:count]:
                self.count_error(each.label, each.score, each.weight)
        if self.may_classify:
            self.count_scores(rows, count)

    cdef inline int count_error(self, float label, float score, double weight) except -1 nogil:
        cdef double offset = label - self.pivot
        cdef double error = label - (exp(min(score, 80)) if self.scores_are_logs else <double>score)
        self.sums.squared_error += weight * error * error
        self.sums.absolute_error += weight * fabs(error)
        self.sums.above += weight * (error > 0)
        self.sums.offset += weight * offset
        self.sums.squared_offset += weight * offset * offset
        if self.keeps_residuals:
            self.residuals.add(error, weight)

    cdef int count_scores(self, const Summed* rows, size_t count) except -1 nogil:
        cdef Sample[MOST_SAMPLES] negatives, positives
        cdef size_t negative_count = 0, positive_count = 0
        cdef int is_negative, is_positive
        for each in rows[:count]:  # each goes in both lists, as a branch could not be predicted
            negatives[negative_count] = positives[positive_count] = Sample(each.weight, each.score)
            is_positive = each.label == self.positive_label
            is_negative = each.label == self.negative_label
            is_negative += each.label == self.other_negative
            if is_positive + is_negative:
                is_negative = 1 - is_positive
            elif self.classifies:  # a label between --logistic_min and --logistic_max
                share = (<double>each.label - self.negative_label) / (
                    <double>self.positive_label - self.negative_label
                )
                positives[positive_count].weight *= share
                negatives[negative_count].weight *= 1 - share
                is_positive, is_negative = share > 0, share < 1
            else:
                self.may_classify = False
                break
            positive_count += is_positive
            negative_count += is_negative
        self.positives.add_all(positives, positive_count)
        self.negatives.add_all(negatives, negative_count)

    @property
    def state(self):
        histograms = {name: getattr(self, name).state for name in HISTOGRAMS}
        return {**super().state, "pivot": self.pivot, **histograms}

    def merge(self, state):
        sums = dict(state["sums"])
        if not self.sums.examples:
            self.pivot = state["pivot"]
        move = state["pivot"] - self.pivot
        sums["squared_offset"] += move * (2 * sums["offset"] + move * sums["weight"])
        sums["offset"] += move * sums["weight"]
        super().merge({**state, "sums": sums})
        for name in HISTOGRAMS:
            getattr(self, name).merge(state[name])
        if sums["examples"]:  # a run under --quiet keeps less, and figures of a part would mislead
            self.may_classify &= len(self.negatives) + len(self.positives) > 0
            self.keeps_residuals &= len(self.residuals) > 0


HISTOGRAMS = ("labels", "negatives", "positives", "residuals")


cdef class ClassCounts(Counts):
    cdef Buffer weights  # float64: by true class, by predicted class, of hits, then the confusion
    cdef size_t classes, known_classes
    cdef bint keeps_confusion, has_probabilities
    cdef readonly bint has_log_loss

    def __init__(self, config):
        super().__init__(config)
        self.classes, self.known_classes = config.classes, config.known_classes
        self.keeps_confusion = config.report is not None and self.classes <= MOST_CONFUSED_CLASSES
        self.has_probabilities = config.probabilities
        # Making the probabilities takes an exponential for each class, so only a file calls for it.
        self.has_log_loss = config.probabilities or (
            config.writes_metrics and config.loss_function == "logistic"
            and not config.task.explores
        )
        rows = 3 + self.classes * self.keeps_confusion
        self.weights = Buffer(array("d", [0]) * (rows * self.classes))
        if config.solves_in_rounds:  # the final model predicts the rows that it has learned
            self.watched_roles |= 1 << LABELLED

    cdef int count_clipped(self, Predictions predictions, size_t row) except -1 nogil:
        cdef size_t winner = <size_t>predictions.of(row).score
        self.changed_classes += not is_given_limit(self, predictions.scores_of(row)[winner])

    cdef int count(
        self, Predictions predictions, const Summed* rows, size_t count
    ) except -1 nogil:
        for each in rows[:count]:
            self.count_classes(predictions, each.row)

    cdef inline void count_classes(self, Predictions predictions, size_t row) noexcept nogil:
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

    cdef double probability(self, Predictions predictions, size_t row, size_t truth) noexcept nogil:
        if self.has_probabilities:
            return predictions.outputs_of(row)[truth]
        cdef const float* scores = predictions.scores_of(row)
        cdef double total = 0
        for position in range(self.known_classes):
            total += 1 / (1 + expf(-scores[position]))
        return 1 / (1 + expf(-scores[truth])) / total if total > 0 else 1.0 / self.known_classes

    def table(self):
        """Return rows of weights by class: true, predicted, hit, and any confusion matrix."""
        weights = memoryview(self.weights).cast("d").tolist()
        return [weights[at:at + self.classes] for at in range(0, len(weights), self.classes)]

    @property
    def state(self):
        cdef const double* weights = <double*>self.weights.data
        cdef size_t at
        positions = array("I", [at for at in range(self.weights.size // 8) if weights[at]])
        nonzero = array("d", [weights[at] for at in positions])
        table = {"positions": pack(positions), "nonzero": pack(nonzero)}
        return {**super().state, **table, "has_log_loss": self.has_log_loss}

    def merge(self, state):
        super().merge(state)
        was_kept = state.get("has_log_loss", self.sums.log_loss)  # older checkpoints do not say
        if state["sums"]["examples"] and not was_kept:
            self.has_log_loss = False
        weights = memoryview(self.weights).cast("d")
        if "weights" in state:  # an older checkpoint lists them all
            pairs = enumerate(state["weights"])
        else:
            pairs = zip(unpack("I", state["positions"]), unpack("d", state["nonzero"]), strict=True)
        for at, weight in pairs:
            if at < len(weights):  # a run that is resumed without --report has no confusion
                weights[at] += weight
