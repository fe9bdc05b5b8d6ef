// Functions of each byte of a vector, by VBMI and GFNI.
#pragma once

#include "common/avx512.h"

// vpermi2b looks up seven bits; the eighth chooses between two of them.
PB_INLINE __m512i look_up_bytes(const uint8_t table[256], __m512i bytes) {
    const __m512i low =
        _mm512_permutex2var_epi8(_mm512_loadu_si512(table), bytes, _mm512_loadu_si512(table + 64));
    const __m512i high = _mm512_permutex2var_epi8(_mm512_loadu_si512(table + 128), bytes,
                                                  _mm512_loadu_si512(table + 192));
    return _mm512_mask_blend_epi8(_mm512_movepi8_mask(bytes), low, high);
}

// gf2p8affineqb multiplies each byte by the bit matrix in its qword: bit i of the result is the
// parity of the bits that byte 7 - i of the matrix selects.
PB_INLINE __m512i transform_bits(__m512i bytes, __m512i matrices) {
    return _mm512_gf2p8affine_epi64_epi8(bytes, matrices, 0);
}

// The matrix of (byte >> first) & (2^width - 1): a shift and a mask in one instruction.
PB_INLINE uint64_t field_matrix(int first, int width) {
    return (0x0102040810204080ULL & ~0ULL << 8 * (8 - width)) << first;
}

// Moves the only nonzero 2-bit field of each byte to the bottom, wherever it lies: the parity of
// the even bits, and that of the odd ones.
PB_INLINE __m512i lower_lone_field(__m512i bytes) {
    return transform_bits(bytes, _mm512_set1_epi64(0x55aaLL << 48));
}
