// A repack into tiles, and the gemv and matmul on them, for blocks of 256 weights whose sub-blocks
// have integer scales, and perhaps minimums. It is for neondot and neoni8mm.
//
// Each row has a lane of its own, so one integer multiply scales a sub-block of four rows, and
// floats are touched once a block. A tile block is eight quad blocks, each as large as the four
// blocks that it holds, and laid out as the format likes.
#pragma once

#include "common/neondot.h"
#include "loops/panels.h"
#include "q8_K/block.h"

typedef struct {
    int block_bytes;
    int sub_block_weights; // 16 or 32
    // Writes a block as row `row` of a quad block, which starts as zeros.
    void (*repack_row)(const void *block, int row, void *quad);
    // The four places of 16 columns, from column 16 `run` on.
    int8x16x4_t (*weights)(const void *quad, int run);
    // Byte 4 r + k is the scale of row r in sub-block 4 `group` + k.
    int8x16_t (*sub_block_scales)(const void *quad, int group);
    float32x4_t (*scales)(const void *quad); // with any factor in the weights divided out
    // Both are NULL if there are no minimums. The eight minimums lie as eight columns of weights
    // do.
    int8x16x2_t (*minimums)(const void *quad);
    float32x4_t (*minimum_scales)(const void *quad);
    pb_gemv_fn *stored_gemv; // takes the rows that fill no tile
} neondot_sub_block_steps;

pb_quantize_fn pb_q8_K_quantize_neon_round;

// Three vectors hold four vectors of 6-bit numbers. The first three lie in the top six bits of each
// byte, and the fourth in the bits left over. `packed` starts as zeros.
PB_INLINE void put_six_bits(uint8_t packed[3][16], int vector, int byte, int number) {
    for (int v = 0; v < 3; v++)
        packed[v][byte] |= (uint8_t)(vector == 3   ? number >> 2 * v & 3
                                     : vector == v ? (number & 63) << 2
                                                   : 0);
}

// The numbers of one of those vectors, each at the top of its byte. Only in the fourth are the two
// bits beneath them zeros.
PB_INLINE uint8x16_t raised_six_bits(const uint8_t packed[3][16], int vector) {
    if (vector < 3)
        return vld1q_u8(packed[vector]);
    return vsliq_n_u8(vsliq_n_u8(vld1q_u8(packed[0]) << 2, vld1q_u8(packed[1]), 4),
                      vld1q_u8(packed[2]), 6);
}

PB_INLINE void neondot_sub_block_repack(const neondot_sub_block_steps *steps, int64_t n,
                                        int64_t rows, const char *x, char *repacked) {
    const int64_t bytes = steps->block_bytes, row_bytes = n / 256 * bytes;
    for (; rows >= NEONDOT_TILE_ROWS;
         rows -= NEONDOT_TILE_ROWS, x += NEONDOT_TILE_ROWS * row_bytes) {
        for (int64_t at = 0; at < row_bytes; at += bytes, repacked += NEONDOT_TILE_ROWS * bytes) {
            memset(repacked, 0, (size_t)(NEONDOT_TILE_ROWS * bytes));
            for (int row = 0; row < NEONDOT_TILE_ROWS; row++)
                steps->repack_row(x + row * row_bytes + at, row % 4,
                                  repacked + (row - row % 4) * bytes);
        }
    }
    memcpy(repacked, x, (size_t)(rows * row_bytes));
}

// A block in a strip is its scale twice, an unused unit, and its activations. For the minimums, the
// sum of each sub-block follows as two bytes, 64 a + b: a unit of each a, and a unit of each b. Two
// more unused units then keep the size an odd multiple of 16.
enum { STAGED_SCALE_UNIT, STAGED_VALUE_UNIT = 2, STAGED_SUM_UNIT = STAGED_VALUE_UNIT + 32 };
enum { SUB_BLOCK_STAGED_BYTES = 8 * STAGED_SUM_UNIT, STAGED_SUM_BYTES = 32 };

PB_INLINE int sub_block_staged_bytes(const neondot_sub_block_steps *steps) {
    return SUB_BLOCK_STAGED_BYTES + (steps->minimums ? STAGED_SUM_BYTES : 0);
}

PB_INLINE void stage_for_sub_blocks(const void *context, char *staged, const void *block) {
    const neondot_sub_block_steps *steps = context;
    const block_q8_K *y = block;
    const int bytes = sub_block_staged_bytes(steps);
    stage_units(bytes, staged, STAGED_SCALE_UNIT, (float[]){y->d, y->d}, 1);
    stage_units(bytes, staged, STAGED_VALUE_UNIT, y->qs, 32);
    if (steps->minimums) {
        const int16x8_t sums = vpaddq_s16(vld1q_s16(y->sums), vld1q_s16(y->sums + 8));
        const int8x16_t split = vcombine_s8(vshrn_n_s16(sums, 6), vmovn_s16(sums) & 63);
        stage_units(bytes, staged, STAGED_SUM_UNIT, &split, 2);
    }
}

