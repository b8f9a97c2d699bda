"""Predictions as the rows of a table: in the label's own words or units, beside the input's."""

from libc.math cimport expf

from vwlite.core.batch cimport BAD, SAVE_COMMAND
from vwlite.core.buffer cimport Buffer
from vwlite.core.kept_cells cimport own_tag_size
from vwlite.formats.tables.rows cimport BARE_TEXT, JOINED, KEPT, NAMES, TEXT, Cell, CellKind
from vwlite.tasks.class_scores cimport LOG_ODDS, LOGITS, MEAN_LABELS

from vwlite.core.errors import UsageError
from vwlite.core.hashing import utf8
from vwlite.formats.tables.heading import FLOATS, TEXTS, TYPES, Heading
from vwlite.formats.tables.kept_headings import kept_headings, renamed_apart
from vwlite.options.labels import class_words, side_words, type_of_words
from vwlite.registry import load


def prediction_columns(config):
    return load(config.task.predictions.columns)(config)


cdef class PredictionColumns:
    """A row has the kept columns, and then a subclass's own. Those are empty for a bad row."""

    def __init__(self, config, own, class_names=(), str measure="prediction"):
        """`own` gives the names of the subclass's columns, each with whether it holds a class."""
        self.measure, self.known_classes = measure, config.known_classes
        kind = TYPES[type_of_words(class_names)]
        self.names = shared_names(class_names, TEXT if kind is TEXTS else BARE_TEXT)
        self.width, self.keeps_tag = config.classes, not config.columns or config.vw_text
        kept = renamed_apart(kept_headings(config), {name for name, _ in own})
        self.kept_count = len(kept)
        self.headings = (
            *kept, *[Heading(name, kind if is_class else FLOATS) for name, is_class in own]
        )

    def format(self, Predictions predictions not None, size_t start, size_t stop):
        cdef Rows rows = Rows(self.headings)
        cdef ClassScores classes = ClassScores(
            predictions, stop, self.scale, self.known_classes, self.top_count
        )
        predictions.examples.check_rows(start, stop)
        rows.names = self.names.text
        if self.kept_count and not self.keeps_tag:
            rows.join_kept(self.kept_count, predictions.examples.batch.tags)
        with nogil:
            rows.cells.room((stop - start) * rows.cell_count * sizeof(Cell))
            rows.numbers.room((stop - start) * rows.float_count * sizeof(float))
            for row in range(start, stop):
                role = predictions.of(row).role
                if role == SAVE_COMMAND:
                    continue
                if self.kept_count:
                    self.add_kept(rows, predictions, row)
                if role != BAD:
                    self.add_own(rows, predictions, row, classes)
                rows.end_row()
        return rows

    def expected(self, Predictions predictions not None, size_t start, size_t stop):
        """Return the `measure` of each output of each row, as float32."""
        cdef Buffer out = Buffer()
        cdef ClassScores classes = ClassScores(predictions, stop, self.scale, self.known_classes, 0)
        predictions.examples.check_rows(start, stop)
        for row in range(start, stop):
            outputs = <float*>out.extend(self.width * sizeof(float))
            for output in range(self.width):
                outputs[output] = self.expected_of(predictions, row, output, classes)
        return out

    cdef float expected_of(
        self, Predictions predictions, size_t row, size_t output, ClassScores classes
    ) except? -1 nogil:
        return 0

    cdef int add_own(
        self, Rows rows, Predictions predictions, size_t row, ClassScores classes
    ) except -1 nogil:
        pass

    cdef int add_kept(self, Rows rows, Predictions predictions, size_t row) except -1 nogil:
        source = predictions.examples.batch.row(row)
        if not self.keeps_tag:
            return rows.add(Cell(JOINED, KEPT, source.tag_start, source.tag_size))
        # A bad line has what is wrong with it there.
        size = 0 if source.role == BAD else own_tag_size(predictions.examples.batch, source)
        return rows.add_text(predictions.examples.batch.tags.data + source.tag_start, size, TEXT)


