// A step of 128 weights against four q8_0 blocks, one block to each 128-bit quarter of a vector.
// Both halves of a block then sum into the same four lanes, and four blocks share one conversion,
// one product of scales and one multiply-add.
#pragma once

#include "common/avx512_vectors.h"
#include "q8_0/avx512_activations.h"

enum { STEP_WEIGHTS = 128 };

typedef struct {
    __m512i low, high; // values 0 to 15 and 16 to 31 of each 32
    __m512 scales;
} Quad;

PB_INLINE __m512 floats_of_low_words(__m512i words) {
    return _mm512_cvtph_ps(_mm512_castsi512_si256(words));
}

// The eight bytes that a step has past its whole vectors, in every qword. A short step has none.
PB_INLINE __m512i load_overhang(const void *step, int offset, int n) {
    if (n < STEP_WEIGHTS)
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
}
