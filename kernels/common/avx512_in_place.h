// A tile, in any lanes, of a format whose bytes need no rewriting. Where sums are wide, a field
// stays where it lies: one AND isolates it, and its own sum is shifted down, exactly, at the end.
//
// The including file defines CODE_DWORDS, FIELDS and column_of, as avx512_tiles.h describes them.
#pragma once

enum { CODE_BITS = 8 / FIELDS, FIELD_SHIFT = WIDE_SUMS ? CODE_BITS : 0 };

PB_INLINE ints recode(ints dwords) {
    return dwords;
}

PB_INLINE ints codes_of(ints dwords, int k) {
    const uint32_t lowest_fields = 0x01010101U * ((1U << CODE_BITS) - 1);
    if (WIDE_SUMS)
        return dwords & repeat_int((int32_t)(lowest_fields << CODE_BITS * k));
    return field(dwords, CODE_BITS * k, CODE_BITS);
}

#include "common/avx512_tiles.h"
