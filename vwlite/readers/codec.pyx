"""Rows as compact bytes, for caches. Decoding trusts nothing that it is given.

A row is: a byte of flags, its role and fault, its line as a step from the last row's, the numbers
that the flags announce, its tag, and its spans. A span is its count and two flags, its namespace
and group unless the row before had the same ones there, its hashes, its values unless they are all
1, and any names. The count 0 means that it has the hashes of that row's span too, as the numeric
columns of a table do. Whole numbers take seven bits to a byte.
"""

from libc.math cimport INFINITY, isfinite
from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memcpy, memset

from vwlite.core.batch cimport BAD, CONSTANT_HASH, FAULT_COUNT, NO_FAULT, Span
from vwlite.core.bytes cimport (
    inlined_bint, load_u32, prefetch_output, put_bytes, put_varint, trailing_zeros
)
from vwlite.core.lanes cimport LANES, Lanes, equal, lane_bits, load_words, splat, store, store_words


cdef extern from *:
    # A call that was given the Source would keep it out of the registers.
    ctypedef const uint8_t* inlined_bytes "ALWAYS_INLINE const uint8_t*"
    ctypedef uint64_t inlined_uint64 "ALWAYS_INLINE uint64_t"
    ctypedef float inlined_float "ALWAYS_INLINE float"


cdef enum:  # a row's flags, above the three bits of its role
    WEIGHED = 8  # importance and base follow
    TAGGED = 16
    PLACED = 32  # source, line, column and fault follow, in place of the step
    NAMED = 64
    UNIT_LABEL = 128  # the label is -1 or 1, and its sign is the step's lowest bit

cdef enum:  # a span's flags, below its count
    SAME_NAMESPACE = 1
    UNIT_VALUES = 2

cdef enum:  # bytes, apart from tags and features
    LONGEST_HEAD = 64
    LONGEST_HEAD_OF_SPAN = 10


def encode(Batch batch not None, Buffer hashes=None):
    """Return a batch's bytes, with other `hashes` in place of its own if they are given."""
    cdef Buffer out = Buffer()
    cdef const uint32_t* words = <uint32_t*>(batch.hashes if hashes is None else hashes).data
    with nogil:
        at = out.room(LONGEST_HEAD + batch.hashes.size * 2)
        out.size = put_varint(put_varint(at, batch.missing_values), batch.labels_as_tags) - at
        for index in range(batch.size()):
            encode_row(batch, words, batch.row(index), batch.row(index - 1) if index else NULL, out)
    return out


