// Tiles for blocks of 256 weights whose sub-blocks have integer scales, for any tier of
// common/lanes.h: the repack, the gemv and the matmul.
//
// Each 32-bit lane of a vector belongs to one row, and four activations are broadcast to all of
// them. A sub-block's sum is multiplied by its scale while it is still an integer, so that floats
// come in only once for each block.
//
// A tile holds the first block of all its rows, then the second, and so on:
//
//     uint16_t d[SUB_TILE_ROWS], dmin[SUB_TILE_ROWS];    // dmin only if there are minimums
//     uint32_t sub_scales[scale dwords][SUB_TILE_ROWS];
//     uint32_t codes[sub-blocks][dwords of a sub-block][SUB_TILE_ROWS];
//
// Rows past the last whole tile stay as stored.
#pragma once

#include "common/lanes.h"
#include "loops/panels.h"
#include "q8_K/block.h"

enum {
    SUB_TILE_GROUPS = 2, // vectors of rows that share each broadcast
    SUB_TILE_ROWS = SUB_TILE_GROUPS * LANES,
    SUB_MAX_DWORDS = 4, // of a sub-block's codes, or of a block's sub-block scales
    SUB_MAX_QUADS = 8,  // runs of four weights in a sub-block
    SUB_MINIMUM_PAIRS = 4,
    SUB_PREFETCH_BYTES = 8192,
};

typedef struct {
    int block_bytes, scale_offset; // as stored; dmin follows d
    int sub_weights;               // 16, or 32
    int scale_dwords, sub_dwords;  // in a tile
    int bias;                      // a code is its value plus this; 0 if there are minimums
    // Writes the dwords of one row of a tile block: its sub-block scales, and then its codes.
    void (*arrange)(const void *block, uint32_t *dwords);
    // Codes 4 q to 4 q + 3 of a sub-block.
    ints (*codes_of)(const ints dwords[SUB_MAX_DWORDS], int q);
    // A sub-block's scale, as a signed dword.
    ints (*scale_of)(const ints scale_dwords[SUB_MAX_DWORDS], int sub);
    // The minimums of sub-blocks 2 p and 2 p + 1, as words. NULL if there are none.
    ints (*minimums_of)(const ints scale_dwords[SUB_MAX_DWORDS], int p);
    pb_gemv_fn *stored_gemv; // takes the rows that fill no tile
} LanesSubTileSteps;

PB_INLINE int sub_tile_halves(const LanesSubTileSteps *steps) {
    return steps->minimums_of ? 2 : 1;
}

PB_INLINE int sub_tile_subs(const LanesSubTileSteps *steps) {
    return 256 / steps->sub_weights;
}

PB_INLINE ptrdiff_t sub_tile_dword_at(const LanesSubTileSteps *steps, ptrdiff_t dword,
                                      ptrdiff_t row) {
    return 2 * SUB_TILE_ROWS * sub_tile_halves(steps) + 4 * (SUB_TILE_ROWS * dword + row);
}

PB_INLINE void repack_sub_tile_row(const LanesSubTileSteps *steps, const char *block, char *tile,
                                   ptrdiff_t row) {
    uint32_t dwords[PB_MAX_BLOCK_BYTES / 4];
    for (ptrdiff_t h = 0; h < sub_tile_halves(steps); h++)
        memcpy(tile + 2 * (SUB_TILE_ROWS * h + row), block + steps->scale_offset + 2 * h, 2);
    steps->arrange(block, dwords);
    for (int j = 0; j < steps->scale_dwords + sub_tile_subs(steps) * steps->sub_dwords; j++)
        memcpy(tile + sub_tile_dword_at(steps, j, row), &dwords[j], 4);
}

PB_INLINE void sub_tiles_repack(const LanesSubTileSteps *steps, int64_t n, int64_t rows,
                                const char *x, char *tile) {
    const int64_t blocks = n / 256, row_bytes = blocks * steps->block_bytes;
    const int64_t tiled_rows = rows - rows % SUB_TILE_ROWS;
    for (int64_t first = 0; first < tiled_rows; first += SUB_TILE_ROWS)
        for (int64_t i = 0; i < blocks; i++, tile += SUB_TILE_ROWS * steps->block_bytes)
            for (int64_t r = 0; r < SUB_TILE_ROWS; r++)
                repack_sub_tile_row(steps, x + (first + r) * row_bytes + i * steps->block_bytes,
                                    tile, r);
    if (rows > tiled_rows && blocks)
        memcpy(tile, x + tiled_rows * row_bytes, (size_t)((rows - tiled_rows) * row_bytes));
}

