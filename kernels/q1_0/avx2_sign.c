// The magnitudes must be summed in order, so eight blocks are summed side by side, a block to a
// lane.
#include "common/avx2.h"
#include "q1_0/block.h"

enum { BATCH = 8 };

// Adds values i to i + 3 of each block.
PB_INLINE __m256 add_four(__m256 sums, const float *const x[BATCH], int i) {
    __m256 rows[4];
    PB_UNROLL
    for (int j = 0; j < 4; j++)
        rows[j] = magnitudes_of(_mm256_castsi256_ps(load_halves(x[j] + i, x[j + 4] + i)));
    const __m256 pairs[4] = {
        _mm256_unpacklo_ps(rows[0], rows[1]), _mm256_unpacklo_ps(rows[2], rows[3]),
        _mm256_unpackhi_ps(rows[0], rows[1]), _mm256_unpackhi_ps(rows[2], rows[3])};
    PB_UNROLL
    for (int j = 0; j < 4; j += 2) {
        sums = _mm256_add_ps(sums, _mm256_shuffle_ps(pairs[j], pairs[j + 1], 0x44));
        sums = _mm256_add_ps(sums, _mm256_shuffle_ps(pairs[j], pairs[j + 1], 0xee));
    }
    return sums;
}

static void quantize(const float *in, void *out, int64_t n) {
    block_q1_0 *y = out;
    for (int64_t left = n / 128; left > 0; left -= BATCH, in += BATCH * 128, y += BATCH) {
        const int blocks = left < BATCH ? (int)left : BATCH;
        const float *x[BATCH];
        for (int b = 0; b < BATCH; b++)
            x[b] = in + 128 * (b < blocks ? b : 0);
        __m256 sums = _mm256_setzero_ps();
        // The signs fill the time that the chain of additions leaves free.
        for (int m = 0; m < 16; m++) {
            prefetch_ahead(in + BATCH * 128 + 64 * m, 64 * sizeof *in);
            sums = add_four(add_four(sums, x, 8 * m), x, 8 * m + 4);
            PB_UNROLL
            for (int b = 0; b < BATCH; b++)
                if (b < blocks)
                    y[b].qs[m] = (uint8_t)_mm256_movemask_ps(_mm256_cmp_ps(
                        _mm256_loadu_ps(x[b] + 8 * m), _mm256_setzero_ps(), _CMP_GE_OQ));
        }
        uint16_t halves[BATCH];
        _mm_storeu_si128((void *)halves,
                         _mm256_cvtps_ph(_mm256_mul_ps(sums, _mm256_set1_ps(1.0f / 128)),
                                         _MM_FROUND_TO_NEAREST_INT));
        for (int b = 0; b < blocks; b++)
            y[b].d = halves[b];
    }
}
PB_EXPORT(quantize);
