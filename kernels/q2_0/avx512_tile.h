// A tile of a format whose codes lie in order, FIELDS to a byte. vpdpbusd wants four consecutive
// weights in the four bytes of a dword, so the repack transposes each dword: weight 4 k + m moves
// to field k of byte m.
#pragma once

enum { CODE_DWORDS = 4, FIELD_SHIFT = 0, CODE_BITS = 8 / FIELDS };

PB_INLINE __m512i recode(__m512i dwords) {
    u32x16 transposed = {0};
    PB_UNROLL
    for (int i = 0; i < 4 * FIELDS; i++) {
        const u32x16 code = (u32x16)dwords >> CODE_BITS * i & ((1 << CODE_BITS) - 1);
        transposed |= code << (i % 4 * 8 + i / 4 * CODE_BITS);
    }
    return (__m512i)transposed;
}

PB_INLINE int column_of(int dword, int k) {
    return 4 * (FIELDS * dword + k);
}

#include "common/avx512_tiles.h"
