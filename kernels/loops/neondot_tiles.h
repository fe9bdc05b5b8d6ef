// gemv on repacked tiles, for codes of 1, 2 or 4 bits. A 32-bit lane holds four columns, and sdot
// by element multiplies every lane by the same four activations: no sum ever crosses lanes.
//
// The fields of a byte belong to different rows, so they meet the same activation and can be
// separated after summing. Let P(k) be the dot product of the bytes with all above field k masked
// off. Then P(k) - P(k-1) is field k's own, times its place value; the top field needs no mask.
#pragma once

#include "common/neon.h"
#include "q8_0/block.h"
#include "q8_K/block.h"

// A quad is four rows, which fill the lanes of one accumulator.
enum { NEONDOT_TILE_ROWS = 32, NEONDOT_QUADS = NEONDOT_TILE_ROWS / 4 };

// A part is as much of a weight block as one activation block covers.
typedef struct {
    const pb_format *format;  // whose decode the repack calls
    int block_weights;        // of a block that holds only its codes and an fp16 scale
    int code_bits;            // 1, 2 or 4
    int code_step, code_bias; // a weight is code_step x its code - code_bias
    int part_weights;         // 32 if the activations are q8_0, and 256 if they are q8_K
    int32x4_t (*activation_sum)(const void *y); // of one activation block, in every lane
    pb_gemv_fn *stored_gemv;                    // takes the rows that fill no tile
} neondot_tile_steps;

// q8_0 stores no sums, so a kernel with unsigned codes takes them itself.
PB_INLINE int32x4_t neondot_q8_0_sum(const void *block) {
    const block_q8_0 *y = block;
    const int32x4_t lanes = add_dot_32(
        vdupq_n_s32(0), (int8x16x2_t){{vdupq_n_s8(1), vdupq_n_s8(1)}}, load_32(y->qs), 1);
    const int32x4_t pairs = vpaddq_s32(lanes, lanes);
    return vpaddq_s32(pairs, pairs);
}

// With F fields in a byte, code_bits vectors hold four columns of a tile. Field k of byte
// 4 lane + j of vector code_bits c + v is column 4 c + j of row 4 (F v + k) + lane. The top bit is
// flipped, so that a byte read as signed is its unsigned value minus 128.
typedef struct {
    uint16_t d[NEONDOT_TILE_ROWS];
    uint8_t vectors[][16];
} neondot_tile_block;

PB_INLINE size_t tile_block_bytes(const neondot_tile_steps *steps) {
    return sizeof(neondot_tile_block) + (size_t)(steps->block_weights / 4 * steps->code_bits) * 16;
}

// Which field of its byte a quad's codes are.
PB_INLINE int field_of_quad(const neondot_tile_steps *steps, int quad) {
    return quad % (8 / steps->code_bits);
}

// Which vector holds a quad's codes for this column.
PB_INLINE size_t vector_of_quad(const neondot_tile_steps *steps, int quad, int column) {
    return (size_t)column / 4 * (size_t)steps->code_bits + (size_t)(quad / (8 / steps->code_bits));
}

PB_INLINE void repack_tile_block(const neondot_tile_steps *steps, const uint8_t *x,
                                 size_t row_bytes, neondot_tile_block *tile) {
    memset(tile->vectors, 0x80, tile_block_bytes(steps) - sizeof *tile);
    for (int row = 0; row < NEONDOT_TILE_ROWS; row++, x += row_bytes) {
        const int quad = row / 4, lane = row % 4;
        const int shift = steps->code_bits * field_of_quad(steps, quad);
        int8_t weights[PB_MAX_BLOCK_WEIGHTS];
        steps->format->decode(x, weights);
        memcpy(&tile->d[row], x + steps->format->scale_offset, sizeof tile->d[row]);
        for (int j = 0; j < steps->block_weights; j++) {
            const int code = (weights[j] + steps->code_bias) / steps->code_step;
            tile->vectors[vector_of_quad(steps, quad, j)][4 * lane + j % 4] ^=
                (uint8_t)(code << shift);
        }
    }
}

PB_INLINE void neondot_repack(const neondot_tile_steps *steps, int64_t n, int64_t rows,
                              const uint8_t *x, uint8_t *repacked) {
    const size_t block_bytes = tile_block_bytes(steps) / NEONDOT_TILE_ROWS;
    const size_t row_bytes = (size_t)(n / steps->block_weights) * block_bytes;
    for (; rows >= NEONDOT_TILE_ROWS; rows -= NEONDOT_TILE_ROWS, x += NEONDOT_TILE_ROWS * row_bytes)
        for (size_t at = 0; at < row_bytes; at += block_bytes, repacked += tile_block_bytes(steps))
            repack_tile_block(steps, x + at, row_bytes, (neondot_tile_block *)repacked);
    memcpy(repacked, x, (size_t)rows * row_bytes);
}

PB_INLINE int place_value(const neondot_tile_steps *steps, int field) {
    return 1 << steps->code_bits * field;
}

// The bias in P(k), for each unit of activation. Starting P(k) below zero by that much removes it.
// In q1_0 it is half a code, and field 0's half is left for quad_sums to remove.
PB_INLINE int prefix_bias(const neondot_tile_steps *steps, int field) {
    const int places = (place_value(steps, field + 1) - 1) / (place_value(steps, 1) - 1);
    const bool top = field == 8 / steps->code_bits - 1;
    return places * steps->code_bias / steps->code_step - (top ? 128 : 0);
}

