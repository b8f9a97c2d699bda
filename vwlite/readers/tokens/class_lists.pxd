# The classes in a table's cell: `a, b`, `a;b` or `a|b`, or a list as JSON, Python, numpy or
# PostgreSQL writes one. Only a list has quotes, escapes and missing items.

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcmp

from vwlite.readers.tokens.json cimport Json, Token, read_escape
from vwlite.readers.tokens.numbers cimport is_digit, spells
from vwlite.readers.tokens.utf8 cimport encode


cdef struct Items:
    uint8_t* at  # in a Buffer, where each item is rewritten in its usual spelling
    uint8_t* end
    bint is_list, parts_at_spaces


cdef inline Items items_of(uint8_t* text, size_t size, bint parts_at_spaces) noexcept nogil:
    cdef bint is_list = size >= 2 and (
        text[0] in b"[{" and text[size - 1] == text[0] + 2
        or text[0] == c"(" and text[1] in b"'\")" and text[size - 1] == c")"
    )
    cdef Items items = Items(text + is_list, text + size - is_list, is_list, parts_at_spaces)
    cdef const uint8_t* other = items.at
    while other < items.end and (is_digit(other[0]) or other[0] <= c" " or other[0] == c"."):
        other += 1
    items.parts_at_spaces |= is_list and other == items.end  # numpy's numbers
    return items


cdef inline bint next_item(Items* items, Token* item) noexcept nogil:
    item.size = 0
    while items.at < items.end and not item.size:
        if items.is_list and items.at[0] in b"'\"":
            take_quoted(items, item)
        elif items.at[0] <= c" " or items.at[0] in b",;|[]'\"":
            items.at += 1
        else:
            take_bare(items, item)
    return item.size


cdef inline void take_quoted(Items* items, Token* item) noexcept nogil:
    """Take an item with its escapes decoded, and with no blanks at its ends."""
    cdef uint8_t quote = items.at[0]
    cdef uint8_t* out = items.at
    cdef Json text = Json(items.at + 1, NULL, NULL)
    cdef uint32_t character
    item[0] = Token(out, 0)
    while text.at < items.end and text.at[0] != quote:
        if text.at[0] == c"\\" and read_escape(&text, &character):
            out += encode(character, out)
        else:
            text.at += text.at[0] == c"\\" and text.at[1] == c"'"
            out[0], out, text.at = text.at[0], out + 1, text.at + 1
        if out[-1] > c" ":
            item.size = out - item.start
        elif item.size == 0:
            item.start = out
        else:
            out[-1] = c" "
    out[0] = c" "  # so that digits do not run on into what was moved
    items.at, items.parts_at_spaces = <uint8_t*>text.at + 1, True


cdef inline void take_bare(Items* items, Token* item) noexcept nogil:
    """Take an item less any blanks, brackets or quotes at its end, as a cell's own is spelled."""
    cdef uint8_t* start = items.at
    item[0] = Token(start, 0)
    while items.at < items.end and items.at[0] not in b",;|":
        if items.at[0] > c" ":
            item.size = item.size if items.at[0] in b"[]'\"" else items.at + 1 - start
        elif items.parts_at_spaces or items.is_list and items.at[1] in b"'\"":
            break
        items.at += 1
    cdef const uint8_t* end = start + item.size
    if spells(start, end, b"none") or spells(start, end, b"null") or spells(start, end, b"nan"):
        item.size = 0 if items.is_list else item.size
    elif spells(start, end, b"true") or spells(start, end, b"false"):
        for at in range(item.size):
            start[at] |= 0x20
    else:
        item.size = size_without_point(item[0])


cdef inline size_t size_without_point(Token text) noexcept nogil:
    """Leave out the end of a whole number such as `7.0` or `7.`."""
    cdef size_t first = text.start[0] == c"-", end = first
    while end < text.size and is_digit(text.start[end]):
        end += 1
    cdef size_t rest = text.size - end
    cdef bint is_whole = end > first and rest <= 2 and not memcmp(text.start + end, b".0", rest)
    return end if is_whole else text.size
