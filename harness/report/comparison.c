#include "report/comparison.h"

#include "platform/fail.h"
#include "report/pull_request.h"
#include "report/text.h"

#include <math.h>

enum { MOST_NAMED = 5 }; // of the rows that fail nothing, and of the worst in a long table

static const Change *change_at(const Comparison *comparison, guint index) {
    return &g_array_index(comparison->changes, Change, index);
}

static Table *data_table(const Comparison *comparison) {
    Table *table = table_new("kernel,size,before_ns_per_weight,after_ns_per_weight,change_percent,"
                             "change_lo_percent,change_hi_percent,verdict,detail");
    for (guint i = 0; i < comparison->changes->len; i++) {
        const Change *change = change_at(comparison, i);
        const double numbers[] = {change->before, change->after, 100 * change->change,
                                  100 * change->low, 100 * change->high};
        table_text(table, change->kernel);
        table_text(table, change->size);
        for (size_t n = 0; n < G_N_ELEMENTS(numbers); n++)
            table_number(table, numbers[n]);
        table_text(table, fate_name(change->fate));
        table_text(table, change->detail);
    }
    return table;
}

static double percent(double fraction) {
    return round(1000 * fraction) / 10 + 0.0; // never -0.0
}

static void add_readable_row(Table *table, const Comparison *comparison, const Change *change) {
    table_text(table, change->kernel);
    table_text(table, change->size);
    if (isnan(change->change)) {
        for (int empty = 0; empty < 4; empty++)
            table_text(table, NULL);
    } else if (comparison->facts) {
        add_rates(table, change);
    } else {
        g_autofree char *before = format_figure(1000 * change->before);
        g_autofree char *after = format_figure(1000 * change->after);
        table_text(table, before);
        table_text(table, after);
        table_printf(table, "%+.1f%%", percent(change->change));
        table_printf(table, "%+.1f..%+.1f", percent(change->low), percent(change->high));
    }
    table_printf(table, "%s%s%s", fate_name(change->fate), change->detail ? ": " : "",
                 change->detail ? change->detail : "");
}

static bool has_same_code(const Change *change) {
    return g_strcmp0(change->detail, SAME_CODE) == 0;
}

static guint count_same_code(const Comparison *comparison) {
    guint count = 0;
    for (guint i = 0; i < comparison->changes->len; i++)
        count += has_same_code(change_at(comparison, i));
    return count;
}

// Every failure, and a few more rows: what is news, or else what came nearest to failing. `rest`
// gets the others.
static Table *leading_rows(const Comparison *comparison, Table **rest) {
    const char *columns = "kernel,size,>before,>after,>change,>interval,verdict";
    Table *leading = table_new(columns);
    *rest = table_new(columns);
    const guint same = comparison_count(comparison, SAME);
    const bool any_news = same < comparison->changes->len;
    guint shown[FATE_COUNT] = {0};
    for (guint i = 0; i < comparison->changes->len; i++) {
        const Change *change = change_at(comparison, i);
        const bool leads = change->fate <= SLOWER || (shown[change->fate]++ < MOST_NAMED &&
                                                      !(change->fate == SAME && any_news));
        if (!has_same_code(change))
            add_readable_row(leads ? leading : *rest, comparison, change);
    }
    return leading;
}

static guint row_count(const Table *table) {
    return table->cells->len / table->columns->len;
}

static char *conclusion(const Comparison *comparison) {
    const int status = comparison_status(comparison);
    GString *text = g_string_new(status == 0                  ? "Passed"
                                 : status == EXIT_CANNOT_TELL ? "Cannot tell"
                                                              : "Failed");
    const char *separator = ": ";
    for (Fate fate = 0; fate < FATE_COUNT; fate++) {
        const guint count = comparison_count(comparison, fate);
        if (count) {
            g_string_append_printf(text, "%s%u %s", separator, count, fate_name(fate));
            separator = ", ";
        }
    }
    g_string_append_printf(text, " (threshold %g%%)", 100 * comparison->threshold);
    return g_string_free(text, false);
}

// All rows if they are few, and else those that are news. `rest` gets the others.
static Table *leading_rows_of_ggml(const Comparison *comparison, Table **rest) {
    enum { FEW_ROWS = 12 };
    const char *columns = "kernel,size,>before,>after,>speedup,>95% interval,verdict";
    const bool few = comparison->changes->len - count_same_code(comparison) <= FEW_ROWS;
    Table *leading = table_new(columns);
    *rest = table_new(columns);
    for (guint i = 0; i < comparison->changes->len; i++) {
        const Change *change = change_at(comparison, i);
        if (!has_same_code(change))
            add_readable_row(few || change->fate != SAME ? leading : *rest, comparison, change);
    }
    return leading;
}

// The top of a long table has scrolled away by the time it ends.
static void print_worst(const Comparison *comparison, FILE *out) {
    g_autoptr(Table) table = table_new("worst,size,>before,>after,>change,>interval,verdict");
    for (guint i = 0; i < MOST_NAMED && change_at(comparison, i)->fate < SAME; i++)
        add_readable_row(table, comparison, change_at(comparison, i));
    if (table->cells->len)
        table_print(table, AS_TEXT, out);
}