// A block of activations, as both products want it.
typedef struct {
    float scale;
    int8_t values[256];
    // With minimums, each sub-block's sum, as a word. Without, where each sub-block's sum starts.
    int32_t summaries[];
} SubTileColumn;

enum { SUB_MAX_COLUMN_BYTES = sizeof(SubTileColumn) + sizeof(int32_t[PB_MAX_SUB_BLOCKS]) };

PB_INLINE int sub_tile_column_bytes(const LanesSubTileSteps *steps) {
    return (int)sizeof(SubTileColumn) +
           4 * (steps->minimums_of ? SUB_MINIMUM_PAIRS : sub_tile_subs(steps));
}

PB_INLINE void stage_sub_tile_column(const void *context, char *staged, const void *block) {
    const LanesSubTileSteps *steps = context;
    const block_q8_K *y = block;
    SubTileColumn *to = (void *)staged;
    to->scale = y->d;
    memcpy(to->values, y->qs, sizeof y->qs);
    if (steps->minimums_of) {
        _mm_storeu_si128((void *)to->summaries,
                         _mm_hadd_epi16(_mm_loadu_si128((const void *)y->sums),
                                        _mm_loadu_si128((const void *)(y->sums + 8))));
        return;
    }
    for (int sub = 0; sub < 16; sub++) {
        const __m128i values = _mm_loadu_si128((const void *)(y->qs + 16 * sub));
        to->summaries[sub] =
            WIDE_SUMS ? -steps->bias * y->sums[sub]
                      : running_start(_mm_maddubs_epi16(_mm_set1_epi8(1), values), steps->bias);
    }
}

PB_INLINE void load_sub_tile_dwords(const LanesSubTileSteps *steps, const char *x, int first,
                                    int count, int group, ints dwords[SUB_MAX_DWORDS]) {
    PB_UNROLL
    for (int j = 0; j < SUB_MAX_DWORDS; j++) {
        dwords[j] = repeat_int(0);
        if (j >= count)
            continue;
        dwords[j] = load_ints(x + sub_tile_dword_at(steps, first + j, group * LANES));
        __asm__("" : "+v"(dwords[j])); // one load, not one for each use
    }
}

PB_INLINE void load_sub_block_dwords(const LanesSubTileSteps *steps, const char *x, int sub,
                                     int group, ints dwords[SUB_MAX_DWORDS]) {
    load_sub_tile_dwords(steps, x, steps->scale_dwords + sub * steps->sub_dwords, steps->sub_dwords,
                         group, dwords);
}

// Without VNNI a sum is two words, and vpmaddwd scales them both.
PB_INLINE ints sub_tile_factor(const LanesSubTileSteps *steps,
                               const ints scale_dwords[SUB_MAX_DWORDS], int sub) {
#define LOW_WORD(i) ((i) % 16 / 4 * 4 + (i) % 2)
    const ints scales = steps->scale_of(scale_dwords, sub);
    return WIDE_SUMS ? scales : shuffle_bytes(scales, BYTES(LOW_WORD));
#undef LOW_WORD
}

PB_INLINE lane_sums open_sub_block(const LanesSubTileSteps *steps, const SubTileColumn *y,
                                   int sub) {
    return (lane_sums)repeat_int(steps->bias ? y->summaries[sub] : 0);
}

PB_INLINE lane_sums add_sub_block(lane_sums total, lane_sums sums, ints factors) {
    return total + (WIDE_SUMS ? sums * (lane_sums)factors
                              : (lane_sums)word_pair_products((ints)sums, factors));
}

// What a group of rows needs at the end of a block.
typedef struct {
    floats d, minus_dmin;
    ints minimums[SUB_MINIMUM_PAIRS];
} SubTileEnding;

PB_INLINE SubTileEnding sub_tile_ending(const LanesSubTileSteps *steps, const char *x, int group,
                                        const ints scale_dwords[SUB_MAX_DWORDS]) {
    SubTileEnding ending = {.d = load_half_floats(x + 2 * LANES * group)};
    if (!steps->minimums_of)
        return ending;
    ending.minus_dmin = -load_half_floats(x + 2 * (SUB_TILE_ROWS + LANES * group));
    PB_UNROLL
    for (int p = 0; p < SUB_MINIMUM_PAIRS; p++)
        ending.minimums[p] = steps->minimums_of(scale_dwords, p);
    return ending;
}

