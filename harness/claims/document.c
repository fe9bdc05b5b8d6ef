#include "claims/document.h"

#include "claims/comparisons.h"
#include "report/text.h"

static const Result *result_at(const GArray *results, guint index) {
    return &g_array_index(results, Result, index);
}

static Table *table_of(const GArray *results, const char *columns) {
    Table *table = table_new(columns);
    for (guint i = 0; i < results->len; i++) {
        const Claim *claim = result_at(results, i)->claim;
        const Finding *finding = &result_at(results, i)->finding;
        const char *const cells[] = {
            claim->id,           ruling_name(finding->ruling), claim->statement,
            claim->source->name, finding->evidence->str,       finding->correction};
        for (guint column = 0; column < table->columns->len; column++)
            table_text(table, cells[column]);
    }
    return table;
}

Table *results_table(const GArray *results) {
    return table_of(results, "id,verdict,claim,source,evidence,correction");
}

static void print_spaced(const Table *table, Style style, FILE *out) {
    fputc('\n', out);
    table_print(table, style, out);
}

static void say(Style style, FILE *out, const char *format, ...) G_GNUC_PRINTF(3, 4);
static void say(Style style, FILE *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    print_paragraph(text, style, out);
}

static void link_files(const Claim *claim, const GPtrArray *files, FILE *out) {
    g_autofree char *stem = g_strconcat(claim->id, ".", NULL);
    for (guint i = 0; files && i < files->len; i++) {
        const char *name = files->pdata[i];
        if (g_str_has_prefix(name, stem))
            fprintf(out, "\n%s(%s)\n",
                    g_str_has_suffix(name, ".svg") ? "![The same, plotted]"
                                                   : "[The compiled loops]",
                    name);
    }
}

static void print_result(const Result *result, Style style, FILE *out) {
    const Finding *finding = &result->finding;
    g_autofree char *title =
        g_strconcat(result->claim->id, ": ", ruling_name(finding->ruling), NULL);
    print_heading(title, style, out);
    say(style, out, "Claim (%s): %s.", result->claim->source->name, result->claim->statement);
    say(style, out, "Evidence: %s", finding->evidence->str);
    if (finding->correction)
        say(style, out, "Corrected: %s", finding->correction);
    if (finding->details)
        print_spaced(finding->details, style, out);
    if (finding->comparisons->len) {
        g_autoptr(Table) table =
            style == AS_TEXT ? comparisons_grid(finding) : comparisons_in_full(finding);
        print_spaced(table, style, out);
    }
}

static void print_preface(const GArray *results, const Run *run, Style style, FILE *out) {
    g_autofree char *machine = describe_machine(run);
    const char *model = json_string_value(
        json_object_get(json_object_get(json_object_get(run->facts, "sources"), "model"), "file"));
    say(style, out, "%s%s%s", machine, model ? ", " : "", model ? model : "");
    for (guint i = 0; i < results->len; i++) {
        const Article *source = result_at(results, i)->claim->source;
        if (i == 0 || source != result_at(results, i - 1)->claim->source)
            say(style, out, "Source (%s): %s.", source->name, source->citation);
    }
    if (run->rows->len)
        say(style, out, "A speedup counts from %.0f%%, if its 95%% interval also excludes 1.%s",
            100 * SMALLEST_EFFECT, style == AS_TEXT ? " " OUTCOME_MARKS : "");
    const json_t *wrong = json_object_get(run->facts, "wrong_kernels");
    for (size_t i = 0; i < json_array_size(wrong); i++)
        say(style, out, "Wrong, and so not used: %s", json_string_value(json_array_get(wrong, i)));
}

void print_results(const GArray *results, const Run *run, Style style, const GPtrArray *files,
                   FILE *out) {
    g_autoptr(Table) verdicts = table_of(results, "id,verdict,claim");
    if (style == AS_MARKDOWN)
        fputs("# packbench claims\n", out);
    print_preface(results, run, style, out);
    if (style == AS_MARKDOWN) {
        print_spaced(verdicts, style, out);
        const json_t *warnings = json_object_get(run->facts, "warnings");
        for (size_t i = 0; i < json_array_size(warnings); i++)
            print_paragraph(json_string_value(json_array_get(warnings, i)), style, out);
    }
    for (guint i = 0; i < results->len; i++) {
        print_result(result_at(results, i), style, out);
        link_files(result_at(results, i)->claim, files, out);
    }
    if (style == AS_TEXT)
        print_spaced(verdicts, style, out);
}
