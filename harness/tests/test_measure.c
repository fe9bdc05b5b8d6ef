// Sizes, the layout of a group's work, and the arithmetic of counters.
#include "tests/unit.h"

#include "measure/plan.h"

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

static const Caches caches = {.l1 = 48 * KIB, .l2 = MIB, .l3 = 32 * MIB};

static Size only_size(const char *text) {
    g_autoptr(GArray) sizes = sizes_parse(text, &caches);
    assert_int_equal(sizes->len, 1);
    return g_array_index(sizes, Size, 0);
}

TEST(sizes_take_binary_units_in_any_case) {
    assert_int_equal(only_size("1000").bytes, 1000);
    assert_int_equal(only_size("48K").bytes, 48 * KIB);
    assert_int_equal(only_size("48kb").bytes, 48 * KIB);
    assert_int_equal(only_size("2MiB").bytes, 2 * MIB);
    assert_int_equal(only_size(" 1.5 G").bytes, 1536 * MIB);
}

TEST(a_cache_level_is_half_that_cache_and_dram_exceeds_the_last) {
    assert_int_equal(only_size("l1").bytes, 24 * KIB);
    assert_int_equal(only_size("L2").bytes, 512 * KIB);
    assert_int_equal(only_size("l3").bytes, 16 * MIB);
    assert_int_equal(only_size("dram").bytes, 128 * MIB);
    assert_int_equal(dram_bytes(&(Caches){.l2 = MIB, .l3 = 512 * MIB}), 1024 * MIB);
}

static void assert_labels(const char *list, const Caches *of, const char *expected) {
    g_autoptr(GArray) sizes = sizes_parse(list, of);
    g_autoptr(GString) labels = g_string_new(NULL);
    for (guint i = 0; i < sizes->len; i++)
        g_string_append_printf(labels, "%s ", g_array_index(sizes, Size, i).label);
    assert_string_equal(g_strchomp(labels->str), expected);
}

TEST(sizes_are_sorted_and_appear_once) {
    assert_labels("dram,100K,l1,L1", &caches, "l1 100K dram");
}

TEST(the_default_sizes_leave_out_a_missing_l3) {
    assert_labels(NULL, &caches, "l1 l2 l3 dram");
    assert_labels(NULL, &(Caches){.l1 = 64 * KIB, .l2 = MIB}, "l1 l2 dram");
}

static Group *group_of(const char *name, Size size) {
    static Kernel kernel;
    kernel = built_in_kernel(name);
    g_autoptr(GPtrArray) kernels = g_ptr_array_new();
    g_ptr_array_add(kernels, &kernel);
    return group_new(kernels, &size,
                     &(Conditions){.caches = caches, .threads = 1, .row_weights = 4096});
}

TEST(a_size_counts_every_buffer) {
    // The bytes are those of each input and output for `weights`, and of the shared activations.
    const struct {
        const char *kernel;
        size_t weights, bytes, shared;
    } cases[] = {
        {"base3/unpack/scalar_lut", 5, 1 + 5, 0},
        {"q4_0/dequant/scalar_bias", 32, 18 + 128, 0},
        {"tq2_0/quantize/scalar_round", 256, 1024 + 66, 0},
        {"tq1_0/dot/scalar_lut", 4096, 864 + 4, 4672},
        {"q4_0/gemv/scalar_bias", 4096, 2304 + 4, 4352},
    };
    const char *const labels[] = {"l1", "100K", "l2", "l3", "dram"};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        for (size_t s = 0; s < G_N_ELEMENTS(labels); s++) {
            const Size size = only_size(labels[s]);
            Group *group = group_of(cases[i].kernel, size);
            const size_t units = (size_t)group->weights / cases[i].weights;
            assert_int_equal(group->bytes, units * cases[i].bytes + cases[i].shared);
            assert_in_range(group->bytes, size.bytes / 4 * 3 - cases[i].shared, size.bytes);
            assert_int_equal(group->n * group->rows * group->input_slices, group->weights);
            assert_true(group_memory(group) >= group->bytes);
            group_free(group);
        }
    }
}

TEST(a_shape_is_timed_as_given) {
    Group *group = group_of("tq2_0/gemv/scalar_shift", (Size){.rows = 7, .row_weights = 768});
    assert_int_equal(group->rows, 7);
    assert_int_equal(group->n, 768);
    group_free(group);
}

TEST(a_huge_matrix_costs_no_more_than_the_dram_size) {
    Group *group =
        group_of("tq2_0/gemv/scalar_shift", (Size){.rows = 1000000, .row_weights = 4096});
    assert_in_range(group->bytes, dram_bytes(&caches) / 2, dram_bytes(&caches));
    assert_in_range(call_weights(group), 1 << 20, 4 << 20);
    assert_non_null(group->caveat);
    group_free(group);
}

TEST(copies_of_a_matrix_fill_the_walked_bytes) {
    Group *group = group_of("q8_0/gemv/scalar_widen",
                            (Size){.rows = 70, .row_weights = 64, .walked_bytes = 50000});
    assert_int_equal(group->rows, 70);
    assert_int_equal(group->input_slices, 10); // of 70 * (68 + 4) bytes
    group_free(group);
}

