// tq1_0's step: split all 52 bytes into 2-bit fields at once, then deal them out in weight order.
#pragma once

#include "common/avx512_lanes.h"
#include "fixed3/avx512_encoding.h"
#include "q8_K/avx512_activations.h"
#include "tq1_0/block.h"

#include "base3/avx512_trits.h"

typedef block_tq1_0 Block;

// Four weights from a multiple of four are the same trit of the four bytes of one dword.
PB_INLINE int dword_of(int weight) {
    return weight < 160 ? weight % 32 / 4 : weight < 240 ? 8 + weight % 16 / 4 : 12;
}

PB_INLINE int trit_of(int weight) {
    return weight < 160 ? weight / 32 : weight < 240 ? (weight - 160) / 16 : (weight - 240) / 4;
}

// The codes of the 64 weights from `first`.
PB_INLINE __m512i deal_codes(Trits trits, int first) {
#define SOURCE(i) (dword_of(first + 4 * (i)) + (trit_of(first + 4 * (i)) ? 16 : 0))
#define MATRIX(i) field_matrix(trit_shift(trit_of(first + 8 * (i))), 2)
#define OWN_FIELD(i) (0x03030303U << trit_shift(trit_of(first + 4 * (i))))
    const __m512i fields = _mm512_permutex2var_epi32(trits.first, DWORDS(SOURCE), trits.rest);
    // A matrix serves a whole qword, but in qh the trit changes with every dword.
    return first < 192 ? transform_bits(fields, QWORDS(MATRIX))
                       : lower_lone_field(fields & DWORDS(OWN_FIELD));
}

PB_INLINE __m512 add_step(__m512 total, const block_tq1_0 *x, const Activations *y, int n) {
    (void)n;
    const Trits trits = split_trits(_mm512_maskz_loadu_epi32(0x1fff, x));
    const __m512i codes[4] = {deal_codes(trits, 0), deal_codes(trits, 64), deal_codes(trits, 128),
                              deal_codes(trits, 192)};
    return add_block(total, codes, x + 1, y);
}

#include "common/avx512_rows.h"
