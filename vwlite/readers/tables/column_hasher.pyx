"""Hashing the columns of a table into a batch. A row becomes what this VW line would:

    label weight 'tag |age age:31 |city city=oslo |visits visits=b5 |note some lower case words
"""

from libc.stdint cimport uint8_t, uint32_t

from vwlite.core.batch cimport DESCRIBED, LABELLED, SAVE_COMMAND, Batch, Row, Span
from vwlite.core.buffer cimport Buffer
from vwlite.core.cell_view cimport CellView, Text
from vwlite.readers.tokens.labels cimport LabelReader, Word
from vwlite.readers.tokens.names cimport hash_name
from vwlite.readers.tokens.numbers cimport FINITE, MISSING, Reading
from vwlite.readers.tables.cells cimport Cells, category_cell, number_cell, text_cell, trimmed_cell
from vwlite.readers.tables.displayed cimport POINT, DecimalMark
from vwlite.readers.tables.fields cimport TEXT, Field, Fields
from vwlite.readers.tables.kept cimport KeptCells
from vwlite.readers.tables.logged cimport LoggedCells
from vwlite.readers.tables.row_block cimport BLOCK_ROWS, RowBlock
from vwlite.readers.tables.words cimport next_word
from vwlite.readers.tokens.vocabulary cimport Vocabulary

from vwlite.options.columns import HEAD_ROLES
from vwlite.readers.kept_types import type_of_kept
from vwlite.readers.tables.cell_faults import describe_cell
from vwlite.readers.tables.table import SAVE_LINE
from vwlite.readers.tokens.labels import label_reader


cdef class ColumnHasher:
    """A hasher holds only settings, so one serves any number of threads."""

    cdef object settings, conventions
    cdef dict columns
    cdef dict head  # the positions of the label, weight and tag
    cdef Fields fields
    cdef tuple kept  # positions
    cdef list kept_types
    cdef Vocabulary label_words, action_words
    cdef LabelReader label_reader  # or None
    cdef bint has_classes, keeps_names, takes_any_label
    cdef DecimalMark mark
    cdef int truth_numbers[2]  # of the words `false` and `true`, if they are the only ones

    def __init__(self, settings, dict columns not None, conventions, kept=()):
        """Take the schema's columns, in its order, by their positions in the table, and the
        positions of those whose cells are kept with each row."""
        self.settings, self.columns, self.conventions = settings, columns, conventions
        self.mark, self.takes_any_label = conventions.mark, settings.testonly
        self.has_classes, self.keeps_names = bool(settings.label_names), settings.reads_names
        self.head = {each.role: at for at, each in columns.items() if each.role in HEAD_ROLES}
        self.fields = Fields(settings, columns)
        if words := settings.known_labels:
            self.label_words = Vocabulary(words)
        if settings.action_words:
            self.action_words = Vocabulary(settings.action_words)
        self.label_reader = label_reader(settings)
        self.kept = tuple(kept)
        self.kept_types = [
            type_of_kept(settings, columns[at].role) if at in columns else str for at in kept
        ]
        if sorted(words) == ["false", "true"]:
            self.truth_numbers = [words.index("false") + 1, words.index("true") + 1]

    def hash(self, chunk):
        """Return a batch. A cell that contradicts its column makes its row a bad one."""
        cdef BatchBuilder builder = BatchBuilder(self, chunk)
        with nogil:
            builder.add_rows()
        return builder.batch


