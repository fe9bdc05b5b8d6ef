// Sixteen blocks share one reduction and one division. A block's weights narrow to bytes, and one
// vpdpbusd weighs each four by 1, 4, 16 and 64; starting from 0x55 adds the bias to every field.
#include "loops/avx512_batches.h"
#include "q2_0/block.h"

#define PLACE(i) (1 << 2 * ((i) % 4))
#define IN_ORDER(i) (4 * NARROWED_DWORD(i))

PB_INLINE void quantize_batch(const float *x, void *out, int blocks) {
    block_q2_0 *y = out;
    BatchScales scales;
    set_batch_scales(&scales, largest_of_batch(x, 64, blocks));
    for (int b = 0; b < blocks; b++, x += 64) {
        const __m512 r = _mm512_set1_ps(scales.reciprocals[b]);
        const __m512i weights[4] = {round_scaled(x, r), round_scaled(x + 16, r),
                                    round_scaled(x + 32, r), round_scaled(x + 48, r)};
        const __m512i bytes =
            _mm512_dpbusd_epi32(_mm512_set1_epi32(0x55), BYTES(PLACE), narrow_to_bytes(weights));
        y[b].d = scales.halves[b];
        _mm_storeu_si128((void *)y[b].qs,
                         _mm512_castsi512_si128(_mm512_permutexvar_epi8(BYTES(IN_ORDER), bytes)));
    }
}

static void quantize(const float *x, void *y, int64_t n) {
    quantize_batches(quantize_batch, 64, sizeof(block_q2_0), x, y, n);
}
PB_EXPORT(quantize);
