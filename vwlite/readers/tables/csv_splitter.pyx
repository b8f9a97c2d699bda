"""The CSV splitter. It finds rows on one thread, and then their cells on any.

Finding rows first tells each its line, and makes a stray quote cost one bad line where it would
have swallowed the rows after it. pyarrow's reader takes five times as long: see docs/tables.md.
"""

cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memchr, memset

from vwlite.core.buffer cimport SLACK, Buffer
from vwlite.core.bytes cimport count_ones
from vwlite.core.lanes cimport byte_bits
from vwlite.readers.tables.cells cimport Cells, CellView
from vwlite.readers.text.scanner cimport list_bits
from vwlite.readers.tokens.utf8 cimport decode


cdef enum:
    LONGEST_QUOTED_ROW = 16 << 20  # bytes

cdef enum Verdict:
    VALID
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

cdef struct Copier:  # passed by value, so that loops keep it in registers
    const uint8_t* at
    uint8_t separator
    bint quotes
    bint plain_spaces  # whether a no-break space becomes a space
    uint8_t* out
    uint32_t size  # of `out`
    uint32_t* starts  # gets where each row's cells start in `out`, and where its last one ends
    bint has_lone_cr


cdef const char* EMPTY_ROW = b" \n"  # `split_columns` passes over a line with no byte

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
    """Finds the whole rows at the start of some text. Blank and invalid ones are overwritten with
    line ends, so `split_columns` finds one row in `text` for each of `lines`.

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

    def __init__(self, Buffer text not None, layout, bint is_last, uint32_t lines_above_rows=0):
        """If `is_last`, the text must end in a line end. The lines above the rows are blank."""
        self.separator, self.width = ord(layout.separator), layout.width
        self.quote = c'"' if layout.quotes else -1
        self.lines, self.faults, self.lines_above_rows = Buffer(), [], lines_above_rows
        self.text = Buffer() if self.width == 1 else text
        with nogil:
            self.find_rows(text.data, text.data + text.size, is_last)

    cdef int find_rows(self, uint8_t* text, const uint8_t* end, bint is_last) except -1 nogil:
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
            record = Record(line_end + 1, 1, 1, VALID)
            if not self.scan_plain(start, line_end, &record):
                record = self.scan_any(start, end)
            if record.verdict == UNFINISHED and not is_last and end - start < LONGEST_QUOTED_ROW:
                break
            if record.verdict == UNFINISHED or record.verdict == STRAY_QUOTE:
                record = Record(line_end + 1, 1, record.cells, STRAY_QUOTE)
            if self.is_empty_row(record):
                if start >= end_of_filled:
                    break  # later text will tell whether it is a row
                self.add_row(<const uint8_t*>EMPTY_ROW, 2)
            elif record.verdict == VALID and record.cells == self.width:
                self.add_row(start, record.end - start)
            else:
                if record.verdict != BLANK:
                    self.add_fault(record)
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

    cdef inline bint scan_plain(
        self, const uint8_t* start, const uint8_t* end, Record* record
    ) noexcept nogil:
        """Count the cells of a line in loops that vectorise. Return False unless it is ASCII
        with no quotes."""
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

    cdef Record scan_any(self, const uint8_t* at, const uint8_t* end) noexcept nogil:
        cdef Record record = Record(NULL, 1, 1, BLANK)
        cdef const uint8_t* cell = at
        cdef bint quoted = False
        cdef uint32_t character, faulty_cell = 0, broken_cell = 0  # the first with a line break
        cdef int size
        while at < end:
            size = decode(at, end, &character)
            if at[0] == self.quote and (quoted or at == cell):
                if quoted and at + 1 < end and at[1] == self.quote:
                    size = 2
                elif quoted and at + 1 < end and at[1] != self.separator and at[1] not in b"\r\n":
                    return Record(NULL, 1, broken_cell or record.cells, STRAY_QUOTE)
                else:
                    quoted = not quoted
            elif at[0] == c"\n" and quoted:
                record.lines, broken_cell = record.lines + 1, broken_cell or record.cells
                if record.cells > 2 * self.width:  # or each such line would scan all that follow
                    return Record(NULL, 1, broken_cell, STRAY_QUOTE)
            elif at[0] == c"\n":
                return Record(at + 1, record.lines, faulty_cell or record.cells, record.verdict)
            elif at[0] == self.separator and not quoted:
                record.cells += 1
                cell = at + 1
            elif size == 0 or (at[0] == c"\r" and not quoted and at + 1 < end and at[1] != c"\n"):
                record.verdict, faulty_cell = LONE_CR if size else NOT_UTF8, record.cells
            elif record.verdict == BLANK and at[0] > c" ":
                record.verdict = VALID
            at += max(size, 1)
        return Record(NULL, 1, broken_cell or record.cells, UNFINISHED)

    cdef int add_fault(self, Record record) except -1 with gil:
        column, problem = record.cells, _PROBLEMS.get(record.verdict)
        if record.verdict == VALID:
            column = min(record.cells, self.width) + 1
            problem = (
                f"the row has {record.cells} of the table's {self.width} cells; fill or remove it"
                if record.cells < self.width else
                f"the row has {record.cells} cells, and the table {self.width} columns; "
                f"put quotes around a cell that holds {chr(self.separator)!r}"
            )
        self.faults.append((self.line_count + 1, column, problem))
        return 0


def split_columns(Buffer text not None, layout, size_t rows, positions):
    """Return some columns of the first rows of a `Records.text`. If there is nothing to unquote,
    the cells are read where they lie."""
    cdef uint8_t separator = ord(layout.separator)
    cdef size_t width = layout.width
    cdef Buffer content = text, bounds = Buffer()
    cdef uint32_t* starts = <uint32_t*>bounds.room((rows * (width + 1) + 72) * sizeof(uint32_t))
    cdef Copier copier = Copier(text.data, separator, layout.quotes, True, NULL, 0, starts, False)
    cdef Cells cells
    cdef bint is_plain
    memset(text.room(0), 0, SLACK)
    with nogil:
        is_plain = not memchr(text.data, c'"', text.size) and not memchr(text.data, 0xc2, text.size)
    if not is_plain:
        content = Buffer()
        copier.at, copier.out = text.data, content.room(text.size)
    with nogil:
        if is_plain:
            find_cells(text.data, separator, width, rows, starts)
        else:
            for _ in range(rows):
                copier = copy_row(copier)
            content.size = copier.size
            memset(content.data + content.size, 0, SLACK)
    columns = {}
    for position in positions:
        columns[position] = cells = Cells.__new__(Cells)
        cells.count, cells.content, cells.bounds = rows, content, bounds
        cells.view = CellView(content.data, starts + <size_t>position, width + 1, is_plain)
    return columns


def split_unchecked(bytes lines not None, uint8_t separator):
    """Yield each row of some whole lines whose layout is not known yet: its cells, and the offset
    of its end. Stray quotes are tolerated, and a lone CR ends the rows."""
    cdef Buffer text = Buffer(lines + b'"\n'), content = Buffer(), bounds = Buffer()  # ends a quote
    cdef uint32_t* starts = <uint32_t*>bounds.room((text.size + 1) * sizeof(uint32_t))
    cdef const uint8_t* end = text.data + len(lines.rstrip(b"\n"))
    cdef uint8_t* out = content.room(text.size)
    cdef Copier row = Copier(text.data, separator, True, False, out, 0, starts, False)
    cdef Py_ssize_t at
    while row.at < end:
        row.starts = starts
        row = copy_row(row)
        if row.has_lone_cr:
            return
        cells = [out[starts[at]:starts[at + 1]] for at in range(row.starts - starts - 1)]
        yield cells, min(row.at - text.data, len(lines))


cdef inline Copier copy_row(Copier row) noexcept nogil:
    """Copy the cells of the next row end to end, without their quotes."""
    cdef bint quoted, has_more = True
    while row.at[0] == c"\n":
        row.at += 1
    while has_more:
        row.starts[0] = row.size
        row.starts += 1
        quoted = row.quotes and row.at[0] == c'"'
        row.at += quoted
        while quoted or (row.at[0] != row.separator and row.at[0] != c"\n"):
            if quoted and row.at[0] == c'"':
                row.at += 1
                if row.at[0] != c'"':
                    quoted = False
                    continue
            if row.at[0] == c"\r" and not quoted:
                row.has_lone_cr |= row.at[1] not in b"\r\n"
            elif row.at[0] == 0xc2 and row.at[1] == 0xa0 and row.plain_spaces:
                row.out[row.size] = c" "
                row.at, row.size = row.at + 1, row.size + 1
            else:
                row.out[row.size] = row.at[0]
                row.size += 1
            row.at += 1
        has_more = row.at[0] == row.separator
        row.at += 1
    row.starts[0] = row.size
    row.starts += 1
    return row


cdef void find_cells(
    const uint8_t* text, uint8_t separator, size_t width, size_t rows, uint32_t* starts
) noexcept nogil:
    """Write where each row's cells and its next line start, and up to 72 spare offsets."""
    cdef uint32_t at = 0
    cdef uint32_t* end
    cdef uint64_t bits
    cdef int most = 0
    for _ in range(rows):
        while text[at] == c"\n":
            at += 1
        starts[0], end = at, starts + 1
        while end <= starts + width:
            bits = byte_bits(text + at, separator) | byte_bits(text + at, c"\n")
            most = max(most, count_ones(bits))
            list_bits(end, bits, at + 1, most)
            end += count_ones(bits)
            at += 64
        at = starts[width]
        starts += width + 1
