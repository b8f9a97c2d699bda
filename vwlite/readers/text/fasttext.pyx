"""The parser of fastText's format: `__label__name word word ...`"""

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcmp

from vwlite.core.batch cimport DEFAULT_GROUP, LONE_CR, SEVERAL_LABELS, UNLABELLED, Batch, Row
from vwlite.readers.text.lines cimport (
    Cursor, LineParser, at_line_end, delimiter, fail, step_over
)
from vwlite.readers.tokens.names cimport hash_name


cdef enum:
    PREFIX_SIZE = 9  # of `__label__`


cdef class FasttextParser(LineParser):
    """Each word is a feature of the default namespace, whatever it holds. A bar parts words."""

    cdef bint parse_row(self, Cursor* cursor, Batch batch, Row* row) except -1 nogil:
        cdef size_t first = batch.feature_count()
        cdef const uint8_t* word
        cdef uint32_t size
        while True:
            word, size = cursor.text + cursor.start, cursor.mark[0] - cursor.start
            if size > PREFIX_SIZE and memcmp(word, b"__label__", PREFIX_SIZE) == 0:
                if row.role != UNLABELLED:
                    return fail(cursor, SEVERAL_LABELS, cursor.start, cursor.mark[0])
                if not self.read_label(cursor, cursor.start + PREFIX_SIZE, cursor.mark[0], row):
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