// Slots are summed four at a time, which leaves registers for a decoded sub-block and eight totals.
enum { SLOTS_AT_ONCE = 4 };

// The staged blocks that a quad block meets: one of each of `width` columns.
typedef struct {
    int width, staged_bytes;
    const char *y;
} neondot_columns;

// Adds places `first` to `end` - 1 of some weights, times the activations from `unit` on, to the
// slots from `first_slot` on.
PB_INLINE void add_places(const neondot_columns *columns, int32x4_t sums[SLOTS_AT_ONCE],
                          int first_slot, int8x16x4_t weights, int first, int end, int unit) {
    int8x16_t values[SLOTS_AT_ONCE] = {0};
    PB_UNROLL
    for (int i = 0; i < SLOTS_AT_ONCE; i++)
        if (has_slot(columns->width, first_slot + i))
            values[i] = load_slot_values(columns->staged_bytes, columns->width, columns->y,
                                         first_slot + i, unit);
    PB_UNROLL
    for (int place = 0; place < 4; place++) {
        PB_UNROLL
        for (int i = 0; i < SLOTS_AT_ONCE; i++)
            if (place >= first && place < end && has_slot(columns->width, first_slot + i))
                sums[i] = add_slot_products(sums[i], weights.val[place], values, i, place);
    }
}

PB_INLINE void add_sub_block(const neondot_sub_block_steps *steps, const neondot_columns *columns,
                             int32x4_t scaled[WIDEST_STRIP], const void *quad, int sub_block,
                             int32x4_t scales) {
    const int runs = steps->sub_block_weights / 16, run = sub_block * runs;
    const int8x16x4_t first_run = steps->weights(quad, run);
    const int8x16x4_t second_run = runs == 2 ? steps->weights(quad, run + 1) : first_run;
    PB_UNROLL
    for (int first = 0; first < WIDEST_STRIP; first += SLOTS_AT_ONCE) {
        int32x4_t sums[SLOTS_AT_ONCE] = {0};
        add_places(columns, sums, first, first_run, 0, 4, STAGED_VALUE_UNIT + 2 * run);
        if (runs == 2)
            add_places(columns, sums, first, second_run, 0, 4, STAGED_VALUE_UNIT + 2 * run + 2);
        PB_UNROLL
        for (int i = 0; i < SLOTS_AT_ONCE; i++) {
            if (!has_slot(columns->width, first + i))
                continue;
            const int32x4_t in_slot = (int32x4_t)rows_in_slot((float32x4_t)scales, i);
            __asm__ volatile("mla %0.4s, %1.4s, %2.4s"
                             : "+w"(scaled[first + i])
                             : "w"(sums[i]), "w"(in_slot));
        }
        schedule_fence();
    }
}

// The minimums times the sums of their activations: first the sums' high bytes, then the low ones.
PB_INLINE void multiply_minimums(const neondot_sub_block_steps *steps,
                                 const neondot_columns *columns, int32x4_t sums[SLOTS_AT_ONCE],
                                 int first_slot, const void *quad) {
    const int8x16x2_t minimums = steps->minimums(quad);
    const int8x16x4_t twice = {
        {minimums.val[0], minimums.val[1], minimums.val[0], minimums.val[1]}};
    add_places(columns, sums, first_slot, twice, 0, 2, STAGED_SUM_UNIT);
    PB_UNROLL
    for (int i = 0; i < SLOTS_AT_ONCE; i++)
        sums[i] = vshlq_n_s32(sums[i], 6);
    add_places(columns, sums, first_slot, twice, 2, 4, STAGED_SUM_UNIT);
}

