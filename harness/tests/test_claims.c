// The rules that turn measurements into verdicts, on samples whose answer is known.
#include "claims/cast.h"
#include "claims/claim.h"
#include "claims/matchups.h"
#include "claims/trits.h"
#include "tests/unit.h"

#include <library/cpu.h>

static const Estimate gain = {1.3, 1.2, 1.4}, tie = {1, 0.99, 1.01}, loss = {0.8, 0.7, 0.9},
                      noise = {1.2, 0.9, 1.5}, nearly = {1.04, 1.02, 1.06};

TEST(a_gain_must_be_both_large_and_certain) {
    assert_int_equal(outcome_of(gain), FASTER);
    assert_int_equal(outcome_of((Estimate){1.06, 1.01, 1.1}), FASTER);
    assert_int_equal(outcome_of(nearly), SAME);
    assert_int_equal(outcome_of(noise), UNCLEAR);
    assert_int_equal(outcome_of(loss), SLOWER);
    assert_int_equal(outcome_of((Estimate){0.9, 0.7, 1.02}), SAME);
}

static void assert_ruling(const Estimate *first, const Estimate *second, Ruling ruling,
                          bool close_call) {
    Finding finding = finding_new();
    finding.subject = "One over another";
    const Matchup cases[] = {{"a", "x", .speedup = *first, .decides = true},
                             {"b", "x", .speedup = *second, .decides = true},
                             {"c", "x", .speedup = loss, .decides = false}};
    g_array_append_vals(finding.matchups, cases, G_N_ELEMENTS(cases));
    finding_rule_on_speed(&finding);
    assert_int_equal(finding.ruling, ruling);
    assert_int_equal(strstr(finding.evidence->str, "close call") != NULL, close_call);
    finding_clear(&finding);
}

TEST(verdicts_follow_the_deciding_cases) {
    assert_ruling(&gain, &gain, HOLDS, false);
    assert_ruling(&tie, &loss, FAILS, false);
    assert_ruling(&gain, &tie, DEPENDS, false);
    assert_ruling(&loss, &gain, DEPENDS, false);
}

TEST(a_verdict_that_could_flip_says_so) {
    assert_ruling(&nearly, &tie, FAILS, true);
    assert_ruling(&nearly, &gain, DEPENDS, true);
    assert_ruling(&noise, &gain, HOLDS, true);
    assert_ruling(&noise, &noise, UNTESTED, true);
}

// Each kernel takes its own time for a weight; each process is slower than the one before.
static void invent_samples(Group *group, double (*ns_per_weight)(const Kernel *)) {
    for (int process = 0; process < PROCESSES; process++) {
        for (guint i = 0; i < group->entrants->len; i++) {
            const Kernel *kernel = group_entrant(group, i)->kernel;
            const double ns = (kernel ? ns_per_weight(kernel) : 1) * (process + 1) *
                              (double)(group->n * group->rows);
            const Sample sample = {(int)i, process, process, .calls = 3, .ns = 3 * ns};
            g_array_append_val(group->samples, sample);
        }
    }
}

static Conditions conditions = {.caches = {32 << 10, 512 << 10, 32 << 20, false},
                                .threads = 1,
                                .row_weights = DEFAULT_ROW_WEIGHTS};

static void assert_cites_its_table(const char *text, const Finding *finding) {
    g_autoptr(Table) grid = matchups_grid(finding);
    g_autoptr(GString) shown = g_string_new(NULL);
    for (guint i = 0; i < grid->cells->len; i++)
        g_string_append(shown, json_string_value(grid->cells->pdata[i]) ?: "");
    g_auto(GStrv) parts = g_regex_split_simple("([0-9.]+x)\\b", text ? text : "", 0, 0);
    for (guint i = 1; i < g_strv_length(parts); i += 2)
        if (!strstr(shown->str, parts[i]))
            fail_msg("%s is in no cell: '%s'", parts[i], text);
}

static void assert_verdict(const char *id, double (*ns_per_weight)(const Kernel *), Ruling ruling,
                           const char *evidence) {
    Catalog *catalog = catalog_new(pb_get_catalog(), NULL);
    g_auto(GStrv) ids = g_strsplit(id, " ", 0);
    g_autoptr(GPtrArray) claims = claims_select(ids);
    g_autoptr(GPtrArray) kernels = claims_kernels(claims, catalog);
    g_autoptr(GPtrArray) groups = claims_plan(claims, kernels, &conditions);
    for (guint i = 0; i < groups->len; i++)
        invent_samples(groups->pdata[i], ns_per_weight);
    g_autoptr(GArray) results =
        claims_test(claims, &(Lab){catalog, kernels, groups, NULL, &conditions});
    const Finding *finding = &g_array_index(results, Result, 0).finding;
    assert_int_equal(finding->ruling, ruling);
    assert_int_equal(finding->correction != NULL, ruling == FAILS || ruling == DEPENDS);
    g_autoptr(GString) shown = g_string_new(finding->evidence->str);
    for (guint i = 0; finding->details && i < finding->details->cells->len; i++)
        g_string_append_printf(shown, "%s|", json_string_value(finding->details->cells->pdata[i]));
    if (!strstr(shown->str, evidence))
        fail_msg("no '%s' in '%s'", evidence, shown->str);
    assert_cites_its_table(finding->evidence->str, finding);
    assert_cites_its_table(finding->correction, finding);
    catalog_free(catalog);
}

