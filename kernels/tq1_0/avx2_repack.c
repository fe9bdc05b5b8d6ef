// Table lookup, two trits at a time. A table holds the dot product of two activations with each of
// the nine pairs of trits. Each of 32 rows has a byte lane, so that one lookup serves them all.
//
// The repack spells each ten trits as one 16-bit fraction, as fixed3w does, which fills the same 52
// bytes. Words need no widening, and each multiply by 9 carries out a pattern for 16 rows. That is
// exact as 3^10 < 2^16, and a block's sum, at most 256 x 127, fits a word.
#include "fixed3/block.h"
#include "fixed3w/block.h"
#include "loops/avx2_lookup.h"
#include "q8_K/block.h"
#include "tq1_0/block.h"

enum { BLOCK_LOOKUPS = 128, PATTERNS_IN_A_WORD = 5 };
// After this many lookups, a word of codes and the tally's bytes come to an end together.
enum { ROUND = PATTERNS_IN_A_WORD * LOOKUPS_IN_A_BYTE };

#define CODES(pattern)                                                                             \
    { (pattern) / 3 % 3, (pattern) % 3 }
static const uint8_t pattern_codes[16][4] = {PB_TABLE_16(CODES, 0)};

static void decode_run(const uint8_t *qs, int bytes, int trits, uint8_t *restrict out) {
    for (int k = 0; k < trits; k++)
        for (int m = 0; m < bytes; m++)
            *out++ = next_trit(&(uint8_t){(uint8_t)(qs[m] * POWER_OF_3(k))});
}

// A block's codes are qs and then qh. Its 256 trits are padded to fill 26 words.
__attribute__((noinline)) static void place_words(const uint8_t *codes, int count, int row,
                                                  uint8_t *tile_codes) {
    (void)count;
    uint8_t trits[260] = {0};
    decode_run(codes, 32, 5, trits);
    decode_run(codes + 32, 16, 5, trits + 160);
    decode_run(codes + 48, 4, 4, trits + 240);
    const int lane = lane_of_row(row);
    // Where vpackuswb takes this byte lane from, in two vectors of words.
    const int word = lane % 16 / 8 * 16 + lane / 16 * 8 + lane % 8;
    for (int i = 0; i < 26; i++) {
        const uint16_t fraction = fixed3w_from_trits(trits + 10 * i);
        memcpy(tile_codes + 2 * (LOOKUP_TILE_ROWS * i + word), &fraction, sizeof fraction);
    }
}

// The high half of 9 times a fraction is its next pattern, and the low half is the rest of it.
PB_INLINE void look_up_words(Tally *tally, const SumTable *tables, CodeCursor *codes, int count) {
    const __m256i nine = _mm256_set1_epi16(9);
    __m256i fractions[2];
    PB_UNROLL
    for (int number = 0; number < ROUND; number++) {
        if (number >= count)
            continue;
        if (number % PATTERNS_IN_A_WORD == 0) {
            take_codes(codes, fractions);
        } else {
            fractions[0] = multiply_words(fractions[0], nine);
            fractions[1] = multiply_words(fractions[1], nine);
        }
        const __m256i patterns = _mm256_packus_epi16(_mm256_mulhi_epu16(fractions[0], nine),
                                                     _mm256_mulhi_epu16(fractions[1], nine));
        look_up(tally, tables, number, patterns);
    }
}

PB_INLINE void add_lookups(__m256 sums[4], CodeCursor codes, const SumTable *tables,
                           const void *activations) {
    const block_q8_K *y = activations;
    Tally tally = tally_for(BLOCK_LOOKUPS);
#pragma GCC unroll 1
    for (int i = 0; i < BLOCK_LOOKUPS / ROUND; i++, tables += ROUND)
        look_up_words(&tally, tables, &codes, ROUND);
    look_up_words(&tally, tables, &codes, BLOCK_LOOKUPS % ROUND);
    add_tally(sums, &tally, _mm256_set1_ps(y->d));
}

// Rows that fill no tile stay as stored, and go to avx2_mulshift.c.
pb_gemv_fn PB_SIBLING(gemv, mulshift);

static const Avx2LookupSteps steps = {
    .block = AVX2_BLOCK_SHAPE(block_tq1_0, 256),
    .activations = AVX2_BLOCK_SHAPE(block_q8_K, 256),
    .pattern_weights = 2,
    .pattern_codes = pattern_codes,
    .place_codes = place_words,
    .add_lookups = add_lookups,
    .stored_gemv = PB_SIBLING(gemv, mulshift),
};

static void repack(int64_t n, int64_t rows, const void *x, void *repacked) {
    repack_for_lookups(&steps, n, rows, x, repacked);
}

static void gemv(int64_t n, int64_t rows, float *s, const void *x, const void *y) {
    gemv_by_lookups(&steps, n, rows, s, x, y);
}
PB_EXPORT_REPACKED_GEMV(.tile_rows = LOOKUP_TILE_ROWS);
