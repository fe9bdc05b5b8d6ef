// q4_0 in a tile, in any lanes: its bytes need no rewriting. Where sums are wide, a field
// stays where it lies: one AND isolates it, and its own sum is shifted down, exactly, at the end.
#pragma once

enum { CODE_DWORDS = 4, FIELDS = 2, FIELD_SHIFT = WIDE_SUMS ? 4 : 0 };

PB_INLINE ints recode(ints dwords) {
    return dwords;
}

PB_INLINE ints codes_of(ints dwords, int k) {
    if (WIDE_SUMS)
        return dwords & repeat_int((int32_t)(0x0f0f0f0fU << 4 * k));
    return field(dwords, 4 * k, 4);
}

PB_INLINE int column_of(int dword, int k) {
    return 16 * k + 4 * dword;
}

#include "common/avx512_tiles.h"
