// The two ends of a step of loops/lanes_rows.h against q8_K activations: one block of 256.
#pragma once

#include "loops/lanes_rows.h"
#include "q8_K/block.h"

enum { Q8_K_VECTORS = 256 / sizeof(ints) };

// The values come in order. `start` is the sum of each 16, as words, and zeros after those.
PB_INLINE void load_q8_K_activations(LanesActivations *loaded, const void *block, int n) {
    (void)n;
    const block_q8_K *y = block;
    loaded->start = extend_with_zeros(_mm256_loadu_si256((const void *)y->sums));
    loaded->scale = y->d;
    PB_UNROLL
    for (int v = 0; v < Q8_K_VECTORS; v++)
        loaded->values[v] = load_ints(y->qs + 4 * LANES * v);
}

// For codes that are their weight plus 1: the lanes of `start` add up to minus the values' sum.
PB_INLINE void load_ternary_activations(LanesActivations *loaded, const void *block, int n) {
    const block_q8_K *y = block;
    load_q8_K_activations(loaded, y, n);
    loaded->start = extend_with_zeros(
        _mm256_madd_epi16(_mm256_loadu_si256((const void *)y->sums), _mm256_set1_epi16(-1)));
}

// The product of both scales, in every lane, for a block whose last two bytes are its scale.
// Converting the last eight straight from memory saves a shuffle; three results go unused.
PB_INLINE floats last_block_scale(const void *block_end, const LanesActivations *y) {
    const __m128 last = _mm_cvtph_ps(_mm_loadl_epi64((const void *)((const char *)block_end - 8)));
    return repeat_last(last * _mm_set1_ps(y->scale));
}

// A field of 32 bytes, `width` bits from bit `first` up, at the bottom of each byte. The upper half
// of a 512-bit vector gets another field of the same bytes: the one that lies `step` bits higher.
PB_INLINE ints fields_of_32_bytes(const uint8_t *bytes, int first, int step, int width) {
#if defined(PB_ISA_avx512)
#define OWN_MATRIX(qword) field_matrix(first + (qword) / 4 * step, width)
    return transform_bits(repeat_32_bytes(bytes), QWORDS(OWN_MATRIX));
#undef OWN_MATRIX
#elif defined(PB_ISA_avx512bw)
#define OWN_SHIFT(dword) (first + (dword) / 8 * step)
    return _mm512_srlv_epi32(repeat_32_bytes(bytes), DWORDS(OWN_SHIFT)) & field_mask(0, width);
#undef OWN_SHIFT
#else
    (void)step;
    return lowered_field(load_ints(bytes), first, width);
#endif
}
