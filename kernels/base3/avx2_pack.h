// The AVX2 pack loop of base3 and fixed3. Each five trits are spread over eight bytes, weighted by
// vpmaddubsw, and summed by two more. The including file defines byte_of_number, on 16-bit lanes.
#pragma once

#include "common/avx2.h"

enum { GROUP_BYTES = 32, GROUP_TRITS = 160 };

// Ten trits of each half of the group. The last ten are loaded early, to stay inside it.
PB_INLINE __m256i weighted_pairs(const uint8_t *in, int piece) {
    const int early = piece == 7 ? 6 : 0;
    in += 10 * piece - early;
#define SOURCE(i) ((i) % 8 < 5 ? early + (i) % 16 / 8 * 5 + (i) % 8 : ZERO_BYTE)
#define WEIGHT(i) ((i) % 8 < 5 ? POWER_OF_3(4 - (i) % 8) : 0)
    const __m256i trits = load_halves(in, in + GROUP_TRITS / 2);
    return _mm256_maddubs_epi16(_mm256_shuffle_epi8(trits, BYTES(SOURCE)), BYTES(WEIGHT));
}

// No partial sum exceeds 242, so each fits a byte.
PB_INLINE __m256i add_neighbours(__m256i first, __m256i second) {
    return _mm256_maddubs_epi16(_mm256_packus_epi16(first, second), _mm256_set1_epi8(1));
}

PB_INLINE __m256i packed_words(const uint8_t *in, int piece) {
    return byte_of_number(add_neighbours(
        add_neighbours(weighted_pairs(in, piece), weighted_pairs(in, piece + 1)),
        add_neighbours(weighted_pairs(in, piece + 2), weighted_pairs(in, piece + 3))));
}

PB_INLINE void pack_group(const uint8_t *in, uint8_t *out) {
    _mm256_storeu_si256((void *)out, _mm256_packus_epi16(packed_words(in, 0), packed_words(in, 4)));
}

static void pack(const void *trits, void *packed, int64_t n) {
    const uint8_t *in = trits;
    uint8_t *out = packed;
    for (; n >= GROUP_TRITS; n -= GROUP_TRITS, in += GROUP_TRITS, out += GROUP_BYTES) {
        prefetch_ahead(in, GROUP_TRITS);
        pack_group(in, out);
    }
    if (n > 0) {
        uint8_t last_in[GROUP_TRITS] = {0}, last_out[GROUP_BYTES];
        memcpy(last_in, in, (size_t)n);
        pack_group(last_in, last_out);
        memcpy(out, last_out, pb_packed_bytes(&PB_THIS_FORMAT, n));
    }
}
PB_EXPORT(pack);
