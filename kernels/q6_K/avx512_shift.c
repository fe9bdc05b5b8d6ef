// Shifts and masks join a code's nibble and its pair of bits. In a dot the codes stay unsigned:
// vpmaddubsw leaves pairs of products in words, at most 2 x 63 x 127, and one more multiply both
// scales them and adds them up. The bias of 32 is the same for a whole sub-block, so it meets only
// the activations' stored sums.
#include "loops/lanes_q8_K.h"
#include "q6_K/block.h"

PB_ALSO_BUILD_FOR(avx512bw, avx2vnni, avx2);

// Vector v of a block's codes. Pair k of 32 bytes belongs to the k-th run of 32 weights.
PB_INLINE ints codes_of(const block_q6_K *x, int v) {
    const int weight = 4 * LANES * v, half = weight / 128, run = weight % 128 / 32;
    const ints nibbles = lowered_field(load_ints(x->ql + 64 * half + weight % 64), run / 2 * 4, 4);
    const uint8_t *pairs = x->qh + 32 * half;
#if defined(PB_ISA_avx512)
#define TO_BIT_4(qword) (field_matrix(2 * (run + (qword) / 4), 2) >> 32)
    return nibbles | transform_bits(repeat_32_bytes(pairs), QWORDS(TO_BIT_4));
#elif defined(PB_ISA_avx512bw)
#define TO_BIT_4(dword) ((36 - 2 * (run + (dword) / 8)) % 32)
    return nibbles |
           (_mm512_rolv_epi32(repeat_32_bytes(pairs), DWORDS(TO_BIT_4)) & field_mask(4, 2));
#else
    const unsigned_ints bytes = (unsigned_ints)load_ints(pairs);
    return nibbles | ((ints)(run < 3 ? bytes << (4 - 2 * run) : bytes >> 2) & field_mask(4, 2));
#endif
}

static void dequant(const void *restrict blocks, float *restrict y, int64_t n) {
    for (const block_q6_K *x = blocks; n > 0; n -= 256, x++, y += 256) {
        const float d = float_from_half(x->d);
        struct {
            ints codes[Q8_K_VECTORS];
            float scales[16];
        } unpacked;
        for (int sub = 0; sub < 16; sub++)
            unpacked.scales[sub] = d * (float)x->scales[sub];
        PB_UNROLL
        for (int v = 0; v < Q8_K_VECTORS; v++)
            unpacked.codes[v] = codes_of(x, v);
        __asm__("" : "+m"(unpacked)); // widening and repeating are cheapest as loads
        PB_UNROLL
        for (int i = 0; i < 256; i += LANES) {
            const lane_sums codes = (lane_sums)widen_bytes((const char *)unpacked.codes + i);
            store_floats(y + i, floats_of((ints)(codes - 32)) * unpacked.scales[i / 16]);
        }
    }
}
PB_EXPORT(dequant);

// The scale of each word of vector v's products.
PB_INLINE ints scales_of(__m256i scales, int v) {
#if defined(PB_ISA_avx512) || defined(PB_ISA_avx512bw)
#define OWN_SCALE(word) (4 * v + (word) / 8)
    return _mm512_permutexvar_epi16(WORDS(OWN_SCALE), _mm512_castsi256_si512(scales));
#else
    // A byte shuffle stays within a half, so the even sub-blocks go low and the odd ones high.
#define EVEN_THEN_ODD(i) ((i) % 16 < 8 ? (i) % 8 / 2 * 4 + (i) % 2 : (i) % 8 / 2 * 4 + 2 + (i) % 2)
#define OWN_SCALE(i) (2 * v + (i) % 2)
    const __m256i sorted =
        _mm256_permute4x64_epi64(shuffle_bytes(scales, BYTES(EVEN_THEN_ODD)), 0xd8);
    return shuffle_bytes(sorted, BYTES(OWN_SCALE));
#endif
}

PB_INLINE floats add_step(floats total, const void *block, const LanesActivations *y, int n) {
    (void)n;
    const block_q6_K *x = block;
    const __m256i scales = _mm256_cvtepi8_epi16(_mm_loadu_si128((const void *)x->scales));
    ints sums = (ints)((lane_sums)word_pair_products(extend_with_zeros(scales), y->start) * -32);
    PB_UNROLL
    for (int v = 0; v < Q8_K_VECTORS; v++)
        sums = add_word_pair_products(sums, word_products(codes_of(x, v), y->values[v]),
                                      scales_of(scales, v));
    return add_scaled(total, sums, last_block_scale(x + 1, y));
}

static const LanesRowSteps steps = {
    .block_weights = 256,
    .block_bytes = sizeof(block_q6_K),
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
