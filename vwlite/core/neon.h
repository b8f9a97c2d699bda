/* What the NEON forms of lanes.h and wide_lanes.h share. */
#pragma once
#include <arm_neon.h>
#include "halves.h"

static inline uint32_t sign_bits(uint32x4_t low, uint32x4_t high) {
    const int32x4_t places = {0, 1, 2, 3};
    return vaddvq_u32(vshlq_u32(vshrq_n_u32(low, 31) | vshrq_n_u32(high, 31) << 4, places));
}

/* Turn four rows of four words into their columns, in place. */
static inline void transpose_four(uint32x4_t *rows) {
    uint32x4_t a = vzip1q_u32(rows[0], rows[2]), b = vzip1q_u32(rows[1], rows[3]);
    uint32x4_t c = vzip2q_u32(rows[0], rows[2]), d = vzip2q_u32(rows[1], rows[3]);
    rows[0] = vzip1q_u32(a, b), rows[1] = vzip2q_u32(a, b), rows[2] = vzip1q_u32(c, d), rows[3] = vzip2q_u32(c, d);
}

/* Give four vectors of eight lanes, of which the first has the first word of each of eight rows. */
#define STORE_COLUMNS(type, out, rows) do { \
    transpose_four(rows), transpose_four(rows + 4); \
    for (int column = 0; column < 4; column++) (out)[column] = JOINED(type, rows[column], rows[column + 4]); \
} while (0)
