// Statistics, ranking, and the text that a run is written as.
#include "tests/unit.h"

#include "runs/statistics.h"
#include "runs/summarize.h"

TEST(the_median_is_the_middle_or_the_mean_of_two) {
    assert_exactly(median((double[]){9, 1, 4}, 3), 4);
    assert_exactly(median((double[]){9, 1, 4, 2}, 4), 3);
    assert_true(isnan(median(NULL, 0)));
}

// By the binomial distribution, the 2nd and 8th of 9 values bracket the median 96 times in 100.
TEST(the_interval_of_nine_processes_drops_one_at_each_end) {
    const Estimate estimate = estimate_by_process((double[]){900, 2, 7, 4, 5, 6, 3, 8, -100},
                                                  (int[]){0, 1, 2, 3, 4, 5, 6, 7, 8}, 9);
    assert_exactly(estimate.value, 5);
    assert_exactly(estimate.low, 2);
    assert_exactly(estimate.high, 8);
}

TEST(many_rounds_in_few_processes_do_not_narrow_the_interval) {
    double values[300];
    int processes[300];
    for (int i = 0; i < 300; i++) {
        processes[i] = i / 100;
        values[i] = processes[i];
    }
    const Estimate estimate = estimate_by_process(values, processes, 300);
    assert_exactly(estimate.low, 0);
    assert_exactly(estimate.high, 2);
    assert_true(isnan(estimate_by_process(values, processes, 0).value));
}

TEST(a_speedup_pairs_each_round_whatever_its_order_and_calls) {
    g_autoptr(GArray) entrants = g_array_new(false, true, sizeof(Entrant));
    g_autoptr(GArray) samples = g_array_new(false, true, sizeof(Sample));
    const Sample rounds[] = {
        {.entrant = 0, .calls = 1, .ns = 30, .counts = {NAN, NAN}},
        {.entrant = 1, .calls = 4, .ns = 40},
        {.entrant = 1, .calls = 4, .ns = 400},
        {.entrant = 0, .calls = 2, .ns = 600, .counts = {14, NAN}},
        {.entrant = 0, .calls = 1, .ns = 5000, .counts = {NAN, NAN}},
        {.entrant = 1, .calls = 4, .ns = 40},
    };
    const Group group = {.entrants = g_array_set_size(entrants, 2),
                         .samples = g_array_append_vals(samples, rounds, G_N_ELEMENTS(rounds))};
    assert_exactly(paired_speedup(&group, 1, 0).value, 3);
    assert_exactly(median_ns_per_call(&group, 0), 300);
    assert_exactly(median_count_per_call(&group, 0, CYCLES), 7);
    assert_true(isnan(median_count_per_call(&group, 0, INSTRUCTIONS)));
}

// `times` has each kernel's in the first process, then in the second, and so on.
static void assert_ranks(guint kernels, const double *times, const int64_t *expected) {
    g_autoptr(GArray) entrants = g_array_new(false, true, sizeof(Entrant));
    g_autoptr(GArray) samples = g_array_new(false, true, sizeof(Sample));
    for (int i = 0; i < PROCESSES * (int)kernels; i++)
        g_array_append_vals(samples,
                            &(Sample){.entrant = i % (int)kernels,
                                      .process = i / (int)kernels,
                                      .calls = 1,
                                      .ns = times[i]},
                            1);
    int64_t ranks[4];
    rank_kernels(&(Group){.entrants = g_array_set_size(entrants, kernels), .samples = samples},
                 kernels, ranks);
    assert_memory_equal(ranks, expected, kernels * sizeof *ranks);
}

TEST(a_noisy_baseline_makes_no_tie_between_the_others) {
    double times[PROCESSES * 4];
    for (int p = 0; p < PROCESSES; p++)
        memcpy(times + 4 * p, (double[]){100 + 100 * p, 8.5, 3.8, 8}, 4 * sizeof *times);
    assert_ranks(4, times, (int64_t[]){4, 3, 1, 2});
}

