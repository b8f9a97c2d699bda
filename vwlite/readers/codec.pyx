"""Rows as compact bytes, for caches. Decoding trusts nothing that it is given.

A row is: a byte of flags, its role and fault, its line as a step from the last row's, the numbers
that the flags announce, its tag, and its spans. A span is its count and two flags, its namespace
and group unless the row before had the same ones there, its hashes, its values unless they are all
1, and any names. Whole numbers take seven bits to a byte.
"""

from libc.math cimport INFINITY, isfinite
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from vwlite.core.batch cimport BAD, OVERFLOW, Span
from vwlite.core.bytes cimport load_u32
from vwlite.core.lanes cimport LANES, load_words, splat, store, store_words


cdef enum:  # a row's flags, above the three bits of its role
    WEIGHED = 8  # importance and base follow
    TAGGED = 16
    PLACED = 32  # source, line, column and fault follow, in place of the step
    NAMED = 64
    UNIT_LABEL = 128  # the label is -1 or 1, and its sign is the step's lowest bit

cdef enum:  # a span's flags, below its count
    SAME_NAMESPACE = 1
    UNIT_VALUES = 2


def encode(Batch batch not None):
    cdef Buffer out = Buffer()
    with nogil:
        out.room(batch.hashes.size * 2)
        put_varint(out, batch.missing_values)
        put_varint(out, batch.labels_as_tags)
        for index in range(batch.size()):
            encode_row(batch, batch.row(index), batch.row(index - 1) if index else NULL, out)
    return out


