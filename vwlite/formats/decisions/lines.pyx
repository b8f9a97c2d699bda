"""The lines of -p and -r, in VW's layouts. `cells` gives the progress table's last columns."""

from libc.stdint cimport uint8_t, uint32_t
from libc.stdlib cimport qsort

from vwlite.core.batch cimport UNLABELLED
from vwlite.core.buffer cimport Buffer
from vwlite.core.kept_cells cimport own_tag_size, up_to_next_cell
from vwlite.core.lists cimport LINES, Pairs, list_of
from vwlite.core.predictions cimport Choice, Predictions
from vwlite.core.row_labels cimport labels_of
from vwlite.core.choices cimport by_score
from vwlite.formats.number_text cimport (
    NUMBER_ROOM, append_general, append_whole, put_fixed, put_prediction
)
from vwlite.formats.prediction_lines cimport PredictionLines


cdef int append_trimmed(Buffer out, float number) except -1 nogil:
    """Append a colon and a number with six decimals, less their last zeros."""
    cdef char* start = <char*>out.room(1 + NUMBER_ROOM)
    cdef char* end = put_fixed(start + 1, number)
    start[0] = c":"
    while end[-1] == c"0":
        end -= 1
    out.size += end - start - (end[-1] == c".")


cdef class DecisionLines(PredictionLines):
    def cells(self, Predictions predictions not None, size_t row):
        """Return a row's label and prediction as text, and its count of features."""
        cdef Buffer prediction = Buffer()
        predictions.examples.check_rows(row, row + 1)
        self.put_short(prediction, predictions, row)
        is_labelled = predictions.of(row).role != UNLABELLED
        label = self.label_cell(predictions, row) if is_labelled else "unknown"
        return label, bytes(prediction).decode(errors="replace"), self.features(predictions, row)

    cdef size_t features(self, Predictions predictions, size_t row) noexcept:
        return predictions.examples.extent(row).reported

    cdef str label_cell(self, Predictions predictions, size_t row):
        return "known"

    cdef int put_short(self, Buffer out, Predictions predictions, size_t row) except -1:
        return self.put_value(out, predictions, row)


cdef class ActionLines(DecisionLines):
    """Writes the best action, or a list of `action:value`. For -r, that is of the scores."""

    cdef bint lists_all

    def __init__(self, config, bint raw):
        super().__init__(config, raw)
        self.lists_all = raw or config.task.explores or config.rank_all
        self.ends_in_blank_line = True

    cdef int put_value(self, Buffer out, Predictions predictions, size_t row) except -1 nogil:
        cdef const Choice* choices = predictions.choices_of(row)
        for at in range(predictions.examples.action_count(row) if self.lists_all else 1):
            out.append(b",", at > 0)
            self.put_class(out, choices[at].action, choices[at].action)
            if self.lists_all:
                append_trimmed(out, choices[at].score if self.raw else choices[at].value)

    cdef size_t features(self, Predictions predictions, size_t row) noexcept:
        """Count the shared ones for every action, although --cb_adf's summary does not."""
        examples = predictions.examples
        actions = examples.actions.extent(examples.first_action(row))
        cdef size_t total = 0, shared = actions.start - examples.extent(row).start
        for action in actions[:examples.action_count(row)]:
            total += action.reported + shared
        return total

    cdef str label_cell(self, Predictions predictions, size_t row):
        cdef Buffer name = Buffer()
        label = labels_of(predictions, row)
        self.put_class(name, label.keys[0], label.keys[0])
        name.add(f":{label.values[0]:.2g}:{label.values[1]:.2g}".encode())
        return bytes(name).decode(errors="replace")

    cdef int put_short(self, Buffer out, Predictions predictions, size_t row) except -1:
        cdef const Choice* first = predictions.choices_of(row)
        self.put_class(out, first.action, first.action)
        out.add(f":{first.value:.2f}".rstrip("0").rstrip(".").encode())


cdef class ChosenClassLines(DecisionLines):
    """Writes one of K classes. For -r, it writes the score of each class that the label lists or,
    if the label is one class, of all."""

    cdef uint32_t first_label
    cdef bint has_costs

    def __init__(self, config, bint raw):
        super().__init__(config, raw)
        self.first_label = config.first_label
        self.has_costs = bool(config.task.labels.reader)

    cdef int put_value(self, Buffer out, Predictions predictions, size_t row) except -1 nogil:
        cdef Pairs listed = labels_of(predictions, row)
        cdef uint32_t label, position, classes = predictions.classes
        if not self.raw:
            prediction = predictions.of(row)
            return self.put_class(out, <uint32_t>prediction.score, <uint32_t>prediction.output)
        for at in range(listed.count if self.has_costs else classes):
            label = listed.keys[at] if self.has_costs else at + 1
            position = (label + classes - self.first_label) % classes
            out.append(b" ", at > 0)
            self.put_class(out, position, label)
            append_general(out, c":", predictions.scores_of(row)[position])

    cdef str label_cell(self, Predictions predictions, size_t row):
        cdef Buffer name = Buffer()
        self.put_class(name, predictions.of(row).truth, predictions.of(row).truth + 1)
        return "known" if self.has_costs else bytes(name).decode(errors="replace")


