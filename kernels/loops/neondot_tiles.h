// A repack into tiles, and the gemv and matmul on them, for neondot and neoni8mm. A 32-bit lane
// holds four columns, and sdot by element multiplies every lane by the same four activations: no
// sum ever crosses lanes.
//
// The fields of a byte belong to different rows, so they meet the same activation and the gemv can
// separate them after summing. Let P(k) be the dot product of the bytes with all above field k
// masked off. Then P(k) - P(k-1) is field k's own, times its place value; the top field needs no
// mask.
#pragma once

#include "common/neondot.h"
#include "loops/panels.h"
#include "q8_0/block.h"
#include "q8_K/block.h"

// A block of each row of a tile. With own_scales, the scales take more or fewer bytes.
typedef struct {
    uint16_t d[NEONDOT_TILE_ROWS];
    uint8_t vectors[][16];
} neondot_tile_block;

// How to write and read the vectors of a tile whose codes are not fields of bits. There is no gemv
// on such a tile.
typedef struct {
    int block_bytes;
    void (*repack_block)(const uint8_t *x, size_t row_bytes, neondot_tile_block *tile);
    // The matmul asks for the weights of a pair of quads in runs of this many columns, at most 80.
    int run_weights;
    // A run's vector i, which is the pair's quad i % 2 in place i / 2, as the weights times
    // `factor`. The calls come in order of i, and `state` lasts from one to the next.
    int8x16_t (*next_weights)(uint8x16_t *state, const neondot_tile_block *x, int pair, int run,
                              int i);
    int factor;
} neondot_own_codes;

// How to read scales that are not fp16. A tile block starts with its rows' scales, as stored.
typedef struct {
    int bytes; // of one; 0 if blocks have no scale
    float32x4x2_t (*of_eight_rows)(const uint8_t *stored);
} neondot_own_scales;

// A part is as much of a weight block as one activation block covers.
typedef struct {
    int (*code_of)(const void *block, int column); // as stored, and not sign-extended
    int scale_offset;                              // in a block as stored
    int block_weights;         // of a block that holds only its codes and its scale
    int code_bits;             // 1, 2, 4 or 8
    int code_step, code_bias;  // a weight is code_step x its code - code_bias
    bool signed_codes;         // in two's complement: the step is 1, and there is no bias to sum
    const int8_t *value_table; // or NULL; what each of 16 codes stands for. Set signed_codes too
    const neondot_own_scales *own_scales; // or NULL
    const neondot_own_codes *own_codes;   // or NULL; replaces scale_offset and the fields on codes
    const ActivationLayout *activations;
    int32x4_t (*activation_sum)(const void *y); // of one activation block, in every lane
    pb_gemv_fn *stored_gemv;                    // takes the rows that fill no tile
} neondot_tile_steps;

// q8_K stores its sums, so a bias costs little.
PB_INLINE int32x4_t neondot_q8_K_sum(const void *block) {
    const block_q8_K *y = block;
    return vdupq_n_s32(vaddlvq_s16(vld1q_s16(y->sums) + vld1q_s16(y->sums + 8)));
}

// q8_0 stores no sums, so a kernel with unsigned codes takes them itself.
PB_INLINE int32x4_t neondot_q8_0_sum(const void *block) {
    const block_q8_0 *y = block;
    const int32x4_t lanes = add_dot_32(
        vdupq_n_s32(0), (int8x16x2_t){{vdupq_n_s8(1), vdupq_n_s8(1)}}, load_32(y->qs), 1);
    const int32x4_t pairs = vpaddq_s32(lanes, lanes);
    return vpaddq_s32(pairs, pairs);
}

PB_INLINE int32x4_t neondot_activation_sum(const neondot_tile_steps *steps, const void *y) {
    return steps->code_bias ? steps->activation_sum(y) : vdupq_n_s32(0);
}

PB_INLINE const int8_t *neondot_activation_values(const neondot_tile_steps *steps, const void *y) {
    return (const int8_t *)y + steps->activations->value_offset;
}

PB_INLINE size_t neondot_scale_bytes(const neondot_tile_steps *steps) {
    return steps->own_scales ? (size_t)steps->own_scales->bytes : sizeof(uint16_t);
}

