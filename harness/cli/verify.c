#include "cli/session.h"
#include "platform/fail.h"
#include "sources/selection.h"

static int verify_command(const Options *options) {
    g_autoptr(Session) session = session_new(options);
    g_autoptr(GPtrArray) matched = session_match(session, options->arguments, true);
    session_choose(session, matched);
    const Kernel *outside = first_outside_model(session->kernels, session->tensors, false);
    if (outside)
        catalog_warn(session->catalog,
                     "Kernels whose format the model lacks, such as %s, are verified without it.",
                     outside->name);
    if (options->model && !options->full && session->kernels->len > 1)
        catalog_warn(session->catalog,
                     "Built-in kernels of one format and op divide each tensor among them. --full "
                     "gives each of them every weight.");
    g_autoptr(Table) table = session_verify(session, session->tensors);
    table_print(table, options->style, stdout);
    fflush(stdout);
    session_print_warnings(session);
    fprintf(options->style == AS_TEXT ? stdout : stderr, "%u ok, %u wrong, %u skipped\n",
            session->kernels->len, session->wrong->len,
            matched->len - session->kernels->len - session->wrong->len);
    return session->wrong->len ? EXIT_WRONG_KERNEL : 0;
}

COMMAND(.order = 2, .name = "verify", .arguments = "[PATTERN...]",
        .summary = "Check kernels against the references and each other",
        .examples = "Examples:\n"
                    "  packbench verify\n"
                    "  packbench verify --kernel tq1_0/dot=mine.c:my_dot\n"
                    "  packbench verify '*/avx2_*' --model model.gguf",
        .options = KERNEL_OPTIONS | MODEL_OPTION | SEED_OPTION | FULL_OPTION,
        .run = verify_command);
