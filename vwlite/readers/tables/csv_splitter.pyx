"""The CSV splitter, which checks each row as it copies out its cells.

It tells each row its line, and makes a stray quote cost one bad line where it would have swallowed
the rows after it. pyarrow's reader takes several times as long: see docs/tables.md.
"""

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memchr, memcpy

from vwlite.core.bit_lists cimport list_bits
from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport copy_padded, count_ones, first_bits, prefetch_output
from vwlite.core.cell_view cimport CellView
from vwlite.core.wide_lanes cimport Words, any_set, byte_bits, equal, load_words, splat_word
from vwlite.readers.tables.cells cimport Cells
from vwlite.readers.tokens.utf8 cimport decode

from vwlite.readers.tables.table import Layout


cdef enum:
    LONGEST_QUOTED_ROW = 16 << 20  # bytes
    SPARE_BOUNDS = 72  # that `list_bits` may write past a row's
    SHORT_CELL = 32  # bytes, which are copied without a call or a mispredicted loop
    NO_BREAK_SPACE = 0xa0  # which comes with pasted text, and is read as a space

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


STRAY_QUOTE_PROBLEM = (
    'a quote (") opens this cell but does not close it; within quotes, write a quote as ""'
)
_PROBLEMS = {
    STRAY_QUOTE: STRAY_QUOTE_PROBLEM,
    LONE_CR: "a carriage return (CR) inside the line; lines must end in LF or CRLF",
    NOT_UTF8: "this cell is not UTF-8 text; name the encoding, as in --encoding cp1252",
}


