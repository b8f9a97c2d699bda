/* Eight-lane vector primitives, in AVX2 and in portable C. The two give identical bits.
 * Every module that includes this file is compiled once for each; see setup.py. */
#pragma once
#include <math.h>
#include "bytes.h"

#define PRIMITIVE static inline ALWAYS_INLINE
#define CELL(lane) (table + offsets[lane])
#define EACH_LANE for (int lane = 0; lane < 8; lane++)

typedef float lanes_t __attribute__((vector_size(32), aligned(4), may_alias));
typedef uint32_t words_t __attribute__((vector_size(32), aligned(4), may_alias));
typedef uint32_t unaligned_words_t __attribute__((vector_size(32), aligned(1), may_alias));
typedef int32_t mask_t __attribute__((vector_size(32), aligned(4), may_alias));

PRIMITIVE lanes_t splat(float x) { return (lanes_t){x, x, x, x, x, x, x, x}; }
PRIMITIVE words_t splat_word(uint32_t x) { return (words_t){x, x, x, x, x, x, x, x}; }
PRIMITIVE words_t lane_numbers(void) { return (words_t){0, 1, 2, 3, 4, 5, 6, 7}; }
PRIMITIVE lanes_t load(const float *at) { return *(const lanes_t *)at; }
PRIMITIVE words_t load_words(const void *at) { return *(const unaligned_words_t *)at; }
PRIMITIVE void store(float *at, lanes_t x) { *(lanes_t *)at = x; }
PRIMITIVE void store_words(void *at, words_t x) { *(unaligned_words_t *)at = x; }

PRIMITIVE mask_t first_lanes(int count) {
    static const int32_t ramp[16] = {-1, -1, -1, -1, -1, -1, -1, -1};
    return *(const mask_t *)(ramp + 8 - count);
}
PRIMITIVE words_t choose_words(mask_t m, words_t a, words_t b) {
    return (a & (words_t)m) | (b & ~(words_t)m);
}
PRIMITIVE lanes_t choose(mask_t m, lanes_t a, lanes_t b) {
    return (lanes_t)choose_words(m, (words_t)a, (words_t)b);
}
PRIMITIVE lanes_t where(mask_t m, lanes_t a) { return (lanes_t)((mask_t)a & m); }
PRIMITIVE lanes_t absolute(lanes_t x) { return (lanes_t)((words_t)x & 0x7fffffffu); }
PRIMITIVE lanes_t times_sign(lanes_t x, lanes_t of) {
    return (lanes_t)((words_t)x ^ ((words_t)of & 0x80000000u));
}
/* 2 to the power of whole numbers from -126 to 127. */
PRIMITIVE lanes_t power_of_two(lanes_t n) {
    return (lanes_t)((__builtin_convertvector(n, mask_t) + 127) << 23);
}
PRIMITIVE lanes_t power(lanes_t x, float exponent) {
    EACH_LANE x[lane] = powf(x[lane], exponent);
    return x;
}

#ifdef __AVX2__
#include <immintrin.h>
#define VECTOR_PATH "avx2"
#define HAS_VECTORS 1

PRIMITIVE mask_t greater(lanes_t a, lanes_t b) { return (mask_t)_mm256_cmp_ps(a, b, _CMP_GT_OQ); }
PRIMITIVE lanes_t larger(lanes_t a, lanes_t b) { return _mm256_max_ps(a, b); }
PRIMITIVE lanes_t smaller(lanes_t a, lanes_t b) { return _mm256_min_ps(a, b); }
PRIMITIVE lanes_t root(lanes_t x) { return _mm256_sqrt_ps(x); }

PRIMITIVE float sum_lanes(lanes_t x) {
    __m128 four = _mm256_castps256_ps128(x) + _mm256_extractf128_ps(x, 1);
    __m128 two = four + _mm_movehl_ps(four, four);
    return two[0] + two[1];
}

PRIMITIVE int any_set(mask_t m) { return _mm256_movemask_ps((__m256)m); }

/* Rotations by one to four lanes bring every pair of lanes together. */
PRIMITIVE int any_repeat(words_t x) {
    mask_t same = {0};
    for (uint32_t by = 1; by <= 4; by++)
        same |= x == (words_t)_mm256_permutevar8x32_epi32((__m256i)x, (__m256i)(lane_numbers() + by));
    return any_set(same);
}

PRIMITIVE void transpose(__m256 a, __m256 b, __m256 c, __m256 d, lanes_t *out) {
    __m256 low = _mm256_unpacklo_ps(a, b), high = _mm256_unpackhi_ps(a, b);
    __m256 low2 = _mm256_unpacklo_ps(c, d), high2 = _mm256_unpackhi_ps(c, d);
    out[0] = _mm256_shuffle_ps(low, low2, 0x44);
    out[1] = _mm256_shuffle_ps(low, low2, 0xee);
    out[2] = _mm256_shuffle_ps(high, high2, 0x44);
    out[3] = _mm256_shuffle_ps(high, high2, 0xee);
}

PRIMITIVE void load_fields(const float *table, const size_t *offsets, lanes_t *fields) {
    transpose(_mm256_loadu2_m128(CELL(4), CELL(0)), _mm256_loadu2_m128(CELL(5), CELL(1)),
              _mm256_loadu2_m128(CELL(6), CELL(2)), _mm256_loadu2_m128(CELL(7), CELL(3)), fields);
}

