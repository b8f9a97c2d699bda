# Vector functions that several rules need, built from the primitives so both paths agree.

from vwlite.core.exponential cimport exponential
from vwlite.core.lanes cimport (
    Lanes, absolute, choose, greater, inlined_lanes, larger, splat, times_sign, where
)


cdef inline inlined_lanes nan_unless_finite(Lanes x) noexcept nogil:
    """Return 0 or NaN. A rule sums this over what it writes, and looks once at the end."""
    return x * splat(0)


cdef inline inlined_lanes guarded_ratio(Lanes numerator, Lanes denominator) noexcept nogil:
    """Divide, or return 0 where the denominator has underflowed, as it does for tiny values.
    VW divides regardless, and the NaN that it stores silences the feature for good."""
    return where(greater(denominator, splat(1e-36)), numerator / denominator)


cdef inline inlined_lanes shrink(Lanes x, Lanes by) noexcept nogil:
    """Move toward 0, and stop there."""
    return times_sign(larger(splat(0), absolute(x) - by), x)


cdef inline inlined_lanes logarithm(Lanes x) noexcept nogil:
    """Return ln(x) for x from 1 to 2, as the series of 2 atanh((x - 1)/(x + 1))."""
    cdef Lanes s = (x - splat(1)) / (x + splat(1)), square = s * s, rest = splat(0)
    for term in range(15, 1, -2):
        rest = (rest + splat(2.0 / term)) * square
    return (s + s) + rest * s


cdef inline inlined_lanes logistic_loss(Lanes scores, Lanes shares) noexcept nogil:
    """Return so much of ln(1 + exp(-p)), and the rest of ln(1 + exp(p))."""
    cdef Lanes size = absolute(scores), odds = exponential(size)
    cdef Lanes wrong = choose(greater(scores, splat(0)), splat(1) - shares, shares)
    return logarithm(splat(1) + splat(1) / odds) + wrong * size


cdef inline inlined_lanes logistic_dloss(Lanes scores, Lanes labels) noexcept nogil:
    """Return -y / (1 + exp(y p)), for labels of -1 and 1."""
    cdef Lanes margins = labels * scores, odds = exponential(absolute(margins))
    return -labels * choose(greater(margins, splat(0)), splat(1), odds) / (splat(1) + odds)
