#include "report/overview.h"

#include "report/contest_plots.h"
#include "report/contest_text.h"
#include "report/history_plots.h"
#include "report/history_text.h"
#include "report/labels.h"
#include "report/store.h"
#include "report/text.h"
#include "runs/folder.h"

// Each history in full adds a megabyte or so to the page.
enum { MOST_FULL_HISTORIES = 3 };

static void drop_history(void *history) {
    history_free(history);
}

Overview *overview_new(const Archive *archive, double threshold) {
    GPtrArray *histories = g_ptr_array_new_with_free_func(drop_history);
    for (guint c = 0; c < archive->computers->len; c++) {
        const Computer *computer = archive->computers->pdata[c];
        if (computer->runs->len > 1)
            g_ptr_array_add(histories, history_new(archive, computer, threshold));
    }
    Overview *overview = g_new(Overview, 1);
    *overview = (Overview){archive, archive->computers->len > 1 ? contests_new(archive) : NULL,
                           histories, merge_events(histories), false};
    return overview;
}

void overview_free(Overview *overview) {
    g_clear_pointer(&overview->contests, g_ptr_array_unref);
    g_ptr_array_unref(overview->histories);
    g_array_unref(overview->events);
    g_free(overview);
}

static guint full_histories(const Overview *overview) {
    return MIN(overview->histories->len, MOST_FULL_HISTORIES);
}

static char *first_caveats(const Computer *computer) {
    char *caveats = NULL;
    for (guint r = 0; !caveats && r < computer->runs->len; r++)
        caveats = caveats_in(run_rows(((const Stored *)computer->runs->pdata[r])->run));
    return caveats;
}

static void print_computers(const GPtrArray *computers, Style style, FILE *out) {
    for (guint c = 0; c < shown_computers(computers); c++) {
        const Computer *computer = computers->pdata[c];
        const Stored *first = computer->runs->pdata[0], *latest = latest_run(computer);
        g_autofree char *name = describe_computer(computers, computer);
        if (first == latest)
            print_sentence(style, out, "%s; %s", name, latest->origin);
        else
            print_sentence(style, out, "%s; %u runs, %s to %s", name, computer->runs->len,
                           first->origin, latest->origin);
        g_autofree char *caveats = first_caveats(computer);
        if (caveats)
            print_sentence(style, out, "In some of those figures: %s", caveats);
        print_facts(latest->run, "wrong_kernels", "Wrong there, and so not ranked: ", style, out);
    }
    if (computers->len > MOST_COMPUTERS)
        print_sentence(style, out, "The CSV files have these and %u more machines.",
                       computers->len - MOST_COMPUTERS);
}

static void print_answers(const Overview *overview, Style style, FILE *out) {
    if (overview->contests)
        print_contests_answer(overview->contests, style, out);
    else
        print_history_answer(overview->histories->pdata[0], false, style, out);
}

static void print_changes(const Overview *overview, Style style, FILE *out) {
    const bool among_others = overview->contests != NULL;
    print_events(overview->events, among_others, style, out);
    for (guint h = 0; among_others && h < MIN(overview->histories->len, MOST_COMPUTERS); h++)
        print_history_answer(overview->histories->pdata[h], true, style, out);
}

static void print_contests(const GPtrArray *contests, Style style, FILE *out) {
    print_heading("Technique by machine", style, out);
    print_paragraph("Billions of weights a second; * marks the fastest, and any that tie with it.",
                    style, out);
    for (guint i = 0; i < contests->len; i++)
        print_contest(contests->pdata[i], contests->len <= FEW_FOLDS, style, out);
}