// A minimum is the same for a whole sub-block, so it meets only the sum of those activations.
PB_INLINE void finish_sub_tile_block(const LanesSubTileSteps *steps, float *s, lane_sums total,
                                     const SubTileEnding *ending, const SubTileColumn *y) {
    floats sum = floats_of((ints)total) * ending->d;
    if (steps->minimums_of) {
        ints lowered = word_pair_products(ending->minimums[0], repeat_int(y->summaries[0]));
        PB_UNROLL
        for (int p = 1; p < SUB_MINIMUM_PAIRS; p++)
            lowered =
                add_word_pair_products(lowered, ending->minimums[p], repeat_int(y->summaries[p]));
        sum = add_scaled(sum, lowered, ending->minus_dmin);
    }
    store_floats(s, multiply_add(sum, repeat_float(y->scale), (floats)load_ints(s)));
}

// ---- The gemv, which decodes as it goes ----

PB_INLINE void multiply_sub_tile_block(const LanesSubTileSteps *steps, float *s, const char *x,
                                       const SubTileColumn *y) {
    ints scale_dwords[SUB_TILE_GROUPS][SUB_MAX_DWORDS], dwords[SUB_TILE_GROUPS][SUB_MAX_DWORDS];
    lane_sums totals[SUB_TILE_GROUPS] = {0}, sums[SUB_TILE_GROUPS];
    const ptrdiff_t codes_at = sub_tile_dword_at(steps, steps->scale_dwords, 0),
                    sub_bytes = 4 * SUB_TILE_ROWS * steps->sub_dwords;
    prefetch_lines(x, SUB_PREFETCH_BYTES, codes_at);
    PB_UNROLL
    for (int g = 0; g < SUB_TILE_GROUPS; g++)
        load_sub_tile_dwords(steps, x, 0, steps->scale_dwords, g, scale_dwords[g]);
    PB_UNROLL
    for (int sub = 0; sub < PB_MAX_SUB_BLOCKS; sub++) {
        if (sub >= sub_tile_subs(steps))
            continue;
        prefetch_lines(x + codes_at + sub * sub_bytes, SUB_PREFETCH_BYTES, sub_bytes);
        PB_UNROLL
        for (int g = 0; g < SUB_TILE_GROUPS; g++) {
            load_sub_block_dwords(steps, x, sub, g, dwords[g]);
            sums[g] = open_sub_block(steps, y, sub);
        }
        PB_UNROLL
        for (int i = 0; i < SUB_MAX_QUADS * SUB_TILE_GROUPS; i++) {
            const int q = i / SUB_TILE_GROUPS, g = i % SUB_TILE_GROUPS;
            if (4 * q < steps->sub_weights)
                sums[g] = add_running_products(
                    sums[g], steps->codes_of(dwords[g], q),
                    repeat_dword_at(y->values + steps->sub_weights * sub + 4 * q));
        }
        PB_UNROLL
        for (int g = 0; g < SUB_TILE_GROUPS; g++) {
            totals[g] =
                add_sub_block(totals[g], sums[g], sub_tile_factor(steps, scale_dwords[g], sub));
            __asm__ volatile("" : "+v"(totals[g]) : : "memory"); // keeps this order
        }
    }
    PB_UNROLL
    for (int g = 0; g < SUB_TILE_GROUPS; g++) {
        const SubTileEnding ending = sub_tile_ending(steps, x, g, scale_dwords[g]);
        finish_sub_tile_block(steps, s + g * LANES, totals[g], &ending, y);
    }
}

// Long rows go in chunks, so that their staged activations fit on the stack.
PB_INLINE void sub_tiles_gemv(const LanesSubTileSteps *steps, int64_t n, int64_t rows, float *s,
                              const char *x, const block_q8_K *y) {
    enum { CHUNK_BLOCKS = 64 };
    const int64_t row_blocks = n / 256, tiled_rows = rows - rows % SUB_TILE_ROWS;
    for (int64_t r = 0; r < tiled_rows; r++)
        s[r] = 0;
    for (int64_t first = 0; tiled_rows && first < row_blocks; first += CHUNK_BLOCKS) {
        const int64_t blocks = fewer_of(row_blocks - first, CHUNK_BLOCKS);
        _Alignas(SubTileColumn) char staged[CHUNK_BLOCKS][SUB_MAX_COLUMN_BYTES];
        for (int64_t i = 0; i < blocks; i++)
            stage_sub_tile_column(steps, staged[i], y + first + i);
        for (int64_t r = 0; r < tiled_rows; r += SUB_TILE_ROWS)
            for (int64_t i = 0; i < blocks; i++)
                multiply_sub_tile_block(steps, s + r,
                                        x + (r * row_blocks + (first + i) * SUB_TILE_ROWS) *
                                                steps->block_bytes,
                                        (const void *)staged[i]);
    }
    if (rows > tiled_rows)
        steps->stored_gemv(n, rows - tiled_rows, s + tiled_rows,
                           x + tiled_rows * row_blocks * steps->block_bytes, y);
}