PB_INLINE float32x4_t scales_of_quad(const neondot_tile_steps *steps, const void *tile, int pair,
                                     int quad_of_pair) {
    const uint8_t *stored = (const uint8_t *)tile + 8 * (size_t)pair * neondot_scale_bytes(steps);
    if (steps->own_scales)
        return steps->own_scales->of_eight_rows(stored).val[quad_of_pair];
    return floats_from_halves(vld1_u16((const uint16_t *)stored + 4 * quad_of_pair));
}

// Where a vector of codes starts in a tile block.
PB_INLINE size_t vector_offset(const neondot_tile_steps *steps, size_t vector) {
    return NEONDOT_TILE_ROWS * neondot_scale_bytes(steps) + 16 * vector;
}

PB_INLINE size_t tile_block_bytes(const neondot_tile_steps *steps) {
    if (steps->own_codes)
        return (size_t)(NEONDOT_TILE_ROWS * steps->own_codes->block_bytes);
    return vector_offset(steps, (size_t)(steps->block_weights / 4) * (size_t)steps->code_bits);
}

// With F fields in a byte, code_bits vectors hold one place of all the quads: field k of vector
// code_bits p + v is place p of quad F v + k. Unless the codes are signed, the top bit is flipped,
// so that a byte read as signed is its unsigned value minus 128.

// Which field of its byte a quad's codes are.
PB_INLINE int field_of_quad(const neondot_tile_steps *steps, int quad) {
    // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): steps with own_codes never come here
    return quad & (8 / steps->code_bits - 1);
}

// Which vector holds a quad's codes for this place.
PB_INLINE size_t vector_of_quad(const neondot_tile_steps *steps, int quad, int place) {
    return (size_t)place * (size_t)steps->code_bits + (size_t)quad / (size_t)(8 / steps->code_bits);
}

