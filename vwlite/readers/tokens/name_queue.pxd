# Hashing is a long chain of multiplications, so the parser queues names and they are hashed eight
# at a time. Each lane works out both MurmurHash3 and the name's value as a number; `hash_name` in
# names.pxd is the plain form of the same.

from libc.stdint cimport uint8_t, uint32_t

from vwlite.core.bytes cimport inlined_void
from vwlite.core.lanes cimport (
    HAS_VECTORS, LANES, Mask, Words, above, any_set, choose_words, inlined_words, load_text,
    load_words, look_up_lanes, splat_word, store_words,
)
from vwlite.readers.tokens.names cimport STRINGS, hash_name
from vwlite.readers.tokens.numbers cimport WHOLE_POWERS_OF_TEN


cdef enum:
    QUEUE_LENGTH = 512
    LONGEST_IN_LANES = 16  # bytes


# The names of consecutive features. Until it is hashed, a feature holds its seed as its hash.
cdef struct NameQueue:
    uint32_t starts[QUEUE_LENGTH]
    uint32_t sizes[QUEUE_LENGTH]
    size_t count


cdef inline void hash_queued(
    NameQueue* queue, const uint8_t* text, uint32_t* hashes_end
) noexcept nogil:
    cdef uint32_t* hashes = hashes_end - queue.count
    cdef size_t at = 0
    while at < queue.count:
        if HAS_VECTORS and at + LANES <= queue.count and not any_set(
            above(load_words(queue.sizes + at), splat_word(LONGEST_IN_LANES))
        ):
            hash_eight(text, queue.starts + at, load_words(queue.sizes + at), hashes + at)
            at += LANES
        else:
            hashes[at] = hash_name(text + queue.starts[at], queue.sizes[at], hashes[at], STRINGS)
            at += 1
    queue.count = 0


cdef struct Hashes:
    Words murmur
    Words number
    Words not_digits  # 0 while the name may be a number


cdef inline inlined_void hash_eight(
    const uint8_t* text, const uint32_t* starts, Words sizes, uint32_t* seeds
) noexcept nogil:
    cdef Words[4] words
    cdef Hashes state = Hashes(load_words(seeds), splat_word(0), splat_word(0))
    load_text(text, starts, words)
    absorb(&state, words[0], sizes)
    absorb(&state, words[1], sizes - splat_word(4))
    if any_set(above(sizes, splat_word(8))):
        absorb(&state, words[2], sizes - splat_word(8))
        absorb(&state, words[3], sizes - splat_word(12))
    cdef Words mixed = state.murmur ^ sizes
    mixed = (mixed ^ mixed >> 16) * splat_word(0x85ebca6bu)
    mixed = (mixed ^ mixed >> 13) * splat_word(0xc2b2ae35u)
    cdef Mask is_text = above(state.not_digits >> 7, splat_word(0))
    store_words(seeds, choose_words(is_text, mixed ^ mixed >> 16, state.number + load_words(seeds)))


cdef inline inlined_void absorb(Hashes* state, Words word, Words bytes_left) noexcept nogil:
    """Take in the next four bytes, or as many as a name has left, which may be below 0."""
    cdef Mask whole = above(bytes_left, splat_word(3))
    cdef Words count = choose_words(
        whole,
        splat_word(4),
        choose_words(above(bytes_left, splat_word(0)), bytes_left, splat_word(0))
    )
    cdef Words half_shift = splat_word(16) - (count << 2)  # a shift by all 32 bits is undefined
    cdef Words kept = splat_word(0xffffffffu) >> half_shift >> half_shift

    cdef Words scrambled = rotated((word & kept) * splat_word(0xcc9e2d51u), 15)
    cdef Words mixed = state.murmur ^ scrambled * splat_word(0x1b873593u)
    state.murmur = choose_words(
        whole, rotated(mixed, 13) * splat_word(5) + splat_word(0xe6546b64u), mixed
    )

    cdef Words digits = (word ^ splat_word(0x30303030u)) << half_shift << half_shift
    state.not_digits = (
        state.not_digits | (digits | digits + splat_word(0x76767676u)) & splat_word(0x80808080u)
    )
    digits = (digits * splat_word(10) + (digits >> 8)) & splat_word(0x00ff00ffu)
    digits = digits * splat_word(100 << 16 | 1) >> 16
    state.number = state.number * look_up_lanes(WHOLE_POWERS_OF_TEN, count) + digits


cdef inline inlined_words rotated(Words words, int by) noexcept nogil:
    return words << by | words >> (32 - by)
