/* Vector primitives for text and for blocks of rows: sixteen lanes in AVX-512, and eight in the other forms.
 * On x86-64, every module that includes this file is compiled three times; see setup.py. The learner's
 * lanes.h has a fixed width, and shares some names with this file, so no module can use both. */
#pragma once
#include "bytes.h"
#include "halves.h"

#ifdef __AVX512VBMI2__
#define LANES 16
#else
#define LANES 8
#endif
#define PRIMITIVE static inline ALWAYS_INLINE
#define EACH_LANE for (int lane = 0; lane < LANES; lane++)
#define VECTOR_AT(multiple) __attribute__((vector_size(4 * LANES), aligned(multiple), may_alias))
#define VECTOR VECTOR_AT(4 * LANES) /* so that none in a struct lies across two cache lines */

typedef float lanes_t VECTOR;
typedef uint32_t words_t VECTOR;
typedef int32_t signed_words_t VECTOR;
typedef int8_t bytes_t VECTOR;
typedef uint32_t unaligned_words_t VECTOR_AT(1);

PRIMITIVE lanes_t splat(float x) { return x - (lanes_t){0}; }
PRIMITIVE words_t splat_word(uint32_t x) {
    words_t words = (words_t){0} + x;
    if (IS_SLOW_CONSTANT(x)) SPLAT_CONSTANT(words, x);
    return words;
}
PRIMITIVE words_t load_words(const void *at) { return *(const unaligned_words_t *)at; }
PRIMITIVE lanes_t load(const float *at) { return (lanes_t)load_words(at); }
PRIMITIVE void store_words(void *at, words_t x) { *(unaligned_words_t *)at = x; }
PRIMITIVE void store(float *at, lanes_t x) { store_words(at, (words_t)x); }
PRIMITIVE words_t as_words(lanes_t x) { return (words_t)x; }
PRIMITIVE lanes_t as_lanes(words_t x) { return (lanes_t)x; }
PRIMITIVE lanes_t as_floats(words_t x) { return __builtin_convertvector((signed_words_t)x, lanes_t); }
PRIMITIVE lanes_t divide_as_doubles(words_t x, const lanes_t *two) {
    typedef double doubles_t __attribute__((vector_size(8 * LANES)));
#define WIDE(x) __builtin_convertvector(x, doubles_t)
    return __builtin_convertvector(WIDE((signed_words_t)x) / (WIDE(two[0]) * WIDE(two[1])), lanes_t);
}
PRIMITIVE words_t lane_numbers(void) {
    static const uint32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return load_words(numbers);
}

#ifdef __AVX2__
#include <immintrin.h>
#define HAS_VECTORS 1
/* No two of the four breaks share their low four bits. */
#define BREAKS_BY_LOW_BITS _mm_setr_epi8(-1, 0, 0, 0, 0, 0, 0, 0, 0, '\t', '\n', 0, '|', '\r', 0, 0)
#define TEXT_AT(lane) _mm_loadu_si128((const __m128i *)(text + offsets[lane]))
#elif defined __aarch64__
#include "neon.h"
#define HAS_VECTORS 1
#else
#define HAS_VECTORS 0
#endif

PRIMITIVE words_t bytes_above(words_t a, words_t b) { return COMPARED(words_t, int8_t, a, >, b); }
PRIMITIVE words_t bytes_equal(words_t x, int8_t byte) { return COMPARED(words_t, int8_t, x, ==, (bytes_t){0} + byte); }

#if LANES == 16 /* AVX-512 */
typedef __mmask16 mask_t;
typedef __mmask64 byte_mask_t;
#define V(x) ((__m512i)(x))

PRIMITIVE mask_t above(words_t a, words_t b) { return _mm512_cmpgt_epi32_mask(V(a), V(b)); }
PRIMITIVE mask_t equal(words_t a, words_t b) { return _mm512_cmpeq_epi32_mask(V(a), V(b)); }
PRIMITIVE uint32_t lane_bits(mask_t m) { return m; }
PRIMITIVE words_t choose_words(mask_t m, words_t a, words_t b) { return (words_t)_mm512_mask_mov_epi32(V(b), m, V(a)); }
PRIMITIVE words_t where_words(mask_t m, words_t a) { return (words_t)_mm512_maskz_mov_epi32(m, V(a)); }
PRIMITIVE words_t previous_lanes(words_t x, words_t before) { return (words_t)_mm512_alignr_epi32(V(x), V(before), 15); }

