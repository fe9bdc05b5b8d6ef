#include "cli/compare_builds.h"
#include "cli/compare_ggmls.h"
#include "measure/group.h"
#include "platform/fail.h"
#include "report/comparison.h"
#include "runs/drift.h"
#include "runs/read.h"
#include "sources/isolated.h"
#include "sources/pattern.h"

#include <errno.h>
#include <sys/stat.h>

#define KINDS "two builds of ggml, two builds of libpackbench.so, or two run folders"

static bool is_folder(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        fail("cannot read '%s': %s", path, g_strerror(errno));
    if (!S_ISDIR(status.st_mode) && !S_ISREG(status.st_mode))
        fail("'%s' is neither a folder nor a library", path);
    return S_ISDIR(status.st_mode);
}

static bool is_run(const char *path) {
    g_autofree char *facts = g_build_filename(path, "run.json", NULL),
                    *summary = g_build_filename(path, "summary.csv", NULL);
    return g_file_test(facts, G_FILE_TEST_EXISTS) || g_file_test(summary, G_FILE_TEST_EXISTS);
}

// The common change still comes from all the kernels.
static void keep_selected(Comparison *comparison, const Run *old, const Run *new,
                          char *const *patterns) {
    g_autofree bool *selected = g_new0(bool, comparison->changes->len + 1);
    for (; *patterns; patterns++) {
        bool used = false;
        for (guint i = 0; i < comparison->changes->len; i++) {
            const char *kernel = g_array_index(comparison->changes, Change, i).kernel;
            const Row *row = find_row(run_rows(old), kernel) ?: find_row(run_rows(new), kernel);
            if (pattern_selects(*patterns, kernel, row ? row->family : ""))
                used = selected[i] = true;
        }
        if (!used)
            fail("no kernel of either run matches '%s'", *patterns);
    }
    for (guint i = comparison->changes->len; i-- > 0;)
        if (!selected[i])
            g_array_remove_index(comparison->changes, i);
}

static Comparison *compare_folders(const Options *options, const char *old_path,
                                   const char *new_path, char *const *patterns) {
    if (options->sizes || options->rows || options->row_weights != DEFAULT_ROW_WEIGHTS ||
        options->offset || options->threads > 1 || options->without || options->seconds > 0 ||
        options->cpu >= 0 || options->seed != 1)
        fail("stored runs are not timed again, so options that say how to time do not apply to "
             "them");
    g_autoptr(Run) old = run_read(old_path), new = run_read(new_path);
    g_autofree char *difference = runs_differ(old, new);
    if (difference) {
        Comparison *refusal = comparison_new(options->threshold);
        refusal->doubt = g_strdup_printf(
            "These runs cannot be compared: %s. 'packbench report OLD NEW' sets them side by side.",
            difference);
        return refusal;
    }
    Comparison *comparison = compare_runs(old, new, options->threshold);
    if (*patterns && comparison->changes->len)
        keep_selected(comparison, old, new, patterns);
    return comparison;
}

typedef Comparison *Comparer(const Options *, const char *old, const char *new, char *const *);

static Comparer *comparer_of(const char *old, const char *new) {
    const bool folders[] = {is_folder(old), is_folder(new)};
    const bool any_ggml =
        (!folders[0] && is_ggml_library(old)) || (!folders[1] && is_ggml_library(new));
    if (folders[0] != folders[1] && !any_ggml)
        fail("'%s' is a folder and '%s' is not: give " KINDS, folders[0] ? old : new,
             folders[0] ? new : old);
    return any_ggml                     ? compare_ggmls
           : !folders[0]                ? compare_builds
           : is_run(old) || is_run(new) ? compare_folders
                                        : compare_ggmls;
}

static int compare_command(const Options *options) {
    char **arguments = options->arguments;
    if (!arguments[0] || !arguments[1])
        fail("compare takes " KINDS ". See 'packbench compare --help'");
    g_autoptr(Comparison) comparison =
        comparer_of(arguments[0], arguments[1])(options, arguments[0], arguments[1], arguments + 2);
    print_comparison(comparison, options->style, stdout);
    return comparison_status(comparison);
}

COMMAND(.order = 5, .name = "compare", .arguments = "OLD NEW [PATTERN...]",
        .summary = "Find what got slower between two builds, or two stored runs",
        .examples = "OLD and NEW are two builds of ggml or llama.cpp (folders or libraries),\n"
                    "two builds of libpackbench.so, or two run folders.\n"
                    "The status is 1 if a kernel is wrong, 3 if one got slower or vanished,\n"
                    "and 4 if it cannot tell.\n\n"
                    "Examples:\n"
                    "  packbench compare before llama.cpp/build -o md\n"
                    "  packbench compare base/libpackbench.so build/libpackbench.so\n"
                    "  packbench compare old.so new.so tq1_0 --threshold 5 -o md\n"
                    "  packbench compare results/monday results/friday",
        .options = COMPARE_OPTIONS | SEED_OPTION | CPU_OPTION | EFFORT_OPTIONS,
        .run = compare_command);
