# What a Row has no field for comes first among its spans, as lists of pairs in the place of
# features. So caches, shuffling and checkpoints carry it as they do any features.
#
# LABELS has a class and its cost for each pair, or NaN for no cost. A logged label has two pairs:
# the action's position and its cost, then a note for `LoggedLabels` and the probability.
# LINES makes the row an example of several lines. A key is a line's count of spans. The first line
# is the shared one, with the value 0 if there is none, and the others are the actions.

from libc.stdint cimport uint32_t

from vwlite.core.batch cimport LIST_GROUP, Batch, Row, Span


cdef enum:  # the namespaces of the lists
    LABELS
    LINES


cdef struct Pairs:
    const uint32_t* keys
    const float* values
    size_t count


cdef inline Pairs list_of(Batch batch, const Row* row, uint32_t kind) noexcept nogil:
    cdef const Span* spans = <Span*>batch.spans.data + row.first_span
    cdef size_t first = row.first_feature
    for at in range(row.span_count):
        if spans[at].group != LIST_GROUP:
            break
        if spans[at].namespace == kind:
            return Pairs(
                <uint32_t*>batch.hashes.data + first, <float*>batch.values.data + first,
                spans[at].count,
            )
        first += spans[at].count
    return Pairs(NULL, NULL, 0)


cdef inline Row without_lists(Batch batch, const Row* row) noexcept nogil:
    cdef Row rest = row[0]
    cdef const Span* span = <Span*>batch.spans.data + row.first_span
    while rest.span_count and span.group == LIST_GROUP:
        rest.first_feature += span.count
        rest.feature_count -= span.count
        rest.first_span, rest.span_count, span = rest.first_span + 1, rest.span_count - 1, span + 1
    return rest


cdef inline int add_pair(Batch batch, uint32_t key, float value, bint with_name) except -1 nogil:
    batch.add_feature(key, value)
    return batch.end_name() if with_name else 0


cdef inline int add_logged(
    Batch batch, uint32_t action, float cost, float probability, uint32_t note, bint with_names
) except -1 nogil:
    add_pair(batch, action, cost, with_names)
    add_pair(batch, note, probability, with_names)
    return batch.add_span(LABELS, LIST_GROUP, 2)


cdef inline size_t extremes(Pairs pairs, float* least, float* greatest) noexcept nogil:
    """Find the least and the greatest value, and return the first position of the least."""
    cdef size_t first = 0
    least[0] = greatest[0] = pairs.values[0] if pairs.count else 0
    for at in range(1, pairs.count):
        first = at if pairs.values[at] < least[0] else first
        least[0], greatest[0] = pairs.values[first], max(greatest[0], pairs.values[at])
    return first