PRIMITIVE words_t shift_left(words_t x, words_t by) { return (words_t)_mm512_sllv_epi32(V(x), V(by)); }
PRIMITIVE words_t shift_right(words_t x, words_t by) { return (words_t)_mm512_srlv_epi32(V(x), V(by)); }
PRIMITIVE words_t least_words(words_t a, words_t b) { return (words_t)_mm512_min_epi32(V(a), V(b)); }
PRIMITIVE words_t greatest_words(words_t a, words_t b) { return (words_t)_mm512_max_epi32(V(a), V(b)); }
PRIMITIVE words_t bytes_where_above(words_t a, words_t b, words_t x) {
    return (words_t)_mm512_maskz_mov_epi8(_mm512_cmpgt_epi8_mask(V(a), V(b)), V(x));
}
PRIMITIVE words_t excess_bytes(words_t a, words_t b) { return (words_t)_mm512_subs_epu8(V(a), V(b)); }
PRIMITIVE words_t greatest_bytes(words_t a, words_t b) { return (words_t)_mm512_max_epu8(V(a), V(b)); }

PRIMITIVE words_t four_digits(words_t digits) {
    __m512i pairs = _mm512_maddubs_epi16(V(digits), V(splat_word(0x010a010a)));
    return (words_t)_mm512_madd_epi16(pairs, V(splat_word(1 << 16 | 100)));
}

PRIMITIVE words_t look_up_lanes(const void *eight, words_t index) {
    return (words_t)_mm512_permutexvar_epi32(V(index), _mm512_broadcast_i32x8(_mm256_loadu_si256((const __m256i *)eight)));
}

PRIMITIVE __m512i four_texts(const uint8_t *text, const uint32_t *offsets) {
    __m256i low = _mm256_set_m128i(TEXT_AT(4), TEXT_AT(0)), high = _mm256_set_m128i(TEXT_AT(12), TEXT_AT(8));
    return _mm512_inserti64x4(_mm512_castsi256_si512(low), high, 1);
}
PRIMITIVE void load_text(const uint8_t *text, const uint32_t *offsets, words_t *words) {
    __asm__("" : "+r"(offsets) : "m"(*(const unaligned_words_t *)offsets)); /* loading them is quicker than extracting them */
    __m512i a = four_texts(text, offsets), b = four_texts(text, offsets + 1);
    __m512i c = four_texts(text, offsets + 2), d = four_texts(text, offsets + 3);
    __m512i low = _mm512_unpacklo_epi32(a, b), high = _mm512_unpackhi_epi32(a, b);
    __m512i low2 = _mm512_unpacklo_epi32(c, d), high2 = _mm512_unpackhi_epi32(c, d);
    words[0] = (words_t)_mm512_unpacklo_epi64(low, low2), words[1] = (words_t)_mm512_unpackhi_epi64(low, low2);
    words[2] = (words_t)_mm512_unpacklo_epi64(high, high2), words[3] = (words_t)_mm512_unpackhi_epi64(high, high2);
}

PRIMITIVE uint64_t byte_bits(const uint8_t *text, uint8_t byte) {
    return _mm512_cmpeq_epi8_mask(V(load_words(text)), _mm512_set1_epi8(byte));
}

PRIMITIVE byte_mask_t mask_bytes(words_t x, int8_t byte) { return _mm512_cmpeq_epi8_mask(V(x), _mm512_set1_epi8(byte)); }
PRIMITIVE byte_mask_t either(byte_mask_t a, byte_mask_t b) { return _kor_mask64(a, b); } /* `|` would leave the mask registers */
PRIMITIVE void store_byte_bits(void *bits, byte_mask_t flags) { *(uint64_t *)bits = flags; }

PRIMITIVE uint64_t break_bits(const uint8_t *text, uint64_t *controls) {
    __m512i x = V(load_words(text));
    uint64_t bits = _mm512_cmpeq_epi8_mask(x, _mm512_shuffle_epi8(_mm512_broadcast_i32x4(BREAKS_BY_LOW_BITS), x));
    *controls |= _mm512_cmplt_epu8_mask(x, _mm512_set1_epi8(' ')) & ~bits;
    return bits;
}

#else /* what the forms of eight lanes share */
typedef signed_words_t mask_t;
typedef words_t byte_mask_t;

