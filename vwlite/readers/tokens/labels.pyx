"""Labels that are more than a number. Every format hands its text to one of these readers."""

from libc.math cimport INFINITY, NAN, isnan
from libc.stdint cimport uint64_t
from libc.stdlib cimport qsort
from libc.string cimport memchr, memcmp, memcpy

from vwlite.core.batch cimport (
    BAD_ACTION, BAD_CLASS_LIST, BAD_COST, BAD_COST_LABEL, BAD_LOGGED_LABEL, BAD_PROBABILITY,
    BAD_SHARED, LABELLED, LIST_GROUP, NO_CLASS, NO_FAULT, REPEATED_CLASS, SOME_COSTS,
    UNKNOWN_CLASS, UNLABELLED,
)
from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport load_u32, load_u64
from vwlite.core.lists cimport LABELS, add_logged, add_pair
from vwlite.readers.tokens.class_lists cimport Items, items_of, next_item
from vwlite.readers.tokens.json cimport Token
from vwlite.readers.tokens.names cimport STRINGS, hash_name
from vwlite.readers.tokens.numbers cimport FINITE, read_number, take_digits

from vwlite.registry import load


def label_reader(settings):
    """Return the reader that the task needs, or None if its labels are plain."""
    path = settings.task.labels.reader
    return load(path)(settings) if path else None


cdef class LabelReader:
    """Adds a label to an open row that has no feature yet, as `core/lists.pxd` describes."""

    def __init__(self, settings):
        self.keeps_names = settings.reads_names
        self.least = settings.class_indexing == 1
        self.greatest = settings.classes - (settings.class_indexing == 0)
        self.names = Vocabulary(settings.label_names) if settings.label_names else None

    cdef Fault read(self, Word* text, Batch batch, Row* row) except? SECOND_LABEL nogil:
        """Read a whole label. At a fault, `text` becomes the part that is to blame."""
        cdef Word rest = text[0]
        while next_word(&rest, text):
            if fault := self.add(text, batch, row):
                return fault
        return self.close(batch, row)

    cdef Fault read_cell(self, Word* text, Batch batch, Row* row) except? SECOND_LABEL nogil:
        """Read a label as a table may hold it, from a copy that may be rewritten."""
        return self.read(text, batch, row)

    cdef Fault add(self, Word* word, Batch batch, Row* row) except? SECOND_LABEL nogil:
        """Add one word of a label."""
        return NO_FAULT

    cdef Fault close(self, Batch batch, Row* row) except? SECOND_LABEL nogil:
        return NO_FAULT

    cdef bint read_class(self, Word word, uint32_t* found) noexcept nogil:
        cdef uint64_t number = 0
        if self.names is not None:
            found[0] = self.names.bucket_for(word.start, word.size)[0]
            return found[0] != 0
        is_number = <bint>(0 < word.size < 10 and take_digits(word.start, &number) == word.size)
        found[0] = number
        return is_number and self.least <= number <= self.greatest


cdef class LoggedAction(LabelReader):
    """Reads `action:cost:probability`, for a line that stands for the actions 1 to K."""

    cdef Fault add(self, Word* word, Batch batch, Row* row) except? SECOND_LABEL nogil:
        cdef Word action
        cdef uint32_t number
        cdef float probability
        if row.role != UNLABELLED:
            return SECOND_LABEL
        if fault := read_logged(word[0], &action, &row.label, &probability):
            return fault
        if not self.read_class(action, &number):
            return BAD_ACTION
        row.role = LABELLED
        add_logged(batch, number - 1, row.label, probability, 0, self.keeps_names)
        return NO_FAULT


cdef class LineLabel(LabelReader):
    """Reads one line of an example that has several, for `readers/text/events.pyx` to join."""

    def __init__(self, settings):
        super().__init__(settings)
        self.reads_one_line = True

    cdef Fault add(self, Word* word, Batch batch, Row* row) except? SECOND_LABEL nogil:
        if row.role != UNLABELLED or row.base:
            return BAD_SHARED if row.role == SHARED else SECOND_LABEL
        if word.size < 6 or (load_u64(word.start) | 0x202020202020ull) << 16 != shared_word() << 16:
            return self.add_action(word[0], row)
        row.role = SHARED
        return NO_FAULT if word.size == 6 and not memcmp(word.start, b"shared", 6) else BAD_SHARED

    cdef Fault add_action(self, Word word, Row* row) noexcept nogil:
        return NO_FAULT


