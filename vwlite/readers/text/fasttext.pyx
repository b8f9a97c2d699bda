"""The parser of fastText's format: `__label__name word word ...`"""

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcmp

from vwlite.core.batch cimport DEFAULT_GROUP, LONE_CR, SEVERAL_LABELS, UNLABELLED, Batch, Row
from vwlite.readers.text.lines cimport (
    Cursor, LineParser, at_line_end, delimiter, fail, step_over
)
from vwlite.readers.tokens.labels cimport Word
from vwlite.readers.tokens.names cimport hash_name


cdef enum:
    PREFIX_SIZE = 9  # of `__label__`


cdef class FasttextParser(LineParser):
    """Each word is a feature of the default namespace, whatever it holds. A bar parts words."""

    cdef bint parse_row(self, Cursor* cursor, Batch batch, Row* row) except -1 nogil:
        if self.labels is not None and not self.read_labels(cursor, batch, row):
            return False
        cdef size_t first = batch.feature_count()
        cdef const uint8_t* word
        cdef uint32_t size
        while True:
            word, size = cursor.text + cursor.start, cursor.mark[0] - cursor.start
            if is_label(cursor):
                if self.labels is None and not self.read_only_label(cursor, batch, row):
                    return False
            elif size:
                batch.add_feature(hash_name(word, size, self.default_seed, cursor.hashing), 1)
                if self.keeps_names:
                    batch.names.append(word, size)
                    batch.end_name()
            if at_line_end(cursor):
                batch.add_span(self.default_seed, DEFAULT_GROUP, batch.feature_count() - first)
                return True
            if delimiter(cursor) == c"\r":
                return fail(cursor, LONE_CR, cursor.mark[0], cursor.mark[0])
            step_over(cursor)

    cdef bint read_only_label(self, Cursor* cursor, Batch batch, Row* row) except -1 nogil:
        if row.role != UNLABELLED:
            return fail(cursor, SEVERAL_LABELS, cursor.start, cursor.mark[0])
        return self.read_label(cursor, cursor.start + PREFIX_SIZE, cursor.mark[0], batch, row)

    cdef bint read_labels(self, Cursor* cursor, Batch batch, Row* row) except -1 nogil:
        """Look ahead for all the line's labels, which must come before its features."""
        cdef Cursor ahead = cursor[0]
        cdef Word word
        while True:
            if is_label(&ahead):
                start = ahead.start + PREFIX_SIZE
                word = Word(ahead.text + start, ahead.mark[0] - start)
                if fault := self.labels.add(&word, batch, row):
                    return fail(cursor, fault, start, ahead.mark[0])
            if at_line_end(&ahead):
                return not self.labels.close(batch, row)
            step_over(&ahead)


cdef inline bint is_label(const Cursor* cursor) noexcept nogil:
    return (
        cursor.mark[0] - cursor.start > PREFIX_SIZE
        and memcmp(cursor.text + cursor.start, b"__label__", PREFIX_SIZE) == 0
    )
