// The 12 bytes of 6-bit scales and minimums are unpacked in a vector, all at once, and a byte
// shuffle then brings each sub-block's scale to its words. In a dot, vpmaddubsw leaves pairs of
// products in words, and one more multiply both scales them and adds them up. A minimum is the same
// for a whole sub-block, so it meets only the activations' stored sums.
#include "loops/lanes_q8_K.h"
#include "q4_K/block.h"

PB_ALSO_BUILD_FOR(avx512bw, avx2vnni, avx2);

// Eight scales and then eight minimums, in every 16 bytes. The second four of each take their low
// four bits from the last dword, and their top two from the top of the first four.
PB_INLINE ints unpack_scales(const block_q4_K *x) {
#define LOW_SOURCE(i) (((i) % 8 >= 4 ? 12 : 4 + (i) % 16 / 8 * 4) + (i) % 4)
#define LOW_SHIFT(dword) ((dword) % 4 == 3 ? 4 : 0)
#define LOW_MASK(i) ((i) % 8 >= 4 ? 0x0f : 0x3f)
#define TOP_SOURCE(i) ((i) % 8 >= 4 ? 4 + (i) % 16 / 8 * 4 + (i) % 4 : 0x80)
    const ints head = repeat_table(x);
    const unsigned_ints low = (unsigned_ints)shuffle_bytes(head, BYTES(LOW_SOURCE)),
                        top = (unsigned_ints)shuffle_bytes(head, BYTES(TOP_SOURCE));
    return ((ints)(low >> (unsigned_ints)DWORDS(LOW_SHIFT)) & BYTES(LOW_MASK)) |
           ((ints)(top >> 2) & field_mask(4, 2));
}

// d and dmin, and two floats of no use.
PB_INLINE __m128 block_scales(const block_q4_K *x) {
    return _mm_cvtph_ps(_mm_loadl_epi64((const void *)x));
}

// d x scale x nibble is exact in a float, so fusing the subtraction changes nothing.
static void dequant(const void *restrict blocks, float *restrict y, int64_t n) {
    for (const block_q4_K *x = blocks; n > 0; n -= 256, x++, y += 256) {
        const ints unpacked = unpack_scales(x);
        const __m128 both = block_scales(x);
        float factors[16];
        for (int i = 0; i < 16; i += LANES)
            store_floats(factors + i, floats_of(widen_bytes((const char *)&unpacked + i)));
        for (int i = 0; i < 8; i++) {
            factors[i] *= both[0];
            factors[8 + i] *= -both[1];
        }
        __asm__("" : "+m"(factors)); // repeating a float from memory costs only a load
        PB_UNROLL
        for (int i = 0; i < 256; i += LANES) {
            const lane_sums bytes = (lane_sums)widen_bytes(x->qs + i / 64 * 32 + i % 32);
            const floats nibbles = floats_of((ints)(i % 64 < 32 ? bytes & 15 : bytes >> 4));
            store_floats(y + i, multiply_add(nibbles, repeat_float(factors[i / 32]),
                                             repeat_float(factors[8 + i / 32])));
        }
    }
}
PB_EXPORT(dequant);

PB_INLINE floats add_step(floats total, const void *block, const LanesActivations *y, int n) {
    (void)n;
    const block_q4_K *x = block;
    const ints unpacked = unpack_scales(x);
    ints sums = repeat_int(0);
    PB_UNROLL
    for (int v = 0; v < Q8_K_VECTORS; v++) {
#define OWN_SCALE(i) ((i) % 2 ? 0x80 : sub + (i) / 32)
        const int sub = v * LANES / 8;
        const ints nibbles = fields_of_32_bytes(x->qs + sub / 2 * 32, sub % 2 * 4, 4, 4);
        sums = add_word_pair_products(sums, word_products(nibbles, y->values[v]),
                                      shuffle_bytes(unpacked, BYTES(OWN_SCALE)));
    }
#define OWN_MINIMUM(i) ((i) % 2 ? 0x80 : 8 + (i) / 4 % 8)
    const ints lowered = word_pair_products(shuffle_bytes(unpacked, BYTES(OWN_MINIMUM)), y->start);
    const __m128 both = block_scales(x) * y->scale;
    return total + add_scaled(floats_of(lowered) * -both[1], sums, repeat_float(both[0]));
}

static const LanesRowSteps steps = {
    .block_weights = 256,
    .block_bytes = sizeof(block_q4_K),
    .step_weights = 256,
    .step_activation_bytes = sizeof(block_q8_K),
    .load_activations = load_q8_K_activations,
    .add_step = add_step,
};

static void gemv(int64_t n, int64_t rows, float *s, const void *x, const void *y) {
    lanes_gemv(&steps, n, rows, s, x, y);
}
PB_EXPORT(gemv);
PB_EXPORT_DOT_STATEMENT(lanes_dot(&steps, n, s, x, y));
