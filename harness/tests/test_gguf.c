// The GGUF reader on files built in memory, and tensor statistics against a plain decode.
#include "inputs/generate.h"
#include "inputs/gguf.h"
#include "inputs/gguf_types.h"
#include "inputs/tensor_statistics.h"
#include "sources/catalog.h"

#include <math.h>
#include <reference.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define TEST(name) static void name(G_GNUC_UNUSED void **state)

enum { F32 = 0, Q4_0 = 2, I2_S = 36, Q2_0 = 42, UNKNOWN = 999 };
enum { U32 = 4, STRING = 8, ARRAY = 9, U64 = 10 };

static void put(GByteArray *file, uint64_t value, guint bytes) {
    g_byte_array_append(file, (const uint8_t *)&value, bytes);
}

static void put_text(GByteArray *file, const char *text) {
    put(file, strlen(text), 8);
    g_byte_array_append(file, (const uint8_t *)text, (guint)strlen(text));
}

static void put_zeros(GByteArray *file, size_t count) {
    while (count--)
        put(file, 0, 1);
}

static GByteArray *begin_file(uint64_t tensors, uint64_t entries) {
    GByteArray *file = g_byte_array_append(g_byte_array_new(), (const uint8_t *)"GGUF", 4);
    put(file, 3, 4);
    put(file, tensors, 8);
    put(file, entries, 8);
    return file;
}

static GByteArray *begin_entry(const char *key, uint32_t type) {
    GByteArray *file = begin_file(0, 1);
    put_text(file, key);
    put(file, type, 4);
    return file;
}

typedef struct {
    uint32_t type;
    uint64_t row, rows, offset;
    GgufStatus expected;
} Entry;

#define ENTRIES(...) (Entry[]){__VA_ARGS__}, sizeof((Entry[]){__VA_ARGS__}) / sizeof(Entry)

static GByteArray *file_of(size_t data_bytes, const Entry *entries, size_t count) {
    GByteArray *file = begin_file(count, 0);
    for (const Entry *entry = entries; entry < entries + count; entry++) {
        put_text(file, "t");
        put(file, 2, 4);
        put(file, entry->row, 8);
        put(file, entry->rows, 8);
        put(file, entry->type, 4);
        put(file, entry->offset, 8);
    }
    put_zeros(file, -file->len % 32 + data_bytes);
    return file;
}

// Frees the file. A NULL cause means that it parses.
static void expect_cause(GByteArray *file, const char *cause) {
    g_autofree uint8_t *exact = g_memdup2(file->data, file->len); // so that ASan sees an overrun
    g_autofree char *error = NULL;
    g_autoptr(Gguf) gguf = gguf_parse(exact, file->len, &error);
    g_byte_array_unref(file);
    if (cause ? gguf || !strstr(error, cause) : !gguf)
        fail_msg("expected '%s', got '%s'", cause ? cause : "no error", error ? error : "none");
}

static void expect_statuses(size_t data_bytes, const Entry *entries, size_t count) {
    g_autoptr(GByteArray) file = file_of(data_bytes, entries, count);
    g_autofree char *error = NULL;
    g_autoptr(Gguf) gguf = gguf_parse(file->data, file->len, &error);
    assert_non_null(gguf);
    for (size_t i = 0; i < count; i++) {
        const uint8_t *blocks = file->data + file->len - data_bytes + entries[i].offset;
        assert_int_equal(gguf->tensors[i].status, entries[i].expected);
        assert_ptr_equal(gguf->tensors[i].blocks,
                         entries[i].expected == GGUF_DECODABLE ? blocks : NULL);
    }
}

TEST(tensors_may_come_in_any_order_and_the_last_unpadded) {
    expect_statuses(96 + 18,
                    ENTRIES({Q4_0, 32, 1, 96, GGUF_DECODABLE}, {Q4_0, 32, 0, 0, GGUF_EMPTY},
                            {F32, 3, 1, 64, GGUF_OTHER_TYPE}, {Q4_0, 32, 1, 0, GGUF_DECODABLE},
                            {UNKNOWN, 7, 7, 32, GGUF_UNKNOWN_TYPE}));
}

