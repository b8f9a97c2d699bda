"""What a task made of some examples, for writers and metrics to read."""


cdef class Predictions:
    """Predictions are indexed by the rows of the batch, like the examples."""

    def __cinit__(self, Examples examples not None, size_t classes, bint linked):
        cdef size_t rows = examples.stop - examples.start
        self.examples, self.classes = examples, classes
        self.items = Buffer(rows * sizeof(Prediction))
        if examples.actions is not None:
            self.choices = Buffer(examples.first_action(examples.stop) * sizeof(Choice))
        if classes > 1:
            self.class_scores = self.class_outputs = Buffer(rows * classes * sizeof(float))
            if linked:
                self.class_outputs = Buffer(rows * classes * sizeof(float))

    def share_places(self, Predictions other not None):
        """Take over the look-up of other predictions for the same examples."""
        self.places, self.index, self.missing = other.places, other.index, other.missing

    def fault(self, size_t row):
        self.examples.check_rows(row, row + 1)
        return self.of(row).fault
