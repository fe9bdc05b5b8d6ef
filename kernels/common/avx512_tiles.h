// A gemv on transposed tiles. Each 32-bit lane of a vector belongs to one row, so four activations
// are broadcast to all of them, nothing is summed across lanes, and one instruction converts a
// vector of scales. Rows past the last whole tile stay as stored.
//
// The including file has included avx512_rows.h, and defines BIAS and:
//   CODE_DWORDS, FIELDS           the dwords of codes in a block, and the codes in a byte
//   FIELD_SHIFT                   0, or codes_of leaves field k shifted up by k times this
//   ints recode(ints dwords)      how the repack rewrites them
//   ints codes_of(ints dwords, int k)      field k of each rewritten byte, as weight + BIAS
//   int column_of(int dword, int k)        the first of the four weights that those are, or -1
#pragma once

#include <stddef.h>

enum {
    GROUPS = 2, // vectors of rows that share each broadcast
    TILE_ROWS = GROUPS * LANES,
    PARTS = BLOCK_WEIGHTS / ACTIVATION_WEIGHTS, // activation blocks to a block of weights
    PART_DWORDS = CODE_DWORDS / PARTS,
    // Independent sums to a group, to cover the multiplier's latency. Short ones also overlap with
    // those of the next part.
    CHAINS = ACTIVATION_WEIGHTS > 32 ? 4 : 2,
    CHUNK_BLOCKS = 16384 / BLOCK_WEIGHTS,
    PREFETCH_BYTES = 4096,
};

// One block of each row of a tile. Its size is a whole number of vectors.
typedef struct {
    uint16_t d[TILE_ROWS];
    uint8_t codes[CODE_DWORDS][TILE_ROWS][4];
} TileBlock;
_Static_assert(sizeof(TileBlock) == TILE_ROWS * sizeof(Block), "a repack keeps the size");
_Static_assert(FIELD_SHIFT == 0 || (int)FIELDS == CHAINS, "a shifted field needs its own sum");
_Static_assert(PB_TILE_ROWS % TILE_ROWS == 0, "threads split at whole tiles");

PB_INLINE void repack_block(const Block *x, int64_t stride, TileBlock *tile) {
    for (int r = 0; r < TILE_ROWS; r++, x += stride) {
        tile->d[r] = x->d;
        for (int j = 0; j < CODE_DWORDS; j++)
            memcpy(tile->codes[j][r], (const char *)x + offsetof(Block, qs) + 4 * j, 4);
    }
    for (int j = 0; j < CODE_DWORDS; j++) {
        for (int r = 0; r < TILE_ROWS; r += LANES) {
            const ints recoded = recode(load_ints(tile->codes[j][r]));
            memcpy(&tile->codes[j][r], &recoded, sizeof recoded);
        }
    }
}

static void repack(int64_t n, int64_t rows, const void *stored, void *repacked) {
    const int64_t stride = n / BLOCK_WEIGHTS, tiled_rows = rows - rows % TILE_ROWS;
    const Block *x = stored;
    TileBlock *tile = repacked;
    for (int64_t r = 0; r < tiled_rows; r += TILE_ROWS)
        for (int64_t i = 0; i < stride; i++)
            repack_block(x + r * stride + i, stride, tile++);
    if (rows > tiled_rows && stride)
        memcpy(tile, x + tiled_rows * stride, (size_t)((rows - tiled_rows) * stride) * sizeof *x);
}

// What every row needs of an activation block besides its bytes.
typedef struct {
    int32_t start; // cancels the codes' bias
    float scale;
} Summary;

