"""The columns of Rows in Parquet's PLAIN encoding."""

from libc.math cimport isnan
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport (
    count_ones, load_u32, prefetch, prefetch_output, put_bytes, put_short, trailing_zeros
)
from vwlite.formats.tables.rows cimport EMPTY, Rows
from vwlite.readers.tables.cells cimport CellView, raw_cell
from vwlite.readers.tables.vector_cells cimport CellLanes, find_cells, read_double_cells
from vwlite.readers.tokens.numbers cimport read_double, take_digits
from vwlite.readers.tokens.utf8 cimport has_high_bytes, replace_invalid


cdef enum:
    BLOCK_ROWS = 56  # whose bits fit in a word, after those of a byte that is partly filled


cpdef enum PhysicalType:
    BOOLEAN = 0
    INT64 = 2
    FLOAT = 4
    DOUBLE = 5
    BYTE_ARRAY = 6


cdef class PlainPage:
    """Gathers the cells of one column."""

    cdef readonly PhysicalType kind
    cdef readonly Buffer present  # a bit for each row, which says whether it has a value
    cdef readonly Buffer values
    cdef size_t row_count, value_count

    def __init__(self, PhysicalType kind):
        self.kind, self.present, self.values = kind, Buffer(), Buffer()

    def clear(self):
        self.present.size = self.values.size = self.row_count = self.value_count = 0

    cdef int add_cells(self, Rows rows, size_t column, size_t first, size_t count) except -1 nogil:
        """Add a column that has its own cell in each of up to BLOCK_ROWS rows."""
        if self.kind == FLOAT:
            return self.add_floats(rows, column, first, count)
        cdef uint32_t[2 * BLOCK_ROWS + 2] bounds
        for row in range(count):
            cell = rows.cell(first + row, column)
            prefetch(cell + BLOCK_ROWS * rows.width)  # of the next block, which another core wrote
            bounds[2 * row], bounds[2 * row + 1] = cell.start, cell.start + cell.size + 1
        text = rows.kept.data if rows.cell(first, column).is_kept else rows.text.data
        return self.add_texts(CellView(text, &bounds[0], 2, 1), count)

    cdef int add_floats(self, Rows rows, size_t column, size_t first, size_t count) except -1 nogil:
        cdef uint64_t present = 0
        cdef float* out = <float*>self.values.room(count * sizeof(float))
        cdef size_t found = 0
        for row in range(count):
            cell = rows.cell(first + row, column)
            if cell.kind != EMPTY:
                out[found], found = cell.number, found + 1
                present |= 1ull << row
        self.values.size += found * sizeof(float)
        return self.add_present(present, count)

    cdef int add_texts(self, CellView view, size_t count) except -1 nogil:
        """Add up to BLOCK_ROWS cells of text, as the column's type."""
        cdef uint64_t present = 0
        cdef size_t size = 0
        for row in reversed(range(count)):
            text = raw_cell(view, row)
            present, size = 2 * present + (text.size > 0), size + text.size
        cdef size_t found = count_ones(present)
        if self.kind == BYTE_ARRAY:
            put_strings(self.values.extend(size + found * sizeof(uint32_t)), view, present)
        elif self.kind == DOUBLE:
            put_doubles(<double*>self.values.extend(found * sizeof(double)), view, present, count)
        elif self.kind == INT64:
            put_wholes(<int64_t*>self.values.extend(found * sizeof(int64_t)), view, present)
        else:
            append_bits(self.values, self.value_count, truths(view, present), found)
        return self.add_present(present, count)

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
        for block in range((rows.count() + BLOCK_ROWS - 1) // BLOCK_ROWS):
            first = block * BLOCK_ROWS
            count = min(rows.count() - first, <size_t>BLOCK_ROWS)
            for row in range(count if kept else 0):
                rows.find_kept(first + row, bounds + row * (kept + 1))
            for at in range(kept):
                view = CellView(rows.kept.data, bounds + at, kept + 1, 1)
                (<PlainPage>page_at[at]).add_texts(view, count)
            for at in range(kept, width):
                (<PlainPage>page_at[at]).add_cells(rows, at + rows.width - width, first, count)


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


cdef inline uint64_t truths(CellView view, uint64_t rows) noexcept nogil:
    cdef uint64_t bits = 0
    for at in range(count_ones(rows)):
        bits |= <uint64_t>(raw_cell(view, take_row(&rows)).start[0] == c"t") << at
    return bits


cdef inline void put_wholes(int64_t* out, CellView view, uint64_t rows) noexcept nogil:
    cdef uint64_t digits
    for at in range(count_ones(rows)):
        text, digits = raw_cell(view, take_row(&rows)).start, 0
        take_digits(text + (text[0] == c"-"), &digits)
        out[at] = -digits if text[0] == c"-" else digits


cdef inline void put_doubles(
    double* out, CellView view, uint64_t rows, size_t count
) noexcept nogil:
    cdef double[64] values
    cdef CellLanes cells
    cdef bint are_read = find_cells(view, 0, count, &cells)
    if are_read:
        read_double_cells(&cells, values)
    for at in range(count_ones(rows)):
        row = take_row(&rows)
        if not are_read or isnan(values[row]):
            text = raw_cell(view, row)
            values[row] = read_double(text.start, text.size)
        out[at] = values[row]
        prefetch_output(out + at)


cdef inline void put_strings(uint8_t* out, CellView view, uint64_t rows) noexcept nogil:
    cdef uint8_t* end = out
    while rows:
        text = raw_cell(view, take_row(&rows))
        end = put_short(put_bytes(end, &text.size, sizeof(uint32_t)), text.start, text.size)
        prefetch_output(end)
    if has_high_bytes(out, end - out):  # a reader refuses the whole file for one that is not UTF-8
        while out < end:
            out = replace_invalid(out + sizeof(uint32_t), load_u32(out))
