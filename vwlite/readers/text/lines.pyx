"""What the parsers of line-based formats share: the walk over a block's lines, and labels."""

import os

from libc.errno cimport EINTR, errno
from libc.string cimport memchr, memmove, memset
from posix.unistd cimport pread

from vwlite.core.batch cimport BAD_LABEL, INFINITE, LABELLED, NUL_BYTE, UNKNOWN_LABEL
from vwlite.core.buffer cimport SLACK
from vwlite.core.bytes cimport load_u32
from vwlite.readers.tokens.vector_numbers cimport LOOK_BACK
from vwlite.readers.tokens.labels cimport Word
from vwlite.readers.tokens.names cimport ALL, STRINGS, TRIMMED_STRINGS
from vwlite.readers.tokens.numbers cimport FINITE, TOO_LARGE, Reading, read_number
from vwlite.readers.text.scanner cimport scan

from vwlite.core.hashing import hash_namespace


cdef enum:
    BYTE_ORDER_MARK = 0xbfbbef
    RUN_BYTES = 12 << 10  # of lines that go through every stage together, in the first-level cache
    PART_BYTES = 192 << 10  # of a file, that are read at a time
    LONGEST_PLAIN_RUN = 1 << 20  # since the fast path sets aside many times a run's size


cdef class LineParser:
    """Holds only settings, so one parser serves any number of threads."""

    def __init__(self, settings):
        self.hashing = ALL if settings.hash == "all" else STRINGS
        self.default_seed = hash_namespace(b"", settings.hash_seed)
        self.keeps_names, self.marks_missing = settings.reads_names, settings.mark_missing
        self.has_classes = bool(settings.label_names)
        self.prefers_words = bool(settings.positive) and not settings.columns
        self.takes_any_label = settings.testonly
        if names := settings.known_labels:
            self.label_names = Vocabulary(names)
        if settings.task.labels.reader:
            from vwlite.readers.tokens.labels import label_reader

            self.labels = label_reader(settings)

    def parse(self, Buffer text not None):
        """Return the rows of a block of whole lines. A line that cannot be read is a bad row."""
        cdef Batch batch = Batch()
        cdef Buffer scratch = Buffer()
        batch.byte_count = text.size
        with nogil:
            self.parse_lines(text, 0, end_last_line(text), batch, scratch)
        return batch

    def parse_file(self, int descriptor, uint64_t start, uint64_t stop):
        """Do as `parse` does for a block of a file. It is read in parts, each of which is still in
        the core's cache when it is parsed. Raise EOFError if the file ends too soon."""
        cdef Batch batch = Batch()
        cdef Buffer text = Buffer(), scratch = Buffer()
        cdef size_t parsed = 0, end
        batch.byte_count = stop - start
        with nogil:
            while start < stop:
                before = text.size
                start += read_part(descriptor, start, min(stop - start, <uint64_t>PART_BYTES), text)
                end = end_last_line(text) if start == stop else text.last_line_end(before)
                if end > parsed:
                    self.parse_lines(text, parsed, end, batch, scratch)
                    parsed = min(end, <size_t>LOOK_BACK)
                    text.size -= end - parsed
                    memmove(text.data, text.data + end - parsed, text.size)
        return batch

    cdef int parse_lines(
        self, Buffer text, size_t start, size_t stop, Batch batch, Buffer scratch
    ) except -1 nogil:
        cdef Cursor cursor
        cdef size_t size
        if text.size >> 31:
            raise MemoryError
        memset(text.room(0), c"x", SLACK)
        cursor.text, cursor.start = text.data, start
        while cursor.start < stop:
            size = RUN_BYTES if cursor.start >= LOOK_BACK else 0
            last = text.data + min(cursor.start + size, stop - 1)
            last = <uint8_t*>memchr(last, c"\n", text.data + stop - last)
            cursor.stop, cursor.hashing, scratch.size = last + 1 - text.data, self.hashing, 0
            if not (
                size and cursor.stop - cursor.start <= LONGEST_PLAIN_RUN
                and self.parse_plain_run(&cursor, batch, scratch)
            ):
                self.parse_run(&cursor, batch, scratch)
            cursor.start = cursor.stop
            if start == 0 and RUN_BYTES < cursor.stop < 2 * RUN_BYTES:  # the rest is likely alike
                batch.reserve(batch.byte_count // cursor.stop * 9 // 8 + 2)

    cdef bint parse_plain_run(self, Cursor* cursor, Batch batch, Buffer scratch) except -1 nogil:
        """Parse a run of lines by the format's fast path; or change nothing, and return False."""
        return False

    cdef int parse_run(self, Cursor* cursor, Batch batch, Buffer marks) except -1 nogil:
        cdef bint has_controls = scan(cursor.text, cursor.start, cursor.stop, marks)
        cursor.mark = <uint32_t*>marks.data
        if has_controls and self.hashing != ALL:
            cursor.hashing = TRIMMED_STRINGS
        while cursor.start < cursor.stop:
            batch.line_count += 1
            if load_u32(cursor.text + cursor.start) & 0xffffffu == BYTE_ORDER_MARK:
                cursor.start += 3
            cursor.line_start = cursor.start
            if has_content(cursor) and not self.is_comment(cursor):
                row = batch.open_row(batch.line_count)
                if (not has_controls or is_text(cursor)) and self.parse_row(cursor, batch, row):
                    batch.close_row(row)
                else:
                    batch.reject(
                        cursor.fault,
                        cursor.fault_start - cursor.line_start + 1,
                        cursor.text + cursor.fault_start,
                        cursor.fault_end - cursor.fault_start,
                    )
            while delimiter(cursor) != c"\n":
                cursor.mark += 1
            step_over(cursor)

    cdef bint is_comment(self, const Cursor* cursor) noexcept nogil:
        return False

    cdef bint parse_row(self, Cursor* cursor, Batch batch, Row* row) except -1 nogil:
        """Fill the open row from a line that is not blank, or `fail`, without passing its LF."""
        return False

    cdef bint read_label(
        self, Cursor* cursor, uint32_t start, uint32_t end, Batch batch, Row* row
    ) except -1 nogil:
        cdef const uint8_t* word = cursor.text + start
        cdef Reading reading = read_number(word, end - start, &row.label)
        cdef int number
        row.role = LABELLED
        if self.label_names is not None and not self.has_classes:  # a table's two words, or numbers
            number = self.label_names.bucket_for(word, end - start)[0]
            if number and (self.prefers_words or reading != FINITE):
                row.label = 2 * number - 3
                return True
            if self.prefers_words or (reading != FINITE and self.takes_any_label):
                batch.mark_unknown(row, word, end - start)
                return True
        elif self.label_names is not None:
            row.label = self.label_names.bucket_for(word, end - start)[0]
            if row.label == 0 and (reading == FINITE or self.takes_any_label):
                batch.mark_unknown(row, word, end - start)
            return row.label != 0 or fail(cursor, UNKNOWN_LABEL, start, end)
        if reading == FINITE:
            return True
        return fail(cursor, INFINITE if reading == TOO_LARGE else BAD_LABEL, start, end)

    cdef bint read_list(
        self, Cursor* cursor, uint32_t start, uint32_t end, Batch batch, Row* row
    ) except -1 nogil:
        """Do as `read_label` does, for a task that has a LabelReader."""
        cdef Word text = Word(cursor.text + start, end - start)
        cdef Fault fault = self.labels.read(&text, batch, row)
        start = text.start - cursor.text
        return not fault or fail(cursor, fault, start, start + text.size)


cdef size_t end_last_line(Buffer text) except? 0 nogil:
    """Add an LF if the last line lacks one, and return the text's size."""
    if text.size and text.data[text.size - 1] != c"\n":
        text.append(b"\n", 1)
    return text.size


cdef size_t read_part(int descriptor, uint64_t offset, size_t size, Buffer text) except 0 nogil:
    """Append up to so many bytes of a file, and return how many."""
    cdef uint8_t* room = text.room(size)
    while (count := pread(descriptor, room, size, offset)) < 0:
        if (number := errno) != EINTR:
            with gil:
                raise OSError(number, os.strerror(number))
    if count == 0:
        raise EOFError
    text.size += count
    return count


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
