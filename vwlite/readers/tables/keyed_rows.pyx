"""Rows whose cells come by key, as JSON objects or as dicts, laid out as a CSV file's are."""

from cpython.object cimport Py_TYPE
from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memchr, memcpy, memset, strncmp

from vwlite.core.buffer cimport Buffer
from vwlite.core.cell_view cimport CellView
from vwlite.readers.tables.cells cimport BARE_MARK, Cells, plain_spaces
from vwlite.readers.tables.json_arrays cimport read_flat_array
from vwlite.readers.tables.keys cimport NO_COLUMN, KeyList, Keys
from vwlite.readers.tokens cimport json
from vwlite.readers.tokens.json cimport Json, Kind, Token

from vwlite.callbacks import list_names
from vwlite.readers.tables.list_values import BARE_VALUE, TRUTHS, json_text, list_text
from vwlite.readers.tables.row_objects import as_dict
from vwlite.readers.tables.table import SAVE_LINE, USES_OF_LISTS
from vwlite.readers.tables.values import MISSING_TEXTS, text_by_value, text_of


cpdef enum:  # the uses of a column, which can be combined; with none, it may hold anything
    OPTIONAL = 1
    NEEDED = 2  # a row without its key is a bad one
    TAKES_LISTS = 4  # this and the next are as in ReadAs
    BY_VALUE = 8
    KEPT = 16  # by --with_columns


cdef bytes NESTED_PROBLEM = (
    "the column {} holds a list or an object; give each row as an object of its own, or leave the "
    f"column out with --drop; {USES_OF_LISTS}"
).encode()
cdef const char* NESTED = NESTED_PROBLEM
cdef const char* COUNTS_FROM_ZERO = (
    b"the row has the key 0, but the model's table had no header, so its columns are numbered "
    b"from 1; add 1 to each key"
)


cdef struct Member:
    Token token
    Kind kind  # INVALID if the row lacks it


