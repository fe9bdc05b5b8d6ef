// A gemv that looks up sums of activations instead of multiplying.
//
// For each few activations, a 16-entry table holds their dot product with every pattern of weights.
// The repack gives each of 32 rows one byte lane, so one vpshufb looks up all 32. An entry needs
// ten bits, so it is two tables of five, and eight such parts add up in a byte before they must
// widen.
//
// The including file includes its format's steps (for leftover rows), defines the names below, and
// Activations, BLOCK_WEIGHTS, LOOKUP_WEIGHTS and CODE_IN_PATTERN(pattern, k), a weight plus 1.
#pragma once

#include "common/avx2.h"

enum { TILE = 32, CODE_BYTES = sizeof(Block) - 2, LOOKUPS = BLOCK_WEIGHTS / LOOKUP_WEIGHTS };
enum {
    ACTIVATION_WEIGHTS = sizeof((Activations){0}.qs),
    ENTRY_OFFSET = 512,
    LOOKUPS_IN_A_BYTE = 8
};

typedef struct {
    uint16_t d[TILE];
    uint8_t codes[CODE_BYTES * TILE];
} TileBlock;

typedef struct {
    uint8_t halves[2][16]; // two tables share 64 bytes: both low parts, then both high parts
} Table;

typedef struct {
    const uint8_t *next;
    uintptr_t ahead; // bytes from here to what should be fetched now
} Codes;

// Two vectors of codes. Prefetches are spread out like this because a burst of them stalls.
PB_INLINE void take_codes(Codes *codes, __m256i vectors[2]) {
    __builtin_prefetch((const void *)((uintptr_t)codes->next + codes->ahead), 0, 2);
    PB_UNROLL
    for (int i = 0; i < 2; i++, codes->next += TILE) {
        vectors[i] = load_32(codes->next);
        PIN(vectors[i]);
    }
}

// Writes one row's codes for its byte lane.
static void repack_codes(const Block *x, int lane, uint8_t *codes);
// Adds a block's dot products, before the weights' scales, for rows 8 j to 8 j + 7 to sums[j].
PB_INLINE void add_lookups(__m256 sums[4], Codes codes, const Table *tables, const Activations *y);

// Widening twice within 128-bit lanes brings this byte lane to the row's place.
PB_INLINE int lane_of_row(int row) {
    return row % 8 / 4 * 16 + row / 8 * 4 + row % 4;
}

PB_INLINE void place_codes(const Block *x, int row, TileBlock *out) {
    repack_codes(x, lane_of_row(row), out->codes);
}

#include "common/avx2_repack.h"

// Entries `first` to `first` + 7 of two consecutive tables, one in each lane.
PB_INLINE __m256i table_entries(__m256i activations, int table, int first) {
    __m256i entries = _mm256_set1_epi16(ENTRY_OFFSET);
    PB_UNROLL
    for (int k = 0; k < LOOKUP_WEIGHTS; k += 2) {
#define OWN_PAIR(i) ((table + (i) / 16) * LOOKUP_WEIGHTS + k + (i) % 2)
#define CODE(i) CODE_IN_PATTERN(first + (i) % 16 / 2, k + (i) % 2)
        const __m256i pair = _mm256_shuffle_epi8(activations, BYTES(OWN_PAIR));
        entries = _mm256_sub_epi16(entries, _mm256_maddubs_epi16(_mm256_set1_epi8(1), pair));
        entries = _mm256_add_epi16(entries, _mm256_maddubs_epi16(BYTES(CODE), pair));
#undef OWN_PAIR
#undef CODE
    }
    return entries;
}

PB_INLINE void build_tables(const int8_t *activations, int count, Table *tables) {
    for (int i = 0; i < count; i += 8) {
        PB_UNROLL
        for (int table = 0; table < 8 / LOOKUP_WEIGHTS; table += 2, tables += 2) {
            const __m256i first = table_entries(repeat_8(activations + i), table, 0);
            const __m256i second = table_entries(repeat_8(activations + i), table, 8);
            const __m256i five_bits = _mm256_set1_epi16(31);
            const __m256i low = _mm256_packus_epi16(_mm256_and_si256(first, five_bits),
                                                    _mm256_and_si256(second, five_bits));
            const __m256i high =
                _mm256_packus_epi16(_mm256_srli_epi16(first, 5), _mm256_srli_epi16(second, 5));
            _mm256_store_si256((void *)&tables[0], low);
            _mm256_store_si256((void *)&tables[1], high);
        }
    }
}