cdef inline uint64_t shared_word() noexcept nogil:
    return load_u64(<const uint8_t*>b"shared  ")


cdef class LoggedLine(LineLabel):
    """Reads `id:cost:probability` into the row's column, label and base."""

    cdef Fault add_action(self, Word word, Row* row) noexcept nogil:
        cdef Word action
        if fault := read_logged(word, &action, &row.label, &row.base):
            return fault
        row.role, row.column = LABELLED, hash_name(action.start, action.size, 0, STRINGS)
        return NO_FAULT


cdef class CostLine(LineLabel):
    """Reads `class:cost` or `class` into the row's column and label, and sets its base to 1."""

    cdef Fault add_action(self, Word word, Row* row) noexcept nogil:
        cdef Word name
        if fault := read_cost(word, &name, &row.label):
            return fault
        row.role = UNLABELLED if isnan(row.label) else LABELLED
        row.column, row.base = hash_name(name.start, name.size, 0, STRINGS), 1
        return NO_FAULT


cdef class CostList(LabelReader):
    """Reads `class:cost class:cost ...`, or bare classes. The row's label is the cheapest class."""

    cdef Fault add(self, Word* word, Batch batch, Row* row) except? SECOND_LABEL nogil:
        cdef Word name
        cdef uint32_t number
        cdef float cost
        if fault := read_cost(word[0], &name, &cost):
            return fault
        if not self.read_class(name, &number):
            return UNKNOWN_CLASS
        if batch.feature_count() > row.first_feature and isnan(cost) != (row.role == UNLABELLED):
            return SOME_COSTS
        row.role = UNLABELLED if isnan(cost) else LABELLED
        add_pair(batch, number, cost, self.keeps_names)
        return NO_FAULT

    cdef Fault close(self, Batch batch, Row* row) except? SECOND_LABEL nogil:
        cdef float least = INFINITY
        for at in range(row.first_feature, batch.feature_count()):
            if (<float*>batch.values.data)[at] < least:
                least = (<float*>batch.values.data)[at]
                row.label = (<uint32_t*>batch.hashes.data)[at]
        batch.add_span(LABELS, LIST_GROUP, batch.feature_count() - row.first_feature)
        return REPEATED_CLASS if has_repeats(batch, row.first_feature) else NO_FAULT


cdef class ClassList(LabelReader):
    """Reads classes from 0, joined by commas. It lists their positions, rising and each once."""

    cdef bint takes_any_label

    def __init__(self, settings):
        super().__init__(settings)
        self.takes_any_label = settings.testonly

    cdef Fault read(self, Word* text, Batch batch, Row* row) except? SECOND_LABEL nogil:
        cdef Word rest = text[0], whole, other
        if not next_word(&rest, &whole):
            return NO_FAULT
        if next_word(&rest, &other) or whole.start[whole.size - 1] == c",":
            return BAD_CLASS_LIST
        while whole.size:
            text[0] = take_until(&whole, c",")
            if fault := self.add(text, batch, row):
                return fault
        return self.close(batch, row)

    cdef Fault read_cell(self, Word* text, Batch batch, Row* row) except? SECOND_LABEL nogil:
        cdef Items items = items_of(<uint8_t*>text.start, text.size, self.names is None)
        cdef Token item
        if items.is_list:  # even `[]`, which says that the row has no class
            row.role = LABELLED
        while next_item(&items, &item):
            text[0] = Word(item.start, item.size)
            if fault := self.add(text, batch, row):
                return fault
        return self.close(batch, row)

    cdef Fault add(self, Word* word, Batch batch, Row* row) except? SECOND_LABEL nogil:
        cdef uint32_t number
        if self.read_class(word[0], &number):
            add_pair(batch, number - (self.names is not None), 1, self.keeps_names)
        elif self.takes_any_label:
            batch.mark_unknown(row, word.start, word.size)
        else:
            return UNKNOWN_CLASS
        return NO_FAULT

    cdef Fault close(self, Batch batch, Row* row) except? SECOND_LABEL nogil:
        if row.label == NO_CLASS:  # the loss on only the known classes would flatter the model
            batch.drop_features(row.first_feature)
            return NO_FAULT
        cdef uint32_t* classes = <uint32_t*>batch.hashes.data + row.first_feature
        cdef size_t kept = 0, count = batch.feature_count() - row.first_feature
        if count:
            qsort(classes, count, sizeof(uint32_t), compare)
            row.role, row.label = LABELLED, classes[0]
        for at in range(count):
            classes[kept] = classes[at]
            kept += kept == 0 or classes[kept] != classes[kept - 1]
        batch.drop_features(row.first_feature + kept)
        batch.add_span(LABELS, LIST_GROUP, kept)
        return NO_FAULT