def decode(Buffer encoded not None, uint64_t sources=2**32):
    """Return the batch that `encode` made the bytes from, or raise ValueError."""
    cdef Batch batch = Batch()
    cdef Source source = Source(encoded.data, encoded.data + encoded.size)
    with nogil:
        batch.hashes.room(encoded.size)
        batch.values.room(encoded.size)
        batch.rows.room(min(encoded.size // 2, <size_t>1 << 20))  # a guess, to spare copies
        batch.missing_values = take_varint(&source)
        batch.labels_as_tags = take_varint(&source)
        while source.at < source.end:
            decode_row(&source, batch)
            if not is_valid(batch.row(batch.size() - 1), sources):
                malformed()
    if batch.name_ends.size not in (0, batch.hashes.size):
        raise ValueError("only some of its features have names")
    batch.byte_count = encoded.size
    return batch


cdef inline int put_varint(Buffer out, uint64_t number) except -1 nogil:
    cdef uint8_t* at = out.room(10)
    while number >= 128:
        at[0] = number & 127 | 128
        at, number = at + 1, number >> 7
    at[0] = number
    out.size = at + 1 - out.data


cdef int encode_row(Batch batch, const Row* row, const Row* previous, Buffer out) except -1 nogil:
    """Append a row. Without `previous`, it can be decoded after any other row."""
    cdef uint8_t flags = row.role | TAGGED * (row.tag_size > 0) | NAMED * (batch.name_ends.size > 0)
    flags |= WEIGHED * (row.weight != 1 or row.base != 0)
    if previous == NULL or row.fault or row.source != previous.source or row.line < previous.line:
        flags |= PLACED
    elif row.label == 1 or row.label == -1:
        flags |= UNIT_LABEL
    out.extend(1)[0] = flags
    if flags & PLACED:
        put_varint(out, row.source)
        put_varint(out, row.line)
        put_varint(out, row.column)
        put_varint(out, row.fault)
    else:
        put_varint(out, (row.line - previous.line) << 1 | (row.label < 0))
    if not flags & UNIT_LABEL:
        out.append(&row.label, sizeof(float))
    if flags & WEIGHED:
        out.append(&row.weight, sizeof(float))
        out.append(&row.base, sizeof(float))
    if flags & TAGGED:
        put_varint(out, row.tag_size)
        out.append(batch.tags.data + row.tag_start, row.tag_size)

    cdef const Span* spans = <Span*>batch.spans.data + row.first_span
    cdef size_t at, first = row.first_feature
    put_varint(out, row.span_count)
    for at in range(row.span_count):
        has_above = <bint>(previous != NULL and at < previous.span_count)
        above = <Span*>batch.spans.data + previous.first_span + at if has_above else NULL
        encode_span(batch, spans + at, above, first, out)
        first += spans[at].count


cdef inline int encode_span(
    Batch batch, const Span* span, const Span* above, size_t first, Buffer out
) except -1 nogil:
    cdef const float* values = <float*>batch.values.data + first
    cdef const uint32_t* ends = <uint32_t*>batch.name_ends.data
    cdef bint same = (
        above != NULL and above.namespace == span.namespace and above.group == span.group
    )
    cdef size_t start, ones = 0
    while ones < span.count and values[ones] == 1:
        ones += 1
    put_varint(out, <uint64_t>span.count << 2 | UNIT_VALUES * (ones == span.count) | same)
    if not same:
        out.append(&span.namespace, sizeof(uint32_t))
        out.extend(1)[0] = span.group
    copy_words(out.extend(4 * span.count), batch.hashes.data + 4 * first, span.count)
    if ones < span.count:
        copy_words(out.extend(4 * span.count), values, span.count)
    if batch.name_ends.size:
        for at in range(first, first + span.count):
            start = ends[at - 1] if at else 0
            put_varint(out, ends[at] - start)
            out.append(batch.names.data + start, ends[at] - start)


cdef inline void copy_words(void* target, const void* source, size_t count) noexcept nogil:
    """Copy whole vectors at a time, which may run into the slack of two Buffers."""
    cdef size_t at = 0
    while at < count:
        store_words(<uint8_t*>target + 4 * at, load_words(<const uint8_t*>source + 4 * at))
        at += LANES


cdef struct Source:
    const uint8_t* at
    const uint8_t* end


cdef int malformed() except -1 with gil:
    raise ValueError("its rows are malformed")


cdef inline const uint8_t* take(Source* source, uint64_t count) except NULL nogil:
    if count > <uint64_t>(source.end - source.at):
        malformed()
    source.at += count
    return source.at - count


cdef inline uint64_t take_varint(Source* source) except? 0xffffffffffffffffull nogil:
    cdef uint8_t byte = take(source, 1)[0]
    cdef uint64_t number = byte & 127
    cdef int shift = 7
    while byte & 128:
        if shift > 56:
            malformed()
        byte = take(source, 1)[0]
        number |= <uint64_t>(byte & 127) << shift
        shift += 7
    return number


cdef inline bint is_valid(const Row* row, uint64_t sources) noexcept nogil:
    return (
        row.role <= BAD and row.fault <= OVERFLOW and (row.role == BAD) == (row.fault != 0)
        and row.source < sources
        and (
            row.role == BAD
            or (isfinite(row.label) and isfinite(row.base) and 0 <= row.weight < INFINITY)
        )
    )


cdef inline int decode_row(Source* source, Batch batch) except -1 nogil:
    cdef uint8_t flags = take(source, 1)[0]
    cdef Row* row = batch.open_row(0)
    cdef const Row* previous = row - 1 if batch.size() > 1 else NULL
    cdef uint64_t step = 0
    row.role = flags & 7
    if flags & PLACED:
        row.source = take_varint(source)
        row.line = take_varint(source)
        row.column = take_varint(source)
        row.fault = take_varint(source)
    elif previous:
        step = take_varint(source)
        row.source, row.line = previous.source, previous.line + (step >> 1)
    row.label = 1 - 2 * <int>(step & 1)
    if not flags & UNIT_LABEL:
        memcpy(&row.label, take(source, sizeof(float)), sizeof(float))
    if flags & WEIGHED:
        memcpy(&row.weight, take(source, sizeof(float)), sizeof(float))
        memcpy(&row.base, take(source, sizeof(float)), sizeof(float))
    if flags & TAGGED:
        size = take_varint(source)
        batch.tags.append(take(source, size), size)
    size = take_varint(source)
    for at in range(size):
        has_above = <bint>(previous != NULL and at < previous.span_count)
        decode_span(source, batch, previous.first_span + at if has_above else -1, flags & NAMED)
    batch.close_row(row)


cdef inline int decode_span(
    Source* source, Batch batch, Py_ssize_t above, bint named
) except -1 nogil:
    cdef uint64_t head = take_varint(source), count = head >> 2
    if count == 0 or count >> 30 or (head & SAME_NAMESPACE and above < 0):
        malformed()
    if head & SAME_NAMESPACE:
        same = <Span*>batch.spans.data + above
        batch.add_span(same.namespace, same.group, count)
    else:
        given = take(source, 5)
        batch.add_span(load_u32(given), given[4], count)
    given = take(source, 4 * count)
    copy_words(batch.hashes.extend(4 * count), given, count)
    values = <float*>batch.values.extend(4 * count)
    if head & UNIT_VALUES:
        for at in range((count + LANES - 1) // LANES):
            store(values + at * LANES, splat(1))
    else:
        copy_words(values, take(source, 4 * count), count)
    if named:
        for _ in range(count):
            size = take_varint(source)
            batch.names.append(take(source, size), size)
            batch.end_name()
