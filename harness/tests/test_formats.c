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

static void read_block(const pb_format *format, const char *hex, uint8_t *block) {
    assert_int_equal(strlen(hex), 2 * format->block_bytes);
    for (; *hex; hex += 2)
        *block++ = (uint8_t)(16 * g_ascii_xdigit_value(hex[0]) + g_ascii_xdigit_value(hex[1]));
}

// `hex` is what ggml's quantiser makes of `x`, which the format holds without loss.
static void assert_ggml_block(const char *name, const float *x, const char *hex) {
    const pb_format *format = find_format(name);
    const int n = format->block_weights;
    _Alignas(4) uint8_t block[PB_MAX_BLOCK_BYTES], quantized[PB_MAX_BLOCK_BYTES];
    float decoded[PB_MAX_BLOCK_WEIGHTS];
    read_block(format, hex, block);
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

// `md5` is that of the floats which another program decodes from `hex`.
static void assert_decodes_to(const char *name, const char *md5, const char *hex) {
    const pb_format *format = find_format(name);
    const int n = format->block_weights;
    _Alignas(4) uint8_t block[PB_MAX_BLOCK_BYTES];
    float x[PB_MAX_BLOCK_WEIGHTS];
    read_block(format, hex, block);
    pb_reference_dequant(format, block, x, n);
    g_autofree char *digest =
        g_compute_checksum_for_data(G_CHECKSUM_MD5, (const guchar *)x, (size_t)n * sizeof *x);
    assert_string_equal(digest, md5);
    assert_kernels_give(format, PB_DEQUANT, (Call){.n = n, .input = block}, x);
    assert_one_hot_products(format, block, x);
}

// Each block is from SmolLM2-135M, as llama.cpp quantises it. Its scales are rounded to powers of
// two, which makes every product exact.
TEST(blocks_of_a_model_decode_as_in_ggml) {
    assert_decodes_to("q4_K", "d7eab3aa35fb1fccdce8b637e0a2efad",
                      "00140020a7a3a7f65a9e5ff07e21b5ffa871b388794a56f6c99fd09654a626fb065c4805"
                      "a5b40199da79a674a639a4d29191cc8286fb9533976660aa737cad8377e3796663746469"
                      "7d8f74a786636b09b5f04286d6a788f6947332d65525c4b4fee790b62670870593af88a1"
                      "f621ca519466a28792a689fca978b596a36ea3e70589d887607588c19486dccfa39ba77d");
    assert_decodes_to("q6_K", "fb506e77a70095cc68e97ff5d6a428b3",
                      "196ece1954180bf3ec4adc015ddfdc907c4d8d045f7b8e12a5f70c2e71d270a2800e4406"
                      "f8451b966e9022a5a47fbaa020a2ab0993db41f36b5badd5421e9bfc94f006d6d064b4e0"
                      "4de1ddf765c50301d3e044169e86ffb10539b65f66b8164267587013b7ae80b32117e5f4"
                      "d1e445b73412fb8978cdd2b400cfd1f0a271669e8ba8c5a72a6b19b5643596b79640c640"
                      "a2ea994aa5759db95a86e9a9641d9a123898aa1698e5e205aa69545a1aab8eb092296b66"
                      "505a98448cb56711675e9563d48047cbd555cdc729c145e2c54229570010");
    assert_decodes_to("iq4_nl", "633668cea209e93e550f0c9de3550c3c",
                      "0024a7ca7576987aa98b8de98a9078599699");
    assert_decodes_to("mxfp4", "ea1f4dd15258650a9dfc1f03d608bb83",
                      "7b1ba3c64b45cde95a6eb40bb31365b5cf");
}

// Random trits, and a tensor scale of 1.
TEST(an_i2_s_block_decodes_as_in_ik_llama_cpp) {
    assert_decodes_to("i2_s", "10005cec0b25d62ac0b30ed6cf8e22fd",
                      "908aa86490029980a990012865512940019592681aa8a049a82a15a6065098a410159241"
                      "504a6a0444655910169052869519a5a9299965109642aa2116195955");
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
        cmocka_unit_test(blocks_of_a_model_decode_as_in_ggml),
        cmocka_unit_test(an_i2_s_block_decodes_as_in_ik_llama_cpp),
        cmocka_unit_test(the_reference_converts_every_half_and_rounds_ties_to_even),
        cmocka_unit_test(scalar_kernels_convert_every_half_and_round_ties_to_even),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