TEST(a_contradicted_tensor_is_not_decoded) {
    expect_statuses(64, ENTRIES({Q4_0, 32, 2, 0, GGUF_WRONG_SIZE}, {Q4_0, 32, 1, 32, 0}));
    expect_statuses(96, ENTRIES({Q4_0, 32, 1, 0, GGUF_WRONG_SIZE}, {Q4_0, 32, 1, 64, 0}));
    expect_statuses(32, ENTRIES({Q4_0, 16, 2, 0, GGUF_PARTIAL_BLOCKS}));
    expect_statuses(33, ENTRIES({Q4_0, 32, 1, 1, GGUF_MISALIGNED}));
    expect_statuses(
        32, ENTRIES({Q4_0, 32, 1, 0, GGUF_SHARED_DATA}, {Q4_0, 32, 1, 0, GGUF_SHARED_DATA}));
    expect_statuses(64, ENTRIES({F32, 1ULL << 62, 1, 0, GGUF_WRONG_SIZE}, {Q4_0, 32, 1, 32, 0}));
}

TEST(a_forks_blocks_are_not_taken_for_truncation) {
    expect_statuses(96, ENTRIES({Q2_0, 256, 1, 0, GGUF_DECODABLE}));
    expect_statuses(96 + 1088, ENTRIES({Q2_0, 256, 1, 0, GGUF_WRONG_SIZE},
                                       {Q2_0, 4096, 1, 96, GGUF_WRONG_SIZE}));
    expect_statuses(
        128, ENTRIES({Q4_0, 128, 1, 0, GGUF_WRONG_SIZE}, {Q4_0, 128, 1, 64, GGUF_WRONG_SIZE}));
}

TEST(sizes_tell_i2_s_from_the_retired_type_with_its_id) {
    expect_statuses(160 + 128, ENTRIES({I2_S, 256, 2, 0, GGUF_DECODABLE},
                                       {I2_S, 384, 1, 160, GGUF_UNSUITED_ROWS}));
    expect_statuses(288 + 72, ENTRIES({I2_S, 256, 2, 0, GGUF_RETIRED_TYPE},
                                      {I2_S, 32, 4, 288, GGUF_RETIRED_TYPE}));
    // Without its trailer, there is no scale to read.
    expect_statuses(128 + 32,
                    ENTRIES({I2_S, 256, 2, 0, GGUF_WRONG_SIZE}, {F32, 8, 1, 128, GGUF_OTHER_TYPE}));
    expect_cause(file_of(130, ENTRIES({I2_S, 256, 2, 0, 0})), "lacks the last 30 bytes");
}

TEST(every_prefix_is_truncated) {
    g_autoptr(GByteArray) whole = file_of(50, ENTRIES({F32, 8, 1, 0, 0}, {Q4_0, 32, 1, 32, 0}));
    for (guint length = 0; length <= whole->len; length++)
        expect_cause(g_byte_array_append(g_byte_array_new(), whole->data, length),
                     length == 0           ? "empty"
                     : length < whole->len ? "truncated"
                                           : NULL);
}

