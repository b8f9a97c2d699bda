from libc.stdint cimport uint32_t

from vwlite.core.batch cimport HELD_OUT, LABELLED, Row
from vwlite.core.lists cimport Pairs
from vwlite.core.predictions cimport Prediction
from vwlite.tasks.task cimport Task
from vwlite.rules.example cimport MAX_OUTPUTS, Example


cdef inline bint is_labelled(const Row* row) noexcept nogil:
    return row.role == LABELLED or row.role == HELD_OUT


cdef class OneAgainstAll(Task):
    cdef bint probabilities
    cdef uint32_t first_label
    cdef size_t known_classes

    cdef bint learn_classes(
        self, Example* example, const float* scores, const Row* row
    ) except -1 nogil
    cdef bint update_classes(
        self, Example* example, float* scores, Pairs truths, float weight, bint keeps_scores
    ) except -1 nogil
    cdef bint update_outputs(
        self, Example* example, float* scores, Pairs truths, float weight, bint keeps_scores
    ) except -1 nogil
    cdef void link_scores(self, const float* scores, float* outputs) noexcept nogil

    cdef inline void focus(self, Example* example, size_t first_output) noexcept nogil:
        example.first_output = first_output
        example.outputs = min(self.classes - first_output, <size_t>MAX_OUTPUTS)
        example.cells = self.rule.table.cells + first_output * self.rule.table.stride

    cdef inline uint32_t position_of(self, const Row* row) noexcept nogil:
        cdef uint32_t label = <uint32_t>row.label if is_labelled(row) else 0
        return (label + self.classes - self.first_label) % self.classes

    cdef inline void put_winner(self, Prediction* prediction, uint32_t winner) noexcept nogil:
        prediction.zero_is_last = self.last_class == 0
        prediction.score, prediction.output = winner, winner + self.first_label
        if prediction.zero_is_last and winner == self.classes - 1:
            prediction.output = 0
