/* From bit masks to lists of the places of their set bits. */
#pragma once
#include "wide_lanes.h"

#if LANES == 16
PRIMITIVE __m512i places_of(uint64_t bits) { /* as bytes */
    __m512i all = V(lane_numbers() * 0x04040404u + 0x03020100u);
    return _mm512_mask_compress_epi8(all, bits, all);
}
PRIMITIVE words_t first_places(__m512i places) { return (words_t)_mm512_cvtepu8_epi32(_mm512_castsi512_si128(places)); }

PRIMITIVE void list_bits(uint32_t *out, uint64_t bits, uint32_t offset, int most) {
    __m512i places = places_of(bits);
    for (int at = 0;; places = _mm512_alignr_epi32(places, places, 4)) {
        store_words(out + at, first_places(places) + offset);
        if (__builtin_expect((at += 16) >= most, 1)) break;
    }
}
#else
PRIMITIVE void list_bits(uint32_t *out, uint64_t bits, uint32_t offset, int most) {
    const uint32_t *end = out + most;
    if (bits == 0) return;
    do {
        *out++ = kept_scalar(offset + trailing_zeros(bits)), bits &= bits - 1;
        *out++ = kept_scalar(offset + trailing_zeros(bits)), bits &= bits - 1;
    } while (out < end);
}
#endif

#if LANES == 8 && defined __AVX2__
/* Clear each lane's lowest bit, and return 127 more than its place: its exponent as a float. */
PRIMITIVE __m256i take_lowest(words_t *bits) {
    words_t before = *bits;
    *bits &= before - 1;
    return V((words_t)as_floats(before ^ *bits) << 1 >> 24);
}

/* Each lane has 32 bits, and writes four places, some perhaps rubbish, from where its own begin. */
PRIMITIVE void list_four(uint32_t *out, words_t bits, words_t offsets, const size_t *counts_before) {
    __m256i a = take_lowest(&bits), b = take_lowest(&bits), c = take_lowest(&bits), d = take_lowest(&bits);
    words_t lists[4];
    transpose(V((words_t)a + offsets), V((words_t)b + offsets), V((words_t)c + offsets), V((words_t)d + offsets), lists);
    for (int lane = 0; lane < 4; lane++) _mm_storeu_si128((__m128i *)(out + counts_before[lane]), _mm256_castsi256_si128(V(lists[lane])));
    for (int lane = 4; lane < 8; lane++) _mm_storeu_si128((__m128i *)(out + counts_before[lane]), _mm256_extracti128_si256(V(lists[lane - 4]), 1));
}

PRIMITIVE words_t without_four(words_t bits) {
    for (int taken = 0; taken < 4; taken++) bits &= bits - 1;
    return bits;
}

PRIMITIVE int any_bit(words_t bits) { return !_mm256_testz_si256(V(bits), V(bits)); }

PRIMITIVE size_t list_windows(uint32_t *out, const uint64_t *masks, size_t windows, uint32_t *counts) {
    size_t count = 0, before[8];
    words_t offsets = 32 * lane_numbers() - 127;
    for (size_t at = 0; at < windows; at += 4, offsets += splat_word(256)) {
        words_t bits = load_words(masks + at), later[8];
        if (!counts && !any_bit(bits)) continue;
        EACH_LANE {
            if (counts && lane % 2 == 0) counts[at + lane / 2] = kept_scalar(count);
            before[lane] = count, count += count_ones(load_u32((const uint32_t *)(masks + at) + lane));
        }
        /* Any later fours go first, so that the earlier ones overwrite their rubbish. */
        int fours = 0;
        while (any_bit(later[fours] = without_four(fours ? later[fours - 1] : bits))) fours++;
        for (; fours; fours--) list_four(out + 4 * fours, later[fours - 1], offsets, before);
        list_four(out, bits, offsets, before);
    }
    return count;
}
#else
PRIMITIVE size_t list_windows(uint32_t *out, const uint64_t *masks, size_t windows, uint32_t *counts) {
    size_t count = 0, at = 0;
#if LANES == 16 /* For as long as the tokens are long, half a vector holds a window's. */
    for (words_t offset = {0}; at < windows && count_ones(masks[at]) <= 8; offset += 64) {
        uint64_t bits = masks[at];
        if (counts) counts[at] = count;
        words_t places = first_places(places_of(bits)) + offset;
        _mm256_storeu_si256((__m256i *)(out + count), _mm512_castsi512_si256(V(places)));
        count += count_ones(bits), at++;
    }
#endif
    for (int most = 0; at < windows; count += count_ones(masks[at++])) {
        if (counts) counts[at] = count;
        if (most < count_ones(masks[at])) most = count_ones(masks[at]);
        list_bits(out + count, masks[at], 64 * at, most);
    }
    return count;
}
#endif

PRIMITIVE size_t list_filled_windows(uint32_t *out, const uint64_t *masks, size_t windows) {
#if LANES == 16
    size_t count = 0;
    for (int first = 0, most = 0; first < windows; first += 64) {
        uint64_t filled = 0;
        for (int at = 0; at < 64 && first + at < windows; at += 8) {
            __m512i eight = V(load_words(masks + first + at));
            filled |= (uint64_t)_mm512_test_epi64_mask(eight, eight) << at;
        }
        for (; filled; filled &= filled - 1) {
            int at = first + trailing_zeros(filled), ones = count_ones(masks[at]);
            if (most < ones) most = ones;
            list_bits(out + count, masks[at], 64 * at, most), count += ones;
        }
    }
    return count;
#else
    return list_windows(out, masks, windows, NULL);
#endif
}
