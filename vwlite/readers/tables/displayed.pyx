"""Numbers as spreadsheets show them: `$1,234.50`, `1 234,5 €`, `4,25,000`, `(12)` or `7.5%`."""

from libc.string cimport memchr, memcpy, memset

from vwlite.readers.tokens.numbers cimport WORD, is_digit, read_number
from vwlite.readers.tables.rest cimport Rest, take


cdef Reading read_displayed(
    const uint8_t* text, size_t size, DecimalMark mark, float* value
) noexcept nogil:
    """Read a number, or return WORD. A percentage is a share of 1."""
    cdef uint8_t[PLAIN_ROOM] plain
    memset(plain, 0, sizeof(plain))
    cdef size_t length = put_undecorated(plain, text, size, mark)
    return read_number(plain, length, value) if length else WORD


cdef size_t put_undecorated(
    uint8_t* out, const uint8_t* text, size_t size, DecimalMark mark
) noexcept nogil:
    """Write a number's sign, digits and point, with `e-2` for a percentage, in PLAIN_ROOM bytes.
    Return the length, or 0 if the text is no number."""
    cdef Rest rest = Rest(text, text + size)
    if size > LONGEST or (mark == COMMA and text[0] == c"$"):  # dollars go with a decimal point
        return 0
    cdef bint is_bracketed = size > 2 and text[0] == c"(" and text[size - 1] == c")"
    rest.at, rest.end = rest.at + is_bracketed, rest.end - is_bracketed
    cdef int minuses = is_bracketed + take_last_minus(&rest) + take_minus(&rest)
    cdef int units = take_currency(&rest)
    minuses += take_minus(&rest)
    if minuses > 1:
        return 0
    out[0] = c"-"
    cdef size_t length = copy_digits(&rest, mark, out + minuses)
    take_space(&rest)
    if take(&rest, b"%"):
        memcpy(out + minuses + length, b"e-2", 3)
        length, units = length and length + 3, units + 1
    units += take_currency(&rest)
    return minuses + length if length and rest.at == rest.end and units <= 1 else 0


cdef size_t copy_digits(Rest* rest, DecimalMark mark, uint8_t* out) noexcept nogil:
    """Copy a number without its thousands separators. Return its length, or 0 if it is none."""
    cdef uint8_t decimal = c"," if mark == COMMA else c"."
    cdef size_t first = copy_run(rest, out), length = first, groups = 0, size = 3
    cdef bint has_commas = False, has_pairs = False, has_inner_triples = False
    while first and take_separator(rest, decimal, &has_commas):
        has_pairs |= size == 2
        has_inner_triples |= groups > 0 and size == 3
        size = copy_run(rest, out + length)
        length, groups = length + size, groups + 1
        if size != 2 and size != 3:
            return 0
    # India parts the thousands, and then every two digits.
    if groups and (size != 3 or out[0] == c"0" or first > 3 - has_pairs):
        return 0
    if has_pairs and has_inner_triples:
        return 0
    if take(rest, b",") if decimal == c"," else take(rest, b"."):
        out[length] = c"."
        size = copy_run(rest, out + length + 1)
        return length + 1 + size if size else 0
    return 0 if mark == UNKNOWN_MARK and has_commas and groups == 1 else length


cdef inline size_t copy_run(Rest* rest, uint8_t* out) noexcept nogil:
    cdef size_t count = 0
    while rest.at < rest.end and is_digit(rest.at[0]):
        out[count], count, rest.at = rest.at[0], count + 1, rest.at + 1
    return count


cdef inline bint take_separator(Rest* rest, uint8_t decimal, bint* has_commas) noexcept nogil:
    """Take a thousands separator, if a digit follows it."""
    cdef Rest after = rest[0]
    cdef bint is_mark = take(&after, b".") if decimal == c"," else take(&after, b",")
    if is_mark or take(&after, b"'") or take(&after, b"\xe2\x80\x99") or take_space(&after):
        if after.at < after.end and is_digit(after.at[0]):
            rest[0], has_commas[0] = after, has_commas[0] | is_mark
            return True
    return False


cdef inline bint take_space(Rest* rest) noexcept nogil:
    return take(rest, b" ") or take(rest, b"\xe2\x80\xaf")  # or the narrow one


cdef inline bint take_minus(Rest* rest) noexcept nogil:
    return not take(rest, b"+") and (take(rest, b"-") or take(rest, b"\xe2\x88\x92"))


cdef inline bint take_last_minus(Rest* rest) noexcept nogil:
    """Take the minus of a ledger's `12.50-` or `1,200-`. After bare digits it may be a range's."""
    if rest.end == rest.at or rest.end[-1] != c"-":
        return False
    cdef size_t size = rest.end - rest.at
    cdef bint has_mark = memchr(rest.at, c".", size) != NULL or memchr(rest.at, c",", size) != NULL
    rest.end -= has_mark
    return has_mark


cdef inline bint take_currency(Rest* rest) noexcept nogil:
    """Take a sign of Latin-1 or of Unicode's block of currencies, or one such as `R$`."""
    cdef size_t left = rest.end - rest.at, size = 0
    cdef const uint8_t* at = rest.at
    while size < min(left, <size_t>2) and c"A" <= at[size] <= c"Z":
        size += 1
    if size < left and at[size] == c"$":
        size += 1
    elif left >= 2 and at[0] == 0xc2 and 0xa2 <= at[1] <= 0xa5:
        size = 2
    elif left >= 3 and at[0] == 0xe2 and at[1] == 0x82 and at[2] >= 0xa0:
        size = 3
    else:
        return False
    rest.at += size
    take_space(rest)
    return True