PB_INLINE void repack_tile_block(const neondot_tile_steps *steps, const uint8_t *x,
                                 size_t row_bytes, uint8_t *tile) {
    if (steps->own_codes) {
        steps->own_codes->repack_block(x, row_bytes, (neondot_tile_block *)tile);
        return;
    }
    memset(tile, steps->signed_codes ? 0 : 0x80, tile_block_bytes(steps));
    for (int row = 0; row < NEONDOT_TILE_ROWS; row++, x += row_bytes) {
        const int quad = row / 4;
        const int shift = steps->code_bits * field_of_quad(steps, quad);
        memcpy(tile + (size_t)row * neondot_scale_bytes(steps), x + steps->scale_offset,
               neondot_scale_bytes(steps));
        for (int j = 0; j < steps->block_weights; j++) {
            const int code = steps->code_of(x, j);
            const size_t vector = vector_of_quad(steps, quad, place_of_weight(row, j));
            tile[vector_offset(steps, vector) + (size_t)byte_of_weight(row, j)] ^=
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
            repack_tile_block(steps, x + at, row_bytes, repacked);
    memcpy(repacked, x, (size_t)rows * row_bytes);
}

PB_INLINE int place_value(const neondot_tile_steps *steps, int field) {
    return 1 << steps->code_bits * field;
}

// bit_cast: a signed code at the top of its byte, which is its weight times signed_code_factor.
// With a table, the code is looked up instead.
PB_INLINE int8x16_t signed_field(const neondot_tile_steps *steps, uint8x16_t bytes, int field) {
    if (steps->value_table)
        return vqtbl1q_s8(vld1q_s8(steps->value_table), field == 0 ? bytes & 0x0f : bytes >> 4);
    const int spare_bits = 8 - steps->code_bits;
    const uint8x16_t raised = bytes << (spare_bits - steps->code_bits * field);
    return as_signed(field == 0 ? raised : raised & vdupq_n_u8((uint8_t)(0xff << spare_bits)));
}

PB_INLINE int signed_code_factor(const neondot_tile_steps *steps) {
    return steps->value_table ? 1 : 1 << (8 - steps->code_bits);
}

// ---- The gemv ----
//
// Signed codes cannot be separated after summing, so each of their "prefixes" is one field alone.

// The bias in P(k), for each unit of activation. Starting P(k) below zero by that much removes it.
// In q1_0 it is half a code, and field 0's half is left for quad_sums to remove.
PB_INLINE int prefix_bias(const neondot_tile_steps *steps, int field) {
    const int places = (place_value(steps, field + 1) - 1) / (place_value(steps, 1) - 1);
    const bool top = field == 8 / steps->code_bits - 1;
    return places * steps->code_bias / steps->code_step - (top ? 128 : 0);
}

// The bytes that hold four columns of a quad, from column 4 `lane` on, as sdot wants them.
PB_INLINE uint8x16_t load_four_columns(const neondot_tile_steps *steps,
                                       const uint8_t (*vectors)[16], int quad, int lane) {
    if (NEONDOT_TURNS == 1)
        return vld1q_u8(vectors[vector_of_quad(steps, quad, lane)]);
    const uint32x4_t first = (uint32x4_t)vld1q_u8(vectors[vector_of_quad(steps, quad, lane & 2)]);
    const uint32x4_t last = (uint32x4_t)vld1q_u8(vectors[vector_of_quad(steps, quad, lane | 1)]);
    return (uint8x16_t)(lane % 2 ? vuzp2q_u32(first, last) : vuzp1q_u32(first, last));
}

// The lane of an sdot must be a literal; after unrolling, one branch is left.
PB_INLINE int32x4_t add_dots_by_lane(int32x4_t sums, int8x16_t weights, int8x16_t activations,
                                     int lane) {
    return lane == 0   ? vdotq_laneq_s32(sums, weights, activations, 0)
           : lane == 1 ? vdotq_laneq_s32(sums, weights, activations, 1)
           : lane == 2 ? vdotq_laneq_s32(sums, weights, activations, 2)
                       : vdotq_laneq_s32(sums, weights, activations, 3);
}

// Adds the four columns whose activations are in `lane`.
PB_INLINE void add_four_columns(const neondot_tile_steps *steps, int32x4_t prefixes[NEONDOT_QUADS],
                                const uint8_t (*vectors)[16], int8x16_t activations, int lane) {
    uint8x16_t bytes = {0};
    PB_UNROLL
    for (int quad = 0; quad < NEONDOT_QUADS; quad++) {
        const int field = field_of_quad(steps, quad);
        if (field == 0)
            bytes = load_four_columns(steps, vectors, quad, lane);
        const int8x16_t masked =
            steps->signed_codes
                ? signed_field(steps, bytes, field)
                : as_signed(bytes & vdupq_n_u8((uint8_t)(place_value(steps, field + 1) - 1)));
        prefixes[quad] = add_dots_by_lane(prefixes[quad], masked, activations, lane);
        __asm__ volatile("" : : "w"(prefixes[quad])); // keeps this order, which needs few registers
    }
}

// A quad's four dot products, over quad_unit.
PB_INLINE int32x4_t quad_sums(const neondot_tile_steps *steps,
                              const int32x4_t prefixes[NEONDOT_QUADS], int quad, int32x4_t sum) {
    if (field_of_quad(steps, quad) > 0 && !steps->signed_codes)
        return prefixes[quad] - prefixes[quad - 1];
    return steps->code_step * prefixes[quad] - steps->code_bias % steps->code_step * sum;
}

PB_INLINE float quad_unit(const neondot_tile_steps *steps, int quad) {
    const int field = field_of_quad(steps, quad);
    if (steps->signed_codes)
        return 1 / (float)signed_code_factor(steps);
    return field > 0 ? (float)steps->code_step / (float)place_value(steps, field) : 1;
}

// Sets the block's totals on its first part, and adds to them on the others.
PB_INLINE void add_tile_part(const neondot_tile_steps *steps, float32x4_t totals[NEONDOT_QUADS],
                             const uint8_t *x, int part, const void *y) {
    const int8_t *qs = neondot_activation_values(steps, y);
    const int32x4_t sum = neondot_activation_sum(steps, y);
    int32x4_t prefixes[NEONDOT_QUADS];
    PB_UNROLL
    for (int quad = 0; quad < NEONDOT_QUADS; quad++)
        prefixes[quad] = sum * -prefix_bias(steps, field_of_quad(steps, quad));

#pragma GCC unroll 2
    for (int j = 0; j < steps->activations->weights; j += 16) {
        const int8x16_t activations = vld1q_s8(qs + j);
        const uint8_t(*vectors)[16] =
            (const void *)(x + vector_offset(
                                   steps,
                                   vector_of_quad(steps, 0,
                                                  (part * steps->activations->weights + j) >> 2)));
        PB_UNROLL
        for (int lane = 0; lane < 4; lane++) {
            add_four_columns(steps, prefixes, vectors, activations, lane);
            schedule_fence();
        }
    }

    const float scale = steps->activations->scale_of(y);
    PB_UNROLL
    for (int quad = 0; quad < NEONDOT_QUADS; quad++) {
        const float32x4_t sums = vcvtq_f32_s32(quad_sums(steps, prefixes, quad, sum));
        totals[quad] = part == 0 ? sums * scale : vfmaq_n_f32(totals[quad], sums, scale);
    }
}

// Returns the activations of the next block.
PB_INLINE const char *add_tile_block(const neondot_tile_steps *steps,
                                     float32x4_t totals[NEONDOT_QUADS], const uint8_t *x,
                                     const char *y) {
    float32x4_t unscaled[NEONDOT_QUADS] = {0};
    PB_UNROLL
    for (int part = 0; part < 4; part++) {
        if (part < steps->block_weights / steps->activations->weights) {
            add_tile_part(steps, unscaled, x, part, y);
            // Seven masks leave no registers for starting the next part early.
            if (steps->code_bits == 1)
                schedule_fence();
            y += steps->activations->bytes;
        }
    }
    PB_UNROLL
    for (int quad = 0; quad < NEONDOT_QUADS; quad++)
        totals[quad] =
            vfmaq_f32(totals[quad], unscaled[quad], scales_of_quad(steps, x, quad / 2, quad % 2));
    return y;
}

PB_INLINE void neondot_tiled_gemv(const neondot_tile_steps *steps, int64_t n, int64_t rows,
                                  float *s, const char *x, const void *activations) {
    for (; rows >= NEONDOT_TILE_ROWS; rows -= NEONDOT_TILE_ROWS, s += NEONDOT_TILE_ROWS) {
        const char *y = activations;
        float32x4_t totals[NEONDOT_QUADS] = {0};
        for (int64_t i = 0; i < n / steps->block_weights; i++, x += tile_block_bytes(steps))
            y = add_tile_block(steps, totals, (const uint8_t *)x, y);
        PB_UNROLL
        for (int quad = 0; quad < NEONDOT_QUADS; quad++)
            vst1q_f32(s + 4 * quad, totals[quad] * quad_unit(steps, quad));
    }
    if (rows > 0)
        steps->stored_gemv(n, rows, s, x, activations);
}

// ---- The matmul ----
//
// Its inner loop takes a pair of quads, and decodes each of their vectors once for all the columns
// of a strip. The widest strip needs 16 registers for sums and 8 for activations, so the f32 totals
// live in memory, and are added to once for each part.

pb_quantize_fn pb_q8_0_quantize_neon_round;
pb_quantize_fn pb_q8_K_quantize_neon_round;

// A block in a strip is a series of 8-byte units: its scale twice, minus the bias times its sum
// twice, and then its activations.
enum { NEONDOT_SCALE_UNIT, NEONDOT_START_UNIT, NEONDOT_FIRST_VALUE_UNIT };

PB_INLINE int neondot_staged_bytes(const neondot_tile_steps *steps) {
    return 8 * NEONDOT_FIRST_VALUE_UNIT + steps->activations->weights;
}

PB_INLINE void stage_neondot_block(const void *context, char *staged, const void *block) {
    const neondot_tile_steps *steps = context;
    const float32x2_t scale = vdup_n_f32(steps->activations->scale_of(block));
    const int32x2_t start = vget_low_s32(neondot_activation_sum(steps, block)) * -steps->code_bias;
    const int bytes = neondot_staged_bytes(steps);
    stage_units(bytes, staged, NEONDOT_SCALE_UNIT, &scale, 1);
    stage_units(bytes, staged, NEONDOT_START_UNIT, &start, 1);
    stage_units(bytes, staged, NEONDOT_FIRST_VALUE_UNIT, neondot_activation_values(steps, block),
                steps->activations->weights / 8);
}

// How the matmul reads one quad. Its sums come out as `factor` times the dot products, provided
// that they begin at `starts` times the staged start.
typedef struct {
    uint8x16_t mask;
    int factor, starts;
} neondot_quad_reader;

// A biased code is masked where it lies. The flipped top bit takes 128 off the top field's bias.
PB_INLINE neondot_quad_reader reader_of_quad(const neondot_tile_steps *steps, int quad) {
    if (steps->own_codes)
        return (neondot_quad_reader){.factor = steps->own_codes->factor};
    if (steps->signed_codes)
        return (neondot_quad_reader){.factor = signed_code_factor(steps)};
    const int field = field_of_quad(steps, quad), value = place_value(steps, field);
    const bool top = field == 8 / steps->code_bits - 1;
    const uint8x16_t mask = vdupq_n_u8((uint8_t)(place_value(steps, field + 1) - value));
    if (steps->code_bits == 1)
        return (neondot_quad_reader){.mask = mask, .factor = top ? 1 : -1};
    return (neondot_quad_reader){mask, value, value - (top ? 128 / steps->code_bias : 0)};
}

// A single bit's bias is half a code, which no integer start cancels. Testing the bit gives -1 or
// 0, and setting the lowest bit makes that -1 or 1. clang would split a test that it could see.
PB_INLINE int8x16_t read_quad(const neondot_tile_steps *steps, uint8x16_t bytes, int quad,
                              uint8x16_t mask) {
    if (steps->signed_codes)
        return signed_field(steps, bytes, field_of_quad(steps, quad));
    return as_signed(steps->code_bits == 1 ? opaque(vtstq_u8(bytes, mask)) | 1 : bytes & mask);
}

// Quads 2 `pair` and 2 `pair` + 1 of a tile block, against the columns of a strip.
typedef struct {
    int pair, width;
    neondot_quad_reader readers[2];
    uint8x16_t state; // the bytes last loaded, or own_codes' state
    int32x4_t sums[2][WIDEST_STRIP];
} neondot_pair_sums;

enum { NEONDOT_MAX_RUN_WEIGHTS = 80 };

PB_INLINE int neondot_run_weights(const neondot_tile_steps *steps) {
    return steps->own_codes ? steps->own_codes->run_weights : 16;
}

// The counterpart of next_weights, for any codes. Quads that share a byte share its load.
PB_INLINE int8x16_t next_pair_weights(const neondot_tile_steps *steps, neondot_pair_sums *p,
                                      const uint8_t *x, int run, int i) {
    if (steps->own_codes)
        return steps->own_codes->next_weights(&p->state, (const neondot_tile_block *)x, p->pair,
                                              run, i);
    const int quad = 2 * p->pair + i % 2;
    if (i % 2 == 0 || steps->code_bits == 8)
        p->state = vld1q_u8(x + vector_offset(steps, vector_of_quad(steps, quad, 4 * run + i / 2)));
    return read_quad(steps, p->state, quad, p->readers[i % 2].mask);
}

// Adds 16 columns of weights, from column `first` of a run on, times the activations from `unit`
// on.
PB_INLINE void add_pair_sixteen(const neondot_tile_steps *steps, neondot_pair_sums *p,
                                const uint8_t *x, int run, int first, const char *y, int unit) {
    int8x16_t values[WIDEST_STRIP] = {0};
    PB_UNROLL
    for (int slot = 0; slot < WIDEST_STRIP; slot++)
        if (has_slot(p->width, slot))
            values[slot] = load_slot_values(neondot_staged_bytes(steps), p->width, y, slot, unit);
    PB_UNROLL
    for (int i = 0; i < 8; i++) {
        const int8x16_t weights = next_pair_weights(steps, p, x, run, first / 2 + i);
        PB_UNROLL
        for (int slot = 0; slot < WIDEST_STRIP; slot++) {
            if (!has_slot(p->width, slot))
                continue;
            int32x4_t *sums = &p->sums[i % 2][slot];
            *sums = add_slot_products(*sums, weights, values, slot, i / 2);
        }
        schedule_fence();
    }
}

// Adds the products of one part of a pair of quads with a block of each column, from y on.
PB_INLINE void add_pair_part(const neondot_tile_steps *steps, int width,
                             float32x4_t totals[2][WIDEST_STRIP], const uint8_t *x, int pair,
                             int part, const char *y) {
    neondot_pair_sums p = {
        .pair = pair,
        .width = width,
        .readers = {reader_of_quad(steps, 2 * pair), reader_of_quad(steps, 2 * pair + 1)}};
    PB_UNROLL
    for (int i = 0; i < 2 * WIDEST_STRIP; i++)
        if (has_slot(width, i / 2))
            p.sums[i % 2][i / 2] = (int32x4_t)load_slot_unit(neondot_staged_bytes(steps), width, y,
                                                             i / 2, NEONDOT_START_UNIT) *
                                   p.readers[i % 2].starts;

    const int run_weights = neondot_run_weights(steps);
#pragma GCC unroll 1
    for (int j = 0, run = part * steps->activations->weights / run_weights;
         j < steps->activations->weights; j += run_weights, run++) {
        PB_UNROLL
        for (int first = 0; first < NEONDOT_MAX_RUN_WEIGHTS; first += 16)
            if (first < run_weights && j + first < steps->activations->weights)
                add_pair_sixteen(steps, &p, x, run, first, y,
                                 NEONDOT_FIRST_VALUE_UNIT + (j >> 3) + first / 8);
    }

    const float32x4_t scales[2] = {scales_of_quad(steps, x, pair, 0),
                                   scales_of_quad(steps, x, pair, 1)};
    PB_UNROLL
    for (int slot = 0; slot < WIDEST_STRIP; slot++) {
        if (!has_slot(width, slot))
            continue;
        const float32x4_t column_scales = (float32x4_t)load_slot_unit(
            neondot_staged_bytes(steps), width, y, slot, NEONDOT_SCALE_UNIT);
        PB_UNROLL
        for (int q = 0; q < 2; q++)
            totals[q][slot] = vfmaq_f32(totals[q][slot], vcvtq_f32_s32(p.sums[q][slot]),
                                        rows_in_slot(scales[q], slot) * column_scales);
        if (slot % 2)
            schedule_fence();
    }
}

PB_INLINE void multiply_neondot_strip(const void *context, int width, int64_t blocks, float *s,
                                      int64_t stride, const char *x, const char *y) {
    const neondot_tile_steps *steps = context;
    const int parts = steps->block_weights / steps->activations->weights;
    float32x4_t totals[NEONDOT_QUADS][WIDEST_STRIP] = {0};
    for (; blocks > 0; blocks--, x += tile_block_bytes(steps)) {
#pragma GCC unroll 1
        for (int part = 0; part < parts; part++) {
#pragma GCC unroll 1
            for (int pair = 0; pair < NEONDOT_QUADS / 2; pair++)
                add_pair_part(steps, width, totals + 2 * pair, (const uint8_t *)x, pair, part, y);
            y += width * neondot_staged_bytes(steps);
        }
    }
#pragma GCC unroll 1
    for (int quad = 0; quad < NEONDOT_QUADS; quad++) {
        const float unit = 1 / (float)reader_of_quad(steps, quad).factor;
        for (int c = 0; c < width; c++) {
            float *to = s + c * stride + 4 * quad;
            vst1q_f32(to, vfmaq_n_f32(vld1q_f32(to), column_of_slots(totals[quad], c), unit));
        }
    }
}

// `gemv` may be NULL.
PB_INLINE void neondot_matmul(const neondot_tile_steps *steps, pb_quantize_fn *quantize,
                              pb_gemv_fn *gemv, int64_t n, int64_t rows, int64_t columns, float *s,
                              int64_t stride, const void *x, const float *y, void *scratch) {
    const PanelSteps panels = {.context = steps,
                               .block_weights = steps->block_weights,
                               .block_bytes = (int)tile_block_bytes(steps) / NEONDOT_TILE_ROWS,
                               .tile_rows = NEONDOT_TILE_ROWS,
                               .activation_weights = steps->activations->weights,
                               .activation_bytes = steps->activations->bytes,
                               .staged_bytes = neondot_staged_bytes(steps),
                               .quantize = quantize,
                               .gemv = gemv,
                               .stored_gemv = steps->stored_gemv,
                               .stage = stage_neondot_block,
                               .multiply = multiply_neondot_strip};
    matmul_by_panels(&panels, n, rows, columns, s, stride, x, y, scratch);
}
