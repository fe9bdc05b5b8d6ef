// Table lookup, two trits at a time: see common/avx2_lookup.h. The repack spells each ten trits as
// one 16-bit fraction, as fixed3w does, which fills the same 52 bytes. Words need no widening, and
// each multiply by 9 carries out a pattern for 16 rows.
#include "fixed3/block.h"
#include "fixed3w/block.h"
#include "tq1_0/avx2_steps.h"

typedef block_q8_K Activations;
enum { BLOCK_WEIGHTS = 256, LOOKUP_WEIGHTS = 2, PATTERNS_IN_A_WORD = 5 };
#define CODE_IN_PATTERN(pattern, k) ((k) ? (pattern) % 3 : (pattern) / 3 % 3)

#include "common/avx2_lookup.h"

static void decode_run(const uint8_t *qs, int bytes, int trits, uint8_t *restrict out) {
    for (int k = 0; k < trits; k++)
        for (int m = 0; m < bytes; m++)
            *out++ = next_trit(&(uint8_t){(uint8_t)(qs[m] * POWER_OF_3(k))});
}

static void repack_codes(const Block *x, int lane, uint8_t *codes) {
    uint8_t trits[5 * CODE_BYTES] = {0};
    decode_run(x->qs, 32, 5, trits);
    decode_run(x->qs + 32, 16, 5, trits + 160);
    decode_run(x->qh, 4, 4, trits + 240);
    // Where vpackuswb takes this byte lane from, in two vectors of words.
    const int word = lane % 16 / 8 * 16 + lane / 16 * 8 + lane % 8;
    for (int i = 0; i < CODE_BYTES / 2; i++) {
        const uint16_t fraction = fixed3w_from_trits(trits + 10 * i);
        memcpy(codes + 2 * (TILE * i + word), &fraction, sizeof fraction);
    }
}

enum { STEP = PATTERNS_IN_A_WORD * LOOKUPS_IN_A_BYTE };

PB_INLINE void look_up_words(Tally *tally, const Table *tables, Codes *codes, int count) {
    const __m256i nine = _mm256_set1_epi16(9);
    __m256i words[2];
    Fractions fractions;
    PB_UNROLL
    for (int number = 0; number < STEP; number++) {
        if (number >= count)
            continue;
        if (number % PATTERNS_IN_A_WORD == 0) {
            take_codes(codes, words);
            fractions = (Fractions){words[0], words[1]};
        } else {
            fractions = drop_trits(fractions, nine, nine);
        }
        look_up(tally, tables, number, leading_digits(fractions, 9));
    }
}

PB_INLINE void add_lookups(__m256 sums[4], Codes codes, const Table *tables, const Activations *y) {
    Tally tally = tally_for(LOOKUPS);
#pragma GCC unroll 1
    for (int step = 0; step < LOOKUPS / STEP; step++, tables += STEP)
        look_up_words(&tally, tables, &codes, STEP);
    look_up_words(&tally, tables, &codes, LOOKUPS % STEP);
    add_tally(sums, &tally, _mm256_set1_ps(y->d));
}
