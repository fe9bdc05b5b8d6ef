// Dequant scales the table, which fits one register, and lets vpermps pick from it. In a dot,
// vpermb looks up 64 nibbles at once, in a table that is raised by 12 for vpdpbusd's unsigned side.
// The activations' sum cancels that.
#include "loops/avx512_quads.h"
#include "mxfp4/block.h"

enum { BIAS = 12 };

#define VALUE(nibble) mxfp4_values[nibble]

static void dequant(const void *restrict blocks, float *restrict y, int64_t n) {
    for (const block_mxfp4 *x = blocks; n > 0; n -= 32, x++, y += 32)
        store_looked_up_nibbles(y, FLOATS(VALUE) * scales_of_exponents(repeat_int(x->e)), x->qs);
}
PB_EXPORT(dequant);

PB_INLINE void load_activations(LanesActivations *loaded, const void *y, int n) {
    load_quad_activations(loaded, y, n, BIAS);
}

// Four blocks are 68 bytes. The last four come from the overhang, which starts at byte 60.
PB_INLINE NibbleQuad load_nibbles(const block_mxfp4 *x, int n) {
#define BYTE_OF(i) (17 * ((i) / 16) + 1 + (i) % 16)
#define SOURCE(i) (BYTE_OF(i) < 64 ? BYTE_OF(i) : BYTE_OF(i) + 4)
#define EXPONENT(i) ((i) % 4 ? 0x80 : (i) / 16)
    __m512i front = load_within(x, 0, n / 32 * (int)sizeof *x);
    __asm__("" : "+v"(front)); // one load across cache lines, not two
    return (NibbleQuad){_mm512_permutex2var_epi8(front, BYTES(SOURCE), load_overhang(x, 60, n)),
                        scales_of_exponents(shuffle_bytes(front, BYTES(EXPONENT)))};
}

PB_INLINE __m512 add_step(__m512 total, const void *x, const LanesActivations *y, int n) {
    const NibbleQuad packed = load_nibbles(x, n);
    const __m512i table = raised_table(mxfp4_values, BIAS);
    return add_quad(total,
                    (Quad){look_up_nibble(table, packed.bytes, 0),
                           look_up_nibble(table, packed.bytes, 1), packed.scales},
                    y);
}

static const LanesRowSteps steps = {
    .block_weights = 32,
    .block_bytes = sizeof(block_mxfp4),
    .step_weights = QUAD_WEIGHTS,
    .step_activation_bytes = 4 * sizeof(block_q8_0),
    .load_activations = load_activations,
    .add_step = add_step,
};

static void gemv(int64_t n, int64_t rows, float *s, const void *x, const void *y) {
    lanes_gemv(&steps, n, rows, s, x, y);
}
PB_EXPORT(gemv);
PB_EXPORT_DOT_STATEMENT(lanes_dot(&steps, n, s, x, y));
