# The fast path, for a run of *plain* lines: those with no tab, no other oddity and no fault.
#
# No loop here looks at one feature. The scanner lists the features and the bars; the bars give each
# feature its namespace; and the whole list is then hashed, and its numbers read, in vectors. A run
# with any other line is left to the general parser, which gives the same rows for plain lines too.

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memset

from vwlite.core.batch cimport CONSTANT_HASH, NO_FAULT, UNLABELLED, Batch, Row, Span
from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport (
    flag_equal, inlined_bint, inlined_uint32, load_u32, load_u64, prefetch_output, trailing_zeros,
    unlikely,
)
from vwlite.core.wide_lanes cimport LANES, byte_bits, splat, splat_word, store, store_words
from vwlite.readers.text.lines cimport Cursor, LineParser
from vwlite.readers.text.plain_head cimport read_plain_head
from vwlite.readers.text.plain_scanner cimport Tokens, scan_plain, tokens_up_to
from vwlite.readers.text.plain_tokens cimport read_tokens
from vwlite.readers.text.segment cimport Namespace, Namespaces, Segment, open_segment


cdef enum:
    RECENT_BITS = 6


# A namespace that the run has had, whose name is short and has no scale.
cdef struct Recent:
    uint64_t word  # the name and the space after it
    Namespace namespace


# How far a run's rows have been added.
cdef struct Progress:
    const uint32_t* mark  # the next break
    size_t tokens
    uint32_t* seeds  # of all the run's tokens
    float* scales
    Span* span  # the next
    Recent* recent  # by a hash of the word


cdef inline bint parse_plain_lines(
    LineParser parser, const Namespaces* namespaces, Cursor* cursor, Batch batch, Buffer scratch
) except -1 nogil:
    """Parse the lines up to the cursor's `stop`; or leave the batch as it was, and return False."""
    cdef size_t first_row = batch.size(), first_feature = batch.feature_count()
    cdef uint64_t lines = batch.line_count
    cdef uint64_t missing_values = batch.missing_values, labels_as_tags = batch.labels_as_tags
    cdef Tokens tokens
    cdef Cursor run = cursor[0]
    run.text, run.stop = cursor.text + cursor.start, cursor.stop - cursor.start
    scan_plain(run.text, run.stop, scratch, &tokens)
    if (
        add_rows(parser, namespaces, &run, &tokens, batch)
        and read_tokens(run.text, run.stop, &tokens, batch, first_feature)
        and not (parser.marks_missing and batch.missing_values > missing_values)
    ):
        if tokens.has_zeros:
            drop_zeros(batch, first_row)
        batch.plain_lines += batch.line_count - lines
        return True
    batch.line_count = lines
    batch.missing_values, batch.labels_as_tags = missing_values, labels_as_tags
    if batch.size() > first_row:
        batch.drop_rows(first_row)
    return False


cdef inline bint add_rows(
    LineParser parser, const Namespaces* namespaces, Cursor* cursor, Tokens* tokens, Batch batch
) except -1 nogil:
    """Add each line's row, and correct the starts of the tokens that follow no other. Until the
    tokens are read, a feature has its namespace's seed as its hash, and its scale as its value."""
    cdef const uint8_t* text = cursor.text
    cdef size_t first = batch.feature_count(), spans = batch.spans.size // sizeof(Span), at = 0
    cdef uint32_t line = 0
    cdef Recent[1 << RECENT_BITS] recent
    memset(recent, 0xff, sizeof(recent))  # no word, since those end in a space or a zero
    cdef Progress done = Progress(
        mark=tokens.breaks, tokens=0, recent=&recent[0],
        seeds=<uint32_t*>batch.hashes.room(tokens.count * sizeof(uint32_t)),
        scales=<float*>batch.values.room(tokens.count * sizeof(float)),
        span=<Span*>batch.spans.room(tokens.count * sizeof(Span)),
    )
    while at < tokens.count:
        store(done.scales + at, splat(1))
        at += LANES
    while line < cursor.stop:
        batch.line_count += 1
        if text[line] != c"\n":
            at, first_span = done.tokens, done.span
            row = <Row*>batch.rows.extend(sizeof(Row))
            prefetch_output(row)
            row[0] = Row(
                line=batch.line_count, source=0, column=0, label=0, weight=1, base=0,
                first_span=spans, span_count=0, first_feature=first + at, feature_count=0,
                tag_start=batch.tags.size, tag_size=0, role=UNLABELLED, fault=NO_FAULT,
                lines_to_fault=0,
            )
            if not (
                text[done.mark[0]] == c"|"
                and read_plain_head(parser, cursor, line, done.mark[0], batch, row)
                and add_segments(text, namespaces, cursor, tokens, &done)
                and first + done.tokens > 0  # or the row has no constant
            ):
                return False
            row.span_count, row.feature_count = done.span - first_span, done.tokens - at
            spans += row.span_count
            # With an empty name, the constant keeps its seed as its hash.
            done.seeds[done.tokens], tokens.starts[done.tokens] = CONSTANT_HASH, done.mark[0] + 1
            done.tokens += 1
        line, done.mark = done.mark[0] + 1, done.mark + 1
    tokens.count = done.tokens
    batch.hashes.size = batch.values.size = (first + done.tokens) * sizeof(float)
    batch.spans.size = spans * sizeof(Span)
    return True


