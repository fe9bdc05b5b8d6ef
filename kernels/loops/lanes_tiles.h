// A repack into transposed tiles, and the gemv and matmul on them, for any tier of common/lanes.h.
// Each 32-bit lane of a vector belongs to one row, so four activations are broadcast to all of
// them, nothing is summed across lanes, and one instruction converts a vector of scales.
//
// A tile is LANES_TILE_ROWS rows. It holds the first block of all of them, then the second, and so
// on. Each such tile block is as large as the blocks that it replaces, and a whole number of
// vectors:
//
//     uint16_t d[LANES_TILE_ROWS];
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

// A format of activations. The two that exist are below.
typedef struct {
    int block_weights, block_bytes;
    int value_offset; // where a block's signed bytes start
    float (*scale_of)(const void *block);
    void (*summarize)(LanesSummary *summary, const void *block, int bias);
} LanesTileActivations;

typedef struct {
    // The block as stored. It must be an fp16 scale and whole dwords of codes, with nothing else.
    int block_weights, block_bytes;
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
    const LanesTileActivations *activations;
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

PB_INLINE void summarize_q8_0_block(LanesSummary *summary, const void *block, int bias) {
    const block_q8_0 *y = block;
    // vpsadbw sums unsigned bytes, so each goes in with 128 added.
    const __m256i raised = _mm256_loadu_si256((const void *)y->qs) ^ _mm256_set1_epi8(-128);
    const __m256i four = _mm256_sad_epu8(raised, _mm256_setzero_si256());
    const __m128i two = _mm256_castsi256_si128(four) + _mm256_extracti128_si256(four, 1);
    const int sum = _mm_cvtsi128_si32(two + _mm_unpackhi_epi64(two, two)) - 32 * 128;
    *summary = (LanesSummary){-bias * sum, float_from_half(y->d)};
}

PB_INLINE void summarize_q8_K_block(LanesSummary *summary, const void *block, int bias) {
    const block_q8_K *y = block;
    *summary = (LanesSummary){-bias * sum_of_activations(y), y->d};
}

static const LanesTileActivations lanes_q8_0 = {32, sizeof(block_q8_0), offsetof(block_q8_0, qs),
                                                scale_of_q8_0_block, summarize_q8_0_block};
static const LanesTileActivations lanes_q8_K = {256, sizeof(block_q8_K), offsetof(block_q8_K, qs),
                                                scale_of_q8_K_block, summarize_q8_K_block};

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
    return (steps->block_bytes - 2) / 4;
}

PB_INLINE int lanes_parts(const LanesTileSteps *steps) {
    return steps->block_weights / steps->activations->block_weights;
}

// Where a row's scale, and a dword of its codes, lie in a tile block.
PB_INLINE ptrdiff_t lanes_scale_at(ptrdiff_t row) {
    return 2 * row;
}

PB_INLINE ptrdiff_t lanes_codes_at(ptrdiff_t dword, ptrdiff_t row) {
    return 2 * LANES_TILE_ROWS + 4 * (LANES_TILE_ROWS * dword + row);
}

PB_INLINE void repack_lanes_block(const LanesTileSteps *steps, const char *x, int64_t row_bytes,
                                  char *tile) {
#pragma GCC unroll 8
    for (int r = 0; r < LANES_TILE_ROWS; r++, x += row_bytes) {
        memcpy(tile + lanes_scale_at(r), x + steps->scale_offset, 2);
        for (int j = 0; j < lanes_code_dwords(steps); j++)
            memcpy(tile + lanes_codes_at(j, r), x + steps->code_offset + 4 * j, 4);
    }
    if (!steps->recode)
        return;
    for (int j = 0; j < lanes_code_dwords(steps); j++) {
        for (int r = 0; r < LANES_TILE_ROWS; r += LANES) {
            const ints recoded = steps->recode(load_ints(tile + lanes_codes_at(j, r)));
            memcpy(tile + lanes_codes_at(j, r), &recoded, sizeof recoded);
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
    return steps->activations->block_weights > 32 ? 4 : 2;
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
        int32_t four;
        memcpy(&four, values + column % steps->activations->block_weights, sizeof four);
        ints *chain = &chains[(j * steps->fields + k) % lanes_chains(steps)];
        *chain = add_products(*chain, steps->codes_of(packed, k), repeat_int(four));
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
            const char *from = x + lanes_codes_at(dword, g * LANES);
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
                const floats scales = load_half_floats(x + lanes_scale_at(g * LANES));
                totals[g] = add_scaled(totals[g], sums[g], scales * summary->scale);
            }
            y += steps->activations->block_bytes;
            summary++;
        }
    }
    PB_UNROLL
    for (int g = 0; g < LANES_TILE_GROUPS; g++) {
        const floats total = totals[g];
        memcpy(s + g * LANES, &total, sizeof total);
    }
}

