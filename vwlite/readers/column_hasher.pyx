"""From the columns of a table to a batch. A row becomes what this VW line would:

    label weight 'tag |age age:31 |city city=oslo |visits visits=b5 |note some lower case words
"""

import os

cimport cython
from libc.math cimport fabsf, log, truncf
from libc.stdint cimport uint8_t, uint32_t
from libc.stdio cimport snprintf
from libc.string cimport memcpy, memset

from vwlite.core.batch cimport (
    DEFAULT_GROUP, DESCRIBED, LABELLED, NO_CLASS, Batch, Row, Span
)
from vwlite.core.buffer cimport Buffer
from vwlite.readers.cells cimport (
    Cells, CellView, Text, category_cell, number_cell, raw_cell, text_cell, trimmed_cell
)
from vwlite.readers.name_queue cimport NameQueue, hash_queued
from vwlite.readers.names cimport ALL, STRINGS, Hashing, hash_name
from vwlite.readers.numbers cimport FINITE, MISSING, Reading
from vwlite.readers.vocabulary cimport Vocabulary
from vwlite.readers.words cimport next_word

from vwlite.core import hashing
from vwlite.core.columns import FEATURE_ROLES
from vwlite.readers.cell_faults import describe_cell
from vwlite.readers.text_options import redefined_groups


cdef enum:
    TILE = 64  # rows that are hashed column by column, then laid out row by row, within the cache
    LONGEST_BUCKET = 16  # bytes

cdef enum Role:  # in the order of FEATURE_ROLES
    NUMERIC
    CATEGORICAL
    TEXT
    BUCKET

cdef struct Field:  # a column of features
    Role role
    uint32_t position  # in the table
    uint32_t seed
    uint32_t hash  # of its name
    uint8_t group
    uint32_t name_start  # in `names`, of `namespace^name=`
    uint32_t feature_start
    uint32_t name_end

cdef struct Feature:
    uint32_t hash
    float value  # 0 if there is none


@cython.final
cdef class ColumnHasher:
    """Holds only settings, so one serves any number of threads."""

    cdef object config
    cdef dict columns
    cdef Buffer fields, names
    cdef dict head  # the positions of the label, weight and tag
    cdef Hashing hashing
    cdef Vocabulary label_words
    cdef bint has_classes, keeps_names, decimal_comma

    def __init__(self, config, dict columns not None, bint decimal_comma):
        """`columns` are the schema's, in its order, by their positions in the table."""
        self.config, self.columns, self.decimal_comma = config, columns, decimal_comma
        self.hashing = ALL if config.hash == "all" else STRINGS
        self.has_classes, self.keeps_names = bool(config.oaa), config.wants_names
        if words := config.label_names or config.label_words:
            self.label_words = Vocabulary([os.fsencode(word) for word in words])
        self.fields, self.names, self.head = Buffer(), Buffer(), {}
        groups = redefined_groups(config.redefine)
        for position, column in columns.items():
            if column.role in FEATURE_ROLES:
                self.add_field(position, column, groups)
            else:
                self.head[column.role] = position

    cdef add_field(self, position, column, bytes groups):
        cdef Field field
        cdef bytes namespace = os.fsencode(column.namespace), name = os.fsencode(column.feature)
        field.role, field.position = FEATURE_ROLES.index(column.role), position
        field.seed = hashing.hash_namespace(namespace, self.config.hash_seed, self.hashing == ALL)
        field.hash = hashing.hash_name(name, field.seed, self.hashing == ALL)
        field.group = groups[namespace[0]] if namespace else DEFAULT_GROUP
        field.name_start = self.names.size
        self.names.add(namespace + b"^" if namespace else b"")
        field.feature_start = self.names.size
        self.names.add(name + b"=")
        field.name_end = self.names.size
        self.fields.append(&field, sizeof(field))

    def hash(self, piece):
        """A cell that contradicts its column makes its row a bad one."""
        cdef Job job = Job(self, piece)
        with nogil:
            job.add_rows()
        return job.batch


