from libc.stdint cimport uint32_t

from vwlite.core.batch cimport Span
from vwlite.core.buffer cimport Buffer
from vwlite.readers.tokens.names cimport Hashing


cdef enum Role:  # in the order of FEATURE_ROLES and DATE_PARTS
    NUMERIC
    CATEGORICAL
    TEXT
    BUCKET
    DATE
    WEEKDAY
    MONTH
    HOUR


cdef struct Field:
    Role role
    bint by_value
    uint32_t position  # in the table
    Span span  # of one feature
    uint32_t hash  # of its name
    uint32_t missing_hash  # of `name=NA`
    uint32_t name_start  # in `names`, of `namespace^name=`
    uint32_t feature_start
    uint32_t name_end
    uint32_t run_end  # the next field that is text, or else the count


cdef class Fields:
    cdef size_t count
    cdef Buffer items, names
    cdef Buffer spans  # the items' own, side by side
    cdef Hashing hashing
    cdef bint marks_missing

    cdef inline const Field* at(self, size_t field) noexcept nogil:
        return <Field*>self.items.data + field
