// packbench.h, and its choice of kernel.
#include "tests/unit.h"

#include "runs/read.h"

#include <library/preference.h>
#include <packbench.h>

enum {
    HASWELL = PB_AVX2 | PB_FMA | PB_F16C,
    ALDER_LAKE = HASWELL | PB_AVXVNNI | PB_GFNI,
    SKYLAKE_X = HASWELL | PB_AVX512F | PB_AVX512BW | PB_AVX512DQ | PB_AVX512VL,
    ICE_LAKE = SKYLAKE_X | PB_AVX512VBMI | PB_AVX512VNNI | PB_GFNI,
};

#define EACH_KERNEL(entry)                                                                         \
    for (const pb_kernel *const *entry = pb_get_catalog()->kernels;                                \
         entry < pb_get_catalog()->kernels_end; entry++)

// The geometric mean of its rates at l2 and dram; NAN if it was not timed.
static double overall(const Run *run, const pb_kernel *kernel) {
    const Kernel named = kernel_from_catalog(kernel);
    double logs = 0;
    int count = 0;
    for (const Row *row = run_rows(run).begin; row < run_rows(run).end; row++) {
        if (strcmp(row->kernel, named.name) == 0 &&
            (strcmp(row->size, "l2") == 0 || strcmp(row->size, "dram") == 0)) {
            logs += log(row->gweights_per_s);
            count++;
        }
    }
    return count ? exp(logs / count) : NAN;
}

// Returns how many rivals it compared.
static int assert_within_a_tenth_of_the_best(const Run *run, pb_features cpu, bool may_repack) {
    int compared = 0;
    EACH_KERNEL(entry) {
        const pb_kernel *rival = *entry;
        if (rival->needs & ~cpu || (rival->repack && !may_repack))
            continue;
        const pb_kernel *chosen = pb_preferred(rival->format, rival->op, cpu, may_repack);
        const double lead = overall(run, rival) / overall(run, chosen);
        if (lead > 1.1)
            fail_msg("%s/%s: %s is preferred, but %s is %.2f times as fast", rival->format->name,
                     pb_op_name(rival->op), chosen->variant, rival->variant, lead);
        compared += rival != chosen && !isnan(lead);
    }
    return compared;
}

TEST(the_preferred_kernels_are_within_a_tenth_of_the_best_in_the_reference_runs) {
#ifndef __x86_64__
    print_message("# no Arm CPU has a reference run\n");
    skip();
#endif
    const struct {
        const char *run;
        pb_features cpu;
    } cases[] = {{"results/reference-zen3", HASWELL},
                 {"results/reference-zen5", ICE_LAKE | PB_AVXVNNI}};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(cases); i++) {
        g_autoptr(Run) run = run_read(cases[i / 2].run);
        assert_true(assert_within_a_tenth_of_the_best(run, cases[i / 2].cpu, i % 2) >= 10);
    }
}

TEST(each_cpu_gets_its_own_kernels) {
    const struct {
        pb_features cpu;
        const char *format;
        pb_op op;
        bool may_repack;
        const char *variant;
    } cases[] = {
        {0, "base3", PB_UNPACK, false, "scalar_lut"},
        {0, "tq1_0", PB_GEMV, true, "scalar_mulshift"},
#if defined(__x86_64__)
        {PB_AVX2 | PB_FMA, "q4_0", PB_DOT, false, "scalar_bias"},
        {HASWELL, "q4_0", PB_GEMV, false, "avx2_bias"},
        {HASWELL, "q1_0", PB_GEMV, true, "avx2_repack"},
        {HASWELL, "q4_0", PB_MATMUL, false, "avx2_lanes"},
        {HASWELL, "int3_cast", PB_DEQUANT, false, "avx2_shift"},
        {ALDER_LAKE, "tq2_0", PB_GEMV, true, "avx2vnni_repack"},
        {ALDER_LAKE, "tq1_0", PB_DOT, false, "avx2_mulshift"},
        {SKYLAKE_X, "q4_0", PB_GEMV, true, "avx512bw_repack"},
        {SKYLAKE_X, "base3", PB_UNPACK, false, "avx2_reciprocal"},
        {ICE_LAKE, "tq1_0", PB_DOT, false, "avx512_fields"},
        {ICE_LAKE, "q4_0", PB_DOT, false, "avx512_bias"},
        {ICE_LAKE, "q1_0", PB_GEMV, true, "avx512_repack"},
#elif defined(__aarch64__)
        {PB_NEON, "q4_0", PB_GEMV, true, "neon_bias"},
        {PB_NEON | PB_DOTPROD, "q4_0", PB_DOT, false, "neondot_bias"},
        {PB_NEON | PB_DOTPROD, "tq1_0", PB_GEMV, true, "neondot_repack"},
#endif
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const pb_kernel *chosen = pb_preferred(find_format(cases[i].format), cases[i].op,
                                               cases[i].cpu, cases[i].may_repack);
        assert_non_null(chosen);
        assert_string_equal(chosen->variant, cases[i].variant);
    }
}