cdef class Records:
    """Splits the whole rows at the start of some text. In a table of one column, a blank line is a
    row with an empty cell, unless only blank lines follow it."""

    cdef readonly size_t size  # of the text that it took
    cdef readonly uint32_t line_count
    cdef readonly Buffer lines  # uint32, counted from 1
    cdef readonly list faults  # line, column, problem
    cdef Buffer content  # the cells without their quotes, each with its delimiter
    cdef Buffer bounds  # uint32: where each of those starts, and where the last one ends
    cdef uint8_t separator
    cdef int quote
    cdef bint is_aligned  # by any number of spaces
    cdef uint32_t width

    def __init__(self, Buffer text not None, layout, bint is_last, uint32_t lines_before=0):
        """If `is_last`, the text must end in a line end."""
        self.separator, self.width = ord(layout.separator), layout.width
        self.quote = c'"' if layout.quotes else -1
        self.is_aligned = layout.is_aligned
        self.lines, self.faults, self.line_count = Buffer(), [], lines_before
        self.content, self.bounds = Buffer(), Buffer(sizeof(uint32_t))
        with nogil:
            self.content.room(text.size)
            self.bounds.room(text.size)  # a guess, to spare copies
            self.add_rows(text.data, text.data + text.size, is_last)

    def __len__(self):
        return self.lines.size // sizeof(uint32_t)

    def extend(self, list others not None):
        """Add the rows of other records of the same table."""
        cdef Records other
        cdef size_t cells = 0, size = 0
        for other in others:
            cells, size = cells + len(other) * self.width, size + other.content.size
        self.bounds.room(cells * sizeof(uint32_t))
        self.content.room(size)
        for other in others:
            cells = len(other) * self.width
            added = <uint32_t*>self.bounds.extend(cells * sizeof(uint32_t))
            size = self.content.size
            for at in range(cells):
                added[at] = (<uint32_t*>other.bounds.data)[at + 1] + size
            self.content.add(other.content)
            self.lines.add(other.lines)

    def count_of(self, uint8_t byte):
        """Count a byte in the cells and between them."""
        cdef size_t count = 0, at = 0, size = self.content.size
        while at < size:
            count += count_ones(byte_bits(self.content.data + at, byte) & first_bits(size - at))
            at += 64
        return count

    def columns(self, positions, size_t rows):
        """Return some columns of the first rows, whose cells are read where they lie."""
        cdef Cells cells
        columns = {}
        for position in positions:
            columns[position] = cells = Cells.__new__(Cells)
            cells.count, cells.content, cells.bounds = rows, self.content, self.bounds
            cells.view = CellView(
                self.content.data, <uint32_t*>self.bounds.data + <size_t>position, self.width, 1
            )
        return columns

    cdef int add_rows(self, const uint8_t* text, const uint8_t* end, bint is_last) except -1 nogil:
        cdef const uint8_t* start = text
        cdef const uint8_t* end_of_filled = end
        cdef bint is_empty_row
        while self.width == 1 and end_of_filled > text and end_of_filled[-1] <= c" ":
            end_of_filled -= 1
        while start < end and (line_end := <uint8_t*>memchr(start, c"\n", end - start)) != NULL:
            ends = <uint32_t*>self.bounds.room((self.width + SPARE_BOUNDS) * sizeof(uint32_t))
            record = Record(line_end + 1, 1, self.width, VALID)
            if not self.copy_plain(start, line_end, ends):
                record = self.copy_any(start, end, ends, True)
            elif start[ends[0] - self.content.size] == c" " and self.separator != c" ":
                self.copy_without_blanks(start, ends)
            if record.verdict == UNFINISHED and not is_last and end - start < LONGEST_QUOTED_ROW:
                break
            if record.verdict == UNFINISHED or record.verdict == STRAY_QUOTE:
                record = Record(line_end + 1, 1, record.cells, STRAY_QUOTE)
            is_empty_row = record.verdict == BLANK and record.cells == self.width == 1
            if is_empty_row and start >= end_of_filled:
                break  # later text will tell whether it is a row
            if is_empty_row or (record.verdict == VALID and record.cells == self.width):
                (<uint32_t*>self.lines.extend(sizeof(uint32_t)))[0] = self.line_count + 1
                self.content.size = ends[self.width - 1]
                self.bounds.size += self.width * sizeof(uint32_t)
            elif record.verdict != BLANK:
                self.add_fault(record)
            self.line_count += record.lines
            start = record.end
        self.size = start - text

    cdef inline bint copy_plain(
        self, const uint8_t* line, const uint8_t* line_end, uint32_t* ends
    ) noexcept nogil:
        """Do as `copy_any` does, from bit masks, if the line is a valid row of unquoted ASCII."""
        if line[0] <= c" " or line[0] == self.separator or self.is_aligned:
            return False
        cdef uint32_t at = 0, count = 0, size = line_end - (line_end[-1] == c"\r") - line
        cdef uint64_t unusual = 0
        cdef Words seen = splat_word(0)  # with a little of the next line, which errs safely
        cdef uint8_t* out = self.content.data + self.content.size
        cdef int most = 0
        while at < size and count < self.width:
            inside = first_bits(size - at)
            separators = byte_bits(line + at, self.separator) & inside
            unusual |= (byte_bits(line + at, c'"') | byte_bits(line + at, c"\r")) & inside
            seen = seen | load_words(line + at) | load_words(line + at + 64 - sizeof(Words))
            most = max(most, count_ones(separators))
            list_bits(ends + count, separators, self.content.size + at + 1, most)
            memcpy(out + at, line + at, 64)
            prefetch_output(out + at)
            prefetch_output(ends + count)
            count, at = count + count_ones(separators), at + 64
        if unusual or any_set(~equal(seen & splat_word(0x80808080u), splat_word(0))):
            return False
        out[size] = line[size]
        ends[count] = self.content.size + size + 1
        return count + 1 == self.width

    cdef void copy_without_blanks(self, const uint8_t* line, uint32_t* ends) noexcept nogil:
        """Copy a plain row such as `a, b, c` again, without one blank after each separator.
        Whatever reads a cell would trim it, but would leave its quickest path to do so."""
        cdef const uint8_t* source = line - self.content.size
        cdef uint8_t* content = self.content.data
        cdef uint32_t start = ends[0], written = ends[0]
        for column in range(1, self.width):
            start += source[start] == c" "
            end = ends[column]
            copy_padded(content + written, source + start, end - start, SHORT_CELL)
            start, written = end, written + end - start
            ends[column] = written

    cdef Record copy_any(
        self, const uint8_t* at, const uint8_t* end, uint32_t* ends, bint is_strict
    ) noexcept nogil:
        """Judge a row, copy its cells past the end of `content`, and list where each one ends.
        Unless it `is_strict`, this reads as Python's csv module does."""
        cdef Record record = Record(NULL, 1, 1, BLANK)
        cdef uint8_t* out = self.content.data + self.content.size
        cdef const uint8_t* cell = at
        cdef bint quoted = False
        cdef uint32_t character, faulty_cell = 0, broken_cell = 0  # the first with a line break
        cdef int size, copied
        while at < end:
            size = decode(at, end, &character)
            memcpy(out, at, 4)
            copied = max(size, 1)
            if self.is_aligned and not quoted and is_padding(at, cell, end):
                cell, copied = cell + (at == cell), 0
            elif at[0] == self.quote and (quoted or at == cell):
                if quoted and at + 1 < end and at[1] == self.quote:
                    size = 2
                elif quoted and is_strict and at + 1 < end and not self.ends_cell(at[1]):
                    return Record(NULL, 1, broken_cell or record.cells, STRAY_QUOTE)
                else:
                    quoted, copied = not quoted, 0
            elif at[0] == c"\n" and quoted:
                record.lines, broken_cell = record.lines + 1, broken_cell or record.cells
                if record.cells > 2 * self.width:  # or each such line would scan all that follow
                    return Record(NULL, 1, broken_cell, STRAY_QUOTE)
            elif at[0] == c"\n" or (at[0] == self.separator and not quoted):
                ends[min(record.cells - 1, self.width)] = out + 1 - self.content.data
                if at[0] == c"\n":
                    return Record(at + 1, record.lines, faulty_cell or record.cells, record.verdict)
                record.cells, cell = record.cells + 1, at + 1
            elif size == 0 and is_strict:
                record.verdict, faulty_cell = NOT_UTF8, record.cells
            elif at[0] == c"\r" and not quoted:
                copied = 0
                if at + 1 < end and at[1] != c"\n" and (is_strict or at[1] != c"\r"):
                    record.verdict, faulty_cell = LONE_CR, record.cells
            elif record.verdict == BLANK and at[0] > c" ":
                record.verdict = VALID
            if size == 2 and character == NO_BREAK_SPACE and is_strict:
                out[0], copied = c" ", 1
            at, out = at + max(size, 1), out + copied
        return Record(NULL, 1, broken_cell or record.cells, UNFINISHED)

    cdef inline bint ends_cell(self, uint8_t byte) noexcept nogil:
        return byte == self.separator or byte in b"\r\n"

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