cdef class ScoreColumns(PredictionColumns):
    """Gives a number, or one of two sides with the probability of the positive one."""

    cdef bint has_sides, is_logistic, is_count, is_probability

    def __init__(self, config):
        self.has_sides, self.is_logistic = config.has_two_sides, config.loss_function == "logistic"
        self.is_count = config.loss_function == "poisson"
        self.is_probability = self.has_sides and (self.is_logistic or config.loss.is_squared)
        if not self.is_probability:
            refuse_top_classes(config)
        if not self.has_sides:
            super().__init__(config, [("prediction", False)])
            return
        measure, top_count = "probability" if self.is_probability else "score", config.top_classes
        self.top_count = min(top_count or 0, 2)
        own = [("prediction", True), (measure, False), *ranked_columns(self.top_count)]
        super().__init__(config, own, side_words(config), measure)

    cdef float expected_of(
        self, Predictions predictions, size_t row, size_t output, ClassScores classes
    ) except? -1 nogil:
        cdef float score = predictions.of(row).score
        if self.is_probability:
            return probability_of(score, self.is_logistic)
        return expf(score) if self.is_count else score

    cdef int add_own(
        self, Rows rows, Predictions predictions, size_t row, ClassScores classes
    ) except -1 nogil:
        cdef float score = predictions.of(row).score
        cdef bint is_positive
        if self.has_sides:
            self.add_name(rows, score > 0)
        rows.add_float(self.expected_of(predictions, row, 0, classes))
        for at in range(self.top_count):
            is_positive = (score > 0) == (at == 0)
            self.add_name(rows, is_positive)
            rows.add_float(probability_of(score if is_positive else -score, self.is_logistic))


cdef class ClassColumns(PredictionColumns):
    """Gives the winning class, and then any likeliest ones with their probabilities."""

    def __init__(self, config):
        if config.task.scores_costs:
            refuse_top_classes(config)
        self.scale = LOG_ODDS if config.loss_function == "logistic" else MEAN_LABELS
        if config.task.predictions.is_softmax:
            self.scale = LOGITS
        self.top_count = min(config.top_classes or 0, config.known_classes)
        names = class_words(config) + ([] if config.label_names else ["0"])
        own = [("prediction", True), *ranked_columns(self.top_count)]
        super().__init__(config, own, names, "probability")

    cdef float expected_of(
        self, Predictions predictions, size_t row, size_t output, ClassScores classes
    ) except? -1 nogil:
        classes.move_to(row)
        return classes.probability(row, output)

    cdef int add_own(
        self, Rows rows, Predictions predictions, size_t row, ClassScores classes
    ) except -1 nogil:
        cdef size_t count = self.top_count
        # The position whose class is written as 0, which has the last name, or else none.
        cdef uint32_t zero = self.width - 1 if predictions.of(row).zero_is_last else self.width
        cdef uint32_t position = <uint32_t>predictions.of(row).score
        self.add_name(rows, position + (position == zero))
        if count == 0:
            return 0
        classes.move_to(row)
        cdef const Cell* names = self.names.cell(0, 0)
        cells = <Cell*>rows.cells.extend(count * sizeof(Cell))
        numbers = <float*>rows.numbers.extend(count * sizeof(float))
        for rank in range(count):
            position = classes.ranked(row, rank)
            cells[rank] = names[position + (position == zero)]
            numbers[rank] = classes.probability(row, position)


cdef float probability_of(float score, bint is_logistic) noexcept nogil:
    """Under squared loss, a score between -1 and 1 is the label's mean."""
    return 1 / (1 + expf(-score)) if is_logistic else min(max((score + 1) / 2, 0), 1)


cdef Rows shared_names(words, CellKind kind):
    """Return cells that any Rows may copy, once it borrows their text as its `names`."""
    cdef Rows names = Rows((Heading("name"),))
    for word in words:
        text = Buffer(utf8(word))
        names.add_text(text.data, text.size, kind)
        (<Cell*>names.cell(names.count, 0)).source = NAMES
        names.end_row()
    return names


def refuse_top_classes(config):
    if config.top_classes:
        raise UsageError("--top_classes needs a model that gives classes their probabilities")


def ranked_columns(count):
    names = ("class", "probability")
    return [(f"{name}_{at}", name == "class") for at in range(1, count + 1) for name in names]