@cython.final
cdef class Job:
    """The scratch state of one call to `hash`."""

    cdef ColumnHasher hasher
    cdef Batch batch
    cdef dict cells
    cdef Cells labels, weights, tags
    cdef Buffer view_buffer
    cdef CellView* views  # of `cells`, one for each field
    cdef const Field* fields
    cdef size_t field_count
    cdef Buffer lines
    cdef list faults  # of rows that never became cells; the next is last
    cdef size_t next_fault_line
    cdef Buffer spelled
    cdef Buffer features  # of a tile, row by row
    cdef uint32_t faulty[TILE]  # the position, from 1, of a row's first bad cell
    cdef size_t missing

    def __cinit__(self, ColumnHasher hasher, piece):
        cdef size_t at
        self.hasher, self.cells, self.lines = hasher, piece.cells, piece.lines
        self.batch = Batch()
        self.batch.line_count, self.batch.byte_count = piece.line_count, piece.byte_count
        self.labels, self.weights, self.tags = [
            piece.cells.get(hasher.head.get(role)) for role in ("label", "weight", "tag")
        ]
        for cells in piece.cells.values():
            if (<Cells?>cells).count * sizeof(uint32_t) != self.lines.size:
                raise ValueError("the columns differ in length")
        self.fields = <Field*>hasher.fields.data
        self.field_count = hasher.fields.size // sizeof(Field)
        self.view_buffer, self.spelled, self.features = Buffer(), Buffer(), Buffer()
        self.views = <CellView*>self.view_buffer.room(self.field_count * sizeof(CellView))
        for at in range(self.field_count):
            self.views[at] = (<Cells>self.cells[self.fields[at].position]).view
        self.faults = piece.faults[::-1]
        self.add_faults(0)

    cdef int add_rows(self) except -1 nogil:
        cdef const uint32_t* lines = <uint32_t*>self.lines.data
        cdef size_t at, count, first = 0, rows = self.lines.size // sizeof(uint32_t)
        cdef Feature* tile = <Feature*>self.features.room(TILE * self.field_count * sizeof(Feature))
        self.batch.spans.room(rows * self.field_count * sizeof(Span))
        self.batch.hashes.room(rows * self.field_count * sizeof(uint32_t))
        self.batch.values.room(rows * self.field_count * sizeof(float))
        while first < rows:
            count = min(rows - first, <size_t>TILE)
            memset(self.faulty, 0, sizeof(self.faulty))
            for at in range(self.field_count):
                if self.fields[at].role == NUMERIC:
                    self.read_numbers(at, first, count, tile + at)
                elif self.fields[at].role != TEXT:
                    self.hash_categories(at, first, count, tile + at)
            for at in range(count):
                if self.next_fault_line < lines[first + at]:
                    self.add_faults(lines[first + at])
                self.add_row(first + at, lines[first + at], tile + at * self.field_count)
            first += count
        self.batch.missing_values = self.missing
        return self.add_faults(<size_t>-1)

    cdef inline bint take_number(self, size_t field, CellView view, size_t row, float* value) noexcept nogil:
        cdef Reading reading = number_cell(view, row, self.hasher.decimal_comma, value)
        if reading == FINITE:
            return True
        if reading == MISSING:
            self.missing += 1
        elif not self.faulty[row % TILE]:
            self.faulty[row % TILE] = self.fields[field].position + 1
        return False

    cdef void read_numbers(self, size_t field, size_t first, size_t count, Feature* out) noexcept nogil:
        cdef CellView view = self.views[field]
        cdef uint32_t hash = self.fields[field].hash
        cdef size_t row, stride = self.field_count
        cdef float value
        for row in range(first, first + count):
            out[0] = Feature(hash, value if self.take_number(field, view, row, &value) else 0)
            out += stride

    cdef int hash_categories(self, size_t field, size_t first, size_t count, Feature* out) except -1 nogil:
        cdef NameQueue queue
        cdef uint32_t[TILE] hashes
        cdef size_t at, stride = self.field_count
        self.spell(field, first, count, &queue)
        for at in range(count):
            hashes[at] = self.fields[field].seed
        hash_queued(&queue, self.spelled.data, &hashes[0] + count)
        for at in range(count):
            out[at * stride] = Feature(hashes[at], queue.sizes[at] > 0)
        return 0

    cdef int spell(self, size_t field, size_t first, size_t count, NameQueue* queue) except -1 nogil:
        """Fill `spelled` with `name=category` for some rows; with nothing for a missing value."""
        cdef Field column = self.fields[field]
        cdef CellView view = self.views[field]
        cdef const uint8_t* name = self.hasher.names.data + column.feature_start
        cdef size_t at, name_size = column.name_end - column.feature_start
        cdef size_t size = 0, room = count * (name_size + LONGEST_BUCKET)
        cdef uint8_t[2 * LONGEST_BUCKET] bucket
        cdef Text text
        cdef float value
        for at in range(count if column.role == CATEGORICAL else 0):
            room += raw_cell(view, first + at).size
        self.spelled.size = 0
        cdef uint8_t* out = self.spelled.room(room)
        for at in range(count):
            if column.role == CATEGORICAL:
                text = category_cell(view, first + at)
                if text.size == 0:
                    self.missing += 1
            elif self.take_number(field, view, first + at, &value):
                text = Text(&bucket[0], spell_bucket(value, <char*>bucket))
            else:
                text = Text(name, 0)
            copy_roughly(out + size, name, name_size)
            copy_roughly(out + size + name_size, text.start, text.size)
            queue.starts[at], queue.sizes[at] = size, name_size + text.size if text.size else 0
            size += name_size + text.size if text.size else 0
        replace_delimiters(out, size)
        queue.count, self.spelled.size = count, size
        return 0

    cdef inline int add_row(self, size_t index, uint32_t line, const Feature* features) except -1 nogil:
        cdef Row* row = self.batch.open_row(line)
        cdef size_t at = 0
        if self.labels is not None and not self.read_label(index, row):
            return self.reject_head(index, "label")
        if self.weights is not None and not self.read_weight(index, row):
            return self.reject_head(index, "weight")
        if self.faulty[index % TILE]:
            return self.reject(index, self.faulty[index % TILE] - 1)
        if self.tags is not None:
            self.add_tag(trimmed_cell(self.tags.view, index))
        while at < self.field_count:
            if self.fields[at].role == TEXT:
                self.add_words(self.fields + at, text_cell(self.views[at], index))
                at += 1
            else:
                at = self.add_run(at, index, features)
        self.batch.close_row(row)
        return 0

    cdef inline size_t add_run(self, size_t start, size_t index, const Feature* features) except 0 nogil:
        """The features up to the next column of text, whose place it gives."""
        cdef Span* spans = <Span*>self.batch.spans.room(self.field_count * sizeof(Span))
        cdef uint32_t* hashes = <uint32_t*>self.batch.hashes.room(self.field_count * sizeof(uint32_t))
        cdef float* values = <float*>self.batch.values.room(self.field_count * sizeof(float))
        cdef const Field* fields = self.fields
        cdef size_t at, stop = start, added = 0, field_count = self.field_count
        while stop < field_count and fields[stop].role != TEXT:
            spans[added] = Span(fields[stop].seed, 1, fields[stop].group)
            hashes[added], values[added] = features[stop].hash, features[stop].value
            added += features[stop].value != 0
            stop += 1
        self.batch.spans.size += added * sizeof(Span)
        self.batch.hashes.size += added * sizeof(uint32_t)
        self.batch.values.size += added * sizeof(float)
        for at in range(start, stop if self.hasher.keeps_names else start):
            if features[at].value != 0:
                self.name_feature(at, index)
        return stop

    cdef int name_feature(self, size_t at, size_t index) except -1 nogil:
        cdef const Field* field = self.fields + at
        cdef NameQueue queue
        self.spelled.size = 0
        if field.role == NUMERIC:
            self.spelled.append(
                self.hasher.names.data + field.feature_start, field.name_end - field.feature_start - 1
            )
        else:
            self.spell(at, index, 1, &queue)
        return self.add_name(field, self.spelled)

    cdef int add_name(self, const Field* field, Buffer name) except -1 nogil:
        self.batch.names.append(
            self.hasher.names.data + field.name_start, field.feature_start - field.name_start
        )
        self.batch.names.append(name.data, name.size)
        return self.batch.end_name()

    cdef int add_words(self, const Field* field, Text text) except -1 nogil:
        cdef const uint8_t* at = next_word(text.start, text.start + text.size, self.spelled)
        cdef uint32_t count = 0
        while self.spelled.size:
            self.batch.add_feature(
                hash_name(self.spelled.data, self.spelled.size, field.seed, self.hasher.hashing), 1
            )
            if self.hasher.keeps_names:
                self.add_name(field, self.spelled)
            count += 1
            at = next_word(at, text.start + text.size, self.spelled)
        return self.batch.add_span(field.seed, field.group, count)

    cdef inline bint read_label(self, size_t index, Row* row) noexcept nogil:
        cdef Reading reading = number_cell(self.labels.view, index, self.hasher.decimal_comma, &row.label)
        cdef Text word
        if reading == MISSING:
            row.label = 0
            return True
        row.role = LABELLED
        if self.hasher.label_words is None:
            return reading == FINITE
        word = category_cell(self.labels.view, index)
        cdef int number = self.hasher.label_words.bucket_for(word.start, word.size)[0]
        if not self.hasher.has_classes:
            row.label = 2 * number - 3
            return number != 0
        row.label = number if number else NO_CLASS  # perhaps a placeholder, which -t passes over
        return number != 0 or reading == FINITE

    cdef inline bint read_weight(self, size_t index, Row* row) noexcept nogil:
        cdef Reading reading = number_cell(self.weights.view, index, self.hasher.decimal_comma, &row.weight)
        if reading == MISSING:
            row.weight = 1
        return reading == MISSING or (reading == FINITE and row.weight >= 0)

    cdef int add_tag(self, Text text) except -1 nogil:
        cdef uint8_t* tag = self.batch.tags.extend(text.size)
        cdef uint32_t at
        for at in range(text.size):
            tag[at] = max(text.start[at], <uint8_t>c" ")  # a line end would put -p out of step
        return 0

    cdef int reject_head(self, size_t index, const char* role) except -1 with gil:
        return self.reject(index, self.hasher.head[role.decode()])

    cdef int reject(self, size_t index, uint32_t position) except -1 with gil:
        cdef bytes problem = describe_cell(
            self.hasher.config,
            self.hasher.columns[position],
            self.cells[position][index],
            self.hasher.decimal_comma,
        ).encode(errors="replace")
        return self.batch.reject(DESCRIBED, position + 1, <char*>problem, len(problem))

    cdef int add_faults(self, size_t before_line) except -1 with gil:
        cdef bytes problem
        while self.faults and self.faults[-1][0] < before_line:
            line, column, text = self.faults.pop()
            problem = text.encode()
            self.batch.open_row(line)
            self.batch.reject(DESCRIBED, column, <char*>problem, len(problem))
        self.next_fault_line = self.faults[-1][0] if self.faults else <size_t>-1
        return 0


