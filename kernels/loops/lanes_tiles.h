// A repack into transposed tiles, and the gemv and matmul on them, for any tier of common/lanes.h.
// Each 32-bit lane of a vector belongs to one row, so four activations are broadcast to all of
// them, nothing is summed across lanes, and one instruction converts a vector of scales.
//
// A tile is LANES_TILE_ROWS rows. It holds the first block of all of them, then the second, and so
// on. Each such tile block is as large as the blocks that it replaces:
//
//     uint16_t d[LANES_TILE_ROWS];     // or exponent bytes, or nothing
//     uint8_t codes[dwords of codes in a block][LANES_TILE_ROWS][4];
//
// Rows past the last whole tile stay as stored.
#pragma once

#include "common/lanes.h"
#include "loops/panels.h"
#include "q8_0/block.h"
#include "q8_K/block.h"

#include <stddef.h>

enum {
    LANES_TILE_GROUPS = 2, // vectors of rows that share each broadcast
    LANES_TILE_ROWS = LANES_TILE_GROUPS * LANES,
};
_Static_assert(PB_TILE_ROWS % LANES_TILE_ROWS == 0, "threads split at whole tiles");

// What every row needs of an activation block besides its bytes.
typedef struct {
    int32_t start; // cancels the codes' bias
    float scale;
} LanesSummary;

typedef struct {
    // The block as stored. It must be whole dwords of codes, with at most a scale besides.
    int block_weights, block_bytes;
    pb_scale_type scale_type;
    int scale_offset, code_offset;

    // The layout of a tile.
    int fields; // the codes in a byte
    // How the repack rewrites each dword of codes, or NULL if it only moves them.
    ints (*recode)(ints dwords);
    // Field k of the four bytes of a rewritten dword holds four consecutive weights. This is the
    // place in the block of the first, or -1 if the field is unused.
    int (*column_of)(int dword, int k);

    // How to read a tile.
    ints (*codes_of)(ints dwords, int k); // field k of each rewritten byte, as an unsigned code
    int bias;                             // a code is its weight plus this
    // 0, or codes_of leaves field k shifted up by k times this. Each field then has a sum of its
    // own, which is shifted down, exactly, at the end.
    int field_shift;
    // For a matmul alone: if not 0, codes_of gives signed bytes, which are the weights times this.
    int signed_factor;

    // What it is multiplied by. A block of weights spans one activation block for each of its
    // "parts", and its dwords divide evenly among those, in order.
    const ActivationLayout *activations;
    pb_gemv_fn *stored_gemv; // takes the rows that fill no tile
} LanesTileSteps;

// The most that the steps may ask for. clang unrolls before it inlines and learns the real counts,
// so each unrolled loop runs to one of these, and skips what is not there.
enum {
    LANES_MAX_PARTS = 4,
    LANES_MAX_PART_DWORDS = 16,
    LANES_MAX_FIELDS = 8,
    LANES_MAX_PART_FIELDS = 65,
    LANES_MAX_CHAINS = 4, // which is also the most fields, given a field_shift
};

PB_INLINE LanesSummary summary_of(const LanesTileSteps *steps, const char *block) {
    const float scale = steps->activations->scale_of(block);
    if (steps->activations->stored_sum)
        return (LanesSummary){-steps->bias * steps->activations->stored_sum(block), scale};
    // vpsadbw sums unsigned bytes, so each goes in with 128 added.
    const __m256i values =
        _mm256_loadu_si256((const void *)(block + steps->activations->value_offset));
    const __m256i four = _mm256_sad_epu8(values ^ _mm256_set1_epi8(-128), _mm256_setzero_si256());
    const __m128i two = _mm256_castsi256_si128(four) + _mm256_extracti128_si256(four, 1);
    const int sum = _mm_cvtsi128_si32(two + _mm_unpackhi_epi64(two, two)) - 32 * 128;
    return (LanesSummary){-steps->bias * sum, scale};
}

