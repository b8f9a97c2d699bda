# The fast path, for a run of *plain* lines: those with no tab, no other oddity and no fault.
#
# No loop here looks at one feature. The scanner lists the features and the bars; the bars give each
# feature its namespace; and the whole list is then hashed, and its numbers read, in vectors. A run
# with any other line is left to the general parser, which gives the same rows for plain lines too.

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memchr

from vwlite.core.batch cimport Batch, Row, Span
from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport inlined_bint, trailing_zeros, unlikely
from vwlite.core.lanes cimport LANES, byte_bits, load_words, splat, splat_word, store, store_words
from vwlite.readers.text.head cimport MOST_WORDS, is_save_tag, parse_head
from vwlite.readers.text.lines cimport Cursor, LineParser
from vwlite.readers.text.plain_scanner cimport Break, Tokens, scan_plain
from vwlite.readers.text.plain_tokens cimport read_tokens
from vwlite.readers.text.segment cimport Namespace, Namespaces, Segment, open_segment


cdef inline bint parse_plain_lines(
    LineParser parser, const Namespaces* namespaces, Cursor* cursor, Batch batch, Buffer scratch
) except -1 nogil:
    """Parse the lines up to the cursor's `stop`; or leave the batch as it was, and return False."""
    cdef size_t first_row = batch.size(), first_feature = batch.feature_count()
    cdef uint64_t lines = batch.line_count
    cdef uint64_t missing_values = batch.missing_values, labels_as_tags = batch.labels_as_tags
    cdef const uint8_t* text = cursor.text
    cdef bint has_colons = memchr(text + cursor.start, c":", cursor.stop - cursor.start) != NULL
    cdef bint has_zeros = False
    cdef Tokens tokens
    cdef const Break* breaks = scan_plain(text, cursor.start, cursor.stop, scratch, &tokens)
    if (
        breaks != NULL
        and add_rows(parser, namespaces, cursor[0], breaks, &tokens, batch)
        and read_tokens(text, &tokens, has_colons, batch, first_feature, &has_zeros)
    ):
        if has_zeros:
            drop_zeros(batch, first_row)
        batch.plain_lines += batch.line_count - lines
        return True
    batch.line_count = lines
    batch.missing_values, batch.labels_as_tags = missing_values, labels_as_tags
    if batch.size() > first_row:
        batch.drop_rows(first_row)
    return False


cdef inline bint add_rows(
    LineParser parser, const Namespaces* namespaces, Cursor cursor, const Break* mark,
    Tokens* tokens, Batch batch,
) except -1 nogil:
    """Add each line's row, and find its tokens' sizes. Until the tokens are read, a feature has its
    namespace's seed as its hash, and that namespace's scale as its value."""
    cdef const uint8_t* text = cursor.text
    cdef const uint32_t* starts = tokens.starts
    cdef uint32_t* sizes = tokens.sizes
    cdef uint32_t* seeds = <uint32_t*>batch.hashes.room(tokens.count * sizeof(uint32_t))
    cdef float* scales = <float*>batch.values.room(tokens.count * sizeof(float))
    cdef size_t at = 0, end, first = batch.feature_count()
    cdef float scale
    cdef Segment segment
    while at < tokens.count:  # right for all but the last token of a segment
        store_words(
            sizes + at, load_words(starts + at + 1) - load_words(starts + at) - splat_word(1)
        )
        at += LANES
    while cursor.start < cursor.stop:
        batch.line_count += 1
        if text[cursor.start] == c"\n":
            cursor.start, mark = cursor.start + 1, mark + 1
            continue
        row = batch.open_row(batch.line_count)
        if text[mark.offset] != c"|" or not read_head(parser, &cursor, mark.offset, batch, row):
            return False
        span = <Span*>batch.spans.room((tokens.count - mark.features) * sizeof(Span))
        bar, end = text + mark.offset, mark.features
        while bar[0] == c"|":
            namespace, scale = namespaces.by_letter[bar[1]], 1
            if unlikely(not (bar[2] == c" " and c":" < bar[1] < c"|")):  # most are one letter
                if not read_namespace(namespaces, &cursor, mark, &segment):
                    return False
                namespace, scale = segment.namespace, segment.scale
            mark += 1
            at, end, bar = end, mark.features, text + mark.offset
            if unlikely(at == end):
                continue
            sizes[end - 1] = mark.offset - (bar[-1] == c" ") - starts[end - 1]
            span[0] = Span(namespace.seed, end - at, namespace.group)
            span += 1
            while at < end:
                store_words(seeds + at, splat_word(namespace.seed))
                store(scales + at, splat(scale))
                at += LANES
        mark += text[mark.offset] == c"\r" and mark[1].offset == mark.offset + 1
        if text[mark.offset] != c"\n" or first + mark.features == 0:
            return False
        batch.spans.size = <uint8_t*>span - batch.spans.data
        batch.hashes.size = batch.values.size = (first + mark.features) * sizeof(float)
        batch.close_row(row)
        sizes[mark.features] = 0  # so the constant keeps its hash
        cursor.start, mark = mark.offset + 1, mark + 1
    tokens.count = batch.feature_count() - first
    return True


