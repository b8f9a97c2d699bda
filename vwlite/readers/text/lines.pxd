from libc.stdint cimport uint8_t, uint32_t

from vwlite.core.batch cimport Batch, Fault, Row
from vwlite.core.buffer cimport Buffer
from vwlite.readers.tokens.name_queue cimport NameQueue, hash_queued
from vwlite.readers.tokens.names cimport Hashing
from vwlite.readers.tokens.vocabulary cimport Vocabulary


# Where a parser stands in a block. Offsets count from the block's start.
cdef struct Cursor:
    const uint8_t* text
    const uint32_t* mark  # the next delimiter
    const uint32_t* marks_end
    uint32_t start  # of the token that ends there
    uint32_t line_start
    Hashing hashing
    NameQueue* queue  # of the batch's last features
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


cdef inline void empty_queue(Cursor* cursor, Batch batch) noexcept nogil:
    """Must come before any feature is added or dropped other than through the queue."""
    hash_queued(cursor.queue, cursor.text, <uint32_t*>(batch.hashes.data + batch.hashes.size))


cdef class LineParser:
    cdef Hashing hashing
    cdef uint32_t hash_seed
    cdef uint32_t default_seed
    cdef bint keeps_names
    cdef Vocabulary label_names
    cdef bint has_classes  # that are named

    cdef int parse_lines(self, Buffer text, Buffer marks, Batch batch) except -1 nogil
    cdef bint is_comment(self, const Cursor* cursor) noexcept nogil
    cdef bint parse_row(self, Cursor* cursor, Batch batch, Row* row) except -1 nogil
    cdef bint read_label(
        self, Cursor* cursor, uint32_t start, uint32_t end, Row* row
    ) noexcept nogil