// A recode for formats whose codes lie in order, `bits` wide. vpdpbusd wants four consecutive
// weights in the four bytes of a dword, so weight 4 k + m moves to field k of byte m.
PB_INLINE ints transpose_dword_fields(ints dwords, int bits) {
    unsigned_ints transposed = {0};
    PB_UNROLL
    for (int i = 0; i < 32; i++) {
        if (bits * i >= 32)
            continue;
        const unsigned_ints code = (unsigned_ints)dwords >> bits * i & ((1U << bits) - 1);
        transposed |= code << (i % 4 * 8 + i / 4 * bits);
    }
    return (ints)transposed;
}

PB_INLINE int lanes_code_dwords(const LanesTileSteps *steps) {
    return steps->block_bytes / 4;
}

PB_INLINE int lanes_parts(const LanesTileSteps *steps) {
    return steps->block_weights / steps->activations->weights;
}

// Where a row's scale, and a dword of its codes, lie in a tile block.
PB_INLINE ptrdiff_t lanes_scale_at(const LanesTileSteps *steps, ptrdiff_t row) {
    return steps->block_bytes % 4 * row;
}

PB_INLINE ptrdiff_t lanes_codes_at(const LanesTileSteps *steps, ptrdiff_t dword, ptrdiff_t row) {
    return lanes_scale_at(steps, LANES_TILE_ROWS) + 4 * (LANES_TILE_ROWS * dword + row);
}

// The scales of a group of rows, from `row` on.
PB_INLINE floats lanes_scales(const LanesTileSteps *steps, const char *x, ptrdiff_t row) {
    x += lanes_scale_at(steps, row);
    if (steps->scale_type == PB_SCALE_NONE)
        return repeat_float(1);
    return steps->scale_type == PB_SCALE_F16 ? load_half_floats(x)
                                             : scales_of_exponents(widen_bytes(x));
}

PB_INLINE void repack_lanes_block(const LanesTileSteps *steps, const char *x, int64_t row_bytes,
                                  char *tile) {
#pragma GCC unroll 8
    for (int r = 0; r < LANES_TILE_ROWS; r++, x += row_bytes) {
        memcpy(tile + lanes_scale_at(steps, r), x + steps->scale_offset,
               (size_t)steps->block_bytes % 4);
        for (int j = 0; j < lanes_code_dwords(steps); j++)
            memcpy(tile + lanes_codes_at(steps, j, r), x + steps->code_offset + 4 * j, 4);
    }
    if (!steps->recode)
        return;
    for (int j = 0; j < lanes_code_dwords(steps); j++) {
        for (int r = 0; r < LANES_TILE_ROWS; r += LANES) {
            const ints recoded = steps->recode(load_ints(tile + lanes_codes_at(steps, j, r)));
            memcpy(tile + lanes_codes_at(steps, j, r), &recoded, sizeof recoded);
        }
    }
}

PB_INLINE void lanes_repack(const LanesTileSteps *steps, int64_t n, int64_t rows, const char *x,
                            char *tile) {
    const int64_t blocks = n / steps->block_weights, row_bytes = blocks * steps->block_bytes;
    const int64_t tiled_rows = rows - rows % LANES_TILE_ROWS;
    for (int64_t r = 0; r < tiled_rows; r += LANES_TILE_ROWS)
        for (int64_t i = 0; i < blocks; i++, tile += LANES_TILE_ROWS * steps->block_bytes)
            repack_lanes_block(steps, x + (r * blocks + i) * steps->block_bytes, row_bytes, tile);
    if (rows > tiled_rows && blocks)
        memcpy(tile, x + tiled_rows * row_bytes, (size_t)((rows - tiled_rows) * row_bytes));
}

enum { LANES_PREFETCH_BYTES = 8192, LANES_CHUNK_WEIGHTS = 16384 };

// Independent sums to a group of rows, to cover the multiplier's latency. Short ones also overlap
// with those of the next part, so two are enough.
PB_INLINE int lanes_chains(const LanesTileSteps *steps) {
    if (steps->field_shift)
        return steps->fields;
    return steps->activations->weights > 32 ? 4 : 2;
}