cdef class BatchBuilder:
    """Builds the batch of one call to `hash`."""

    cdef ColumnHasher hasher
    cdef Fields fields
    cdef RowBlock row_block
    cdef Batch batch
    cdef dict cells
    cdef Cells labels, weights, tags
    cdef Buffer lines, word
    cdef KeptCells kept  # or None
    cdef LoggedCells logged  # likewise
    cdef list faults  # of rows that never became cells; the next is last
    cdef size_t next_fault_line

    def __cinit__(self, ColumnHasher hasher, chunk):
        self.hasher, self.fields = hasher, hasher.fields
        self.cells, self.lines = chunk.cells, chunk.lines
        for cells in (*chunk.cells.values(), *chunk.kept):
            if (<Cells?>cells).count * sizeof(uint32_t) != self.lines.size:
                raise ValueError("the columns differ in length")
        self.row_block = RowBlock(hasher.fields, chunk.cells, hasher.conventions)
        self.batch, self.word = Batch(), Buffer()
        self.batch.line_count, self.batch.byte_count = chunk.line_count, chunk.byte_count
        head = {role: chunk.cells[at] for role, at in hasher.head.items()}
        self.labels, self.weights, self.tags = map(head.get, ("label", "weight", "tag"))
        if hasher.action_words is not None:
            self.logged = LoggedCells(hasher.settings, hasher.action_words, head, hasher.mark)
        if chunk.kept:
            marks = [mark_of(hasher, at, chunk.cells.get(at)) for at in hasher.kept]
            self.kept = KeptCells(chunk.kept, hasher.kept_types, marks)
        self.faults = chunk.faults[::-1]
        self.add_faults(0)

    cdef int add_rows(self) except -1 nogil:
        cdef const uint32_t* lines = <uint32_t*>self.lines.data
        cdef size_t rows = self.lines.size // sizeof(uint32_t)
        cdef size_t features = rows * (self.fields.count + 1)  # with the constants
        self.batch.rows.room(rows * sizeof(Row))
        self.batch.spans.room(rows * self.fields.count * sizeof(Span))
        self.batch.hashes.room(features * sizeof(uint32_t))
        self.batch.values.room(features * sizeof(float))
        if self.kept is not None:
            self.batch.tags.room(self.batch.byte_count + rows * (1 + self.kept.count))  # a guess
        for index in range(rows):
            if index % BLOCK_ROWS == 0:
                self.row_block.read(index, min(rows - index, <size_t>BLOCK_ROWS), self.batch)
            if self.next_fault_line < lines[index]:
                self.add_faults(lines[index])
            self.add_row(index, lines[index])
        self.batch.missing_values = self.row_block.missing
        return self.add_faults(<size_t>-1)

    cdef inline int add_row(self, size_t index, uint32_t line) except -1 nogil:
        cdef Row* row = self.batch.open_row(line)
        cdef size_t at = 0
        if self.labels is not None and self.hasher.label_reader is not None:
            if not self.read_list(index, row):
                return 0
        elif self.labels is not None and not self.read_label(index, row):
            return self.reject_head(index, "label")
        if self.logged is not None and (faulty := self.logged.read(index, self.batch, row)):
            return self.reject_head(index, faulty)
        if self.weights is not None and not self.read_weight(index, row):
            return self.reject_head(index, "weight")
        if self.row_block.faulty[index % BLOCK_ROWS]:
            return self.reject(index, self.row_block.faulty[index % BLOCK_ROWS] - 1)
        if self.tags is not None:
            self.add_tag(trimmed_cell(self.tags.view, index))
        if self.kept is not None:
            self.kept.append(index, self.batch.tags)
        while at < self.fields.count:
            if self.fields.at(at).role == TEXT:
                self.add_words(self.fields.at(at), text_cell(self.row_block.view(at), index))
                at += 1
            else:
                at = self.add_run(at, index)
        self.batch.close_row(row)

    cdef inline size_t add_run(self, size_t start, size_t index) except 0 nogil:
        """Add the features up to the next column of text, and return that column's index."""
        cdef size_t stop = self.fields.at(start).run_end
        self.row_block.add_features(index, start, stop, self.batch)
        if self.hasher.keeps_names:
            for at in range(start, stop):
                if self.row_block.has_feature(index, at):
                    self.row_block.format_name(at, index)
                    self.add_name(self.fields.at(at), self.row_block.names)
        return stop

    cdef int add_name(self, const Field* field, Buffer name) except -1 nogil:
        self.batch.names.append(
            self.fields.names.data + field.name_start, field.feature_start - field.name_start
        )
        self.batch.names.append(name.data, name.size)
        return self.batch.end_name()

    cdef int add_words(self, const Field* field, Text text) except -1 nogil:
        cdef const uint8_t* at = next_word(text.start, text.start + text.size, self.word)
        cdef uint32_t hash, count = 0, seed = field.span.namespace
        while self.word.size:
            hash = hash_name(self.word.data, self.word.size, seed, self.fields.hashing)
            self.batch.add_feature(hash, 1)
            if self.hasher.keeps_names:
                self.add_name(field, self.word)
            count += 1
            at = next_word(at, text.start + text.size, self.word)
        return self.batch.add_span(seed, field.span.group, count)

    cdef inline Reading read_number(self, CellView view, size_t index, float* value) noexcept nogil:
        return number_cell(view, index, self.hasher.mark, value)

    cdef inline bint read_label(self, size_t index, Row* row) except -1 nogil:
        """Words come first, since finding that a word is no number takes longer."""
        if self.hasher.label_words is not None:
            word = category_cell(self.labels.view, index)
            if word.size == 0:  # but a model may have a class called NA
                word = trimmed_cell(self.labels.view, index)
            if self.take_word(self.hasher.label_words.bucket_for(word.start, word.size)[0], row):
                return True
        cdef Reading reading = self.read_number(self.labels.view, index, &row.label)
        if reading == MISSING:
            row.label = 0
            return True
        row.role = LABELLED
        if self.hasher.label_words is None:
            return reading == FINITE
        if reading == FINITE and (row.label == 0 or row.label == 1):
            if self.take_word(self.hasher.truth_numbers[<int>row.label], row):
                return True
        word = trimmed_cell(self.labels.view, index)
        self.batch.mark_unknown(row, word.start, word.size)
        return self.hasher.takes_any_label

    cdef inline bint take_word(self, int number, Row* row) noexcept nogil:
        """Label a row with the word of a number, unless that is 0. Return whether it did."""
        if number:
            row.role, row.label = LABELLED, number if self.hasher.has_classes else 2 * number - 3
        return number != 0

    cdef bint read_list(self, size_t index, Row* row) except -1 nogil:
        """Read a label through the task's reader, or else reject the row."""
        cdef Text cell = text_cell(self.labels.view, index)
        self.word.size = 0
        self.word.append(cell.start, cell.size)
        self.word.room(1)[0] = 0  # so that the next cell's digits do not run on
        cdef Word text = Word(self.word.data, cell.size)
        if fault := self.hasher.label_reader.read_cell(&text, self.batch, row):
            with gil:
                self.batch.reject(fault, self.hasher.head["label"] + 1, text.start, text.size)
        return not fault

    cdef inline bint read_weight(self, size_t index, Row* row) noexcept nogil:
        cdef Reading reading = self.read_number(self.weights.view, index, &row.weight)
        if reading == MISSING:
            row.weight = 1
        return reading == MISSING or (reading == FINITE and row.weight >= 0)

    cdef int add_tag(self, Text text) except -1 nogil:
        cdef uint8_t* tag = self.batch.tags.extend(text.size)
        for at in range(text.size):
            tag[at] = max(text.start[at], <uint8_t>c" ")  # a line end would put -p out of step

    cdef int reject_head(self, size_t index, const char* role) except -1 with gil:
        if (position := self.hasher.head.get(role.decode())) is not None:
            return self.reject(index, position)
        problem = b"the row has part of a logged label, but no column for --%s" % <bytes>role
        return self.batch.reject(DESCRIBED, 1, <char*>problem, len(problem))

    cdef int reject(self, size_t index, uint32_t position) except -1 with gil:
        cdef bytes problem = describe_cell(
            self.hasher.settings,
            self.hasher.columns[position],
            self.cells[position][index],
            self.hasher.conventions,
        ).encode(errors="replace")
        cdef Buffer token = Buffer(problem)
        if self.kept is not None:
            self.kept.append(index, token)
        return self.batch.reject(DESCRIBED, position + 1, token.data, token.size)

    cdef int add_faults(self, size_t before_line) except -1 with gil:
        cdef bytes problem
        while self.faults and self.faults[-1][0] < before_line:
            line, column, text = self.faults.pop()
            problem = text.encode()
            row = self.batch.open_row(line)
            if text is SAVE_LINE:
                row.role = SAVE_COMMAND
                self.batch.close_row(row)
            else:
                self.batch.reject(DESCRIBED, column, <char*>problem, len(problem))
        self.next_fault_line = self.faults[-1][0] if self.faults else <size_t>-1


cdef DecimalMark mark_of(ColumnHasher hasher, size_t position, Cells cells):
    """Whatever the file's texts have, there is a point in the numbers of a typed column, which
    Arrow writes, and in any label's words that are kept as numbers."""
    is_typed = cells is not None and cells.view.bounds == NULL
    is_worded = hasher.label_words is not None and hasher.head.get("label") == position
    return POINT if is_typed or is_worded else hasher.mark
