"""The one loop over examples: score each, learn from it if it is to be learned, and predict."""

from libc.math cimport NAN
from libc.stdint cimport uint32_t

from vwlite.core.batch cimport BAD, LABELLED, OVERFLOW, SAVE_COMMAND, Row
from vwlite.core.bytes cimport prefetch
from vwlite.core.examples cimport Extent
from vwlite.core.predictions cimport Prediction
from vwlite.core.table cimport LOOKAHEAD, Places

from vwlite.options.config import LINKS


cdef class Task:
    """Subclasses say what one example means: a number, or one of K classes."""

    def __init__(self, config, Rule rule not None):
        self.rule, self.classes = rule, config.outputs
        self.undo_log = UndoLog(rule, self.classes)
        self.link = LINKS.index(config.link)
        self.links_classes = self.link != IDENTITY or config.probabilities
        self.is_fixed = type(rule) is Rule
        self.can_learn = not (self.is_fixed or rule.is_frozen or config.testonly)
        self.last_class = -1
        self.min_prediction = NAN if config.min_prediction is None else config.min_prediction
        self.max_prediction = NAN if config.max_prediction is None else config.max_prediction

    @property
    def run_state(self):
        """Return what a checkpoint must keep beyond the model."""
        return []

    def restore_run_state(self, state):
        pass

    def prepare(self, Examples examples not None):
        """Return room for the predictions; with fixed weights, also the scores. Any thread may
        call it."""
        cdef Predictions predictions = Predictions(examples, self.classes, self.links_classes)
        cdef Example example
        cdef size_t row
        predictions.places = self.rule.table.look_up(
            <uint32_t*>examples.slots.data, examples.slots.size // sizeof(uint32_t), None
        )
        if self.is_fixed:
            with nogil:
                for row in range(examples.start, examples.stop):
                    self.view(&example, predictions, row)
                    self.prefetch_ahead(&example)
                    self.score(&example, predictions, row)
            predictions.scored = True
        return predictions

    def borrow(self, Predictions spare not None, Predictions like not None, Places own):
        """Make another task's `spare` predictions fit for this one to run on. Return the places
        of its cells, to be given as `own` the next time for the same examples. Until then, those
        of `like`, which has these examples too, may spare a look-up."""
        cdef Examples examples = spare.examples
        spare.places = self.rule.table.look_up(
            <uint32_t*>examples.slots.data,
            examples.slots.size // sizeof(uint32_t),
            like.places if own is None else own,
        )
        return spare.places

    def make_cells(self, Predictions predictions not None):
        """Make cells for the examples' slots that have none yet."""
        self.rule.table.reserve()
        if not self.rule.table.dense and predictions.places.absent.size:
            with nogil:
                self.rule.table.complete(predictions.places)

    def learn(self, Predictions predictions not None, size_t start, size_t stop):
        """Predict some rows, and learn those that have labels. Return the first bad row, or else
        `stop`. A bad row is marked so in `predictions`, and has changed nothing."""
        return self.run(predictions, start, stop, self.can_learn)

    def predict(self, Predictions predictions not None, size_t start, size_t stop):
        """Do as `learn` does, but learn nothing."""
        return self.run(predictions, start, stop, False)

    cdef size_t run(
        self, Predictions predictions, size_t start, size_t stop, bint learns
    ) except? 0:
        cdef Examples examples = predictions.examples
        cdef size_t row = start
        if not examples.start <= start <= stop <= examples.stop:
            raise IndexError(start, stop)
        if learns:
            self.make_cells(predictions)
        with nogil:
            if not self.is_fixed and not self.rule.table.dense:
                self.rule.table.cover_index()
            while row < stop and self.visit(predictions, row, learns):
                row += 1
        return row

    cdef bint visit(self, Predictions predictions, size_t row, bint learns) except -1 nogil:
        cdef Prediction* prediction = predictions.of(row)
        cdef const Row* source = predictions.examples.batch.row(row)
        cdef float least = self.least_label, greatest = self.greatest_label
        cdef Example example
        prediction.role, prediction.fault = source.role, source.fault
        prediction.weight = source.weight
        if source.role >= SAVE_COMMAND:
            return source.role != BAD
        if predictions.examples.extent(row).oversized:
            prediction.role, prediction.fault = BAD, predictions.examples.extent(row).oversized
            return False
        example.is_learned = learns and source.role == LABELLED
        cdef bint may_learn = example.is_learned
        if not predictions.scored:
            self.view(&example, predictions, row)
            if may_learn:
                self.undo_log.record(&example)
            else:
                self.prefetch_ahead(&example)
            self.score(&example, predictions, row)
        if self.step(&example, predictions, row):
            return True
        if may_learn:
            self.undo_log.undo(&example)
            self.least_label, self.greatest_label = least, greatest
        prediction.role, prediction.fault = BAD, OVERFLOW
        return False

    cdef void view(self, Example* example, Predictions predictions, size_t row) noexcept nogil:
        cdef const Extent* extent = predictions.examples.extent(row)
        example.slots = example.places = <uint32_t*>predictions.examples.slots.data + extent.start
        example.values = <float*>predictions.examples.values.data + extent.start
        example.count = extent.count
        if not self.rule.table.dense:
            example.places = <uint32_t*>predictions.places.found.data + extent.start
        example.cells = self.rule.table.cells
        example.across_outputs, example.first_output, example.outputs = self.classes > 1, 0, 1

    cdef void prefetch_ahead(self, const Example* example) noexcept nogil:
        """Prefetch the cells of later examples. While learning, the rules do this as they go."""
        cdef size_t at, stride = self.rule.table.stride
        for at in range(LOOKAHEAD, LOOKAHEAD + example.count):
            prefetch(example.cells + example.places[at] * stride)

    cdef void score(self, Example* example, Predictions predictions, size_t row) noexcept nogil:
        """Put the stored scores in `predictions`."""
        pass

    cdef bint step(self, Example* example, Predictions predictions, size_t row) except -1 nogil:
        """Finish the prediction from the stored scores, and learn. Return False on overflow."""
        return False
