#include "claims/store.h"

#include "claims/document.h"
#include "claims/matchups.h"
#include "report/store.h"
#include "report/text.h"
#include "runs/folder.h"

// Returns the names of the files.
static GPtrArray *add_exhibits(const GArray *results, Run *run) {
    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *machine = describe_machine(run);
    g_autoptr(GError) error = NULL;
    for (guint i = 0; i < results->len; i++) {
        const Result *result = &g_array_index(results, Result, i);
        const Finding *finding = &result->finding;
        g_autofree char *plot = g_strconcat(result->claim->id, ".svg", NULL);
        g_autofree char *text = g_strconcat(result->claim->id, ".txt", NULL);
        if (finding->matchups->len && !error && plot_matchups(finding, machine, plot, &error))
            g_ptr_array_add(files, g_steal_pointer(&plot));
        if (finding->listings) {
            folder_add(text, finding->listings, strlen(finding->listings));
            g_ptr_array_add(files, g_steal_pointer(&text));
        }
    }
    if (error)
        note_missing_plots(run, error);
    return files;
}

typedef struct {
    const GArray *results;
    const Run *run;
    const GPtrArray *files;
} Dossier;

static void print_dossier(const void *subject, Style style, FILE *out) {
    const Dossier *dossier = subject;
    print_results(dossier->results, dossier->run, style, dossier->files, out);
}

void store_results(const GArray *results, Run *run, const Table *samples) {
    g_autoptr(Table) verdicts = results_table(results);
    folder_add_table("claims.csv", verdicts);
    if (run->rows->len)
        store_tables(run, samples);
    g_autoptr(GPtrArray) files = add_exhibits(results, run);
    store_documents(print_dossier, &(Dossier){results, run, files});
}
