// A dword holds 16 codes. Broadcast it, shift each lane to its own code, and let vpermilps, which
// reads just two bits of an index, pick among the four scaled weights.
#include "common/avx512.h"
#include "q2_0/block.h"

#define VALUE(i) ((i) % 4 - 1)
#define SHIFT(i) (2 * (i))

static void dequant(const void *restrict blocks, float *restrict y, int64_t n) {
    for (const block_q2_0 *x = blocks; n > 0; n -= 64, x++, y += 64) {
        const __m512 weights = FLOATS(VALUE) * repeat_half(x->d);
        PB_UNROLL
        for (int v = 0; v < 4; v++) {
            const __m512i codes = _mm512_srlv_epi32(repeat_4_bytes(x->qs + 4 * v), DWORDS(SHIFT));
            _mm512_storeu_ps(y + 16 * v, _mm512_permutevar_ps(weights, codes));
        }
    }
}
PB_EXPORT(dequant);
