"""What the parsers of line-based formats share: the walk over a block's lines, and labels."""

import os

from vwlite.core.batch cimport BAD_LABEL, INFINITE, LABELLED, NO_CLASS, NUL_BYTE, UNKNOWN_LABEL
from vwlite.core.bytes cimport load_u32
from vwlite.readers.tokens.names cimport ALL, STRINGS, TRIMMED_STRINGS
from vwlite.readers.tokens.numbers cimport FINITE, TOO_LARGE, Reading, read_number
from vwlite.readers.text.scanner cimport scan

from vwlite.core.hashing import hash_namespace


cdef enum:
    BYTE_ORDER_MARK = 0xbfbbef


cdef class LineParser:
    """Holds only settings, so one parser serves any number of threads."""

    def __init__(self, settings):
        self.hashing = ALL if settings.hash == "all" else STRINGS
        self.hash_seed = settings.hash_seed
        self.default_seed = hash_namespace(b"", settings.hash_seed)
        self.keeps_names = settings.wants_names
        self.has_classes = bool(settings.label_names)
        if names := settings.label_names or settings.label_words:
            self.label_names = Vocabulary([os.fsencode(name) for name in names])

    def parse(self, Buffer text not None):
        """The rows of a block of whole lines. A line that cannot be read becomes a bad row."""
        cdef Batch batch = Batch()
        cdef Buffer marks = Buffer()
        batch.byte_count = text.size
        if text.size and text.data[text.size - 1] != c"\n":
            text.append(b"\n", 1)
        if text.size >> 31:
            raise MemoryError
        if text.size:
            with nogil:
                self.parse_lines(text, marks, batch)
        return batch

    cdef int parse_lines(self, Buffer text, Buffer marks, Batch batch) except -1 nogil:
        cdef bint has_controls = scan(text, marks)
        cdef Cursor cursor
        cdef NameQueue queue
        cdef Row* row
        queue.count, cursor.queue = 0, &queue
        cursor.text, cursor.mark, cursor.start = text.data, <uint32_t*>marks.data, 0
        cursor.hashing = TRIMMED_STRINGS if has_controls and self.hashing != ALL else self.hashing
        cursor.marks_end = <uint32_t*>(marks.data + marks.size)
        batch.hashes.room(marks.size)
        batch.values.room(marks.size)
        batch.spans.room(min(marks.size, <size_t>1 << 20))  # guesses, to spare copies in growing
        batch.rows.room(min(text.size // 2, <size_t>1 << 20))
        while cursor.start < text.size:
            batch.line_count += 1
            if load_u32(cursor.text + cursor.start) & 0xffffffu == BYTE_ORDER_MARK:
                cursor.start += 3
            cursor.line_start = cursor.start
            if has_content(&cursor) and not self.is_comment(&cursor):
                row = batch.open_row(batch.line_count)
                if (not has_controls or is_text(&cursor)) and self.parse_row(&cursor, batch, row):
                    batch.close_row(row)
                else:
                    empty_queue(&cursor, batch)
                    batch.reject(
                        cursor.fault,
                        cursor.fault_start - cursor.line_start + 1,
                        cursor.text + cursor.fault_start,
                        cursor.fault_end - cursor.fault_start,
                    )
            while delimiter(&cursor) != c"\n":
                cursor.mark += 1
            step_over(&cursor)
        empty_queue(&cursor, batch)
        return 0

    cdef bint is_comment(self, const Cursor* cursor) noexcept nogil:
        return False

    cdef bint parse_row(self, Cursor* cursor, Batch batch, Row* row) except -1 nogil:
        """Fill the open row from a line that is not blank, or `fail`, without passing its LF. The
        batch has room for a feature at each delimiter up to `marks_end`."""
        return False

    cdef bint read_label(
        self, Cursor* cursor, uint32_t start, uint32_t end, Row* row
    ) noexcept nogil:
        cdef const uint8_t* word = cursor.text + start
        cdef Reading reading = read_number(word, end - start, &row.label)
        cdef int number
        row.role = LABELLED
        if self.label_names is not None and not self.has_classes:  # a table's two words, or numbers
            number = self.label_names.bucket_for(word, end - start)[0]
            if number and reading != FINITE:
                row.label = 2 * number - 3
                return True
        elif self.label_names is not None:
            row.label = self.label_names.bucket_for(word, end - start)[0]
            if row.label == 0 and reading == FINITE:
                row.label = NO_CLASS  # perhaps a placeholder, which -t can pass over
            return row.label != 0 or fail(cursor, UNKNOWN_LABEL, start, end)
        if reading == FINITE:
            return True
        return fail(cursor, INFINITE if reading == TOO_LARGE else BAD_LABEL, start, end)


cdef inline bint has_content(const Cursor* cursor) noexcept nogil:
    cdef const uint8_t* byte = cursor.text + cursor.start
    while is_blank(byte[0]) or byte[0] == c"\r":
        byte += 1
    return byte[0] != c"\n"


cdef inline bint is_text(Cursor* cursor) noexcept nogil:
    cdef uint32_t at = cursor.start
    while cursor.text[at] != c"\n":
        if cursor.text[at] == 0:
            return fail(cursor, NUL_BYTE, at, at)
        at += 1
    return True