TEST(counts_and_sizes_are_bounded) {
    expect_cause(begin_file(UINT64_MAX, 0), "tensors cannot fit");
    expect_cause(begin_file(0, 1ULL << 62), "entries cannot fit");
    expect_cause(file_of(32, ENTRIES({F32, 1ULL << 32, 1ULL << 32, 0, 0})), "overflows");
    expect_cause(file_of(32, ENTRIES({F32, UINT64_MAX, 0, 0, 0})), "overflows");
    expect_cause(file_of(32, ENTRIES({F32, 8, 1, UINT64_MAX - 31, 0})), "truncated");

    GByteArray *file = begin_entry("array", ARRAY);
    put(file, U64, 4);
    put(file, 1ULL << 61, 8); // times 8 wraps to 0
    expect_cause(file, "cannot fit");

    file = begin_file(GGUF_MAX_TENSORS + 1, 0);
    put_zeros(file, 24 * (GGUF_MAX_TENSORS + 1));
    expect_cause(file, "tensors, and the limit");

    file = begin_file(1, 0);
    put(file, GGUF_MAX_NAME_BYTES + 1, 8);
    put_zeros(file, 2 * GGUF_MAX_NAME_BYTES);
    expect_cause(file, "bytes, and the limit");

    file = begin_file(1, 0);
    put_text(file, "t");
    put(file, GGUF_MAX_DIMENSIONS + 1, 4);
    put_zeros(file, 64);
    expect_cause(file, "dimensions");
}

TEST(metadata_is_checked_as_it_is_skipped) {
    expect_cause(begin_entry("key", 13), "unknown type 13");

    GByteArray *file = begin_entry("general.alignment", U32);
    put(file, 0, 4);
    expect_cause(file, "general.alignment");

    file = begin_entry("tokenizer.ggml.tokens", ARRAY);
    put(file, STRING, 4);
    put(file, 300000, 8);
    for (int i = 0; i < 300000; i++)
        put_text(file, "token");
    expect_cause(file, NULL);

    for (int depth = GGUF_MAX_NESTING; depth <= GGUF_MAX_NESTING + 1; depth++) {
        file = begin_entry("nested", ARRAY);
        for (int i = 1; i <= depth; i++) {
            put(file, i < depth ? ARRAY : U32, 4);
            put(file, i < depth, 8);
        }
        expect_cause(file, depth > GGUF_MAX_NESTING ? "nests" : NULL);
    }
}

TEST(names_become_printable) {
    const char name[] = "é 重\0\x1b\xc2\x9b\xe2\x80\xa8\xe2\x80";
    g_autofree char *printable = printable_name(name, sizeof name - 1);
    assert_string_equal(printable, "é 重\\x00\\x1b\\xc2\\x9b\\xe2\\x80\\xa8\\xe2\\x80");
}

static void expect_plain_counts(const pb_format *format, const uint8_t *blocks, int64_t count) {
    const TensorStatistics actual =
        tensor_statistics(&(Tensor){"", format, format->block_weights, count, blocks, {0}}, 1);
    int64_t codes[256] = {0}, zero_scales = 0, non_finite_scales = 0;
    for (int64_t b = 0; b < count; b++, blocks += format->block_bytes) {
        int8_t values[PB_MAX_BLOCK_WEIGHTS];
        format->decode(blocks, values);
        for (int i = 0; i < format->block_weights; i++)
            codes[values[i] - actual.lowest_code]++;
        zero_scales += pb_get_scale(format, blocks) == 0;
        non_finite_scales += !isfinite(pb_get_scale(format, blocks)) ||
                             !isfinite(pb_get_minimum_scale(format, blocks));
    }
    assert_memory_equal(actual.code_counts, codes, sizeof codes);
    assert_int_equal(actual.zero_scales, zero_scales);
    assert_int_equal(actual.non_finite_scales, non_finite_scales);
}

TEST(every_gguf_format_is_counted_as_it_decodes) {
    enum { BLOCK_COUNT = 66000 }; // of zeros, these overflow a short counter
    const pb_catalog *catalog = pb_get_catalog();
    for (const pb_format *const *each = catalog->formats; each < catalog->formats_end; each++) {
        const pb_format *format = *each;
        if (!format->gguf_type)
            continue;
        const GgufType *type = gguf_type((uint32_t)format->gguf_type);
        assert_string_equal(type->name, format->name);
        const int joined = format->gguf_type == I2_S ? 2 : 1;
        assert_int_equal(joined * type->block.weights, format->block_weights);
        assert_int_equal(joined * type->block.bytes, format->block_bytes);
        assert_int_equal(type->block.trailer_bytes, format->tensor_trailer_bytes);

        g_autofree uint8_t *blocks = g_malloc0(BLOCK_COUNT * (size_t)format->block_bytes);
        expect_plain_counts(format, blocks, BLOCK_COUNT);
        random_bytes(&(Random){1}, blocks, BLOCK_COUNT * (size_t)format->block_bytes);
        expect_plain_counts(format, blocks, BLOCK_COUNT);
    }
}

