// Unpacks fixed-point fractions of FRACTION_BYTES bytes, which the including file defines. Trit k
// of a 16-bit fraction f is the high half of 3 (3^k f mod 2^16), so no trit waits for another: each
// output byte fetches its fraction and multiplies twice. An 8-bit fraction is the top of a word.
#pragma once

#include "base3/avx512_stream.h"

// Word i becomes what is left of its fraction when trit `first` + 2 i is next.
PB_INLINE __m512i fractions_before(__m512i packed, int first) {
    enum { TRITS = 5 * FRACTION_BYTES };
#define TRIT(word) (first + 2 * (word))
#define SOURCE(i) (TRIT((i) / 2) / TRITS * FRACTION_BYTES + (i) % FRACTION_BYTES)
#define POWER(i) (power_of_3(TRIT(i) % TRITS) << (16 - 8 * FRACTION_BYTES))
    return _mm512_mullo_epi16(_mm512_permutexvar_epi8(BYTES(SOURCE), packed), WORDS(POWER));
}

PB_INLINE void unpack_step(const uint8_t *in, uint8_t *out, int64_t n) {
    const int64_t fractions = (n + 5 * FRACTION_BYTES - 1) / (5 * FRACTION_BYTES);
    const __m512i packed = load_within(in, 0, fractions * FRACTION_BYTES);
    PB_UNROLL
    for (int v = 0; v < 5; v++) {
        // Times 3 x 256, an odd trit lands in the high byte, above a remainder.
        const __m512i even =
            _mm512_mulhi_epu16(fractions_before(packed, 64 * v), _mm512_set1_epi16(3));
        const __m512i odd =
            _mm512_mulhi_epu16(fractions_before(packed, 64 * v + 1), _mm512_set1_epi16(3 * 256));
        store_within(out, 64 * v, n, even | (odd & _mm512_set1_epi16(0x300)));
    }
}

static void unpack(const void *in, void *out, int64_t n) {
    convert_stream(unpack_step, 0, in, STEP_BYTES, out, STEP_TRITS, n);
}
PB_EXPORT(unpack);
