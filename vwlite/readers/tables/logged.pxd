from vwlite.core.batch cimport Batch, Row
from vwlite.readers.tables.cells cimport Cells
from vwlite.readers.tables.displayed cimport DecimalMark
from vwlite.readers.tokens.vocabulary cimport Vocabulary


cdef class LoggedCells:
    cdef Cells actions, costs, probabilities  # each is None if the table lacks it
    cdef Vocabulary words
    cdef DecimalMark mark
    cdef float sign, uniform_probability
    cdef bint keeps_names

    cdef const char* read(self, size_t index, Batch batch, Row* row) except? NULL nogil
