/* Bit and word operations that C has no operator for. Words are read little-endian. */
#pragma once
#include <stdint.h>
#include <string.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "vwlite needs a little-endian machine"
#endif

/* For the pieces of a hot loop: a call would spill the registers that it keeps its state in. */
#define ALWAYS_INLINE __attribute__((always_inline))

static inline uint32_t load_u32(const void *at) { uint32_t w; memcpy(&w, at, 4); return w; }
static inline uint64_t load_u64(const void *at) { uint64_t w; memcpy(&w, at, 8); return w; }
static inline uint32_t rotate_left(uint32_t w, int by) { return w << by | w >> (32 - by); }
#ifdef __BMI__
static inline int trailing_zeros(uint64_t w) { return __builtin_ia32_tzcnt_u64(w); }
#else
static inline int trailing_zeros(uint64_t w) { return w ? __builtin_ctzll(w) : 64; }
#endif
static inline uint64_t folded_product(uint64_t a, uint64_t b) { __uint128_t p = (__uint128_t)a * b; return p ^ p >> 64; }
static inline int count_ones(uint64_t w) { return __builtin_popcountll(w); }
/* Into the second-level cache, which can wait on many more lines at once than the first. Without
 * the empty statement, GCC drops a loop that does nothing else. */
static inline void prefetch(const void *at) { __builtin_prefetch(at, 0, 2); __asm__ volatile(""); }
/* Begin to take over memory that will be written. Another core has often read it last, and stores
 * alone would wait for it a few lines at a time. */
static inline void prefetch_to_write(const void *at) { __builtin_prefetch(at, 1); __asm__ volatile(""); }
/* Likewise, some way past a list's end. */
static inline void prefetch_output(const void *end) { prefetch_to_write((const char *)end + 1536); }
/* Whether a vector of this word is best made by SPLAT_CONSTANT. GCC would build a constant in three
 * instructions at each use. As a float, it is one load. */
#if defined __AVX2__ && !defined __clang__
#define IS_SLOW_CONSTANT(word) (__builtin_constant_p(word) && word != 0 && word != ~0u)
#define SPLAT_CONSTANT(vector, word) \
    __asm__("vbroadcastss %1, %0" : "=v"(vector) : "vm"((union { uint32_t bits; float number; }){word}.number))
#else
#define IS_SLOW_CONSTANT(word) 0
#define SPLAT_CONSTANT(vector, word) (void)0
#endif
/* Keeps the compiler from packing a run of these into a vector, which would be slower. */
static inline uint32_t kept_scalar(uint32_t w) { __asm__("" : "+r"(w)); return w; }
