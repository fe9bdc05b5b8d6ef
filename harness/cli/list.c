#include "cli/session.h"

static int list_command(const Options *options) {
    g_autoptr(Session) session = session_new(options);
    g_autoptr(GPtrArray) matched = session_match(session, options->arguments, true);
    g_autoptr(Table) table = table_new("kernel,runs,reason");
    for (guint i = 0; i < matched->len; i++) {
        const Kernel *kernel = matched->pdata[i];
        g_autofree char *obstacle = catalog_obstacle(session->catalog, kernel);
        table_text(table, kernel->name);
        table_text(table, obstacle ? "no" : "yes");
        table_text(table, obstacle                     ? obstacle
                          : kernel->format->on_request ? "timed only when a pattern selects it"
                                                       : NULL);
    }
    table_print(table, options->style, stdout);
    const Gpu *gpu = session->catalog->gpu;
    if (!gpu->device && !*options->arguments)
        session_warn(session, "There are no CUDA kernels: %s.", gpu->problem);
    session_print_warnings(session);
    return 0;
}

COMMAND(.order = 3, .name = "list", .arguments = "[PATTERN...]",
        .summary = "Show the kernels, and whether each runs here",
        .examples = "Examples:\n"
                    "  packbench list tq1_0\n"
                    "  packbench list '*/dot/avx512*' -o csv",
        .options = KERNEL_OPTIONS, .run = list_command);