// Adds the products of dword j of a part to the sums of one group of rows.
PB_INLINE void add_lanes_dword(const LanesTileSteps *steps, ints packed, int dword, int j,
                               const char *y, ints chains[LANES_MAX_CHAINS]) {
    const char *values = y + steps->activations->value_offset;
    PB_UNROLL
    for (int k = 0; k < LANES_MAX_FIELDS; k++) {
        const int column = k < steps->fields ? steps->column_of(dword, k) : -1;
        if (column < 0)
            continue;
        const ints four = repeat_dword_at(values + column % steps->activations->weights);
        ints *chain = &chains[(j * steps->fields + k) % lanes_chains(steps)];
        *chain = add_products(*chain, steps->codes_of(packed, k), four);
        __asm__ volatile("" : "+v"(*chain)); // keeps this order, which needs no spills
    }
}

// The integer dot products of the activation block y with one part of each row of a tile block.
PB_INLINE void sum_lanes_part(const LanesTileSteps *steps, const char *x, int part, const char *y,
                              int32_t start, ints sums[LANES_TILE_GROUPS]) {
    const int part_dwords = lanes_code_dwords(steps) / lanes_parts(steps);
    const ints starts[LANES_MAX_CHAINS] = {repeat_int(start)};
    ints chains[LANES_TILE_GROUPS][LANES_MAX_CHAINS];
    PB_UNROLL
    for (int g = 0; g < LANES_TILE_GROUPS; g++) {
        PB_UNROLL
        for (int c = 0; c < LANES_MAX_CHAINS; c++)
            chains[g][c] = open_sums(starts[c]);
    }
    PB_UNROLL
    for (int j = 0; j < LANES_MAX_PART_DWORDS; j++) {
        if (j >= part_dwords)
            continue;
        const int dword = part * part_dwords + j;
        PB_UNROLL
        for (int g = 0; g < LANES_TILE_GROUPS; g++) {
            const char *from = x + lanes_codes_at(steps, dword, g * LANES);
            ints packed = load_ints(from);
            __asm__("" : "+v"(packed)); // one load, not one for each field
            if (4 * LANES * g % CACHE_LINE == 0)
                prefetch_at(from, LANES_PREFETCH_BYTES);
            add_lanes_dword(steps, packed, dword, j, y, chains[g]);
        }
    }
    PB_UNROLL
    for (int g = 0; g < LANES_TILE_GROUPS; g++) {
        sums[g] = close_sums(chains[g][0], starts[0]);
        PB_UNROLL
        for (int c = 1; c < LANES_MAX_CHAINS; c++)
            if (c < lanes_chains(steps))
                sums[g] = add_ints(sums[g], shift_down(close_sums(chains[g][c], starts[c]),
                                                       c * steps->field_shift));
    }
}

// Adds the products of `blocks` tile blocks to s.
PB_INLINE void multiply_lanes_tile(const LanesTileSteps *steps, int64_t blocks, float *s,
                                   const char *x, const char *y, const LanesSummary *summary) {
    floats totals[LANES_TILE_GROUPS];
    PB_UNROLL
    for (int g = 0; g < LANES_TILE_GROUPS; g++)
        totals[g] = (floats)load_ints(s + g * LANES);
    for (; blocks; blocks--, x += LANES_TILE_ROWS * steps->block_bytes) {
        prefetch_at(x, LANES_PREFETCH_BYTES);
        PB_UNROLL
        for (int part = 0; part < LANES_MAX_PARTS; part++) {
            if (part >= lanes_parts(steps))
                continue;
            ints sums[LANES_TILE_GROUPS];
            // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): every part has its summary
            sum_lanes_part(steps, x, part, y, summary->start, sums);
            PB_UNROLL
            for (int g = 0; g < LANES_TILE_GROUPS; g++) {
                const floats scales = lanes_scales(steps, x, g * LANES);
                totals[g] = add_scaled(totals[g], sums[g], scales * summary->scale);
            }
            y += steps->activations->bytes;
            summary++;
        }
    }
    PB_UNROLL
    for (int g = 0; g < LANES_TILE_GROUPS; g++)
        store_floats(s + g * LANES, totals[g]);
}

