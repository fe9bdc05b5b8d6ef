#include "report/store.h"

#include "report/figures.h"
#include "report/plots.h"
#include "report/run_report.h"
#include "report/text.h"
#include "runs/folder.h"

void store_tables(const Run *run, const Table *samples) {
    g_autoptr(Table) summary = run_summary(run);
    folder_add_table("summary.csv", summary);
    folder_add_table("samples.csv", samples);
}

void store_documents(Printer *print, const void *subject) {
    Draft draft;
    print(subject, AS_MARKDOWN, draft_begin(&draft));
    folder_add_draft("report.md", &draft);
    print(subject, AS_HTML, draft_begin(&draft));
    folder_add_draft("report.html", &draft);
    figures_forget();
}

void warn_of_missing_plots(const GError *error) {
    print_sentence(AS_TEXT, stderr,
                   "Plots are missing (on Debian or Ubuntu, install gnuplot-nox): %s",
                   error->message);
}

void note_missing_plots(Run *run, const GError *error) {
    warn_of_missing_plots(error);
    json_array_append_new(json_object_get(run->facts, "warnings"), json_string(PLOTS_ARE_MISSING));
}

static void print_run(const void *run, Style style, FILE *out) {
    print_report(run, style, true, out);
}

void store_report(Run *run) {
    g_autoptr(GError) error = NULL;
    if (!add_plots(run, &error))
        note_missing_plots(run, error);
    store_documents(print_run, run);
}

void store_run(Run *run, const Table *samples) {
    store_tables(run, samples);
    store_report(run);
}
