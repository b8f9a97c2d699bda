"""The parser of libsvm's format: `label index:value index:value ... # comment`"""

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp

from vwlite.core.batch cimport BAD_PAIR, DEFAULT_GROUP, INFINITE, LONE_CR, Batch, Row
from vwlite.core.murmur cimport murmur
from vwlite.readers.text.lines cimport (
    Cursor, LineParser, at_line_end, delimiter, fail, is_blank, name_end, step_over
)
from vwlite.readers.tokens.names cimport ALL, hash_missing
from vwlite.readers.tokens.numbers cimport FINITE, MISSING, TOO_LARGE, read_number, take_digits


cdef class LibsvmParser(LineParser):
    """Parses a line as if it were the VW line `label | index:value ...`."""

    cdef bint is_comment(self, const Cursor* cursor) noexcept nogil:
        return cursor.text[cursor.start] == c"#"

    cdef bint parse_row(self, Cursor* cursor, Batch batch, Row* row) except -1 nogil:
        cdef size_t size_before = batch.hashes.size
        cdef bint may_be_label = True
        while cursor.text[cursor.start] != c"#":
            colon = name_end(cursor)
            if colon < cursor.mark[0]:
                if not self.add_pair(cursor, colon, batch):
                    return False
                may_be_label = False
            elif cursor.mark[0] > cursor.start:
                if not may_be_label:
                    return fail(cursor, BAD_PAIR, cursor.start, cursor.mark[0])
                if not (
                    self.read_label(cursor, cursor.start, cursor.mark[0], batch, row)
                    if self.labels is None
                    else self.read_list(cursor, cursor.start, cursor.mark[0], batch, row)
                ):
                    return False
                may_be_label, size_before = False, batch.hashes.size
            if at_line_end(cursor):
                break
            if delimiter(cursor) == c"\r":
                return fail(cursor, LONE_CR, cursor.mark[0], cursor.mark[0])
            if not is_blank(delimiter(cursor)):
                return fail(cursor, BAD_PAIR, cursor.start, cursor.mark[0] + 1)
            step_over(cursor)
        batch.add_span(
            self.default_seed, DEFAULT_GROUP, (batch.hashes.size - size_before) // sizeof(uint32_t)
        )
        return True

    cdef inline bint add_pair(self, Cursor* cursor, uint32_t colon, Batch batch) except -1 nogil:
        cdef uint32_t start = cursor.start, size = colon - cursor.start
        cdef const uint8_t* index = cursor.text + start
        cdef uint64_t number = 0
        cdef bint is_index = 0 < size == take_digits(index, &number)
        cdef float value
        cursor.start = colon + 1
        if size == 3 and memcmp(index, b"qid", 3) == 0:  # a ranking's query, and no feature
            return True
        reading = read_number(cursor.text + cursor.start, cursor.mark[0] - cursor.start, &value)
        if not is_index or (reading != FINITE and reading != MISSING):
            return fail(
                cursor, INFINITE if reading == TOO_LARGE else BAD_PAIR, start, cursor.mark[0]
            )
        seed, hashes_all = self.default_seed, <bint>(self.hashing == ALL)
        if reading == FINITE and value != 0:
            batch.add_feature(murmur(index, size, seed) if hashes_all else number + seed, value)
        elif reading == MISSING and self.marks_missing:
            batch.add_feature(hash_missing(index, size, seed), 1)
        else:
            batch.missing_values += reading == MISSING
            return True
        if self.keeps_names:
            batch.names.append(index, size)
            batch.names.append(b"=NA", 3 * (reading == MISSING))
            batch.end_name()
        return True