// Long rows go in chunks, so that their summaries fit on the stack.
PB_INLINE void lanes_tiled_gemv(const LanesTileSteps *steps, int64_t n, int64_t rows, float *s,
                                const char *x, const char *y) {
    const int64_t row_blocks = n / steps->block_weights, parts = lanes_parts(steps);
    const int64_t tiles = rows / LANES_TILE_ROWS, tiled_rows = tiles * LANES_TILE_ROWS;
    const int64_t chunk_blocks = LANES_CHUNK_WEIGHTS / steps->block_weights;
    const int64_t x_bytes = LANES_TILE_ROWS * steps->block_bytes,
                  y_bytes = steps->activations->bytes;
    for (int64_t r = 0; r < tiled_rows; r++)
        s[r] = 0;
    for (int64_t first = 0; tiles && first < row_blocks; first += chunk_blocks) {
        const int64_t blocks = fewer_of(row_blocks - first, chunk_blocks);
        const char *chunk = y + first * parts * y_bytes;
        LanesSummary summaries[LANES_CHUNK_WEIGHTS / 32]; // no activation block is smaller
        for (int64_t i = 0; i < blocks * parts; i++)
            summaries[i] = summary_of(steps, chunk + i * y_bytes);
        for (int64_t t = 0; t < tiles; t++)
            multiply_lanes_tile(steps, blocks, s + t * LANES_TILE_ROWS,
                                x + (t * row_blocks + first) * x_bytes, chunk, summaries);
    }
    if (rows > tiled_rows)
        steps->stored_gemv(n, rows - tiled_rows, s + tiled_rows, x + tiles * row_blocks * x_bytes,
                           y);
}

// ---- The matmul ----
//
// Its inner loop decodes a field of a group of rows once, and multiplies it by four activations of
// each column of a strip. Each column and group has its own sum, which hides the multiplier's
// latency.

PB_INLINE int lanes_part_fields(const LanesTileSteps *steps) {
    return lanes_code_dwords(steps) / lanes_parts(steps) * steps->fields;
}

// A block in a strip is its summary, and then four activations for each field, in the order of
// the tile. So the inner loop walks both in step, and need not be unrolled.
PB_INLINE int lanes_staged_bytes(const LanesTileSteps *steps) {
    return (int)sizeof(LanesSummary) + 4 * lanes_part_fields(steps);
}

PB_INLINE int32_t lanes_start(const LanesTileSteps *steps, const char *values) {
    __m256i pairs = _mm256_setzero_si256();
    for (int i = 0; i < steps->activations->weights; i += 32)
        pairs = _mm256_add_epi16(
            pairs, _mm256_maddubs_epi16(_mm256_set1_epi8(1),
                                        _mm256_loadu_si256((const void *)(values + i))));
    return running_start(
        _mm_add_epi16(_mm256_castsi256_si128(pairs), _mm256_extracti128_si256(pairs, 1)),
        steps->bias);
}

PB_INLINE void stage_lanes_block(const void *context, char *staged, const void *block) {
    const LanesTileSteps *steps = context;
    const char *values = (const char *)block + steps->activations->value_offset;
    const float unit = steps->signed_factor ? 1 / (float)steps->signed_factor : 1;
    const LanesSummary summary = {lanes_start(steps, values),
                                  steps->activations->scale_of(block) * unit};
    memcpy(staged, &summary, sizeof summary);
#pragma GCC unroll 80
    for (int i = 0; i < LANES_MAX_PART_FIELDS; i++) {
        if (i >= lanes_part_fields(steps))
            continue;
        const int column = steps->column_of(i / steps->fields, i % steps->fields);
        uint32_t four = 0;
        if (column >= 0)
            memcpy(&four, values + column, sizeof four);
        if (steps->signed_factor && WIDE_SUMS)
            four ^= 0x80808080; // adds 128 to each
        memcpy(staged + sizeof summary + 4 * i, &four, sizeof four);
    }
}

