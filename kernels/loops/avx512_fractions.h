// The walk over the 320 trits of a vector of fixed-point fractions. Trit k of a 16-bit fraction f
// is the high half of 3 (3^k f mod 2^16), so no trit waits for another. The format's step does the
// multiply by 3^k, and this does the multiply by 3.
#pragma once

#include "common/avx512.h"

// Word i of the result is 3^k f mod 2^16, where trit `first` + 2 i of the vector is trit k of f.
typedef __m512i avx512_fraction_step(__m512i packed, int first);

// Stores the first `n` trits, or all 320. A word serves two output bytes, the even one and the odd.
PB_INLINE void store_fraction_trits(avx512_fraction_step *step, __m512i packed, uint8_t *out,
                                    int64_t n) {
    PB_UNROLL
    for (int v = 0; v < 5; v++) {
        // Times 3 x 256, an odd trit lands in the high byte, above a remainder.
        const __m512i even = _mm512_mulhi_epu16(step(packed, 64 * v), _mm512_set1_epi16(3));
        const __m512i odd =
            _mm512_mulhi_epu16(step(packed, 64 * v + 1), _mm512_set1_epi16(3 * 256));
        store_within(out, 64 * v, n, even | (odd & _mm512_set1_epi16(0x300)));
    }
}
