// A matmul that decodes each trit once for a strip of columns. The repack lists the vectors of
// weights in the order that the loop takes them, and packs every five into one vector of fractions.
//
// Let x(0) be a byte minus 128, and x(k+1) = 3 x(k), wrapped to a signed byte. What wraps away is
// the weight: 256 w(k) = 3 x(k) - x(k+1). So half of x(k) - x(k+1) is 128 w(k) - x(k), and half of
// that plus x(k) is 64 w(k). Both halvings are exact, and 16 weights cost three instructions.
#include "fixed3/block.h"
#include "loops/neondot_tiles.h"
#include "tq1_0/block.h"

PB_ALSO_BUILD_FOR(neoni8mm_repack);

// A pair of quads has 128 vectors of weights in a block. A run of 80 columns has 40 of them.
enum { PAIR_VECTORS = 26, RUN_WEIGHTS = 80, RUN_VECTORS = 8 };
_Static_assert(16 * PAIR_VECTORS == 8 * (sizeof(block_tq1_0) - 2), "the size is unchanged");

static void repack_block(const uint8_t *x, size_t row_bytes, neondot_tile_block *tile) {
    static const uint8_t trit_values[5] = {81, 27, 9, 3, 1};
    uint8_t numbers[NEONDOT_QUADS / 2 * PAIR_VECTORS][16] = {0};
    for (int row = 0; row < NEONDOT_TILE_ROWS; row++, x += row_bytes) {
        uint8_t trits[256];
        for (unsigned m = 0; m < offsetof(block_tq1_0, d); m++) {
            uint8_t fraction = x[m];
            for (unsigned k = 0; k < TQ1_0_TRITS_IN_BYTE(m); k++)
                trits[TQ1_0_WEIGHT_OF_TRIT(m, k)] = next_trit(&fraction);
        }
        tile->d[row] = ((const block_tq1_0 *)x)->d;
        for (int j = 0; j < 256; j++) {
            const int i = 2 * place_of_weight(row, j) + row / 4 % 2;
            numbers[row / 8 * PAIR_VECTORS + i / 5][byte_of_weight(row, j)] +=
                (uint8_t)(trits[j] * trit_values[i % 5]);
        }
    }
    for (int v = 0; v < NEONDOT_QUADS / 2 * PAIR_VECTORS; v++)
        for (int j = 0; j < 16; j++)
            tile->vectors[v][j] = fixed3_from_number(numbers[v][j]) ^ 0x80;
}

PB_INLINE int8x16_t next_weights(uint8x16_t *fractions, const neondot_tile_block *x, int pair,
                                 int run, int i) {
    if (i % 5 == 0)
        *fractions = vld1q_u8(x->vectors[pair * PAIR_VECTORS + run * RUN_VECTORS + i / 5]);
    const int8x16_t before = as_signed(*fractions);
    // Written out, because compilers turn a multiply by a constant into longer sequences.
    __asm__("mul %0.16b, %1.16b, %2.16b" : "=w"(*fractions) : "w"(before), "w"(vdupq_n_u8(3)));
    return vhaddq_s8(vhsubq_s8(before, as_signed(*fractions)), before);
}

static const neondot_own_codes codes = {
    .block_bytes = sizeof(block_tq1_0),
    .repack_block = repack_block,
    .run_weights = RUN_WEIGHTS,
    .next_weights = next_weights,
    .factor = 64,
};

// The rows that fill no tile stay as stored, and go to this gemv.
pb_gemv_fn pb_tq1_0_gemv_neondot_lut;

static const neondot_tile_steps steps = {
    .block_weights = 256,
    .own_codes = &codes,
    .activations = &q8_K_layout,
    .stored_gemv = pb_tq1_0_gemv_neondot_lut,
};

static void repack(int64_t n, int64_t rows, const void *stored, void *repacked) {
    neondot_repack(&steps, n, rows, stored, repacked);
}
PB_EXPORT_REPACK();

static void matmul(int64_t n, int64_t rows, int64_t columns, float *s, int64_t stride,
                   const void *x, const float *y, void *scratch) {
    neondot_matmul(&steps, pb_q8_K_quantize_neon_round, NULL, n, rows, columns, s, stride, x, y,
                   scratch);
}
PB_EXPORT_REPACKED(matmul, .tile_rows = NEONDOT_TILE_ROWS);
