// Lookups for the formats whose codes are in order and whose activations are q8_0: each nibble is a
// pattern as it stands, so the repack only transposes.
#pragma once

typedef block_q8_0 Activations;
enum { BLOCK_WEIGHTS = 32 * PIECES };

#include "common/avx2_lookup.h"

static void repack_codes(const Block *x, int lane, uint8_t *codes) {
    for (int m = 0; m < CODE_BYTES; m++)
        codes[TILE * m + lane] = x->qs[m];
}

PB_INLINE void add_lookups(__m256 sums[4], Codes codes, const Table *tables, const Activations *y) {
    enum { COUNT = 32 / LOOKUP_WEIGHTS };
    PB_UNROLL
    for (int piece = 0; piece < PIECES; piece++, tables += COUNT) {
        Tally tally = tally_for(COUNT);
        look_up_nibbles(&tally, tables, &codes, COUNT);
        add_tally(sums, &tally, repeat_half(y[piece].d));
    }
}
