"""The lines of -p and -r, in VW's layouts."""

import os

cimport cython
from libc.stdint cimport uint8_t, uint32_t

from vwlite.core.batch cimport BAD, SAVE_COMMAND, Batch, Row
from vwlite.core.buffer cimport Buffer
from vwlite.core.predictions cimport Prediction, Predictions
from vwlite.formats.number_text cimport (
    NUMBER_ROOM, put_fixed, put_general, put_prediction, put_whole
)

from vwlite.core.paths import STANDARD_OUTPUT
from vwlite.options.config import PREDICTION_OUTPUTS
from vwlite.options.labels import shown_words


def line_formatters(config, follow_audit):
    """Return the formatter of each of -p and -r that --audit writes, or that it does not."""
    return {
        option: PredictionLines(config, raw=option == "raw_predictions")
        for option, path in config.paths(PREDICTION_OUTPUTS).items()
        if follow_audit == (config.audit and path in STANDARD_OUTPUT)
    }


@cython.final
cdef class PredictionLines:
    cdef bint raw
    cdef bint lists_classes
    cdef bint lists_unlinked
    cdef bint confidence
    cdef bint names_sides
    cdef uint32_t first_label
    cdef Buffer names  # of the classes, by position, end to end
    cdef Buffer name_ends

    def __init__(self, config, bint raw=False):
        cdef uint32_t end = 0
        self.raw = raw
        self.lists_classes = config.outputs > 1 and (raw or config.scores or config.probabilities)
        self.lists_unlinked = raw and config.probabilities
        self.confidence = config.confidence and not config.testonly and not raw
        self.names_sides = config.binary and bool(config.label_words) and not raw
        self.first_label = config.indexing != 0
        self.names = Buffer()
        self.name_ends = Buffer(bytes(sizeof(end)))
        for name in shown_words(config):
            self.names.add(os.fsencode(name))
            end = self.names.size
            self.name_ends.append(&end, sizeof(end))

    def format(self, Predictions predictions not None, size_t start, size_t stop):
        cdef Batch batch = predictions.examples.batch
        cdef Buffer out = Buffer()
        cdef size_t row
        if not predictions.examples.start <= start <= stop <= predictions.examples.stop:
            raise IndexError(start, stop)
        with nogil:
            out.room((stop - start) * 12)
            for row in range(start, stop):
                if predictions.of(row).role == BAD:
                    out.append(b"nan\n", 4)
                elif predictions.of(row).role != SAVE_COMMAND:
                    self.put_value(out, predictions, row)
                    self.put_tag(out, batch, batch.row(row))
        return out

    cdef inline int put_value(
        self, Buffer out, Predictions predictions, size_t row
    ) except -1 nogil:
        cdef const Prediction* prediction = predictions.of(row)
        if self.lists_classes:
            return self.put_classes(out, predictions, row)
        if predictions.classes > 1:
            return self.put_class(out, <uint32_t>prediction.score, <uint32_t>prediction.output)
        if self.names_sides and not self.confidence:
            return self.put_class(out, prediction.output > 0, 0)
        cdef char* at = <char*>out.room(2 * NUMBER_ROOM + 1)
        if self.confidence:
            at = put_fixed(at, prediction.output)
            at[0] = c" "
            at = put_fixed(at + 1, prediction.confidence)
        else:
            at = put_prediction(at, prediction.raw if self.raw else prediction.output)
        out.size = <uint8_t*>at - out.data
        return 0

    cdef inline int put_tag(self, Buffer out, Batch batch, const Row* row) except -1 nogil:
        if row.tag_size or self.confidence:
            out.extend(1)[0] = c" "
            out.append(batch.tags.data + row.tag_start, row.tag_size)
        out.extend(1)[0] = c"\n"
        return 0

    cdef int put_class(self, Buffer out, uint32_t position, uint32_t label) except -1 nogil:
        cdef const uint32_t* ends = <uint32_t*>self.name_ends.data
        if (position + 1) * sizeof(uint32_t) < self.name_ends.size:
            return out.append(self.names.data + ends[position], ends[position + 1] - ends[position])
        cdef char* at = <char*>out.room(NUMBER_ROOM)
        out.size += put_whole(at, label) - at
        return 0

    cdef int put_classes(self, Buffer out, Predictions predictions, size_t row) except -1 nogil:
        """`class:score ...`, in the order of the classes' numbers."""
        cdef const float* numbers = (
            predictions.scores_of(row) if self.lists_unlinked else predictions.outputs_of(row)
        )
        cdef uint32_t rank, position, rotation = predictions.of(row).zero_is_last
        cdef char* at
        for rank in range(predictions.classes):
            position = (rank + predictions.classes - rotation) % predictions.classes
            if rank or self.raw:
                out.extend(1)[0] = c" "
            self.put_class(out, position, rank + self.first_label - rotation)
            at = <char*>out.room(1 + NUMBER_ROOM)
            at[0] = c":"
            out.size += put_general(at + 1, numbers[position]) - at
        return 0
