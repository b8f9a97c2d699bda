"""The parsers of --json and --dsjson: a record's labels, tag and actions, around its features."""

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memchr, memcmp, memset, strlen

from vwlite.core.batch cimport BAD, DEFAULT_GROUP, DESCRIBED, Batch, Fault, Row
from vwlite.core.buffer cimport Buffer
from vwlite.readers.json.features cimport Features, Namespace
from vwlite.readers.text.events cimport Joiner
from vwlite.readers.text.head cimport MOST_WORDS, Words, read_head
from vwlite.readers.text.lines cimport Cursor, LineParser
from vwlite.readers.tokens cimport json
from vwlite.readers.tokens.json cimport Json, Kind, Token
from vwlite.readers.tokens.numbers cimport FINITE, read_number

from vwlite.core.hashing import hash_namespace


cdef enum:  # the fields of a label, in the order of FIELD_NAMES
    LABEL, WEIGHT, INITIAL, ACTION, COST, PROBABILITY, FIELD_COUNT

cdef enum:
    MOST_RESERVED = 1 << 12  # records

cdef const char* FIELD_NAMES = b"label\0weight\0initial\0action\0cost\0probability"


cdef struct Head:  # of a record or an action. A token that it lacks has no start.
    Token fields[FIELD_COUNT]
    Token tag


cdef class JsonParser(LineParser):
    cdef object settings
    cdef bint has_context  # the features are in the member `c`

    def __init__(self, settings):
        super().__init__(settings)
        self.settings = settings

    cdef int parse_lines(
        self, Buffer text, size_t start, size_t stop, Batch batch, Buffer scratch
    ) except -1 nogil:
        with gil:
            Record(self).read_lines(text.data + start, text.data + stop, batch, scratch)


cdef class DsjsonParser(JsonParser):
    def __init__(self, settings):
        super().__init__(settings)
        self.has_context = True


cdef inline bint is_word(Token token, const char* word) noexcept nogil:
    return token.size == strlen(word) and not memcmp(token.start, word, token.size)


cdef int field_of(Token name) noexcept nogil:
    """Return the field that a name stands for, in any case, or else -1."""
    cdef const char* known = FIELD_NAMES
    for field in range(FIELD_COUNT):
        size, same = strlen(known), <size_t>0
        while same < min(size, name.size) and name.start[same] | 0x20 == known[same]:
            same += 1
        if same == size == name.size:
            return field
        known += size + 1
    return -1