// Adds the four columns whose activations are in `lane`. The lane of an sdot must be a literal;
// after unrolling, one branch is left.
PB_INLINE void add_four_columns(const neondot_tile_steps *steps, int32x4_t prefixes[NEONDOT_QUADS],
                                const uint8_t (*vectors)[16], int8x16_t activations, int lane) {
    uint8x16_t bytes = {0};
    PB_UNROLL
    for (int quad = 0; quad < NEONDOT_QUADS; quad++) {
        const int field = field_of_quad(steps, quad);
        if (field == 0)
            bytes = vld1q_u8(vectors[vector_of_quad(steps, quad, 4 * lane)]);
        const int8x16_t masked =
            as_signed(bytes & vdupq_n_u8((uint8_t)(place_value(steps, field + 1) - 1)));
        prefixes[quad] = lane == 0   ? vdotq_laneq_s32(prefixes[quad], masked, activations, 0)
                         : lane == 1 ? vdotq_laneq_s32(prefixes[quad], masked, activations, 1)
                         : lane == 2 ? vdotq_laneq_s32(prefixes[quad], masked, activations, 2)
                                     : vdotq_laneq_s32(prefixes[quad], masked, activations, 3);
        __asm__ volatile("" : : "w"(prefixes[quad])); // keeps this order, which needs few registers
    }
}

// A quad's four dot products, over quad_unit.
PB_INLINE int32x4_t quad_sums(const neondot_tile_steps *steps,
                              const int32x4_t prefixes[NEONDOT_QUADS], int quad, int32x4_t sum) {
    if (field_of_quad(steps, quad) > 0)
        return prefixes[quad] - prefixes[quad - 1];
    return steps->code_step * prefixes[quad] - steps->code_bias % steps->code_step * sum;
}

PB_INLINE float quad_unit(const neondot_tile_steps *steps, int quad) {
    const int field = field_of_quad(steps, quad);
    return field > 0 ? (float)steps->code_step / (float)place_value(steps, field) : 1;
}

// Sets the block's totals on its first part, and adds to them on the others.
PB_INLINE void add_tile_part(const neondot_tile_steps *steps, float32x4_t totals[NEONDOT_QUADS],
                             const neondot_tile_block *x, int part, const void *y) {
    const bool is_q8_0 = steps->part_weights == 32;
    const int8_t *qs = is_q8_0 ? ((const block_q8_0 *)y)->qs : ((const block_q8_K *)y)->qs;
    const int32x4_t sum = steps->activation_sum(y);
    int32x4_t prefixes[NEONDOT_QUADS];
    PB_UNROLL
    for (int quad = 0; quad < NEONDOT_QUADS; quad++)
        prefixes[quad] = sum * -prefix_bias(steps, field_of_quad(steps, quad));

#pragma GCC unroll 2
    for (int j = 0; j < steps->part_weights; j += 16) {
        const int8x16_t activations = vld1q_s8(qs + j);
        const uint8_t(*vectors)[16] =
            x->vectors + vector_of_quad(steps, 0, part * steps->part_weights + j);
        PB_UNROLL
        for (int lane = 0; lane < 4; lane++) {
            add_four_columns(steps, prefixes, vectors, activations, lane);
            schedule_fence();
        }
    }

    const float scale =
        is_q8_0 ? float_from_half(((const block_q8_0 *)y)->d) : ((const block_q8_K *)y)->d;
    PB_UNROLL
    for (int quad = 0; quad < NEONDOT_QUADS; quad++) {
        const float32x4_t sums = vcvtq_f32_s32(quad_sums(steps, prefixes, quad, sum));
        totals[quad] = part == 0 ? sums * scale : vfmaq_n_f32(totals[quad], sums, scale);
    }
}

// Returns the activations of the next block.
PB_INLINE const char *add_tile_block(const neondot_tile_steps *steps,
                                     float32x4_t totals[NEONDOT_QUADS], const neondot_tile_block *x,
                                     const char *y) {
    float32x4_t unscaled[NEONDOT_QUADS] = {0};
    PB_UNROLL
    for (int part = 0; part < 4; part++) {
        if (part < steps->block_weights / steps->part_weights) {
            add_tile_part(steps, unscaled, x, part, y);
            // Seven masks leave no registers for starting the next part early.
            if (steps->code_bits == 1)
                schedule_fence();
            y += steps->part_weights == 32 ? sizeof(block_q8_0) : sizeof(block_q8_K);
        }
    }
    PB_UNROLL
    for (int quad = 0; quad < NEONDOT_QUADS; quad++)
        totals[quad] =
            vfmaq_f32(totals[quad], unscaled[quad], floats_from_halves(vld1_u16(x->d + 4 * quad)));
    return y;
}

PB_INLINE void neondot_tiled_gemv(const neondot_tile_steps *steps, int64_t n, int64_t rows,
                                  float *s, const char *x, const void *activations) {
    for (; rows >= NEONDOT_TILE_ROWS; rows -= NEONDOT_TILE_ROWS, s += NEONDOT_TILE_ROWS) {
        const char *y = activations;
        float32x4_t totals[NEONDOT_QUADS] = {0};
        for (int64_t i = 0; i < n / steps->block_weights; i++, x += tile_block_bytes(steps))
            y = add_tile_block(steps, totals, (const neondot_tile_block *)x, y);
        PB_UNROLL
        for (int quad = 0; quad < NEONDOT_QUADS; quad++)
            vst1q_f32(s + 4 * quad, totals[quad] * quad_unit(steps, quad));
    }
    if (rows > 0)
        steps->stored_gemv(n, rows, s, x, activations);
}
