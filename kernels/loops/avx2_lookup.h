// A gemv that looks up sums of activations instead of multiplying.
//
// For each few activations, a 16-entry table holds their dot product with every pattern of weights.
// The repack gives each of 32 rows one byte lane, so one vpshufb looks up all 32. An entry needs
// ten bits, so it is two tables of five, and eight such parts add up in a byte before they must
// widen.
#pragma once

#include "common/avx2.h"
#include "loops/avx2_repack.h"

// Every entry is raised by LOOKUP_ENTRY_OFFSET, so that none is negative.
enum { LOOKUP_TILE_ROWS = 32, LOOKUP_ENTRY_OFFSET = 512, LOOKUPS_IN_A_BYTE = 8 };

typedef struct {
    uint8_t halves[2][16]; // two tables share 64 bytes: both low parts, then both high parts
} SumTable;

// A place in a tile's codes, which take_codes moves on.
typedef struct {
    const uint8_t *next;
    uintptr_t ahead; // bytes from here to what should be fetched now
} CodeCursor;

typedef struct {
    // A block of weights meets one or more whole blocks of activations.
    Avx2BlockShape block, activations;
    // How many weights a pattern stands for: 2 or 4.
    int pattern_weights;
    // The weights that each of the 16 patterns stands for, each plus 1.
    const uint8_t (*pattern_codes)[4];
    // Writes one row's codes, so that add_lookups finds its patterns in byte lane lane_of_row(row).
    avx2_place_step *place_codes;
    // Adds a block's dot products, before the weights' scales, for rows 8 j to 8 j + 7 to sums[j].
    // It gets the block's tables in order, and its first block of activations for their scales.
    void (*add_lookups)(__m256 sums[4], CodeCursor codes, const SumTable *tables,
                        const void *activations);
    // Takes the rows that fill no tile.
    pb_gemv_fn *stored_gemv;
} Avx2LookupSteps;

// Widening twice within 128-bit lanes brings this byte lane to the row's place.
PB_INLINE int lane_of_row(int row) {
    return row % 8 / 4 * 16 + row / 8 * 4 + row % 4;
}

// For formats whose nibbles are patterns as they stand, the repack only transposes.
PB_INLINE void place_bytes_in_lane(const uint8_t *codes, int count, int row, uint8_t *tile_codes) {
    for (int m = 0; m < count; m++)
        tile_codes[LOOKUP_TILE_ROWS * m + lane_of_row(row)] = codes[m];
}

PB_INLINE void repack_for_lookups(const Avx2LookupSteps *steps, int64_t n, int64_t rows,
                                  const void *x, void *repacked) {
    repack_scales_first(&steps->block, LOOKUP_TILE_ROWS, steps->place_codes, n, rows, x, repacked);
}

// Entries `first` to `first` + 7 of two consecutive tables, one in each lane.
PB_INLINE __m256i sum_table_entries(const Avx2LookupSteps *steps, __m256i activations, int table,
                                    int first) {
    __m256i entries = _mm256_set1_epi16(LOOKUP_ENTRY_OFFSET);
    PB_UNROLL
    for (int k = 0; k < 4; k += 2) {
        if (k >= steps->pattern_weights)
            continue;
#define OWN_PAIR(i) ((table + (i) / 16) * steps->pattern_weights + k + (i) % 2)
#define OWN_CODE(i) (steps->pattern_codes[first + (i) % 16 / 2][k + (i) % 2])
        const __m256i pair = _mm256_shuffle_epi8(activations, BYTES(OWN_PAIR));
        entries = _mm256_sub_epi16(entries, _mm256_maddubs_epi16(_mm256_set1_epi8(1), pair));
        entries = _mm256_add_epi16(entries, _mm256_maddubs_epi16(BYTES(OWN_CODE), pair));
#undef OWN_PAIR
#undef OWN_CODE
    }
    return entries;
}