cdef inline bint is_padding(
    const uint8_t* at, const uint8_t* cell, const uint8_t* end
) noexcept nogil:
    """Return whether a space is before a cell, or else is not the last before the next cell."""
    return at[0] == c" " and (at == cell or (at + 1 < end and at[1] in b" \r\n"))


def split_unchecked(bytes lines not None, str separator not None, bint is_aligned=False):
    """Yield each row of some whole lines whose layout is not known yet: its cells, and its last
    line. Stray quotes are tolerated, and a lone CR ends the rows."""
    cdef Buffer text = Buffer(lines + b'"\n')  # which ends a quote
    layout = Layout(separator, True, text.size, is_aligned=is_aligned)
    cdef Records splitter = Records(Buffer(), layout, True)
    cdef uint8_t* out = splitter.content.room(text.size)
    cdef uint32_t* bounds = <uint32_t*>splitter.bounds.room(text.size * sizeof(uint32_t)) - 1
    cdef Record row = Record(text.data, 0, 0, BLANK)
    cdef Py_ssize_t at, line = 0, last_line = lines.count(b"\n")
    while row.end < text.data + text.size - 2:
        row = splitter.copy_any(row.end, text.data + text.size, bounds + 1, False)
        if row.verdict == LONE_CR:
            return
        line = min(line + row.lines, last_line)
        yield [out[bounds[at]:bounds[at + 1] - 1] for at in range(row.cells)], line