// ---- The matmul, which expands one tile block at a time ----

// Sixteen registers hold the sums of only four columns, so there the codes are expanded too. With
// 512-bit vectors, storing them costs more than decoding them again for each strip.
enum { SUB_PASS_COLUMNS = LANES / 2, SUB_EXPANDS_CODES = SUB_PASS_COLUMNS < (int)WIDEST_STRIP };

typedef struct {
    SubTileEnding endings[SUB_TILE_GROUPS];
    ints factors[PB_MAX_SUB_BLOCKS][SUB_TILE_GROUPS];
    ints codes[256 / 4][SUB_TILE_GROUPS];
    const char *packed;
} ExpandedSubTile;
_Static_assert(sizeof(ExpandedSubTile) <= EXPANDED_BYTES, "it fits the scratch memory");

PB_INLINE void expand_sub_tile(const void *context, int64_t blocks, void *expanded, const char *x) {
    const LanesSubTileSteps *steps = context;
    ExpandedSubTile *to = expanded;
    ints dwords[SUB_MAX_DWORDS];
    (void)blocks;
    to->packed = x;
#pragma GCC unroll 1
    for (int g = 0; g < SUB_TILE_GROUPS; g++) {
        load_sub_tile_dwords(steps, x, 0, steps->scale_dwords, g, dwords);
        to->endings[g] = sub_tile_ending(steps, x, g, dwords);
        PB_UNROLL
        for (int sub = 0; sub < PB_MAX_SUB_BLOCKS; sub++)
            if (sub < sub_tile_subs(steps))
                to->factors[sub][g] = sub_tile_factor(steps, dwords, sub);
        for (int sub = 0; SUB_EXPANDS_CODES && sub < sub_tile_subs(steps); sub++) {
            load_sub_block_dwords(steps, x, sub, g, dwords);
            PB_UNROLL
            for (int q = 0; q < SUB_MAX_QUADS; q++)
                if (4 * q < steps->sub_weights)
                    to->codes[steps->sub_weights / 4 * sub + q][g] = steps->codes_of(dwords, q);
        }
    }
}

PB_INLINE const SubTileColumn *sub_tile_column(const LanesSubTileSteps *steps, const char *strip,
                                               int c) {
    return (const void *)(strip + c * sub_tile_column_bytes(steps));
}

// One sub-block of a tile, in registers.
typedef struct {
    ints dwords[SUB_TILE_GROUPS][SUB_MAX_DWORDS];
    ints codes[SUB_MAX_QUADS][SUB_TILE_GROUPS];
} HeldSubBlock;

// Adds a sub-block of each column to its total. Only the first call for a sub-block `decodes`.
PB_INLINE void add_sub_block_columns(const LanesSubTileSteps *steps, int columns,
                                     lane_sums (*totals)[SUB_TILE_GROUPS], const ExpandedSubTile *x,
                                     int sub, HeldSubBlock *held, bool decodes, const char *strip) {
    lane_sums sums[SUB_PASS_COLUMNS][SUB_TILE_GROUPS];
    PB_UNROLL
    for (int c = 0; c < SUB_PASS_COLUMNS; c++)
        if (c < columns)
            sums[c][0] = sums[c][1] = open_sub_block(steps, sub_tile_column(steps, strip, c), sub);
    PB_UNROLL
    for (int q = 0; q < SUB_MAX_QUADS; q++) {
        if (4 * q >= steps->sub_weights)
            continue;
        ints *codes = held->codes[q];
        PB_UNROLL
        for (int g = 0; g < SUB_TILE_GROUPS; g++)
            if (decodes)
                codes[g] =
                    in_register(SUB_EXPANDS_CODES ? x->codes[steps->sub_weights / 4 * sub + q][g]
                                                  : steps->codes_of(held->dwords[g], q));
        PB_UNROLL
        for (int c = 0; c < SUB_PASS_COLUMNS; c++) {
            if (c >= columns)
                continue;
            const int8_t *values = sub_tile_column(steps, strip, c)->values;
            const ints four =
                in_register(repeat_dword_at(values + steps->sub_weights * sub + 4 * q));
            sums[c][0] = add_running_products(sums[c][0], codes[0], four);
            sums[c][1] = add_running_products(sums[c][1], codes[1], four);
            __asm__ volatile("" : : "v"(sums[c][0]), "v"(sums[c][1])); // keeps this order
        }
    }
    PB_UNROLL
    for (int i = 0; i < SUB_PASS_COLUMNS * SUB_TILE_GROUPS; i++) {
        const int c = i / SUB_TILE_GROUPS, g = i % SUB_TILE_GROUPS;
        if (c < columns)
            totals[c][g] = add_sub_block(totals[c][g], sums[c][g], x->factors[sub][g]);
    }
}

