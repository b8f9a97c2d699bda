"""What a task made of some examples, for writers and metrics to read."""

cimport cython
from libc.string cimport memset


cdef Buffer zeros(size_t size):
    cdef Buffer buffer = Buffer()
    memset(buffer.extend(size), 0, size)
    return buffer


@cython.final
cdef class Predictions:
    """Predictions are indexed by the rows of the batch, like the examples."""

    def __cinit__(self, Examples examples not None, size_t classes, bint linked):
        cdef size_t rows = examples.stop - examples.start
        self.examples, self.classes = examples, classes
        self.items = zeros(rows * sizeof(Prediction))
        if classes > 1:
            self.class_scores = self.class_outputs = zeros(rows * classes * sizeof(float))
            if linked:
                self.class_outputs = zeros(rows * classes * sizeof(float))

    def fault(self, size_t row):
        if not self.examples.start <= row < self.examples.stop:
            raise IndexError(row)
        return self.of(row).fault

    def outputs(self):
        """Return what -p shows for each row, as float32."""
        cdef Buffer outputs = Buffer()
        cdef size_t row
        for row in range(self.examples.start, self.examples.stop):
            outputs.append(&self.of(row).output, sizeof(float))
        return outputs

    def scores(self):
        """Return each row's clipped score, or those of all its classes, as float32."""
        if self.classes > 1:
            return self.class_scores
        cdef Buffer scores = Buffer()
        cdef size_t row
        for row in range(self.examples.start, self.examples.stop):
            scores.append(&self.of(row).score, sizeof(float))
        return scores
