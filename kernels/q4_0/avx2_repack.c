// A row to a lane: see common/avx2_tiles.h. A word ends as 16 products of at most 8 x 127.
#include "q4_0/avx2_steps.h"

typedef block_q8_0 Activations;
enum { TILE_BIAS = 8 };

#include "common/avx2_tiles.h"

PB_INLINE float activation_scale(const Activations *y) {
    return _cvtsh_ss(y->d);
}

PB_INLINE void add_products(__m256i words[2], const TileBlock *x, const int8_t *activations) {
    PB_UNROLL
    for (int i = 0; i < 2 * QUADS; i++) {
        const __m256i bytes = load_quads(x, i / 2, i % 2);
        add_field(&words[i % 2], bytes, 0x0f, activations + i / 2 * 4);
        add_field(&words[i % 2], _mm256_srli_epi16(bytes, 4), 0x0f, activations + i / 2 * 4 + 16);
    }
}
