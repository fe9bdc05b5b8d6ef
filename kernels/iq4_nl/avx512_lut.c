// Dequant scales the table, which fits one register, and lets vpermps pick from it. In a dot,
// vpermb looks up 64 nibbles at once, in a table that is raised by 128 for vpdpbusd's unsigned
// side. The activations' sum cancels that.
#include "iq4_nl/block.h"
#include "loops/avx512_quads.h"

enum { BIAS = 128 };

#define VALUE(nibble) iq4_nl_values[nibble]

PB_INLINE void dequant_block(const uint8_t *qs, __m512 scale, float *y) {
    store_looked_up_nibbles(y, FLOATS(VALUE) * scale, qs);
}

// The blocks are laid out as q4_0's are.
static void dequant(const void *x, float *y, int64_t n) {
    dequant_q4_quads(dequant_block, 1, x, y, n);
}
PB_EXPORT(dequant);

PB_INLINE void load_activations(LanesActivations *loaded, const void *y, int n) {
    load_quad_activations(loaded, y, n, BIAS);
}

PB_INLINE __m512 add_step(__m512 total, const void *x, const LanesActivations *y, int n) {
    const NibbleQuad packed = load_q4_quad(x, n);
    const __m512i table = raised_table(iq4_nl_values, BIAS);
    return add_quad(total,
                    (Quad){look_up_nibble(table, packed.bytes, 0),
                           look_up_nibble(table, packed.bytes, 1), packed.scales},
                    y);
}

static const LanesRowSteps steps = {
    .block_weights = 32,
    .block_bytes = sizeof(block_iq4_nl),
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