static char *describe_drift(const Comparison *comparison) {
    return g_strdup_printf(
        "Common change: %+.1f%% in time, which each row's change leaves out. These runs could show "
        "a slowdown of %.0f%% in half of the rows, and of %.0f%% in nine tenths.",
        percent(comparison->common_change), ceil(100 * comparison->visible_in_half),
        ceil(100 * comparison->visible_in_most));
}

// The largest slowdown that an unsure row could hide; NAN if no such row was timed.
static double most_hidden(const Comparison *comparison) {
    double most = NAN;
    for (guint i = 0; i < comparison->changes->len; i++)
        if (change_at(comparison, i)->fate == UNSURE && !isnan(change_at(comparison, i)->change))
            most = fmax(most, change_at(comparison, i)->high);
    return most;
}

static char *describe_coverage(const Comparison *comparison) {
    GString *text = g_string_new(NULL);
    const guint unchanged = count_same_code(comparison);
    if (comparison->facts && comparison->changes->len && !comparison_count(comparison, NOW_WRONG))
        g_string_append(text, "The new kernels passed packbench's verification. ");
    if (unchanged)
        g_string_append_printf(text,
                               "%u kernel%s the same code and constants: verified, and not timed. ",
                               unchanged, unchanged == 1 ? " has" : "s have");
    if (comparison->scope)
        g_string_append_printf(text, "%s ", comparison->scope);
    g_string_append(text, comparison->gaps ? comparison->gaps : "");
    return g_strchomp(g_string_free(text, false));
}

static void print_notes(const Comparison *comparison, Style style, FILE *out) {
    const bool stored = !isnan(comparison->common_change);
    if (stored) {
        g_autofree char *drift = describe_drift(comparison);
        print_paragraph(drift, style, out);
    }
    if (comparison->doubt)
        print_paragraph(comparison->doubt, style, out);
    g_autofree char *coverage = describe_coverage(comparison);
    if (*coverage)
        print_paragraph(coverage, style, out);
    g_autofree char *builds = comparison->facts ? describe_builds(comparison->facts) : NULL;
    if (builds)
        print_paragraph(builds, style, out);
    if (stored && !isnan(most_hidden(comparison)))
        print_sentence(style, out,
                       "Unsure means that drift between the runs could hide a slowdown past the "
                       "threshold. Compare the builds instead, or give --threshold %.0f.",
                       ceil(100 * most_hidden(comparison)));
    else if (!isnan(most_hidden(comparison)))
        print_paragraph("Unsure means too noisy to judge. Try those kernels again with more "
                        "--seconds, or on a quieter machine.",
                        style, out);
}

static void print_for_people(const Comparison *comparison, Style style, FILE *out) {
    const char *units = "Times are picoseconds a weight, so a positive change is slower.";
    g_autofree char *verdict = conclusion(comparison);
    g_autoptr(Table) rest = NULL, leading = (comparison->facts ? leading_rows_of_ggml
                                                               : leading_rows)(comparison, &rest);
    if (style == AS_MARKDOWN)
        print_heading(verdict, style, out);
    if (row_count(leading))
        table_print(leading, style, out);
    if (row_count(leading) && !comparison->facts)
        print_paragraph(units, style, out);
    if (style == AS_TEXT && row_count(rest))
        print_sentence(style, out, "-o csv lists %u more row%s.", row_count(rest),
                       row_count(rest) == 1 ? "" : "s");
    print_notes(comparison, style, out);
    if (style == AS_TEXT) {
        print_heading(verdict, style, out);
        if (row_count(leading) > 4 * MOST_NAMED && !comparison->facts)
            print_worst(comparison, out);
    } else if (row_count(rest)) {
        fprintf(out, "\n<details><summary>%u more</summary>\n\n", row_count(rest));
        table_print(rest, style, out);
        fputs("\n</details>\n", out);
    }
}

static json_t *json_percent(double fraction) {
    return isfinite(fraction) ? json_real(100 * fraction) : json_null();
}

void print_comparison(const Comparison *comparison, Style style, FILE *out) {
    g_autoptr(Table) table = data_table(comparison);
    if (style == AS_CSV) {
        table_print(table, style, out);
        g_autofree char *verdict = conclusion(comparison);
        print_notes(comparison, AS_TEXT, stderr);
        print_paragraph(verdict, AS_TEXT, stderr);
    } else if (style == AS_JSON) {
        json_auto_t *whole = json_pack(
            "{s:i, s:o, s:o, s:o, s:o, s:s?, s:i, s:s?, s:s*, s:O*, s:o}", "status",
            comparison_status(comparison), "threshold_percent", json_percent(comparison->threshold),
            "common_change_percent", json_percent(comparison->common_change),
            "visible_in_half_percent", json_percent(comparison->visible_in_half),
            "visible_in_most_percent", json_percent(comparison->visible_in_most), "doubt",
            comparison->doubt, "unchecked", (int)comparison->unchecked, "not_covered",
            comparison->gaps, "scope", comparison->scope, "run", comparison->facts, "results",
            table_to_json(table));
        print_json(whole, out);
    } else {
        print_for_people(comparison, style, out);
    }
}
