"""The columns of Rows in Parquet's PLAIN encoding."""

from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport load_u64, put_bytes, put_short
from vwlite.formats.tables.rows cimport EMPTY, Cell, Rows
from vwlite.readers.tokens.numbers cimport read_double, take_digits
from vwlite.readers.tokens.utf8 cimport decode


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

    cdef int add(self, Rows rows, const Cell* cell, size_t count, size_t stride) except -1 nogil:
        """Add a column's cells in up to BLOCK_ROWS rows."""
        cdef PhysicalType kind = self.kind
        cdef uint64_t present = 0, truths = 0
        cdef size_t size = 0, found = 0
        for row in range(count):
            size += cell[row * stride].size + sizeof(double)
        cdef uint8_t* out = self.values.room(size)
        for row in range(count):
            if cell.kind != EMPTY:
                if kind == BOOLEAN:
                    truths |= <uint64_t>(rows.text_of(cell)[0] == c"t") << found
                else:
                    out = put_value(out, kind, cell, rows.text_of(cell))
                present, found = present | 1ull << row, found + 1
            cell += stride
        self.values.size = out - self.values.data
        if kind == BOOLEAN:
            append_bits(self.values, self.value_count, truths, found)
        append_bits(self.present, self.row_count, present, count)
        self.row_count, self.value_count = self.row_count + count, self.value_count + found


def add_rows(list pages not None, Rows rows not None):
    """Add each column of some rows to its page, a block at a time so that the cells stay cached."""
    cdef Buffer borrowed = Buffer(), scratch = Buffer()
    cdef size_t width = len(rows.headings)
    for page, _ in zip(pages, rows.headings, strict=True):
        (<void**>borrowed.extend(sizeof(void*)))[0] = <void*><PlainPage?>page
    with nogil:
        for block in range((rows.count() + BLOCK_ROWS - 1) // BLOCK_ROWS):
            count = min(rows.count() - block * BLOCK_ROWS, <size_t>BLOCK_ROWS)
            cells = rows.split_rows(block * BLOCK_ROWS, count, scratch)
            for column in range(width):
                (<PlainPage>(<void**>borrowed.data)[column]).add(rows, cells + column, count, width)


cdef inline int append_bits(Buffer out, size_t held, uint64_t bits, size_t count) except -1 nogil:
    """Add some bits to those that a buffer holds."""
    out.size = held // 8
    cdef uint8_t* last = out.room(sizeof(bits))
    bits = bits << held % 8 | (last[0] if held % 8 else 0)
    memcpy(last, &bits, sizeof(bits))
    out.size = (held + count + 7) // 8


cdef inline uint8_t* put_value(
    uint8_t* out, PhysicalType kind, const Cell* cell, const uint8_t* text
) noexcept nogil:
    cdef int64_t whole
    cdef double number
    if kind == BYTE_ARRAY:
        return put_string(out, text, cell.size)
    if kind == FLOAT:
        return put_bytes(out, &cell.number, sizeof(float))
    if kind == INT64:
        whole = read_whole(text)
        return put_bytes(out, &whole, sizeof(whole))
    number = read_double(text, cell.size)
    return put_bytes(out, &number, sizeof(number))


cdef inline int64_t read_whole(const uint8_t* text) noexcept nogil:
    cdef bint negative = text[0] == c"-"
    cdef uint64_t digits = 0
    take_digits(text + negative, &digits)
    return <int64_t>digits * (1 - 2 * negative)


cdef inline uint8_t* put_string(uint8_t* out, const uint8_t* text, uint32_t size) noexcept nogil:
    """A tag or a feature's name need not be UTF-8, so any byte that is not becomes a `?`."""
    cdef uint32_t character
    cdef size_t at = 0
    cdef uint8_t* copy = put_bytes(out, &size, sizeof(size))
    put_short(copy, text, size)
    while at < size and not (load_u64(text + at) | load_u64(text + at + 8)) & 0x8080808080808080ull:
        at += 16
    while at < size:
        step = decode(text + at, text + size, &character)
        copy[at] = text[at] if step else c"?"
        at += step or 1
    return copy + size