typedef struct {
    __m256i low, high; // bytes
    __m256i words[2];
} Tally;

// Words wrap, so the offsets of all the lookups to come can be taken off first.
PB_INLINE Tally tally_for(int lookups) {
    const __m256i start = _mm256_set1_epi16((short)(-lookups * ENTRY_OFFSET));
    return (Tally){.words = {start, start}};
}

// `number` counts the lookups, from any multiple of eight.
PB_INLINE void look_up(Tally *tally, const Table *tables, int number, __m256i patterns) {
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

// For formats whose nibbles are patterns as they stand: `count` lookups, low nibble first.
PB_INLINE void look_up_nibbles(Tally *tally, const Table *tables, Codes *codes, int count) {
    __m256i bytes[2];
    PB_UNROLL
    for (int number = 0; number < count; number++) {
        if (number % 4 == 0)
            take_codes(codes, bytes);
        const __m256i own = bytes[number / 2 % 2];
        look_up(tally, tables, number,
                mask_bytes(number % 2 ? _mm256_srli_epi16(own, 4) : own, 0x0f));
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

PB_INLINE void add_tile_block(float *s, const TileBlock *x, const Table *tables,
                              const Activations *y, uintptr_t ahead) {
    __m256 sums[4] = {0};
    __builtin_prefetch((const void *)((uintptr_t)x + ahead), 0, 2);
    add_lookups(sums, (Codes){x->codes, ahead}, tables, y);
    PB_UNROLL
    for (int j = 0; j < 4; j++) {
        const __m256 d =
            _mm256_mul_ps(_mm256_cvtph_ps(_mm_loadu_si128((const void *)(x->d + 8 * j))),
                          _mm256_set1_ps(0x1p-16f));
        _mm256_storeu_ps(s + 8 * j, _mm256_fmadd_ps(sums[j], d, _mm256_loadu_ps(s + 8 * j)));
    }
}

// All tiles pass by one chunk of the activations before the next. Its tables take 64 KiB: streaming
// them from L2 costs less than the shorter runs through DRAM that a chunk within L1 would give.
static void gemv(int64_t n, int64_t rows, float *s, const void *weights, const void *activations) {
    enum {
        CHUNK_TABLES = 2048,
        CHUNK_BLOCKS = CHUNK_TABLES / LOOKUPS,
        SHARE = BLOCK_WEIGHTS / ACTIVATION_WEIGHTS
    };
    const int64_t blocks = n / BLOCK_WEIGHTS, tiled = rows - rows % TILE;
    _Alignas(64) Table tables[CHUNK_TABLES];
    memset(s, 0, (size_t)tiled * sizeof *s);
    for (int64_t first = 0; first < blocks && tiled; first += CHUNK_BLOCKS) {
        const int64_t count = blocks - first < CHUNK_BLOCKS ? blocks - first : CHUNK_BLOCKS;
        const Activations *y = (const Activations *)activations + first * SHARE;
        for (int64_t i = 0; i < count * SHARE; i++)
            build_tables(y[i].qs, ACTIVATION_WEIGHTS,
                         tables + i * (ACTIVATION_WEIGHTS / LOOKUP_WEIGHTS));
        for (int64_t r = 0; r < tiled; r += TILE) {
            const TileBlock *x = (const TileBlock *)weights + r / TILE * blocks + first;
            for (int64_t i = 0; i < count; i++)
                add_tile_block(s + r, x + i, tables + i * LOOKUPS, y + i * SHARE,
                               (uintptr_t)blocks * sizeof *x);
        }
    }
    gemv_as_stored(n, rows - tiled, s + tiled, (const Block *)weights + tiled * blocks,
                   activations);
}
PB_EXPORT_REPACKED_GEMV();
