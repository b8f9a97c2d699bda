"""The one loop over examples: score each, learn from it if it is to be learned, and predict."""

import threading

from libc.math cimport NAN
from libc.stdint cimport uint32_t

from vwlite.core.batch cimport BAD, LABELLED, OVERFLOW, SAVE_COMMAND
from vwlite.core.bytes cimport inlined_bint, prefetch, unlikely
from vwlite.core.examples cimport Extent
from vwlite.core.slot_search cimport search
from vwlite.core.table cimport WeightTable
from vwlite.tasks.gathering cimport dot
from vwlite.tasks.places cimport all_places, known_places, search_of
from vwlite.tasks.viewer cimport Viewer, start_viewing, view

from vwlite.options.config import LINKS


cdef enum:
    ROWS_AHEAD = 8  # the cells' cache misses keep a processor from following such lists by itself


cdef class Task:
    """Subclasses say what one example means: a number, or one of K classes."""

    def __init__(self, config, Rule rule not None):
        self.rule, self.classes = rule, config.outputs
        self.undo_log = UndoLog(rule)
        self.steps, self.visits, self.counters = Buffer(), Buffer(), Buffer()
        self.link = LINKS.index(config.link)
        self.links_classes = self.link != IDENTITY or config.probabilities
        self.is_fixed = type(rule) is Rule
        self.can_learn = not (self.is_fixed or rule.is_frozen or config.testonly)
        self.indexing_lock = threading.Lock()
        self.last_class = -1
        self.min_prediction = NAN if config.min_prediction is None else config.min_prediction
        self.max_prediction = NAN if config.max_prediction is None else config.max_prediction

    @property
    def score_range(self):
        self.set_limits()
        return self.limits.low, self.limits.high

    @property
    def run_state(self):
        """Return what a checkpoint must keep beyond the model."""
        return []

    def restore_run_state(self, state):
        pass

    def prepare(self, Examples examples not None, bint looks_up=True):
        """Return room for the predictions, with the places of the slots that are known and, if the
        weights are fixed, the scores. Any thread may call it."""
        cdef Predictions predictions = Predictions(examples, self.classes, self.links_classes)
        table = self.rule.table
        if self.is_fixed and self.classes == 1 and table.index is not None and not table.blank[0]:
            with self.indexing_lock:  # only now, since a model may be fixed just to be written
                if self.weight_index is None:
                    self.weight_index = table.index.with_values(<uint32_t*>table.cells)
            score_by_index(self, predictions)
        elif self.is_fixed:
            score_by_cells(self, predictions)
        elif looks_up:
            known_places(table, predictions, is_final=False)
        predictions.scored = self.is_fixed
        return predictions

    def look_up(self, Predictions predictions not None):
        """Find the examples' cells once, for all the tasks whose tables share this one's index."""
        all_places(self.rule.table, predictions, True)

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
        predictions.examples.check_rows(start, stop)
        self.set_limits()
        if learns:
            self.rule.table.reserve()
        places = NULL if predictions.scored else all_places(self.rule.table, predictions, learns)
        with nogil:
            stop = visit_rows(self, predictions, places, start, stop, learns)
            self.finish_rows(predictions, start, stop)
        return stop

    cdef void score(
        self, Example* example, const Row* row, Prediction* prediction, Predictions predictions
    ) noexcept nogil:
        """Put the stored scores in `predictions`."""

    cdef bint step(
        self, Example* example, const Row* row, Prediction* prediction, Predictions predictions
    ) except -1 nogil:
        """Finish the prediction from the stored scores, and learn. Return False on overflow."""
        return False

    cdef void finish_rows(self, Predictions predictions, size_t start, size_t stop) noexcept nogil:
        """Do whatever `step` left to be done for many rows at once."""


cdef int score_by_cells(Task task, Predictions predictions) except -1:
    cdef Examples examples = predictions.examples
    cdef Buffer steps = Buffer()
    cdef WeightTable table = task.rule.table
    places = known_places(table, predictions, is_final=True)
    cdef Viewer viewer = start_viewing(
        table, examples.hashes, places, examples.values, predictions.classes
    )
    with nogil:
        for row in range(examples.start, examples.stop):
            view(&viewer, table.cells, examples.extent(row), steps, None)
            task.score(&viewer.example, examples.batch.row(row), predictions.of(row), predictions)


cdef int score_by_index(Task task, Predictions predictions) except -1:
    cdef Examples examples = predictions.examples
    cdef Buffer room = Buffer()
    cdef size_t count = examples.feature_count()
    cdef uint32_t* weights = <uint32_t*>room.room(count * sizeof(float))
    cdef Example example
    example.across_outputs = False
    with nogil:
        search(search_of(task.rule.table, task.weight_index), examples.hashes, weights, count, None)
        for row in range(examples.start, examples.stop):
            first, count = examples.extent(row).start, examples.extent(row).count
            example.dot = dot(<float*>weights + first, examples.values + first, count)
            task.score(&example, examples.batch.row(row), predictions.of(row), predictions)


cdef size_t visit_rows(
    Task task, Predictions predictions, const uint32_t* places, size_t start, size_t stop,
    bint learns,
) except? 0 nogil:
    cdef const Row* row = predictions.examples.batch.row(start)
    cdef const Extent* extent = predictions.examples.extent(start)
    cdef Prediction* prediction = predictions.of(start)
    cdef Prediction* end = predictions.of(stop)
    cdef Viewer viewer = start_viewing(
        task.rule.table, predictions.examples.hashes, places, predictions.examples.values,
        predictions.classes,
    )
    while prediction < end:
        prefetch(row + ROWS_AHEAD)
        prefetch(extent + ROWS_AHEAD)
        prefetch(prediction + ROWS_AHEAD)
        prediction.role, prediction.fault, prediction.weight = row.role, row.fault, row.weight
        viewer.example.is_learned = learns & (row.role == LABELLED)
        if unlikely(row.role >= SAVE_COMMAND):
            if row.role == BAD:
                break
        elif unlikely(extent.oversized):
            prediction.role, prediction.fault = BAD, extent.oversized
            break
        elif unlikely(not visit(task, &viewer, row, extent, prediction, predictions)):
            prediction.role, prediction.fault = BAD, prediction.fault or <int>OVERFLOW
            break
        row, extent, prediction = row + 1, extent + 1, prediction + 1
    return predictions.row_of(prediction)


cdef inline inlined_bint visit(
    Task task, Viewer* viewer, const Row* row, const Extent* extent, Prediction* prediction,
    Predictions predictions,
) except -1 nogil:
    """Predict an example and perhaps learn it. On overflow, undo that and return False."""
    cdef Example* example = &viewer.example
    cdef float least = task.least_label, greatest = task.greatest_label
    cdef bint may_learn = example.is_learned
    if unlikely(task.is_stepwise):
        return task.step(example, row, prediction, predictions)
    if not predictions.scored:
        example.is_walked = may_learn & (not task.rule.learns_in_place)
        view(viewer, task.rule.table.cells, extent, task.steps, task.visits)
        if may_learn:
            task.undo_log.record()
        task.score(example, row, prediction, predictions)
    if task.step(example, row, prediction, predictions):
        return True
    if may_learn:
        task.undo_log.undo(example, task.classes)
        task.least_label, task.greatest_label = least, greatest
    return False
