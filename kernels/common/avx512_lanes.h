// How the main tier multiplies: GFNI extracts a field, and vpdpbusd adds four products of an
// unsigned code and a signed activation to each 32-bit lane. It cannot saturate.
//
// The dot and gemv loops are written in these terms, and each tier has a header like this one.
#pragma once

#include "common/avx512_bytes.h"
#include "common/avx512_vectors.h"

// (byte >> first) & (2^width - 1), where each 256-bit half has its own `first`.
PB_INLINE ints fields_by_half(ints bytes, int low_first, int high_first, int width) {
#define MATRIX(i) field_matrix((i) < 4 ? low_first : high_first, width)
    return transform_bits(bytes, QWORDS(MATRIX));
#undef MATRIX
}

PB_INLINE ints field(ints bytes, int first, int width) {
    if (first == 0) // an AND has more ports to run on
        return bytes & _mm512_set1_epi8((char)((1 << width) - 1));
    return fields_by_half(bytes, first, first, width);
}

// Whether sums have room for a field that is masked where it lies.
enum { WIDE_SUMS = true };

// close_sums(add_products(... open_sums(start) ...), start) is `start` plus the products.
PB_INLINE ints open_sums(ints start) {
    return start;
}

PB_INLINE ints add_products(ints sums, ints codes, ints activations) {
    return _mm512_dpbusd_epi32(sums, codes, activations);
}

PB_INLINE ints close_sums(ints sums, ints start) {
    (void)start;
    return sums;
}
