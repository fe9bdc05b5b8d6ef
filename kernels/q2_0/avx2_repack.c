// Table lookup, two weights at a time. A nibble is one of 16 patterns of two codes, and a table
// holds the dot product of two activations with each. The repack gives each of 32 rows a byte lane,
// so that one lookup serves them all. An entry is at most 2 x 2 x 127 in size, so its ten bits hold
// it exactly.
#include "loops/avx2_lookup.h"
#include "q2_0/block.h"
#include "q8_0/block.h"

#define CODES(pattern)                                                                             \
    { (pattern) % 4, (pattern) / 4 }
static const uint8_t pattern_codes[16][4] = {PB_TABLE_16(CODES, 0)};

// A block meets two blocks of activations, each in 16 lookups.
PB_INLINE void add_lookups(__m256 sums[4], CodeCursor codes, const SumTable *tables,
                           const void *activations) {
    const block_q8_0 *y = activations;
    PB_UNROLL
    for (int piece = 0; piece < 2; piece++)
        add_nibble_lookups(sums, &codes, tables + 16 * piece, 16, &y[piece].d);
}

// Rows that fill no tile stay as stored, and go to avx2_shift.c.
pb_gemv_fn PB_SIBLING(gemv, shift);

static const Avx2LookupSteps steps = {
    .block = AVX2_BLOCK_SHAPE(block_q2_0, 64),
    .activations = AVX2_BLOCK_SHAPE(block_q8_0, 32),
    .pattern_weights = 2,
    .pattern_codes = pattern_codes,
    .place_codes = place_bytes_in_lane,
    .add_lookups = add_lookups,
    .stored_gemv = PB_SIBLING(gemv, shift),
};

static void repack(int64_t n, int64_t rows, const void *x, void *repacked) {
    repack_for_lookups(&steps, n, rows, x, repacked);
}

static void gemv(int64_t n, int64_t rows, float *s, const void *x, const void *y) {
    gemv_by_lookups(&steps, n, rows, s, x, y);
}
PB_EXPORT_REPACKED_GEMV(.tile_rows = LOOKUP_TILE_ROWS);
