from libc.stdint cimport uint32_t

from vwlite.core.buffer cimport Buffer
from vwlite.core.predictions cimport Predictions
from vwlite.readers.tokens.vocabulary cimport Vocabulary


cdef class PredictionLines:
    cdef bint raw  # the lines are those of -r
    cdef bint always_has_space  # before the tag, even if that is empty
    cdef readonly bint ends_in_blank_line  # each example's output does
    cdef Vocabulary names  # of the classes

    cdef int put_row(self, Buffer out, Predictions predictions, size_t row) except -1 nogil
    cdef int put_tag(self, Buffer out, Predictions predictions, size_t row) except -1 nogil
    cdef int put_value(self, Buffer out, Predictions predictions, size_t row) except -1 nogil
    cdef int put_class(self, Buffer out, uint32_t position, uint32_t label) except -1 nogil