// The columns go abreast, and some of their totals spill. But 32 registers hold all the codes of a
// short sub-block, and then the columns take turns, and nothing spills.
PB_INLINE void add_sub_block_of_pass(const LanesSubTileSteps *steps, int columns,
                                     lane_sums (*totals)[SUB_TILE_GROUPS], const ExpandedSubTile *x,
                                     int sub, const char *strip) {
    HeldSubBlock held;
    PB_UNROLL
    for (int g = 0; g < SUB_TILE_GROUPS; g++)
        if (!SUB_EXPANDS_CODES)
            load_sub_block_dwords(steps, x->packed, sub, g, held.dwords[g]);
    if (SUB_EXPANDS_CODES || steps->sub_weights > 16) {
        add_sub_block_columns(steps, columns, totals, x, sub, &held, true, strip);
        return;
    }
    PB_UNROLL
    for (int c = 0; c < SUB_PASS_COLUMNS; c++) {
        if (c >= columns)
            continue;
        add_sub_block_columns(steps, 1, totals + c, x, sub, &held, c == 0,
                              (const char *)sub_tile_column(steps, strip, c));
        __asm__ volatile("" : : "v"(totals[c][0]), "v"(totals[c][1]));
    }
}

PB_INLINE void make_sub_tile_pass(const LanesSubTileSteps *steps, int columns, float *s,
                                  const ExpandedSubTile *x, const char *strip,
                                  const char *upcoming) {
    const ptrdiff_t share = SUB_TILE_ROWS * steps->block_bytes / sub_tile_subs(steps);
    lane_sums totals[SUB_PASS_COLUMNS][SUB_TILE_GROUPS] = {0};
    const int subs = sub_tile_subs(steps);
#pragma GCC unroll 1
    for (int sub = 0; sub < subs; sub++) {
        if (upcoming)
            prefetch_lines(upcoming, SUB_PREFETCH_BYTES / 2 + sub * share, share);
        add_sub_block_of_pass(steps, columns, totals, x, sub, strip);
    }
    PB_UNROLL
    for (int i = 0; i < SUB_PASS_COLUMNS * SUB_TILE_GROUPS; i++) {
        const int c = i / SUB_TILE_GROUPS, g = i % SUB_TILE_GROUPS;
        if (c < columns)
            finish_sub_tile_block(steps, s + i * LANES, totals[c][g], &x->endings[g],
                                  sub_tile_column(steps, strip, c));
    }
}

PB_INLINE void multiply_sub_tile_strip(const void *context, int width, int64_t blocks, float *s,
                                       const void *expanded, const char *strip,
                                       const char *upcoming) {
    const int columns = (int)fewer_of(width, SUB_PASS_COLUMNS);
    (void)blocks;
#pragma GCC unroll 1
    for (int c = 0; c < width; c += columns)
        make_sub_tile_pass(context, columns, s + c * SUB_TILE_ROWS, expanded,
                           (const char *)sub_tile_column(context, strip, c), c ? NULL : upcoming);
}

PB_INLINE void sub_tiles_matmul(const LanesSubTileSteps *steps, pb_gemv_fn *gemv, int64_t n,
                                int64_t rows, int64_t columns, float *s, int64_t stride,
                                const void *x, const float *y, void *scratch) {
    const PanelSteps panels = {.context = steps,
                               .block_weights = 256,
                               .block_bytes = steps->block_bytes,
                               .tile_rows = SUB_TILE_ROWS,
                               .activation_weights = 256,
                               .activation_bytes = sizeof(block_q8_K),
                               .staged_bytes = sub_tile_column_bytes(steps),
                               .quantize = LANES_QUANTIZE_Q8_K,
                               .gemv = gemv,
                               .stored_gemv = steps->stored_gemv,
                               .stage = stage_sub_tile_column,
                               .segment_blocks = 1,
                               .expand = expand_sub_tile,
                               .multiply_expanded = multiply_sub_tile_strip};
    matmul_by_panels(&panels, n, rows, columns, s, stride, x, y, scratch);
}
