# The exponential of each lane, for the vectors of either `lanes.pxd` or `wide_lanes.pxd`.

cdef extern from * nogil:  # the header is that of whichever the module imports
    ctypedef float Lanes "lanes_t"
    ctypedef Lanes inlined_lanes "ALWAYS_INLINE lanes_t"

    Lanes splat(float x)
    Lanes smaller(Lanes a, Lanes b)
    Lanes power_of_two(Lanes n)


cdef inline inlined_lanes exponential(Lanes x) noexcept nogil:
    """Return exp(x) for x >= -80, within two units in the last place, levelling off at exp(88).

    x = n ln 2 + r with |r| <= ln(2)/2, and exp(r) comes from its Taylor series. ln 2 is split
    so that n times its first part is exact.
    """
    cdef Lanes rounder = splat(12582912)  # adding 1.5 * 2**23 leaves no bits for a fraction
    x = smaller(splat(88), x)
    cdef Lanes n = (x * splat(1.44269504) + rounder) - rounder
    cdef Lanes r = (x - n * splat(0.693359375)) + n * splat(2.12194440e-4)
    cdef Lanes square = r * r
    cdef Lanes high = (splat(1.0 / 720) + r * splat(1.0 / 5040)) * square
    high = (high + (splat(1.0 / 24) + r * splat(1.0 / 120))) * square
    high = (high + (splat(0.5) + r * splat(1.0 / 6))) * square
    return ((high + r) + splat(1)) * power_of_two(n)
