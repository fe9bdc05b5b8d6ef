// Unsigned nibbles go into vpdpbusd as they are, and 8 times the activations' sum comes off each
// integer sum before anything is rounded. A step is two blocks, one to each half of a vector, so
// that they share one conversion and one multiply-add.
#include "loops/lanes_rows.h"
#include "q4_0/block.h"
#include "q8_0/block.h"

enum { PAIR_WEIGHTS = 64, BIAS = 8 };

// 16 bytes of each block of a step; zeros in place of a second block that the row lacks.
PB_INLINE __m256i load_pair(const void *first, size_t block_bytes, int n) {
    if (n < PAIR_WEIGHTS)
        return _mm256_zextsi128_si256(_mm_loadu_si128(first));
    return _mm256_loadu2_m128i((const void *)((const char *)first + block_bytes), first);
}

// Blocks of both kinds open with their scale. A lone block's stands in for the missing one.
PB_INLINE __m256 load_scales(const void *first, size_t block_bytes, int n) {
    const char *second = (const char *)first + (n < PAIR_WEIGHTS ? 0 : block_bytes);
    const __m128i pair =
        _mm_blend_epi32(_mm_loadu_si128(first), _mm_broadcastd_epi32(_mm_loadu_si32(second)), 2);
    const __m128i spread = _mm_setr_epi16(0x100, 0x100, 0x100, 0x100, 0x504, 0x504, 0x504, 0x504);
    return _mm256_cvtph_ps(_mm_shuffle_epi8(pair, spread));
}

PB_INLINE void load_activations(LanesActivations *loaded, const void *blocks, int n) {
    const block_q8_0 *y = blocks;
    const __m256i zero = _mm256_setzero_si256(), bias = _mm256_set1_epi8(BIAS);
    const __m256i low = load_pair(y->qs, sizeof *y, n), high = load_pair(y->qs + 16, sizeof *y, n);
    const __m256i excess = add_products(add_products(zero, bias, low), bias, high);
    loaded->values[0] = low;
    loaded->values[1] = high;
    loaded->start = _mm256_sub_epi32(zero, excess);
    loaded->scales = load_scales(y, sizeof *y, n);
}

PB_INLINE __m256 add_step(__m256 total, const void *blocks, const LanesActivations *y, int n) {
    const block_q4 *x = blocks;
    const __m256i bytes = load_pair(x->qs, sizeof *x, n);
    const __m256i low_sums = add_products(y->start, lowered_field(bytes, 0, 4), y->values[0]);
    return add_scaled(total, add_products(low_sums, lowered_field(bytes, 4, 4), y->values[1]),
                      load_scales(x, sizeof *x, n) * y->scales);
}

static const LanesRowSteps steps = {
    .block_weights = 32,
    .block_bytes = sizeof(block_q4),
    .step_weights = PAIR_WEIGHTS,
    .step_activation_bytes = 2 * sizeof(block_q8_0),
    .load_activations = load_activations,
    .add_step = add_step,
};

static void gemv(int64_t n, int64_t rows, float *s, const void *x, const void *y) {
    lanes_gemv(&steps, n, rows, s, x, y);
}
PB_EXPORT(gemv);
PB_EXPORT_DOT_STATEMENT(lanes_dot(&steps, n, s, x, y));
