#include "runs/export.h"
#include "cli/command.h"
#include "platform/fail.h"
#include "runs/read.h"
#include "runs/read_samples.h"

static int export_command(const Options *options) {
    if (g_strv_length(options->arguments) != 1)
        fail("name one run folder to export. See 'packbench export --help'");
    if (options->style == AS_CSV || options->style == AS_MARKDOWN)
        fail("export prints only JSON: the run folder has summary.csv and report.md");
    g_autoptr(Run) run = run_read(*options->arguments);
    g_autoptr(GArray) samples = read_samples(*options->arguments, run);
    json_auto_t *exported = export_google_benchmark(run, samples);
    print_json(exported, stdout);
    return 0;
}

COMMAND(.order = 8, .name = "export", .arguments = "RUN",
        .summary = "Print a stored run as Google Benchmark's JSON",
        .examples = "Each process of the run is one repetition of FORMAT/OP/VARIANT/SIZE.\n\n"
                    "Example:\n"
                    "  packbench export results/my-run >old.json",
        .run = export_command);
