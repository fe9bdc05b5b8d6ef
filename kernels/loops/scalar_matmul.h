// The scalar matmul, on rows as stored. A block of weights is decoded once into bytes, and each
// byte then meets all the columns of a strip, whose sums stay in registers.
#pragma once

#include "common/scalar.h"
#include "loops/panels.h"

// A weight is the block's scale x scales[s] x its integer - minimum_scale x minimums[s].
typedef struct {
    int8_t scales[PB_MAX_SUB_BLOCKS], minimums[PB_MAX_SUB_BLOCKS];
    float minimum_scale;
} ScalarSubBlocks;

// A part is as much of a weight block as one activation block covers.
typedef struct {
    int block_weights, block_bytes;
    const ActivationLayout *activations;
    pb_quantize_fn *quantize; // one of the two below
    // Writes a block's integers in order, and returns the scale that makes them its weights.
    float (*decode)(const void *block, int8_t *restrict values);
    pb_gemv_fn *gemv; // takes a single column
    // For a block that has sub-blocks, and is a single part. Otherwise these are 0.
    int sub_block_weights;
    bool has_minimums;
    void (*decode_sub_blocks)(const void *block, ScalarSubBlocks *sub);
} ScalarMatmulSteps;

pb_quantize_fn pb_q8_0_quantize_scalar_round;
pb_quantize_fn pb_q8_K_quantize_scalar_round;

// A block in a strip. Where there are minimums, the sum of each sub-block follows, as a float.
typedef struct {
    float scale;
    int8_t values[];
} ScalarStagedBlock;

PB_INLINE int scalar_sum_count(const ScalarMatmulSteps *steps) {
    return steps->has_minimums ? steps->block_weights / steps->sub_block_weights : 0;
}

PB_INLINE int scalar_sum_offset(const ScalarMatmulSteps *steps, int sub_block) {
    return (int)sizeof(ScalarStagedBlock) + steps->activations->weights +
           sub_block * (int)sizeof(float);
}

PB_INLINE int scalar_staged_bytes(const ScalarMatmulSteps *steps) {
    return scalar_sum_offset(steps, scalar_sum_count(steps));
}

PB_INLINE void stage_scalar_block(const void *context, char *staged, const void *block) {
    const ScalarMatmulSteps *steps = context;
    ScalarStagedBlock *to = (void *)staged;
    to->scale = steps->activations->scale_of(block);
    memcpy(to->values, (const char *)block + steps->activations->value_offset,
           (size_t)steps->activations->weights);
    for (int s = 0; s < scalar_sum_count(steps); s++) {
        int sum = 0;
        for (int j = 0; j < steps->sub_block_weights; j++)
            sum += to->values[s * steps->sub_block_weights + j];
        *(float *)(staged + scalar_sum_offset(steps, s)) = (float)sum;
    }
}

// Adds the products of one decoded part with a block of each column, from y on. Where there are
// sub-blocks, it takes only sub-block s, whose weights are less by `minimum`.
PB_INLINE void add_scalar_part(const ScalarMatmulSteps *steps, int width,
                               float totals[WIDEST_STRIP], const int8_t *values, float scale,
                               const char *y, int s, float minimum) {
    const int count =
        steps->sub_block_weights ? steps->sub_block_weights : steps->activations->weights;
    int sums[WIDEST_STRIP] = {0};
    const int first = s * count, end = first + count;
#pragma GCC unroll 2
    for (int j = first; j < end; j++) {
        PB_UNROLL
        for (int c = 0; c < WIDEST_STRIP; c++) {
            if (c >= width)
                continue;
            const ScalarStagedBlock *column = (const void *)(y + c * scalar_staged_bytes(steps));
            sums[c] += values[j] * column->values[j];
        }
    }
    PB_UNROLL
    for (int c = 0; c < WIDEST_STRIP; c++) {
        if (c >= width)
            continue;
        const ScalarStagedBlock *column = (const void *)(y + c * scalar_staged_bytes(steps));
        if (steps->has_minimums) {
            const float sum = *(const float *)((const char *)column + scalar_sum_offset(steps, s));
            totals[c] += ((float)sums[c] * scale - sum * minimum) * column->scale;
        } else {
            totals[c] += (float)sums[c] * (scale * column->scale);
        }
    }
}

PB_INLINE void add_scalar_sub_blocks(const ScalarMatmulSteps *steps, int width,
                                     float totals[WIDEST_STRIP], const void *block,
                                     const int8_t *values, float scale, const char *y) {
    ScalarSubBlocks sub;
    steps->decode_sub_blocks(block, &sub);
    const int count = steps->block_weights / steps->sub_block_weights;
#pragma GCC unroll 1
    for (int s = 0; s < count; s++)
        add_scalar_part(steps, width, totals, values, scale * (float)sub.scales[s], y, s,
                        steps->has_minimums ? sub.minimum_scale * (float)sub.minimums[s] : 0);
}

PB_INLINE void multiply_scalar_strip(const void *context, int width, int64_t blocks, float *s,
                                     int64_t stride, const char *x, const char *y) {
    const ScalarMatmulSteps *steps = context;
    float totals[WIDEST_STRIP] = {0};
    for (; blocks > 0; blocks--, x += steps->block_bytes) {
        int8_t values[PB_MAX_BLOCK_WEIGHTS];
        const float scale = steps->decode(x, values);
#pragma GCC unroll 1
        for (int j = 0; j < steps->block_weights; j += steps->activations->weights) {
            if (steps->sub_block_weights)
                add_scalar_sub_blocks(steps, width, totals, x, values, scale, y);
            else
                add_scalar_part(steps, width, totals, values + j, scale, y, 0, 0);
            y += width * scalar_staged_bytes(steps);
        }
    }
    PB_UNROLL
    for (int c = 0; c < WIDEST_STRIP; c++)
        if (c < width)
            s[c * stride] += totals[c];
}

PB_INLINE void scalar_matmul(const ScalarMatmulSteps *steps, int64_t n, int64_t rows,
                             int64_t columns, float *s, int64_t stride, const void *x,
                             const float *y, void *scratch) {
    const PanelSteps panels = {.context = steps,
                               .block_weights = steps->block_weights,
                               .block_bytes = steps->block_bytes,
                               .tile_rows = 1,
                               .activation_weights = steps->activations->weights,
                               .activation_bytes = steps->activations->bytes,
                               .staged_bytes = scalar_staged_bytes(steps),
                               .quantize = steps->quantize,
                               .gemv = steps->gemv,
                               .stored_gemv = steps->gemv,
                               .stage = stage_scalar_block,
                               .multiply = multiply_scalar_strip};
    matmul_by_panels(&panels, n, rows, columns, s, stride, x, y, scratch);
}
