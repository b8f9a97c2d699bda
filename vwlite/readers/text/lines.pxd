from libc.stdint cimport uint8_t, uint32_t, uint64_t

from vwlite.core.batch cimport Batch, Fault, Row
from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport find_byte
from vwlite.readers.tokens.labels cimport LabelReader
from vwlite.readers.tokens.names cimport Hashing
from vwlite.readers.tokens.vocabulary cimport Vocabulary


# Where a parser stands in a block. Offsets count from the block's start.
cdef struct Cursor:
    const uint8_t* text
    const uint32_t* mark  # the next delimiter
    uint32_t stop  # of the run of lines at hand
    uint32_t start  # of the token that ends at `mark`
    uint32_t line_start
    Hashing hashing
    Fault fault
    uint32_t fault_start
    uint32_t fault_end


cdef inline uint8_t delimiter(const Cursor* cursor) noexcept nogil:
    return cursor.text[cursor.mark[0]]


cdef inline void step_over(Cursor* cursor) noexcept nogil:
    """Move past the token and its delimiter."""
    cursor.start = cursor.mark[0] + 1
    cursor.mark += 1


cdef inline bint is_blank(uint8_t byte) noexcept nogil:
    return byte == c" " or byte == c"\t"


cdef inline bint at_line_end(const Cursor* cursor) noexcept nogil:
    return delimiter(cursor) == c"\n" or (
        delimiter(cursor) == c"\r" and cursor.text[cursor.mark[0] + 1] == c"\n"
    )


cdef inline bint fail(Cursor* cursor, Fault fault, uint32_t start, uint32_t end) noexcept nogil:
    cursor.fault, cursor.fault_start, cursor.fault_end = fault, start, end
    return False


cdef inline uint32_t name_end(const Cursor* cursor) noexcept nogil:
    """Return the offset of the token's first colon, or else of its end."""
    return find_byte(cursor.text, cursor.start, cursor.mark[0], c":")


cdef class LineParser:
    cdef Hashing hashing
    cdef uint32_t default_seed
    cdef bint keeps_names, marks_missing
    cdef LabelReader labels  # or None, if a label is one number or word
    cdef Vocabulary label_names
    cdef bint has_classes  # that are named
    cdef bint prefers_words  # to the numbers 1 and -1, where two words are numbers themselves
    cdef bint takes_any_label

    cdef int parse_lines(
        self, Buffer text, size_t start, size_t stop, Batch batch, Buffer scratch
    ) except -1 nogil
    cdef bint parse_plain_run(self, Cursor* cursor, Batch batch, Buffer scratch) except -1 nogil
    cdef int parse_run(self, Cursor* cursor, Batch batch, Buffer marks) except -1 nogil
    cdef bint is_comment(self, const Cursor* cursor) noexcept nogil
    cdef bint parse_row(self, Cursor* cursor, Batch batch, Row* row) except -1 nogil
    cdef bint read_label(
        self, Cursor* cursor, uint32_t start, uint32_t end, Batch batch, Row* row
    ) except -1 nogil
    cdef bint read_list(
        self, Cursor* cursor, uint32_t start, uint32_t end, Batch batch, Row* row
    ) except -1 nogil
