// The AVX2 pack loop of base3 and fixed3, and the arithmetic that makes their bytes. It works in
// groups: 160 trits become 32 bytes. Each 128-bit lane takes half a group, in eight pieces of ten.
#pragma once

#include "common/avx2.h"

enum { PACK_GROUP_BYTES = 32, PACK_GROUP_TRITS = 160 };

// Returns the 16 packed bytes, one to a word, of a group's pieces `first` to `first` + 3.
typedef __m256i avx2_pack_step(const uint8_t *group, int first);

// Spreads each five trits of a piece over eight bytes, weighs them by the powers of 3, and adds
// pairs. The last piece is loaded early, to stay inside the group.
PB_INLINE __m256i weighted_pairs(const uint8_t *group, int piece) {
    const int early = piece == 7 ? 6 : 0;
    const uint8_t *in = group + 10 * piece - early;
#define SOURCE(i) ((i) % 8 < 5 ? early + (i) % 16 / 8 * 5 + (i) % 8 : ZERO_BYTE)
#define WEIGHT(i) ((i) % 8 < 5 ? POWER_OF_3(4 - (i) % 8) : 0)
    const __m256i trits = load_halves(in, in + PACK_GROUP_TRITS / 2);
    return _mm256_maddubs_epi16(_mm256_shuffle_epi8(trits, BYTES(SOURCE)), BYTES(WEIGHT));
#undef SOURCE
#undef WEIGHT
}

// Adds each two neighbouring words. No partial sum exceeds 242, so each fits a byte.
PB_INLINE __m256i add_neighbours(__m256i first, __m256i second) {
    return _mm256_maddubs_epi16(_mm256_packus_epi16(first, second), _mm256_set1_epi8(1));
}

// fixed3's byte for the base-3 number v in each word: ceil(256 v / 243) = v + (13 v + 242) / 243.
// The reciprocal is off by 0.5 in 2^22, far too little to move a quotient of at most 13.
PB_INLINE __m256i fixed3_from_number_words(__m256i numbers) {
    const __m256i excess =
        _mm256_add_epi16(multiply_words(numbers, _mm256_set1_epi16(13)), _mm256_set1_epi16(242));
    const __m256i quotient = _mm256_mulhi_epu16(excess, _mm256_set1_epi16((1 << 22) / 243 + 1));
    return _mm256_add_epi16(numbers, _mm256_srli_epi16(quotient, 6));
}

PB_INLINE void pack_group(avx2_pack_step *step, const uint8_t *in, uint8_t *out) {
    _mm256_storeu_si256((void *)out, _mm256_packus_epi16(step(in, 0), step(in, 4)));
}

// A last, partial group goes through buffers, so that nothing outside the caller's arrays is
// touched.
PB_INLINE void pack_by_groups(avx2_pack_step *step, const uint8_t *in, uint8_t *out, int64_t n) {
    for (; n >= PACK_GROUP_TRITS;
         n -= PACK_GROUP_TRITS, in += PACK_GROUP_TRITS, out += PACK_GROUP_BYTES) {
        prefetch_ahead(in, PACK_GROUP_TRITS);
        pack_group(step, in, out);
    }
    if (n > 0) {
        uint8_t last_in[PACK_GROUP_TRITS] = {0}, last_out[PACK_GROUP_BYTES];
        memcpy(last_in, in, (size_t)n);
        pack_group(step, last_in, last_out);
        memcpy(out, last_out, (size_t)((n + 4) / 5));
    }
}
