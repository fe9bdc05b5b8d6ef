// Multiply-shift, two trits at a time: the high half of a fraction times 9 is 3 t(k) + t(k+1), and
// vpermps looks that up in two tables of scaled weights, one for each trit.
#include "common/avx512.h"
#include "tq1_0/block.h"

PB_ALSO_BUILD_FOR(avx512bw);

#define FIRST(pair) ((pair) / 3 - 1)
#define SECOND(pair) ((pair) % 3 - 1)

// Trits k and k + 1 of fractions that fill the low word of each dword, given 3^k.
PB_INLINE __m512i pairs_at(__m512i fractions, __m512i powers) {
    return _mm512_mulhi_epu16(_mm512_mullo_epi16(fractions, powers), _mm512_set1_epi16(9));
}

// Trit k of each of 16 bytes goes to y[stride k].
PB_INLINE void dequant_16_bytes(const uint8_t *qs, const __m512 tables[2], float *y, int stride) {
    const __m512i fractions = spread_bytes(qs, 1);
    PB_UNROLL
    for (int k = 0; k < 5; k++) {
        const __m512i pairs = pairs_at(fractions, _mm512_set1_epi16((short)power_of_3(k - k % 2)));
        _mm512_storeu_ps(y + stride * k, _mm512_permutexvar_ps(pairs, tables[k % 2]));
    }
}

static void dequant(const void *restrict blocks, float *restrict y, int64_t n) {
    for (const block_tq1_0 *x = blocks; n > 0; n -= 256, x++, y += 256) {
        const __m512 d = repeat_half(x->d), tables[2] = {FLOATS(FIRST) * d, FLOATS(SECOND) * d};
        dequant_16_bytes(x->qs, tables, y, 32);
        dequant_16_bytes(x->qs + 16, tables, y + 16, 32);
        dequant_16_bytes(x->qs + 32, tables, y + 160, 16);
#define QH_BYTE(i) ((i) % 4 == 1 ? (i) / 4 % 4 : 0x80)
#define QH_POWER(i) power_of_3((i) / 4)
        const __m512i qh = _mm512_shuffle_epi8(repeat_4_bytes(x->qh), BYTES(QH_BYTE));
        _mm512_storeu_ps(y + 240, _mm512_permutexvar_ps(pairs_at(qh, DWORDS(QH_POWER)), tables[0]));
    }
}
PB_EXPORT(dequant);
