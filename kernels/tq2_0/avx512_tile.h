// tq2_0 in a tile, in any lanes: its bytes need no rewriting. Where sums are wide, a field
// stays where it lies: one AND isolates it, and its own sum is shifted down, exactly, at the end.
#pragma once

enum { CODE_DWORDS = 16, FIELDS = 4, FIELD_SHIFT = WIDE_SUMS ? 2 : 0 };

PB_INLINE ints recode(ints dwords) {
    return dwords;
}

PB_INLINE ints codes_of(ints dwords, int k) {
    if (WIDE_SUMS)
        return dwords & repeat_int((int32_t)(0x03030303U << 2 * k));
    return field(dwords, 2 * k, 2);
}

PB_INLINE int column_of(int dword, int k) {
    return 128 * (dword / 8) + 32 * k + 4 * (dword % 8);
}

#include "common/avx512_tiles.h"
