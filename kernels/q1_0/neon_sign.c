// The magnitudes of a block must be summed in order, so each lane takes a block of its own: four
// chains advance with every addition. The sign bits shift into a word in the same lane.
#include "common/neon.h"
#include "q1_0/block.h"

// columns[k] holds weight j + k of each of the four blocks.
PB_INLINE void load_transposed(const float *const x[4], int j, float32x4_t columns[4]) {
    const float32x4x2_t even = vzipq_f32(vld1q_f32(x[0] + j), vld1q_f32(x[2] + j));
    const float32x4x2_t odd = vzipq_f32(vld1q_f32(x[1] + j), vld1q_f32(x[3] + j));
    PB_UNROLL
    for (int half = 0; half < 2; half++) {
        columns[2 * half] = vzip1q_f32(even.val[half], odd.val[half]);
        columns[2 * half + 1] = vzip2q_f32(even.val[half], odd.val[half]);
    }
}

static void quantize(const float *restrict floats, void *restrict blocks, int64_t n) {
    for (int64_t i = 0; i < n / 128; i += 4) {
        // Lanes past the end repeat the first block.
        const float *x[4];
        block_q1_0 *y[4];
        PB_UNROLL
        for (int lane = 0; lane < 4; lane++) {
            const int64_t block = i + lane < n / 128 ? i + lane : i;
            x[lane] = floats + 128 * block;
            y[lane] = (block_q1_0 *)blocks + block;
        }
        float32x4_t magnitudes = vdupq_n_f32(0);
        for (int first = 0; first < 128; first += 32) {
            uint32x4_t signs = vdupq_n_u32(0);
            PB_UNROLL
            for (int j = 0; j < 32; j += 4) {
                float32x4_t columns[4];
                load_transposed(x, first + j, columns);
                PB_UNROLL
                for (int k = 0; k < 4; k++) {
                    magnitudes += vabsq_f32(columns[k]);
                    signs = vsriq_n_u32(vcgezq_f32(columns[k]), signs, 1);
                }
            }
            PB_UNROLL
            for (int lane = 0; lane < 4; lane++)
                memcpy(y[lane]->qs + first / 8, &(uint32_t){signs[lane]}, 4);
        }
        PB_UNROLL
        for (int lane = 0; lane < 4; lane++)
            y[lane]->d = half_from_float(magnitudes[lane] / 128);
    }
}
PB_EXPORT(quantize);