def listed_words(str cell not None):
    """Return the classes that a table's cell lists by name."""
    cdef Buffer text = Buffer(cell.encode())
    text.room(1)[0] = 0
    cdef Items items = items_of(text.data, text.size, False)
    cdef Token item
    found = []
    while next_item(&items, &item):
        found.append(item.start[:item.size].decode())
    return found


cdef inline bint next_word(Word* rest, Word* word) noexcept nogil:
    cdef size_t size = 0
    while rest.size and rest.start[0] <= c" ":
        rest[0] = Word(rest.start + 1, rest.size - 1)
    while size < rest.size and rest.start[size] > c" ":
        size += 1
    if size:
        word[0], rest[0] = Word(rest.start, size), Word(rest.start + size, rest.size - size)
    return size


cdef inline Word take_until(Word* rest, uint8_t separator) noexcept nogil:
    """Take the text up to a separator, or all of it, and pass over that separator."""
    cdef const uint8_t* end = <const uint8_t*>memchr(rest.start, separator, rest.size)
    cdef Word taken = Word(rest.start, end - rest.start if end else rest.size)
    cdef size_t passed = taken.size + (end != NULL)
    rest[0] = Word(rest.start + passed, rest.size - passed)
    return taken


cdef inline bint read_finite(Word word, float* number) noexcept nogil:
    return word.size and read_number(word.start, word.size, number) == FINITE


cdef Fault read_logged(Word word, Word* action, float* cost, float* probability) noexcept nogil:
    cdef size_t size = word.size
    action[0] = take_until(&word, c":")
    if action.size == size:
        return BAD_LOGGED_LABEL
    if not read_finite(take_until(&word, c":"), cost):
        return BAD_COST
    if not (read_finite(word, probability) and 0 < probability[0] <= 1):
        return BAD_PROBABILITY
    return NO_FAULT


cdef Fault read_cost(Word word, Word* name, float* cost) noexcept nogil:
    cdef size_t size = word.size
    name[0], cost[0] = take_until(&word, c":"), NAN
    if name.size == 0 or memchr(word.start, c":", word.size):
        return BAD_COST_LABEL
    return NO_FAULT if name.size == size or read_finite(word, cost) else BAD_COST


cdef int compare(const void* first, const void* second) noexcept nogil:
    return <int>(load_u32(first) > load_u32(second)) - <int>(load_u32(first) < load_u32(second))


cdef bint has_repeats(Batch batch, size_t first) except -1 nogil:
    """Return whether any two of the batch's hashes are equal, from one of them on."""
    cdef size_t count = batch.feature_count() - first, rises = 1
    cdef uint32_t* copy = <uint32_t*>batch.hashes.room(count * sizeof(uint32_t))
    memcpy(copy, copy - count, count * sizeof(uint32_t))
    for at in range(1, count):
        rises += copy[at - 1] < copy[at]
    if rises < count:
        qsort(copy, count, sizeof(uint32_t), compare)
        for at in range(1, count):
            if copy[at - 1] == copy[at]:
                return True
    return False
