"""Checking each kind of label against what the model can take."""

from libc.math cimport INFINITY, copysignf, truncf

from vwlite.core.batch cimport (
    BAD_CLASS, BASE_WITH_CLASSES, LABEL_OUT_OF_RANGE, MIXED_INDEXING, MIXED_NEGATIVES, NO_CLASS,
    NO_FAULT, NOT_BINARY, UNLABELLED, UNNAMED_CLASS,
)
from vwlite.core.lists cimport LABELS, Pairs, list_of


cdef class LabelChecker:
    cdef Fault check(self, Batch batch, Row* row) noexcept nogil:
        """Return what is wrong with a labelled row, or put its label in the form that tasks use."""
        return NO_FAULT


cdef class NumberLabels(LabelChecker):
    """Numbers within the loss's range, or the two sides of a binary problem."""

    cdef float least, greatest
    cdef bint has_words

    def __init__(self, config, int last_class):
        self.has_words = bool(config.label_words)
        self.least, self.greatest = -INFINITY, INFINITY
        if config.has_soft_labels:
            self.least, self.greatest = config.logistic_labels
        elif config.classifies:
            self.zero_is_negative = True
        elif config.loss_function == "poisson":
            self.least = 0

    cdef Fault check(self, Batch batch, Row* row) noexcept nogil:
        if self.has_words and row.label == NO_CLASS:
            return UNNAMED_CLASS
        if not self.zero_is_negative:
            return NO_FAULT if self.least <= row.label <= self.greatest else LABEL_OUT_OF_RANGE
        if (row.label == 1) | (self.has_spelling & (row.label == self.spelling)):
            row.label = copysignf(1, row.label - <float>0.5)  # a branch could not be predicted
            return NO_FAULT
        if row.label != 0 and row.label != -1:
            return NOT_BINARY
        if self.has_spelling:
            return MIXED_NEGATIVES
        self.has_spelling, self.spelling, row.label = True, row.label, -1
        return NO_FAULT


cdef class ClassLabels(LabelChecker):
    """One of K classes, counted from 0 or from 1. The label -1 means that there is none."""

    cdef float least, greatest
    cdef bint finds_indexing

    def __init__(self, config, int last_class):
        self.least = config.class_indexing == 1 or bool(config.label_names)
        self.greatest = config.classes - (config.class_indexing == 0)
        self.finds_indexing = config.class_indexing is None
        self.has_spelling, self.spelling = last_class >= 0, last_class

    cdef Fault check(self, Batch batch, Row* row) noexcept nogil:
        if row.base != 0:
            return BASE_WITH_CLASSES
        if row.label == -1:
            row.role = UNLABELLED
            self.classless += 1
            return NO_FAULT
        if not self.least <= row.label <= self.greatest or row.label != truncf(row.label):
            return UNNAMED_CLASS if row.label == NO_CLASS and self.least else BAD_CLASS
        return self.check_indexing(row.label)

    cdef inline Fault check_indexing(self, float label) noexcept nogil:
        if self.finds_indexing and (label == 0 or label == self.greatest):
            if self.has_spelling and label != self.spelling:
                return MIXED_INDEXING
            self.has_spelling, self.spelling = True, label
        return NO_FAULT


cdef class CostLabels(ClassLabels):
    """Some of K classes, each with a cost. The reader has checked all but their indexing."""

    cdef Fault check(self, Batch batch, Row* row) noexcept nogil:
        cdef Pairs listed = list_of(batch, row, LABELS)
        for at in range(listed.count):
            if fault := self.check_indexing(listed.keys[at]):
                row.label = listed.keys[at]
                return fault
        return NO_FAULT


cdef class ListLabels(LabelChecker):
    """Lists that the reader has checked."""

    def __init__(self, config, int last_class):
        pass


cdef class SetLabels(ListLabels):
    """Sets of classes. Under -t, the reader marks one that has a class that the model lacks."""

    cdef Fault check(self, Batch batch, Row* row) noexcept nogil:
        return UNNAMED_CLASS if row.label == NO_CLASS else NO_FAULT


cdef class LoggedLabels(ListLabels):
    """A label's note is 0, or says which of the event's lines, from 1, has an odd id."""

    cdef Fault check(self, Batch batch, Row* row) noexcept nogil:
        cdef Pairs label = list_of(batch, row, LABELS)
        if label.count == 2 and label.keys[1] and not self.odd_id_line:
            self.odd_id_line = row.line + label.keys[1] - 1
        return NO_FAULT
