// Table lookup, two weights at a time: see common/avx2_lookup.h. The repack puts the codes in
// order.
#include "tq2_0/avx2_steps.h"

typedef block_q8_K Activations;
enum { BLOCK_WEIGHTS = 256, LOOKUP_WEIGHTS = 2 };
#define CODE_IN_PATTERN(pattern, k) ((pattern) >> 2 * (k)&3)

#include "common/avx2_lookup.h"

static void repack_codes(const Block *x, int lane, uint8_t *codes) {
    for (int m = 0; m < CODE_BYTES; m++) {
        uint32_t four;
        memcpy(&four, x->qs + m / 32 * 32 + m % 8 * 4, sizeof four);
        // The multiply gathers the same field of four bytes into the top byte.
        codes[TILE * m + lane] =
            (uint8_t)((four >> m % 32 / 8 * 2 & 0x03030303) * 0x01041040 >> 24);
    }
}

// Half a block is as much as 16 bits hold, since a weight can be 2.
PB_INLINE void add_lookups(__m256 sums[4], Codes codes, const Table *tables, const Activations *y) {
#pragma GCC unroll 1
    for (int half = 0; half < 2; half++, tables += LOOKUPS / 2) {
        Tally tally = tally_for(LOOKUPS / 2);
        look_up_nibbles(&tally, tables, &codes, LOOKUPS / 2);
        add_tally(sums, &tally, _mm256_set1_ps(y->d));
    }
}
