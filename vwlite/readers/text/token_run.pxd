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


cdef struct Stretch:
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
    Stretch* stretch, size_t queued, Namespace namespace
) noexcept nogil:
    stretch.next_span[0] = Span(
        stretch.namespace.seed, queued - stretch.span_start, stretch.namespace.group
    )
    stretch.next_span += stretch.next_span.count != 0
    stretch.namespace, stretch.scale, stretch.span_start = namespace, 1, queued


cdef inline inlined_void queue_bare_names(
    Stretch* shared, const Namespace* by_letter
) noexcept nogil:
    """`name`, and `|n` for a namespace of one letter."""
    cdef Stretch stretch = shared[0]  # a local copy stays in registers
    cdef size_t queued = stretch.queue.count
    cdef uint32_t start, end = stretch.mark[0]
    cdef uint8_t after = stretch.text[end] if stretch.scale != 0 else 0
    while after == c" " and queued < QUEUE_LENGTH:
        start, end = end + 1, stretch.mark[1]
        if end == start:
            end = start + 2
            if (
                load_u32(stretch.text + start - 1) & 0xff00ffffu != SPACE_BAR_ANY_SPACE
                or stretch.mark[2] != end
            ):
                break
            change_namespace(&stretch, queued, by_letter[stretch.text[start + 1]])
            stretch.mark += 2
            continue
        after = stretch.text[end]
        if after == c":":
            break
        stretch.queue.starts[queued], stretch.queue.sizes[queued] = start, end - start
        stretch.seeds[queued], stretch.values[queued] = stretch.namespace.seed, stretch.scale
        queued += 1
        stretch.mark += 1
    stretch.queue.count = queued
    shared[0] = stretch


cdef inline inlined_void queue_numbers(Stretch* stretch) noexcept nogil:
    """`name:number`"""
    while HAS_VECTORS and stretch.scale == 1 and queue_short_numbers(stretch):
        pass
    cdef const uint8_t* text = stretch.text
    cdef const uint32_t* mark = stretch.mark
    cdef NameQueue* queue = stretch.queue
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
        value *= stretch.scale
        if not isfinite(value):
            break
        mark += 2
        if value != 0:
            queue.starts[queued], queue.sizes[queued] = start, colon - start
            stretch.seeds[queued], stretch.values[queued] = stretch.namespace.seed, value
            queued += 1
    stretch.mark, queue.count = mark, queued


cdef inline bint queue_short_numbers(Stretch* stretch) noexcept nogil:
    """Up to eight with short, positive numbers of one shape, or none. True if it took eight."""
    cdef const uint8_t* text = stretch.text
    cdef const uint32_t* mark = stretch.mark
    cdef NameQueue* queue = stretch.queue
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
    store(stretch.values + queued, values)
    store_words(stretch.seeds + queued, splat_word(stretch.namespace.seed))
    stretch.mark, queue.count = mark, queued + count
    return count == LANES