PRIMITIVE mask_t above(words_t a, words_t b) { return COMPARED(mask_t, int32_t, a, >, b); }
PRIMITIVE mask_t equal(words_t a, words_t b) { return COMPARED(mask_t, uint32_t, a, ==, b); }
PRIMITIVE words_t where_words(mask_t m, words_t a) { return (words_t)m & a; }
PRIMITIVE byte_mask_t mask_bytes(words_t x, int8_t byte) { return bytes_equal(x, byte); }
PRIMITIVE byte_mask_t either(byte_mask_t a, byte_mask_t b) { return a | b; }
PRIMITIVE words_t bytes_where_above(words_t a, words_t b, words_t x) { return bytes_above(a, b) & x; }

#ifdef __AVX2__
#define V(x) ((__m256i)(x))

PRIMITIVE uint32_t lane_bits(mask_t m) { return _mm256_movemask_ps((__m256)m); }
PRIMITIVE words_t choose_words(mask_t m, words_t a, words_t b) { return (words_t)_mm256_blendv_ps((__m256)b, (__m256)a, (__m256)m); }
PRIMITIVE words_t previous_lanes(words_t x, words_t before) {
    return (words_t)_mm256_alignr_epi8(V(x), _mm256_permute2x128_si256(V(before), V(x), 0x21), 12);
}

PRIMITIVE words_t shift_left(words_t x, words_t by) { return (words_t)_mm256_sllv_epi32(V(x), V(by)); }
PRIMITIVE words_t shift_right(words_t x, words_t by) { return (words_t)_mm256_srlv_epi32(V(x), V(by)); }
PRIMITIVE words_t least_words(words_t a, words_t b) { return (words_t)_mm256_min_epi32(V(a), V(b)); }
PRIMITIVE words_t greatest_words(words_t a, words_t b) { return (words_t)_mm256_max_epi32(V(a), V(b)); }
PRIMITIVE words_t excess_bytes(words_t a, words_t b) { return (words_t)_mm256_subs_epu8(V(a), V(b)); }
PRIMITIVE words_t greatest_bytes(words_t a, words_t b) { return (words_t)_mm256_max_epu8(V(a), V(b)); }

PRIMITIVE words_t four_digits(words_t digits) {
    __m256i pairs = _mm256_maddubs_epi16(V(digits), V(splat_word(0x010a010a)));
    return (words_t)_mm256_madd_epi16(pairs, V(splat_word(1 << 16 | 100)));
}

PRIMITIVE words_t look_up_lanes(const void *eight, words_t index) {
    return (words_t)_mm256_permutevar8x32_epi32(V(load_words(eight)), V(index));
}

PRIMITIVE void transpose(__m256i a, __m256i b, __m256i c, __m256i d, words_t *words) {
    __m256i low = _mm256_unpacklo_epi32(a, b), high = _mm256_unpackhi_epi32(a, b);
    __m256i low2 = _mm256_unpacklo_epi32(c, d), high2 = _mm256_unpackhi_epi32(c, d);
    words[0] = (words_t)_mm256_unpacklo_epi64(low, low2), words[1] = (words_t)_mm256_unpackhi_epi64(low, low2);
    words[2] = (words_t)_mm256_unpacklo_epi64(high, high2), words[3] = (words_t)_mm256_unpackhi_epi64(high, high2);
}

PRIMITIVE void load_text(const uint8_t *text, const uint32_t *offsets, words_t *words) {
#define TWO_TEXTS(lane) _mm256_set_m128i(TEXT_AT(lane + 4), TEXT_AT(lane))
    __asm__("" : "+r"(offsets) : "m"(*(const unaligned_words_t *)offsets)); /* loading them is quicker than extracting them */
    transpose(TWO_TEXTS(0), TWO_TEXTS(1), TWO_TEXTS(2), TWO_TEXTS(3), words);
}

PRIMITIVE uint64_t top_bits(words_t low, words_t high) {
    return (uint32_t)_mm256_movemask_epi8(V(low)) | (uint64_t)_mm256_movemask_epi8(V(high)) << 32;
}