PB_INLINE void add_quad_block(const neondot_sub_block_steps *steps, const neondot_columns *columns,
                              float32x4_t totals[WIDEST_STRIP], const void *quad) {
    int32x4_t scaled[WIDEST_STRIP] = {0};
    const int groups = 256 / steps->sub_block_weights / 4;
#pragma GCC unroll 1
    for (int group = 0; group < groups; group++) {
        const uint32x4_t scales = (uint32x4_t)steps->sub_block_scales(quad, group);
        PB_UNROLL
        for (int k = 0; k < 4; k++)
            add_sub_block(steps, columns, scaled, quad, 4 * group + k,
                          (int32x4_t)(scales << (24 - 8 * k)) >> 24);
    }
    const float32x4_t scales = steps->scales(quad);
    PB_UNROLL
    for (int first = 0; first < WIDEST_STRIP; first += SLOTS_AT_ONCE) {
        int32x4_t excess[SLOTS_AT_ONCE] = {0};
        if (steps->minimums)
            multiply_minimums(steps, columns, excess, first, quad);
        PB_UNROLL
        for (int i = 0; i < SLOTS_AT_ONCE; i++) {
            const int slot = first + i;
            if (!has_slot(columns->width, slot))
                continue;
            float32x4_t sums = vcvtq_f32_s32(scaled[slot]) * rows_in_slot(scales, slot);
            if (steps->minimums)
                sums = vfmsq_f32(sums, vcvtq_f32_s32(excess[i]),
                                 rows_in_slot(steps->minimum_scales(quad), slot));
            totals[slot] =
                vfmaq_f32(totals[slot], sums,
                          (float32x4_t)load_slot_unit(columns->staged_bytes, columns->width,
                                                      columns->y, slot, STAGED_SCALE_UNIT));
        }
    }
}

// Adds a tile block's products with a staged block of each column, and returns the next tile block.
PB_INLINE const char *add_quad_blocks(const neondot_sub_block_steps *steps, int width,
                                      float32x4_t totals[NEONDOT_QUADS][WIDEST_STRIP],
                                      const char *x, const char *y) {
    const neondot_columns columns = {width, sub_block_staged_bytes(steps), y};
#pragma GCC unroll 1
    for (int quad = 0; quad < NEONDOT_QUADS; quad++, x += 4 * steps->block_bytes)
        add_quad_block(steps, &columns, totals[quad], x);
    return x;
}

// The gemv is a strip of one column, whose blocks are staged as they come. It is for sdot only.
PB_INLINE void neondot_sub_block_gemv(const neondot_sub_block_steps *steps, int64_t n, int64_t rows,
                                      float *s, const char *x, const block_q8_K *y) {
    _Alignas(16) char staged[SUB_BLOCK_STAGED_BYTES + STAGED_SUM_BYTES];
    for (; rows >= NEONDOT_TILE_ROWS; rows -= NEONDOT_TILE_ROWS, s += NEONDOT_TILE_ROWS) {
        float32x4_t totals[NEONDOT_QUADS][WIDEST_STRIP] = {0};
        for (int64_t i = 0; i < n / 256; i++) {
            stage_for_sub_blocks(steps, staged, &y[i]);
            x = add_quad_blocks(steps, 1, totals, x, staged);
        }
        for (int quad = 0; quad < NEONDOT_QUADS; quad++)
            vst1q_f32(s + 4 * quad, column_of_slots(totals[quad], 0));
    }
    if (rows > 0)
        steps->stored_gemv(n, rows, s, x, y);
}

PB_INLINE void multiply_sub_block_strip(const void *context, int width, int64_t blocks, float *s,
                                        int64_t stride, const char *x, const char *y) {
    const neondot_sub_block_steps *steps = context;
    float32x4_t totals[NEONDOT_QUADS][WIDEST_STRIP] = {0};
    for (; blocks > 0; blocks--, y += width * sub_block_staged_bytes(steps))
        x = add_quad_blocks(steps, width, totals, x, y);
#pragma GCC unroll 1
    for (int quad = 0; quad < NEONDOT_QUADS; quad++) {
        for (int c = 0; c < width; c++) {
            float *to = s + c * stride + 4 * quad;
            vst1q_f32(to, vld1q_f32(to) + column_of_slots(totals[quad], c));
        }
    }
}

// A single column needs no gemv here: it would only be staged again for every tile.
PB_INLINE void neondot_sub_block_matmul(const neondot_sub_block_steps *steps, int64_t n,
                                        int64_t rows, int64_t columns, float *s, int64_t stride,
                                        const void *x, const float *y, void *scratch) {
    const PanelSteps panels = {.context = steps,
                               .block_weights = 256,
                               .block_bytes = steps->block_bytes,
                               .tile_rows = NEONDOT_TILE_ROWS,
                               .activation_weights = 256,
                               .activation_bytes = sizeof(block_q8_K),
                               .staged_bytes = sub_block_staged_bytes(steps),
                               .quantize = pb_q8_K_quantize_neon_round,
                               .stored_gemv = steps->stored_gemv,
                               .stage = stage_for_sub_blocks,
                               .multiply = multiply_sub_block_strip};
    matmul_by_panels(&panels, n, rows, columns, s, stride, x, y, scratch);
}