PRIMITIVE void store_fields(float *table, const size_t *offsets, const lanes_t *fields) {
    lanes_t rows[4];
    transpose(fields[0], fields[1], fields[2], fields[3], rows);
    for (int row = 3; row >= 0; row--) _mm_storeu_ps(CELL(row + 4), _mm256_extractf128_ps(rows[row], 1));
    for (int row = 3; row >= 0; row--) _mm_storeu_ps(CELL(row), _mm256_castps256_ps128(rows[row]));
}

PRIMITIVE uint64_t delimiter_bits(const uint8_t *text, uint64_t *controls) {
    /* No two delimiters share their low four bits but ':' and '\n', which is compared apart. */
    const __m256i by_low_bits = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(' ', 0, 0, 0, 0, 0, 0, 0, 0, '\t', ':', 0, '|', '\r', 0, 0));
    uint64_t bits = 0;
    for (int half = 0; half < 64; half += 32) {
        __m256i x = _mm256_loadu_si256((const __m256i *)(text + half));
        __m256i found = _mm256_cmpeq_epi8(x, _mm256_shuffle_epi8(by_low_bits, x))
                      | _mm256_cmpeq_epi8(x, _mm256_set1_epi8('\n'));
        __m256i low = _mm256_cmpeq_epi8(x, _mm256_min_epu8(x, _mm256_set1_epi8(0x1f)));
        bits |= (uint64_t)(uint32_t)_mm256_movemask_epi8(found) << half;
        *controls |= (uint32_t)_mm256_movemask_epi8(_mm256_andnot_si256(found, low));
    }
    return bits;
}

#else
#define VECTOR_PATH "portable"
#define HAS_VECTORS 0

PRIMITIVE mask_t greater(lanes_t a, lanes_t b) {
    mask_t m;
    EACH_LANE m[lane] = -(a[lane] > b[lane]);
    return m;
}
PRIMITIVE lanes_t larger(lanes_t a, lanes_t b) { return choose(greater(a, b), a, b); }
PRIMITIVE lanes_t smaller(lanes_t a, lanes_t b) { return choose(greater(b, a), a, b); }
PRIMITIVE lanes_t root(lanes_t x) { EACH_LANE x[lane] = sqrtf(x[lane]); return x; }

PRIMITIVE float sum_lanes(lanes_t x) {
    return ((x[0] + x[4]) + (x[2] + x[6])) + ((x[1] + x[5]) + (x[3] + x[7]));
}

PRIMITIVE int any_set(mask_t m) {
    int found = 0;
    EACH_LANE found |= m[lane];
    return found;
}

PRIMITIVE int any_repeat(words_t x) {
    int found = 0;
    EACH_LANE for (int other = 0; other < lane; other++) found |= x[lane] == x[other];
    return found;
}

PRIMITIVE void load_fields(const float *table, const size_t *offsets, lanes_t *fields) {
    EACH_LANE for (int field = 0; field < 4; field++) fields[field][lane] = CELL(lane)[field];
}

PRIMITIVE void store_fields(float *table, const size_t *offsets, const lanes_t *fields) {
    for (int lane = 7; lane >= 0; lane--)
        for (int field = 0; field < 4; field++) CELL(lane)[field] = fields[field][lane];
}

PRIMITIVE uint64_t delimiter_bits(const uint8_t *text, uint64_t *controls) {
    uint8_t found[64], control = 0;
    for (int i = 0; i < 64; i++) {
        uint8_t c = text[i];
        found[i] = (c == ' ') | (c == '\t') | (c == '\n') | (c == '\r') | (c == ':') | (c == '|');
        control |= (c < ' ') & !found[i];
    }
    *controls |= control;
    uint64_t bits = 0;
    /* The multiplication gathers the low bits of eight bytes into the top byte. */
    for (int i = 0; i < 64; i += 8) bits |= (load_u64(found + i) * 0x0102040810204080u >> 56) << i;
    return bits;
}
#endif

PRIMITIVE mask_t above(words_t a, words_t b) { return (mask_t)a > (mask_t)b; }
PRIMITIVE mask_t equal(words_t a, words_t b) { return a == b; }
PRIMITIVE lanes_t as_floats(words_t x) { return __builtin_convertvector((mask_t)x, lanes_t); }
PRIMITIVE words_t look_up_lanes(const uint32_t *eight, words_t index) {
#if HAS_VECTORS
    return (words_t)_mm256_permutevar8x32_epi32((__m256i)load_words(eight), (__m256i)index);
#else
    EACH_LANE index[lane] = eight[index[lane]];
    return index;
#endif
}

/* Sixteen bytes from each of eight offsets, as four vectors of words. */
PRIMITIVE void load_text(const uint8_t *text, const uint32_t *offsets, words_t *words) {
#if HAS_VECTORS
#define PAIR(lane) _mm256_loadu2_m128((const float *)(text + offsets[lane + 4]), (const float *)(text + offsets[lane]))
    transpose(PAIR(0), PAIR(1), PAIR(2), PAIR(3), (lanes_t *)words);
#else
    EACH_LANE for (int at = 0; at < 4; at++) words[at][lane] = load_u32(text + offsets[lane] + 4 * at);
#endif
}

PRIMITIVE int any_nan(lanes_t x) { return any_set(x != x); }

PRIMITIVE lanes_t load_field(const float *table, const size_t *offsets) {
    return (lanes_t){*CELL(0), *CELL(1), *CELL(2), *CELL(3), *CELL(4), *CELL(5), *CELL(6), *CELL(7)};
}
