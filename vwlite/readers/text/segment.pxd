# The part of a VW line from one bar to the next: `|namespace:scale name:value name:value ...`

from libc.math cimport isfinite
from libc.stdint cimport uint8_t, uint32_t

from vwlite.core.batch cimport BAD_SCALE, DEFAULT_GROUP, INFINITE
from vwlite.readers.text.lines cimport Cursor, delimiter, fail, is_blank, name_end, step_over
from vwlite.readers.tokens.names cimport Hashing, hash_name
from vwlite.readers.tokens.numbers cimport FINITE, MISSING, TOO_LARGE, WORD, Reading, read_number


cdef struct Namespace:
    uint32_t seed
    uint32_t group


cdef struct Namespaces:
    Namespace by_letter[256]  # most have a name of one letter
    Namespace default
    uint32_t hash_seed


cdef struct Segment:
    uint32_t name_start
    uint32_t name_end
    Namespace namespace
    float scale
    uint32_t anonymous  # features like `:2` so far


cdef inline bint open_segment(
    const Namespaces* namespaces, Cursor* cursor, Segment* segment
) noexcept nogil:
    """Read the token that touches the bar. Like every step here, it stops on a delimiter."""
    cdef uint32_t start = cursor.start, end = name_end(cursor)
    segment[0] = Segment(start, end, namespaces.by_letter[cursor.text[start]], 1, 0)
    if end == start:
        segment.namespace = namespaces.default
    elif end > start + 1:
        segment.namespace.seed = hash_name(
            cursor.text + start, end - start, namespaces.hash_seed, cursor.hashing
        )
    if end == cursor.mark[0]:
        return True
    find_value(cursor, end)
    reading = read_number(cursor.text + cursor.start, cursor.mark[0] - cursor.start, &segment.scale)
    if reading == FINITE and end > start:
        return True
    return fail(cursor, INFINITE if reading == TOO_LARGE else BAD_SCALE, start, cursor.mark[0])


cdef inline void find_value(Cursor* cursor, uint32_t colon) noexcept nogil:
    """Go from a colon to the token after it, which may follow blanks."""
    cursor.start = colon + 1
    while cursor.mark[0] == cursor.start and is_blank(delimiter(cursor)):
        step_over(cursor)


cdef inline Reading read_value(
    const uint8_t* word, uint32_t size, float scale, Hashing hashing, uint32_t* hash, float* value
) noexcept nogil:
    """Read what follows a name's colon. A word, as in `colour:red`, joins the name's hash."""
    cdef Reading reading = read_number(word, size, value)
    if reading == WORD:
        hash[0], value[0] = hash_name(word, size, hash[0], hashing), 1
    elif reading == MISSING:
        value[0] = 0
    elif reading == FINITE:
        value[0] *= scale
        return FINITE if isfinite(value[0]) else TOO_LARGE
    return reading