// vpdpbusd wants one operand unsigned. Where the codes are signed, that is the activations, which
// were raised by 128. vpmaddubsw could saturate on those, so it gets the codes' magnitudes instead,
// and the activations take their signs.
PB_INLINE lane_sums add_strip_products(const LanesTileSteps *steps, lane_sums sums, ints codes,
                                       ints activations) {
    if (!steps->signed_factor)
        return add_running_products(sums, codes, activations);
#ifdef PB_ISA_avx2
    return sums + (lane_sums)widen_word_sums(signed_products(codes, activations));
#else
    return add_running_products(sums, activations, codes);
#endif
}

PB_INLINE ints lowered_codes(const LanesTileSteps *steps, ints packed, int k) {
    return (ints)((unsigned_ints)steps->codes_of(packed, k) >> k * steps->field_shift);
}

// An expanded tile block is a float scale for each row, and then every field as a dword of codes.
PB_INLINE ptrdiff_t lanes_expanded_at(ptrdiff_t field, ptrdiff_t row) {
    return 4 * (LANES_TILE_ROWS * (1 + field) + row);
}

PB_INLINE ptrdiff_t lanes_expanded_bytes(const LanesTileSteps *steps) {
    return lanes_expanded_at(lanes_code_dwords(steps) * steps->fields, 0);
}

PB_INLINE void expand_lanes_segment(const void *context, int64_t blocks, void *expanded,
                                    const char *x) {
    const LanesTileSteps *steps = context;
    for (char *to = expanded; blocks > 0; blocks--) {
        for (int row = 0; row < LANES_TILE_ROWS; row += LANES)
            store_floats((float *)(void *)to + row, lanes_scales(steps, x, row));
#pragma GCC unroll 2
        for (int i = 0; i < lanes_code_dwords(steps) * LANES_TILE_GROUPS; i++) {
            const int dword = i / LANES_TILE_GROUPS, row = i % LANES_TILE_GROUPS * LANES;
            const ints packed = load_ints(x + lanes_codes_at(steps, dword, row));
            prefetch_at(x + lanes_codes_at(steps, dword, row), LANES_PREFETCH_BYTES);
            PB_UNROLL
            for (int k = 0; k < LANES_MAX_FIELDS; k++)
                if (k < steps->fields)
                    *(ints *)(void *)(to + lanes_expanded_at(dword * steps->fields + k, row)) =
                        lowered_codes(steps, packed, k);
        }
        prefetch_at(x, LANES_PREFETCH_BYTES);
        x += LANES_TILE_ROWS * steps->block_bytes;
        to += lanes_expanded_bytes(steps);
    }
}

// What stays in registers along a row: some groups of a tile, against some columns of a strip.
typedef struct {
    bool expanded;
    int groups, columns;
} LanesPass;

typedef struct {
    lane_sums sums[WIDEST_STRIP][LANES_TILE_GROUPS];
    ints excess[LANES_TILE_GROUPS]; // 128 times each row's signed codes
} LanesStripSums;

