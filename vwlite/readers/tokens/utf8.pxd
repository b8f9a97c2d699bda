from libc.stdint cimport uint8_t, uint32_t


cdef inline int decode(const uint8_t* text, const uint8_t* end, uint32_t* character) noexcept nogil:
    """The size of the character at `text`, or 0 if what is there is not UTF-8."""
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


cdef inline int encode(uint32_t character, uint8_t* out) noexcept nogil:
    """Gives the number of bytes written."""
    cdef int size = 1 + (character >= 0x80) + (character >= 0x800) + (character >= 0x10000)
    for at in range(size - 1, 0, -1):
        out[at] = 0x80 | character & 0x3f
        character >>= 6
    out[0] = character if size == 1 else 0xf00 >> size | character
    return size