cdef inline inlined_bint read_head(
    LineParser parser, Cursor* cursor, uint32_t bar, Batch batch, Row* row
) except -1 nogil:
    """List the marks of a line's head, for the general parser to read it."""
    cdef uint32_t[2 * MOST_WORDS] marks
    cdef uint32_t at = cursor.start, count = 0
    while at < bar:
        spaces = byte_bits(cursor.text + at, c" ") & <uint64_t>-1 >> 64 - min(bar - at, 64u)
        while spaces:
            if count == 2 * MOST_WORDS - 1:
                return False
            marks[count], count = at + trailing_zeros(spaces), count + 1
            spaces &= spaces - 1
        at += 64
    marks[count] = bar
    cursor.mark, cursor.line_start = marks, cursor.start
    return (
        cursor.text[cursor.start] != 0xef  # as a byte order mark begins
        and parse_head(parser, cursor, batch, row)
        and not is_save_tag(batch.tags.data + row.tag_start, batch.tags.size - row.tag_start)
    )


cdef inline inlined_bint read_namespace(
    const Namespaces* namespaces, Cursor* cursor, const Break* bar, Segment* segment
) noexcept nogil:
    cdef const uint8_t* name = cursor.text + bar.offset + 1
    cdef uint32_t end = min(bar.offset + 1 + trailing_zeros(byte_bits(name, c" ")), bar[1].offset)
    if end > bar.offset + 64 or cursor.text[end - 1] == c":":
        return False
    cursor.start, cursor.mark = bar.offset + 1, &end
    return open_segment(namespaces, cursor, segment)


cdef inline int drop_zeros(Batch batch, size_t first_row) except -1 nogil:
    """Close up the rows from `first_row` on, without the features whose value is 0."""
    cdef uint32_t* hashes = <uint32_t*>batch.hashes.data
    cdef float* values = <float*>batch.values.data
    cdef Span* spans = <Span*>batch.spans.data
    cdef Row* row = batch.row(first_row)
    cdef size_t span, at, source
    cdef size_t kept = row.first_feature, spans_kept = row.first_span
    for index in range(first_row, batch.size()):
        row = batch.row(index)
        source, span = row.first_feature, row.first_span
        row.first_feature, row.first_span = kept, spans_kept
        for span in range(span, span + row.span_count):
            start = kept
            for at in range(source, source + spans[span].count):
                hashes[kept], values[kept] = hashes[at], values[at]
                kept += values[at] != 0
            source += spans[span].count
            spans[spans_kept] = Span(spans[span].namespace, kept - start, spans[span].group)
            spans_kept += kept > start
        row.feature_count, row.span_count = kept - row.first_feature, spans_kept - row.first_span
        hashes[kept], values[kept] = hashes[source], values[source]
        kept += batch.has_constant_after(row)
    batch.hashes.size = batch.values.size = kept * sizeof(float)
    batch.spans.size = spans_kept * sizeof(Span)
