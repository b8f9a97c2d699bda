"""Text as lower-cased words: runs of Unicode letters, digits, combining marks and `_`."""

from unicodedata import category

from libc.stdint cimport uint32_t

from vwlite.readers.tokens.utf8 cimport decode, encode


cdef extern from "Python.h" nogil:  # look-ups in constant tables, which need no GIL
    bint Py_UNICODE_ISALNUM(uint32_t character)
    uint32_t Py_UNICODE_TOLOWER(uint32_t character)


cdef enum:
    PAGE = 256  # characters whose categories are looked up together, when one is first met
    CHARACTERS = 0x110000

cdef enum:
    UNKNOWN
    MARK
    OTHER

cdef uint8_t[CHARACTERS] kinds


cdef const uint8_t* next_word(
    const uint8_t* text, const uint8_t* end, Buffer word
) except NULL nogil:
    """Put the first word in `word`, which is left empty if there is none, and point past it."""
    cdef uint32_t character
    word.size = 0
    while text < end:
        size = decode(text, end, &character)
        text += max(size, 1)
        if size and character < 0x80 and is_plain_letter(character):
            word.extend(1)[0] = character | 0x20 * (c"A" <= character <= c"Z")
        elif size > 1 and (Py_UNICODE_ISALNUM(character) or (word.size and is_mark(character))):
            size = encode(Py_UNICODE_TOLOWER(character), word.room(4))
            word.size += size
        elif word.size:
            break
    word.room(1)[0] = c" "  # so that a word of digits ends here
    return text


cdef inline bint is_plain_letter(uint32_t character) noexcept nogil:
    return c"a" <= character | 0x20 <= c"z" or c"0" <= character <= c"9" or character == c"_"


cdef inline bint is_mark(uint32_t character) except -1 nogil:
    cdef uint32_t first = character - character % PAGE
    if kinds[character] == UNKNOWN:
        with gil:
            for each in range(first, first + PAGE):
                kinds[each] = MARK if category(chr(each)).startswith("M") else OTHER
    return kinds[character] == MARK
