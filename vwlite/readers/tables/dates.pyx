"""Dates and times of day, in their common spellings.

    2024-03-01   2024/3/1   20240301   2024-03   01.03.2024   1/3/24   1-Mar-24
    Fri, March 1st 2024   1709288000 (seconds since 1970)
    2024-03-01T10:30:00.5+01:00   3/1/2024 10:30 PM   10:30

A time zone is passed over, because what people do follows their own clock.
"""

from libc.math cimport floor
from libc.stdint cimport int64_t
from libc.string cimport strncasecmp
from libc.time cimport gmtime_r, time_t, tm

from vwlite.readers.tables.cells cimport Cells, category_cell, lacks_quantity
from vwlite.readers.tables.rest cimport Rest, take
from vwlite.readers.tokens.numbers cimport is_digit

from vwlite.readers.tables.column_stats import DateStats


cdef extern from * nogil:
    """
    static const char *const MONTHS[] = {"january", "february", "march", "april", "may", "june",
        "july", "august", "september", "october", "november", "december", NULL};
    static const char *const WEEKDAYS[] = {"monday", "tuesday", "wednesday", "thursday", "friday",
        "saturday", "sunday", NULL};
    """
    const char* const* MONTHS
    const char* const* WEEKDAYS


cdef enum:
    DAY = 86400  # seconds
    START_OF_1980 = 3652 * DAY


cdef struct Part:  # of a date
    int64_t value
    int digits  # 0 for a month's name


def date_stats(Cells cells not None):
    cdef size_t present = 0, dates = 0, day_first = 0, month_first = 0, in_utc = 0, local = 0
    cdef Instant instant
    for row in range(cells.count):
        text = category_cell(cells.view, row)
        if lacks_quantity(text):
            continue
        present += 1
        as_dmy, as_mdy = read_date(text, DMY, &instant), read_date(text, MDY, &instant)
        dates += (as_dmy or as_mdy) and not may_be_code(text)
        day_first, month_first = day_first + (as_dmy > as_mdy), month_first + (as_mdy > as_dmy)
        if as_dmy or as_mdy:
            in_utc, local = in_utc + (instant.zone == UTC), local + (instant.zone == LOCAL)
    return DateStats(present, dates, day_first, month_first, in_utc, local)


cdef bint may_be_code(Text text) noexcept nogil:
    """Return whether a date is as likely to be a number, or a version such as 1.2.10."""
    cdef size_t digits = 0, points = 0
    for at in range(text.size):
        byte = text.start[at]
        digits, points = digits + is_digit(byte), points + (byte == c".")
    return digits + points == text.size and (points < 2 or digits < 6)


cdef bint read_date(Text text, DateOrder order, Instant* instant) noexcept nogil:
    cdef Rest rest = Rest(text.start, text.start + text.size)
    cdef Part[3] parts
    cdef int count = 0
    cdef int64_t day = 0
    cdef double seconds = 0
    cdef Zone zone = NO_ZONE
    if read_count(rest, &seconds):
        describe(seconds, UTC, instant)
        return True
    if take_name(&rest, WEEKDAYS):
        skip_separators(&rest)
    while count < 3 and not is_at_clock(rest) and take_part(&rest, parts + count):
        count += 1
        if count == 1 and rest.at < rest.end and rest.at[0] == c".":
            order = DMY  # wherever points are used
        skip_separators(&rest)
    if count and not find_day(parts, count, order, &day):
        return False
    if rest.at < rest.end or count == 0:
        rest.at += count and rest.at[0] == c"T"
        if not (take_clock(&rest, &seconds) and read_zone(rest, &zone)):
            return False
    describe(day * DAY + seconds, zone, instant)
    instant.month *= count > 0
    return True


cdef bint read_count(Rest rest, double* seconds) noexcept nogil:
    """Read a cell of seconds or milliseconds since 1970."""
    cdef Part whole
    if not (take_digits(&rest, &whole) and whole.digits in (9, 10, 12, 13)):
        return False
    cdef double count = (whole.value + take_fraction(&rest)) / (1e3 if whole.digits >= 12 else 1.0)
    if rest.at < rest.end or (whole.digits in (9, 12) and count < START_OF_1980):
        return False  # it may be a date and time without separators, such as 202403011030
    seconds[0] = count
    return True


cdef double take_fraction(Rest* rest) noexcept nogil:
    cdef double fraction = 0, unit = 1
    if take(rest, b"."):
        while rest.at < rest.end and is_digit(rest.at[0]):
            unit /= 10
            fraction, rest.at = fraction + unit * (rest.at[0] - c"0"), rest.at + 1
    return fraction


cdef void describe(double seconds, Zone zone, Instant* instant) noexcept nogil:
    cdef time_t whole = <time_t>floor(seconds)
    cdef tm parts
    gmtime_r(&whole, &parts)
    weekday = (parts.tm_wday + 6) % 7
    instant[0] = Instant(seconds / DAY, weekday, parts.tm_mon + 1, parts.tm_hour, zone)


