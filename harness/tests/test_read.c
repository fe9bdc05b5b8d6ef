// What a stored run reads as. Refusals end the process, and are in stored.bats.
#include "tests/unit.h"

#include "runs/folder.h"
#include "runs/read.h"

#include <glib/gstdio.h>

// Never regenerate it: it stands for the runs that users have stored.
#define VERSION_1 "harness/tests/fixtures/run-version-1"

static char *contents_of(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *text;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return text;
}

static char *summary_of(const Run *run) {
    g_autoptr(Table) table = run_summary(run);
    Draft draft;
    table_print(table, AS_CSV, draft_begin(&draft));
    assert_int_equal(fclose(draft.out), 0);
    return draft.text;
}

// The version 1 run, with another summary.csv.
static Run *read_with(const char *summary) {
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL),
                    *facts = contents_of(VERSION_1, "run.json");
    g_autofree char *facts_path = g_build_filename(folder, "run.json", NULL);
    g_autofree char *summary_path = g_build_filename(folder, "summary.csv", NULL);
    assert_true(
        g_file_set_contents_full(facts_path, facts, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    assert_true(
        g_file_set_contents_full(summary_path, summary, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    Run *run = run_read(folder);
    assert_int_equal(g_remove(facts_path) | g_remove(summary_path) | g_remove(folder), 0);
    return run;
}

static char *edited(const char *text, const char *pattern, const char *replacement) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_NEWLINE_LF, 0, NULL);
    char *result = g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);
    assert_string_not_equal(result, text);
    return result;
}

TEST(the_version_1_run_reads_with_its_values) {
    g_autoptr(Run) run = run_read(VERSION_1);
    assert_string_equal(run_fact(run, "cpu", "name"), "AMD EPYC (family 25, model 1)");
    assert_int_equal(run->rows->len, 6);
    const Row *row = &g_array_index(run->rows, Row, 2);
    assert_ptr_equal(row->kernel, g_intern_string("tq2_0/dot/avx2_shift"));
    assert_ptr_equal(row->baseline, row[1].kernel);
    assert_string_equal(row->size, "l1");
    assert_string_equal(row->ceiling, "multiply");
    assert_null(row->caveat);
    assert_int_equal(row->weights, 45056);
    assert_int_equal(row->row_weights, 4096);
    assert_int_equal(row->columns, 1);
    assert_string_equal(row_size_title(row), "l1");
    assert_int_equal(row[-1].row_weights, 0);
    assert_exactly(row->ns_per_call, 746.1145);
    assert_exactly(row->speedup_lo, 31.81714);
    assert_exactly(row[3].ns_per_call, 49574760);
    assert_exactly(row->events_per_weight[0], 0);
    assert_true(isnan(row->cycles_per_weight));
}

TEST(what_spreadsheets_do_to_a_file_changes_nothing) {
    const char *const edits[][4] = {
        {"\n", "\r\n"},
        {"\n", "\r"},
        {"\\A", "\xef\xbb\xbf"},
        {"\n\\z", ""},
        {"\n", "\n\n,,,\n"},
        {"[^,\n]+", "\"\\0\""},
        {",", " , "},
        {",", "\t"},
        {",", ";", "\\.", ","},
        {",", ";", "\\A", "sep=;\n"},
        {"(\\d+)\\.([0-9e+]+)", "\"\\1,\\2\""},
        {"^kernel,format", "Kernel,FORMAT"},
        {",4096,", ",4096.0,", ",3584,", ",3.584E+03,"},
        {"^([^,\n]+),(.*)$", "\\2,\\1"},                         // the first column last
        {"^(?=.)", "\"my\n\"\"notes\"\", here\",", "\n", ",\n"}, // more columns
        {"\\A(.*\n)(.*\n)(.*\n)(.*\n)(.*\n)(.*\n)(.*\n)", "\\1\\7\\5\\3\\6\\2\\4"}, // sorted
    };
    g_autofree char *original = contents_of(VERSION_1, "summary.csv");
    g_autoptr(Run) untouched = run_read(VERSION_1);
    g_autofree char *expected = summary_of(untouched);
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
        g_autofree char *once = edited(original, edits[i][0], edits[i][1]);
        g_autofree char *twice = edits[i][2] ? edited(once, edits[i][2], edits[i][3]) : NULL;
        g_autoptr(Run) run = read_with(twice ? twice : once);
        g_autofree char *summary = summary_of(run);
        assert_string_equal(summary, expected);
    }
}

TEST(a_time_that_a_spreadsheet_shortened_gets_its_digits_back) {
    g_autofree char *original = contents_of(VERSION_1, "summary.csv");
    g_autofree char *shortened = edited(original, "4.957476e", "4.96E");
    g_autoptr(Run) run = read_with(shortened);
    assert_true(fabs(g_array_index(run->rows, Row, 5).ns_per_call / 49574760 - 1) < 1e-6);
}

TEST(text_comes_back_as_it_was_written) {
    const char *const texts[] = {"=1+1", "'=1+1", "'tis", "-a,\"b\"\nc", "\ta", "@é"};
    g_autoptr(Run) run = run_read(VERSION_1);
    for (guint i = 0; i < G_N_ELEMENTS(texts); i++)
        g_array_index(run->rows, Row, i).caveat = texts[i];
    g_autofree char *summary = summary_of(run);
    g_autoptr(Run) again = read_with(summary);
    for (guint i = 0; i < G_N_ELEMENTS(texts); i++)
        assert_string_equal(g_array_index(again->rows, Row, i).caveat, texts[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_version_1_run_reads_with_its_values),
        cmocka_unit_test(what_spreadsheets_do_to_a_file_changes_nothing),
        cmocka_unit_test(a_time_that_a_spreadsheet_shortened_gets_its_digits_back),
        cmocka_unit_test(text_comes_back_as_it_was_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
