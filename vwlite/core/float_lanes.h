/* The primitives for floats that lanes.h and wide_lanes.h share, at the width of whichever includes this. */
#pragma once

#if LANES == 16
PRIMITIVE mask_t greater(lanes_t a, lanes_t b) { return _mm512_cmp_ps_mask(a, b, _CMP_GT_OQ); }
PRIMITIVE lanes_t larger(lanes_t a, lanes_t b) { return _mm512_max_ps(a, b); }
PRIMITIVE lanes_t smaller(lanes_t a, lanes_t b) { return _mm512_min_ps(a, b); }
#elif defined __AVX2__
PRIMITIVE mask_t greater(lanes_t a, lanes_t b) { return (mask_t)_mm256_cmp_ps(a, b, _CMP_GT_OQ); }
PRIMITIVE lanes_t larger(lanes_t a, lanes_t b) { return _mm256_max_ps(a, b); }
PRIMITIVE lanes_t smaller(lanes_t a, lanes_t b) { return _mm256_min_ps(a, b); }
#else
PRIMITIVE mask_t greater(lanes_t a, lanes_t b) { return COMPARED(mask_t, float, a, >, b); }
#ifdef __SSE2__
PRIMITIVE lanes_t larger(lanes_t a, lanes_t b) { return BY_HALVES(lanes_t, _mm_max_ps, __m128, a, b); }
PRIMITIVE lanes_t smaller(lanes_t a, lanes_t b) { return BY_HALVES(lanes_t, _mm_min_ps, __m128, a, b); }
#else /* NEON's own maximum and minimum treat NaN and -0 otherwise than the other forms. */
PRIMITIVE lanes_t larger(lanes_t a, lanes_t b) { return choose(greater(a, b), a, b); }
PRIMITIVE lanes_t smaller(lanes_t a, lanes_t b) { return choose(greater(b, a), a, b); }
#endif
#endif

PRIMITIVE lanes_t where(mask_t m, lanes_t a) { return (lanes_t)where_words(m, (words_t)a); }
/* 2 to the power of whole numbers from -126 to 127. */
PRIMITIVE lanes_t power_of_two(lanes_t n) {
    return (lanes_t)((__builtin_convertvector(n, VECTOR_OF(int32_t, sizeof(n))) + 127) << 23);
}