// Adds the products of one dword of each row, at x, with the activations from y on.
PB_INLINE void add_strip_dword(const LanesTileSteps *steps, LanesPass pass, LanesStripSums *strip,
                               const char *x, const char *y) {
    ints packed[LANES_TILE_GROUPS] = {0}, codes[LANES_TILE_GROUPS];
    PB_UNROLL
    for (int g = 0; g < LANES_TILE_GROUPS; g++) {
        if (g >= pass.groups || pass.expanded)
            continue;
        packed[g] = load_ints(x + 4 * LANES * g);
        __asm__("" : "+v"(packed[g])); // one load, not one for each field
        if (4 * LANES * g % CACHE_LINE == 0)
            prefetch_at(x + 4 * LANES * g, LANES_PREFETCH_BYTES);
    }
    PB_UNROLL
    for (int k = 0; k < LANES_MAX_FIELDS; k++) {
        if (k >= steps->fields)
            continue;
        PB_UNROLL
        for (int g = 0; g < LANES_TILE_GROUPS; g++) {
            codes[g] = pass.expanded ? load_ints(x + 4 * (LANES_TILE_ROWS * k + LANES * g))
                                     : lowered_codes(steps, packed[g], k);
            if (pass.expanded)
                __asm__("" : "+v"(codes[g]));
            if (steps->signed_factor && WIDE_SUMS && g < pass.groups)
                strip->excess[g] =
                    add_products(strip->excess[g], repeat_int((int32_t)0x80808080), codes[g]);
        }
        PB_UNROLL
        for (int i = 0; i < WIDEST_STRIP * LANES_TILE_GROUPS; i++) {
            const int c = i / LANES_TILE_GROUPS, g = i % LANES_TILE_GROUPS;
            if (c >= pass.columns || g >= pass.groups)
                continue;
            const ints four = repeat_dword_at(y + c * lanes_staged_bytes(steps) + 4 * k);
            strip->sums[c][g] = add_strip_products(steps, strip->sums[c][g], codes[g], four);
            // This keeps the order, which needs no spills.
            __asm__ volatile("" : : "v"(strip->sums[c][g]));
        }
    }
}

// Adds the products of one block of each column, at y, with a part of the tile block at x.
PB_INLINE void add_strip_part(const LanesTileSteps *steps, LanesPass pass,
                              floats totals[WIDEST_STRIP][LANES_TILE_GROUPS], const char *x,
                              int part, int row, const char *y) {
    const int dwords = lanes_code_dwords(steps) / lanes_parts(steps),
              run = LANES_MAX_FIELDS / steps->fields;
    const char *codes = x + (pass.expanded ? lanes_expanded_at(part * lanes_part_fields(steps), row)
                                           : lanes_codes_at(steps, part * dwords, row));
    const ptrdiff_t dword_bytes = 4 * LANES_TILE_ROWS * (pass.expanded ? steps->fields : 1);
    LanesStripSums strip = {0};
    PB_UNROLL
    for (int c = 0; c < WIDEST_STRIP; c++) {
        const LanesSummary *summary = (const void *)(y + c * lanes_staged_bytes(steps));
        if (c < pass.columns && steps->bias)
            strip.sums[c][0] = strip.sums[c][1] = (lane_sums)repeat_int(summary->start);
    }
#pragma GCC unroll 1
    for (int first = 0; first < dwords; first += run) {
        PB_UNROLL
        for (int j = 0; j < LANES_MAX_FIELDS; j++)
            if (j < run)
                add_strip_dword(steps, pass, &strip, codes + dword_bytes * (first + j),
                                y + sizeof(LanesSummary) + 4 * steps->fields * (first + j));
    }
    PB_UNROLL
    for (int i = 0; i < WIDEST_STRIP * LANES_TILE_GROUPS; i++) {
        const int c = i / LANES_TILE_GROUPS, g = i % LANES_TILE_GROUPS;
        if (c >= pass.columns || g >= pass.groups)
            continue;
        const LanesSummary *summary = (const void *)(y + c * lanes_staged_bytes(steps));
        const ints sums =
            steps->signed_factor
                ? (ints)((unsigned_ints)strip.sums[c][g] - (unsigned_ints)strip.excess[g])
                : close_sums((ints)strip.sums[c][g], repeat_int(0));
        const floats scales = pass.expanded ? (floats)load_ints(x + 4 * (row + g * LANES))
                                            : lanes_scales(steps, x, row + g * LANES);
        totals[c][g] = add_scaled(totals[c][g], sums, scales * summary->scale);
    }
}

