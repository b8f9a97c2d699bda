# The head of a plain line, whose words are found from a bit mask.

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from vwlite.core.batch cimport LABELLED, Batch, Row
from vwlite.core.bytes cimport inlined_bint, take_lowest_bit, trailing_zeros, unlikely
from vwlite.core.wide_lanes cimport byte_bits
from vwlite.readers.text.head cimport MOST_WORDS, Words, is_save_tag, read_head, read_long_head
from vwlite.readers.text.lines cimport Cursor, LineParser
from vwlite.readers.tokens.numbers cimport FINITE, read_number


cdef inline inlined_bint read_plain_head(
    LineParser parser, Cursor* cursor, uint32_t start, uint32_t bar, Batch batch, Row* row
) except -1 nogil:
    """Fill in the row from the text up to its first bar. Return False if that is not plain."""
    cdef const uint8_t* head = cursor.text + start
    cdef uint32_t size = trailing_zeros(byte_bits(head, c" "))
    cdef Words words
    cdef bint is_read
    if unlikely(parser.labels is not None):
        is_read = head[0] != 0xef and read_long_head(parser, cursor, start, bar, batch, row)
        return is_read and close_tag(batch, row)
    if start + size + 1 == bar and size < 64 and parser.label_names is None:
        if read_number(head, size, &row.label) == FINITE:  # most heads are only a label
            row.role = LABELLED
            return True
    return (
        head[0] != 0xef  # as a byte order mark begins
        and find_words(cursor.text, start, bar, &words)
        and read_head(parser, cursor, &words, bar, batch, row)
        and close_tag(batch, row)
    )


cdef inline inlined_bint close_tag(Batch batch, Row* row) noexcept nogil:
    row.tag_size = batch.tags.size - row.tag_start
    return not is_save_tag(batch.tags.data + row.tag_start, row.tag_size)


cdef inline inlined_bint find_words(
    const uint8_t* text, uint32_t at, uint32_t bar, Words* words
) noexcept nogil:
    """Find the words up to the bar. Return False if there are too many."""
    cdef uint64_t carry = 0
    cdef int started = 0
    words.count = 0
    while at <= bar:
        filled = ~byte_bits(text + at, c" ") & ((1ull << bar - at) - 1 if bar - at < 64 else ~0ull)
        after_filled, carry = filled << 1 | carry, filled >> 63
        starts, ends = filled & ~after_filled, after_filled & ~filled
        while starts:
            if started == MOST_WORDS:
                return False
            words.starts[started], started = at + take_lowest_bit(&starts), started + 1
        while ends:
            words.ends[words.count] = at + take_lowest_bit(&ends)
            words.count += 1
        at += 64
    return True