TEST(no_set_of_features_gets_a_kernel_that_needs_more_or_an_unasked_repack) {
    for (pb_features cpu = 0; cpu < 1 << PB_FEATURE_COUNT; cpu++) {
        const pb_kernel *chosen = pb_preferred(find_format("tq2_0"), PB_GEMV, cpu, false);
        assert_non_null(chosen);
        assert_int_equal(chosen->needs & ~cpu, 0);
        assert_null(chosen->repack);
    }
}

TEST(a_kernel_is_found_by_its_whole_name_if_it_runs_here) {
    EACH_KERNEL(entry) {
        const Kernel kernel = kernel_from_catalog(*entry);
        assert_ptr_equal(packbench_find(kernel.name),
                         kernel.needs & ~pb_cpu_features() ? NULL : *entry);
    }
    const char *const strangers[] = {NULL, "", "q4_0", "q4_0/dot/", "q4_0/dot/scalar_bias/"};
    for (size_t i = 0; i < G_N_ELEMENTS(strangers); i++)
        assert_null(packbench_find(strangers[i]));
    assert_null(packbench_preferred("q4_0", "unpack"));
    assert_null(packbench_preferred("q4_0", NULL));
    assert_null(packbench_preferred(NULL, "dot"));
    assert_null(packbench_preferred_repacked("q9_0"));
}

TEST(a_preference_can_be_held_to_one_isa) {
    const pb_features avx2 = PB_AVX2 | PB_FMA | PB_F16C;
    const char *variant = packbench_variant(packbench_preferred_within("q4_0", "matmul", "avx2"));
    if (avx2 & ~pb_cpu_features())
        assert_null(variant);
    else
        assert_true(g_str_has_prefix(variant, "avx2_"));
    variant = packbench_variant(packbench_preferred_within("q4_0", "matmul", "scalar"));
    assert_true(g_str_has_prefix(variant, "scalar_"));
    assert_null(packbench_preferred_within("q4_0", "matmul", "avx"));
    assert_null(packbench_preferred_within("q4_0", "matmul", NULL));
}

TEST(a_format_gives_its_sizes_and_its_activations) {
    assert_int_equal(packbench_block_weights("tq1_0"), 256);
    assert_int_equal(packbench_bytes("q4_0", 64), 36);
    assert_int_equal(packbench_bytes("base3", 6), 2);
    assert_string_equal(packbench_activations("tq2_0"), "q8_K");
    assert_null(packbench_activations("base3"));
    assert_int_equal(packbench_block_weights("q9_0"), 0);
    assert_int_equal(packbench_bytes("q9_0", 64), 0);
}

TEST(trits_and_floats_survive_a_round_trip) {
    const uint8_t trits[6] = {2, 1, 0, 2, 1, 1};
    uint8_t packed[2], unpacked[6];
    assert_int_equal(packbench_pack(packbench_preferred("base3", "pack"), 6, trits, packed), 0);
    assert_int_equal(packed[0], 196);
    assert_int_equal(packbench_unpack(packbench_preferred("base3", "unpack"), 6, packed, unpacked),
                     0);
    assert_memory_equal(unpacked, trits, sizeof trits);

    const float values[32] = {-8, 7, 1, -3};
    float restored[32];
    uint16_t block[9];
    assert_int_equal(packbench_quantize(packbench_preferred("q4_0", "quantize"), 32, values, block),
                     0);
    assert_int_equal(packbench_dequant(packbench_preferred("q4_0", "dequant"), 32, block, restored),
                     0);
    assert_memory_equal(restored, values, sizeof values);
}

