#include "claims/document.h"

#include "claims/matchups.h"
#include "report/figures.h"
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
    print_table(table, style, out);
}

static void link_files(const Claim *claim, const GPtrArray *files, Style style, FILE *out) {
    g_autofree char *plot = g_strconcat(claim->id, ".svg", NULL);
    g_autofree char *loops = g_strconcat(claim->id, ".txt", NULL);
    print_figure(plot, "The same, plotted", style, out);
    for (guint i = 0; style == AS_MARKDOWN && files && i < files->len; i++)
        if (strcmp(files->pdata[i], loops) == 0)
            fprintf(out, "\n[The compiled loops](%s)\n", loops);
}

static void print_result(const Result *result, Style style, FILE *out) {
    const Finding *finding = &result->finding;
    g_autofree char *title =
        g_strconcat(result->claim->id, ": ", ruling_name(finding->ruling), NULL);
    print_heading(title, style, out);
    print_sentence(style, out, "Claim (%s): %s.", result->claim->source->name,
                   result->claim->statement);
    print_sentence(style, out, "Evidence: %s", finding->evidence->str);
    if (finding->correction)
        print_sentence(style, out, "Corrected: %s", finding->correction);
    if (finding->details)
        print_spaced(finding->details, style, out);
    if (finding->matchups->len) {
        g_autoptr(Table) table =
            style == AS_TEXT ? matchups_grid(finding) : matchups_in_full(finding);
        print_spaced(table, style, out);
    }
}

static void print_preface(const GArray *results, const Run *run, Style style, FILE *out) {
    g_autofree char *machine = describe_machine(run);
    const char *model = json_string_value(
        json_object_get(json_object_get(json_object_get(run->facts, "sources"), "model"), "file"));
    print_sentence(style, out, "%s%s%s", machine, model ? ", " : "", model ? model : "");
    for (guint i = 0; i < results->len; i++) {
        const Article *source = result_at(results, i)->claim->source;
        if (i == 0 || source != result_at(results, i - 1)->claim->source)
            print_sentence(style, out, "Source (%s): %s.", source->name, source->citation);
    }
    if (run->rows->len)
        print_sentence(style, out,
                       "A speedup counts from %.0f%%, if its 95%% interval also excludes 1.%s",
                       100 * SMALLEST_EFFECT, style == AS_TEXT ? " " OUTCOME_MARKS : "");
    const json_t *wrong = json_object_get(run->facts, "wrong_kernels");
    for (size_t i = 0; i < json_array_size(wrong); i++)
        print_sentence(style, out, "Wrong, and so not used: %s",
                       json_string_value(json_array_get(wrong, i)));
}

void print_results(const GArray *results, const Run *run, Style style, const GPtrArray *files,
                   FILE *out) {
    g_autoptr(Table) verdicts = table_of(results, "id,verdict,claim");
    print_title("packbench claims", style, out);
    print_preface(results, run, style, out);
    if (style != AS_TEXT) {
        print_spaced(verdicts, style, out);
        const json_t *warnings = json_object_get(run->facts, "warnings");
        for (size_t i = 0; i < json_array_size(warnings); i++)
            print_paragraph(json_string_value(json_array_get(warnings, i)), style, out);
    }
    for (guint i = 0; i < results->len; i++) {
        print_result(result_at(results, i), style, out);
        link_files(result_at(results, i)->claim, files, style, out);
    }
    if (style == AS_TEXT)
        print_spaced(verdicts, style, out);
    print_ending(style, out);
}
