// The verdicts of the gate and of stored runs, on made-up timings.
#include "tests/unit.h"

#include "disassembly/code_map.h"
#include "gate/evidence.h"
#include "inputs/generate.h"

#include "runs/drift.h"

enum { MOST = 216 };

static double *spread_around(double centre, double width, size_t count, double *values) {
    for (size_t i = 0; i < count; i++)
        values[i] = centre + width * (2 * (double)i / (double)(count - 1) - 1);
    return values;
}

// From tables of the sign test: of 18 values, the 5th from each end at 5%, and the 2nd at 0.1%.
TEST(the_interval_widens_as_the_risk_falls) {
    double values[18];
    spread_around(8.5, 8.5, 18, values);
    assert_exactly(round(median_interval(values, 18, 0.05).low), 4);
    assert_exactly(round(median_interval(values, 18, 0.05).high), 13);
    assert_exactly(round(median_interval(values, 18, 0.001).low), 1);
    assert_exactly(median_interval(values, 18, 1e-6).low, -INFINITY);
}

static Fate fate_of(double centre, double width, size_t count, double risk) {
    double values[MOST];
    return evidence_fate(spread_around(centre, width, count, values), count, 0.02, risk);
}

TEST(a_clear_change_gets_its_verdict_and_a_blurred_one_none) {
    assert_int_equal(fate_of(0.03, 0.005, 18, 1e-4), SLOWER);
    assert_int_equal(fate_of(-0.03, 0.005, 18, 1e-4), FASTER);
    assert_int_equal(fate_of(0.019, 0.005, 18, 1e-4), SAME);
    assert_int_equal(fate_of(0.021, 0.005, 18, 1e-4), SLOWER);
    assert_int_equal(fate_of(0.03, 0.1, 18, 1e-4), UNSURE);
    assert_int_equal(fate_of(0, 0.1, 18, 1e-4), UNSURE);
    assert_int_equal(fate_of(0, 0.05, 18, 1e-4), UNSURE); // it could not have seen 2%
}

TEST(more_suspects_need_more_processes) {
    assert_int_equal(fate_of(0.03, 0.005, 18, 1e-6), UNSURE);
    assert_int_equal(fate_of(0.03, 0.005, 27, 1e-6), SLOWER);
}

TEST(only_a_change_plainly_within_the_threshold_escapes_retiming) {
    double values[9];
    assert_true(evidence_clears(spread_around(0, 0.01, 9, values), 9, 0.02));
    assert_false(evidence_clears(spread_around(0.015, 0.01, 9, values), 9, 0.02));
    assert_false(evidence_clears(spread_around(-0.05, 0.01, 9, values), 9, 0.02));
}

TEST(noise_alone_accuses_nobody_however_wide) {
    Random random = random_new(1, 1);
    for (int trial = 0; trial < 2000; trial++) {
        double values[MOST];
        const size_t count = 9 * (size_t)random_between(&random, 2, MOST / 9);
        for (size_t i = 0; i < count; i++)
            values[i] = 0.3 * random_unit(&random);
        assert_int_not_equal(evidence_fate(values, count, 0.02, 1e-5), SLOWER);
    }
}

// Kernel 0 is `slowdown` times slower; all are `common` times slower, give or take `scatter`.
static Run *made_up_run(int kernels, double common, double scatter, double slowdown) {
    Random random = random_new(1, 2);
    Run *run = g_new(Run, 1);
    *run = (Run){json_object(), g_array_new(false, false, sizeof(Row)), NULL};
    for (int i = 0; i < kernels; i++) {
        g_autofree char *name = g_strdup_printf("f/dot/v%d", i);
        const double time = common * (1 + scatter * random_unit(&random)) * (i ? 1 : slowdown);
        const Row row = {.kernel = g_intern_string(name),
                         .op = g_intern_string("dot"),
                         .size = g_intern_string("l1"),
                         .columns = 1,
                         .isa = g_intern_string("scalar"),
                         .gweights_per_s = (i + 1) / time,
                         .speedup_lo = 1,
                         .speedup_hi = 1,
                         .ceiling_gweights_per_s = 100 / common};
        g_array_append_val(run->rows, row);
    }
    return run;
}

static int status_of(int kernels, double common, double scatter, double slowdown,
                     double threshold) {
    g_autoptr(Run) old = made_up_run(kernels, 1, 0, 1);
    g_autoptr(Run) new = made_up_run(kernels, common, scatter, slowdown);
    g_autoptr(Comparison) comparison = compare_runs(old, new, threshold);
    return comparison_status(comparison);
}

TEST(stored_runs_pass_fail_or_cannot_tell) {
    assert_int_equal(status_of(50, 1.5, 0.03, 1, 0.1), 0);
    assert_int_equal(status_of(50, 1.5, 0.03, 1, 0.02), 4);
    assert_int_equal(status_of(50, 0.7, 0.03, 1.3, 0.02), 3);
    assert_int_equal(status_of(3, 1, 0, 1.3, 0.02), 3);
    assert_int_equal(status_of(2, 1, 0, 1.3, 0.02), 4);
    assert_int_equal(status_of(50, 1, 0.4, 1, 0.1), 4);
}

TEST(the_least_visible_slowdown_is_what_it_says) {
    g_autoptr(Run) run = made_up_run(20, 1, 0, 1);
    g_autoptr(Comparison) comparison = compare_runs(run, run, 0.02);
    assert_int_equal(status_of(20, 1, 0, 1.001 + comparison->visible_in_half, 0.02), 3);
    assert_int_equal(status_of(20, 1, 0, 0.999 + comparison->visible_in_half, 0.02), 4);
}

// The same Arm function, as it is listed in two builds that put its constant on different pages.
TEST(an_arm_reference_is_followed_through_its_page) {
#define LISTING                                                                                    \
    "%1$x <f>:\n %1$x:\tadrp\tx3, %2$x <data>\n %3$x:\tldr\tq0, [x3%4$s]\n"                        \
    " %5$x:\tmov\tx3, x1\n %6$x:\tldr\tq1, [x3, #16]\n"
    g_autoptr(CodeMap) first =
        code_map_parse(g_strdup_printf(LISTING, 0x40, 0x2000, 0x44, ", #288", 0x48, 0x4c));
    g_autoptr(CodeMap) second =
        code_map_parse(g_strdup_printf(LISTING, 0x80, 0x5000, 0x84, "", 0x88, 0x8c));
    const Operation *a = (Operation *)(void *)first->operations->data,
                    *b = (Operation *)(void *)second->operations->data;
    for (int i = 0; i < 4; i++)
        assert_string_equal(a[i].text, b[i].text);
    assert_true(a[1].target == 0x2120 && b[1].target == 0x5000 && a[1].width == 16);
    assert_true(a[3].target == 0 && strstr(a[3].text, "#16"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_interval_widens_as_the_risk_falls),
        cmocka_unit_test(a_clear_change_gets_its_verdict_and_a_blurred_one_none),
        cmocka_unit_test(more_suspects_need_more_processes),
        cmocka_unit_test(only_a_change_plainly_within_the_threshold_escapes_retiming),
        cmocka_unit_test(noise_alone_accuses_nobody_however_wide),
        cmocka_unit_test(stored_runs_pass_fail_or_cannot_tell),
        cmocka_unit_test(an_arm_reference_is_followed_through_its_page),
        cmocka_unit_test(the_least_visible_slowdown_is_what_it_says),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
