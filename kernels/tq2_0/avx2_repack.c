// A row to a lane: see common/avx2_tiles.h. A word ends as 128 products of at most 2 x 127.
#include "tq2_0/avx2_steps.h"

typedef block_q8_K Activations;
enum { TILE_BIAS = 1 };

#include "common/avx2_tiles.h"

PB_INLINE float activation_scale(const Activations *y) {
    return y->d;
}

// Odd fields stay where they are, at four times their worth, so their sum is emptied every four
// quads.
PB_INLINE void add_products(__m256i words[2], const TileBlock *x, const int8_t *activations) {
    PB_UNROLL
    for (int first = 0; first < QUADS; first += 4) {
        __m256i odd[2] = {_mm256_setzero_si256(), _mm256_setzero_si256()};
        PB_UNROLL
        for (int i = 0; i < 8; i++) {
            const int8_t *y = activations + first / 8 * 128 + first % 8 * 4 + i / 2 * 4;
            const __m256i low = load_quads(x, first + i / 2, i % 2),
                          high = _mm256_srli_epi16(low, 4);
            add_field(&words[i % 2], low, 0x03, y);
            add_field(&odd[i % 2], low, 0x0c, y + 32);
            add_field(&words[i % 2], high, 0x03, y + 64);
            add_field(&odd[i % 2], high, 0x0c, y + 96);
        }
        PB_UNROLL
        for (int half = 0; half < 2; half++)
            words[half] = _mm256_add_epi16(words[half], _mm256_srai_epi16(odd[half], 2));
    }
}
