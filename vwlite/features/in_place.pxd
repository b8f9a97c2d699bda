# Making examples of rows that need no expansion, without copying their features.

from libc.stdint cimport uint32_t, uint64_t

from vwlite.core.batch cimport NO_FAULT, Batch, Row, Span
from vwlite.core.examples cimport Examples, Extent
from vwlite.features.row_interactions cimport GROUPS
from vwlite.features.row_template cimport have_same_spans, is_uniform


cdef inline bint view_in_place(
    Examples examples, size_t stop, bint has_constant, size_t most_features
) except -1 nogil:
    """Return False if some row is too long, or has a group's features scattered over it."""
    cdef size_t rows = stop - examples.start
    cdef Extent* extents = <Extent*>examples.extents.room(rows * sizeof(Extent))
    cdef const Row* row = examples.encoded.row(examples.start)
    if rows == 0 or not examples.encoded.has_constant_after(row):
        return False
    cdef uint32_t first = row.first_feature
    cdef bint are_alike = is_uniform(examples.encoded)
    for at in range(rows):
        count = row.feature_count + has_constant
        is_new = <bint>(
            at == 0 or not (are_alike or have_same_spans(examples.encoded, row, row - 1))
        )
        if count > most_features or (is_new and may_be_scattered(examples.encoded, row)):
            return False
        extents[at] = Extent(row.first_feature - first, count, count, NO_FAULT)
        row += 1
    examples.stop, examples.extents.size = stop, rows * sizeof(Extent)
    examples.hashes = <uint32_t*>examples.encoded.hashes.data + first
    examples.values = <float*>examples.encoded.values.data + first
    return True


cdef inline bint may_be_scattered(Batch batch, const Row* row) noexcept nogil:
    """Groups are told apart by their low six bits, which differ for all letters."""
    cdef uint64_t seen = 0, repeated = 0
    cdef uint32_t last_byte = GROUPS
    for span in (<Span*>batch.spans.data + row.first_span)[:row.span_count]:
        group = <uint64_t>(span.group != last_byte) << (span.group & 63)
        repeated |= seen & group
        seen, last_byte = seen | group, span.group
    return repeated != 0
