/* What lanes.h and wide_lanes.h share for processors without AVX2. There a vector of eight lanes is two
 * registers. A compiler does arithmetic on each of them, but would compare a lane at a time. */
#pragma once
#ifdef __SSE2__ /* which every x86-64 has */
#include <emmintrin.h>
#endif

/* The vector is named first, since Clang takes no compound literal within a union's declaration. */
#define HALF(type, x, half) \
    ({ __auto_type whole_ = (x); (union { __typeof__(whole_) whole; type halves[2]; }){whole_}.halves[half]; })
#define JOINED(type, low, high) \
    ({ __auto_type low_ = (low); (union { __typeof__(low_) halves[2]; type whole; }){{low_, high}}.whole; })
/* Apply an intrinsic to each half of two vectors, which it takes as `half_type`. */
#define BY_HALVES(type, intrinsic, half_type, a, b) \
    JOINED(type, intrinsic(HALF(half_type, a, 0), HALF(half_type, b, 0)), intrinsic(HALF(half_type, a, 1), HALF(half_type, b, 1)))

/* Compare two vectors as lanes of a scalar type, and give the mask as a `type`. */
#define VECTOR_OF(scalar, bytes) scalar __attribute__((vector_size(bytes)))
#ifdef __AVX2__
#define COMPARED(type, scalar, a, operator, b) \
    ((type)((VECTOR_OF(scalar, sizeof(type)))(a) operator (VECTOR_OF(scalar, sizeof(type)))(b)))
#else
#define COMPARED(type, scalar, a, operator, b) \
    JOINED(type, HALF(VECTOR_OF(scalar, 16), a, 0) operator HALF(VECTOR_OF(scalar, 16), b, 0), \
           HALF(VECTOR_OF(scalar, 16), a, 1) operator HALF(VECTOR_OF(scalar, 16), b, 1))
#endif