static void print_histories(const Overview *overview, Style style, FILE *out) {
    const GPtrArray *works = overview->archive->works;
    for (guint h = 0; h < full_histories(overview); h++) {
        const History *history = overview->histories->pdata[h];
        g_autofree char *heading =
            g_strconcat("Each kernel's history", overview->contests ? " on " : NULL,
                        history->computer->label, NULL);
        print_heading(heading, style, out);
        for (guint w = 0; w < works->len; w++)
            print_history_of_work(history, works->pdata[w], works->len <= FEW_FOLDS, style, out);
    }
    if (overview->histories->len > MOST_FULL_HISTORIES)
        print_paragraph("For another machine's history, report on its runs alone.", style, out);
}

static void print_document(const Overview *overview, Style style, FILE *out) {
    print_title(overview->contests ? "packbench across machines" : "packbench history", style, out);
    print_answers(overview, style, out);
    print_computers(overview->archive->computers, style, out);
    if (overview->lacks_plots)
        print_paragraph(PLOTS_ARE_MISSING, style, out);
    if (overview->contests)
        print_contest_winners(overview->contests, style, out);
    print_changes(overview, style, out);
    if (overview->contests)
        print_contests(overview->contests, style, out);
    print_histories(overview, style, out);
    print_ending(style, out);
}

// The answer comes last, where the eye is.
static void print_for_terminal(const Overview *overview, FILE *out) {
    if (overview->contests)
        print_contests(overview->contests, AS_TEXT, out);
    print_changes(overview, AS_TEXT, out);
    if (overview->contests)
        print_contest_winners(overview->contests, AS_TEXT, out);
    fputc('\n', out);
    print_computers(overview->archive->computers, AS_TEXT, out);
    print_answers(overview, AS_TEXT, out);
}

static void print_as_json(const Overview *overview, FILE *out) {
    const GPtrArray *computers = overview->archive->computers;
    json_t *machines = json_array();
    for (guint c = 0; c < computers->len; c++) {
        const Computer *computer = computers->pdata[c];
        json_array_append_new(machines, json_pack("{s:s, s:i, s:O}", "machine", computer->label,
                                                  "runs", (int)computer->runs->len, "latest",
                                                  latest_run(computer)->run->facts));
    }
    g_autoptr(Table) changes = events_table(overview->events);
    g_autoptr(Table) techniques = overview->contests ? techniques_table(overview->contests) : NULL;
    json_auto_t *whole = json_pack("{s:o, s:o, s:o}", "machines", machines, "techniques",
                                   techniques ? table_to_json(techniques) : json_array(), "changes",
                                   table_to_json(changes));
    print_json(whole, out);
}

void print_overview(const Overview *overview, Style style, FILE *out) {
    if (style == AS_CSV) {
        g_autoptr(Table) table = overview->contests ? techniques_table(overview->contests)
                                                    : events_table(overview->events);
        table_print(table, style, out);
    } else if (style == AS_JSON) {
        print_as_json(overview, out);
    } else if (style == AS_TEXT) {
        print_for_terminal(overview, out);
    } else {
        print_document(overview, style, out);
    }
}

static bool add_plots(const Overview *overview, GError **error) {
    const GPtrArray *works = overview->archive->works;
    for (guint w = 0; w < works->len; w++) {
        if (overview->contests && !plot_contest(overview->contests->pdata[w], error))
            return false;
        for (guint h = 0; h < full_histories(overview); h++)
            if (!plot_history(overview->histories->pdata[h], works->pdata[w], error))
                return false;
    }
    return true;
}

static void print_stored(const void *overview, Style style, FILE *out) {
    print_document(overview, style, out);
}

void store_overview(Overview *overview) {
    if (overview->contests) {
        g_autoptr(Table) techniques = techniques_table(overview->contests);
        folder_add_table("techniques.csv", techniques);
    }
    if (overview->histories->len) {
        g_autoptr(Table) changes = events_table(overview->events);
        folder_add_table("changes.csv", changes);
    }
    g_autoptr(GError) error = NULL;
    overview->lacks_plots = !add_plots(overview, &error);
    if (error)
        warn_of_missing_plots(error);
    store_documents(print_stored, overview);
}
