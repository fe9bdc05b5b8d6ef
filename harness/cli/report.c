#include "cli/command.h"
#include "platform/fail.h"
#include "report/overview.h"
#include "report/prediction_text.h"
#include "report/run_report.h"
#include "report/store.h"
#include "runs/folder.h"

static void report_one(Run *run, const char *path, const Options *options) {
    const bool predicts = run->prediction && !options->full;
    folder_begin(path);
    if (predicts)
        store_documents(print_prediction, run);
    else
        store_report(run);
    folder_commit(NULL);
    if (predicts)
        print_prediction(run, options->style, stdout);
    else
        print_report(run, options->style, options->full, stdout);
}

static void report_many(const Archive *archive, const char *path, const Options *options) {
    g_autoptr(Overview) overview = overview_new(archive, options->threshold);
    folder_begin(path);
    store_overview(overview);
    folder_commit(NULL);
    print_overview(overview, options->style, stdout);
}

static int report_command(const Options *options) {
    if (!*options->arguments)
        fail("name at least one run folder. See 'packbench report --help'");
    g_autoptr(Archive) archive = archive_read(options->arguments);
    g_autofree char *path = folder_choose(options->dir, "report");
    if (archive->runs == 1)
        report_one(latest_run(archive->computers->pdata[0])->run, path, options);
    else
        report_many(archive, path, options);
    fflush(stdout);
    fprintf(stderr, "The report is %s/report.html\n", path);
    return 0;
}

COMMAND(.order = 6, .name = "report", .arguments = "RUN...",
        .summary = "Report on stored runs: one, several machines, or a history",
        .examples = "Runs from several machines give a table of techniques by machine. Runs from\n"
                    "one machine give each kernel's history, with the changes marked.\n\n"
                    "Examples:\n"
                    "  packbench report results/*\n"
                    "  packbench report results/my-run --full\n"
                    "  packbench report zen3-run graviton-run --dir machines -o md",
        .options = DIR_OPTION | FULL_OPTION, .run = report_command);
