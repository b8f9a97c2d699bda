"""Rows pass the gate in input order, to be given what depends on that order or on the model:
checked labels, class weights, and their place in or out of the holdout set."""

import re
from array import array

cimport cython
from libc.math cimport isfinite, truncf
from libc.stdint cimport uint64_t

from vwlite.core.batch cimport (
    BAD, BAD_CLASS, BASE_WITH_CLASSES, HELD_OUT, LABEL_OUT_OF_RANGE, LABELLED, MIXED_INDEXING,
    MIXED_NEGATIVES, NO_CLASS, NO_FAULT, NOT_BINARY, OVERFLOW, UNLABELLED, UNNAMED_CLASS, Batch,
    Fault, Row,
)
from vwlite.core.buffer cimport Buffer

from vwlite.core.errors import UsageError


cdef enum Labels:
    RANGE
    BINARY
    CLASSES


@cython.final
cdef class Gate:
    cdef Labels labels
    cdef float least, greatest
    cdef bint finds_indexing, has_two_words
    cdef public bint training
    cdef public bint holds_out_all
    cdef uint64_t holdout_period, holdout_after, limit
    cdef Buffer class_weights  # float32 pairs
    cdef Buffer weighed  # for each pair, a byte that says whether a row has had its label

    # Of two spellings, of which a run may use only one: -1 and 0, or class 0 and class K.
    cdef readonly bint has_spelling
    cdef readonly float spelling

    cdef public uint64_t position  # in the pass; bad rows take none
    cdef readonly uint64_t labelled
    cdef public uint64_t unusable_labels  # under -t, where they are passed over
    cdef public uint64_t classless  # the label -1 under --oaa
    cdef public uint64_t with_base  # of the rows to learn

    def __init__(self, config, int last_class=-1):
        self.training = not config.testonly
        self.has_two_words = bool(config.label_words and not config.oaa)
        self.least, self.greatest = float("-inf"), float("inf")
        soft = config.logistic_min is not None or config.logistic_max is not None
        if config.oaa:
            self.labels = CLASSES
            self.least = config.indexing == 1 or bool(config.label_names)
            self.greatest = config.oaa - (config.indexing == 0)
            self.finds_indexing = config.indexing is None
            self.has_spelling, self.spelling = last_class >= 0, last_class
        elif soft and config.loss_function == "logistic":
            self.least, self.greatest = config.logistic_labels
        elif config.binary or config.loss_function in ("logistic", "hinge"):
            self.labels = BINARY
        elif config.loss_function == "poisson":
            self.least = 0
        if config.holds_out and config.validation is None:
            self.holdout_after = config.holdout_after
            self.holdout_period = 0 if config.holdout_after else config.holdout_period
        self.limit = config.examples or 2**64 - 1
        self.class_weights = Buffer(array("f", class_weights(config, self.labels == BINARY)))
        self.weighed = Buffer(bytes(self.class_weights.size // (2 * sizeof(float))))

    @property
    def unweighed_labels(self):
        """The labels of --classweight that none of the rows to learn has had."""
        cdef const float* pairs = <float*>self.class_weights.data
        return [int(pairs[2 * at]) for at in range(self.weighed.size) if not self.weighed.data[at]]

    @property
    def is_closed(self):
        """Whether the pass has had its --examples."""
        return self.position >= self.limit

    def admit(self, Batch batch not None, size_t start=0):
        """Settle the rows from `start`, in place, and give the end of those within the pass."""
        cdef size_t index = start
        cdef Row* row
        with nogil:
            while index < batch.size() and self.position < self.limit:
                row = batch.row(index)
                index += 1
                if row.role == LABELLED or row.role == HELD_OUT:
                    row.role = LABELLED
                    self.check(row)
                self.position += row.role != BAD
                self.labelled += row.role == LABELLED
                if row.role == LABELLED and self.is_held_out():
                    row.role = HELD_OUT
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

    cdef inline void check(self, Row* row) noexcept nogil:
        cdef Fault fault = NO_FAULT
        if self.has_two_words and row.label == NO_CLASS:
            fault = UNNAMED_CLASS
        elif self.labels == BINARY:
            fault = self.check_binary(row)
        elif self.labels == CLASSES:
            fault = self.check_class(row)
        elif not self.least <= row.label <= self.greatest:
            fault = LABEL_OUT_OF_RANGE
        if fault == NO_FAULT:
            return
        if self.training or fault == BASE_WITH_CLASSES:
            row.role, row.fault = BAD, fault
        else:
            row.role = UNLABELLED
            self.unusable_labels += 1

    cdef inline Fault check_binary(self, Row* row) noexcept nogil:
        if (row.label == 1) | (self.has_spelling & (row.label == self.spelling)):
            row.label = 2 * <int>(row.label == 1) - 1  # no branch: labels cannot be predicted
            return NO_FAULT
        if row.label != 0 and row.label != -1:
            return NOT_BINARY
        if self.has_spelling:
            return MIXED_NEGATIVES
        self.has_spelling, self.spelling, row.label = True, row.label, -1
        return NO_FAULT

    cdef inline Fault check_class(self, Row* row) noexcept nogil:
        if row.base != 0:
            return BASE_WITH_CLASSES
        if row.label == -1:
            row.role = UNLABELLED
            self.classless += 1
            return NO_FAULT
        if not self.least <= row.label <= self.greatest or row.label != truncf(row.label):
            return UNNAMED_CLASS if row.label == NO_CLASS and self.least else BAD_CLASS
        if self.finds_indexing and (row.label == 0 or row.label == self.greatest):
            if self.has_spelling and row.label != self.spelling:
                return MIXED_INDEXING
            self.has_spelling, self.spelling = True, row.label
        return NO_FAULT

    cdef inline void weigh(self, Row* row) noexcept nogil:
        cdef const float* pairs = <float*>self.class_weights.data
        cdef size_t at
        for at in range(self.weighed.size):
            if pairs[2 * at] == truncf(row.label):
                row.weight *= pairs[2 * at + 1]
                self.weighed.data[at] = True
        if not isfinite(row.weight):
            row.role, row.fault = BAD, OVERFLOW


CLASS_WEIGHT = r"[+-]?\d{1,9}:(\d{1,9}\.?\d*|\.\d+)([eE][+-]?\d)?"


def class_weights(config, zero_is_negative):
    """Labels and their factors, alternating."""
    numbers = {name: str(number) for number, name in enumerate(config.label_names, 1)}
    if not config.oaa:
        numbers = dict(zip(config.label_words, ("-1", "1")))
    factors = {}
    for item in ",".join(config.classweight).split(",") if config.classweight else []:
        label, _, factor = item.rpartition(":")
        label = numbers.get(label, label)
        if not re.fullmatch(CLASS_WEIGHT, f"{label}:{factor}"):
            raise UsageError(f"--classweight takes label:factor, as in -1:3,1:0.5, not {item!r}")
        factors[-1 if zero_is_negative and int(label) == 0 else int(label)] = float(factor)
    return [number for pair in factors.items() for number in pair]