// Long rows go in chunks, so that their summaries fit on the stack.
PB_INLINE void lanes_tiled_gemv(const LanesTileSteps *steps, int64_t n, int64_t rows, float *s,
                                const char *x, const char *y) {
    const int64_t row_blocks = n / steps->block_weights, parts = lanes_parts(steps);
    const int64_t tiles = rows / LANES_TILE_ROWS, tiled_rows = tiles * LANES_TILE_ROWS;
    const int64_t chunk_blocks = LANES_CHUNK_WEIGHTS / steps->block_weights;
    const int64_t x_bytes = LANES_TILE_ROWS * steps->block_bytes,
                  y_bytes = steps->activations->block_bytes;
    for (int64_t r = 0; r < tiled_rows; r++)
        s[r] = 0;
    for (int64_t first = 0; tiles && first < row_blocks; first += chunk_blocks) {
        const int64_t blocks =
            row_blocks - first < chunk_blocks ? row_blocks - first : chunk_blocks;
        const char *chunk = y + first * parts * y_bytes;
        LanesSummary summaries[LANES_CHUNK_WEIGHTS / 32]; // no activation block is smaller
        for (int64_t i = 0; i < blocks * parts; i++)
            steps->activations->summarize(&summaries[i], chunk + i * y_bytes, steps->bias);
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

// The quantisers that a matmul can name.
#ifdef PB_ISA_avx512
#define LANES_QUANTIZE_Q8_0 pb_q8_0_quantize_avx512_round
#define LANES_QUANTIZE_Q8_K pb_q8_K_quantize_avx512_round
#else
#define LANES_QUANTIZE_Q8_0 pb_q8_0_quantize_avx2_round
#define LANES_QUANTIZE_Q8_K pb_q8_K_quantize_avx2_round
#endif
pb_quantize_fn LANES_QUANTIZE_Q8_0;
pb_quantize_fn LANES_QUANTIZE_Q8_K;

PB_INLINE int lanes_part_fields(const LanesTileSteps *steps) {
    return lanes_code_dwords(steps) / lanes_parts(steps) * steps->fields;
}

// A block in a strip is its summary, and then four activations for each field, in the order of
// the tile. So the inner loop walks both in step, and need not be unrolled.
PB_INLINE int lanes_staged_bytes(const LanesTileSteps *steps) {
    return (int)sizeof(LanesSummary) + 4 * lanes_part_fields(steps);
}

// Without VNNI, each word of a lane starts at minus the bias times the activations that it will
// meet. Words may wrap on the way: they end as sums of weights times activations, which fit.
PB_INLINE int32_t lanes_start(const LanesTileSteps *steps, const char *values) {
    __m256i pairs = _mm256_setzero_si256();
    for (int i = 0; i < steps->activations->block_weights; i += 32)
        pairs = _mm256_add_epi16(
            pairs, _mm256_maddubs_epi16(_mm256_set1_epi8(1),
                                        _mm256_loadu_si256((const void *)(values + i))));
    __m128i sums = _mm_add_epi16(_mm256_castsi256_si128(pairs), _mm256_extracti128_si256(pairs, 1));
    sums = _mm_add_epi16(sums, _mm_srli_si128(sums, 8));
    sums = _mm_add_epi16(sums, _mm_srli_si128(sums, 4));
    const __m128i factor = _mm_set1_epi16((short)-steps->bias);
    return _mm_cvtsi128_si32(WIDE_SUMS ? _mm_madd_epi16(sums, factor)
                                       : _mm_mullo_epi16(sums, factor));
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

// vpdpbusd's own type. With any other, gcc copies each sum on every pass of a loop.
typedef int32_t lane_sums __attribute__((vector_size(sizeof(ints))));

// vpdpbusd wants one operand unsigned. Where the codes are signed, that is the activations, which
// were raised by 128. vpmaddubsw could saturate on those, so it gets the codes' magnitudes instead,
// and the activations take their signs.
PB_INLINE lane_sums add_strip_products(const LanesTileSteps *steps, lane_sums sums, ints codes,
                                       ints activations) {
    if (!steps->signed_factor && WIDE_SUMS)
        return (lane_sums)add_products((ints)sums, codes, activations);
    if (!steps->signed_factor) {
        // Left to itself, gcc adds into another register and copies the sum back.
        __asm__("vpaddw %1, %0, %0"
                : "+v"(sums)
                : "v"(add_word_products(repeat_int(0), codes, activations)));
        return sums;
    }
#ifdef PB_ISA_avx2
    return sums + (lane_sums)(widen_word_sums(_mm256_maddubs_epi16(
                      _mm256_abs_epi8(codes), _mm256_sign_epi8(activations, codes))));
#else
    return (lane_sums)add_products((ints)sums, activations, codes);
#endif
}

// Some groups of a tile's rows, against the columns of a strip.
typedef struct {
    int groups, width;
    lane_sums sums[WIDEST_STRIP][LANES_TILE_GROUPS];
    ints excess[LANES_TILE_GROUPS]; // 128 times each row's signed codes
} LanesStripSums;

// Adds the products of one dword of each row, at x, with the activations from y on.
PB_INLINE void add_strip_dword(const LanesTileSteps *steps, LanesStripSums *strip, const char *x,
                               const char *y) {
    ints packed[LANES_TILE_GROUPS] = {0}, codes[LANES_TILE_GROUPS];
    PB_UNROLL
    for (int g = 0; g < LANES_TILE_GROUPS; g++) {
        if (g >= strip->groups)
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
            codes[g] =
                (ints)((unsigned_ints)steps->codes_of(packed[g], k) >> k * steps->field_shift);
            if (steps->signed_factor && WIDE_SUMS && g < strip->groups)
                strip->excess[g] =
                    add_products(strip->excess[g], repeat_int((int32_t)0x80808080), codes[g]);
        }
        PB_UNROLL
        for (int i = 0; i < WIDEST_STRIP * LANES_TILE_GROUPS; i++) {
            const int c = i / LANES_TILE_GROUPS, g = i % LANES_TILE_GROUPS;
            if (c >= strip->width || g >= strip->groups)
                continue;
            int32_t four;
            memcpy(&four, y + c * lanes_staged_bytes(steps) + 4 * k, sizeof four);
            strip->sums[c][g] =
                add_strip_products(steps, strip->sums[c][g], codes[g], repeat_int(four));
            __asm__ volatile(""
                             :
                             : "v"(strip->sums[c][g])); // keeps this order, which needs no spills
        }
    }
}

// Adds the products of one block of each column, at y, with the codes from x on.
PB_INLINE void add_strip_part(const LanesTileSteps *steps, int groups, int width,
                              floats totals[WIDEST_STRIP][LANES_TILE_GROUPS], const char *scales,
                              const char *x, const char *y) {
    const int dwords = lanes_code_dwords(steps) / lanes_parts(steps),
              run = LANES_MAX_FIELDS / steps->fields;
    LanesStripSums strip = {.groups = groups, .width = width};
    PB_UNROLL
    for (int c = 0; c < WIDEST_STRIP; c++) {
        const LanesSummary *summary = (const void *)(y + c * lanes_staged_bytes(steps));
        if (c < width && steps->bias)
            strip.sums[c][0] = strip.sums[c][1] = (lane_sums)repeat_int(summary->start);
    }
#pragma GCC unroll 1
    for (int first = 0; first < dwords; first += run) {
        PB_UNROLL
        for (int j = 0; j < LANES_MAX_FIELDS; j++)
            if (j < run)
                add_strip_dword(steps, &strip, x + 4 * LANES_TILE_ROWS * (first + j),
                                y + sizeof(LanesSummary) + 4 * steps->fields * (first + j));
    }
    PB_UNROLL
    for (int i = 0; i < WIDEST_STRIP * LANES_TILE_GROUPS; i++) {
        const int c = i / LANES_TILE_GROUPS, g = i % LANES_TILE_GROUPS;
        if (c >= width || g >= groups)
            continue;
        const LanesSummary *summary = (const void *)(y + c * lanes_staged_bytes(steps));
        const ints sums =
            steps->signed_factor
                ? (ints)((unsigned_ints)strip.sums[c][g] - (unsigned_ints)strip.excess[g])
                : close_sums((ints)strip.sums[c][g], repeat_int(0));
        totals[c][g] =
            add_scaled(totals[c][g], sums,
                       load_half_floats(scales + lanes_scale_at(g * LANES)) * summary->scale);
    }
}

// Sixteen registers hold the sums of the widest strip for only one group at a time.
PB_INLINE void multiply_lanes_strip(const void *context, int width, int64_t blocks, float *s,
                                    int64_t stride, const char *tile, const char *strip) {
    const LanesTileSteps *steps = context;
    const int groups = LANES == 8 && width == WIDEST_STRIP ? 1 : LANES_TILE_GROUPS;
    const int part_dwords = lanes_code_dwords(steps) / lanes_parts(steps);
    for (int c = 0; c < width; c++) // the results lie far apart, and are needed at the end
        for (size_t line = 0; line < sizeof(float[LANES_TILE_ROWS]); line += CACHE_LINE)
            prefetch_at(s + c * stride, line);
#pragma GCC unroll 1
    for (int row = 0; row < LANES_TILE_ROWS; row += groups * LANES) {
        floats totals[WIDEST_STRIP][LANES_TILE_GROUPS] = {0};
        const char *x = tile, *y = strip;
        for (int64_t b = 0; b < blocks; b++, x += LANES_TILE_ROWS * steps->block_bytes) {
            prefetch_at(x, LANES_PREFETCH_BYTES);
#pragma GCC unroll 1
            for (int part = 0; part < lanes_parts(steps);
                 part++, y += width * lanes_staged_bytes(steps))
                add_strip_part(steps, groups, width, totals, x + lanes_scale_at(row),
                               x + lanes_codes_at(part * part_dwords, row), y);
        }
        PB_UNROLL
        for (int i = 0; i < WIDEST_STRIP * LANES_TILE_GROUPS; i++) {
            const int c = i / LANES_TILE_GROUPS, g = i % LANES_TILE_GROUPS;
            if (c >= width || g >= groups)
                continue;
            const floats total = (floats)load_ints(s + c * stride + row + g * LANES) + totals[c][g];
            memcpy(s + c * stride + row + g * LANES, &total, sizeof total);
        }
    }
}

// `gemv` may be NULL.
PB_INLINE void lanes_matmul(const LanesTileSteps *steps, pb_quantize_fn *quantize, pb_gemv_fn *gemv,
                            int64_t n, int64_t rows, int64_t columns, float *s, int64_t stride,
                            const void *x, const float *y, void *scratch) {
    const PanelSteps panels = {.context = steps,
                               .block_weights = steps->block_weights,
                               .block_bytes = steps->block_bytes,
                               .tile_rows = LANES_TILE_ROWS,
                               .activation_weights = steps->activations->block_weights,
                               .activation_bytes = steps->activations->block_bytes,
                               .staged_bytes = lanes_staged_bytes(steps),
                               .quantize = quantize,
                               .gemv = gemv,
                               .stored_gemv = steps->stored_gemv,
                               .stage = stage_lanes_block,
                               .multiply = multiply_lanes_strip};
    matmul_by_panels(&panels, n, rows, columns, s, stride, x, y, scratch);
}
