// Steps of 128 weights, as four runs of 32: the steps of loops/lanes_rows.h against q8_0
// activations, and the dequant loop of 4-bit blocks. All of it also runs on Skylake-X.
#pragma once

#include "common/avx512.h"
#include "loops/lanes_rows.h"
#include "q4_0/block.h"
#include "q8_0/block.h"

enum { QUAD_WEIGHTS = 128 };

// A step, with one run to each 128-bit quarter of a vector. Both halves of a run then sum into the
// same four lanes, and four runs share one conversion, one product of scales and one multiply-add.
typedef struct {
    __m512i low, high; // values 0 to 15 and 16 to 31 of each run
    __m512 scales;     // each run's, in its four lanes
} Quad;

// The eight bytes that a step has past its whole vectors, in every qword. A short step has none.
PB_INLINE __m512i load_overhang(const void *step, int offset, int n) {
    if (n < QUAD_WEIGHTS)
        return _mm512_setzero_si512();
    __m512i overhang = repeat_8_bytes((const char *)step + offset);
    __asm__("" : "+v"(overhang)); // or clang inserts it into a live register, and waits for that
    return overhang;
}

// Nearly every wide load of 34-byte blocks crosses a cache line, so load each byte once and
// permute. The overhang takes the place of the first eight bytes, which `high` has no use for: word
// 64 is then word 0, just as the permute's index wraps. Blocks past n are zero, scale and all.
PB_INLINE Quad load_q8_quad(const block_q8_0 *blocks, int n) {
    const int size = n / 32 * (int)sizeof *blocks;
    __m512i front = load_within(blocks, 0, size), back = load_within(blocks, 64, size);
    __asm__("" : "+v"(front), "+v"(back)); // or the compiler loads them again for each use
    const __m512i wrapped = _mm512_mask_mov_epi64(front, 1, load_overhang(blocks, 128, n));
#define Q8_LOW(i) (17 * ((i) / 8) + 1 + (i) % 8)
#define Q8_HIGH(i) ((Q8_LOW(i) + 8) % 64)
#define Q8_SCALE(i) (17 * ((i) / 4 % 4))
    return (Quad){_mm512_permutex2var_epi16(front, WORDS(Q8_LOW), back),
                  _mm512_permutex2var_epi16(wrapped, WORDS(Q8_HIGH), back),
                  floats_of_low_words(_mm512_permutex2var_epi16(front, WORDS(Q8_SCALE), back))};
#undef Q8_LOW
#undef Q8_HIGH
#undef Q8_SCALE
}

PB_INLINE __m512i sum_quad(__m512i start, __m512i low, __m512i high, const LanesActivations *y) {
    const __m512i sums = add_products(open_sums(start), low, y->values[0]);
    return close_sums(add_products(sums, high, y->values[1]), start);
}

// For weights that decode to unsigned codes: (code - bias) . y = code . y - bias . y. The last term
// starts each integer sum, so the bias is gone before anything is rounded.
PB_INLINE void load_quad_activations(LanesActivations *loaded, const block_q8_0 *y, int n,
                                     uint8_t bias) {
    const __m512i zero = _mm512_setzero_si512(), biases = _mm512_set1_epi8((char)bias);
    const Quad quad = load_q8_quad(y, n);
    loaded->values[0] = quad.low;
    loaded->values[1] = quad.high;
    loaded->scales = quad.scales;
    loaded->start = _mm512_sub_epi32(zero, sum_quad(zero, biases, biases, loaded));
}

// Adds the products of a step's codes with activations that load_quad_activations prepared.
PB_INLINE __m512 add_quad(__m512 total, Quad codes, const LanesActivations *y) {
    return add_scaled(total, sum_quad(y->start, codes.low, codes.high, y),
                      codes.scales * y->scales);
}

// Four 4-bit blocks, laid out as a Quad is, with their nibbles still together.
typedef struct {
    __m512i bytes;
    __m512 scales;
} NibbleQuad;

PB_INLINE NibbleQuad load_q4_quad(const block_q4 *x, int n) {
    __m512i front = load_within(x, 0, n / 32 * (int)sizeof *x);
    __asm__("" : "+v"(front)); // one load across cache lines, not two
#define Q4_BYTES(i) (9 * ((i) / 8) + 1 + (i) % 8)
#define Q4_SCALE(i) (9 * ((i) / 4 % 4))
    return (NibbleQuad){_mm512_permutex2var_epi16(front, WORDS(Q4_BYTES), load_overhang(x, 64, n)),
                        floats_of_low_words(_mm512_permutexvar_epi16(WORDS(Q4_SCALE), front))};
#undef Q4_BYTES
#undef Q4_SCALE
}

// vpermps reads just the low four bits of an index, so nothing is masked or converted.
PB_INLINE void store_looked_up_nibbles(float *y, __m512 weights, const uint8_t *qs) {
    const __m512i bytes = spread_bytes(qs, 0);
    _mm512_storeu_ps(y, _mm512_permutexvar_ps(bytes, weights));
    _mm512_storeu_ps(y + 16, _mm512_permutexvar_ps(_mm512_srli_epi32(bytes, 4), weights));
}

// Writes the 32 weights of a block, given its scale times the `factor` of dequant_q4_quads.
typedef void avx512_nibble_step(const uint8_t *qs, __m512 scale, float *y);

// Converting and broadcasting each scale alone would cost as many shuffles as the nibbles do. Four
// are converted together, and broadcast by loads.
PB_INLINE void dequant_q4_quads(avx512_nibble_step *step, float factor, const block_q4 *x, float *y,
                                int64_t n) {
    for (; n >= 128; n -= 128, x += 4, y += 128) {
#define NTH_SCALE(i) (9 * ((i) % 4))
        const __m512i halves = _mm512_permutexvar_epi16(WORDS(NTH_SCALE), _mm512_loadu_si512(x));
#undef NTH_SCALE
        float scales[4];
        _mm_storeu_ps(scales, _mm_cvtph_ps(_mm512_castsi512_si128(halves)) * factor);
        __asm__("" : "+m"(scales));
        PB_UNROLL
        for (int b = 0; b < 4; b++)
            step(x[b].qs, _mm512_set1_ps(scales[b]), y + 32 * b);
    }
    for (; n > 0; n -= 32, x++, y += 32)
        step(x->qs, repeat_half(x->d) * factor, y);
}
