// One trit in each 16-bit lane, with two multiplies. The including file defines TO_FRACTION, which
// makes a byte a fraction of 2^16. Times 3^k, that wraps round to drop the first k trits, and the
// high half of 3 times the rest is trit k. Bytes are spread first, so trits come out in order.
#pragma once

#include "base3/avx2_unpack.h"

// vpackuswb takes eight words from each operand in turn, lane by lane.
PB_INLINE __m256i trit_words(__m256i bytes, int phase, int operand) {
#define TRIT(word) (32 * phase + (word) / 8 * 16 + 8 * operand + (word) % 8)
#define SOURCE(i) ((i) % 2 ? ZERO_BYTE : TRIT((i) / 2) / 5 - PHASE_START(phase))
#define MULTIPLIER(word) (TO_FRACTION * POWER_OF_3(TRIT(word) % 5))
    const __m256i fractions =
        multiply_words(shuffle_loaded(bytes, BYTES(SOURCE)), WORDS(MULTIPLIER));
    return _mm256_mulhi_epu16(fractions, _mm256_set1_epi16(3));
#undef TRIT
#undef SOURCE
#undef MULTIPLIER
}

PB_INLINE __m256i trit_vector(const uint8_t *in, int phase) {
    const __m256i bytes = repeat_8(in + PHASE_START(phase));
    return _mm256_packus_epi16(trit_words(bytes, phase, 0), trit_words(bytes, phase, 1));
}
