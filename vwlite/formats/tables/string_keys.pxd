# A string as one 64-bit key, so that a column can be gathered and compared a word at a time.
#
# A short key is up to eight ASCII bytes, padded with 0xff. Any other text is put in a Vocabulary
# of long texts, and its key is the byte LONG with the text's number above it.

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from vwlite.core.bytes cimport first_bytes, load_u64, put_bytes, put_short, trailing_zeros
from vwlite.core.cell_view cimport Text
from vwlite.core.wide_lanes cimport (
    LANES, Words, above, equal, lane_bits, load_text, shift_left, shift_right, splat_byte,
    splat_word, store_words,
)
from vwlite.readers.tables.vector_cells cimport CellLanes
from vwlite.readers.tokens.utf8 cimport high_bits, replace_invalid
from vwlite.readers.tokens.vocabulary cimport Vocabulary


cdef enum:
    LONG = 0x80


cdef inline uint64_t key_of(Text text, Vocabulary long_texts, bint is_compared) except? 0 nogil:
    """Equal texts get equal keys if they will be compared. The text must lie in a Buffer.

    A byte that is not UTF-8 becomes a `?`, because a reader would refuse the whole file for it.
    """
    if is_short(text):
        return short_key(text)
    cdef uint64_t number = long_texts.bucket_for(text.start, text.size)[0] if is_compared else 0
    if number == 0:
        copy = long_texts.text.room(text.size)
        put_short(copy, text.start, text.size)
        replace_invalid(copy, text.size)
        if is_short(Text(copy, text.size)):  # by now
            return short_key(Text(copy, text.size))
        number = long_texts.find_or_take(text.size) if is_compared else long_texts.take(text.size)
    return number << 8 | LONG


cdef inline bint is_short(Text text) noexcept nogil:
    return text.size <= 8 and not high_bits(load_u64(text.start) & first_bytes(text.size))


cdef inline uint64_t short_key(Text text) noexcept nogil:
    return load_u64(text.start) | ~first_bytes(text.size)


cdef inline uint64_t store_short_keys(const CellLanes* cells, uint64_t* keys) noexcept nogil:
    """Store a key for every lane, and return a bit for each whose cell is empty or not short."""
    cdef Words[4] words
    cdef Words ones = splat_word(~0u), zeros = splat_word(0)
    cdef uint32_t[64] lows, highs
    cdef uint64_t others = 0
    for at in range(cells.vectors):
        sizes = cells.ends[at] - cells.starts[at]
        load_text(cells.text, <uint32_t*>&cells.starts[at], words)
        low_padding = shift_left(ones, sizes << 3)
        high_padding = ~shift_right(ones, splat_word(64) - (sizes << 3))
        store_words(lows + at * LANES, words[0] | low_padding)
        store_words(highs + at * LANES, words[1] | high_padding)
        high = (words[0] & ~low_padding | words[1] & ~high_padding) & splat_byte(0x80)
        is_other = equal(sizes, zeros) | above(sizes, splat_word(8)) | ~equal(high, zeros)
        others |= <uint64_t>lane_bits(is_other) << at * LANES
    for at in range(cells.vectors * LANES):
        keys[at] = <uint64_t>highs[at] << 32 | lows[at]
    return others


cdef inline uint8_t* put_strings(
    uint8_t* out, const uint64_t* keys, size_t count, Vocabulary long_texts
) noexcept nogil:
    """Write the texts of some keys that lie in a Buffer, each after its size."""
    for at in range(count):
        text = Text(<uint8_t*>(keys + at), trailing_zeros(high_bits(keys[at])) >> 3)
        if keys[at] & LONG:
            text = long_texts.word(keys[at] >> 8)
        out = put_short(put_bytes(out, &text.size, sizeof(uint32_t)), text.start, text.size)
    return out
