// Multiply-shift: a byte is a fraction of 256 whose digits in base 3 are its trits, so multiplies
// by powers of 3 carry them out. The packer rounded up by less than 1/256, and 3^5 / 256 < 1, so
// the excess never reaches a trit. A block is three runs of bytes: 32 and 16 that hold five trits
// each, and 4 that hold four. Trit k of a run's bytes is that many consecutive weights.
#include "loops/avx2_rows_q8_K.h"
#include "tq1_0/block.h"

// Dequant goes by prefixes. The high half of byte x 256 x 3^k is the number p(k) that the first k
// trits spell, so trit k is p(k+1) - 3 p(k). Modulo 4 that is p(k+1) + p(k), and vpermilps, which
// picks the scaled value, reads only two bits: a multiply, an add and a lookup for eight weights.
PB_INLINE __m256i prefix(__m256i bytes, __m256i powers) {
    return _mm256_mulhi_epu16(bytes, _mm256_slli_epi32(powers, 8));
}

PB_INLINE void store_trits(float *y, __m256 scaled, __m256i before, __m256i after) {
    _mm256_storeu_ps(y, _mm256_permutevar_ps(scaled, _mm256_add_epi32(before, after)));
}

PB_INLINE void dequant_run(const uint8_t *qs, int vectors, __m256 scaled, float *y) {
    __m256i bytes[4], before[4];
    PB_UNROLL
    for (int j = 0; j < 4; j++) {
        bytes[j] = widen_8(qs + 8 * (j % vectors));
        before[j] = _mm256_setzero_si256();
    }
    PB_UNROLL
    for (int k = 0; k < 5; k++) {
        PB_UNROLL
        for (int j = 0; j < 4; j++) {
            if (j >= vectors)
                continue;
            const __m256i after = prefix(bytes[j], _mm256_set1_epi32(POWER_OF_3(k + 1)));
            store_trits(y + 8 * (vectors * k + j), scaled, before[j], after);
            before[j] = after;
        }
    }
}

static void dequant(const void *blocks, float *y, int64_t n) {
    const block_tq1_0 *x = blocks;
    for (const block_tq1_0 *end = x + n / 256; x < end; x++, y += 256) {
        const __m256 scaled = scaled_codes(x->d);
        dequant_run(x->qs, 4, scaled, y);
        dequant_run(x->qs + 32, 2, scaled, y + 160);
#define OWN_BYTE(i) ((i) % 4 ? ZERO_BYTE : (i) % 16 / 4)
        const __m256i qh = _mm256_shuffle_epi8(repeat_4(x->qh), BYTES(OWN_BYTE));
        PB_UNROLL
        for (int k = 0; k < 4; k += 2) {
#define BEFORE(lane) POWER_OF_3(k + (lane) / 4)
#define AFTER(lane) POWER_OF_3(k + (lane) / 4 + 1)
            store_trits(y + 240 + 4 * k, scaled, prefix(qh, DWORDS(BEFORE)),
                        prefix(qh, DWORDS(AFTER)));
        }
    }
}
PB_EXPORT(dequant);

// Dot takes two trits at a time. A byte in the top of a word is a fraction; times 3^k it wraps
// round to drop k trits, and the high half of 9 times the rest is the next two as one digit, which
// two table lookups split. That is 3.5 operations for 32 trits, where one at a time takes 5.
typedef struct {
    __m256i low, high; // the first and second eight bytes of each lane
} Fractions;

PB_INLINE Fractions fractions_of(__m256i bytes) {
    const __m256i zero = _mm256_setzero_si256();
    return (Fractions){_mm256_unpacklo_epi8(zero, bytes), _mm256_unpackhi_epi8(zero, bytes)};
}

PB_INLINE Fractions drop_trits(Fractions f, __m256i low_powers, __m256i high_powers) {
    return (Fractions){multiply_words(f.low, low_powers), multiply_words(f.high, high_powers)};
}

PB_INLINE __m256i leading_digits(Fractions f, short base) {
    const __m256i bases = _mm256_set1_epi16(base);
    return _mm256_packus_epi16(_mm256_mulhi_epu16(f.low, bases), _mm256_mulhi_epu16(f.high, bases));
}

PB_INLINE __m256i two_trit_products(Fractions f, __m256i first_activations,
                                    __m256i second_activations) {
#define FIRST_TRIT(i) ((i) % 16 / 3)
#define SECOND_TRIT(i) ((i) % 16 % 3)
    const __m256i digits = leading_digits(f, 9);
    return _mm256_add_epi16(
        _mm256_maddubs_epi16(_mm256_shuffle_epi8(BYTES(FIRST_TRIT), digits), first_activations),
        _mm256_maddubs_epi16(_mm256_shuffle_epi8(BYTES(SECOND_TRIT), digits), second_activations));
}

// Weights 0 to 159: five trits of each of 32 bytes.
PB_INLINE __m256i wide_run_products(const block_tq1_0 *x, const int8_t *y) {
    const __m256i nine = _mm256_set1_epi16(9);
    const Fractions first = fractions_of(load_32(x->qs)), third = drop_trits(first, nine, nine);
    const __m256i fifth = leading_digits(drop_trits(third, nine, nine), 3);
    return _mm256_add_epi16(
        _mm256_add_epi16(two_trit_products(first, load_32(y), load_32(y + 32)),
                         two_trit_products(third, load_32(y + 64), load_32(y + 96))),
        _mm256_maddubs_epi16(fifth, load_32(y + 128)));
}

// Weights 160 to 223: 16 bytes, with trits 0 and 1 in the low lane and 2 and 3 in the high one.
PB_INLINE __m256i narrow_run_products(const block_tq1_0 *x, const int8_t *y) {
#define BY_LANE(word) ((word) < 8 ? 1 : 9)
    return two_trit_products(
        drop_trits(fractions_of(repeat_16(x->qs + 32)), WORDS(BY_LANE), WORDS(BY_LANE)),
        load_halves(y, y + 32), load_halves(y + 16, y + 48));
}

// Weights 224 to 255: the last trit of those 16 bytes, then the four trits of each byte of qh.
PB_INLINE __m256i leftover_products(const block_tq1_0 *x, const int8_t *y) {
#define LOW_POWERS(word) POWER_OF_3((word) < 8 ? 4 : (word) / 4 - 2)
#define HIGH_POWERS(word) POWER_OF_3((word) < 8 ? 4 : (word) / 4)
    const __m256i bytes = _mm256_blend_epi32(repeat_16(x->qs + 32), repeat_4(x->qh), 0xf0);
    const Fractions f = drop_trits(fractions_of(bytes), WORDS(LOW_POWERS), WORDS(HIGH_POWERS));
    return _mm256_maddubs_epi16(leading_digits(f, 3), load_32(y));
}

PB_INLINE __m256i code_products(const void *x, const int8_t *activations) {
    return _mm256_add_epi16(_mm256_add_epi16(wide_run_products(x, activations),
                                             narrow_run_products(x, activations + 160)),
                            leftover_products(x, activations + 224));
}

static const Avx2WholeBlockSteps dot_steps = {
    .block_bytes = sizeof(block_tq1_0),
    .scale_offset = offsetof(block_tq1_0, d),
    .code_products = code_products,
};

PB_INLINE float row_dot(int64_t n, const void *x, const void *y) {
    return dot_by_whole_blocks(&dot_steps, n, x, y);
}
PB_EXPORT_DOT(row_dot);

static void gemv(int64_t n, int64_t rows, float *s, const void *x, const void *y) {
    gemv_by_whole_blocks(&dot_steps, n, rows, s, x, y);
}
PB_EXPORT(gemv);
