// Dequant by prefixes. The high half of byte x 256 x 3^k is the number p(k) that the first k trits
// spell, so trit k is p(k+1) - 3 p(k). Modulo 4 that is p(k+1) + p(k), and vpermilps, which picks
// the scaled value, reads only two bits: a multiply, an add and a lookup for eight weights.
#include "tq1_0/avx2_steps.h"

PB_INLINE __m256i prefix(__m256i bytes, __m256i powers) {
    return _mm256_mulhi_epu16(bytes, _mm256_slli_epi32(powers, 8));
}

PB_INLINE void store_trits(float *y, __m256 scaled, __m256i before, __m256i after) {
    _mm256_storeu_ps(y, _mm256_permutevar_ps(scaled, _mm256_add_epi32(before, after)));
}

PB_INLINE void dequant_run(const uint8_t *qs, int vectors, __m256 scaled, float *y) {
    __m256i bytes[4], before[4];
    PB_UNROLL
    for (int j = 0; j < 4; j++) {
        bytes[j] = widen_8(qs + 8 * (j % vectors));
        before[j] = _mm256_setzero_si256();
    }
    PB_UNROLL
    for (int k = 0; k < 5; k++) {
        PB_UNROLL
        for (int j = 0; j < 4; j++) {
            if (j >= vectors)
                continue;
            const __m256i after = prefix(bytes[j], _mm256_set1_epi32(POWER_OF_3(k + 1)));
            store_trits(y + 8 * (vectors * k + j), scaled, before[j], after);
            before[j] = after;
        }
    }
}

static void dequant(const void *blocks, float *y, int64_t n) {
    const Block *x = blocks;
    for (const Block *end = x + n / 256; x < end; x++, y += 256) {
        const __m256 scaled = scaled_codes(x->d);
        dequant_run(x->qs, 4, scaled, y);
        dequant_run(x->qs + 32, 2, scaled, y + 160);
#define OWN_BYTE(i) ((i) % 4 ? ZERO_BYTE : (i) % 16 / 4)
        const __m256i qh = _mm256_shuffle_epi8(repeat_4(x->qh), BYTES(OWN_BYTE));
        PB_UNROLL
        for (int k = 0; k < 4; k += 2) {
#define BEFORE(lane) POWER_OF_3(k + (lane) / 4)
#define AFTER(lane) POWER_OF_3(k + (lane) / 4 + 1)
            store_trits(y + 240 + 4 * k, scaled, prefix(qh, DWORDS(BEFORE)),
                        prefix(qh, DWORDS(AFTER)));
        }
    }
}
PB_EXPORT(dequant);
EXPORT_DOT_AND_GEMV();
