from libc.stdint cimport uint32_t

from vwlite.core.buffer cimport Buffer
from vwlite.core.table cimport WeightTable
from vwlite.rules.losses cimport Loss


cdef enum:
    MAX_PROBLEMS = 8  # one to a vector lane


# One example, as a rule sees it. It poses one problem or, under --oaa, those of up to eight
# adjacent classes: problem k of a feature has the cell at places[feature] + first_class + k.
cdef struct Example:
    float* cells
    const uint32_t* places  # the slots, or where a sparse table keeps them
    const uint32_t* slots
    const float* values
    size_t count
    bint across_classes
    int first_class
    int problems
    uint32_t spare[MAX_PROBLEMS]  # scratch for a sweep


# What to learn from an example.
cdef struct Lesson:
    float labels[MAX_PROBLEMS]
    float scores[MAX_PROBLEMS]  # the stored scores; a rule that predicts afresh replaces them
    float weight
    float low  # the range to clip scores to
    float high


cdef inline float clip(float score, const Lesson* lesson) noexcept nogil:
    """NaN passes through, to be caught."""
    score = lesson.low if score < lesson.low else score
    return lesson.high if score > lesson.high else score


cdef class Rule:
    cdef readonly WeightTable table
    cdef readonly Loss loss
    cdef readonly tuple fields  # the names of those that a saved cell has
    cdef readonly bint has_bias  # of its own, in place of the constant feature
    cdef readonly bint keeps_weights  # when it trains on from weights that have no state
    cdef bint shows_stored_score  # -p has what predicting before the update would give
    cdef readonly Buffer scalars  # float64; each rule lays a struct over it
    cdef readonly Buffer open_batch  # of a mini-batch rule; it only grows between steps

    cdef void score(self, Example* example, float base, float* scores) noexcept nogil
    cdef bint learn(self, Example* example, Lesson* lesson) except -1 nogil
    cdef bint finish_example(self, float weight) except -1 nogil
    cdef float sensitivity(self, Example* example, Lesson* lesson) noexcept nogil
    cdef float weight(self, const float* cell, uint32_t class_position) noexcept nogil