TEST(each_absentee_is_named_once_even_if_its_name_starts_another) {
    Kernel kernels[3];
    const char *const names[] = {"q8_0/matmul/any", "q8_0/matmul/tile8", "q8_0/matmul/tile"};
    g_autoptr(GPtrArray) rivals = g_ptr_array_new();
    for (int i = 0; i < 3; i++) {
        kernels[i] = built_in_kernel("q8_0/matmul/scalar_widen");
        g_strlcpy(kernels[i].name, names[i], sizeof kernels[i].name);
        kernels[i].row_multiple = i ? 8 : 1;
        g_ptr_array_add(rivals, &kernels[i]);
    }
    g_autoptr(GArray) sizes = sizes_of_shape(7, 64);
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    const Conditions conditions = {.caches = caches, .threads = 1, .columns = (int64_t[]){1, 2, 0}};
    g_autoptr(GPtrArray) groups = plan_groups(rivals, sizes, NULL, &conditions, notes);
    assert_int_equal(groups->len, 2);
    assert_int_equal(notes->len, 1);
    assert_true(g_str_has_suffix(notes->pdata[0], ": q8_0/matmul/tile8, q8_0/matmul/tile."));
}

TEST(a_multiplexed_count_is_scaled_by_its_own_interval) {
    const CounterReading before = {.value = 500, .time_enabled = 1000, .time_running = 900};
    assert_exactly(counted_between(FIRST_EXTRA_EVENT, &before, &(CounterReading){600, 1400, 1300}),
                   100);
    assert_exactly(counted_between(FIRST_EXTRA_EVENT, &before, &(CounterReading){600, 1400, 1000}),
                   400);
    assert_exactly(counted_between(FIRST_EXTRA_EVENT, &before, &(CounterReading){500, 1400, 1300}),
                   0);
}

TEST(an_event_that_never_ran_is_missing_not_zero) {
    assert_true(isnan(counted_between(FIRST_EXTRA_EVENT, &(CounterReading){5, 10, 9},
                                      &(CounterReading){5, 14, 9})));
    assert_true(
        isnan(counted_between(FIRST_EXTRA_EVENT, &(CounterReading){0}, &(CounterReading){0})));
}

TEST(no_cycles_at_all_are_missing_not_zero) {
    assert_true(
        isnan(counted_between(CYCLES, &(CounterReading){0, 10, 10}, &(CounterReading){0, 20, 20})));
}

TEST(a_survey_streams_only_gemv_from_memory) {
    Catalog *catalog = catalog_new(pb_get_catalog(), NULL);
    g_autoptr(GPtrArray) kernels = g_ptr_array_new();
    const char *const names[] = {"tq2_0/dot/scalar_shift", "tq2_0/gemv/scalar_shift",
                                 "tq2_0/matmul/scalar_shift"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        g_ptr_array_add(kernels, (void *)(uintptr_t)catalog_find(catalog, names[i]));
    const Conditions survey = {.caches = caches,
                               .threads = 1,
                               .columns = (const int64_t[]){1, 0},
                               .has_usual_sizes = true,
                               .is_survey = true,
                               .row_weights = DEFAULT_ROW_WEIGHTS};
    g_autoptr(GArray) sizes = sizes_parse(NULL, &caches);
    g_autoptr(GPtrArray) groups = plan_groups(kernels, sizes, NULL, &survey, NULL);
    g_autoptr(GString) planned = g_string_new(NULL);
    for (guint i = 0; i < groups->len; i++) {
        const Group *group = groups->pdata[i];
        g_string_append_printf(planned, "%s %s; ", pb_op_name(group->like->op), group->size.label);
    }
    assert_string_equal(planned->str, "dot l1; dot l2; gemv l2; gemv dram; matmul 1024x4096; ");
    catalog_free(catalog);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_take_binary_units_in_any_case),
        cmocka_unit_test(a_cache_level_is_half_that_cache_and_dram_exceeds_the_last),
        cmocka_unit_test(sizes_are_sorted_and_appear_once),
        cmocka_unit_test(the_default_sizes_leave_out_a_missing_l3),
        cmocka_unit_test(a_size_counts_every_buffer),
        cmocka_unit_test(a_shape_is_timed_as_given),
        cmocka_unit_test(a_survey_streams_only_gemv_from_memory),
        cmocka_unit_test(a_huge_matrix_costs_no_more_than_the_dram_size),
        cmocka_unit_test(copies_of_a_matrix_fill_the_walked_bytes),
        cmocka_unit_test(each_absentee_is_named_once_even_if_its_name_starts_another),
        cmocka_unit_test(a_multiplexed_count_is_scaled_by_its_own_interval),
        cmocka_unit_test(no_cycles_at_all_are_missing_not_zero),
        cmocka_unit_test(an_event_that_never_ran_is_missing_not_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
