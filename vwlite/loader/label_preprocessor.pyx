"""Checking labels, applying class weights and marking the holdout set, in the input's order."""

from array import array

from libc.math cimport isfinite, truncf
from libc.stdint cimport uint64_t

from vwlite.core.batch cimport (
    BAD, BASE_WITH_CLASSES, HELD_OUT, LABELLED, NO_FAULT, OVERFLOW, UNLABELLED, Batch, Fault, Row
)
from vwlite.core.buffer cimport Buffer
from vwlite.loader.labels cimport LabelChecker

from vwlite.callbacks import list_names
from vwlite.core.errors import UsageError
from vwlite.loader.input_counts import InputCounts
from vwlite.options.labels import in_usual_case, label_values
from vwlite.registry import load


cdef class LabelPreprocessor:
    cdef LabelChecker checker
    cdef bint training, holds_out_all, weighs_holdout
    cdef uint64_t holdout_period, holdout_after, limit
    cdef Buffer class_weights  # pairs of float32: a label and its factor
    cdef Buffer weighed  # for each pair, a byte that says whether a learned row had its label
    cdef public uint64_t position  # in the pass; bad rows take none
    cdef uint64_t labelled, missing_values, labels_as_tags, unusable_labels, with_base
    cdef uint64_t unlabelled, skipped_records
    cdef bytes unknown_label  # the first, or None

    def __init__(self, config, int last_class=-1, bint holds_out_all=False):
        self.checker = load(config.task.labels.checker)(config, last_class)
        self.training, self.holds_out_all = not config.testonly, holds_out_all
        self.weighs_holdout = config.weigh_holdout and self.training
        if config.holds_out and config.validation is None:
            self.holdout_after = config.holdout_after
            self.holdout_period = 0 if config.holdout_after else config.holdout_period
        self.limit = config.examples or 2**64 - 1
        factors = class_factors(config, self.checker.zero_is_negative)
        self.class_weights = Buffer(array("f", [each for pair in factors.items() for each in pair]))
        self.weighed = Buffer(len(factors))

    @property
    def counts(self):
        labels = map(int, memoryview(self.class_weights).cast("f")[::2])
        return InputCounts(
            self.position, self.labelled, self.unlabelled, self.missing_values, self.labels_as_tags,
            self.unusable_labels, self.checker.classless, self.with_base, self.skipped_records,
            self.checker.odd_id_line,
            tuple(zip(labels, map(bool, bytes(self.weighed)))),
            (self.unknown_label or b"").decode(errors="replace"),
        )

    @property
    def spelling(self):
        """Return the label seen for the class that can be written in two ways, if any."""
        return self.checker.spelling if self.checker.has_spelling else None

    @property
    def is_at_limit(self):
        return self.position >= self.limit

    def process(self, Batch batch not None, size_t start=0):
        """Rewrite the rows from `start` in place, and return the end of those within the pass."""
        cdef size_t index = start
        if start == 0:
            self.missing_values += batch.missing_values
            self.labels_as_tags += batch.labels_as_tags
            self.skipped_records += batch.skipped_records
            self.unknown_label = self.unknown_label or batch.unknown_label
        # This keeps the GIL, since to hand it over would take longer.
        while index < batch.size() and self.position < self.limit:
            row = batch.row(index)
            index += 1
            if row.role == LABELLED or row.role == HELD_OUT:
                row.role = LABELLED
                self.check(batch, row)
            elif row.role == UNLABELLED:
                self.unlabelled += 1
            self.position += row.role != BAD
            self.labelled += row.role == LABELLED
            if row.role == LABELLED and self.is_held_out():
                row.role = HELD_OUT
                if self.weighs_holdout:
                    self.weigh(row)
            elif row.role == LABELLED and self.training:
                self.with_base += row.base != 0
                if self.class_weights.size:
                    self.weigh(row)
        return index

    cdef inline bint is_held_out(self) noexcept nogil:
        if self.holdout_after:
            return self.position > self.holdout_after
        return (
            self.holds_out_all or self.holdout_period and self.position % self.holdout_period == 0
        )

    cdef inline void check(self, Batch batch, Row* row) noexcept nogil:
        cdef Fault fault = self.checker.check(batch, row)
        if fault == NO_FAULT:
            return
        if self.training or fault == BASE_WITH_CLASSES:
            row.role, row.fault = BAD, fault
        else:
            row.role = UNLABELLED
            self.unusable_labels += 1

    cdef inline void weigh(self, Row* row) noexcept nogil:
        cdef const float* pairs = <float*>self.class_weights.data
        for at in range(self.weighed.size):
            if pairs[2 * at] == truncf(row.label):
                row.weight *= pairs[2 * at + 1]
                self.weighed.data[at] = self.weighed.data[at] or row.role == LABELLED
        if not isfinite(row.weight):
            row.role, row.fault = BAD, OVERFLOW


CLASS_WEIGHT = r"[+-]?\d{1,9}:(\d{1,9}\.?\d*|\.\d+)([eE][+-]?\d)?"


def class_factors(config, zero_is_negative):
    """Return the factor that --classweight gives each label."""
    values, factors = label_values(config), {}
    for item in ",".join(config.classweight).split(",") if config.classweight else []:
        import re  # most runs need not import it

        word, _, factor = item.rpartition(":")
        label = values.get(word, values.get(in_usual_case(word), word))
        if not re.fullmatch(CLASS_WEIGHT, f"{label}:{factor}"):
            if values and word and re.fullmatch(CLASS_WEIGHT, f"1:{factor}"):
                words = list_names(list(map(repr, values)))
                raise UsageError(f"--classweight has {word!r}, but the labels are {words}")
            raise UsageError(f"--classweight takes label:factor, as in -1:3,1:0.5, not {item!r}")
        factors[-1 if zero_is_negative and int(label) == 0 else int(label)] = float(factor)
    return factors
