from libc.stdint cimport uint8_t, uint32_t, uint64_t

from vwlite.core.bytes cimport load_u64


cdef inline int decode(const uint8_t* text, const uint8_t* end, uint32_t* character) noexcept nogil:
    """Return the size of the character at `text`, or 0 if what is there is not UTF-8. This lets
    through surrogates and overlong forms, which some databases export."""
    cdef int size = 2 + (text[0] >= 0xe0) + (text[0] >= 0xf0)
    character[0] = text[0]
    if text[0] < 0x80:
        return 1
    if not 0xc2 <= text[0] <= 0xf4 or end - text < size:
        return 0
    character[0] &= 0x7f >> size
    for at in range(1, size):
        if text[at] & 0xc0 != 0x80:
            return 0
        character[0] = character[0] << 6 | text[at] & 0x3f
    return size if character[0] <= 0x10ffff else 0


cdef inline bint is_surrogate(uint32_t character) noexcept nogil:
    """Return whether this is half of a surrogate pair, which UTF-8 cannot hold."""
    return character >> 11 == 0x1b


cdef inline int encoded_size(uint32_t character) noexcept nogil:
    return 1 + (character >= 0x80) + (character >= 0x800) + (character >= 0x10000)


cdef inline int encode(uint32_t character, uint8_t* out) noexcept nogil:
    """Gives the number of bytes written."""
    cdef int size = encoded_size(character)
    for at in range(size - 1, 0, -1):
        out[at] = 0x80 | character & 0x3f
        character >>= 6
    out[0] = character if size == 1 else 0xf00 >> size | character
    return size


cdef inline uint64_t high_bits(uint64_t word) noexcept nogil:
    """Return the top bit of each byte, which is 0 in ASCII."""
    return word & 0x8080808080808080ull


cdef inline uint8_t* replace_invalid(uint8_t* text, size_t size) noexcept nogil:
    """In a text of a Buffer, put a `?` for each byte that is not strictly UTF-8. Return its end."""
    cdef uint32_t character
    cdef uint8_t* end = text + size
    while text < end:
        if not high_bits(load_u64(text)):
            text += 8
            continue
        step = decode(text, end, &character)
        if step != encoded_size(character) or is_surrogate(character):
            text[0], step = c"?", 1
        text += step
    return end
