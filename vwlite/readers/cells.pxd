cimport cython
from libc.math cimport isfinite, isnan
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport load_u64
from vwlite.readers.numbers cimport FINITE, MISSING, TOO_LARGE, Reading, read_number


cdef struct Text:
    const uint8_t* start  # 16 bytes past its end may be read
    uint32_t size  # 0 for a missing value


cdef bint spells_missing(Text text) noexcept nogil
cdef Text usual_spelling(Text text) noexcept nogil
cdef Reading read_copy(Text text, bint decimal_comma, float* value) noexcept nogil


@cython.final
cdef class Cells:
    cdef readonly size_t count
    cdef bint holds_numbers
    cdef Buffer content  # doubles, or texts end to end
    cdef Buffer offsets  # int64, of the texts; the first need not be 0

    cdef inline Text trimmed(self, size_t row) noexcept nogil:
        cdef const int64_t* offsets = <int64_t*>self.offsets.data
        cdef const uint8_t* start = self.content.data + (offsets[row] - offsets[0])
        cdef uint32_t size = offsets[row + 1] - offsets[row]
        while size and start[0] <= c" ":
            start, size = start + 1, size - 1
        while size and start[size - 1] <= c" ":
            size -= 1
        return Text(start, size)

    cdef inline Text text(self, size_t row) noexcept nogil:
        cdef Text text = self.trimmed(row)
        if text.size <= 4 and text.start[0] | 0x20 in b"n#" and spells_missing(text):
            text.size = 0
        return text

    cdef inline Text category(self, size_t row) noexcept nogil:
        cdef Text text = self.text(row)
        if text.size > 2 and (text.start[text.size - 2] == c"." or text.size - 4 < 2):
            return usual_spelling(text)
        return text

    cdef inline Reading number(self, size_t row, bint decimal_comma, float* value) noexcept nogil:
        cdef uint64_t[3] alone  # the cell, without the next one's digits after it
        if self.holds_numbers:
            value[0] = (<double*>self.content.data)[row]
            return FINITE if isfinite(value[0]) else MISSING if isnan(value[0]) else TOO_LARGE
        cdef Text text = self.text(row)
        if text.size == 0:
            return MISSING
        if text.size >= 8 or decimal_comma:
            return read_copy(text, decimal_comma, value)
        alone[0], alone[1], alone[2] = load_u64(text.start) & (1ull << 8 * text.size) - 1, 0, 0
        return read_number(<uint8_t*>alone, text.size, value)
