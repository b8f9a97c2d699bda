from libc.stdint cimport uint8_t, uint32_t

from vwlite.core.buffer cimport Buffer
from vwlite.core.examples cimport Examples
from vwlite.core.slot_index cimport SlotIndex


cdef struct Prediction:
    float output  # what -p shows: the linked score, -1 or 1, or a class
    float raw  # `score`, had nothing been clipped; without --oaa, this is what -r shows
    float score  # the clipped score behind `output`; under --oaa, the winner's position
    float loss  # times the weight
    float weight  # the importance that the example was given in the end
    float confidence
    uint32_t truth  # under --oaa, the label's position
    uint8_t role  # the row's, unless the task found it bad or passed over its label
    uint8_t fault
    uint8_t zero_is_last  # class 0 stands in the last position, in place of class K


cdef struct Choice:
    uint32_t action  # its position in the example
    float value  # what -p shows: its probability, or its score
    float score  # the first policy's


cdef class Predictions:
    cdef readonly Examples examples
    cdef size_t classes
    cdef Buffer items
    cdef Buffer class_scores  # float32, `classes` to a row; clipped
    cdef Buffer class_outputs  # those, linked or made into probabilities
    cdef Buffer choices  # one for each action, in the order in which -p lists them
    cdef Buffer places  # of the examples' cells, once they have been looked up
    cdef SlotIndex index  # in this, or None for a dense table
    cdef Buffer missing  # the features whose keys it lacked
    cdef size_t keys_searched  # its count when the learning thread last looked for them, if it has
    cdef bint scored  # `raw` or `class_scores` already holds the stored scores

    cdef inline Prediction* of(self, size_t row) noexcept nogil:
        return <Prediction*>self.items.data + (row - self.examples.start)

    cdef inline size_t row_of(self, const Prediction* prediction) noexcept nogil:
        return self.examples.start + (prediction - <Prediction*>self.items.data)

    cdef inline Choice* choices_of(self, size_t row) noexcept nogil:
        return <Choice*>self.choices.data + self.examples.first_action(row)

    cdef inline float* scores_of(self, size_t row) noexcept nogil:
        return <float*>self.class_scores.data + (row - self.examples.start) * self.classes

    cdef inline float* outputs_of(self, size_t row) noexcept nogil:
        return <float*>self.class_outputs.data + (row - self.examples.start) * self.classes
