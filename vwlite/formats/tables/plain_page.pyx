"""The columns of Rows in Parquet's PLAIN encoding."""

from libc.math cimport fabs, isnan
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.stdio cimport snprintf
from libc.string cimport memcmp, memcpy

from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport (
    count_ones, load_u32, load_u64, prefetch, prefetch_output, put_bytes, put_short, trailing_zeros
)
from vwlite.core.cell_view cimport CellView, Text, raw_cell
from vwlite.formats.tables.rows cimport EMPTY, Rows
from vwlite.readers.tables.vector_cells cimport CellLanes, find_cells, read_double_cells
from vwlite.readers.tokens.numbers cimport read_double, take_digits, value_of_digits
from vwlite.readers.tokens.utf8 cimport has_high_bytes, replace_invalid

from vwlite.core.errors import DataError


cdef enum:
    BLOCK_ROWS = 56  # whose bits fit in a word, after those of a byte that is partly filled
    WHOLE_ROOM = 312  # for the greatest double's digits, with a sign and a NUL


cpdef enum PhysicalType:
    BOOLEAN = 0
    INT64 = 2
    FLOAT = 4
    DOUBLE = 5
    BYTE_ARRAY = 6


cdef class PlainPage:
    """Gathers the cells of one column."""

    cdef readonly str name
    cdef readonly PhysicalType kind
    cdef readonly Buffer present  # a bit for each row, which says whether it has a value
    cdef readonly Buffer values
    cdef size_t row_count, value_count

    def __init__(self, str name, PhysicalType kind):
        self.name, self.kind, self.present, self.values = name, kind, Buffer(), Buffer()

    def clear(self):
        self.present.size = self.values.size = self.row_count = self.value_count = 0

    cdef int add_cells(self, Rows rows, size_t place, size_t first, size_t count) except -1 nogil:
        """Add a column that has its own cell in each of up to BLOCK_ROWS rows."""
        cdef uint64_t present = 0, truths = 0
        cdef size_t start = self.values.size
        for row in range(count):
            cell = rows.cell(first + row, place)
            prefetch(cell + BLOCK_ROWS * rows.cell_count)  # the next block: another core wrote it
            if cell.kind == EMPTY:
                continue
            text = rows.text_of(cell)
            if self.kind == INT64:
                (<int64_t*>self.values.extend(sizeof(int64_t)))[0] = whole_of(text, cell.size)
            elif self.kind == BYTE_ARRAY:
                put_string(self.values.extend(sizeof(uint32_t) + cell.size), text, cell.size)
            elif self.kind == DOUBLE:
                value = self.double_of(Text(text, cell.size))
                (<double*>self.values.extend(sizeof(double)))[0] = value
            else:
                truths |= <uint64_t>(text[0] == c"t") << count_ones(present)
            present |= 1ull << row
        if self.kind == BYTE_ARRAY:
            replace_invalid_strings(self.values.data + start, self.values.data + self.values.size)
        elif self.kind == BOOLEAN:
            append_bits(self.values, self.value_count, truths, count_ones(present))
        return self.add_present(present, count)

    cdef int add_floats(self, Rows rows, size_t place, size_t first, size_t count) except -1 nogil:
        cdef uint64_t present = 0
        cdef float* out = <float*>self.values.room(count * sizeof(float))
        cdef size_t found = 0
        for row in range(count):
            number = rows.number(first + row, place)
            if not isnan(number):
                out[found], found = number, found + 1
                present |= 1ull << row
        self.values.size += found * sizeof(float)
        return self.add_present(present, count)

    cdef int add_kept(self, CellView view, size_t count) except -1 nogil:
        """Add up to BLOCK_ROWS kept cells, which are strings or doubles."""
        cdef uint64_t present = 0
        cdef size_t size = 0
        for row in reversed(range(count)):
            text = raw_cell(view, row)
            present, size = 2 * present + (text.size > 0), size + text.size
        cdef size_t found = count_ones(present)
        if self.kind == BYTE_ARRAY:
            put_strings(self.values.extend(size + found * sizeof(uint32_t)), view, present)
        else:
            self.add_doubles(view, present, count)
        return self.add_present(present, count)

    cdef inline int add_doubles(self, CellView view, uint64_t rows, size_t count) except -1 nogil:
        cdef double* out = <double*>self.values.extend(count_ones(rows) * sizeof(double))
        cdef double[64] values
        cdef CellLanes cells
        cdef bint are_read = find_cells(view, 0, count, &cells)
        if are_read:
            read_double_cells(&cells, values)
        for at in range(count_ones(rows)):
            row = take_row(&rows)
            if not are_read or isnan(values[row]):
                values[row] = self.double_of(raw_cell(view, row))
            out[at] = values[row]
            prefetch_output(out + at)

    cdef inline double double_of(self, Text text) except? -1 nogil:
        """Refuse to round a whole number, since a rounded id would join the wrong row or none."""
        cdef double value = read_double(text.start, text.size)
        if fabs(value) >= 1ull << 53 and is_rounded_whole(text, value):
            with gil:
                raise DataError(
                    f"the column {self.name} is read as numbers, and a Parquet double would round "
                    f"its {text.start[:text.size].decode()}; write .csv or .jsonl, or --drop the "
                    "column, which keeps it as text"
                )
        return value

    cdef inline int add_present(self, uint64_t present, size_t count) except -1 nogil:
        append_bits(self.present, self.row_count, present, count)
        self.row_count += count
        self.value_count += count_ones(present)


