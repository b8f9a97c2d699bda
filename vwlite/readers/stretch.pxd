# The parser's two inner loops, over a stretch of features of one shape with single spaces between.
# Each starts at a delimiter, stops at the one before the first token that it does not take, and
# leaves the names in the queue.

from libc.math cimport isfinite
from libc.stdint cimport uint8_t, uint32_t

from vwlite.core.bytes cimport inlined_void
from vwlite.readers.name_queue cimport QUEUE_LENGTH, NameQueue
from vwlite.readers.numbers cimport read_plain


cdef struct Stretch:
    const uint32_t* mark
    size_t queued
    uint32_t* seeds  # of the queue's first name
    float* values


cdef inline inlined_void queue_bare_names(
    const uint8_t* text, Stretch* stretch, NameQueue* queue, uint32_t seed, float scale
) noexcept nogil:
    cdef const uint32_t* mark = stretch.mark
    cdef size_t queued = stretch.queued
    cdef uint32_t start, end = mark[0]
    cdef uint8_t after = text[end] if scale != 0 else 0
    while after == c" " and queued < QUEUE_LENGTH:
        start, end = end + 1, mark[1]
        after = text[end]
        if after == c":" or end == start:
            break
        queue.starts[queued], queue.sizes[queued] = start, end - start
        stretch.seeds[queued], stretch.values[queued] = seed, scale
        queued += 1
        mark += 1
    stretch.mark, stretch.queued = mark, queued


cdef inline inlined_void queue_numbers(
    const uint8_t* text, Stretch* stretch, NameQueue* queue, uint32_t seed, float scale
) noexcept nogil:
    """`name:number`. The stretch must be at a space."""
    cdef const uint32_t* mark = stretch.mark
    cdef size_t queued = stretch.queued
    cdef uint32_t start, colon
    cdef uint8_t after = c" "
    cdef float value
    while after == c" " and queued < QUEUE_LENGTH:
        start, colon = mark[0] + 1, mark[1]
        if text[colon] != c":" or colon == start:
            break
        after = text[mark[2]]
        if after == c":" or not read_plain(text + colon + 1, mark[2] - colon - 1, &value):
            break
        value *= scale
        if not isfinite(value):
            break
        mark += 2
        if value != 0:
            queue.starts[queued], queue.sizes[queued] = start, colon - start
            stretch.seeds[queued], stretch.values[queued] = seed, value
            queued += 1
    stretch.mark, stretch.queued = mark, queued