PRIMITIVE uint64_t break_bits(const uint8_t *text, uint64_t *controls) {
    uint64_t bits = 0;
    for (int half = 0; half < 64; half += 32) {
        __m256i x = V(load_words(text + half));
        __m256i found = _mm256_cmpeq_epi8(x, _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(BREAKS_BY_LOW_BITS), x));
        __m256i low = _mm256_cmpeq_epi8(x, _mm256_min_epu8(x, V(splat_word(0x1f1f1f1f))));
        bits |= (uint64_t)(uint32_t)_mm256_movemask_epi8(found) << half;
        *controls |= (uint32_t)_mm256_movemask_epi8(_mm256_andnot_si256(found, low));
    }
    return bits;
}

#elif defined __aarch64__
PRIMITIVE uint32_t lane_bits(mask_t m) { return sign_bits(HALF(uint32x4_t, m, 0), HALF(uint32x4_t, m, 1)); }
PRIMITIVE words_t choose_words(mask_t m, words_t a, words_t b) { return where_words(m, a) | where_words(~m, b); }
PRIMITIVE words_t previous_lanes(words_t x, words_t before) {
    uint32x4_t low = HALF(uint32x4_t, x, 0), first = vextq_u32(HALF(uint32x4_t, before, 1), low, 3);
    uint32x4_t second = vextq_u32(low, HALF(uint32x4_t, x, 1), 3);
    return JOINED(words_t, first, second);
}

/* NEON shifts by a lane's lowest byte, and to the right if that is negative. */
PRIMITIVE uint32x4_t left(uint32x4_t x, uint32x4_t by) { return vshlq_u32(x, (int32x4_t)vminq_u32(by, vdupq_n_u32(32))); }
PRIMITIVE uint32x4_t right(uint32x4_t x, uint32x4_t by) { return vshlq_u32(x, -(int32x4_t)vminq_u32(by, vdupq_n_u32(32))); }
PRIMITIVE words_t shift_left(words_t x, words_t by) { return BY_HALVES(words_t, left, uint32x4_t, x, by); }
PRIMITIVE words_t shift_right(words_t x, words_t by) { return BY_HALVES(words_t, right, uint32x4_t, x, by); }
PRIMITIVE words_t least_words(words_t a, words_t b) { return BY_HALVES(words_t, vminq_s32, int32x4_t, a, b); }
PRIMITIVE words_t greatest_words(words_t a, words_t b) { return BY_HALVES(words_t, vmaxq_s32, int32x4_t, a, b); }
PRIMITIVE words_t excess_bytes(words_t a, words_t b) { return BY_HALVES(words_t, vqsubq_u8, uint8x16_t, a, b); }
PRIMITIVE words_t greatest_bytes(words_t a, words_t b) { return BY_HALVES(words_t, vmaxq_u8, uint8x16_t, a, b); }

PRIMITIVE words_t four_digits(words_t digits) {
    words_t pairs = (digits & 0x00ff00ffu) * 10 + (digits >> 8 & 0x00ff00ffu);
    return (pairs & 0xffff) * 100 + (pairs >> 16);
}

PRIMITIVE words_t look_up_lanes(const void *eight, words_t index) {
    uint8x16x2_t table = {{vld1q_u8((const uint8_t *)eight), vld1q_u8((const uint8_t *)eight + 16)}};
    words_t bytes = (index & 7) * 0x04040404u + 0x03020100u;
    return JOINED(words_t, vqtbl2q_u8(table, HALF(uint8x16_t, bytes, 0)), vqtbl2q_u8(table, HALF(uint8x16_t, bytes, 1)));
}

PRIMITIVE void load_text(const uint8_t *text, const uint32_t *offsets, words_t *words) {
    uint32x4_t texts[8];
    EACH_LANE texts[lane] = (uint32x4_t)vld1q_u8(text + offsets[lane]);
    STORE_COLUMNS(words_t, words, texts);
}

/* Each byte keeps a bit of its own, and three rounds of adding neighbours gather eight into one. */
PRIMITIVE uint64_t top_bits(words_t low, words_t high) {
#define OWN_BITS(x, half) (vcltzq_s8(HALF(int8x16_t, x, half)) & (uint8x16_t)vdupq_n_u64(0x8040201008040201u))
    uint8x16_t fours = vpaddq_u8(vpaddq_u8(OWN_BITS(low, 0), OWN_BITS(low, 1)), vpaddq_u8(OWN_BITS(high, 0), OWN_BITS(high, 1)));
    return ((uint64x2_t)vpaddq_u8(fours, fours))[0];
}