cdef inline inlined_bint add_segments(
    const uint8_t* text, const Namespaces* namespaces, Cursor* cursor, Tokens* tokens,
    Progress* done,
) noexcept nogil:
    """Go from a line's first bar to its LF. Return False if what lies between is not plain."""
    cdef uint32_t name_end, bar
    cdef uint64_t word
    cdef size_t at
    cdef Segment segment
    while True:
        bar = load_u32(text + done.mark[0])
        letter = <uint8_t>(bar >> 8)
        if bar & 0xff00ff == 0x20007c and c":" < letter < c"|":  # like "|a ", as most are
            namespace, name_end = namespaces.by_letter[letter], done.mark[0] + 2
        elif <uint8_t>bar == c"|":
            size = through_space(text + done.mark[0] + 1, &word)
            recent = done.recent + (word * 0x9e3779b97f4a7c15ull >> 64 - RECENT_BITS)
            namespace, name_end = recent.namespace, done.mark[0] + size
            if recent.word != word:
                name_end = read_namespace(namespaces, cursor, done.mark, &segment)
                if name_end == 0:
                    return False
                namespace = segment.namespace
                if segment.name_end == done.mark[0] + size and text[segment.name_end] == c" ":
                    recent[0] = Recent(word, namespace)
                if segment.scale != 1:
                    tokens.has_zeros |= segment.scale == 0
                    for token in range(done.tokens, tokens_up_to(tokens, done.mark[1])):
                        done.scales[token] = segment.scale
        else:
            break
        done.mark += 1
        at, done.tokens = done.tokens, tokens_up_to(tokens, done.mark[0])
        if unlikely(at == done.tokens):
            continue
        tokens.starts[at] = name_end + 1
        done.span[0] = Span(namespace.seed, done.tokens - at, namespace.group)
        prefetch_output(done.span)
        done.span += 1
        done.seeds[at] = namespace.seed  # often the only one, and much quicker than a vector
        at += 1
        while at < done.tokens:
            store_words(done.seeds + at, splat_word(namespace.seed))
            at += LANES
    if <uint16_t>bar == 0x0a0d:  # CRLF
        done.mark += 1
        return True
    return <uint8_t>bar == c"\n"


cdef inline inlined_uint32 through_space(const uint8_t* text, uint64_t* word) noexcept nogil:
    """Load the bytes up to and with a space, and count them. With none among eight, give 0."""
    cdef uint64_t spaces = flag_equal(load_u64(text), c" ")
    word[0] = load_u64(text) & (spaces ^ spaces - 1) if spaces else 0
    return (trailing_zeros(spaces) >> 3) + 1 if spaces else 0


cdef inline inlined_uint32 read_namespace(
    const Namespaces* namespaces, Cursor* cursor, const uint32_t* bar, Segment* segment
) noexcept nogil:
    """Read the token that touches a bar. Return its end, or 0 if it is not plain."""
    cdef uint32_t start = bar[0] + 1
    cdef uint32_t end = min(start + trailing_zeros(byte_bits(cursor.text + start, c" ")), bar[1])
    if end - start == 64 or cursor.text[end - 1] == c":":
        return 0
    cursor.start, cursor.mark = start, &end
    return end if open_segment(namespaces, cursor, segment) else 0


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