def add_rows(list pages not None, Rows rows not None):
    """Add each column of some rows to its page, a block at a time so that the cells stay cached."""
    cdef size_t width = len(pages), kept = rows.joined_count
    cdef Buffer borrowed = Buffer(), scratch = Buffer()
    for page, _ in zip(pages, rows.headings, strict=True):
        (<void**>borrowed.extend(sizeof(void*)))[0] = <void*><PlainPage?>page
    page_at = <void**>borrowed.data
    bounds = <uint32_t*>scratch.room((BLOCK_ROWS * (kept + 1) + 64) * sizeof(uint32_t))
    with nogil:
        for block in range((rows.count + BLOCK_ROWS - 1) // BLOCK_ROWS):
            first = block * BLOCK_ROWS
            count = min(rows.count - first, <size_t>BLOCK_ROWS)
            for row in range(count if kept else 0):
                rows.find_kept(first + row, bounds + row * (kept + 1))
            for at in range(kept):
                view = CellView(rows.kept.data, bounds + at, kept + 1, 1)
                (<PlainPage>page_at[at]).add_kept(view, count)
            for at in range(kept, width):
                place = rows.column(at).place
                if rows.column(at).is_float:
                    (<PlainPage>page_at[at]).add_floats(rows, place, first, count)
                else:
                    place -= kept - 1 if kept else 0  # since they share one cell
                    (<PlainPage>page_at[at]).add_cells(rows, place, first, count)


cdef inline int append_bits(Buffer out, size_t held, uint64_t bits, size_t count) except -1 nogil:
    """Add some bits to those that a buffer holds."""
    out.size = held // 8
    cdef uint8_t* last = out.room(sizeof(bits))
    bits = bits << held % 8 | (last[0] if held % 8 else 0)
    memcpy(last, &bits, sizeof(bits))
    out.size = (held + count + 7) // 8


cdef inline size_t take_row(uint64_t* rows) noexcept nogil:
    cdef size_t row = trailing_zeros(rows[0])
    rows[0] &= rows[0] - 1
    return row


cdef inline int64_t whole_of(const uint8_t* text, size_t size) noexcept nogil:
    cdef uint64_t digits = 0
    if size <= 8 and text[0] != c"-":
        return value_of_digits(load_u64(text), size)
    take_digits(text + (text[0] == c"-"), &digits)
    return -digits if text[0] == c"-" else digits


cdef bint is_rounded_whole(Text text, double value) noexcept nogil:
    cdef char[WHOLE_ROOM] exact
    for at in range(text.size):
        if text.start[at] in b".eE":
            return False
    cdef size_t size = snprintf(exact, WHOLE_ROOM, b"%.0f", value)
    return size != text.size or memcmp(exact, text.start, size) != 0


cdef inline void put_strings(uint8_t* out, CellView view, uint64_t rows) noexcept nogil:
    cdef uint8_t* end = out
    while rows:
        text = raw_cell(view, take_row(&rows))
        end = put_string(end, text.start, text.size)
        prefetch_output(end)
    replace_invalid_strings(out, end)


cdef inline uint8_t* put_string(uint8_t* out, const uint8_t* text, uint32_t size) noexcept nogil:
    return put_short(put_bytes(out, &size, sizeof(size)), text, size)


cdef inline void replace_invalid_strings(uint8_t* at, const uint8_t* end) noexcept nogil:
    """A reader refuses the whole file for one string that is not UTF-8."""
    if has_high_bytes(at, end - at):
        while at < end:
            at = replace_invalid(at + sizeof(uint32_t), load_u32(at))
