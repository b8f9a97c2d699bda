"""Finding where the rows of CSV text end, and which are unsound, ahead of splitting them.

So blocks can be parsed on any thread, each row knows its line, and a stray quote costs one bad
line where it would have swallowed the rows after it.
"""

cimport cython
from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memchr, memset

from vwlite.core.buffer cimport Buffer
from vwlite.readers.tokens.utf8 cimport decode


cdef enum:
    LONGEST_QUOTED_ROW = 16 << 20  # bytes

cdef enum Verdict:
    SOUND
    BLANK
    UNFINISHED
    STRAY_QUOTE
    LONE_CR
    NOT_UTF8

cdef struct Record:
    const uint8_t* end  # past its LF
    uint32_t lines
    uint32_t cells
    Verdict verdict


cdef const char* EMPTY_ROW = b" \n"  # `split_rows` passes over a line with no byte

STRAY_QUOTE_PROBLEM = (
    'a quote (") opens this cell but does not close it; within quotes, write a quote as ""'
)
_PROBLEMS = {
    STRAY_QUOTE: STRAY_QUOTE_PROBLEM,
    LONE_CR: "a carriage return (CR) inside the line; lines must end in LF or CRLF",
    NOT_UTF8: "this cell is not UTF-8 text; save the file as UTF-8",
}


@cython.final
cdef class Records:
    """The whole rows at the start of some text. Blank and unsound ones are overwritten with line
    ends, which leaves one row for `split_rows` to find in `text` for each of `lines`.

    In a table of one column, a blank line is a row with an empty cell, unless only blank lines
    follow it."""

    cdef readonly size_t size
    cdef readonly Buffer text  # the one given or, for one column, a copy of its rows
    cdef readonly uint32_t line_count
    cdef readonly Buffer lines  # uint32, counted from 1
    cdef readonly list faults  # line, column, problem
    cdef uint8_t separator
    cdef int quote
    cdef uint32_t width, lines_above_rows

    def __init__(
        self, Buffer text not None, uint8_t separator, bint quotes, uint32_t width, bint is_last,
        uint32_t lines_above_rows=0,
    ):
        """If `is_last`, the text must end in a line end. The lines above the rows are blank."""
        self.separator, self.quote, self.width = separator, c'"' if quotes else -1, width
        self.lines, self.faults, self.lines_above_rows = Buffer(), [], lines_above_rows
        self.text = Buffer() if width == 1 else text
        with nogil:
            self.walk(text.data, text.data + text.size, is_last)

    cdef int walk(self, uint8_t* text, const uint8_t* end, bint is_last) except -1 nogil:
        cdef uint8_t* start = text
        cdef const uint8_t* line_end
        cdef const uint8_t* end_of_filled = end
        cdef Record record
        while self.width == 1 and end_of_filled > text and end_of_filled[-1] <= c" ":
            end_of_filled -= 1
        while start < end:
            line_end = <uint8_t*>memchr(start, c"\n", end - start)
            if line_end == NULL:
                break
            record = Record(line_end + 1, 1, 1, SOUND)
            if not self.take_plain(start, line_end, &record):
                record = self.take_any(start, end)
            if record.verdict == UNFINISHED and not is_last and end - start < LONGEST_QUOTED_ROW:
                break
            if record.verdict == UNFINISHED or record.verdict == STRAY_QUOTE:
                record = Record(line_end + 1, 1, record.cells, STRAY_QUOTE)
            if self.is_empty_row(record):
                if start >= end_of_filled:
                    break  # later text will tell whether it is a row
                self.add_row(<const uint8_t*>EMPTY_ROW, 2)
            elif record.verdict == SOUND and record.cells == self.width:
                self.add_row(start, record.end - start)
            else:
                if record.verdict != BLANK:
                    self.note_fault(record)
                memset(start, c"\n", record.end - start)
            self.line_count += record.lines
            start = <uint8_t*>record.end
        self.size = start - text
        return 0

    cdef inline bint is_empty_row(self, Record record) noexcept nogil:
        return (
            record.verdict == BLANK and record.cells == self.width == 1
            and self.line_count >= self.lines_above_rows
        )

    cdef inline int add_row(self, const uint8_t* start, size_t size) except -1 nogil:
        (<uint32_t*>self.lines.extend(sizeof(uint32_t)))[0] = self.line_count + 1
        return self.text.append(start, size) if self.width == 1 else 0

    cdef inline bint take_plain(
        self, const uint8_t* start, const uint8_t* end, Record* record
    ) noexcept nogil:
        """The quick way, in loops that vectorise: ASCII with no quotes. False if not taken."""
        cdef uint8_t byte, separators, unusual = 0, separator = self.separator
        cdef size_t at, step
        if start[0] <= c" " or start[0] == separator:
            return False
        end -= end[-1] == c"\r"
        while start < end:
            step, separators = min(end - start, 240), 0
            for at in range(step):
                byte = start[at]
                separators += byte == separator
                unusual |= <uint8_t>(byte == c'"') | <uint8_t>(byte == c"\r") | byte & 0x80
            record.cells += separators
            start += step
        return not unusual

    cdef Record take_any(self, const uint8_t* at, const uint8_t* end) noexcept nogil:
        cdef Record record = Record(NULL, 1, 1, BLANK)
        cdef const uint8_t* cell = at
        cdef bint quoted = False
        cdef uint32_t character, faulty_cell = 0
        cdef int size
        while at < end:
            size = decode(at, end, &character)
            if at[0] == self.quote and (quoted or at == cell):
                if quoted and at + 1 < end and at[1] == self.quote:
                    size = 2
                elif quoted and at + 1 < end and at[1] != self.separator and at[1] not in b"\r\n":
                    return Record(NULL, 1, record.cells, STRAY_QUOTE)
                else:
                    quoted = not quoted
            elif at[0] == c"\n" and quoted:
                record.lines += 1
            elif at[0] == c"\n":
                return Record(at + 1, record.lines, faulty_cell or record.cells, record.verdict)
            elif at[0] == self.separator and not quoted:
                record.cells += 1
                cell = at + 1
            elif size == 0 or (at[0] == c"\r" and not quoted and at + 1 < end and at[1] != c"\n"):
                record.verdict, faulty_cell = LONE_CR if size else NOT_UTF8, record.cells
            elif record.verdict == BLANK and at[0] > c" ":
                record.verdict = SOUND
            at += max(size, 1)
        return Record(NULL, 1, record.cells, UNFINISHED)

    cdef int note_fault(self, Record record) except -1 with gil:
        column, problem = record.cells, _PROBLEMS.get(record.verdict)
        if record.verdict == SOUND:
            column = min(record.cells, self.width) + 1
            problem = (
                f"the row has {record.cells} of the table's {self.width} cells; fill or remove it"
                if record.cells < self.width else
                f"the row has {record.cells} cells, and the table {self.width} columns; "
                f"put quotes around a cell that holds {chr(self.separator)!r}"
            )
        self.faults.append((self.line_count + 1, column, problem))
        return 0
