// Table lookup, four weights at a time. A nibble is one of 16 patterns of four signs, and a table
// holds the dot product of four activations with each. The repack gives each of 32 rows a byte
// lane, so that one lookup serves them all. An entry is at most 4 x 127 in size, so its ten bits
// hold it exactly.
#include "loops/avx2_lookup.h"
#include "q1_0/block.h"
#include "q8_0/block.h"

// A set bit is the weight 1, and a clear one -1. The table wants each weight plus 1.
#define CODE(pattern, k) (((pattern) >> (k)&1) * 2)
#define CODES(pattern)                                                                             \
    { CODE(pattern, 0), CODE(pattern, 1), CODE(pattern, 2), CODE(pattern, 3) }
static const uint8_t pattern_codes[16][4] = {PB_TABLE_16(CODES, 0)};

// A block meets four blocks of activations, each in eight lookups.
PB_INLINE void add_lookups(__m256 sums[4], CodeCursor codes, const SumTable *tables,
                           const void *activations) {
    const block_q8_0 *y = activations;
    PB_UNROLL
    for (int piece = 0; piece < 4; piece++)
        add_nibble_lookups(sums, &codes, tables + 8 * piece, 8, &y[piece].d);
}

// Rows that fill no tile stay as stored, and go to avx2_flip.c.
pb_gemv_fn PB_SIBLING(gemv, flip);

static const Avx2LookupSteps steps = {
    .block = AVX2_BLOCK_SHAPE(block_q1_0, 128),
    .activations = AVX2_BLOCK_SHAPE(block_q8_0, 32),
    .pattern_weights = 4,
    .pattern_codes = pattern_codes,
    .place_codes = place_bytes_in_lane,
    .add_lookups = add_lookups,
    .stored_gemv = PB_SIBLING(gemv, flip),
};

static void repack(int64_t n, int64_t rows, const void *x, void *repacked) {
    repack_for_lookups(&steps, n, rows, x, repacked);
}

static void gemv(int64_t n, int64_t rows, float *s, const void *x, const void *y) {
    gemv_by_lookups(&steps, n, rows, s, x, y);
}
PB_EXPORT_REPACKED_GEMV(.tile_rows = LOOKUP_TILE_ROWS);