TEST(every_gemv_is_right_after_a_repack_and_right_or_refused_without) {
    enum { N = 32, ROWS = 33 };
    float matrix[ROWS][N] = {0}, vector[N] = {127, 1}, results[ROWS];
    uint16_t weights[ROWS * 9], repacked[ROWS * 9], activations[17];
    for (int r = 0; r < ROWS; r++)
        matrix[r][1] = (float)(-8 * r);
    assert_int_equal(
        packbench_quantize(packbench_preferred("q4_0", "quantize"), ROWS * N, *matrix, weights), 0);
    assert_int_equal(
        packbench_quantize(packbench_preferred("q8_0", "quantize"), N, vector, activations), 0);
    int tried = 0;
    EACH_KERNEL(entry) {
        const Kernel named = kernel_from_catalog(*entry);
        const packbench_kernel *kernel = packbench_find(named.name);
        if (!kernel || !g_str_has_prefix(named.name, "q4_0/gemv/"))
            continue;
        tried++;
        results[5] = 1;
        assert_int_equal(packbench_gemv(kernel, N, ROWS, weights, activations, results),
                         named.repack ? PACKBENCH_NEEDS_REPACK : PACKBENCH_OK);
        assert_exactly(results[5], named.repack ? 1 : -40);
        memset(results, 0xff, sizeof results);
        memset(repacked, 0, sizeof repacked);
        assert_int_equal(packbench_repack(kernel, N, ROWS, weights, repacked), 0);
        assert_int_equal(packbench_gemv_repacked(kernel, N, ROWS, repacked, activations, results),
                         0);
        for (int r = 0; r < ROWS; r++)
            assert_exactly(results[r], -8 * r);
    }
    assert_true(tried > 0);
}

// Row r is (0, -8 r, 0, ...), and column c is (127, c - 100, 0, ...).
static void assert_matmul_is_right(const packbench_kernel *kernel, int rows, int columns,
                                   int threads) {
    enum { N = 32 };
    g_autofree float *matrix = g_new0(float, (size_t)(rows * N)),
                     *batch = g_new0(float, (size_t)(columns * N));
    g_autofree float *results = g_new(float, (size_t)(rows * columns));
    memset(results, 0xff, (size_t)(rows * columns) * sizeof(float));
    for (int r = 0; r < rows; r++)
        matrix[r * N + 1] = (float)(-8 * r);
    for (int c = 0; c < columns; c++)
        memcpy(batch + c * N, (float[]){127, (float)(c - 100)}, 2 * sizeof(float));
    const size_t bytes = packbench_prepared_bytes(kernel, N, rows);
    assert_in_range(bytes, 18 * rows, 18 * rows + 128);
    g_autofree char *stored = g_malloc(bytes), *memory = g_malloc(bytes + 1),
                    *scratch = g_malloc(packbench_scratch_bytes() + 1);
    const packbench_weights *weights;
    assert_int_equal(
        packbench_quantize(packbench_preferred("q4_0", "quantize"), rows * N, matrix, stored), 0);
    assert_int_equal(packbench_prepare(kernel, N, rows, stored, memory + 1, bytes, &weights), 0);
    for (int thread = 0; thread < threads; thread++)
        assert_int_equal(
            packbench_matmul(weights, columns, batch, results, thread, threads, scratch + 1), 0);
    for (int i = 0; i < rows * columns; i++) {
        const int r = i % rows, c = i / rows;
        assert_exactly(results[i], -8 * r * (c - 100));
    }
}

TEST(every_matmul_is_right_however_many_threads_share_it) {
    const int shapes[][3] = {{1, 1, 1},    {1, 3, 4},   {101, 1, 2},
                             {101, 13, 3}, {33, 7, 16}, {70, 203, 3}};
    int tried = 0;
    EACH_KERNEL(entry) {
        const Kernel named = kernel_from_catalog(*entry);
        const packbench_kernel *kernel = packbench_find(named.name);
        for (size_t i = 0;
             kernel && g_str_has_prefix(named.name, "q4_0/matmul/") && i < G_N_ELEMENTS(shapes);
             i++, tried++)
            assert_matmul_is_right(kernel, shapes[i][0], shapes[i][1], shapes[i][2]);
    }
    assert_true(tried > 0);
}

