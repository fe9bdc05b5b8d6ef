// Sixteen weights are a mask register as they stand, and it chooses between d and -d.
#include "common/avx512.h"
#include "q1_0/block.h"

static void dequant(const void *restrict blocks, float *restrict y, int64_t n) {
    for (const block_q1_0 *x = blocks; n > 0; n -= 128, x++, y += 128) {
        const __m512 d = repeat_half(x->d);
        PB_UNROLL
        for (int v = 0; v < 8; v++) {
            __mmask16 positive;
            memcpy(&positive, x->qs + 2 * v, sizeof positive);
            _mm512_storeu_ps(y + 16 * v, _mm512_mask_blend_ps(positive, -d, d));
        }
    }
}
PB_EXPORT(dequant);
