#include "report/store.h"

#include "report/plots.h"
#include "report/text.h"
#include "runs/folder.h"

void store_tables(const Run *run, const Table *samples) {
    g_autoptr(Table) summary = run_summary(run);
    folder_add_table("summary.csv", summary);
    folder_add_table("samples.csv", samples);
}

void note_missing_plots(Run *run, const GError *error) {
    fprintf(stderr, "Plots are missing (on Debian or Ubuntu, install gnuplot-nox): %s\n",
            error->message);
    json_array_append_new(json_object_get(run->facts, "warnings"),
                          json_string("Plots are missing: gnuplot could not draw them."));
}

void store_run(Run *run, const Table *samples) {
    store_tables(run, samples);
    g_autoptr(GError) error = NULL;
    if (!add_plots(run, &error))
        note_missing_plots(run, error);
    Draft report;
    print_report(run, AS_MARKDOWN, draft_begin(&report));
    folder_add_draft("report.md", &report);
}
