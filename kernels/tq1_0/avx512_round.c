// The five weights of a byte lie in the same lane of five vectors, so each rounded vector is added
// at its place value. Starting from 11111 in base 3 adds the bias to every trit. One table lookup
// then turns all 52 numbers into fractions.
#include "common/avx512_bytes.h"
#include "common/avx512_quantize.h"
#include "fixed3/block.h"
#include "tq1_0/block.h"

PB_INLINE __m512i numbers_of_16(const float *x, int stride, __m512 r) {
    __m512i numbers = _mm512_set1_epi32(81 + 27 + 9 + 3 + 1);
    PB_UNROLL
    for (int k = 0; k < 5; k++)
        numbers = add_digits(numbers, round_scaled(x + stride * k, r), power_of_3(4 - k));
    return numbers;
}

// qh's four trits lie in the four quarters of one vector; every quarter gets their sum.
PB_INLINE __m512i numbers_of_qh(const float *x, __m512 r) {
#define PLACE(i) power_of_3(4 - (i) / 4)
    const __m512i terms = _mm512_dpwssd_epi32(DWORDS(PLACE), round_scaled(x, r), DWORDS(PLACE));
    const __m512i pairs = _mm512_add_epi32(terms, _mm512_shuffle_i32x4(terms, terms, 0x4e));
    return _mm512_add_epi32(pairs, _mm512_shuffle_i32x4(pairs, pairs, 0xb1));
}

static void quantize(const float *restrict x, void *restrict blocks, int64_t n) {
    static const _Alignas(64) uint8_t fractions[256] = {PB_TABLE_256((uint8_t)FIXED3_BYTE)};
    for (block_tq1_0 *y = blocks; n > 0; n -= 256, x += 256, y++) {
        const float d = largest_of_256(x);
        const __m512 r = _mm512_set1_ps(reciprocal_or_zero(d));
        const __m512i narrowed = _mm512_packus_epi16(
            _mm512_packus_epi32(numbers_of_16(x, 32, r), numbers_of_16(x + 16, 32, r)),
            _mm512_packus_epi32(numbers_of_16(x + 160, 16, r), numbers_of_qh(x + 240, r)));
        const __m512i numbers = _mm512_permutexvar_epi32(DWORDS(NARROWED_DWORD), narrowed);
        store_within(y, 0, offsetof(block_tq1_0, d), look_up_bytes(fractions, numbers));
        y->d = lone_half_from_float(d);
    }
}
PB_EXPORT(quantize);
