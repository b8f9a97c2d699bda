from libc.stdint cimport uint32_t

from vwlite.core.buffer cimport Buffer
from vwlite.core.table cimport WeightTable
from vwlite.rules.example cimport Example, Update
from vwlite.rules.losses cimport Loss


cdef class Rule:
    cdef readonly WeightTable table
    cdef readonly Loss loss
    cdef readonly tuple fields  # the names of those that a saved cell has
    cdef readonly bint has_bias  # of its own, in place of the constant feature
    cdef readonly bint keeps_weights  # when it trains on from weights that have no state
    cdef readonly bint is_frozen  # its options leave it nothing to learn
    cdef readonly bint learns_in_place  # in the table, and not through a FeatureIterator
    cdef bint shows_stored_score  # -p has what predicting before the update would give
    cdef readonly Buffer scalars  # float64; each rule lays a struct over it
    cdef readonly Buffer open_batch  # of a mini-batch rule; it only grows between steps

    cdef void score(self, Example* example, float base, float* scores) noexcept nogil
    cdef bint learn(self, Example* example, Update* update) except -1 nogil
    cdef bint finish_example(self, float weight) except -1 nogil
    cdef float sensitivity(self, Example* example, Update* update) noexcept nogil
    cdef float take_constant(self, uint32_t output) except? -1
    cdef float weight(self, const float* cell, uint32_t output) noexcept nogil
