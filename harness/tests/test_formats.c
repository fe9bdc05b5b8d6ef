// The formats against bytes and numbers that come from outside this project.
#include "tests/unit.h"

#include <common/scalar.h>
#include <reference.h>

static GArray *runnable_kernels(const pb_format *format, pb_op op) {
    GArray *kernels = g_array_new(false, false, sizeof(Kernel));
    const pb_catalog *catalog = pb_get_catalog();
    for (const pb_kernel *const *entry = catalog->kernels; entry < catalog->kernels_end; entry++) {
        const Kernel kernel = kernel_from_catalog(*entry);
        if (kernel.format == format && kernel.op == op && !(kernel.needs & ~pb_cpu_features()))
            g_array_append_val(kernels, kernel);
    }
    assert_true(kernels->len > 0);
    return kernels;
}

static void assert_kernels_give(const pb_format *format, pb_op op, Call call, const void *wanted) {
    g_autoptr(GArray) kernels = runnable_kernels(format, op);
    const size_t bytes = output_bytes(format, op, call.n);
    for (guint i = 0; i < kernels->len; i++) {
        const Kernel *kernel = &g_array_index(kernels, Kernel, i);
        g_autofree void *output = memset(g_malloc(bytes), 0xa5, bytes);
        g_autofree void *repacked = g_malloc(pb_packed_bytes(format, call.n));
        if (kernel->repack)
            kernel->repack(call.n, 1, call.input, repacked);
        const void *input = kernel->repack ? repacked : call.input;
        kernel_call(kernel, &(Call){call.n, 1, input, call.activations, output, 1, 1}, 1);
        if (op_multiplies(op) ? *(float *)output != *(const float *)wanted
                              : memcmp(output, wanted, bytes) != 0)
            fail_msg("%s gives something else", kernel->name);
    }
}

static void assert_trits_pack_to(const char *name, const int8_t *trits, int64_t n, uint8_t byte) {
    const pb_format *format = find_format(name);
    uint8_t packed;
    int8_t unpacked[5];
    pb_reference_pack(format, trits, &packed, n);
    assert_int_equal(packed, byte);
    pb_reference_unpack(format, &byte, unpacked, n);
    assert_memory_equal(unpacked, trits, (size_t)n);
    assert_kernels_give(format, PB_PACK, (Call){.n = n, .input = trits}, &byte);
    assert_kernels_give(format, PB_UNPACK, (Call){.n = n, .input = &byte}, trits);
}

TEST(five_trits_pack_to_the_known_byte) {
    assert_trits_pack_to("base3", (int8_t[]){2, 1, 0, 2, 1}, 5, 196);
    assert_trits_pack_to("fixed3", (int8_t[]){2, 1, 0, 2, 1}, 5, 207);
}

TEST(a_partial_byte_is_padded_with_zero_trits) {
    assert_trits_pack_to("base3", (int8_t[]){2, 1}, 2, 189);
    assert_trits_pack_to("fixed3", (int8_t[]){2, 1}, 2, 200);
}

TEST(multiply_shift_misreads_a_base3_byte) {
    assert_kernels_give(find_format("fixed3"), PB_UNPACK, (Call){.n = 5, .input = &(uint8_t){196}},
                        (int8_t[]){2, 0, 2, 2, 0});
}

TEST(fixed3_never_emits_thirteen_bytes) {
    const uint8_t unused[] = {1, 20, 40, 60, 79, 99, 119, 138, 158, 178, 197, 217, 237};
    bool emitted[256] = {0};
    for (int v = 0; v < 243; v++) {
        int8_t trits[5];
        uint8_t byte;
        for (int k = 4, rest = v; k >= 0; k--, rest /= 3)
            trits[k] = (int8_t)(rest % 3);
        pb_reference_pack(find_format("fixed3"), trits, &byte, 5);
        emitted[byte] = true;
    }
    for (int byte = 0; byte < 256; byte++)
        assert_int_equal(emitted[byte], !memchr(unused, byte, sizeof unused));
}

static void assert_one_hot_products(const pb_format *format, const uint8_t *block, const float *x) {
    for (int i = 0; i < format->block_weights; i++) {
        _Alignas(4) uint8_t activations[PB_MAX_BLOCK_BYTES];
        int8_t values[PB_MAX_BLOCK_WEIGHTS] = {0};
        values[i] = 1;
        format->activations->encode(values, activations);
        pb_set_scale(format->activations, activations, 1);
        const Call call = {.n = format->block_weights, .input = block, .activations = activations};
        assert_kernels_give(format, PB_DOT, call, &x[i]);
        assert_kernels_give(format, PB_GEMV, call, &x[i]);
    }
}

