"""The digest by which --resume recognises its input. Checkpoints hold it, so it must not change."""

from libc.stdint cimport uint32_t, uint64_t

from vwlite.core.batch cimport Batch, Row
from vwlite.core.buffer cimport Buffer
from vwlite.core.bytes cimport load_u32, prefetch
from vwlite.core.lanes cimport LANES, Words, first_lanes, load_words, splat_word, where_words
from vwlite.core.murmur cimport murmur


cdef extern from * nogil:
    """
    typedef uint64_t sums_t __attribute__((vector_size(32)));
    #ifdef __AVX2__
    #define EVEN_PRODUCTS(a, b) ((sums_t)_mm256_mul_epu32((__m256i)(a), (__m256i)(b)))
    #else
    #define EVEN_PRODUCTS(a, b) (((sums_t)(a) & 0xffffffffu) * ((sums_t)(b) & 0xffffffffu))
    #endif
    PRIMITIVE sums_t wide_products(words_t a, words_t b) {
        return EVEN_PRODUCTS(a, b) + EVEN_PRODUCTS((sums_t)a >> 32, (sums_t)b >> 32);
    }
    PRIMITIVE uint64_t sum_of_four(sums_t x) { return (x[0] + x[2]) + (x[1] + x[3]); }
    """
    ctypedef uint64_t Sums "sums_t"  # four of them
    Sums wide_products(Words a, Words b)  # the 64-bit products of the lanes, added in pairs
    uint64_t sum_of_four(Sums x)


cdef enum:
    FEATURES_AHEAD = 512  # other batches have pushed these rows out of the core's cache


def fingerprint(Batch batch not None, size_t start, size_t stop, uint64_t digest):
    """Carry a digest of the input on over some rows. It does not depend on batch sizes."""
    cdef const uint64_t* sums = <uint64_t*>batch.row_sums.data if batch.holds_places() else NULL
    with nogil:
        for index in range(start, min(stop, batch.size())):
            row = batch.row(index)
            own = sums[index] if sums else sum_row(batch, row)
            digest = mix(digest + row.role, mix(own, load_u32(&row.base)))
            digest = mix(digest, <uint64_t>load_u32(&row.label) << 32 | load_u32(&row.weight))
    return digest


def row_sums(Batch batch not None):
    """Return all that a fingerprint needs of each row's hashes, as uint64."""
    cdef Buffer sums = Buffer()
    with nogil:
        out = <uint64_t*>sums.extend(batch.size() * sizeof(uint64_t))
        for index in range(batch.size()):
            out[index] = sum_row(batch, batch.row(index))
    return sums


cdef inline uint64_t sum_row(Batch batch, const Row* row) noexcept nogil:
    cdef const uint32_t* hashes = <uint32_t*>batch.hashes.data + row.first_feature
    cdef const uint32_t* values = <uint32_t*>batch.values.data + row.first_feature
    cdef uint64_t tag = row.tag_size and murmur(batch.tags.data + row.tag_start, row.tag_size, 0)
    return tag + (sum_features(hashes, values, row.feature_count) if row.feature_count else 0)


cdef inline uint64_t sum_features(
    const uint32_t* hashes, const uint32_t* values, size_t count
) noexcept nogil:
    """Return the sum of each hash times the bits of its value. There must be one at least."""
    cdef Words salt = splat_word(0x9e3779b9u)
    cdef size_t at = 0, last = (count - 1) // LANES * LANES
    cdef Sums sums = wide_products(
        load_words(hashes + last) ^ salt,
        where_words(first_lanes(count - last), load_words(values + last)),
    )
    while at < last:
        prefetch(hashes + at + FEATURES_AHEAD)
        prefetch(values + at + FEATURES_AHEAD)
        sums = sums + wide_products(load_words(hashes + at) ^ salt, load_words(values + at))
        at += LANES
    return sum_of_four(sums)


cdef inline uint64_t mix(uint64_t digest, uint64_t word) noexcept nogil:
    digest = (digest ^ word) * 0x9e3779b97f4a7c15ull
    return digest ^ digest >> 32