// Rows from `row` on, times columns from y on, of a strip that is `width` wide.
PB_INLINE void make_lanes_pass(const LanesTileSteps *steps, LanesPass pass, int width,
                               int64_t blocks, float *s, int64_t stride, const char *x, int row,
                               const char *y) {
    floats totals[WIDEST_STRIP][LANES_TILE_GROUPS] = {0};
    for (; blocks > 0; blocks--) {
        if (!pass.expanded)
            prefetch_at(x, LANES_PREFETCH_BYTES);
#pragma GCC unroll 1
        for (int part = 0; part < lanes_parts(steps);
             part++, y += width * lanes_staged_bytes(steps))
            add_strip_part(steps, pass, totals, x, part, row, y);
        x += pass.expanded ? lanes_expanded_bytes(steps) : LANES_TILE_ROWS * steps->block_bytes;
    }
    PB_UNROLL
    for (int i = 0; i < WIDEST_STRIP * LANES_TILE_GROUPS; i++) {
        const int c = i / LANES_TILE_GROUPS, g = i % LANES_TILE_GROUPS;
        float *results = s + c * stride + row + g * LANES;
        if (c < pass.columns && g < pass.groups)
            store_floats(results, (floats)load_ints(results) + totals[c][g]);
    }
}

// Sixteen registers hold only eight sums. One group against eight columns decodes least.
PB_INLINE void multiply_lanes_strip(const void *context, int width, int64_t blocks, float *s,
                                    int64_t stride, const char *tile, const char *strip) {
    const LanesPass pass = {false, LANES == 8 && width == WIDEST_STRIP ? 1 : LANES_TILE_GROUPS,
                            width};
    for (int c = 0; c < width; c++) // the results lie far apart, and are needed at the end
        for (size_t line = 0; line < sizeof(float[LANES_TILE_ROWS]); line += CACHE_LINE)
            prefetch_at(s + c * stride, line);
#pragma GCC unroll 1
    for (int row = 0; row < LANES_TILE_ROWS; row += pass.groups * LANES)
        make_lanes_pass(context, pass, width, blocks, s, stride, tile, row, strip);
}

// With nothing left to decode, two groups against four columns load least.
PB_INLINE void multiply_expanded_lanes(const void *context, int width, int64_t blocks, float *s,
                                       const void *expanded, const char *strip,
                                       const char *upcoming) {
    const LanesPass pass = {true, LANES_TILE_GROUPS, LANES / 2};
    (void)upcoming;
#pragma GCC unroll 1
    for (int c = 0; c < width; c += pass.columns)
        make_lanes_pass(context, pass, width, blocks, s + c * LANES_TILE_ROWS, LANES_TILE_ROWS,
                        expanded, 0, strip + c * lanes_staged_bytes(context));
}

// Expanding pays with 256-bit vectors. Storing 512-bit ones costs more than decoding them again.
enum { LANES_EXPAND_FROM = 32, LANES_SEGMENT_WEIGHTS = 1024, LANES_MAY_EXPAND = LANES == 8 };

// `gemv` may be NULL.
PB_INLINE void lanes_matmul(const LanesTileSteps *steps, pb_quantize_fn *quantize, pb_gemv_fn *gemv,
                            int64_t n, int64_t rows, int64_t columns, float *s, int64_t stride,
                            const void *x, const float *y, void *scratch) {
    const PanelSteps panels = {
        .context = steps,
        .block_weights = steps->block_weights,
        .block_bytes = steps->block_bytes,
        .tile_rows = LANES_TILE_ROWS,
        .activation_weights = steps->activations->weights,
        .activation_bytes = steps->activations->bytes,
        .staged_bytes = lanes_staged_bytes(steps),
        .quantize = quantize,
        .gemv = gemv,
        .stored_gemv = steps->stored_gemv,
        .stage = stage_lanes_block,
        .multiply = multiply_lanes_strip,
        .expand_from = LANES_EXPAND_FROM,
        .segment_blocks = LANES_SEGMENT_WEIGHTS / steps->block_weights,
        .expand = LANES_MAY_EXPAND && steps->fields > 1 ? expand_lanes_segment : NULL,
        .multiply_expanded = multiply_expanded_lanes};
    matmul_by_panels(&panels, n, rows, columns, s, stride, x, y, scratch);
}
