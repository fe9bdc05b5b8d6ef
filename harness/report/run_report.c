#include "report/run_report.h"

#include "report/batch_plots.h"
#include "report/formats.h"
#include "report/formats_plot.h"
#include "report/questions.h"
#include "report/rankings.h"
#include "report/text.h"
#include "report/winners.h"

// With more, the terminal gets a summary.
enum { MOST_FAMILIES_IN_FULL = 2 };

#define LEAD_KEY "A lead is over ggml's fastest path, or else the next best kernel."

static bool has_batches(const Run *run) {
    for (Rows rest = run_rows(run), work; take_work(&rest, &work);)
        if (row_is_batch(work.begin))
            return true;
    return false;
}

static void print_key(const Run *run, Style style, FILE *out) {
    print_paragraph(
        "Gw/s is billions of weights a second. Speedups are over each group's baseline; = marks a "
        "tie. Ceiling is the share of a bare loop's speed. An interval (95%) covers noise and "
        "placement within this run. It does not cover drift between runs, which is largest beyond "
        "L2.",
        style, out);
    if (has_batches(run))
        print_paragraph(BATCH_RATES
                        " GFLOPS is twice Gw/s, and us is microseconds a call. Where "
                        "batches are side by side, * marks the fastest and any that tie with it.",
                        style, out);
}

static void print_caveats(const Run *run, Style style, FILE *out) {
    g_autofree char *caveats = caveats_in(run_rows(run));
    if (caveats)
        print_paragraph(caveats, style, out);
}

static bool is_wide(const Run *run) {
    guint families = 0;
    for (Rows rest = run_rows(run), family; take_family(&rest, &family);)
        families++;
    return families > MOST_FAMILIES_IN_FULL;
}

static void print_wrong_kernels(const Run *run, Style style, FILE *out) {
    print_facts(run, "wrong_kernels", "Wrong, and so not ranked: ", style, out);
}

static void print_document(const Run *run, Style style, FILE *out) {
    g_autofree char *machine = describe_machine(run), *origin = describe_origin(run);
    print_title("packbench", style, out);
    const bool is_about_users = print_users_answer(run, style, out);
    print_formats_plot(style, out);
    if (!is_about_users)
        print_headline(run, style, out);
    print_sentence(style, out, "%s; %s", machine, origin);
    print_wrong_kernels(run, style, out);
    print_caveats(run, style, out);
    print_questions(run, style, out);
    print_formats(run, style, out);
    print_paragraph(LEAD_KEY, style, out);
    print_batch_plots(run, style, out);
    print_winners(run, style, out);
    print_key(run, style, out);
    print_facts(run, "warnings", "", style, out);
    if (style == AS_HTML) {
        print_folded_works(run, out);
    } else {
        print_works(run, true, style, out);
        print_works(run, false, style, out);
    }
    print_ending(style, out);
}

// The answer comes last, where the eye is.
static void print_in_full(const Run *run, FILE *out) {
    g_autofree char *machine = describe_machine(run);
    print_paragraph(machine, AS_TEXT, out);
    print_key(run, AS_TEXT, out);
    print_works(run, false, AS_TEXT, out);
    print_works(run, true, AS_TEXT, out);
    print_winners(run, AS_TEXT, out);
    if (has_batches(run))
        print_formats(run, AS_TEXT, out);
    print_paragraph(LEAD_KEY, AS_TEXT, out);
    print_caveats(run, AS_TEXT, out);
    print_users_answer(run, AS_TEXT, out);
}

static void print_in_brief(const Run *run, FILE *out) {
    g_autofree char *machine = describe_machine(run);
    print_paragraph(machine, AS_TEXT, out);
    print_users_answer(run, AS_TEXT, out);
    print_questions(run, AS_TEXT, out);
    if (!print_formats(run, AS_TEXT, out))
        print_winners(run, AS_TEXT, out);
    fputc('\n', out);
    print_wrong_kernels(run, AS_TEXT, out);
    print_caveats(run, AS_TEXT, out);
    print_paragraph("Gw/s is billions of weights a second, times the tokens. " LEAD_KEY
                    " --full prints every table.",
                    AS_TEXT, out);
}

static void print_summary(const Run *run, Style style, FILE *out) {
    g_autoptr(Table) summary = run_summary(run);
    if (style == AS_CSV) {
        table_print(summary, style, out);
        return;
    }
    json_auto_t *whole =
        json_pack("{s:O, s:o}", "run", run->facts, "results", table_to_json(summary));
    print_json(whole, out);
}

void print_report(const Run *run, Style style, bool in_full, FILE *out) {
    if (style == AS_CSV || style == AS_JSON)
        print_summary(run, style, out);
    else if (style != AS_TEXT)
        print_document(run, style, out);
    else if (in_full || !is_wide(run))
        print_in_full(run, out);
    else
        print_in_brief(run, out);
}
