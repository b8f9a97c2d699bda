"""Predictions as numbers in memory, for callers in Python."""

import numpy as np

from libc.math cimport NAN
from libc.string cimport memcpy

from vwlite.core.batch cimport SAVE_COMMAND, Batch

NO_CLASS = -1


cdef class PredictionValues:
    """An observer that keeps the number behind -p for each line, or NaN if it is no example."""

    def __init__(self, config):
        self.width, self.values, self.vw_type = 1, Buffer(), "SCALAR"

    def reset(self, size_t lines):
        """Start afresh with room for some lines, and return the memory that `add` will fill."""
        self.values = Buffer()
        pad(self.values, lines * self.width)
        return self.values

    def add(self, Predictions predictions not None, size_t start, size_t stop):
        cdef Batch batch = predictions.examples.batch
        cdef size_t end
        predictions.examples.check_rows(start, stop)
        for row in range(start, stop):
            end = batch.row(row).line * self.width  # lines count from 1
            if end == 0:
                raise IndexError(row)
            pad(self.values, end)
            if predictions.of(row).role < SAVE_COMMAND:
                self.put(<float*>self.values.data + end - self.width, predictions, row)

    cdef void put(self, float* out, Predictions predictions, size_t row) noexcept:
        out[0] = predictions.of(row).output

    def as_value(self, Buffer values not None):
        """Return the prediction for a single line as a plain Python value."""
        numbers = memoryview(values).cast("f")
        return numbers.tolist() if self.width > 1 else numbers[0]

    def as_array(self, Buffer values not None):
        """Return the predictions as an array with an item or a row for each line."""
        array = np.frombuffer(memoryview(values), np.float32)
        return array.reshape(-1, self.width) if self.width > 1 else array


cdef class ClassValues(PredictionValues):
    """Keeps the winning class, or every class's score or probability in the order of labels."""

    def __init__(self, config):
        super().__init__(config)
        self.width = config.classes if config.scores or config.probabilities else 1
        self.vw_type = "SCALARS" if self.width > 1 else "MULTICLASS"

    cdef void put(self, float* out, Predictions predictions, size_t row) noexcept:
        cdef size_t rotation = predictions.of(row).zero_is_last
        if self.width == 1:
            out[0] = predictions.of(row).output
        else:
            for at in range(self.width):
                out[(at + rotation) % self.width] = predictions.outputs_of(row)[at]

    def as_value(self, values):
        value = PredictionValues.as_value(self, values)
        if self.width > 1:
            return value
        return int(value) if value >= 0 else NO_CLASS

    def as_array(self, values):
        array = PredictionValues.as_array(self, values)
        return array if self.width > 1 else np.nan_to_num(array, nan=NO_CLASS).astype(np.int32)


cdef class UnlinkedScores(PredictionValues):
    """Keeps the clipped score of each of the model's outputs, before any link."""

    def __init__(self, config):
        super().__init__(config)
        self.width = config.outputs

    cdef void put(self, float* out, Predictions predictions, size_t row) noexcept:
        if self.width == 1:
            out[0] = predictions.of(row).score
        else:
            memcpy(out, predictions.scores_of(row), self.width * sizeof(float))


cdef inline int pad(Buffer values, size_t count) except -1:
    """Append NaN until there are `count` numbers."""
    cdef size_t first = values.size // sizeof(float)
    if count > first:
        values.extend((count - first) * sizeof(float))
        for at in range(first, count):
            (<float*>values.data)[at] = NAN