// Each eight activations give two tables or four.
PB_INLINE void build_sum_tables(const Avx2LookupSteps *steps, const int8_t *activations,
                                SumTable *tables) {
    for (int i = 0; i < steps->activations.weights; i += 8) {
        PB_UNROLL
        for (int table = 0; table < 4; table += 2) {
            if (table >= 8 / steps->pattern_weights)
                continue;
            const __m256i first = sum_table_entries(steps, repeat_8(activations + i), table, 0);
            const __m256i second = sum_table_entries(steps, repeat_8(activations + i), table, 8);
            const __m256i five_bits = _mm256_set1_epi16(31);
            const __m256i low = _mm256_packus_epi16(_mm256_and_si256(first, five_bits),
                                                    _mm256_and_si256(second, five_bits));
            const __m256i high =
                _mm256_packus_epi16(_mm256_srli_epi16(first, 5), _mm256_srli_epi16(second, 5));

            _mm256_store_si256((void *)tables++, low);
            _mm256_store_si256((void *)tables++, high);
        }
    }
}

// Two vectors of codes. Prefetches are spread out like this because a burst of them stalls.
PB_INLINE void take_codes(CodeCursor *codes, __m256i vectors[2]) {
    __builtin_prefetch((const void *)((uintptr_t)codes->next + codes->ahead), 0, 2);
    PB_UNROLL
    for (int i = 0; i < 2; i++, codes->next += LOOKUP_TILE_ROWS) {
        vectors[i] = load_32(codes->next);
        PIN(vectors[i]);
    }
}

// The running sums of 32 rows. The entries' two parts add up in bytes, and move on into words
// after every eight lookups.
typedef struct {
    __m256i low, high;
    __m256i words[2];
} Tally;

// Words wrap, so the offsets of all the lookups to come can be taken off first.
PB_INLINE Tally tally_for(int lookups) {
    const __m256i start = _mm256_set1_epi16((short)(-lookups * LOOKUP_ENTRY_OFFSET));
    return (Tally){.words = {start, start}};
}

// `number` counts the lookups, from any multiple of eight.
PB_INLINE void look_up(Tally *tally, const SumTable *tables, int number, __m256i patterns) {
    const __m256i low =
        _mm256_shuffle_epi8(repeat_16(tables[number & ~1].halves[number % 2]), patterns);
    const __m256i high =
        _mm256_shuffle_epi8(repeat_16(tables[number | 1].halves[number % 2]), patterns);
    tally->low = number % LOOKUPS_IN_A_BYTE ? _mm256_add_epi8(tally->low, low) : low;
    tally->high = number % LOOKUPS_IN_A_BYTE ? _mm256_add_epi8(tally->high, high) : high;
    PIN(tally->low);
    PIN(tally->high);
    if (number % LOOKUPS_IN_A_BYTE == LOOKUPS_IN_A_BYTE - 1) {
        const __m256i weights = _mm256_set1_epi16(32 << 8 | 1);
        tally->words[0] = _mm256_add_epi16(
            tally->words[0],
            _mm256_maddubs_epi16(_mm256_unpacklo_epi8(tally->low, tally->high), weights));
        tally->words[1] = _mm256_add_epi16(
            tally->words[1],
            _mm256_maddubs_epi16(_mm256_unpackhi_epi8(tally->low, tally->high), weights));
    }
}

// The words' true sums must fit 16 bits. They widen into the top of dwords, so 2^16 too large.
PB_INLINE void add_tally(__m256 sums[4], const Tally *tally, __m256 scale) {
    PB_UNROLL
    for (int j = 0; j < 4; j++) {
        const __m256i zero = _mm256_setzero_si256(), words = tally->words[j / 2];
        const __m256i dwords =
            j % 2 ? _mm256_unpackhi_epi16(zero, words) : _mm256_unpacklo_epi16(zero, words);
        sums[j] = _mm256_fmadd_ps(_mm256_cvtepi32_ps(dwords), scale, sums[j]);
    }
}

