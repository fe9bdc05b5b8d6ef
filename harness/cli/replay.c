#include "cli/replay.h"

#include "sources/user.h"

#include <errno.h>

static void append_quoted(GString *command, const char *option, const char *value) {
    if (!value)
        return;
    g_autofree char *quoted = g_shell_quote(value);
    const bool plain = g_regex_match_simple("^[-A-Za-z0-9_./:=+,]+\\z", value, G_REGEX_RAW, 0);
    g_string_append_printf(command, "%s%s", option, plain ? value : quoted);
}

static void append_unless(GString *command, const char *option, int64_t value, int64_t usual) {
    if (value != usual)
        g_string_append_printf(command, " %s %" G_GINT64_FORMAT, option, value);
}

static void append_source(GString *command, const Options *options, const Kernel *kernel) {
    g_autofree char *head = g_strdup_printf("%s/%s=", kernel->format->name, pb_op_name(kernel->op));
    g_autofree char *tail = g_strconcat(":", kernel->variant, "(\\+\\w+)?\\z", NULL);
    for (char **spec = options->kernels; spec && *spec; spec++)
        if (g_ascii_strncasecmp(*spec, head, strlen(head)) == 0 &&
            g_regex_match_simple(tail, *spec, G_REGEX_RAW, 0))
            append_quoted(command, " --kernel ", *spec);
}

static GString *name_program(bool compiles) {
    static const char *const variables[] = {"CC", "CFLAGS", "CXX", "CXXFLAGS"};
    GString *command = g_string_new(NULL);
    for (size_t i = 0; compiles && i < G_N_ELEMENTS(variables); i++) {
        g_autofree char *name = g_strconcat(command->len ? " " : "", variables[i], "=", NULL);
        append_quoted(command, name, g_getenv(variables[i]));
    }
    append_quoted(command, command->len ? " " : "", program_invocation_name);
    return command;
}

// Between two builds the command is the gate again, on these kernels alone.
static GString *begin_command(const Session *session, const char *verb, const Kernel *kernel,
                              const Kernel *witness) {
    const Options *options = session->options;
    GString *command =
        name_program(kernel_is_users(kernel) || (witness && kernel_is_users(witness)));
    append_quoted(command, " ", session->library ? "compare" : verb);
    for (int side = 0; session->library && side < 2; side++)
        append_quoted(command, " ", options->arguments[side]);
    append_quoted(command, " ", kernel->name);
    append_quoted(command, " ", witness ? witness->name : NULL);
    g_string_append_printf(command, " --seed %" G_GUINT64_FORMAT, options->seed);
    append_source(command, options, kernel);
    if (witness)
        append_source(command, options, witness);
    append_quoted(command, " --ggml ", options->ggml); // a format or a header may come from it
    return command;
}

char *replay_verification(const Session *session, const Kernel *kernel, const Kernel *witness) {
    GString *command = begin_command(session, "verify", kernel, witness);
    append_quoted(command, " --model ", session->options->model);
    return g_string_free(command, false);
}

// A model's own shapes come with the model. The gate's come with its options.
static void append_shape(GString *command, const Session *session, const Size *size) {
    const Options *options = session->options;
    const bool is_implied = session->library || (size->tensor && size->rows);
    const bool on_gpu = g_str_has_prefix(size->label, "gpu-");
    append_quoted(command, " --model ", size->tensor ? options->model : NULL);
    append_quoted(command, " --size ",
                  is_implied   ? options->sizes
                  : size->rows ? NULL
                               : size->label + (on_gpu ? strlen("gpu-") : 0));
    append_unless(command, "--rows", is_implied ? options->rows : size->rows, 0);
    append_unless(command, "--row",
                  size->rows && !is_implied ? size->row_weights : options->row_weights,
                  DEFAULT_ROW_WEIGHTS);
    append_unless(command, "--columns", size->columns, 0);
    append_unless(command, "--threads", options->threads, 1);
    append_unless(command, "--offset", options->offset, 0);
}

// A prediction takes no pattern, and its shapes come with the model and the batches.
static void append_model(GString *command, const Options *options) {
    append_quoted(command, " --model ", options->model);
    for (char **spec = options->kernels; spec && *spec; spec++)
        append_quoted(command, " --kernel ", *spec);
    for (char **isa = options->without; isa && *isa; isa++)
        append_quoted(command, " --without ", *isa);
    append_quoted(command, " --ggml ", options->ggml);
    for (const int64_t *columns = options->columns; columns && *columns; columns++)
        append_unless(command, "--columns", *columns, 0);
    append_unless(command, "--seed", (int64_t)options->seed, 1);
    append_unless(command, "--threads", options->threads, 1);
    append_unless(command, "--offset", options->offset, 0);
}

char *replay_timing(const Session *session, const Culprit *culprit) {
    const bool predicts = culprit->size.tensor && culprit->size.walked_bytes > 0;
    GString *command = predicts ? name_program(kernel_is_users(culprit->kernel))
                                : begin_command(session, "run", culprit->kernel, NULL);
    if (predicts)
        append_model(g_string_append(command, " run"), session->options);
    else
        append_shape(command, session, &culprit->size);
    if (session->options->seconds > 0)
        g_string_append_printf(command, " --seconds %g", session->options->seconds);
    return g_string_free(command, false);
}
