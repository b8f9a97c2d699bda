"""The lines of -p and -r, in VW's layouts."""

from libc.stdint cimport uint8_t

from vwlite.core.batch cimport BAD, SAVE_COMMAND
from vwlite.core.kept_cells cimport own_tag_size
from vwlite.core.predictions cimport Prediction
from vwlite.formats.number_text cimport (
    NUMBER_ROOM, append_general, append_whole, put_fixed, put_prediction
)

from vwlite.core.paths import STANDARD_OUTPUT
from vwlite.options.config import PREDICTION_OUTPUTS
from vwlite.options.labels import ClassIndex, label_values
from vwlite.registry import load


def line_formatter(config, raw=False):
    """Return the formatter of the task's lines for -p or, with `raw`, for -r."""
    return load(config.task.predictions.lines)(config, raw)


def line_formatters(config, follow_audit):
    """Return the formatter of each of -p and -r that --audit writes, or that it does not."""
    return {
        option: line_formatter(config, raw=option == "raw_predictions")
        for option, path in config.paths(PREDICTION_OUTPUTS).items()
        if follow_audit == (config.audit and path in STANDARD_OUTPUT)
    }


cdef class PredictionLines:
    """Formats a line for each row: the value that a subclass writes, and then any tag."""

    def __init__(self, config, bint raw):
        names = ClassIndex(config).names if label_values(config) else []
        self.raw, self.names = raw, Vocabulary(names)

    def format(self, Predictions predictions not None, size_t start, size_t stop):
        cdef Buffer out = Buffer()
        predictions.examples.check_rows(start, stop)
        with nogil:
            out.room((stop - start) * 12)
            for row in range(start, stop):
                role = predictions.of(row).role
                if role == BAD:
                    out.append(b"nan\n", 4)
                elif role != SAVE_COMMAND:
                    self.put_row(out, predictions, row)
                out.append(b"\n", self.ends_in_blank_line and role != SAVE_COMMAND)
        return out

    cdef int put_row(self, Buffer out, Predictions predictions, size_t row) except -1 nogil:
        self.put_value(out, predictions, row)
        return self.put_tag(out, predictions, row)

    cdef int put_tag(self, Buffer out, Predictions predictions, size_t row) except -1 nogil:
        """Append any tag, and end the line."""
        source = predictions.examples.batch.row(row)
        size = own_tag_size(predictions.examples.batch, source)
        if size or self.always_has_space:
            out.extend(1)[0] = c" "
            out.append(predictions.examples.batch.tags.data + source.tag_start, size)
        out.extend(1)[0] = c"\n"

    cdef int put_value(self, Buffer out, Predictions predictions, size_t row) except -1 nogil:
        """Append a row's prediction."""

    cdef int put_class(self, Buffer out, uint32_t position, uint32_t label) except -1 nogil:
        """Append the name of the class at a position, or its label if it has no name."""
        if position < self.names.count():
            name = self.names.word(position + 1)
            return out.append(name.start, name.size)
        return append_whole(out, label)


cdef class ScoreLines(PredictionLines):
    """Writes a score, a score with its confidence, or the word for its side under --binary."""

    cdef bint shows_confidence, shows_words

    def __init__(self, config, bint raw):
        super().__init__(config, raw)
        self.shows_confidence = config.confidence and not (config.testonly or raw)
        self.shows_words = config.binary and bool(config.label_words) and not raw
        self.always_has_space = self.shows_confidence

    cdef int put_value(self, Buffer out, Predictions predictions, size_t row) except -1 nogil:
        cdef const Prediction* prediction = predictions.of(row)
        if self.shows_words and not self.shows_confidence:
            return self.put_class(out, prediction.output > 0, 0)
        cdef char* at = <char*>out.room(2 * NUMBER_ROOM + 1)
        if self.shows_confidence:
            at = put_fixed(at, prediction.output)
            at[0] = c" "
            at = put_fixed(at + 1, prediction.confidence)
        else:
            at = put_prediction(at, prediction.raw if self.raw else prediction.output)
        out.size = <uint8_t*>at - out.data


cdef class ClassLines(PredictionLines):
    """Writes the winning class, or `class:score` for every class in the order of their labels."""

    cdef bint lists_all, lists_unlinked
    cdef uint32_t first_label

    def __init__(self, config, bint raw):
        super().__init__(config, raw)
        self.lists_all = raw or config.scores or config.probabilities
        self.lists_unlinked = raw and config.probabilities
        self.first_label = config.first_label

    cdef int put_value(self, Buffer out, Predictions predictions, size_t row) except -1 nogil:
        cdef const Prediction* prediction = predictions.of(row)
        if not self.lists_all:
            return self.put_class(out, <uint32_t>prediction.score, <uint32_t>prediction.output)
        numbers = predictions.scores_of(row) if self.lists_unlinked else predictions.outputs_of(row)
        cdef uint32_t rank, position, rotation = prediction.zero_is_last
        for rank in range(predictions.classes):
            position = (rank + predictions.classes - rotation) % predictions.classes
            if rank or self.raw:
                out.extend(1)[0] = c" "
            self.put_class(out, position, rank + self.first_label - rotation)
            append_general(out, c":", numbers[position])
