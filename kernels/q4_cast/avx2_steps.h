#pragma once

#include "common/avx2.h"

enum { WIDEN_FACTOR = 1 << 28 };

// Each byte goes to the top of a dword, where a mask or a shift leaves one signed nibble.
PB_INLINE void widen_signed_nibbles(__m256i repeated_bytes, __m256i dwords[4]) {
    PB_UNROLL
    for (int half = 0; half < 2; half++) {
#define SOURCE(i) ((i) % 4 == 3 ? 8 * half + (i) / 4 : ZERO_BYTE)
        const __m256i bytes = _mm256_shuffle_epi8(repeated_bytes, BYTES(SOURCE));
#undef SOURCE
        dwords[half] = _mm256_slli_epi32(bytes, 4);
        dwords[half + 2] = mask_bytes(bytes, 0xf0);
    }
}
