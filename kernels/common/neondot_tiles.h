// gemv on repacked tiles, for codes of 1, 2 or 4 bits. A 32-bit lane holds four columns, and sdot
// by element multiplies every lane by the same four activations: no sum ever crosses lanes.
//
// The fields of a byte belong to different rows, so they meet the same activation and can be
// separated after summing. Let P(k) be the dot product of the bytes with all above field k masked
// off. Then P(k) - P(k-1) is field k's own, times its place value; the top field needs no mask.
//
// The including file has included neon_rows.h, which takes the rows that fill no tile, and defines
//   CODE_BITS, CODE_STEP, CODE_BIAS   a weight is CODE_STEP x its code - CODE_BIAS
//   activation_sum(y)                 the sum of an activation block, in every lane
#pragma once

enum {
    FIELDS = 8 / CODE_BITS,
    QUADS = PB_TILE_ROWS / 4, // accumulators, of four rows each
    VECTORS = QUADS / FIELDS, // that hold four columns of a tile
};

// Field k of qs[c][v][4 lane + j] is column 4 c + j of row 4 (FIELDS v + k) + lane. The top bit is
// flipped, so that a byte read as signed is its unsigned value minus 128.
typedef struct {
    uint16_t d[PB_TILE_ROWS];
    uint8_t qs[BLOCK_WEIGHTS / 4][VECTORS][16];
} tile_block;
_Static_assert(sizeof(tile_block) == PB_TILE_ROWS * sizeof(weight_block), "the size is unchanged");

static void repack_block(const weight_block *x, int64_t row_blocks, tile_block *tile) {
    memset(tile->qs, 0x80, sizeof tile->qs);
    for (int row = 0; row < PB_TILE_ROWS; row++, x += row_blocks) {
        const int vector = row / 4 / FIELDS, field = row / 4 % FIELDS, lane = row % 4;
        int8_t weights[BLOCK_WEIGHTS];
        PB_THIS_FORMAT.decode((const uint8_t *)x, weights);
        tile->d[row] = x->d;
        for (int j = 0; j < BLOCK_WEIGHTS; j++) {
            const int code = (weights[j] + CODE_BIAS) / CODE_STEP;
            tile->qs[j / 4][vector][4 * lane + j % 4] ^= (uint8_t)(code << CODE_BITS * field);
        }
    }
}

static void repack(int64_t n, int64_t rows, const void *stored, void *repacked) {
    const int64_t blocks = n / BLOCK_WEIGHTS;
    const weight_block *x = stored;
    tile_block *tile = repacked;
    for (; rows >= PB_TILE_ROWS; rows -= PB_TILE_ROWS, x += PB_TILE_ROWS * blocks)
        for (int64_t i = 0; i < blocks; i++)
            repack_block(x + i, blocks, tile++);
    memcpy(tile, x, (size_t)(rows * blocks) * sizeof *x);
}

PB_INLINE int place_value(int field) {
    return 1 << CODE_BITS * field;
}

// The bias in P(k), for each unit of activation. Starting P(k) below zero by that much removes it.
// In q1_0 it is half a code, and field 0's half is left for field_sum to remove.
PB_INLINE int prefix_bias(int field) {
    const int places = (place_value(field + 1) - 1) / (place_value(1) - 1);
    return places * CODE_BIAS / CODE_STEP - (field == FIELDS - 1 ? 128 : 0);
}

// Adds four columns. The lane of an sdot must be a literal; after unrolling, one branch is left.
PB_INLINE void add_columns(int32x4_t prefixes[FIELDS], uint8x16_t bytes, int8x16_t activations,
                           int lane) {
    PB_UNROLL
    for (int k = 0; k < FIELDS; k++) {
        const int8x16_t masked = as_signed(bytes & vdupq_n_u8((uint8_t)(place_value(k + 1) - 1)));
        prefixes[k] = lane == 0   ? vdotq_laneq_s32(prefixes[k], masked, activations, 0)
                      : lane == 1 ? vdotq_laneq_s32(prefixes[k], masked, activations, 1)
                      : lane == 2 ? vdotq_laneq_s32(prefixes[k], masked, activations, 2)
                                  : vdotq_laneq_s32(prefixes[k], masked, activations, 3);
        __asm__ volatile("" : "+w"(prefixes[k])); // keeps this order, which needs few registers
    }
}

// Four rows' dot products, over field_unit.
PB_INLINE int32x4_t field_sum(const int32x4_t prefixes[FIELDS], int field, int32x4_t sum) {
    if (field > 0)
        return prefixes[field] - prefixes[field - 1];
    return CODE_STEP * prefixes[0] - CODE_BIAS % CODE_STEP * sum;
}

PB_INLINE float field_unit(int field) {
    return field > 0 ? (float)CODE_STEP / (float)place_value(field) : 1;
}

// Sets the block's totals on its first part, and adds to them on the others.
PB_INLINE void add_tile_part(float32x4_t totals[QUADS], const tile_block *x, int part,
                             const activation_block *y) {
    const int32x4_t sum = activation_sum(y);
    int32x4_t prefixes[VECTORS][FIELDS];
    PB_UNROLL
    for (int quad = 0; quad < QUADS; quad++)
        prefixes[quad / FIELDS][quad % FIELDS] = sum * -prefix_bias(quad % FIELDS);

#pragma GCC unroll 2
    for (int j = 0; j < PART_WEIGHTS; j += 16) {
        const int8x16_t activations = vld1q_s8(y->qs + j);
        const uint8_t(*columns)[VECTORS][16] = x->qs + (part * PART_WEIGHTS + j) / 4;
        PB_UNROLL
        for (int lane = 0; lane < 4; lane++) {
            PB_UNROLL
            for (int v = 0; v < VECTORS; v++)
                add_columns(prefixes[v], vld1q_u8(columns[lane][v]), activations, lane);
            schedule_fence();
        }
    }

    const float scale = SCALE_OF(*y);
    PB_UNROLL
    for (int quad = 0; quad < QUADS; quad++) {
        const float32x4_t sums =
            vcvtq_f32_s32(field_sum(prefixes[quad / FIELDS], quad % FIELDS, sum));
        totals[quad] = part == 0 ? sums * scale : vfmaq_n_f32(totals[quad], sums, scale);
    }
}

PB_INLINE void add_tile_block(float32x4_t totals[QUADS], const tile_block *x,
                              const activation_block *y) {
    float32x4_t unscaled[QUADS] = {0};
    PB_UNROLL
    for (int part = 0; part < PARTS; part++)
        add_tile_part(unscaled, x, part, y + part);
    PB_UNROLL
    for (int quad = 0; quad < QUADS; quad++)
        totals[quad] =
            vfmaq_f32(totals[quad], unscaled[quad], floats_from_halves(vld1_u16(x->d + 4 * quad)));
}

static void gemv(int64_t n, int64_t rows, float *s, const void *repacked, const void *activations) {
    const tile_block *x = repacked;
    for (; rows >= PB_TILE_ROWS; rows -= PB_TILE_ROWS, s += PB_TILE_ROWS) {
        const activation_block *y = activations;
        float32x4_t totals[QUADS] = {0};
        for (int64_t i = 0; i < n / BLOCK_WEIGHTS; i++, y += PARTS)
            add_tile_block(totals, x++, y);
        PB_UNROLL
        for (int quad = 0; quad < QUADS; quad++)
            vst1q_f32(s + 4 * quad, totals[quad] * field_unit(quad % FIELDS));
    }
    rows_as_stored(n, rows, s, (const void *)x, activations);
}
PB_EXPORT_REPACKED_GEMV();