// Block i has the fp16 scale i, and its code bytes are all i % 256.
static TensorStatistics statistics_of_a_sweep(const char *name, int count) {
    const pb_format *format = find_format(name);
    g_autofree uint8_t *blocks = g_malloc((size_t)(count * format->block_bytes));
    for (int i = 0; i < count; i++) {
        uint8_t *block = memset(blocks + i * format->block_bytes, i, (size_t)format->block_bytes);
        memcpy(block + format->scale_offset, &(uint16_t){(uint16_t)i}, 2);
    }
    return tensor_statistics(&(Tensor){"", format, format->block_weights, count, blocks, {0}}, 1);
}

TEST(stray_bytes_are_those_that_no_packer_emits) {
    assert_int_equal(statistics_of_a_sweep("tq1_0", 256).stray_bytes, 48 * 13 + 4 * (256 - 81));
    assert_int_equal(statistics_of_a_sweep("tq2_0", 256).stray_bytes, 64 * (256 - 81));
    assert_int_equal(statistics_of_a_sweep("q8_0", 256).stray_bytes, 32);
    assert_int_equal(statistics_of_a_sweep("q4_0", 256).stray_bytes, 0);
}

TEST(exponents_and_tensor_scales_are_classified) {
    const TensorStatistics exponents = statistics_of_a_sweep("mxfp4", 256);
    assert_int_equal(exponents.subnormal_scales, 2);
    assert_int_equal(exponents.zero_scales + exponents.non_finite_scales, 0);

    const Tensor tensor = {"", find_format("i2_s"), 256, 3, (uint8_t[3 * 64]){0}, {0}};
    assert_int_equal(tensor_statistics(&tensor, 0).zero_scales, 3);
    assert_int_equal(tensor_statistics(&tensor, 0x1p-127f).subnormal_scales, 3);
    assert_int_equal(tensor_statistics(&tensor, NAN).non_finite_scales, 3);
}

TEST(every_half_is_classified) {
    const TensorStatistics all = statistics_of_a_sweep("q4_0", 65536);
    assert_int_equal(all.zero_scales, 2);
    assert_int_equal(all.subnormal_scales, 2 * 1023);
    assert_int_equal(all.non_finite_scales, 2 * 1024);
    // Exponent fields 0 to 4 lose their lowest 4, 4, 3, 2 and 1 bits.
    assert_int_equal(all.lossy_sixteenths, 2 * (960 + 960 + 896 + 768 + 512));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tensors_may_come_in_any_order_and_the_last_unpadded),
        cmocka_unit_test(a_contradicted_tensor_is_not_decoded),
        cmocka_unit_test(a_forks_blocks_are_not_taken_for_truncation),
        cmocka_unit_test(sizes_tell_i2_s_from_the_retired_type_with_its_id),
        cmocka_unit_test(every_prefix_is_truncated),
        cmocka_unit_test(counts_and_sizes_are_bounded),
        cmocka_unit_test(metadata_is_checked_as_it_is_skipped),
        cmocka_unit_test(names_become_printable),
        cmocka_unit_test(every_gguf_format_is_counted_as_it_decodes),
        cmocka_unit_test(stray_bytes_are_those_that_no_packer_emits),
        cmocka_unit_test(exponents_and_tensor_scales_are_classified),
        cmocka_unit_test(every_half_is_classified),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