cdef inline void copy_roughly(uint8_t* target, const uint8_t* source, size_t size) noexcept nogil:
    """Touches up to 16 bytes past both ends, and so saves a call for all but long text."""
    if size <= 16:
        memcpy(target, source, 16)
    else:
        memcpy(target, source, size)


cdef inline void replace_delimiters(uint8_t* text, size_t size) noexcept nogil:
    """Those bytes that would end a feature's name in a VW line become `_`."""
    cdef size_t at
    cdef uint8_t byte
    for at in range(size):
        byte = text[at]
        text[at] = c"_" if (byte <= c" ") | (byte == c":") | (byte == c"|") else byte


cdef inline int spell_bucket(float value, char* out) noexcept nogil:
    """The value itself up to 2; above that, `b` and floor(ln(value)²)."""
    cdef int number, size = 0, power = 1
    if value > 2:
        number, out[0], size = <int>(log(value) * log(value)), c"b", 1
    elif value == truncf(value) and value > -1e9:
        number, out[0], size = <int>fabsf(value), c"-", value < 0
    else:
        return snprintf(out, LONGEST_BUCKET, b"%g", <double>value)
    while power <= number // 10:
        power *= 10
    while power:
        out[size] = c"0" + number // power % 10
        size, power = size + 1, power // 10
    return size
