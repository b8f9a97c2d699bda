# The parser's inner loops, over a stretch of features of one shape with single spaces between.
# Each starts at a delimiter, stops at the one before the first token that it does not take, and
# leaves the names in the queue.

from libc.math cimport isfinite
from libc.stdint cimport uint8_t, uint32_t

from vwlite.core.batch cimport Span
from vwlite.core.bytes cimport inlined_void, load_u32
from vwlite.core.lanes cimport (
    HAS_VECTORS, LANES, Lanes, above, any_set, first_lanes, greater, load_words, splat,
    splat_word, store, store_words,
)
from vwlite.readers.tokens.name_queue cimport QUEUE_LENGTH, NameQueue
from vwlite.readers.tokens.numbers cimport read_plain
from vwlite.readers.tokens.short_numbers cimport read_eight, read_eight_scientific


cdef enum:
    SPACE_BAR = 0x7c20  # " |"
    SPACE_BAR_ANY_SPACE = 0x20007c20


cdef struct Namespace:
    uint32_t seed
    uint32_t group


cdef struct TokenRun:
    const uint8_t* text
    const uint32_t* mark
    NameQueue* queue
    uint32_t* seeds  # of the queue's first name
    float* values
    Namespace namespace
    float scale
    Span* next_span
    uint32_t span_start  # the open span's place in the queue, which wraps if it began earlier


cdef inline inlined_void change_namespace(
    TokenRun* run, size_t queued, Namespace namespace
) noexcept nogil:
    run.next_span[0] = Span(
        run.namespace.seed, queued - run.span_start, run.namespace.group
    )
    run.next_span += run.next_span.count != 0
    run.namespace, run.scale, run.span_start = namespace, 1, queued


cdef inline inlined_void queue_bare_names(
    TokenRun* shared, const Namespace* by_letter
) noexcept nogil:
    """`name`, and `|n` for a namespace of one letter."""
    cdef TokenRun run = shared[0]  # a local copy stays in registers
    cdef size_t queued = run.queue.count
    cdef uint32_t start, end = run.mark[0]
    cdef uint8_t after = run.text[end] if run.scale != 0 else 0
    while after == c" " and queued < QUEUE_LENGTH:
        start, end = end + 1, run.mark[1]
        if end == start:
            end = start + 2
            if (
                load_u32(run.text + start - 1) & 0xff00ffffu != SPACE_BAR_ANY_SPACE
                or run.mark[2] != end
            ):
                break
            change_namespace(&run, queued, by_letter[run.text[start + 1]])
            run.mark += 2
            continue
        after = run.text[end]
        if after == c":":
            break
        run.queue.starts[queued], run.queue.sizes[queued] = start, end - start
        run.seeds[queued], run.values[queued] = run.namespace.seed, run.scale
        queued += 1
        run.mark += 1
    run.queue.count = queued
    shared[0] = run


cdef inline inlined_void queue_numbers(TokenRun* run) noexcept nogil:
    """`name:number`"""
    while HAS_VECTORS and run.scale == 1 and queue_short_numbers(run):
        pass
    cdef const uint8_t* text = run.text
    cdef const uint32_t* mark = run.mark
    cdef NameQueue* queue = run.queue
    cdef size_t queued = queue.count
    cdef uint32_t start, colon
    cdef uint8_t after = text[mark[0]]
    cdef float value
    while after == c" " and queued < QUEUE_LENGTH:
        start, colon = mark[0] + 1, mark[1]
        if text[colon] != c":" or colon == start:
            break
        after = text[mark[2]]
        if after == c":" or not read_plain(text + colon + 1, mark[2] - colon - 1, &value):
            break
        value *= run.scale
        if not isfinite(value):
            break
        mark += 2
        if value != 0:
            queue.starts[queued], queue.sizes[queued] = start, colon - start
            run.seeds[queued], run.values[queued] = run.namespace.seed, value
            queued += 1
    run.mark, queue.count = mark, queued


cdef inline bint queue_short_numbers(TokenRun* run) noexcept nogil:
    """Up to eight with short, positive numbers of one shape, or none. True if it took eight."""
    cdef const uint8_t* text = run.text
    cdef const uint32_t* mark = run.mark
    cdef NameQueue* queue = run.queue
    cdef size_t queued = queue.count, count = 0
    cdef uint32_t[LANES] ends, sizes
    if mark[0] < 16 or queued + LANES > QUEUE_LENGTH:
        return False
    store_words(ends, splat_word(16))
    store_words(sizes, splat_word(1))
    while count < LANES and text[mark[0]] == c" " and text[mark[1]] == c":":
        if mark[2] - mark[1] - 2 >= 14 or mark[1] == mark[0] + 1:
            break
        queue.sizes[queued + count] = mark[1] - mark[0] - 1
        queue.starts[queued + count] = mark[0] + 1
        ends[count], sizes[count] = mark[2], mark[2] - mark[1] - 1
        count += 1
        mark += 2
    if count < 3 or text[mark[0]] == c":":
        return False
    cdef Lanes values
    if any_set(above(load_words(sizes), splat_word(8))):
        values = read_eight_scientific(text, ends, load_words(sizes))
    else:
        values = read_eight(text, ends, load_words(sizes))
    if any_set(first_lanes(count) & ~greater(values, splat(0))):
        return False
    store(run.values + queued, values)
    store_words(run.seeds + queued, splat_word(run.namespace.seed))
    run.mark, queue.count = mark, queued + count
    return count == LANES
