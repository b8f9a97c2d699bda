"""A column of Rows in Parquet's PLAIN encoding."""

from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport load_u64, put_short
from vwlite.formats.tables.rows cimport EMPTY, Cell, Rows
from vwlite.readers.tokens.numbers cimport read_double, take_digits
from vwlite.readers.tokens.utf8 cimport decode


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

    def add(self, Rows rows not None, size_t column):
        rows.split()
        with nogil:
            for row in range(rows.count() if column < rows.width else 0):
                cell = rows.cell(row, column)
                append_bit(self.present, self.row_count, cell.kind != EMPTY)
                self.row_count += 1
                if cell.kind != EMPTY:
                    self.add_value(cell, rows.text_of(cell))
                    self.value_count += 1

    cdef inline int add_value(self, const Cell* cell, const uint8_t* text) except -1 nogil:
        cdef int64_t whole
        cdef double number
        if self.kind == FLOAT:
            return self.values.append(&cell.number, sizeof(float))
        if self.kind == BYTE_ARRAY:
            return append_string(self.values, text, cell.size)
        if self.kind == BOOLEAN:
            return append_bit(self.values, self.value_count, text[0] == c"t")
        if self.kind == INT64:
            whole = read_whole(text)
            return self.values.append(&whole, sizeof(whole))
        number = read_double(text, cell.size)
        return self.values.append(&number, sizeof(number))


cdef inline int append_bit(Buffer bits, size_t count, bint bit) except -1 nogil:
    if count % 8 == 0:
        bits.extend(1)[0] = 0
    bits.data[count // 8] |= bit << count % 8


cdef inline int64_t read_whole(const uint8_t* text) noexcept nogil:
    cdef bint negative = text[0] == c"-"
    cdef uint64_t digits = 0
    take_digits(text + negative, &digits)
    return <int64_t>digits * (1 - 2 * negative)


cdef inline int append_string(Buffer out, const uint8_t* text, uint32_t size) except -1 nogil:
    """A tag or a feature's name need not be UTF-8, so any byte that is not becomes a `?`."""
    cdef uint32_t character
    cdef size_t at = 0
    out.append(&size, sizeof(size))
    cdef uint8_t* copy = out.extend(size)
    put_short(copy, text, size)
    while at < size and not load_u64(text + at) & 0x8080808080808080ull:
        at += 8
    while at < size:
        step = decode(text + at, text + size, &character)
        copy[at] = text[at] if step else c"?"
        at += step or 1