#else /* portable */
PRIMITIVE uint32_t lane_bits(mask_t m) {
    uint32_t bits = 0;
    EACH_LANE bits |= m[lane] & 1 << lane;
    return bits;
}
PRIMITIVE words_t choose_words(mask_t m, words_t a, words_t b) { return where_words(m, a) | where_words(~m, b); }
PRIMITIVE words_t previous_lanes(words_t x, words_t before) {
    return (words_t){before[7], x[0], x[1], x[2], x[3], x[4], x[5], x[6]};
}

PRIMITIVE words_t shift_left(words_t x, words_t by) { return where_words(by < 32, x << (by & 31)); }
PRIMITIVE words_t shift_right(words_t x, words_t by) { return where_words(by < 32, x >> (by & 31)); }
PRIMITIVE words_t least_words(words_t a, words_t b) { return choose_words(above(a, b), b, a); }
PRIMITIVE words_t greatest_words(words_t a, words_t b) { return choose_words(above(a, b), a, b); }
PRIMITIVE words_t excess_bytes(words_t a, words_t b) {
    return bytes_where_above(a ^ 0x80808080u, b ^ 0x80808080u, (words_t)((bytes_t)a - (bytes_t)b));
}
PRIMITIVE words_t greatest_bytes(words_t a, words_t b) { return excess_bytes(a, b) + b; }

PRIMITIVE words_t four_digits(words_t digits) {
    return ((digits * 10 + (digits >> 8)) & 0x00ff00ffu) * (100 << 16 | 1) >> 16;
}

PRIMITIVE words_t look_up_lanes(const void *eight, words_t index) { EACH_LANE index[lane] = load_u32((const uint32_t *)eight + (index[lane] & 7)); return index; }

PRIMITIVE void load_text(const uint8_t *text, const uint32_t *offsets, words_t *words) {
    EACH_LANE for (int at = 0; at < 4; at++) words[at][lane] = load_u32(text + offsets[lane] + 4 * at);
}

#ifdef __SSE2__
PRIMITIVE uint64_t half_bits(words_t x, int half) { return _mm_movemask_epi8(HALF(__m128i, x, half)); }
#else
/* The multiplication gathers the top bits of eight bytes into the top byte. */
PRIMITIVE uint64_t eight_bits(uint64_t bytes) { return (bytes & 0x8080808080808080u) * 0x0002040810204081u >> 56; }
PRIMITIVE uint64_t half_bits(words_t x, int half) {
    const uint8_t *bytes = (const uint8_t *)&x + 16 * half;
    return eight_bits(load_u64(bytes)) | eight_bits(load_u64(bytes + 8)) << 8;
}
#endif

PRIMITIVE uint64_t top_bits(words_t low, words_t high) {
    return half_bits(low, 0) | half_bits(low, 1) << 16 | half_bits(high, 0) << 32 | half_bits(high, 1) << 48;
}
#endif

PRIMITIVE uint64_t byte_bits(const uint8_t *text, uint8_t byte) {
    return top_bits(bytes_equal(load_words(text), byte), bytes_equal(load_words(text + 32), byte));
}

PRIMITIVE void store_byte_bits(void *bits, words_t flags) {
    uint32_t word = top_bits(flags, flags);
    memcpy(bits, &word, 4);
}

#ifndef __AVX2__
PRIMITIVE uint64_t break_bits(const uint8_t *text, uint64_t *controls) {
    words_t found[2], others = {0};
    for (int half = 0; half < 2; half++) {
        words_t x = load_words(text + 32 * half);
        found[half] = bytes_equal(x, '\t') | bytes_equal(x, '\n') | bytes_equal(x, '\r') | bytes_equal(x, '|');
        others |= bytes_equal(x & 0xe0e0e0e0u, 0) & ~found[half];
    }
    *controls |= top_bits(others, others);
    return top_bits(found[0], found[1]);
}
#endif
#endif

PRIMITIVE mask_t is_finite(lanes_t x) { return above(splat_word(0x7f800000), (words_t)x & splat_word(0x7fffffff)); }
PRIMITIVE mask_t is_zero(lanes_t x) { return equal((words_t)x << 1, splat_word(0)); }
PRIMITIVE int any_set(mask_t m) { return lane_bits(m) != 0; }
PRIMITIVE lanes_t choose(mask_t m, lanes_t a, lanes_t b) { return (lanes_t)choose_words(m, (words_t)a, (words_t)b); }

#include "float_lanes.h"