// The integer dot products of one activation block with each row.
PB_INLINE void sum_part(const TileBlock *x, int part, const ActivationBlock *y, int32_t start,
                        ints sums[GROUPS]) {
    ints starts[CHAINS] = {repeat_int(start)}, chains[GROUPS][CHAINS];
    PB_UNROLL
    for (int c = 0; c < GROUPS * CHAINS; c++)
        chains[c / CHAINS][c % CHAINS] = open_sums(starts[c % CHAINS]);
    PB_UNROLL
    for (int j = 0; j < PART_DWORDS; j++) {
        const int dword = part * PART_DWORDS + j;
        PB_UNROLL
        for (int g = 0; g < GROUPS; g++) {
            const uint8_t *from = x->codes[dword][g * LANES];
            ints packed = load_ints(from);
            __asm__("" : "+v"(packed)); // one load, not one for each field
            if (4 * LANES * g % CACHE_LINE == 0)
                prefetch(from, PREFETCH_BYTES);
            PB_UNROLL
            for (int k = 0; k < FIELDS; k++) {
                if (column_of(dword, k) < 0)
                    continue;
                int32_t four;
                memcpy(&four, y->qs + column_of(dword, k) % ACTIVATION_WEIGHTS, sizeof four);
                ints *chain = &chains[g][(j * FIELDS + k) % CHAINS];
                *chain = add_products(*chain, codes_of(packed, k), repeat_int(four));
                __asm__ volatile("" : "+v"(*chain)); // keeps this order, which needs no spills
            }
        }
    }
    PB_UNROLL
    for (int g = 0; g < GROUPS; g++) {
        sums[g] = close_sums(chains[g][0], starts[0]);
        PB_UNROLL
        for (int c = 1; c < CHAINS; c++)
            sums[g] =
                add_ints(sums[g], shift_down(close_sums(chains[g][c], starts[c]), c * FIELD_SHIFT));
    }
}

// Adds the products of `blocks` blocks to s.
PB_INLINE void multiply_tile(int64_t blocks, float *s, const TileBlock *x, const ActivationBlock *y,
                             const Summary *summary) {
    floats totals[GROUPS];
    PB_UNROLL
    for (int g = 0; g < GROUPS; g++)
        totals[g] = (floats)load_ints(s + g * LANES);
    for (; blocks; blocks--, x++) {
        prefetch(x->d, PREFETCH_BYTES);
        PB_UNROLL
        for (int part = 0; part < PARTS; part++, y++, summary++) {
            ints sums[GROUPS];
            sum_part(x, part, y, summary->start, sums);
            PB_UNROLL
            for (int g = 0; g < GROUPS; g++)
                totals[g] =
                    add_scaled(totals[g], sums[g], load_halves(x->d + g * LANES) * summary->scale);
        }
    }
    PB_UNROLL
    for (int g = 0; g < GROUPS; g++) {
        const floats total = totals[g];
        memcpy(s + g * LANES, &total, sizeof total);
    }
}

// Long rows go in chunks, so that their summaries fit on the stack.
static void gemv(int64_t n, int64_t rows, float *s, const void *x, const void *activations) {
    const int64_t stride = n / BLOCK_WEIGHTS, tiles = rows / TILE_ROWS;
    const int64_t tiled_rows = tiles * TILE_ROWS;
    for (int64_t r = 0; r < tiled_rows; r++)
        s[r] = 0;
    for (int64_t first = 0; tiles && first < stride; first += CHUNK_BLOCKS) {
        const int64_t blocks = stride - first < CHUNK_BLOCKS ? stride - first : CHUNK_BLOCKS;
        const ActivationBlock *y = (const ActivationBlock *)activations + first * PARTS;
        Summary summaries[CHUNK_BLOCKS * PARTS];
        for (int64_t i = 0; i < blocks * PARTS; i++)
            summaries[i] = (Summary){-BIAS * activation_sum(&y[i]), activation_scale(&y[i])};
        for (int64_t t = 0; t < tiles; t++)
            multiply_tile(blocks, s + t * TILE_ROWS, (const TileBlock *)x + t * stride + first, y,
                          summaries);
    }
    multiply_rows(n, rows - tiled_rows, s + tiled_rows, (const Block *)x + tiled_rows * stride,
                  activations);
}
PB_EXPORT_REPACKED_GEMV();
