// What q4_0 and q4_cast share: all but how they read a nibble.
#pragma once

#include "q4_0/block.h"
#include "q8_0/avx512_quad.h"

typedef block_q4 Block;
enum { BLOCK_WEIGHTS = 32 };

// Four blocks, laid out as a Quad is, with their nibbles still together.
typedef struct {
    __m512i bytes;
    __m512 scales;
} PackedQuad;

PB_INLINE PackedQuad load_q4_quad(const block_q4 *x, int n) {
    __m512i front = load_within(x, 0, n / 32 * (int)sizeof *x);
    __asm__("" : "+v"(front)); // one load across cache lines, not two
#define Q4_BYTES(i) (9 * ((i) / 8) + 1 + (i) % 8)
#define Q4_SCALE(i) (9 * ((i) / 4 % 4))
    return (PackedQuad){_mm512_permutex2var_epi16(front, WORDS(Q4_BYTES), load_overhang(x, 64, n)),
                        floats_of_low_words(_mm512_permutexvar_epi16(WORDS(Q4_SCALE), front))};
}

// Writes the 32 weights of a block, given its scale times the `factor` of dequant_blocks.
typedef void dequant_step(const uint8_t *qs, __m512 scale, float *y);

// Converting and broadcasting each scale alone would cost as many shuffles as the nibbles do. Four
// are converted together, and broadcast by loads.
PB_INLINE void dequant_blocks(dequant_step *step, float factor, const block_q4 *x, float *y,
                              int64_t n) {
    for (; n >= 128; n -= 128, x += 4, y += 128) {
#define NTH_SCALE(i) (9 * ((i) % 4))
        const __m512i halves = _mm512_permutexvar_epi16(WORDS(NTH_SCALE), _mm512_loadu_si512(x));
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

PB_INLINE void store_scaled(float *y, __m512i values, __m512 scale) {
    _mm512_storeu_ps(y, _mm512_cvtepi32_ps(values) * scale);
}