cdef class Record(Features):
    """This is the scratch state for reading one record after another."""

    cdef JsonParser parser
    cdef Joiner joiner  # or None, if the task takes no actions
    cdef Batch shared, actions  # a row for the record's own features, and one for each action
    cdef Namespace default
    cdef Buffer label_text
    cdef Head own, of_action
    cdef Head* head  # the one of those that is being read
    cdef float label_index, drop_chance
    cdef bint has_index, is_skipped, has_features

    def __init__(self, JsonParser parser not None):
        super().__init__(settings := parser.settings)
        self.parser = parser
        self.joiner = Joiner(settings) if settings.task.is_multiline else None
        seed = hash_namespace(b" ", settings.hash_seed, settings.hash == "all")
        self.default = Namespace(Token(NULL, 0), seed, DEFAULT_GROUP)
        self.shared, self.actions, self.label_text = Batch(), Batch(), Buffer()

    cdef int read_lines(
        self, const uint8_t* line, const uint8_t* stop, Batch out, Buffer decoded
    ) except -1:
        with nogil:
            while line < stop:
                end = <uint8_t*>memchr(line, c"\n", stop - line) + 1
                line += 3 * <int>(memcmp(line, b"\xef\xbb\xbf", 3) == 0)
                out.line_count += 1
                self.json = Json(line, decoded.room(end - line), NULL)
                if json.peek(&self.json) != c"\n":
                    self.read(line, out)
                if out.line_count == 1:  # the others are likely alike
                    out.reserve(min(out.byte_count // (end - line) * 9 // 8, <size_t>MOST_RESERVED))
                line = end

    cdef int read(self, const uint8_t* line, Batch out) except -1 nogil:
        self.start(out)
        if json.open_record(&self.json):
            if self.parser.has_context:
                self.read_event()
            else:
                self.read_object(self.shared, &self.default, 0)
        self.shared.close_row(self.shared.row(0))
        if json.close_record(&self.json):
            if self.is_skipped or not self.has_features:
                out.skipped_records += 1
                return 0
            if self.add_row(out):
                return 0
        out.open_row(out.line_count)
        problem = self.json.problem
        return out.reject(DESCRIBED, self.json.at - line + 1, problem, strlen(problem))

    cdef int start(self, Batch out) except -1 nogil:
        if self.shared.size():
            self.shared.drop_rows(0)
        if self.actions.size():
            self.actions.drop_rows(0)
        self.shared.open_row(out.line_count)
        memset(&self.own, 0, sizeof(Head))
        self.head, self.drop_chance = &self.own, 0
        self.has_index = self.is_skipped = False
        self.has_features = not self.parser.has_context

    cdef int read_event(self) except -1 nogil:
        cdef Token key, value
        cdef bint is_first = True
        while json.next_member(&self.json, &is_first, &key):
            if key.start[0] == c"_" and self.read_label_member(key):
                continue
            kind = json.read_value(&self.json, &value)
            if is_word(key, b"c") and kind == json.OBJECT:
                self.has_features = self.read_object(self.shared, &self.default, 1)
            elif is_word(key, b"c"):
                json.fail(&self.json, b"`c` must be an object")
            elif is_word(key, b"pdrop"):
                if not (as_number(kind, value, &self.drop_chance) and 0 <= self.drop_chance < 1):
                    json.fail(&self.json, b"`pdrop` must be a number from 0 up to 1")
            else:
                self.is_skipped |= kind == json.TRUE_VALUE and is_word(key, b"_skipLearn")
                json.skip_rest(&self.json, kind, 1)

    cdef bint read_special(
        self, Batch out, Token key, const Namespace* namespace, int depth
    ) except -1 nogil:
        cdef Token value
        if self.read_label_member(key):
            return True
        kind = json.read_value(&self.json, &value)
        if is_word(key, b"_multi"):
            return self.read_actions(kind, depth)
        if is_word(key, b"_text") and kind == json.STRING:
            self.add_words(out, value, namespace)
        elif is_word(key, b"_tag") and kind == json.STRING:
            self.head.tag = value
        elif is_word(key, b"_text") or is_word(key, b"_tag"):
            json.fail(&self.json, b"`_text` and `_tag` must be strings")
        return json.skip_rest(&self.json, kind, depth)

    cdef bint read_label_member(self, Token key) noexcept nogil:
        """Read the member's value and return True, if the key belongs to a label."""
        cdef Token value, name
        cdef bint is_first = True
        if (
            is_word(key, b"_slots") or is_word(key, b"_outcomes") or is_word(key, b"_label_ca")
            or is_word(key, b"_graph") or is_word(key, b"__aid")
        ):
            return not json.fail(&self.json, FOREIGN_KEY)
        if key.size < 6 or memcmp(key.start, b"_label", 6):
            return False
        if is_word(key, b"_labelIndex"):
            kind = json.read_value(&self.json, &value)
            self.has_index = as_number(kind, value, &self.label_index)
            if not self.has_index:
                json.fail(&self.json, b"`_labelIndex` must be a number")
        elif key.size > 6:
            name = Token(key.start + 7, key.size - 7)
            self.read_field(field_of(name) if key.start[6] == c"_" else -1)
        elif json.take(&self.json, c"{"):
            while json.next_member(&self.json, &is_first, &name):
                self.read_field(field_of(name))
        else:
            self.read_field(LABEL)
        return True

    cdef bint read_field(self, int field) noexcept nogil:
        cdef Token value
        if field < 0:
            return json.fail(&self.json, UNKNOWN_FIELD)
        kind = json.read_value(&self.json, &value)
        if kind == json.STRING or kind == json.NUMBER:
            self.head.fields[field] = value
        elif kind != json.NULL_VALUE:
            return json.fail(&self.json, b"a label must be a number or a string")
        return True

    cdef bint read_actions(self, Kind kind, int depth) except -1 nogil:
        cdef Token value
        cdef bint is_first = True
        if self.joiner is None:
            return json.fail(&self.json, b"`_multi` needs a task such as --cb_explore_adf")
        if kind != json.ARRAY or self.head != &self.own:
            return json.fail(&self.json, b"`_multi` must be an array, and not within an action")
        self.head = &self.of_action
        while json.has_more(&self.json, &is_first, c"]"):
            if json.read_value(&self.json, &value) != json.OBJECT:
                json.fail(&self.json, b"each action in `_multi` must be an object")
                break
            memset(self.head, 0, sizeof(Head))
            row = self.actions.open_row(self.shared.row(0).line)
            self.read_object(self.actions, &self.default, depth + 1)
            append_tag(self.head.tag, self.actions)
            self.actions.close_row(row)
            self.label(self.head, self.actions, row)
        self.head = &self.own
        return True

    cdef bint add_row(self, Batch out) except -1 nogil:
        """Add the record's row, which may be a bad one. Return False at a problem of its own."""
        cdef Row* shared = self.shared.row(0)
        cdef Row* row
        cdef size_t count = self.actions.size()
        if self.joiner is None:
            row = out.open_row(out.line_count)
            if not self.label(&self.own, out, row):
                return True
            out.copy_row(self.shared, shared, self.keeps_names)
            append_tag(self.own.tag, out)
            out.close_row(row)
        else:
            if has_label(&self.own) and count:
                if not self.has_index:
                    return json.fail(&self.json, b"a label beside `_multi` needs `_labelIndex`")
                if not (0 <= self.label_index < count and self.label_index % 1 == 0):
                    return json.fail(&self.json, b"`_labelIndex` is past `_multi`; count from 0")
                self.own.fields[ACTION] = Token(NULL, 0)
                self.label(&self.own, self.actions, self.actions.row(<size_t>self.label_index))
            append_tag(self.own.tag, self.shared)
            shared.tag_size = self.own.tag.size
            actions = <Row*>self.actions.rows.data
            row = self.joiner.join(
                out, shared.line, self.shared, shared, self.actions, actions, count
            )
        row.weight /= 1 - self.drop_chance
        return True

    cdef bint label(self, const Head* head, Batch batch, Row* row) except -1 nogil:
        """Read a label as VW text would have it, or make the row a bad one."""
        cdef Cursor cursor
        cdef Words words
        cdef bint is_read
        if not has_label(head):
            return True
        self.spell_label(head)
        cursor.text, size = self.label_text.data, <uint32_t>self.label_text.size - 1
        if self.parser.labels is not None:
            is_read = self.parser.read_list(&cursor, 0, size, batch, row)
        else:
            split_words(cursor.text, size, &words)
            is_read = read_head(self.parser, &cursor, &words, size + 1, batch, row)
        if not is_read:
            token, size = cursor.text + cursor.fault_start, cursor.fault_end - cursor.fault_start
            blame(batch, row, cursor.fault, token, size)
        return is_read

    cdef int spell_label(self, const Head* head) except -1 nogil:
        """Write `label weight initial`, or else `action:cost:probability`."""
        cdef const Token* fields = head.fields
        cdef bint is_logged = fields[LABEL].start == NULL
        self.label_text.size = 0
        for field in range(ACTION if is_logged else LABEL, FIELD_COUNT if is_logged else ACTION):
            self.label_text.append(fields[field].start, fields[field].size)
            if fields[field].start == NULL and field == ACTION:
                self.label_text.append(b"0", 1)
            if fields[field].start == NULL and field == WEIGHT and fields[INITIAL].start:
                self.label_text.append(b"1", 1)
            self.label_text.append(b":" if is_logged and field < PROBABILITY else b" ", 1)


cdef const char* FOREIGN_KEY = (
    b"`_slots`, `_outcomes`, `_label_ca`, `_graph` and `__aid` are for learners that vwlite lacks"
)
cdef const char* UNKNOWN_FIELD = (
    b"a label's field must be Label, Weight, Initial, Action, Cost or Probability"
)


cdef inline bint has_label(const Head* head) noexcept nogil:
    return head.fields[LABEL].start or head.fields[COST].start or head.fields[PROBABILITY].start


cdef inline bint as_number(Kind kind, Token token, float* number) noexcept nogil:
    return kind == json.NUMBER and read_number(token.start, token.size, number) == FINITE


cdef int append_tag(Token tag, Batch batch) except -1 nogil:
    cdef uint8_t* copy = batch.tags.extend(tag.size)
    for at in range(tag.size):
        copy[at] = max(tag.start[at], <uint8_t>c" ")  # a line end would put -p out of step


cdef void split_words(const uint8_t* text, uint32_t size, Words* words) noexcept nogil:
    cdef uint32_t start = 0
    words.count = 0
    for at in range(size + 1):
        if text[at] <= c" ":
            if at > start and words.count <= MOST_WORDS:
                words.starts[words.count], words.ends[words.count] = start, at
                words.count += 1
            start = at + 1


cdef int blame(
    Batch batch, Row* row, Fault fault, const uint8_t* token, size_t size
) except -1 nogil:
    """Make a row a bad one. One that is not the last keeps its features, which nothing reads."""
    if row == batch.row(batch.size() - 1):
        return batch.reject(fault, 1, token, size)
    row.role, row.fault, row.column = BAD, fault, 1
    row.tag_start, row.tag_size = batch.tags.size, size
    batch.tags.append(token, size)