static double all_alike(const Kernel *kernel) {
    (void)kernel;
    return 1;
}

static double cast_wins(const Kernel *kernel) {
    return kernel_fits(kernel, "*_cast/*") ? 1 : 2;
}

static double cast_wins_dot(const Kernel *kernel) {
    return kernel_fits(kernel, "*_cast/dot/*") ? 1 : 2;
}

static double tq1_wins(const Kernel *kernel) {
    return kernel_fits(kernel, "tq1_0/*") ? 1 : 4;
}

static double ternary_wins(const Kernel *kernel) {
    return kernel_fits(kernel, "tq?_0/*") ? 1 : 4;
}

TEST(speed_verdicts_follow_the_samples) {
    assert_verdict("q4-faster-cpu", cast_wins, HOLDS, "2.00x");
    assert_verdict("q4-faster-cpu", all_alike, FAILS, "1.00x");
    assert_verdict("q4-faster-cpu", cast_wins_dot, DEPENDS, "Faster: scalar, dot (2.00x)");
    assert_verdict("trit-faster", all_alike, FAILS, "1.00x");
}

static double only_shifts_vectorise(const Kernel *kernel) {
    return kernel_fits(kernel, "fixed3/*/!(scalar*)") ? 1 : 27.34;
}

// The best division is on another instruction set than the best multiply-shift.
static double both_vectorise(const Kernel *kernel) {
    return kernel_fits(kernel, "*/scalar*")        ? 40
           : kernel_fits(kernel, "fixed3/*/auto*") ? 7
           : kernel_fits(kernel, "base3/*/auto*")  ? 3
           : kernel_fits(kernel, "fixed3/*")       ? 2
                                                   : 5;
}

TEST(division_is_judged_on_every_instruction_set_by_figures_that_are_shown) {
#ifdef __x86_64__
    if (!(pb_cpu_features() & PB_AVX2)) {
        print_message("# this CPU has no SIMD kernel for trits\n");
        skip();
    }
#endif
    assert_verdict("trit-vectorises", only_shifts_vectorise, HOLDS,
                   "supports it: multiply-shift gains (27.3x), and division does not gain (1.00x)");
    assert_verdict("trit-vectorises", both_vectorise, FAILS,
                   "does not: multiply-shift gains (20.0x), and division gains (8.00x)");
}

TEST(formats_are_compared_on_a_whole_model) {
    assert_verdict("trit-inference", tq1_wins, HOLDS, "q4_0, a prompt of 128 (4.00x)");
    assert_verdict("trit-inference", ternary_wins, DEPENDS, "counts: tq2_0, one token (1.00x)");
    assert_verdict("trit-inference", all_alike, FAILS, "973 million weights");
    // The middle process takes 5 ns for each of those weights, whatever the batch.
    assert_verdict("trit-inference", tq1_wins, HOLDS, "tq1_0|196 MiB|0.21|26.3|");
}

TEST(claims_share_groups_and_each_format_leaves_the_cache) {
    Catalog *catalog = catalog_new(pb_get_catalog(), NULL);
    g_autoptr(GPtrArray) claims = claims_select((char *[]){NULL});
    g_autoptr(GPtrArray) kernels = claims_kernels(claims, catalog);
    g_autoptr(GPtrArray) groups = claims_plan(claims, kernels, &conditions);
    int trit_groups = 0, matmul_groups = 0;
    for (guint i = 0; i < groups->len; i++) {
        const Group *group = groups->pdata[i];
        trit_groups += group_baseline(group)->op == PB_UNPACK;
        if (group_baseline(group)->op == PB_MATMUL)
            assert_true(group->bytes > 3 * conditions.caches.l3);
        matmul_groups += group_baseline(group)->op == PB_MATMUL;
    }
    assert_int_equal(trit_groups, 1);
    assert_int_equal(matmul_groups, 3 * 4 * 2); // formats, shapes and batches
    catalog_free(catalog);
}

TEST(the_experiments_pack_trits_as_the_kernels_do) {
    for (int group = 0; group < GROUPS; group++) {
        int8_t trits[GROUP_TRITS];
        uint8_t byte;
        trits_of_group(group, trits);
        find_format("fixed3")->encode(trits, &byte);
        assert_int_equal(pack_rounding_up(group), byte);
        assert_int_equal(multiply_shift(byte), group);
    }
}

TEST(a_cast_keeps_only_the_top_bits) {
    assert_int_equal(cast_round_trip(-8, 4, 16), -128);
    assert_int_equal(cast_round_trip(3, 3, 32), 96);
    assert_int_equal(cast_round_trip(3, 3, 8), 0);
}

int main(void) {
    conditions.features = pb_cpu_features();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_gain_must_be_both_large_and_certain),
        cmocka_unit_test(verdicts_follow_the_deciding_cases),
        cmocka_unit_test(a_verdict_that_could_flip_says_so),
        cmocka_unit_test(speed_verdicts_follow_the_samples),
        cmocka_unit_test(division_is_judged_on_every_instruction_set_by_figures_that_are_shown),
        cmocka_unit_test(formats_are_compared_on_a_whole_model),
        cmocka_unit_test(claims_share_groups_and_each_format_leaves_the_cache),
        cmocka_unit_test(the_experiments_pack_trits_as_the_kernels_do),
        cmocka_unit_test(a_cast_keeps_only_the_top_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
