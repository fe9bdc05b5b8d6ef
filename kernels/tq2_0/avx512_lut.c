// vpermps looks up four bits, which is two codes: one table of scaled weights answers for the lower
// code and another for the upper, so one shift serves a byte's four fields, and nothing is masked.
#include "common/avx512.h"
#include "tq2_0/block.h"

PB_ALSO_BUILD_FOR(avx512bw);

#define LOWER(nibble) ((nibble) % 4 - 1)
#define UPPER(nibble) ((nibble) / 4 - 1)

static void dequant(const void *restrict blocks, float *restrict y, int64_t n) {
    for (const block_tq2_0 *x = blocks; n > 0; n -= 256, x++, y += 256) {
        const __m512 d = repeat_half(x->d), tables[2] = {FLOATS(LOWER) * d, FLOATS(UPPER) * d};
        PB_UNROLL
        for (int v = 0; v < 16; v++) {
            const int k = v / 2 % 4;
            const u32x16 bytes = (u32x16)spread_bytes(x->qs + v / 8 * 32 + v % 2 * 16, 0);
            const __m512i nibbles = (__m512i)(bytes >> k / 2 * 4);
            _mm512_storeu_ps(y + 16 * v, _mm512_permutexvar_ps(nibbles, tables[k % 2]));
        }
    }
}
PB_EXPORT(dequant);