cdef class CostLines(DecisionLines):
    """Writes a line for each action of an event, or one line that ranks them."""

    cdef bint ranks, has_probabilities

    def __init__(self, config, bint raw):
        super().__init__(config, raw)
        self.has_probabilities, self.ends_in_blank_line = config.probabilities, not raw
        self.ranks = config.csoaa_rank and not (raw or config.probabilities)

    cdef int put_row(self, Buffer out, Predictions predictions, size_t row) except -1 nogil:
        if self.ranks:
            self.put_ranking(out, predictions, row)
            return self.put_tag(out, predictions, row)
        source = predictions.examples.batch.row(row)
        cdef const uint8_t* tag = predictions.examples.batch.tags.data + source.tag_start
        cdef const uint8_t* end = tag + source.tag_size
        cdef size_t size = own_tag_size(predictions.examples.batch, source)
        cdef Pairs lines = list_of(predictions.examples.batch, source, LINES)
        if self.raw and lines.count and lines.values[0]:
            out.append(b"0:0", 3)
            self.put_tag(out, predictions, row)
        for at in range(predictions.examples.action_count(row)):
            self.put_action(out, predictions, row, at)
            if self.has_probabilities and not self.raw:
                self.put_tag(out, predictions, row)
                continue
            tag = min(tag + size + 2, end)
            size = up_to_next_cell(tag, end - tag)
            out.append(b" ", size > 0)
            out.append(tag, size)
            out.append(b"\n", 1)

    cdef int put_action(
        self, Buffer out, Predictions predictions, size_t row, size_t at
    ) except -1 nogil:
        name, choice = labels_of(predictions, row).keys[at], predictions.choices_of(row)[at]
        if self.raw:
            append_whole(out, name)
            append_general(out, c":", choice.score)
        elif self.has_probabilities:
            room = <char*>out.room(NUMBER_ROOM)
            out.size += put_prediction(room, choice.value) - room
        else:
            append_whole(out, name if at == predictions.of(row).truth else 0)

    cdef int put_ranking(self, Buffer out, Predictions predictions, size_t row) except -1 nogil:
        """The copy that is sorted lies in `out`, past all that will be written."""
        cdef Pairs listed = labels_of(predictions, row)
        cdef size_t text_room = listed.count * 2 * (NUMBER_ROOM + 4)
        cdef uint8_t* room = out.room(text_room + (listed.count + 1) * sizeof(Choice)) + text_room
        cdef Choice* ranking = <Choice*>(room + -<size_t>room % 4)
        for at in range(listed.count):
            ranking[at] = Choice(listed.keys[at], 0, predictions.choices_of(row)[at].score)
        qsort(ranking, listed.count, sizeof(Choice), by_score)
        for at in range(listed.count):
            out.append(b",", at > 0)
            append_whole(out, ranking[at].action)
            append_trimmed(out, ranking[at].score)

    cdef int put_short(self, Buffer out, Predictions predictions, size_t row) except -1:
        append_whole(out, labels_of(predictions, row).keys[predictions.of(row).truth])
        out.append(b".....", 5 * self.ranks)


cdef class LabelSetLines(DecisionLines):
    """Writes the classes that are predicted, or each class's probability. For -r, its score."""

    cdef bint has_probabilities

    def __init__(self, config, bint raw):
        super().__init__(config, raw)
        self.has_probabilities = config.probabilities

    cdef int put_value(self, Buffer out, Predictions predictions, size_t row) except -1 nogil:
        if not (self.raw or self.has_probabilities):
            self.put_set(out, predictions, row)
            return out.append(b" ", 1)
        numbers = predictions.scores_of(row) if self.raw else predictions.outputs_of(row)
        for position in range(predictions.classes):
            out.append(b" ", position > 0)
            self.put_class(out, position, position)
            append_general(out, c":", numbers[position])

    cdef int put_set(self, Buffer out, Predictions predictions, size_t row) except -1 nogil:
        cdef size_t start = out.size
        for position in range(predictions.classes):
            if predictions.scores_of(row)[position] > 0:
                out.append(b",", out.size > start)
                self.put_class(out, position, position)

    cdef str label_cell(self, Predictions predictions, size_t row):
        cdef Pairs listed = labels_of(predictions, row)
        cdef Buffer out = Buffer()
        for at in range(listed.count):
            out.append(b",", at > 0)
            self.put_class(out, listed.keys[at], listed.keys[at])
        return bytes(out).decode(errors="replace")

    cdef int put_short(self, Buffer out, Predictions predictions, size_t row) except -1:
        return self.put_set(out, predictions, row)
