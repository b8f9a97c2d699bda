"""One spelling for each category that programs and column types write in several ways.

    true, false                    1, 0
    1.2345678901e+10               12345678901
    2024-03-01T10:30:00.500000     2024-03-01 10:30:00.5
    2024-03-01 00:00:00            2024-03-01
    2024-03-01 11:30:00+01:00      2024-03-01 10:30:00Z
"""

from libc.stdio cimport snprintf
from libc.stdlib cimport strtod
from libc.string cimport memcmp, memcpy, memset
from libc.time cimport gmtime_r, strftime, time_t, tm

from vwlite.readers.tokens.numbers cimport is_digit
from vwlite.readers.tables.cells cimport Cells, category_cell


cdef extern from "<time.h>" nogil:
    time_t timegm(tm* parts)


cdef enum:
    DATE = 10  # bytes, as in 2024-03-01
    CLOCK = 8  # as in 10:30:00
    LONGEST_FRACTION = 10  # with its point
    LONG_ID = 10  # digits; Arrow writes a float of one more with an exponent
    MOST_DIGITS = 17  # that a double is written with

cdef const char* BITS = b"01                "


def has_other_spellings(Cells cells not None):
    """Return whether a column of categories holds truth values, long ids, dates or times."""
    cdef uint8_t[SPELLING_ROOM] room
    cdef size_t present = 0, bits = 0
    for row in range(cells.count):
        text = category_cell(cells.view, row)
        if may_be_respelled(text):
            text = spelled_by_value(text, room)
            if has_shape(text, 0, b"0000-00-00") or has_shape(text, 0, b"00:00:00"):
                return True
        if text.size >= LONG_ID and end_of_digits(text, text.start[0] == c"-") == text.size:
            return True
        present += text.size > 0
        bits += text.size == 1 and text.start[0] in b"01"
    return 0 < bits == present


cdef Text spelled_by_value(Text text, uint8_t* room) noexcept nogil:
    """Return the one spelling of a result of `category_cell`. It may be written in `room`."""
    if text.size == 4 and memcmp(text.start, b"true", 4) == 0:
        return Text(<const uint8_t*>BITS + 1, 1)
    if text.size == 5 and memcmp(text.start, b"false", 5) == 0:
        return Text(<const uint8_t*>BITS, 1)
    if has_shape(text, 0, b"0000-00-00 00:00:00") or has_shape(text, 0, b"0000-00-00T00:00:00"):
        return format_timestamp(text, room)
    if has_shape(text, 0, b"00:00:00.0") and end_of_digits(text, CLOCK + 1) == text.size:
        return Text(text.start, end_of_fraction(text, CLOCK, text.size))
    if text.size >= 5 and has_shape(text, text.size - 4, b"e+00"):
        return format_whole_number(text, room)
    return text


cdef Text format_whole_number(Text text, uint8_t* room) noexcept nogil:
    """Write out the double that ends in an exponent from `e+00` to `e+19`, if it is whole."""
    cdef char[SPELLING_ROOM] number  # without the point, which `strtod` reads by the locale
    cdef size_t first = text.start[0] == c"-", end = text.size - 4
    cdef int decimals = 0, exponent = two_digits(text, end + 2)
    if end > first + 1:
        if not has_shape(text, first, b"0.0") or end_of_digits(text, first + 2) != end:
            return text
        decimals = end - first - 2
    if not is_digit(text.start[first]) or decimals > min(exponent, MOST_DIGITS) or exponent > 19:
        return text
    memcpy(number, text.start, first + 1)
    memcpy(number + first + 1, text.start + first + 2, decimals)
    snprintf(number + first + 1 + decimals, 16, b"e%d", exponent - decimals)
    return Text(room, snprintf(<char*>room, SPELLING_ROOM, b"%.0f", strtod(number, NULL)))


cdef Text format_timestamp(Text text, uint8_t* room) noexcept nogil:
    cdef size_t point = DATE + 1 + CLOCK
    cdef size_t end = end_of_digits(text, point + 1) if has_shape(text, point, b".0") else point
    cdef size_t size = end_of_fraction(text, point, end)
    cdef int seconds_east = 0
    cdef bint is_midnight
    if size > point + LONGEST_FRACTION:
        return text
    memcpy(room, text.start, size)
    room[DATE] = c" "
    if end == text.size:
        is_midnight = size == point and memcmp(room + DATE, b" 00:00:00", 1 + CLOCK) == 0
        return Text(room, DATE if is_midnight else size)
    if not read_zone(Text(text.start + end, text.size - end), &seconds_east):
        return text
    if seconds_east and not move_clock(room, -seconds_east):
        return text
    room[size] = c"Z"
    return Text(room, size + 1)


cdef bint read_zone(Text zone, int* seconds_east) noexcept nogil:
    """Read `Z`, `+01`, `+0100` or `+01:00`, and return whether it was one of them."""
    cdef bint has_minutes = (
        (zone.size == 5 and has_shape(zone, 1, b"0000"))
        or (zone.size == 6 and has_shape(zone, 1, b"00:00"))
    )
    if zone.start[0] not in b"+-":
        return zone.size == 1 and zone.start[0] == c"Z"
    if not has_minutes and not (zone.size == 3 and has_shape(zone, 1, b"00")):
        return False
    seconds_east[0] = 3600 * two_digits(zone, 1)
    if has_minutes:
        seconds_east[0] += 60 * two_digits(zone, zone.size - 2)
    if zone.start[0] == c"-":
        seconds_east[0] = -seconds_east[0]
    return True


cdef bint move_clock(uint8_t* timestamp, int seconds) noexcept nogil:
    """Add to a date and time in place, and return whether the year still has four digits."""
    cdef Text text = Text(timestamp, DATE + 1 + CLOCK)
    cdef char[SPELLING_ROOM] moved
    cdef tm parts
    memset(&parts, 0, sizeof(parts))
    parts.tm_year = 100 * two_digits(text, 0) + two_digits(text, 2) - 1900
    parts.tm_mon, parts.tm_mday = two_digits(text, 5) - 1, two_digits(text, 8)
    parts.tm_hour, parts.tm_min = two_digits(text, 11), two_digits(text, 14)
    parts.tm_sec = two_digits(text, 17)
    cdef time_t instant = timegm(&parts) + seconds
    gmtime_r(&instant, &parts)
    if strftime(moved, SPELLING_ROOM, b"%Y-%m-%d %H:%M:%S", &parts) != text.size:
        return False
    memcpy(timestamp, moved, text.size)
    return True


cdef bint has_shape(Text text, size_t at, const char* shape) noexcept nogil:
    """Return whether the text goes on from `at` as the shape does, in which 0 is any digit."""
    while shape[0]:
        if at >= text.size:
            return False
        if not (is_digit(text.start[at]) if shape[0] == c"0" else text.start[at] == shape[0]):
            return False
        at, shape = at + 1, shape + 1
    return True


cdef inline size_t end_of_digits(Text text, size_t at) noexcept nogil:
    while at < text.size and is_digit(text.start[at]):
        at += 1
    return at


cdef inline size_t end_of_fraction(Text text, size_t point, size_t end) noexcept nogil:
    """Return where a fraction ends without its last zeros, and without a point left bare."""
    while end > point and text.start[end - 1] in b"0.":
        end -= 1
    return end


cdef inline int two_digits(Text text, size_t at) noexcept nogil:
    return 10 * (text.start[at] - c"0") + text.start[at + 1] - c"0"