def decode(Buffer encoded not None, uint64_t sources=2**32, uint32_t constant=CONSTANT_HASH):
    """Return the batch that `encode` made the bytes from, or raise ValueError."""
    cdef Batch batch = Batch()
    cdef Source source = Source(encoded.data, encoded.data + encoded.size)
    cdef uint32_t* hashes
    cdef float* values
    cdef uint8_t flags
    cdef Row before_first
    cdef size_t features = 0
    memset(&before_first, 0, sizeof(Row))
    with nogil:
        # A feature takes four bytes of the source at the least, and a constant three.
        hashes = <uint32_t*>batch.hashes.room(encoded.size + encoded.size // 3 + 4)
        values = <float*>batch.values.room(encoded.size + encoded.size // 3 + 4)
        batch.rows.room(min(encoded.size // 2, <size_t>1 << 20))  # a guess, to spare copies
        batch.missing_values = take_varint(&source)
        batch.labels_as_tags = take_varint(&source)
        while source.at < source.end:
            # Field by field, since a copy of a whole row would wait for its fields to be stored.
            row = <Row*>batch.rows.extend(sizeof(Row))
            previous = row - 1 if batch.rows.size > sizeof(Row) else &before_first
            prefetch_output(row)
            flags = take_head(&source, batch, row, previous, sources)
            row.first_feature = features
            take_spans(&source, batch, row, previous, hashes, values, flags & NAMED)
            features += row.feature_count
            if batch.has_constant_after(row):
                hashes[features], values[features] = constant, 1
                features += 1
        batch.hashes.size = batch.values.size = features * sizeof(float)
    if batch.name_ends.size not in (0, batch.hashes.size):
        raise ValueError("only some of its features have names")
    batch.byte_count = encoded.size
    return batch


cdef inline uint8_t* put(uint8_t* at, const void* source, size_t size) noexcept nogil:
    return put_bytes(at, source, size) if size else at  # an empty source may be NULL


cdef int encode_row(
    Batch batch, const uint32_t* hashes, const Row* row, const Row* previous, Buffer out
) except -1 nogil:
    """Append a row. Without `previous`, it can be decoded after any other row."""
    cdef uint8_t flags = row.role | TAGGED * (row.tag_size > 0) | NAMED * (batch.name_ends.size > 0)
    flags |= WEIGHED * (row.weight != 1 or row.base != 0)
    if previous == NULL or row.fault or row.source != previous.source or row.line < previous.line:
        flags |= PLACED
    elif row.label == 1 or row.label == -1:
        flags |= UNIT_LABEL
    cdef uint8_t* at = out.room(
        LONGEST_HEAD + <size_t>row.tag_size + LONGEST_HEAD_OF_SPAN * <size_t>row.span_count
        + 8 * <size_t>row.feature_count + (names_room(batch, row) if flags & NAMED else 0)
    )
    at = put(at, &flags, 1)
    if flags & PLACED:
        at = put_varint(put_varint(at, row.source), row.line)
        at = put_varint(put_varint(at, row.column), row.fault | row.lines_to_fault << 8)
    else:
        at = put_varint(at, (row.line - previous.line) << 1 | (row.label < 0))
    if not flags & UNIT_LABEL:
        at = put(at, &row.label, sizeof(float))
    if flags & WEIGHED:
        at = put(put(at, &row.weight, sizeof(float)), &row.base, sizeof(float))
    if flags & TAGGED:
        at = put(put_varint(at, row.tag_size), batch.tags.data + row.tag_start, row.tag_size)

    cdef const Span* spans = <Span*>batch.spans.data + row.first_span
    cdef const float* values = <float*>batch.values.data
    cdef size_t index, first = row.first_feature
    cdef const uint32_t* hashes_above = hashes + previous.first_feature if previous else NULL
    at = put_varint(at, row.span_count)
    for index in range(row.span_count):
        has_above = <bint>(previous != NULL and index < previous.span_count)
        above = <Span*>batch.spans.data + previous.first_span + index if has_above else NULL
        at = put_span(at, spans + index, hashes + first, values + first, above, hashes_above)
        if has_above:
            hashes_above += above.count
        if flags & NAMED:
            at = put_names(at, batch, first, spans[index].count)
        first += spans[index].count
    out.size = at - out.data


cdef inline uint8_t* put_span(
    uint8_t* at, const Span* span, const uint32_t* hashes, const float* values, const Span* above,
    const uint32_t* hashes_above,
) noexcept nogil:
    cdef size_t count = span.count
    cdef Lanes ones = splat(1)
    cdef bint is_unit = are_equal(values, &ones, count, others_repeat=True)
    cdef bint same = (
        above != NULL and above.namespace == span.namespace and above.group == span.group
    )
    # Not for values of 1, so that each feature still takes four bytes, which bounds decoding.
    cdef bint shares = (
        same and not is_unit and above.count == count
        and are_equal(hashes, hashes_above, count, others_repeat=False)
    )
    cdef size_t listed = 0 if shares else count
    at = put_varint(at, <uint64_t>listed << 2 | UNIT_VALUES * is_unit | same)
    if not same:
        at = put(put(at, &span.namespace, sizeof(uint32_t)), &span.group, 1)
    copy_words(at, hashes, listed)
    if is_unit:
        return at + 4 * listed
    copy_words(at + 4 * listed, values, count)
    return at + 4 * (listed + count)


cdef inline bint are_equal(
    const void* words, const void* others, size_t count, bint others_repeat
) noexcept nogil:
    """Compare some words with as many others or, if `others_repeat`, with one vector of them."""
    cdef size_t at = 0
    while at < count:
        wanted = load_words(<const uint32_t*>others + (0 if others_repeat else at))
        unequal = ~lane_bits(equal(load_words(<const uint32_t*>words + at), wanted)) & 255
        if unequal:
            return at + trailing_zeros(unequal) >= count
        at += LANES
    return True


cdef size_t names_room(Batch batch, const Row* row) noexcept nogil:
    cdef size_t first = row.first_feature, count = row.feature_count
    return batch.name_start(first + count) - batch.name_start(first) + 5 * count


cdef uint8_t* put_names(uint8_t* at, Batch batch, size_t first, size_t count) noexcept nogil:
    for feature in range(first, first + count):
        start, end = batch.name_start(feature), batch.name_start(feature + 1)
        at = put(put_varint(at, end - start), batch.names.data + start, end - start)
    return at


cdef inline void copy_words(void* target, const void* source, size_t count) noexcept nogil:
    """Copy whole vectors at a time, which may run into the slack of two Buffers."""
    cdef size_t at = 0
    while at < count:
        prefetch_output(<uint8_t*>target + 4 * at)
        store_words(<uint8_t*>target + 4 * at, load_words(<const uint8_t*>source + 4 * at))
        at += LANES


cdef struct Source:
    const uint8_t* at
    const uint8_t* end


cdef int malformed() except -1 with gil:
    raise ValueError("its rows are malformed")


cdef inline inlined_bytes take(Source* source, uint64_t count) except NULL nogil:
    if count > <uint64_t>(source.end - source.at):
        malformed()
    source.at += count
    return source.at - count


cdef inline inlined_uint64 take_varint(Source* source) except? 0xffffffffffffffffull nogil:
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


cdef inline inlined_float take_float(Source* source) except? -2 nogil:
    cdef float number
    memcpy(&number, take(source, sizeof(float)), sizeof(float))
    return number


cdef inline bint is_valid(const Row* row, uint64_t sources) noexcept nogil:
    return (
        row.role <= BAD and row.fault < FAULT_COUNT and (row.role == BAD) == (row.fault != 0)
        and row.source < sources
        and (
            row.role == BAD
            or (isfinite(row.label) and isfinite(row.base) and 0 <= row.weight < INFINITY)
        )
    )


cdef inline inlined_bint take_head(
    Source* source, Batch batch, Row* row, const Row* previous, uint64_t sources
) except -1 nogil:
    """Fill in a row, apart from its spans and features, and return the flags."""
    cdef uint8_t flags = take(source, 1)[0]
    cdef uint64_t step = 0
    row.role, row.column, row.fault, row.lines_to_fault = flags & 7, 0, NO_FAULT, 0
    if flags & PLACED:
        row.source = take_varint(source)
        row.line = take_varint(source)
        row.column = take_varint(source)
        fault = take_varint(source)
        row.fault, row.lines_to_fault = fault & 255, fault >> 8
    else:
        step = take_varint(source) if batch.rows.size > sizeof(Row) else 0
        row.source, row.line = previous.source, previous.line + (step >> 1)
    row.label = 1 - 2 * <int>(step & 1) if flags & UNIT_LABEL else take_float(source)
    row.weight, row.base = 1, 0
    if flags & WEIGHED:
        row.weight = take_float(source)
        row.base = take_float(source)
    row.tag_start, row.tag_size = batch.tags.size, 0
    if flags & TAGGED:
        size = take_varint(source)
        batch.tags.append(take(source, size), size)
        row.tag_size = size
    if not is_valid(row, sources):
        malformed()
    return flags


cdef inline inlined_bint take_spans(
    Source* source, Batch batch, Row* row, const Row* previous, uint32_t* hashes, float* values,
    bint named,
) except -1 nogil:
    """Give a row its spans, and write out their features."""
    cdef uint64_t head, count, span_count = take_varint(source)
    cdef size_t above = previous.span_count, filled = 0  # those end where these begin
    cdef const uint32_t* hashes_above = hashes + previous.first_feature
    hashes, values = hashes + row.first_feature, values + row.first_feature
    if span_count > <uint64_t>(source.end - source.at):
        malformed()
    cdef Span* spans = <Span*>batch.spans.extend(span_count * sizeof(Span))
    for at in range(span_count):
        head = take_varint(source)
        count = head >> 2
        if count >> 30 or (head & SAME_NAMESPACE and at >= above):
            malformed()
        if head & SAME_NAMESPACE:
            spans[at].namespace = (spans - above)[at].namespace
            spans[at].group = (spans - above)[at].group
        else:
            given = take(source, 5)
            spans[at].namespace, spans[at].group = load_u32(given), given[4]
        if count:
            copy_words(hashes + filled, take(source, 4 * count), count)
        elif head == SAME_NAMESPACE:
            count = (spans - above)[at].count
            if 4 * count > <uint64_t>(source.end - source.at):  # for the values
                malformed()
            copy_words(hashes + filled, hashes_above, count)
        else:
            malformed()
        spans[at].count = count
        if at < above:
            hashes_above += (spans - above)[at].count
        prefetch_output(spans + at)
        if head & UNIT_VALUES:
            fill_ones(values + filled, count)
        else:
            copy_words(values + filled, take(source, 4 * count), count)
        filled += count
        for _ in range(count if named else 0):
            size = take_varint(source)
            batch.names.append(take(source, size), size)
            batch.end_name()
    row.first_span = previous.first_span + above
    row.span_count, row.feature_count = span_count, filled


cdef inline void fill_ones(float* values, size_t count) noexcept nogil:
    cdef size_t at = 0
    while at < count:
        prefetch_output(values + at)
        store(values + at, splat(1))
        at += LANES
