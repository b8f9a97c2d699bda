/* Eight-lane vector primitives, in AVX2, in NEON and in portable C. All give identical bits.
 * On x86-64, every module that includes this file is compiled twice; see setup.py. */
#pragma once
#include <math.h>
#include "bytes.h"
#include "halves.h"

#define PRIMITIVE static inline ALWAYS_INLINE
#define CELL(lane) (table + offsets[lane])
#define EACH_LANE _Pragma("GCC unroll 8") for (int lane = 0; lane < 8; lane++)

typedef float lanes_t __attribute__((vector_size(32), aligned(4), may_alias));
typedef uint32_t words_t __attribute__((vector_size(32), aligned(4), may_alias));
typedef uint32_t unaligned_words_t __attribute__((vector_size(32), aligned(1), may_alias));
typedef int32_t mask_t __attribute__((vector_size(32), aligned(4), may_alias));

PRIMITIVE lanes_t splat(float x) { return (lanes_t){x, x, x, x, x, x, x, x}; }
PRIMITIVE words_t splat_word(uint32_t x) {
    words_t words = (words_t){0} + x;
    if (IS_SLOW_CONSTANT(x)) SPLAT_CONSTANT(words, x);
    return words;
}
PRIMITIVE lanes_t load(const float *at) { return *(const lanes_t *)at; }
PRIMITIVE words_t load_words(const void *at) { return *(const unaligned_words_t *)at; }
PRIMITIVE void store(float *at, lanes_t x) { *(lanes_t *)at = x; }
PRIMITIVE void store_words(void *at, words_t x) { *(unaligned_words_t *)at = x; }
/* Of up to eight. GCC would make a memcpy of a loop, which keeps the vectors out of registers. */
PRIMITIVE void copy_vectors(void *target, const void *source, int count) {
    EACH_LANE if (lane < count) ((lanes_t *)target)[lane] = ((const lanes_t *)source)[lane];
}

PRIMITIVE mask_t first_lanes(int count) {
    static const int32_t ramp[16] = {-1, -1, -1, -1, -1, -1, -1, -1};
    return *(const mask_t *)(ramp + 8 - count);
}
PRIMITIVE mask_t equal(words_t a, words_t b) { return COMPARED(mask_t, uint32_t, a, ==, b); }
PRIMITIVE mask_t is_nan(lanes_t x) { return COMPARED(mask_t, float, x, !=, x); }
PRIMITIVE lanes_t absolute(lanes_t x) { return (lanes_t)((words_t)x & splat_word(0x7fffffffu)); }
PRIMITIVE lanes_t times_sign(lanes_t x, lanes_t of) {
    return (lanes_t)((words_t)x ^ ((words_t)of & splat_word(0x80000000u)));
}
PRIMITIVE lanes_t power(lanes_t x, float exponent) {
    EACH_LANE x[lane] = powf(x[lane], exponent);
    return x;
}

#ifdef __AVX2__
#include <immintrin.h>

PRIMITIVE lanes_t choose(mask_t m, lanes_t a, lanes_t b) { return _mm256_blendv_ps(b, a, (__m256)m); }
PRIMITIVE lanes_t root(lanes_t x) { return _mm256_sqrt_ps(x); }

PRIMITIVE float sum_lanes(lanes_t x) {
    __m128 four = _mm256_castps256_ps128(x) + _mm256_extractf128_ps(x, 1);
    __m128 two = four + _mm_movehl_ps(four, four);
    return two[0] + two[1];
}

PRIMITIVE int lane_bits(mask_t m) { return _mm256_movemask_ps((__m256)m); }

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

PRIMITIVE void claim_fields(float *table, const size_t *offsets, lanes_t *fields) {
    __m128 cells[8];
    EACH_LANE cells[lane] = _mm_loadu_ps(CELL(lane)), memset(CELL(lane), 0xff, sizeof(float));
#define PAIR(lane) _mm256_set_m128(cells[lane + 4], cells[lane])
    transpose(PAIR(0), PAIR(1), PAIR(2), PAIR(3), fields);
}

PRIMITIVE void load_entries(const volatile uint64_t *table, const uint32_t *offsets, words_t *halves) {
#define ENTRIES(lane) _mm256_loadu2_m128((const float *)CELL(lane + 4), (const float *)CELL(lane))
    transpose(ENTRIES(0), ENTRIES(1), ENTRIES(2), ENTRIES(3), (lanes_t *)halves);
}

PRIMITIVE void store_fields(float *table, const size_t *offsets, const lanes_t *fields) {
    lanes_t rows[4];
    transpose(fields[0], fields[1], fields[2], fields[3], rows);
    for (int row = 3; row >= 0; row--) _mm_storeu_ps(CELL(row + 4), _mm256_extractf128_ps(rows[row], 1));
    for (int row = 3; row >= 0; row--) _mm_storeu_ps(CELL(row), _mm256_castps256_ps128(rows[row]));
}

#elif defined __aarch64__
#include "neon.h"

PRIMITIVE lanes_t choose(mask_t m, lanes_t a, lanes_t b) {
#define CHOSEN(half) vbslq_f32(vcltzq_s32(HALF(int32x4_t, m, half)), HALF(float32x4_t, a, half), HALF(float32x4_t, b, half))
    return JOINED(lanes_t, CHOSEN(0), CHOSEN(1));
}
PRIMITIVE lanes_t root(lanes_t x) { return JOINED(lanes_t, vsqrtq_f32(HALF(float32x4_t, x, 0)), vsqrtq_f32(HALF(float32x4_t, x, 1))); }

