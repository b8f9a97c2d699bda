"""--audit, in VW's layout: each score, and under it the features and weights that made it."""

from libc.math cimport fabsf
from libc.stdint cimport uint32_t
from libc.stdlib cimport qsort

from vwlite.core.batch cimport SAVE_COMMAND, Batch, Row
from vwlite.core.buffer cimport Buffer
from vwlite.core.kept_cells cimport own_tag_size
from vwlite.core.predictions cimport Predictions
from vwlite.features.lineage cimport CONSTANT_ID
from vwlite.formats.number_text cimport NUMBER_ROOM, append_general, append_whole, put_prediction
from vwlite.inspection.tracer cimport Tracer
from vwlite.rules.rule cimport Rule
from vwlite.tasks.task cimport Task

from vwlite.core.errors import OutputError


cdef enum:
    WRITE_AT = 1 << 16  # bytes
    SQUARES = 1  # the field of the default rule's cell that follows the `@`


cdef struct Term:
    uint32_t feature  # its position in the example
    float size  # of its part in the score
    float weight
    float squares


cdef int by_falling_size(const void* first, const void* second) noexcept nogil:
    cdef const Term* a = <Term*>first
    cdef const Term* b = <Term*>second
    if a.size != b.size:
        return -1 if a.size > b.size else 1
    return -1 if a.feature < b.feature else 1


cdef class Audit:
    """Runs a task one example at a time, in order to see the weights between its updates."""

    cdef Task task
    cdef Tracer tracer
    cdef object output, failure
    cdef list echoes
    cdef bint shows_squares, refreshes_weights, skips_bad_lines
    cdef float label_mean, label_scale  # weights are shown in the label's units
    cdef Buffer terms  # of the example at hand, class after class
    cdef Buffer text

    def __init__(self, config, Task task not None, output, echoes):
        """Write to `output`, and follow each example with its line from each of `echoes`."""
        self.tracer = Tracer(config.replace(ignore_linear=()), constant=True)  # as VW lists them
        self.task, self.output, self.echoes = task, output, list(echoes)
        self.shows_squares = config.adaptive and not config.testonly
        scores_in_step = config.outputs == 1 and not config.classweight
        self.refreshes_weights = config.rule.sets_weights_first and scores_in_step
        self.skips_bad_lines = config.skip_bad_lines
        self.label_mean, self.label_scale = config.label_mean, config.label_scale
        self.terms, self.text = Buffer(), Buffer()

    def learn(self, Predictions predictions not None, size_t start, size_t stop):
        """Do as `Task.learn` does."""
        return self.run(predictions, start, stop, self.task.can_learn)

    def predict(self, Predictions predictions not None, size_t start, size_t stop):
        """Do as `Task.predict` does."""
        return self.run(predictions, start, stop, False)

    def raise_failure(self):
        """Raise the error of a failed write, which was kept so as not to cut a step short."""
        if self.failure is not None:
            raise self.failure

    cdef run(self, Predictions predictions, size_t start, size_t stop, bint learns):
        cdef size_t row = start
        predictions.examples.check_rows(start, stop)
        while row < stop and self.visit(predictions, row, learns):
            row += 1
        self.write()
        return row

    cdef bint visit(self, Predictions predictions, size_t row, bint learns) except -1:
        cdef Batch batch = predictions.examples.batch
        cdef bint is_example = batch.row(row).role < SAVE_COMMAND
        self.tracer.move_to(batch, row)
        if is_example and not self.refreshes_weights:
            self.read_terms(self.task.rule, self.task.classes)
        cdef bint sound = self.task.run(predictions, row, row + 1, learns) > row
        if is_example and sound:
            if self.refreshes_weights:
                self.read_terms(self.task.rule, self.task.classes)
            self.put_example(predictions, row)
        if sound or self.skips_bad_lines:
            for lines in self.echoes:
                self.text.add(lines.format(predictions, row, row + 1))
        return sound

    cdef int read_terms(self, Rule rule, size_t classes) except -1:
        cdef list biases = rule.biases() if rule.has_bias else None
        cdef size_t count = self.tracer.count
        cdef Term* terms = <Term*>self.terms.room(classes * count * sizeof(Term))
        cdef float weight
        for at in range(count):
            for position in range(classes):
                cell = rule.table.cell(self.tracer.slot(at) + position, False)
                if biases and self.tracer.id_of(at) == CONSTANT_ID:
                    weight = biases[position]
                else:
                    weight = rule.weight(cell, position)
                if self.label_scale:
                    weight *= self.label_scale
                    weight += self.label_mean * (self.tracer.id_of(at) == CONSTANT_ID)
                terms[position * count + at] = Term(
                    at,
                    fabsf(weight * self.tracer.values[at]),
                    weight,
                    cell[SQUARES] if self.shows_squares else 0,
                )

    cdef int put_example(self, Predictions predictions, size_t row) except -1:
        """Append an example's lines, with classes and their slots in the order of labels."""
        cdef size_t count = self.tracer.count, classes = predictions.classes
        cdef uint32_t rank, position
        for rank in range(classes):
            position = (rank + classes - predictions.of(row).zero_is_last) % classes
            self.put_score(
                predictions.scores_of(row)[position] if classes > 1 else predictions.of(row).score,
                predictions.examples.batch,
                row,
            )
            terms = <Term*>self.terms.data + position * count
            qsort(terms, count, sizeof(Term), by_falling_size)
            for at in range(count):
                self.put_term(terms + at, rank)
                if self.text.size >= WRITE_AT:
                    self.write()
            self.text.append(b"\n", 1)

    cdef int put_score(self, float score, Batch batch, size_t row) except -1:
        cdef const Row* source = batch.row(row)
        cdef char* at = <char*>self.text.room(NUMBER_ROOM)
        self.text.size += put_prediction(at, score) - at
        if tag_size := own_tag_size(batch, source):
            self.text.append(b" ", 1)
            self.text.append(batch.tags.data + source.tag_start, tag_size)
        return self.text.append(b"\n", 1)

    cdef int put_term(self, const Term* term, uint32_t rank) except -1:
        self.text.append(b"\t", 1)
        self.tracer.put_name(term.feature, self.text)
        self.text.append(b":", 1)
        append_whole(self.text, self.tracer.slot(term.feature) + rank)
        append_general(self.text, c":", self.tracer.values[term.feature])
        append_general(self.text, c":", term.weight)
        if self.shows_squares:
            append_general(self.text, c"@", term.squares)

    cdef int write(self) except -1:
        text, self.text = self.text, Buffer()
        try:
            if self.failure is None:
                self.output.write(text)
                self.output.flush()
        except (OutputError, BrokenPipeError) as error:
            self.failure = error