// For formats whose nibbles are patterns as they stand, low nibble first. Adds the `count` lookups
// (8 or 16) that share one scale.
PB_INLINE void add_nibble_lookups(__m256 sums[4], CodeCursor *codes, const SumTable *tables,
                                  int count, const uint16_t *scale) {
    Tally tally = tally_for(count);
    __m256i bytes[2];
    PB_UNROLL
    for (int number = 0; number < 16; number++) {
        if (number >= count)
            continue;
        if (number % 4 == 0)
            take_codes(codes, bytes);
        const __m256i own = bytes[number / 2 % 2];
        look_up(&tally, tables, number,
                mask_bytes(number % 2 ? _mm256_srli_epi16(own, 4) : own, 0x0f));
    }
    add_tally(sums, &tally, repeat_half(*scale));
}

// Adds one block of each of a tile's rows. The weights' scales also undo add_tally's 2^16.
PB_INLINE void add_lookup_column(const Avx2LookupSteps *steps, float *s, const uint8_t *column,
                                 const SumTable *tables, const void *y, uintptr_t ahead) {
    __m256 sums[4] = {0};
    __builtin_prefetch((const void *)((uintptr_t)column + ahead), 0, 2);
    steps->add_lookups(sums, (CodeCursor){column + 2 * LOOKUP_TILE_ROWS, ahead}, tables, y);
    PB_UNROLL
    for (int j = 0; j < 4; j++) {
        const __m256 d = _mm256_mul_ps(eight_row_scales(column, j), _mm256_set1_ps(0x1p-16f));
        _mm256_storeu_ps(s + 8 * j, _mm256_fmadd_ps(sums[j], d, _mm256_loadu_ps(s + 8 * j)));
    }
}

// All tiles pass by one chunk of the activations before the next. Its tables take 64 KiB: streaming
// them from L2 costs less than the shorter runs through DRAM that a chunk within L1 would give.
PB_INLINE void gemv_by_lookups(const Avx2LookupSteps *steps, int64_t n, int64_t rows, float *s,
                               const uint8_t *weights, const int8_t *activations) {
    enum { CHUNK_TABLES = 2048 };
    const int64_t block_tables = steps->block.weights / steps->pattern_weights;
    const int64_t y_blocks =
        steps->block.weights / steps->activations.weights; // to a block of weights
    const int64_t column_bytes = LOOKUP_TILE_ROWS * steps->block.bytes,
                  y_bytes = steps->activations.bytes;
    const int64_t blocks = n / steps->block.weights, chunk = CHUNK_TABLES / block_tables;
    const int64_t tiled = rows - rows % LOOKUP_TILE_ROWS;
    _Alignas(64) SumTable tables[CHUNK_TABLES];
    memset(s, 0, (size_t)tiled * sizeof *s);
    for (int64_t first = 0; first < blocks && tiled; first += chunk) {
        const int64_t count = blocks - first < chunk ? blocks - first : chunk;
        const int8_t *y = activations + first * y_blocks * y_bytes;
        for (int64_t i = 0; i < count * y_blocks; i++)
            build_sum_tables(steps, y + i * y_bytes + steps->activations.code_offset,
                             tables + i * (block_tables / y_blocks));
        for (int64_t r = 0; r < tiled; r += LOOKUP_TILE_ROWS) {
            const uint8_t *x = weights + (r / LOOKUP_TILE_ROWS * blocks + first) * column_bytes;
            for (int64_t i = 0; i < count; i++)
                add_lookup_column(steps, s + r, x + i * column_bytes, tables + i * block_tables,
                                  y + i * y_blocks * y_bytes, (uintptr_t)(blocks * column_bytes));
        }
    }
    if (rows > tiled)
        steps->stored_gemv(n, rows - tiled, s + tiled,
                           weights + tiled * blocks * steps->block.bytes, activations);
}
