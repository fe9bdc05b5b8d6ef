// Bias-subtract. Dequant widens eight bytes, masks or shifts each nibble down, and subtracts 8. Dot
// does not subtract from the nibbles at all: see avx2_steps.h.
#include "q4_0/avx2_steps.h"

enum { WIDEN_FACTOR = 1 };

PB_INLINE void widen(const Block *x, __m256i dwords[4]) {
    PB_UNROLL
    for (int half = 0; half < 2; half++) {
        const __m256i bytes = widen_8(x->qs + 8 * half), eight = _mm256_set1_epi32(8);
        dwords[half] = _mm256_sub_epi32(mask_bytes(bytes, 0x0f), eight);
        dwords[half + 2] = _mm256_sub_epi32(_mm256_srli_epi32(bytes, 4), eight);
    }
}

#include "q8_0/avx2_dequant.h"

EXPORT_DOT_AND_GEMV();