PRIMITIVE float sum_lanes(lanes_t x) {
    float32x4_t four = HALF(float32x4_t, x, 0) + HALF(float32x4_t, x, 1);
    return vpadds_f32(vget_low_f32(four) + vget_high_f32(four));
}

PRIMITIVE int lane_bits(mask_t m) { return sign_bits(HALF(uint32x4_t, m, 0), HALF(uint32x4_t, m, 1)); }

PRIMITIVE void load_fields(const float *table, const size_t *offsets, lanes_t *fields) {
    uint32x4_t cells[8];
    EACH_LANE cells[lane] = (uint32x4_t)vld1q_f32(CELL(lane));
    STORE_COLUMNS(lanes_t, fields, cells);
}

PRIMITIVE void claim_fields(float *table, const size_t *offsets, lanes_t *fields) {
    uint32x4_t cells[8];
    EACH_LANE cells[lane] = (uint32x4_t)vld1q_f32(CELL(lane)), memset(CELL(lane), 0xff, sizeof(float));
    STORE_COLUMNS(lanes_t, fields, cells);
}

PRIMITIVE void load_entries(const volatile uint64_t *table, const uint32_t *offsets, words_t *halves) {
    uint32x4_t entries[8]; /* loaded as pairs of 64 bits, each of which is then read whole */
    EACH_LANE entries[lane] = (uint32x4_t)(uint64x2_t){CELL(lane)[0], CELL(lane)[1]};
    STORE_COLUMNS(words_t, halves, entries);
}

PRIMITIVE void store_fields(float *table, const size_t *offsets, const lanes_t *fields) {
    uint32x4_t cells[8];
    EACH_LANE cells[lane] = HALF(uint32x4_t, fields[lane % 4], lane / 4);
    transpose_four(cells), transpose_four(cells + 4);
    EACH_LANE vst1q_f32(CELL(7 - lane), (float32x4_t)cells[7 - lane]);
}

#else
PRIMITIVE lanes_t choose(mask_t m, lanes_t a, lanes_t b) {
    return (lanes_t)((mask_t)b ^ (((mask_t)a ^ (mask_t)b) & m >> 31));
}
PRIMITIVE lanes_t root(lanes_t x) { EACH_LANE x[lane] = sqrtf(x[lane]); return x; }

PRIMITIVE float sum_lanes(lanes_t x) {
    return ((x[0] + x[4]) + (x[2] + x[6])) + ((x[1] + x[5]) + (x[3] + x[7]));
}

PRIMITIVE int lane_bits(mask_t m) {
    int bits = 0;
    EACH_LANE bits |= m[lane] >> 31 & 1 << lane;
    return bits;
}

PRIMITIVE void load_fields(const float *table, const size_t *offsets, lanes_t *fields) {
    EACH_LANE for (int field = 0; field < 4; field++) fields[field][lane] = CELL(lane)[field];
}

PRIMITIVE void claim_fields(float *table, const size_t *offsets, lanes_t *fields) {
    EACH_LANE {
        for (int field = 0; field < 4; field++) fields[field][lane] = CELL(lane)[field];
        memset(CELL(lane), 0xff, sizeof(float));
    }
}

PRIMITIVE void store_fields(float *table, const size_t *offsets, const lanes_t *fields) {
    for (int lane = 7; lane >= 0; lane--)
        for (int field = 0; field < 4; field++) CELL(lane)[field] = fields[field][lane];
}

PRIMITIVE void load_entries(const volatile uint64_t *table, const uint32_t *offsets, words_t *halves) {
    EACH_LANE for (int at = 0; at < 2; at++) {
        uint64_t entry = CELL(lane)[at];
        halves[2 * at][lane] = entry, halves[2 * at + 1][lane] = entry >> 32;
    }
}
#endif

PRIMITIVE int any_set(mask_t m) { return lane_bits(m); }
PRIMITIVE words_t choose_words(mask_t m, words_t a, words_t b) { return (words_t)choose(m, (lanes_t)a, (lanes_t)b); }
PRIMITIVE mask_t mask_of(uint32_t bits) {
    const words_t places = {1, 2, 4, 8, 16, 32, 64, 128};
    return equal(splat_word(bits) & places, places);
}
PRIMITIVE words_t as_words(lanes_t x) { return (words_t)x; }
PRIMITIVE words_t where_words(mask_t m, words_t a) { return (words_t)m & a; }
PRIMITIVE int any_nan(lanes_t x) { return any_set(is_nan(x)); }

PRIMITIVE lanes_t load_first_fields(const float *cells, int stride) {
    lanes_t x = load(cells);
#ifdef __AVX2__ /* each load starts early enough to bring two more weights into lanes of their own */
    if (stride == 4) {
        x = _mm256_blend_ps(_mm256_blend_ps(x, load(cells + 7), 0x22), _mm256_blend_ps(load(cells + 14), load(cells + 21), 0x88), 0xcc);
        return _mm256_permutevar8x32_ps(x, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
    }
#endif
    if (stride > 1) EACH_LANE x[lane] = cells[lane * stride];
    return x;
}

PRIMITIVE lanes_t load_field(const float *table, const size_t *offsets) {
    return (lanes_t){*CELL(0), *CELL(1), *CELL(2), *CELL(3), *CELL(4), *CELL(5), *CELL(6), *CELL(7)};
}

#include "float_lanes.h"
