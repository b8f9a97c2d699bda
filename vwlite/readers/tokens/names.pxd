# VW's hash of a name, for compiled readers. `core/hashing.py` is its definition.

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from vwlite.core.bytes cimport inlined_uint32, load_u64
from vwlite.core.murmur cimport murmur, murmur_joined
from vwlite.readers.tokens.numbers cimport count_digits, take_digits, value_of_digits


cdef enum Hashing:
    STRINGS  # digits stand for their own number
    TRIMMED_STRINGS  # the same, for text that may have control bytes at the ends of a name
    ALL


cdef inline inlined_uint32 hash_name(
    const uint8_t* name, uint32_t size, uint32_t seed, Hashing hashing
) noexcept nogil:
    """The name must lie in a Buffer, and not be followed by a digit."""
    cdef uint64_t number = 0
    cdef uint32_t digits
    if hashing == TRIMMED_STRINGS:
        while size and name[0] <= c" ":
            name, size = name + 1, size - 1
        while size and name[size - 1] <= c" ":
            size -= 1
    if hashing != ALL:
        digits = count_digits(load_u64(name))
        if digits >= size:
            return value_of_digits(load_u64(name), size) + seed if size else seed
        if digits == 8 and take_digits(name, &number) == size:
            return <uint32_t>number + seed
    return murmur(name, size, seed)


cdef inline uint32_t hash_missing(const uint8_t* name, uint32_t size, uint32_t seed) noexcept nogil:
    """Return the hash of `name=NA`, the feature that marks a missing value."""
    return murmur_joined(name, size, b"=NA\0\0\0\0", 3, seed)  # with room to read past it
