"""The one loop over examples: score each, learn from it if it is to be learned, and predict."""

from libc.math cimport NAN
from libc.stdint cimport uint32_t
from libc.string cimport memset

from vwlite.core.batch cimport BAD, LABELLED, OVERFLOW, SAVE_COMMAND, Row
from vwlite.core.bytes cimport inlined_bint, prefetch
from vwlite.core.lanes cimport LANES, Lanes
from vwlite.core.predictions cimport Prediction
from vwlite.core.table cimport LOOKAHEAD, PACKED, WIDEST_CELL, WeightTable
from vwlite.rules.example cimport Step, cell_ahead
from vwlite.tasks.places cimport gather, place_rows, separate_repeats

from vwlite.options.config import LINKS


cdef enum:
    ROWS_AHEAD = 8  # the cells' cache misses keep a processor from following such lists by itself


cdef class Task:
    """Subclasses say what one example means: a number, or one of K classes."""

    def __init__(self, config, Rule rule not None):
        self.rule, self.classes = rule, config.outputs
        self.undo_log, self.places, self.gathered = UndoLog(rule, self.classes), Buffer(), Buffer()
        self.separated = Buffer()
        self.link = LINKS.index(config.link)
        self.links_classes = self.link != IDENTITY or config.probabilities
        self.is_fixed = type(rule) is Rule
        self.can_learn = not (self.is_fixed or rule.is_frozen or config.testonly)
        self.last_class = -1
        self.min_prediction = NAN if config.min_prediction is None else config.min_prediction
        self.max_prediction = NAN if config.max_prediction is None else config.max_prediction

    @property
    def score_range(self):
        return self.limits().low, self.limits().high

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
        cdef Buffer room = Buffer(), gathered = Buffer()
        places = self.find_places(predictions, examples.start, examples.stop, room, False)
        cdef Example example
        example.is_learned = False
        with nogil:
            for row in range(examples.start, examples.stop):
                view(self.rule.table, &example, examples, places, row, gathered)
                self.score(&example, predictions, row)
        predictions.scored = True
        return predictions

    def look_up(self, Predictions predictions not None):
        """Find the examples' cells once, for all the tasks whose tables share this one's index."""
        cdef Examples examples = predictions.examples
        cdef Buffer places = Buffer()
        if self.rule.table.layout == PACKED and predictions.index is None:
            self.find_places(predictions, examples.start, examples.stop, places, True)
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
        places = self.find_places(
            predictions, start, start if predictions.scored else stop, self.places, learns
        )
        with nogil:
            while row < stop and self.visit(predictions, places, row, learns):
                row += 1
        return row

    cdef const uint32_t* find_places(
        self, Predictions predictions, size_t start, size_t stop, Buffer room, bint create
    ) except NULL:
        """Return the places of the examples' slots. Only a packed table has to look them up, which
        it does for some rows; a keyed one finds them as it goes."""
        cdef WeightTable table = self.rule.table
        cdef Examples examples = predictions.examples
        cdef const uint32_t* slots = <uint32_t*>examples.slots.data
        if table.layout != PACKED or start == stop:
            return slots
        if predictions.index is table.index:
            table.follow_storage()
            return <uint32_t*>predictions.places.data
        cdef size_t first = examples.extent(start).start
        cdef size_t end = examples.extent(stop - 1).start + examples.extent(stop - 1).count
        cdef uint32_t* places = <uint32_t*>room.room((end + LOOKAHEAD + LANES) * sizeof(uint32_t))
        memset(places + end, 0, (LOOKAHEAD + LANES) * sizeof(uint32_t))
        with nogil:
            place_rows(table, slots + first, places + first, end - first, create)
            if not self.is_fixed:
                table.follow_storage()
        return places

    cdef bint visit(
        self, Predictions predictions, const uint32_t* places, size_t row, bint learns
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
            view(self.rule.table, &example, predictions.examples, places, row, self.gathered)
            if may_learn:
                self.undo_log.record(&example)
                if example.steps and not example.distinct_steps:
                    separate_repeats(&example, self.separated)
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

    cdef bint step(self, Example* example, Predictions predictions, size_t row) except -1 nogil:
        """Finish the prediction from the stored scores, and learn. Return False on overflow."""
        return False


cdef inline inlined_bint view(
    WeightTable table, Example* example, Examples examples, const uint32_t* places, size_t row,
    Buffer room,
) except -1 nogil:
    """Point an example at a row's features and their cells. `room` gets what it lists."""
    cdef size_t first = examples.extent(row).start, count = examples.extent(row).count
    example.slots, example.values = <uint32_t*>examples.slots.data + first, examples.values + first
    example.count, example.has_prefetched = count, False
    example.across_outputs, example.first_output, example.outputs = table.output_bits > 0, 0, 1
    if example.across_outputs:  # whose cells take so long that one example on is far enough
        example.cells, example.places = table.cells, places + first
        example.places_ahead = example.places + min(count, <size_t>LOOKAHEAD)
        example.steps = example.distinct_steps = NULL
        example.step_count = example.distinct_step_count = count
        for at in range(0 if example.is_learned else count):
            prefetch(cell_ahead(example, at, table.stride))
        return True
    example.step_count = example.distinct_step_count = steps = (count + LANES - 1) // LANES
    example.steps = <Step*>room.room(steps * (sizeof(Step) + WIDEST_CELL * sizeof(Lanes)))
    example.gathered = <float*>(example.steps + steps)
    while not (  # each stride is compiled apart
        gather(table, example, places + first, 4) if table.stride == 4
        else gather(table, example, places + first, 8) if table.stride == 8
        else gather(table, example, places + first, 1)
    ):
        pass  # a new slot moved the cells, so start again
    example.cells = table.cells
    return True
