from libc.stdint cimport uint32_t

from vwlite.core.buffer cimport Buffer
from vwlite.core.table cimport WeightTable
from vwlite.rules.losses cimport Loss


cdef enum:
    MAX_OUTPUTS = 8  # one to a vector lane


# One example, as a rule sees it. It poses one output or, under --oaa, those of up to eight
# adjacent classes: output k of a feature has the cell at places[feature] + first_output + k.
cdef struct Example:
    float* cells
    const uint32_t* places  # the slots, or where a sparse table keeps them
    const uint32_t* slots
    const float* values
    size_t count
    bint across_outputs
    int first_output
    int outputs
    bint is_learned  # the task is learning, and the example has a label that is not held out
    uint32_t spare[MAX_OUTPUTS]  # scratch for a sweep


# What to learn from an example.
cdef struct Update:
    float labels[MAX_OUTPUTS]
    float scores[MAX_OUTPUTS]  # the stored scores; a rule that predicts afresh replaces them
    float weight
    float low  # the range to clip scores to
    float high


cdef inline float clip(float score, const Update* update) noexcept nogil:
    """NaN passes through, to be caught."""
    score = update.low if score < update.low else score
    return update.high if score > update.high else score


cdef class Rule:
    cdef readonly WeightTable table
    cdef readonly Loss loss
    cdef readonly tuple fields  # the names of those that a saved cell has
    cdef readonly bint has_bias  # of its own, in place of the constant feature
    cdef readonly bint keeps_weights  # when it trains on from weights that have no state
    cdef readonly bint is_frozen  # its options leave it nothing to learn
    cdef bint shows_stored_score  # -p has what predicting before the update would give
    cdef readonly Buffer scalars  # float64; each rule lays a struct over it
    cdef readonly Buffer open_batch  # of a mini-batch rule; it only grows between steps

    cdef void score(self, Example* example, float base, float* scores) noexcept nogil
    cdef bint learn(self, Example* example, Update* update) except -1 nogil
    cdef bint finish_example(self, float weight) except -1 nogil
    cdef float sensitivity(self, Example* example, Update* update) noexcept nogil
    cdef float weight(self, const float* cell, uint32_t output) noexcept nogil