// `hex` is what ggml's quantiser makes of `x`, which the format holds without loss.
static void assert_ggml_block(const char *name, const float *x, const char *hex) {
    const pb_format *format = find_format(name);
    const int n = format->block_weights;
    _Alignas(4) uint8_t block[PB_MAX_BLOCK_BYTES], quantized[PB_MAX_BLOCK_BYTES];
    float decoded[PB_MAX_BLOCK_WEIGHTS];
    assert_int_equal(strlen(hex), 2 * format->block_bytes);
    for (uint8_t *byte = block; *hex; hex += 2)
        *byte++ = (uint8_t)(16 * g_ascii_xdigit_value(hex[0]) + g_ascii_xdigit_value(hex[1]));
    pb_reference_quantize(format, x, quantized, n);
    assert_memory_equal(quantized, block, (size_t)format->block_bytes);
    pb_reference_dequant(format, block, decoded, n);
    assert_memory_equal(decoded, x, (size_t)n * sizeof *x);
    assert_kernels_give(format, PB_QUANTIZE, (Call){.n = n, .input = x}, block);
    assert_kernels_give(format, PB_DEQUANT, (Call){.n = n, .input = block}, x);
    assert_one_hot_products(format, block, x);
}

TEST(ternary_blocks_match_ggml) {
    float x[256];
    for (int i = 0; i < 256; i++) {
        const int value = (i * i + i / 7) % 3 - 1;
        x[i] = 0.5f * (float)value;
    }
    assert_ggml_block("tq1_0", x,
                      "4782901198581cf8b76bc2d685b033c80953e723414782901198581cf8b76bc2"
                      "e429ee3d35f70d501567a805705c22e38fc1e7560038");
    assert_ggml_block("tq2_0", x,
                      "589509901901a02a122162562542640680a84a8488589509901901a02a122162"
                      "09901901a02a122162562542640680a84a8488589509901901a02a12216256250038");
}

TEST(a_q4_0_block_matches_ggml) {
    float x[32];
    for (int i = 0; i < 32; i++) {
        const int value = (5 * i + 3 * (i / 16)) % 16 - 8;
        x[i] = 0.25f * (float)value;
    }
    assert_ggml_block("q4_0", x, "00343085da2f74c91e63b80d52a7fc4196eb");
}

enum { HALF_INFINITY = 0x7c00, HALF_SIGN = 0x8000 };

// Counts up from zero, a step at a time, and so shares no formula with the conversions.
static const float *half_magnitudes(void) {
    static float magnitudes[HALF_INFINITY + 1];
    float step = 0x1p-24f;
    for (int bits = 1; bits <= HALF_INFINITY; bits++) {
        magnitudes[bits] = magnitudes[bits - 1] + step;
        if (bits >= 2048 && bits % 1024 == 0)
            step *= 2;
    }
    assert_exactly(magnitudes[0x3c00], 1);
    assert_exactly(magnitudes[HALF_INFINITY - 1], 65504);
    return magnitudes;
}

static void assert_converts_halves(float (*widen)(uint16_t), uint16_t (*narrow)(float)) {
    const float *magnitudes = half_magnitudes();
    for (int bits = 0; bits <= UINT16_MAX; bits++) {
        const int index = bits & ~HALF_SIGN;
        if (index >= HALF_INFINITY)
            continue;
        const float sign = bits & HALF_SIGN ? -1 : 1, value = sign * magnitudes[index];
        const float midpoint = (value + sign * magnitudes[index + 1]) / 2;
        assert_int_equal(bits_of_float(widen((uint16_t)bits)), bits_of_float(value));
        assert_int_equal(narrow(value), bits);
        assert_int_equal(narrow(nextafterf(midpoint, 0)), bits);
        assert_int_equal(narrow(midpoint), bits + bits % 2);
        assert_int_equal(narrow(nextafterf(midpoint, sign * INFINITY)), bits + 1);
    }
}

TEST(the_reference_converts_every_half_and_rounds_ties_to_even) {
    assert_converts_halves(pb_half_to_float, pb_float_to_half);
    assert_exactly(pb_half_to_float(HALF_INFINITY), INFINITY);
    assert_true(isnan(pb_half_to_float(HALF_INFINITY + 1)));
    assert_true(isnan(pb_half_to_float(pb_float_to_half(NAN))));
    assert_int_equal(pb_float_to_half(-1e30f), HALF_SIGN | HALF_INFINITY);
}

static float widen_as_kernels_do(uint16_t half) {
    return float_from_half(half);
}

static uint16_t narrow_as_kernels_do(float value) {
    return half_from_float(value);
}

TEST(scalar_kernels_convert_every_half_and_round_ties_to_even) {
    assert_converts_halves(widen_as_kernels_do, narrow_as_kernels_do);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(five_trits_pack_to_the_known_byte),
        cmocka_unit_test(a_partial_byte_is_padded_with_zero_trits),
        cmocka_unit_test(multiply_shift_misreads_a_base3_byte),
        cmocka_unit_test(fixed3_never_emits_thirteen_bytes),
        cmocka_unit_test(ternary_blocks_match_ggml),
        cmocka_unit_test(a_q4_0_block_matches_ggml),
        cmocka_unit_test(the_reference_converts_every_half_and_rounds_ties_to_even),
        cmocka_unit_test(scalar_kernels_convert_every_half_and_round_ties_to_even),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
