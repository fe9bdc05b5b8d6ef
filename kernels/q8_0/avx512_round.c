// Sixteen blocks share one reduction and two divisions. Halves round away from zero, as in the
// reference, at the cost of one OR.
#include "loops/avx512_batches.h"
#include "q8_0/block.h"

PB_INLINE void quantize_batch(const float *x, void *out, int blocks) {
    block_q8_0 *y = out;
    BatchScales scales;
    set_batch_scales(&scales, largest_of_batch(x, 32, blocks) / 127.0f);
    for (int b = 0; b < blocks; b++, x += 32) {
        const __m512 r = _mm512_set1_ps(scales.reciprocals[b]);
        y[b].d = scales.halves[b];
#define LOW_BYTE(i) (4 * (i) % 128)
        const __m512i bytes =
            _mm512_permutex2var_epi8(round_scaled(x, r), BYTES(LOW_BYTE), round_scaled(x + 16, r));
        _mm256_storeu_si256((void *)y[b].qs, _mm512_castsi512_si256(bytes));
    }
}

static void quantize(const float *x, void *y, int64_t n) {
    quantize_batches(quantize_batch, 32, sizeof(block_q8_0), x, y, n);
}
PB_EXPORT(quantize);