cdef bint find_day(const Part* parts, int count, DateOrder order, int64_t* day) noexcept nogil:
    """Work out which part is which, and count the days since 1970."""
    cdef Part first = parts[0], second = parts[1], last = parts[count - 1]
    if count == 1:
        return first.digits == 8 and count_days(
            first.value // 10000, first.value // 100 % 100, first.value % 100, day
        )
    if first.digits == 4:
        return second.digits <= 2 and (count == 2 or 0 < last.digits <= 2) and count_days(
            first.value, second.value, last.value if count == 3 else 1, day
        )
    if last.digits != 4 and not (last.digits == 2 and count == 3):
        return False
    year = last.value + (0 if last.digits == 4 else 1900 if last.value >= 69 else 2000)  # as POSIX
    if count == 2:
        return first.digits <= 2 and count_days(year, first.value, 1, day)
    if first.digits > 2 or second.digits > 2 or first.digits + second.digits == 0:
        return False
    if first.digits == 0 or second.digits == 0:
        order = DMY if first.digits else MDY
    elif order == UNKNOWN_ORDER:
        if max(first.value, second.value) <= 12 and first.value != second.value:
            return False
        order = DMY if first.value > 12 else MDY
    if order == DMY:
        first, second = second, first
    return count_days(year, first.value, second.value, day)


cdef bint count_days(int64_t year, int64_t month, int64_t day, int64_t* days) noexcept nogil:
    if not (year > 0 and 1 <= month <= 12):
        return False
    days[0] = first_of_month(year, month) + day - 1
    return day >= 1 and days[0] < first_of_month(year + month // 12, month % 12 + 1)


cdef inline int64_t first_of_month(int64_t year, int64_t month) noexcept nogil:
    """With years that begin in March, the leap day comes last, and five months have 153 days."""
    year, month = year - (month <= 2), (month + 9) % 12
    return 365 * year + year // 4 - year // 100 + year // 400 + (153 * month + 2) // 5 - 719468


cdef bint take_clock(Rest* rest, double* seconds) noexcept nogil:
    cdef Part hour, minute, second = Part(0, 2)
    cdef double fraction = 0
    if not (take_digits(rest, &hour) and take(rest, b":") and take_digits(rest, &minute)):
        return False
    if take(rest, b":") and take_digits(rest, &second):
        fraction = take_fraction(rest)
    take(rest, b" ")
    is_pm = take(rest, b"pm")
    if is_pm or take(rest, b"am"):
        hour.value = hour.value % 12 + 12 * is_pm if 1 <= hour.value <= 12 else 24
    seconds[0] = 3600 * hour.value + 60 * minute.value + second.value + fraction
    return (
        hour.value < 24 and minute.value < 60 and second.value <= 60
        and hour.digits <= 2 and minute.digits == second.digits == 2
    )


cdef bint read_zone(Rest rest, Zone* zone) noexcept nogil:
    """Return whether all that is left is a zone, such as `Z`, `CET` or `+01:00`, or nothing."""
    cdef Part hours = Part(0, 0), minutes = Part(0, 0)
    take(&rest, b" ")
    cdef Rest name = rest
    while rest.at < min(rest.end, name.at + 4) and c"A" <= rest.at[0] <= c"Z":
        rest.at += 1
    name.end = rest.at
    if (take(&rest, b"+") or take(&rest, b"-")) and take_digits(&rest, &hours):
        if take(&rest, b":"):
            take_digits(&rest, &minutes)
    if hours.digits:
        zone[0] = LOCAL if hours.value + minutes.value else UTC
    elif name.at < name.end:
        zone[0] = UTC if take(&name, b"z") or take(&name, b"ut") or take(&name, b"gmt") else LOCAL
    return rest.at == rest.end


cdef inline bint is_at_clock(Rest rest) noexcept nogil:
    cdef Part hour
    return take_digits(&rest, &hour) and take(&rest, b":")


cdef bint take_part(Rest* rest, Part* part) noexcept nogil:
    if take_digits(rest, part):
        if not (take(rest, b"st") or take(rest, b"nd") or take(rest, b"rd")):
            take(rest, b"th")
        return True
    part[0] = Part(take_name(rest, MONTHS), 0)
    return part.value > 0


cdef inline bint take_digits(Rest* rest, Part* part) noexcept nogil:
    part[0] = Part(0, 0)
    while rest.at < rest.end and is_digit(rest.at[0]) and part.digits < 14:
        part[0], rest.at = Part(10 * part.value + rest.at[0] - c"0", part.digits + 1), rest.at + 1
    return part.digits > 0


cdef int take_name(Rest* rest, const char* const* names) noexcept nogil:
    """Take a word of three letters or more that begins one of the names. Return its number."""
    cdef size_t size = 0
    cdef int number = 0
    while rest.at + size < rest.end and c"a" <= rest.at[size] | 0x20 <= c"z":
        size += 1
    while size >= 3 and names[number] != NULL:
        number += 1
        if strncasecmp(<const char*>rest.at, names[number - 1], size) == 0:
            rest.at += size
            return number
    return 0


cdef inline void skip_separators(Rest* rest) noexcept nogil:
    while rest.at < rest.end and rest.at[0] in b"-/., ":
        rest.at += 1