cdef class KeyedRows:
    """The attributes are as those of the CSV splitter's Records."""

    cdef readonly size_t size
    cdef readonly uint32_t line_count
    cdef readonly Buffer lines
    cdef readonly list faults
    cdef Buffer content, bounds
    cdef Keys keys
    cdef Buffer uses, were_absent  # a byte for each column
    cdef size_t width
    cdef Buffer members  # of the row at hand, by position

    def __init__(self, Keys keys not None, bytes uses not None):
        self.keys, self.uses, self.width = keys, Buffer(uses), len(keys.header)
        if <size_t>len(uses) != self.width:
            raise ValueError("there must be a use for each column")
        self.lines, self.faults = Buffer(), []
        self.content, self.bounds = Buffer(), Buffer(sizeof(uint32_t))
        self.members, self.were_absent = Buffer(self.width * sizeof(Member)), Buffer(self.width)

    def __len__(self):
        return self.lines.size // sizeof(uint32_t)

    @property
    def absent(self):
        """Return the positions of the columns that some row lacked."""
        return {at for at in range(self.width) if self.were_absent.data[at]}

    def columns(self, positions):
        cdef Cells cells
        cdef size_t position
        columns = {}
        for position in positions:
            if position >= self.width:
                raise IndexError(position)
            columns[position] = cells = Cells.__new__(Cells)
            cells.count, cells.content, cells.bounds = len(self), self.content, self.bounds
            cells.view = CellView(
                self.content.data, <uint32_t*>self.bounds.data + position, self.width, 1
            )
        return columns

    cdef inline void open_row(self) noexcept nogil:
        memset(self.members.data, 0, self.members.size)
        self.line_count += 1

    cdef inline uint8_t use_of(self, int position) noexcept nogil:
        return self.uses.data[position] if position >= 0 else 0

    cdef inline bint add_member(self, int position, Token token, Kind kind) except -1 nogil:
        """Return False if that makes the row a bad one."""
        if position < 0:
            return position == NO_COLUMN or self.add_fault(0, COUNTS_FROM_ZERO)
        cdef Member* member = <Member*>self.members.data + position
        if member.kind != json.INVALID and self.uses.data[position]:
            return self.add_fault(position, b"the row has the column {} twice (case is ignored)")
        if kind >= json.OBJECT and self.uses.data[position] & (OPTIONAL | NEEDED):
            return self.add_fault(position, NESTED)
        member[0] = Member(token, kind)
        return True

    cdef int close_row(self) except -1 nogil:
        cdef Member* members = <Member*>self.members.data
        cdef uint8_t* uses = self.uses.data
        cdef size_t size = self.width
        for at in range(self.width):
            if members[at].kind == json.INVALID:
                if uses[at] & NEEDED:
                    return self.add_absence()
                self.were_absent.data[at] = True
            if members[at].kind == json.NULL_VALUE or members[at].kind == json.NAN_VALUE:
                members[at].token.size = 0
            size += members[at].token.size
        if (self.content.size + size) >> 31:
            raise MemoryError
        cdef uint8_t* out = self.content.extend(size)
        cdef uint32_t* ends = <uint32_t*>self.bounds.extend(self.width * sizeof(uint32_t))
        for at in range(self.width):
            if members[at].token.size:
                memcpy(out, members[at].token.start, members[at].token.size)
            out += members[at].token.size + 1
            out[-1] = c"," if members[at].kind == json.STRING else BARE_MARK
            ends[at] = out - self.content.data
        (<uint32_t*>self.lines.extend(sizeof(uint32_t)))[0] = self.line_count

    cdef int finish(self) except -1 nogil:
        self.content.room(1)[0] = 0
        if memchr(self.content.data, 0xc2, self.content.size):
            plain_spaces(self.content.data, <uint32_t*>self.bounds.data, self.bounds.size // 4 - 1)

    cdef bint add_fault(self, size_t position, const char* problem) except -1 with gil:
        text = problem.decode().format(self.keys.header[position])
        self.faults.append((self.line_count, position + 1, text))
        return False

    cdef int add_absence(self) except -1 with gil:
        absent = [
            self.keys.header[at]
            for at in range(self.width)
            if (<Member*>self.members.data)[at].kind == json.INVALID
            and self.uses.data[at] & NEEDED
        ]
        problem = (
            f"the row has no column {list_names(absent, longest=None)}, which the model needs; "
            "give a missing value as null or None"
        )
        self.faults.append((self.line_count, 1, problem))


cdef class JsonRows(KeyedRows):
    """Splits some whole lines, each of which is blank, `save`, or an object."""

    cdef KeyList listed  # its own reference, since another thread may replace that of the Keys

    def __init__(self, Keys keys not None, bytes uses not None, Buffer text not None):
        super().__init__(keys, uses)
        cdef const uint8_t* line = text.data
        cdef const uint8_t* end = text.data + text.last_line_end(0)
        cdef Buffer decoded = Buffer()
        cdef Json state
        self.listed, self.size = keys.listed, text.size
        with nogil:
            self.content.room(text.size)
            while line < end:
                next_line = <uint8_t*>memchr(line, c"\n", end - line) + 1
                state = Json(line, decoded.room(next_line - line), NULL)
                self.add_line(&state)
                line = next_line
            self.finish()

    cdef int add_line(self, Json* state) except -1 nogil:
        cdef const uint8_t* line = state.at
        cdef Token key, value
        cdef bint is_first = True
        self.open_row()
        if json.peek(state) == c"\n":
            return 0
        if json.take_word(state, &value, b"save", 4) and json.peek(state) == c"\n":
            with gil:
                self.faults.append((self.line_count, 1, SAVE_LINE))
            return 0
        state.at = line
        json.open_record(state)
        while json.next_member(state, &is_first, &key):
            position, kind = self.position_of(key), json.read_value(state, &value)
            if kind == json.ARRAY and self.use_of(position) & TAKES_LISTS:
                kind = read_flat_array(state, &value)
            elif json.skip_rest(state, kind, 1) and kind >= json.OBJECT:
                value.size = state.at - value.start
            if state.problem:
                break
            if not self.add_member(position, value, kind):
                return 0
        if json.close_record(state):
            return self.close_row()
        with gil:
            self.faults.append((self.line_count, state.at - line + 1, state.problem.decode()))

    cdef inline int position_of(self, Token key) except -2 nogil:
        cdef uint32_t number = self.listed.bucket_for(key.start, key.size)[0]
        if number:
            return (<int*>self.listed.positions.data)[number - 1]
        with gil:
            position = self.keys.look_up(key.start, key.size)
            self.listed = self.keys.listed
        return position


cdef class DictRows(KeyedRows):
    def __init__(self, Keys keys not None, bytes uses not None, list rows not None):
        super().__init__(keys, uses)
        for row in rows:
            fields = row if type(row) is dict else as_dict(row)
            if fields is None:
                raise TypeError(f"every row must be a dict, not {type(row).__name__}")
            self.add_dict(fields)
        self.finish()

    cdef int add_dict(self, dict row) except -1:
        cdef list texts = []  # which the members point into
        cdef Token token = Token(NULL, 0)
        cdef Py_ssize_t size = 0
        self.open_row()
        for key, value in row.items():
            position = self.keys.position_of(key)
            if position == NO_COLUMN:
                continue
            if type(value) is str and (<str>value).isascii():
                text, kind = value, json.STRING
            elif type(value) is int and abs(value) >> 64 == 0 or type(value) is float:
                text, kind = repr(value), json.NUMBER if value == value else json.NAN_VALUE
            elif is_numpy_integer(value):
                text, kind = repr(int(value)), json.NUMBER
            else:
                text, kind = spelled(value, self.use_of(position))
            texts.append(text)
            token.start = <const uint8_t*>PyUnicode_AsUTF8AndSize(text, &size)
            token.size = size
            if not self.add_member(position, token, kind):
                return 0
        return self.close_row()


cdef inline bint is_numpy_integer(value) noexcept:
    """The type goes by name, so that numpy need not be loaded."""
    cdef const char* name = Py_TYPE(value).tp_name
    return strncmp(name, "numpy.int", 9) == 0 or strncmp(name, "numpy.uint", 10) == 0


cdef tuple spelled(value, uint8_t use):
    """Return a value's text and its Kind."""
    if (text := text_by_value(value) if use & BY_VALUE else text_of(value)) is not None:
        is_exact = use == KEPT and type(value).__name__ == "Decimal"  # a float would round it
        if is_exact or isinstance(value, (str, bytes)):
            return text, json.STRING
        if text in MISSING_TEXTS:
            return text, json.NULL_VALUE
        text = TRUTHS.get(text, text)
        return text, json.NUMBER if is_bare_value(text) else json.STRING
    if use & TAKES_LISTS and (text := list_text(value)) is not None:
        return text, json.FLAT_ARRAY
    return json_text(value) if use & KEPT else "", json.OBJECT


cdef bint is_bare_value(str text) except -1:
    """The pattern is slow, and only an exponent, `true` or `false` needs it."""
    if "e" in text or "E" in text:
        return BARE_VALUE.fullmatch(text) is not None
    cdef bytes padded = text.encode() + b"\0"  # the scanner looks one byte past a number's end
    return json.number_size(padded) == <size_t>len(text)