TEST(a_bad_matmul_is_refused_and_writes_nothing) {
    const packbench_kernel *matmul = packbench_preferred("q4_0", "matmul"),
                           *dot = packbench_preferred("q4_0", "dot");
    uint16_t x[9] = {0};
    char memory[256];
    float y[32] = {0}, s = 7;
    const packbench_weights *weights = NULL, *unset = NULL;
    assert_int_equal(packbench_prepare(matmul, 32, 1, x, memory, sizeof memory, &weights), 0);
    const packbench_status cases[][2] = {
        {packbench_prepare(NULL, 32, 1, x, memory, sizeof memory, &unset), PACKBENCH_NO_KERNEL},
        {packbench_prepare(dot, 32, 1, x, memory, sizeof memory, &unset), PACKBENCH_WRONG_OP},
        {packbench_prepare(matmul, 31, 1, x, memory, sizeof memory, &unset), PACKBENCH_BAD_COUNT},
        {packbench_prepare(matmul, 32, INT64_MAX, x, memory, sizeof memory, &unset),
         PACKBENCH_BAD_COUNT},
        {packbench_prepare(matmul, 32, 1, x, memory, 18, &unset), PACKBENCH_BAD_BUFFER},
        {packbench_gemv(matmul, 32, 1, x, y, &s), PACKBENCH_WRONG_OP},
        {packbench_matmul(unset, 1, y, &s, 0, 1, memory), PACKBENCH_BAD_BUFFER},
        {packbench_matmul(weights, 1, y, &s, 0, 1, NULL), PACKBENCH_BAD_BUFFER},
        {packbench_matmul(weights, 1, y, &s, 2, 2, memory), PACKBENCH_BAD_COUNT},
        {packbench_matmul(weights, -1, y, &s, 0, 1, memory), PACKBENCH_BAD_COUNT},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_int_equal(cases[i][0], cases[i][1]);
    assert_null(unset);
    assert_exactly(s, 7);
    assert_int_equal(packbench_prepared_bytes(dot, 32, 1), 0);
}

TEST(a_bad_call_is_refused_and_writes_nothing) {
    const packbench_kernel *dot = packbench_preferred("q4_0", "dot");
    const packbench_kernel *gemv = packbench_preferred_repacked("q4_0");
    uint16_t x[9] = {0}, y[17] = {0};
    float s = 7;
    const packbench_status cases[][2] = {
        {packbench_dot(NULL, 32, x, y, &s), PACKBENCH_NO_KERNEL},
        {packbench_repack(NULL, 32, 1, x, y), PACKBENCH_NO_KERNEL},
        {packbench_dot(gemv, 32, x, y, &s), PACKBENCH_WRONG_OP},
        {packbench_dequant(dot, 32, x, &s), PACKBENCH_WRONG_OP},
        {packbench_dot(dot, 31, x, y, &s), PACKBENCH_BAD_COUNT},
        {packbench_dot(dot, -32, x, y, &s), PACKBENCH_BAD_COUNT},
        {packbench_dot(dot, PACKBENCH_MAX_ROW + 32, x, y, &s), PACKBENCH_BAD_COUNT},
        {packbench_gemv_repacked(gemv, 32, -1, x, y, &s), PACKBENCH_BAD_COUNT},
        {packbench_dot(dot, 32, x, NULL, &s), PACKBENCH_BAD_BUFFER},
        {packbench_dot(dot, 32, (char *)x + 1, y, &s), PACKBENCH_BAD_BUFFER},
        {packbench_repack(gemv, 32, 1, x, x), PACKBENCH_BAD_BUFFER},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_int_equal(cases[i][0], cases[i][1]);
        assert_string_not_equal(packbench_status_text(cases[i][0]), "unknown status");
    }
    assert_exactly(s, 7);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            the_preferred_kernels_are_within_a_tenth_of_the_best_in_the_reference_runs),
        cmocka_unit_test(each_cpu_gets_its_own_kernels),
        cmocka_unit_test(no_set_of_features_gets_a_kernel_that_needs_more_or_an_unasked_repack),
        cmocka_unit_test(a_kernel_is_found_by_its_whole_name_if_it_runs_here),
        cmocka_unit_test(a_preference_can_be_held_to_one_isa),
        cmocka_unit_test(a_format_gives_its_sizes_and_its_activations),
        cmocka_unit_test(trits_and_floats_survive_a_round_trip),
        cmocka_unit_test(every_gemv_is_right_after_a_repack_and_right_or_refused_without),
        cmocka_unit_test(every_matmul_is_right_however_many_threads_share_it),
        cmocka_unit_test(a_bad_matmul_is_refused_and_writes_nothing),
        cmocka_unit_test(a_bad_call_is_refused_and_writes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
