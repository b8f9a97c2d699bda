# The part of a VW line before its first bar: [label [importance [base]]] [tag]

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memchr, memcmp

from vwlite.core.batch cimport (
    BAD_BASE, BAD_IMPORTANCE, BAD_SHARED, INFINITE, LONE_CR, LONG_HEAD, NO_BAR, TAB_IN_HEAD,
    TOUCHING_LABEL, Batch, Fault, Row,
)
from vwlite.core.bytes cimport inlined_bint
from vwlite.readers.text.lines cimport (
    Cursor, LineParser, at_line_end, delimiter, fail, is_blank, step_over
)
from vwlite.readers.tokens.numbers cimport FINITE, TOO_LARGE, Reading, is_digit, read_number


cdef enum:
    MOST_WORDS = 4


cdef struct Words:
    uint32_t starts[MOST_WORDS + 1]
    uint32_t ends[MOST_WORDS + 1]
    int count


cdef inline bint parse_head(
    LineParser parser, Cursor* cursor, Batch batch, Row* row
) except -1 nogil:
    """Leaves the cursor at the bar, or at the end of a bare save command."""
    cdef Words words
    if not split_head(cursor, &words):
        return False
    if parser.labels is not None:
        return read_long_head(parser, cursor, cursor.line_start, cursor.mark[0], batch, row)
    return read_head(parser, cursor, &words, cursor.mark[0], batch, row)


cdef inline bint read_long_head(
    LineParser parser, Cursor* cursor, uint32_t start, uint32_t bar, Batch batch, Row* row
) except -1 nogil:
    """Read a head whose label may have any number of words, and then perhaps a tag."""
    cdef const uint8_t* text = cursor.text
    cdef uint32_t end = bar, last, tag
    while end > start and is_blank(text[end - 1]):
        end -= 1
    last = end
    while last > start and not is_blank(text[last - 1]):
        last -= 1
    if last < end and (text[last] == c"'" or end == bar):
        if is_digit(text[last]) and memchr(text + last, c":", end - last):
            return fail(cursor, TOUCHING_LABEL, last, end)
        if end - last == 6 and not memcmp(text + last, b"shared", 6):
            return fail(cursor, BAD_SHARED, last, end)
        batch.labels_as_tags += is_digit(text[last]) and last == start
        tag = last + (text[last] == c"'")
        batch.tags.append(text + tag, end - tag)
        end = last
    return start == end or parser.read_list(cursor, start, end, batch, row)


cdef inline inlined_bint read_head(
    LineParser parser, Cursor* cursor, const Words* words, uint32_t bar, Batch batch, Row* row
) except -1 nogil:
    """Fill in the row from the head's words. One that touches the bar is a tag."""
    cdef int numbers = words.count
    cdef uint32_t tag = words.starts[numbers - 1] if numbers else 0
    if numbers and (cursor.text[tag] == c"'" or words.ends[numbers - 1] == bar):
        numbers -= 1
        if numbers == 0 and is_digit(cursor.text[tag + (cursor.text[tag] == c"-")]):
            batch.labels_as_tags += 1
        tag += cursor.text[tag] == c"'"
        batch.tags.append(cursor.text + tag, words.ends[numbers] - tag)
    if numbers > 3:
        return fail(cursor, LONG_HEAD, words.starts[3], words.ends[3])
    if numbers > 0 and not parser.read_label(cursor, words.starts[0], words.ends[0], batch, row):
        return False
    if numbers > 1 and not read_word(cursor, words, 1, &row.weight, BAD_IMPORTANCE):
        return False
    if row.weight < 0:
        return fail(cursor, BAD_IMPORTANCE, words.starts[1], words.ends[1])
    return numbers < 3 or read_word(cursor, words, 2, &row.base, BAD_BASE)


cdef inline bint split_head(Cursor* cursor, Words* words) noexcept nogil:
    cdef const uint32_t* tab = NULL
    words.count = 0
    while True:
        found = delimiter(cursor)
        if cursor.mark[0] > cursor.start and words.count <= MOST_WORDS:
            words.starts[words.count], words.ends[words.count] = cursor.start, cursor.mark[0]
            words.count += 1
        if not is_blank(found):
            break
        if found == c"\t" and tab == NULL:
            tab = cursor.mark
        step_over(cursor)
    if found != c"|":
        if not at_line_end(cursor):
            return fail(cursor, LONE_CR, cursor.mark[0], cursor.mark[0])
        if not is_bare_save(cursor, words):
            return fail(cursor, NO_BAR, cursor.line_start, cursor.mark[0])
    # A tab may stand before the bar. Before a word, VW would take it for the end of a key.
    if tab != NULL and words.count and tab[0] < words.starts[words.count - 1]:
        return fail(cursor, TAB_IN_HEAD, tab[0], words.ends[words.count - 1])
    return True


cdef inline bint is_bare_save(const Cursor* cursor, const Words* words) noexcept nogil:
    cdef uint32_t tag = words.starts[0] + (cursor.text[words.starts[0]] == c"'")
    return words.count == 1 and is_save_tag(cursor.text + tag, words.ends[0] - tag)


cdef inline bint is_save_tag(const uint8_t* tag, size_t size) noexcept nogil:
    return (
        size >= 4 and memcmp(tag, b"save", 4) == 0 and (size == 4 or (size > 5 and tag[4] == c"_"))
    )


cdef inline bint read_word(
    Cursor* cursor, const Words* words, int word, float* value, Fault fault
) noexcept nogil:
    cdef uint32_t start = words.starts[word], end = words.ends[word]
    cdef Reading reading = read_number(cursor.text + start, end - start, value)
    return (
        reading == FINITE or fail(cursor, INFINITE if reading == TOO_LARGE else fault, start, end)
    )
