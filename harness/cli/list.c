#include "cli/session.h"
#include "sources/user.h"

#include <library/preference.h>

static bool is_preferred(const Catalog *catalog, const Kernel *kernel, bool may_repack) {
    const pb_kernel *preferred =
        pb_preferred(kernel->format, kernel->op, catalog->features, may_repack);
    return preferred && strcmp(preferred->variant, kernel->variant) == 0 &&
           !kernel_is_users(kernel);
}

static const char *preference(const Catalog *catalog, const Kernel *kernel) {
    return is_preferred(catalog, kernel, false)  ? "yes"
           : is_preferred(catalog, kernel, true) ? "with a repack"
                                                 : NULL;
}

static int list_command(const Options *options) {
    g_autoptr(Session) session = session_new(options);
    g_autoptr(GPtrArray) matched = session_match(session, options->arguments, true);
    g_autoptr(Table) table = table_new("kernel,runs,reason,preferred");
    for (guint i = 0; i < matched->len; i++) {
        const Kernel *kernel = matched->pdata[i];
        g_autofree char *obstacle = catalog_obstacle(session->catalog, kernel);
        table_text(table, kernel->name);
        table_text(table, obstacle ? "no" : "yes");
        table_text(table, obstacle                     ? obstacle
                          : kernel->format->on_request ? "timed only when a pattern selects it"
                                                       : NULL);
        table_text(table, obstacle ? NULL : preference(session->catalog, kernel));
    }
    table_print(table, options->style, stdout);
    const Gpu *gpu = session->catalog->gpu;
    if (!gpu->device && !*options->arguments)
        catalog_warn(session->catalog, "There are no CUDA kernels: %s.", gpu->problem);
    session_print_warnings(session);
    return 0;
}

COMMAND(.order = 3, .name = "list", .arguments = "[PATTERN...]",
        .summary = "Show the kernels, whether each runs here, and which the library prefers",
        .examples = "Examples:\n"
                    "  packbench list tq1_0\n"
                    "  packbench list '*/dot/avx512*' -o csv",
        .options = KERNEL_OPTIONS, .run = list_command);
