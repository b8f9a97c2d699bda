from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy


cdef extern from "bytes.h" nogil:
    # Return types that force a function to be inlined.
    ctypedef void inlined_void "ALWAYS_INLINE void"
    ctypedef bint inlined_bint "ALWAYS_INLINE int"
    ctypedef uint32_t inlined_uint32 "ALWAYS_INLINE uint32_t"

    uint32_t load_u32(const void* at)
    uint64_t load_u64(const void* at)
    uint32_t rotate_left(uint32_t word, int by)
    int trailing_zeros(uint64_t word)
    int leading_zeros "__builtin_clzll" (uint64_t word)  # of a word that is not 0
    uint64_t folded_product(uint64_t a, uint64_t b)  # the two halves of its 128 bits, xored
    int count_ones(uint64_t word)
    bint unlikely(bint condition)  # Cython's own macro
    void prefetch(const void* at)
    void prefetch_to_write(const void* at)
    void prefetch_output(const void* end)


cdef inline uint64_t first_bits(size_t count) noexcept nogil:
    """Set the lowest `count` bits, of which there must be at least one."""
    return <uint64_t>-1 >> 64 - min(count, <size_t>64)


cdef inline uint64_t first_bytes(size_t count) noexcept nogil:
    """Set every bit of the lowest `count` bytes, of which there may be none."""
    count = min(count, <size_t>8)
    return ~(~0ull << 4 * count << 4 * count)  # C has no shift by 64


cdef inline size_t take_lowest_bit(uint64_t* bits) noexcept nogil:
    """Clear the lowest bit that is set, and return its place."""
    cdef size_t place = trailing_zeros(bits[0])
    bits[0] &= bits[0] - 1
    return place


cdef inline uint64_t flag_below(uint64_t word, uint8_t limit) noexcept nogil:
    """Set the top bit of the first byte below a limit of up to 128, and perhaps of later ones."""
    return word - 0x0101010101010101ull * limit & ~word & 0x8080808080808080ull


cdef inline uint64_t flag_equal(uint64_t word, uint8_t byte) noexcept nogil:
    """Set the top bit of the first byte that is the given one, and perhaps of later ones."""
    return flag_below(word ^ 0x0101010101010101ull * byte, 1)


cdef inline size_t find_byte(
    const uint8_t* text, size_t at, size_t end, uint8_t byte
) noexcept nogil:
    """Return the offset of the first such byte from `at` on, or else `end`. For a short text this
    is quicker than memchr, but it reads whole words, so the text must lie in a Buffer."""
    while at < end:
        if found := flag_equal(load_u64(text + at), byte):
            return min(at + (trailing_zeros(found) >> 3), end)
        at += 8
    return end


cdef inline uint8_t* put_bytes(uint8_t* out, const void* source, size_t size) noexcept nogil:
    return <uint8_t*>memcpy(out, source, size) + size


cdef inline uint8_t* put_short(uint8_t* out, const uint8_t* text, size_t size) noexcept nogil:
    """Copy a text from one Buffer to another, and return its new end. For a short text this is
    quicker than memcpy, but it may overwrite 16 bytes from that end on."""
    cdef size_t at = 0
    while True:
        memcpy(out + at, text + at, 16)
        at += 16
        if at >= size:
            return out + size


cdef inline void copy_padded(
    uint8_t* out, const uint8_t* text, size_t size, size_t usual
) noexcept nogil:
    """Copy a text, with no call or loop if its size is at most a constant `usual`. That many bytes
    are read and written in any case."""
    memcpy(out, text, usual)
    if unlikely(size > usual):
        memcpy(out, text, size)


cdef inline char* put_whole(char* out, uint64_t number) noexcept nogil:
    """Write a number in decimal digits, and return their end."""
    cdef char[20] reverse
    cdef int count = 0
    if number < 10:
        out[0] = c"0" + number
        return out + 1
    while number:
        reverse[count] = c"0" + number % 10
        number //= 10
        count += 1
    for at in range(count):
        out[at] = reverse[count - 1 - at]
    return out + count


cdef inline uint8_t* put_varint(uint8_t* at, uint64_t number) noexcept nogil:
    """Write a number seven bits at a time, the lowest first, in at most ten bytes."""
    while number >= 128:
        at[0] = number & 127 | 128
        at, number = at + 1, number >> 7
    at[0] = number
    return at + 1
