"""The one loop over examples: score each, learn from it if it is to be learned, and predict."""

from libc.math cimport NAN
from libc.stdint cimport uint32_t
from libc.string cimport memset

from vwlite.core.batch cimport BAD, LABELLED, OVERFLOW, SAVE_COMMAND, Row
from vwlite.core.bytes cimport prefetch
from vwlite.core.lanes cimport LANES
from vwlite.core.predictions cimport Prediction
from vwlite.core.table cimport DENSE, LOOKAHEAD, PACKED, WIDEST_CELL, WeightTable
from vwlite.tasks.places cimport find_and_gather, place_rows

from vwlite.options.config import LINKS


cdef enum:
    ROWS_AHEAD = 8  # the cells' cache misses keep a processor from following such lists by itself


cdef class Task:
    """Subclasses say what one example means: a number, or one of K classes."""

    def __init__(self, config, Rule rule not None):
        self.rule, self.classes = rule, config.outputs
        self.undo_log, self.places, self.gathered = UndoLog(rule, self.classes), Buffer(), Buffer()
        self.link = LINKS.index(config.link)
        self.links_classes = self.link != IDENTITY or config.probabilities
        self.is_fixed = type(rule) is Rule
        self.can_learn = not (self.is_fixed or rule.is_frozen or config.testonly)
        self.last_class = -1
        self.min_prediction = NAN if config.min_prediction is None else config.min_prediction
        self.max_prediction = NAN if config.max_prediction is None else config.max_prediction

    @property
    def score_range(self):
        cdef Update limits
        self.set_range(&limits)
        return limits.low, limits.high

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
        if not self.is_fixed:
            return predictions
        cdef Buffer places = Buffer(), gathered = Buffer()
        cdef Window window = self.open_window(
            predictions, examples.start, examples.stop, places, False
        )
        cdef Example example
        example.is_learned = False
        with nogil:
            for row in range(examples.start, examples.stop):
                view(self, &example, examples, &window, row, gathered)
                self.score(&example, predictions, row)
        predictions.scored = True
        return predictions

    def look_up(self, Predictions predictions not None):
        """Find the examples' cells once, for all the tasks whose tables share this one's index."""
        cdef Examples examples = predictions.examples
        cdef Buffer places = Buffer()
        if self.rule.table.layout == PACKED and predictions.index is None:
            self.open_window(predictions, examples.start, examples.stop, places, True)
            predictions.places, predictions.index = places, self.rule.table.index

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
        cdef size_t row = start
        predictions.examples.check_rows(start, stop)
        if learns:
            self.rule.table.reserve()
        cdef Window window = self.open_window(
            predictions, start, start if predictions.scored else stop, self.places, learns
        )
        with nogil:
            while row < stop and self.visit(predictions, &window, row, learns):
                row += 1
        return row

    cdef Window open_window(
        self, Predictions predictions, size_t start, size_t stop, Buffer places, bint create
    ) except *:
        """Give some rows' slots their places, except in a keyed table, which does so as it goes."""
        cdef WeightTable table = self.rule.table
        cdef Examples examples = predictions.examples
        cdef uint32_t* slots = <uint32_t*>examples.slots.data
        cdef Window window = Window(slots, slots, 0, create, 0, 0, 0)
        if table.layout == DENSE or start == stop:
            return window
        if table.layout == PACKED and predictions.index is table.index:
            table.follow_storage()
            window.places = <uint32_t*>predictions.places.data
            return window
        cdef size_t first = examples.extent(start).start
        window.end = examples.extent(stop - 1).start + examples.extent(stop - 1).count
        window.places = <uint32_t*>places.room((window.end + LOOKAHEAD + LANES) * sizeof(uint32_t))
        memset(window.places + window.end, 0, (LOOKAHEAD + LANES) * sizeof(uint32_t))
        if table.layout == PACKED:
            with nogil:
                place_rows(table, slots + first, window.places + first, window.end - first, create)
                if not self.is_fixed:
                    table.follow_storage()
        return window

    cdef bint visit(
        self, Predictions predictions, Window* window, size_t row, bint learns
    ) except -1 nogil:
        cdef Prediction* prediction = predictions.of(row)
        cdef const Row* source = predictions.examples.batch.row(row)
        cdef float least = self.least_label, greatest = self.greatest_label
        cdef Example example
        prefetch(source + ROWS_AHEAD)
        prefetch(prediction + ROWS_AHEAD)
        prefetch(predictions.examples.extent(row) + ROWS_AHEAD)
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
            view(self, &example, predictions.examples, window, row, self.gathered)
            if may_learn:
                self.undo_log.record(&example)
            self.score(&example, predictions, row)
        if self.step(&example, predictions, row):
            return True
        if may_learn:
            self.undo_log.undo(&example)
            self.least_label, self.greatest_label = least, greatest
        prediction.role, prediction.fault = BAD, OVERFLOW
        return False

    cdef void score(self, Example* example, Predictions predictions, size_t row) noexcept nogil:
        """Put the stored scores in `predictions`."""
        pass

    cdef bint step(self, Example* example, Predictions predictions, size_t row) except -1 nogil:
        """Finish the prediction from the stored scores, and learn. Return False on overflow."""
        return False


cdef inline int view(
    Task task, Example* example, Examples examples, Window* window, size_t row, Buffer room
) except -1 nogil:
    """Point an example at a row's features and their cells."""
    cdef size_t first = examples.extent(row).start, count = examples.extent(row).count
    cdef size_t stride = task.rule.table.stride
    example.slots, example.places = window.slots + first, window.places + first
    example.values, example.count = examples.values + first, count
    example.across_outputs, example.first_output, example.outputs = task.classes > 1, 0, 1
    if example.across_outputs:
        example.cells = task.rule.table.cells
        for at in range(LOOKAHEAD, LOOKAHEAD + (0 if example.is_learned else count)):
            prefetch(example.cells + example.places[at] * stride)
        return 0
    example.gathered = <float*>room.room((count + LANES) * WIDEST_CELL * sizeof(float))
    if stride == 4:  # the two commonest are compiled apart
        return find_and_gather(task.rule.table, example, window, first, 4)
    if stride == 1:
        return find_and_gather(task.rule.table, example, window, first, 1)
    return find_and_gather(task.rule.table, example, window, first, stride)
