"""What -p would show for some lines, as numbers in memory."""

cimport cython
from libc.math cimport NAN

from vwlite.core.batch cimport SAVE_COMMAND, Batch
from vwlite.core.buffer cimport Buffer
from vwlite.core.predictions cimport Prediction, Predictions


@cython.final
cdef class PredictionValues:
    """An observer that keeps `width` float32 for each line; NaN for one that is no example."""

    cdef readonly size_t width
    cdef size_t lines
    cdef Buffer values

    def __init__(self, config):
        self.width = config.outputs if config.scores or config.probabilities else 1

    def reset(self, size_t lines):
        """Start afresh, and give the memory that `add` will fill."""
        cdef Buffer values = Buffer()
        cdef float* out = <float*>values.extend(lines * self.width * sizeof(float))
        cdef size_t at
        for at in range(lines * self.width):
            out[at] = NAN
        self.values, self.lines = values, lines
        return values

    def add(self, Predictions predictions not None, size_t start, size_t stop):
        cdef Batch batch = predictions.examples.batch
        cdef size_t row, line
        if not predictions.examples.start <= start <= stop <= predictions.examples.stop:
            raise IndexError(start, stop)
        for row in range(start, stop):
            line = batch.row(row).line - 1
            if line >= self.lines:
                raise IndexError(line)
            if predictions.of(row).role < SAVE_COMMAND:
                self.put(<float*>self.values.data + line * self.width, predictions, row)

    cdef inline void put(self, float* out, Predictions predictions, size_t row) noexcept:
        cdef const Prediction* prediction = predictions.of(row)
        cdef size_t at
        if self.width == 1:
            out[0] = prediction.output
            return
        for at in range(self.width):  # in the order of the classes' numbers
            out[(at + prediction.zero_is_last) % self.width] = predictions.outputs_of(row)[at]
