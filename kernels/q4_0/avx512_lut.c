// A block has only 16 possible weights, and they fit one register: scale those, and let vpermps
// pick among them. It reads just the low four bits of an index, so nothing is masked or converted.
#include "loops/avx512_quads.h"

PB_ALSO_BUILD_FOR(avx512bw);

#define VALUE(nibble) ((nibble)-8)

PB_INLINE void dequant_block(const uint8_t *qs, __m512 scale, float *y) {
    store_looked_up_nibbles(y, FLOATS(VALUE) * scale, qs);
}

static void dequant(const void *x, float *y, int64_t n) {
    dequant_q4_quads(dequant_block, 1, x, y, n);
}
PB_EXPORT(dequant);
