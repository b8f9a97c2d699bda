# Rows from a table mostly have the same spans, so which of their features to multiply is worked
# out once. This serves rows whose features stay in place, and whose interactions are all pairs.

from libc.stdint cimport uint16_t, uint32_t
from libc.string cimport memcmp

from vwlite.core.batch cimport Batch, Row, Span
from vwlite.features.crossing cimport FNV_PRIME
from vwlite.features.feature_slice cimport FeatureSlice


cdef enum:
    MOST_PAIRS = 1024
    PAIRS_TO_AN_INTERACTION = 4  # on average; longer runs of products are quicker made in vectors


cdef struct RowTemplate:
    const Row* row  # that it was made from, or NULL
    size_t count
    uint32_t pairs[MOST_PAIRS][2]  # features, counted from the row's first


cdef inline bint have_same_spans(Batch batch, const Row* first, const Row* second) noexcept nogil:
    cdef const Span* spans = <Span*>batch.spans.data
    return (
        first.feature_count == second.feature_count and first.span_count == second.span_count
        and first.span_count > 0
        and not memcmp(
            spans + first.first_span, spans + second.first_span, first.span_count * sizeof(Span)
        )
    )


cdef inline bint is_uniform(Batch batch) noexcept nogil:
    """Return whether all rows have the same spans, which one long comparison shows quickly."""
    cdef size_t count = batch.row(0).span_count if batch.size() else 0
    for at in range(batch.size()):
        if batch.row(at).span_count != count or batch.row(at).first_span != at * count:
            return False
    cdef size_t size = count * sizeof(Span)
    return size and not memcmp(batch.spans.data, batch.spans.data + size, (batch.size() - 1) * size)


cdef inline void list_pairs(
    RowTemplate* template, const uint32_t* hashes, const FeatureSlice* operands,
    const uint16_t* entry, const uint16_t* end, bint permutations,
) noexcept nogil:
    """List what `append_pairs` would multiply, which must fit. The row starts at `hashes`."""
    template.count = 0
    while entry < end:
        outer, inner = operands + entry[1], operands + entry[2]
        for left in range(outer.count):
            for right in range(left if outer == inner and not permutations else 0, inner.count):
                template.pairs[template.count][0] = outer.hashes + left - hashes
                template.pairs[template.count][1] = inner.hashes + right - hashes
                template.count += 1
        entry += 3


cdef inline void append_listed_pairs(
    FeatureSlice* out, const RowTemplate* template, const uint32_t* hashes, const float* values
) noexcept nogil:
    cdef uint32_t* out_hashes = out.hashes + out.count
    cdef float* out_values = out.values + out.count
    cdef size_t left, right, count = template.count
    for at in range(count):
        left, right = template.pairs[at][0], template.pairs[at][1]
        out_hashes[at] = hashes[left] * FNV_PRIME ^ hashes[right]
        out_values[at] = values[left] * values[right]
    out.count += count
