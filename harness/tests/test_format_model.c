// Made-up formats that use each part of the format model, with a right and a wrong kernel for each.
#include "tests/unit.h"

#include "verify/verify.h"

#include <reference.h>

// All hold a 4-bit code in each of their last `block_weights` bytes.
enum { SUB_WEIGHTS = 32, SUB_BLOCKS = 8, SUB_CODES = 4 + 2 * SUB_BLOCKS };

static pb_format format;
static bool spoil;

static void decode(const uint8_t *block, int8_t *values) {
    for (int j = 0; j < format.block_weights; j++)
        values[j] = (int8_t)(block[format.code_offset + j] % 16);
}

static void encode(const int8_t *values, uint8_t *block) {
    memcpy(block + format.code_offset, values, (size_t)format.block_weights);
}

static void decode_sub_blocks(const uint8_t *block, int8_t *scales, int8_t *minimums) {
    for (int s = 0; s < SUB_BLOCKS; s++) {
        scales[s] = (int8_t)(block[4 + s] % 64);
        minimums[s] = (int8_t)(block[4 + SUB_BLOCKS + s] % 64);
    }
}

static void encode_sub_blocks(const int8_t *scales, const int8_t *minimums, uint8_t *block) {
    memcpy(block + 4, scales, SUB_BLOCKS);
    memcpy(block + 4 + SUB_BLOCKS, minimums, SUB_BLOCKS);
}

static float half_at(const uint8_t *bytes) {
    return pb_half_to_float((uint16_t)(bytes[0] | bytes[1] << 8));
}

// These two are written without the references. Spoilt, each is wrong in one bit of one part.
static double weight_with_sub_blocks(const uint8_t *block, int j) {
    const int s = j / SUB_WEIGHTS,
              minimum = block[4 + SUB_BLOCKS + s] % (spoil && s == 5 ? 32 : 64);
    return (double)(half_at(block) * (float)(block[4 + s] % 64) *
                    (float)(block[SUB_CODES + j] % 16)) -
           (double)(half_at(block + 2) * (float)minimum);
}

static const int8_t table[16] = {0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12};

static double weight_from_table(const uint8_t *block, int j) {
    return ldexp(table[block[1 + j] % 16], (spoil && block[0] == 131 ? 130 : block[0]) - 128);
}

static double weight_at(const uint8_t *row, int64_t i) {
    const uint8_t *block = row + i / format.block_weights * format.block_bytes;
    return (format.sub_blocks ? weight_with_sub_blocks
                              : weight_from_table)(block, (int)(i % format.block_weights));
}

static void dequant(const void *x, float *y, int64_t n) {
    for (int64_t i = 0; i < n; i++)
        y[i] = (float)weight_at(x, i);
}

static void dot(int n, float *s, size_t bs, const void *x, size_t bx, const void *y, size_t by,
                int nrc) {
    (void)bs, (void)bx, (void)by, (void)nrc;
    const pb_format *own = format.activations;
    double sum = 0;
    for (int i = 0; i < n; i++) {
        const uint8_t *block = (const uint8_t *)y + i / own->block_weights * own->block_bytes;
        const int8_t value = (int8_t)block[own->code_offset + i % own->block_weights];
        sum += value ? weight_at(x, i) * value * pb_get_scale(own, block) : 0;
    }
    *s = (float)sum;
}

static void assert_told_apart(const char *wanted_in_report) {
    const Kernel kernels[] = {
        kernel_new(&format, PB_DEQUANT, "own", "scalar", (pb_function){.dequant = dequant}),
        kernel_new(&format, PB_DOT, "own", "scalar", (pb_function){.dot = dot})};
    for (int spoilt = 0; spoilt <= 1; spoilt++) {
        Verdict verdicts[2];
        spoil = spoilt;
        verify_kernels(kernels, 2, &(VerifyOptions){.seed = 1}, verdicts);
        for (int k = 0; k < 2; k++)
            if (verdicts[k].passed == spoil ||
                (spoil && !strstr(verdicts[k].report, wanted_in_report)))
                fail_msg("%s, %s: %s", kernels[k].name, spoil ? "spoilt" : "right",
                         verdicts[k].report);
    }
}

static pb_format nibbles_in_bytes(int weights, int code_offset, const char *activations) {
    return (pb_format){.name = "made_up",
                       .family = "made_up",
                       .block_weights = weights,
                       .block_bytes = code_offset + weights,
                       .alignment = 1,
                       .code_offset = code_offset,
                       .code_bytes = weights,
                       .max_value = 15,
                       .activations = find_format(activations),
                       .decode = decode,
                       .encode = encode};
}

TEST(sub_block_scales_and_minimums_are_verified) {
    static const pb_sub_blocks sub_blocks = {.weights = SUB_WEIGHTS,
                                             .highest_scale = 63,
                                             .highest_minimum = 63,
                                             .minimum_scale_offset = 2,
                                             .decode = decode_sub_blocks,
                                             .encode = encode_sub_blocks};
    format = nibbles_in_bytes(SUB_WEIGHTS * SUB_BLOCKS, SUB_CODES, "q8_K");
    format.scale_type = PB_SCALE_F16;
    format.sub_blocks = &sub_blocks;
    assert_told_apart("sub-block 5 with scale");
}

TEST(a_table_of_values_and_a_one_byte_scale_are_verified) {
    format = nibbles_in_bytes(32, 1, "q8_0");
    format.scale_type = PB_SCALE_E8M0_HALVED;
    format.value_table = table;
    assert_told_apart(", scale 8");
}

TEST(a_tensor_scale_follows_the_last_block) {
    format = nibbles_in_bytes(32, 0, "q8_0");
    assert_true(op_of(PB_UNPACK)->suits(&format));
    format.tensor_scale_type = PB_SCALE_F32;
    format.tensor_trailer_bytes = 32;
    const float tensor[24] = {[16] = 0.375f};
    assert_int_equal(pb_tensor_bytes(&format, 64), sizeof tensor);
    assert_exactly(pb_get_tensor_scale(&format, (const uint8_t *)tensor, 64), 0.375);
    assert_exactly(pb_get_tensor_scale(find_format("q4_0"), (const uint8_t *)tensor, 64), 1);
    assert_true(op_of(PB_DEQUANT)->suits(&format) && !op_of(PB_UNPACK)->suits(&format));
}

TEST(every_type_of_scale_stores_each_of_its_scales) {
    for (pb_scale_type type = PB_SCALE_F16; type <= PB_SCALE_E8M0_HALVED; type++) {
        const pb_scale_coding *coding = pb_scale_coding_of(type);
        for (int i = 0; i < coding->count; i++) {
            uint8_t stored[5] = {0};
            stored[coding->bytes] = 0x5a;
            coding->write(stored, coding->nth(i));
            assert_true(isfinite(coding->nth(i)) && stored[coding->bytes] == 0x5a);
            assert_exactly(coding->read(stored), coding->nth(i));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sub_block_scales_and_minimums_are_verified),
        cmocka_unit_test(a_table_of_values_and_a_one_byte_scale_are_verified),
        cmocka_unit_test(a_tensor_scale_follows_the_last_block),
        cmocka_unit_test(every_type_of_scale_stores_each_of_its_scales),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
