from vwlite.core.cell_view cimport Text


cpdef enum DateOrder:  # of a file
    UNKNOWN_ORDER
    DMY
    MDY


cdef enum Zone:
    NO_ZONE
    UTC
    LOCAL


cdef struct Instant:
    double days  # since 1970, by the clock as it is written
    int weekday  # from 0 for Monday
    int month  # from 1, or 0 for a time of day alone
    int hour
    Zone zone


cdef bint read_date(Text text, DateOrder order, Instant* instant) noexcept nogil
