// Steps for weights that decode to unsigned codes: (code - BIAS) . y = code . y - BIAS . y. The
// last term starts each integer sum, so the bias is gone before anything is rounded.
//
// The including file has chosen its lanes, and defines Block, BLOCK_WEIGHTS, BIAS, and
//   Quad load_codes(const Block *x, int n)
#pragma once

#include "q8_0/avx512_quad.h"

typedef struct {
    Quad quad;
    __m512i start;
} Activations;

PB_INLINE __m512i sum_quad(__m512i start, __m512i low, __m512i high, const Quad *y) {
    const __m512i sums = add_products(add_products(open_sums(start), low, y->low), high, y->high);
    return close_sums(sums, start);
}

PB_INLINE Activations load_activations(const block_q8_0 *y, int n) {
    const __m512i zero = _mm512_setzero_si512(), bias = _mm512_set1_epi8((char)BIAS);
    const Quad quad = load_q8_quad(y, n);
    return (Activations){quad, _mm512_sub_epi32(zero, sum_quad(zero, bias, bias, &quad))};
}

PB_INLINE __m512 add_step(__m512 total, const Block *x, const Activations *y, int n) {
    const Quad codes = load_codes(x, n);
    return add_scaled(total, sum_quad(y->start, codes.low, codes.high, &y->quad),
                      codes.scales * y->quad.scales);
}

#include "common/avx512_rows.h"
