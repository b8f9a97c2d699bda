"""An *event* is an example of several lines: perhaps a shared one, then one for each action. Its
lines are parsed as any others, and then joined into a single row, as `core/lists.pxd` describes."""

from libc.math cimport NAN
from libc.stdint cimport UINT16_MAX, uint8_t

from vwlite.core.batch cimport (
    BAD, BAD_COST_LABEL, LABELLED, LATE_SHARED, LIST_GROUP, NO_ACTIONS, NO_FAULT, REPEATED_CLASS,
    SAVE_COMMAND, SECOND_LABEL, SOME_COSTS,
)
from vwlite.core.buffer cimport Buffer
from vwlite.core.kept_cells cimport QUOTED
from vwlite.core.lists cimport LABELS, LINES, add_logged, add_pair
from vwlite.core.row_copier cimport Cursor, copy_line, copy_names, extend, start_of
from vwlite.readers.tokens.labels cimport SHARED, has_repeats

from vwlite.readers.text.parser import TextParser


cdef class EventParser:
    """Wraps a TextParser. A line that gives no row, as a blank one does, ends an event."""

    cdef object parser
    cdef Joiner joiner

    def __init__(self, settings):
        self.parser, self.joiner = TextParser(settings), Joiner(settings)

    def parse(self, Buffer text not None):
        return self.joined(self.parser.parse(text))

    def parse_file(self, descriptor, start, stop):
        return self.joined(self.parser.parse_file(descriptor, start, stop))

    cdef Batch joined(self, Batch lines):
        cdef Batch out = Batch()
        cdef size_t start = 0, stop
        out.line_count, out.byte_count = lines.line_count, lines.byte_count
        out.missing_values, out.labels_as_tags = lines.missing_values, lines.labels_as_tags
        with nogil:
            out.spans.room(lines.spans.size + lines.rows.size // 4)
            out.hashes.room(lines.hashes.size + lines.rows.size // 8)
            out.values.room(lines.hashes.size + lines.rows.size // 8)
            while start < lines.size():
                first, stop = lines.row(start), start + 1
                while stop < lines.size() and follows(lines.row(stop), lines.row(stop - 1)):
                    stop += 1
                self.add(out, lines, first, stop - start)
                start = stop
        return out

    cdef int add(self, Batch out, Batch lines, const Row* first, size_t count) except -1 nogil:
        if first.role == SAVE_COMMAND:
            row = out.open_row(first.line)
            row.role = SAVE_COMMAND
            append_tag(out, lines, first)
            return out.close_row(row)
        cdef const Row* shared = first if first.role == SHARED else NULL
        cdef const Row* actions = first + 1 if shared else first
        self.joiner.join(out, first.line, lines, shared, lines, actions, first + count - actions)


cdef inline bint follows(const Row* row, const Row* before) noexcept nogil:
    return row.line == before.line + 1 and row.role != SAVE_COMMAND and before.role != SAVE_COMMAND


cdef inline int append_tag(Batch out, Batch source, const Row* row) except -1 nogil:
    return out.tags.append(source.tags.data + row.tag_start, row.tag_size)


cdef int append_each_tag(Batch out, Batch lines, const Row* actions, size_t count) except -1 nogil:
    """Keep each action's tag for -p, if any has one. No other event may sway that, or the row's
    fingerprint would depend on its batch."""
    cdef size_t size = 0
    for at in range(count):
        size += actions[at].tag_size
    if size == 0:
        return 0
    for at in range(count):
        cell = out.tags.extend(2)
        cell[0], cell[1] = 0, <uint8_t>QUOTED
        append_tag(out, lines, actions + at)


cdef class Joiner:
    def __init__(self, settings):
        self.has_costs = not settings.task.labels.is_logged
        self.keeps_names = settings.reads_names

    cdef Row* join(
        self, Batch out, uint64_t line, Batch context, const Row* shared, Batch lines,
        const Row* actions, size_t count,
    ) except NULL nogil:
        """Add an event's row, from any `shared` row of `context` and some rows of `lines`."""
        cdef Row* row = out.open_row(line)
        cdef Fault fault = NO_FAULT
        cdef size_t spans = 0, features = 0
        cdef Cursor cursor
        for at in range(count):
            if actions[at].role == BAD:
                return reject(out, <Fault>actions[at].fault, lines, actions + at)
            if actions[at].role == SHARED:
                return reject(out, LATE_SHARED, lines, actions + at)
        if count == 0:
            return reject(out, NO_ACTIONS, context, shared)
        if self.has_costs:
            faulty = self.add_costs(out, row, actions, count, &fault)
        else:
            faulty = self.add_logged_label(out, row, actions, count, &fault)
        if fault:
            return reject(out, fault, lines, faulty)

        add_pair(out, shared.span_count if shared else 0, shared != NULL, self.keeps_names)
        extend(out, 0, count, &cursor)
        for at in range(count):
            cursor.hash[at], cursor.value[at] = actions[at].span_count, 1
            spans, features = spans + actions[at].span_count, features + actions[at].feature_count
        for _ in range(count if self.keeps_names else 0):
            out.end_name()
        out.add_span(LINES, LIST_GROUP, count + 1)
        if shared:
            out.copy_row(context, shared, self.keeps_names)
            append_tag(out, context, shared)
        else:
            append_tag(out, lines, actions)
        extend(out, spans, features, &cursor)
        for at in range(count):
            copy_line(&cursor, start_of(lines, actions + at), actions + at)
        for at in range(count if self.keeps_names else 0):
            copy_names(out, lines, actions + at)
        if self.has_costs:
            append_each_tag(out, lines, actions, count)
        out.close_row(row)
        return row

    cdef const Row* add_logged_label(
        self, Batch out, Row* row, const Row* actions, size_t count, Fault* fault
    ) except? NULL nogil:
        """Return the line that is at fault, if one is."""
        cdef uint64_t note
        for at in range(count):
            action = actions + at
            if action.role == LABELLED and row.role == LABELLED:
                fault[0] = SECOND_LABEL
                return action
            if action.role == LABELLED:
                row.role, row.label = LABELLED, action.label
                note = 0
                if action.column and not at <= action.column <= at + 1:  # an id, not a position
                    note = action.line - row.line + 1
                add_logged(out, at, action.label, action.base, note, self.keeps_names)
        return NULL

    cdef const Row* add_costs(
        self, Batch out, Row* row, const Row* actions, size_t count, Fault* fault
    ) except? NULL nogil:
        row.role = actions.role
        for at in range(count):
            action = actions + at
            if not action.base or action.role != row.role:
                fault[0] = SOME_COSTS if action.base else BAD_COST_LABEL
                return action
            cost = action.label if row.role == LABELLED else <float>NAN
            add_pair(out, action.column, cost, self.keeps_names)
        out.add_span(LABELS, LIST_GROUP, count)
        fault[0] = REPEATED_CLASS if has_repeats(out, row.first_feature) else NO_FAULT
        return actions


cdef Row* reject(Batch out, Fault fault, Batch source, const Row* line) except NULL nogil:
    """Make the open row a bad one, for the fault of one of its lines."""
    cdef Row* row = out.row(out.size() - 1)
    cdef bint has_token = line.role == BAD
    token = source.tags.data + line.tag_start
    out.reject(fault, line.column if has_token else 1, token, line.tag_size if has_token else 0)
    row.lines_to_fault = min(line.line - row.line, <uint64_t>UINT16_MAX)
    return row
