// How Skylake-X multiplies, in the terms of avx512_lanes.h: vpmaddubsw into 16-bit sums, widened
// when they close. A sum of n vectors of codes up to c is safe while 2 x 127 n c < 2^15: 8 vectors
// of nibbles, or 43 of 2-bit codes.
#pragma once

#include "common/avx512_vectors.h"

PB_INLINE ints fields_by_half(ints bytes, int low_first, int high_first, int width) {
#define SHIFT(i) ((i) < 8 ? low_first : high_first)
    return _mm512_srlv_epi32(bytes, DWORDS(SHIFT)) & _mm512_set1_epi8((char)((1 << width) - 1));
#undef SHIFT
}

PB_INLINE ints field(ints bytes, int first, int width) {
    return (ints)((u32x16)bytes >> first) & _mm512_set1_epi8((char)((1 << width) - 1));
}

enum { WIDE_SUMS = false };

PB_INLINE ints open_sums(ints start) {
    (void)start;
    return _mm512_setzero_si512();
}

PB_INLINE ints add_products(ints sums, ints codes, ints activations) {
    sums = _mm512_add_epi16(sums, _mm512_maddubs_epi16(codes, activations));
    __asm__("" : "+v"(sums)); // or the compiler regroups the additions, and spills the products
    return sums;
}

PB_INLINE ints close_sums(ints sums, ints start) {
    return _mm512_add_epi32(_mm512_madd_epi16(sums, _mm512_set1_epi16(1)), start);
}