TEST(ties_do_not_chain) {
    double times[PROCESSES * 3];
    for (int p = 0; p < PROCESSES; p++)
        memcpy(times + 3 * p, (double[]){10, (double[]){9, 10.5, 12}[p % 3], 11},
               3 * sizeof *times);
    assert_ranks(3, times, (int64_t[]){1, 1, 3});
}

static void assert_prints(const char *text, double number, Style style, const char *expected) {
    g_autoptr(Table) table = table_new("a,>b");
    table_text(table, text);
    table_number(table, number);
    g_autofree char *printed = NULL;
    size_t bytes;
    FILE *out = open_memstream(&printed, &bytes);
    table_print(table, style, out);
    assert_int_equal(fclose(out), 0);
    assert_string_equal(printed, expected);
}

TEST(csv_quotes_commas_quotes_and_line_breaks) {
    assert_prints("x,y", 0.5, AS_CSV, "a,b\n\"x,y\",0.5\n");
    assert_prints("x\"y", 1, AS_CSV, "a,b\n\"x\"\"y\",1\n");
    assert_prints("x\ny", 1, AS_CSV, "a,b\n\"x\ny\",1\n");
}

TEST(csv_defuses_formulas_but_not_negative_numbers) {
    assert_prints("=1+1", -2, AS_CSV, "a,b\n'=1+1,-2\n");
    assert_prints("@x", -2, AS_CSV, "a,b\n'@x,-2\n");
    assert_prints("-x,y", -2, AS_CSV, "a,b\n\"'-x,y\",-2\n");
}

TEST(what_was_not_measured_is_empty) {
    assert_prints(NULL, NAN, AS_CSV, "a,b\n,\n");
    assert_prints(NULL, INFINITY, AS_JSON, "[\n  {\n    \"a\": null,\n    \"b\": null\n  }\n]\n");
}

TEST(markdown_escapes_markup_but_not_kernel_names) {
    assert_prints("q4_0 _x|<b>*", 1, AS_MARKDOWN,
                  "| a | b |\n|---|--:|\n| q4_0 \\_x\\|\\<b\\>\\* | 1 |\n");
}

TEST(control_characters_and_bad_utf8_never_reach_a_terminal) {
    assert_prints("\033[2J\n\xc2\x9b", 10, AS_TEXT, "a        b\n?[2J??  10\n");
    assert_prints("x\ny", 1, AS_MARKDOWN, "| a | b |\n|---|--:|\n| x?y | 1 |\n");
    assert_prints("\xff", 1, AS_CSV, "a,b\n\xef\xbf\xbd,1\n");
}

static void assert_recorded_as(const char *command, const char *expected) {
    g_auto(GStrv) arguments = g_strsplit(command, " ", 0);
    g_autofree char *flags = flags_for_the_record(arguments);
    assert_string_equal(flags, expected);
}

TEST(recorded_flags_hold_no_path) {
    assert_recorded_as("cc -O3 -DN=1.5", "cc -O3 -DN=1.5");
    assert_recorded_as("/home/ann/bin/gcc -I/home/ann -I../ann", "gcc -I... -I...");
    assert_recorded_as("cc -include /home/ann/a.h --sysroot=/ann", "cc -include ... --sysroot=...");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_median_is_the_middle_or_the_mean_of_two),
        cmocka_unit_test(the_interval_of_nine_processes_drops_one_at_each_end),
        cmocka_unit_test(many_rounds_in_few_processes_do_not_narrow_the_interval),
        cmocka_unit_test(a_speedup_pairs_each_round_whatever_its_order_and_calls),
        cmocka_unit_test(a_noisy_baseline_makes_no_tie_between_the_others),
        cmocka_unit_test(ties_do_not_chain),
        cmocka_unit_test(csv_quotes_commas_quotes_and_line_breaks),
        cmocka_unit_test(csv_defuses_formulas_but_not_negative_numbers),
        cmocka_unit_test(what_was_not_measured_is_empty),
        cmocka_unit_test(markdown_escapes_markup_but_not_kernel_names),
        cmocka_unit_test(control_characters_and_bad_utf8_never_reach_a_terminal),
        cmocka_unit_test(recorded_flags_hold_no_path),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
