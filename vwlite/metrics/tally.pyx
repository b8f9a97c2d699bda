"""The running totals behind VW's progress table and summary."""

from libc.math cimport NAN
from libc.stdint cimport uint32_t, uint64_t

from vwlite.core.batch cimport HELD_OUT, LABELLED, SAVE_COMMAND, UNLABELLED, Row
from vwlite.core.examples cimport Extent
from vwlite.core.predictions cimport Prediction, Predictions

from vwlite.callbacks import ProgressRow
from vwlite.core.errors import UsageError
from vwlite.registry import load


cdef struct Totals:  # labelled examples that are held out count in none of these
    uint64_t examples
    uint64_t features
    double labelled_weight
    double unlabelled_weight
    double label_sum
    double loss


cdef struct Average:
    double total
    double weight


cdef struct State:
    Totals run
    Totals lifetime  # added to example by example, so that where runs were split leaves no trace
    Average recent
    Average holdout
    Average recent_holdout
    uint64_t labelled  # in this run, held out or not
    uint64_t with_features
    float next_row  # the weight at which the next progress row is due
    float first_labels[2]
    int distinct_labels  # counted up to 3


cdef inline void add(Average* average, double total, double weight) noexcept nogil:
    average.total += total
    average.weight += weight


cdef object mean(Average average):
    return average.total / average.weight if average.weight > 0 else None


cdef class Tally:
    cdef public State state
    cdef public bint shows_holdout
    cdef bint shows_rows, by_addition, has_probabilities, has_constant, has_classes
    cdef float step
    cdef object lines  # that give the last columns of the table, if the task has such

    def __init__(self, config, lifetime):
        self.state.lifetime = dict(self.state.lifetime) | lifetime
        if config.preserve_performance_counters:
            self.state.run = self.state.lifetime
        self.shows_rows = not (config.quiet or config.sweeps)
        if config.task.decides and self.shows_rows:
            self.lines = load(config.task.predictions.lines)(config, False)
        self.has_probabilities = config.probabilities and not config.task.decides
        self.has_classes = config.task.labels.has_classes or config.task.decides
        self.has_constant = not config.noconstant
        self.by_addition, self.step = progress_step(config.progress)
        self.state.next_row = self.step if self.by_addition else 1

    def merge(self, other):
        """Add the state of a tally of other examples, except for what it held out."""
        cdef dict state = self.state
        for group in ("run", "lifetime"):
            state[group] = {name: own + other[group][name] for name, own in state[group].items()}
        self.state = state
        self.state.labelled += other["labelled"]
        self.state.with_features += other["with_features"]
        for label in other["first_labels"][:other["distinct_labels"]]:
            self.note_label(label)
        self.state.distinct_labels = max(self.state.distinct_labels, <int>other["distinct_labels"])

    def add(self, Predictions predictions not None, size_t start, size_t stop, bint is_training):
        """Count some rows, and return the progress rows that fall due among them."""
        predictions.examples.check_rows(start, stop)
        rows = []
        while start < stop:  # with the GIL, since to hand it over would take longer than this
            start = self.count_until_due(predictions, start, stop, is_training)
            if start < stop:
                rows.append(self.progress_row(predictions, start))
                start += 1
        return rows

    cdef size_t count_until_due(
        self, Predictions predictions, size_t start, size_t stop, bint is_training
    ) noexcept:
        """Count rows up to one that calls for a progress row, and return that one or `stop`."""
        cdef const Prediction* prediction = predictions.of(start)
        cdef const Row* source = predictions.examples.batch.row(start)
        cdef const Extent* extent = predictions.examples.extent(start)
        cdef State* state = &self.state
        cdef Totals run = state.run, lifetime = state.lifetime  # as copies, they stay in registers
        cdef Average recent = state.recent
        cdef double due = state.next_row if self.shows_rows else NAN
        cdef size_t at
        cdef float label
        for at in range(stop - start):
            role = prediction[at].role
            if role >= SAVE_COMMAND:
                continue
            state.with_features += extent[at].reported > <uint32_t>self.has_constant
            if role != UNLABELLED:
                state.labelled += 1
                self.note_label(source[at].label)
            if role == HELD_OUT:
                add(&state.holdout, prediction[at].loss, prediction[at].weight)
                add(&state.recent_holdout, prediction[at].loss, prediction[at].weight)
                continue
            label = 0 if self.has_classes else source[at].label  # their sum would mean nothing
            count_in(&run, prediction + at, label, extent[at].reported)
            if is_training:
                count_in(&lifetime, prediction + at, label, extent[at].reported)
            if role == LABELLED:
                add(&recent, prediction[at].loss, prediction[at].weight)
            if run.labelled_weight + run.unlabelled_weight >= due:
                stop = start + at
                break
        state.run, state.lifetime, state.recent = run, lifetime, recent
        return stop

    cdef inline void note_label(self, float label) noexcept nogil:
        cdef State* state = &self.state
        if state.distinct_labels == 2:
            # One branch, since one for each of the two labels could not be predicted.
            if <int>(label != state.first_labels[0]) + (label != state.first_labels[1]) == 2:
                state.distinct_labels = 3
        elif state.distinct_labels == 0 or (
            state.distinct_labels == 1 and label != state.first_labels[0]
        ):
            state.first_labels[state.distinct_labels] = label
            state.distinct_labels += 1

    cdef object progress_row(self, Predictions predictions, size_t row):
        cdef State* state = &self.state
        cdef const Prediction* prediction = predictions.of(row)
        cdef const Row* source = predictions.examples.batch.row(row)
        cdef double weight = state.run.labelled_weight + state.run.unlabelled_weight
        cdef size_t winner = <size_t>prediction.score if self.has_probabilities else 0
        if self.shows_holdout:
            average, recent = mean(state.holdout), mean(state.recent_holdout)
            state.recent_holdout = Average(0, 0)
        else:
            average = mean(Average(state.run.loss, state.run.labelled_weight))
            recent = mean(state.recent)
        state.recent = Average(0, 0)
        state.next_row = weight + self.step if self.by_addition else weight * self.step
        return ProgressRow(
            average,
            recent,
            self.shows_holdout,
            state.run.examples,
            weight,
            source.label if prediction.role == LABELLED else None,
            prediction.output,
            predictions.outputs_of(row)[winner] if self.has_probabilities else None,
            predictions.examples.extent(row).reported,
            self.lines.cells(predictions, row) if self.lines else None,
        )


cdef inline void count_in(
    Totals* totals, const Prediction* prediction, float label, uint64_t features
) noexcept nogil:
    totals.examples += 1
    totals.features += features
    if prediction.role == LABELLED:
        totals.labelled_weight += prediction.weight
        totals.label_sum += <double>label * prediction.weight
        totals.loss += prediction.loss
    else:
        totals.unlabelled_weight += prediction.weight


def progress_step(argument):
    """Return whether -P adds or multiplies, and by how much."""
    try:
        step = float(argument) if "." in argument else int(argument)
    except ValueError:
        step = 0
    if not 0 < step < 1e30:
        raise UsageError(
            f"--progress must be a count such as 1000 or a factor such as 1.5, not {argument!r}"
        )
    return (False, step + (step <= 1)) if "." in argument else (True, step)
