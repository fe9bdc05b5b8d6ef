#include "cli/session.h"

#include "cli/progress.h"
#include "measure/measure.h"
#include "measure/plan.h"
#include "platform/fail.h"
#include "report/text.h"
#include "runs/facts.h"
#include "sources/ggml.h"
#include "sources/user.h"

#include <errno.h>

static void open_model(Session *session, const char *path) {
    session->model = model_open(path);
    model_take_tensors(session->model, MAX_ROW_WEIGHTS, session->tensors,
                       session->catalog->warnings);
    json_object_set_new(session->catalog->sources, "model",
                        json_pack("{s:s}", "file", session->model->name));
}

Session *session_of_build(const Options *options, const pb_catalog *build, const char *library) {
    Session *session = g_new(Session, 1);
    *session = (Session){.options = options,
                         .library = library,
                         .whose = "",
                         .cpus = machine_cpus(options->cpu),
                         .catalog = catalog_new(build, options->without),
                         .tensors = g_array_new(false, false, sizeof(Tensor)),
                         .kernels = g_ptr_array_new(),
                         .wrong = g_ptr_array_new()};
    session->conditions = (Conditions){.seed = options->seed,
                                       .cpus = (const int *)(void *)session->cpus->data,
                                       .threads = options->threads,
                                       .row_weights = options->row_weights,
                                       .offset = options->offset,
                                       .features = session->catalog->features};
    session->conditions.caches = machine_caches(session->conditions.cpus[0]);
    return session;
}

Session *session_new(const Options *options) {
    Session *session = session_of_build(options, pb_get_catalog(), NULL);
    catalog_add_gpu(session->catalog);
    session->conditions.gpu = &session->catalog->gpu->info;
    if (options->model)
        open_model(session, options->model);
    if (options->ggml)
        catalog_add_ggml(session->catalog, options->ggml);
    for (char **spec = options->kernels; spec && *spec; spec++)
        catalog_add_user_kernel(session->catalog, *spec);
    return session;
}

void session_free(Session *session) {
    catalog_free(session->catalog);
    g_array_unref(session->tensors);
    g_clear_pointer(&session->model, model_free);
    g_ptr_array_unref(session->kernels);
    g_ptr_array_unref(session->wrong);
    g_array_unref(session->cpus);
    g_clear_pointer(&session->conditions.counters, counters_free);
    g_free(session);
}

static bool is_users(const Kernel *kernel) {
    return strcmp(kernel->isa, USER_ISA) == 0;
}

static bool rivals_a_users(const Catalog *catalog, const Kernel *kernel) {
    for (guint i = 0; i < catalog->kernels->len; i++)
        if (is_users(catalog->kernels->pdata[i]) &&
            kernels_share_work(catalog->kernels->pdata[i], kernel))
            return true;
    return false;
}

static bool is_in_model(const GArray *tensors, const Kernel *kernel) {
    for (guint i = 0; i < tensors->len; i++)
        if (strcmp(g_array_index(tensors, Tensor, i).format->family, kernel->format->family) == 0)
            return true;
    return false;
}

GPtrArray *session_match(const Session *session, char *const *patterns, bool everything) {
    const Catalog *catalog = session->catalog;
    g_autoptr(GPtrArray) named = catalog_match(catalog, patterns);
    GPtrArray *matched = g_ptr_array_new();
    for (guint i = 0; i < catalog->kernels->len; i++) {
        Kernel *kernel = catalog->kernels->pdata[i];
        const bool wanted = *patterns ? is_users(kernel) || g_ptr_array_find(named, kernel, NULL)
                            : session->options->kernels ? rivals_a_users(catalog, kernel)
                            : session->tensors->len     ? is_in_model(session->tensors, kernel)
                                                        : everything || !kernel->format->on_request;
        if (wanted)
            g_ptr_array_add(matched, kernel);
    }
    return matched;
}

static bool can_run(const Session *session, const Kernel *kernel) {
    g_autofree char *obstacle = catalog_obstacle(session->catalog, kernel);
    return !obstacle;
}

void session_choose(Session *session, const GPtrArray *matched) {
    g_autoptr(GString) isas = g_string_new(NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    guint on_gpu = 0;
    for (guint i = 0; i < matched->len; i++) {
        Kernel *kernel = matched->pdata[i];
        if (can_run(session, kernel))
            g_ptr_array_add(session->kernels, kernel);
        else if (kernel->device)
            on_gpu++;
        else if (g_hash_table_add(seen, kernel->isa))
            g_string_append_printf(isas, "%s%s", isas->len ? ", " : "", kernel->isa);
    }
    if (session->kernels->len == 0) {
        const Kernel *first = matched->pdata[0];
        g_autofree char *reason = catalog_obstacle(session->catalog, first);
        fail("none of the selected kernels can run here. For %s, %s", first->name, reason);
    }
    const guint on_cpu = matched->len - session->kernels->len - on_gpu;
    if (on_cpu)
        g_ptr_array_add(
            session->catalog->warnings,
            g_strdup_printf("Skipped %u kernel%s that this CPU lacks the features for, or that "
                            "--without masks (%s). 'packbench list' gives each one's reason.",
                            on_cpu, on_cpu == 1 ? "" : "s", isas->str));
    g_autofree char *obstacle = on_gpu ? catalog_gpu_obstacle(session->catalog) : NULL;
    if (obstacle)
        g_ptr_array_add(session->catalog->warnings,
                        g_strdup_printf("Skipped %u CUDA kernel%s: %s.", on_gpu,
                                        on_gpu == 1 ? "" : "s", obstacle));
}

static gboolean shares_work(const void *a, const void *b) {
    return kernels_share_work(a, b);
}

void session_add_baselines(Session *session) {
    const char *wanted = session->options->baseline;
    g_autoptr(GPtrArray) runnable = g_ptr_array_new(), baselines = g_ptr_array_new();
    for (guint i = 0; i < session->catalog->kernels->len; i++) {
        Kernel *kernel = session->catalog->kernels->pdata[i];
        // Rivals only: to ask whether a CUDA kernel can run is to start CUDA.
        if (g_ptr_array_find_with_equal_func(session->kernels, kernel, shares_work, NULL) &&
            can_run(session, kernel))
            g_ptr_array_add(runnable, kernel);
    }
    bool found = !wanted;
    for (guint i = 0; i < session->kernels->len; i++) {
        const Kernel *baseline = choose_baseline(runnable, session->kernels->pdata[i], wanted);
        found |= kernel_answers_to(baseline, wanted);
        g_ptr_array_add(baselines, (void *)(uintptr_t)baseline);
    }
    if (!found)
        fail("--baseline %s: no selected group has such a variant that runs here. 'packbench list' "
             "shows them",
             wanted);
    for (guint i = runnable->len; i-- > 0;)
        if (!g_ptr_array_find(session->kernels, runnable->pdata[i], NULL) &&
            !g_ptr_array_find(baselines, runnable->pdata[i], NULL))
            g_ptr_array_remove_index(runnable, i);
    g_ptr_array_unref(session->kernels);
    session->kernels = g_steal_pointer(&runnable);
}

static void append_quoted(GString *command, const char *option, const char *value) {
    if (!value)
        return;
    g_autofree char *quoted = g_shell_quote(value);
    const bool plain = g_regex_match_simple("^[-A-Za-z0-9_./:=+]+\\z", value, G_REGEX_RAW, 0);
    g_string_append_printf(command, "%s%s", option, plain ? value : quoted);
}

static char *replay_command(const Session *session, const Kernel *kernel) {
    const Options *options = session->options;
    GString *command = g_string_new(NULL);
    if (is_users(kernel)) {
        append_quoted(command, "CC=", g_getenv("CC"));
        append_quoted(command, command->len ? " CFLAGS=" : "CFLAGS=", g_getenv("CFLAGS"));
    }
    append_quoted(command, command->len ? " " : "", program_invocation_name);
    g_string_append(command, session->library ? " compare" : " verify");
    append_quoted(command, " ", session->library);
    append_quoted(command, " ", session->library);
    g_string_append_printf(command, " %s --seed %" G_GUINT64_FORMAT, kernel->name, options->seed);
    g_autofree char *head = g_strdup_printf("%s/%s=", kernel->format->name, pb_op_name(kernel->op));
    g_autofree char *tail = g_strconcat(":", kernel->variant, NULL);
    for (char **spec = options->kernels; spec && *spec; spec++)
        if (g_ascii_strncasecmp(*spec, head, strlen(head)) == 0 && g_str_has_suffix(*spec, tail))
            append_quoted(command, " --kernel ", *spec);
    if (strcmp(kernel->isa, GGML_VARIANT) == 0)
        append_quoted(command, " --ggml ", options->ggml);
    append_quoted(command, " --model ", options->model);
    return g_string_free(command, false);
}

static void drop_wrong(Session *session, const Kernel *kernel, const char *report) {
    fprintf(stderr, "\nWRONG %s%s\n", kernel->name, session->whose);
    g_auto(GStrv) lines = g_strsplit(report, "\n", 0);
    for (char **line = lines; *line && **line; line++)
        fprintf(stderr, "  %s\n", *line);
    g_autofree char *replay = replay_command(session, kernel);
    fprintf(stderr, "  replay: %s\n\n", replay);
    g_ptr_array_add(session->wrong, (void *)(uintptr_t)kernel);
    g_ptr_array_remove(session->kernels, (void *)(uintptr_t)kernel);
}

void session_drop_culprit(Session *session, const Kernel *kernel) {
    drop_wrong(session, kernel,
               "passed verification, then crashed or hung while it was being timed");
}

Table *session_verify(Session *session, const GArray *tensors) {
    g_autoptr(GPtrArray) chosen = g_ptr_array_copy(session->kernels, NULL, NULL);
    g_autofree Kernel *kernels = g_new(Kernel, chosen->len);
    g_autofree Verdict *verdicts = g_new(Verdict, chosen->len);
    for (guint i = 0; i < chosen->len; i++)
        kernels[i] = *(const Kernel *)chosen->pdata[i];
    progress_begin("Verifying %u kernel%s%s", chosen->len, chosen->len == 1 ? "" : "s",
                   session->whose);
    const VerifyOptions options = {session->options->seed,
                                   tensors ? (const Tensor *)(void *)tensors->data : NULL,
                                   tensors ? tensors->len : 0, progress_update};
    verify_kernels(kernels, (int)chosen->len, &options, verdicts);

    Table *table = table_new("kernel,status,>inputs,detail");
    for (guint i = 0; i < chosen->len; i++) {
        const Verdict *verdict = &verdicts[i];
        const char *deviation =
            verdict->passed && verdict->deviated ? kernels[i].deviation->text : NULL;
        table_text(table, kernels[i].name);
        table_text(table, !verdict->passed ? "wrong" : deviation ? "known deviation" : "ok");
        table_integer(table, verdict->trials);
        table_printf(table, "%.*s", (int)strcspn(deviation ? deviation : verdict->report, "\n"),
                     deviation ? deviation : verdict->report);
        if (!verdict->passed)
            drop_wrong(session, chosen->pdata[i], verdict->report);
        if (deviation)
            g_ptr_array_add(session->catalog->warnings,
                            g_strdup_printf("Known deviation: %s %s.", kernels[i].name, deviation));
    }
    return table;
}

void session_set_up_timing(Session *session) {
    const Options *options = session->options;
    Conditions *conditions = &session->conditions;
    if ((guint)options->threads > session->cpus->len)
        fail("--threads %d: this process may use only %u CPUs", options->threads,
             session->cpus->len);
    conditions->counters = counters_new(options->events, conditions->cpus[0]);
    conditions->seconds = options->seconds;
}

GPtrArray *session_prepare_timing(Session *session, Planner planner) {
    Conditions *conditions = &session->conditions;
    session_set_up_timing(session);
    GPtrArray *groups = planner.plan(session, planner.context);
    if (groups->len == 0)
        return groups;
    measure_check_memory(groups);
    if (conditions->seconds == 0)
        conditions->seconds = measure_default_seconds(groups->len);
    add_machine_warnings(session->catalog->warnings, conditions);
    return groups;
}

GPtrArray *session_time(Session *session, Planner planner) {
    for (;;) {
        GPtrArray *groups = planner.plan(session, planner.context);
        if (groups->len == 0)
            return groups;
        progress_begin("Timing %u group%s on CPU %d", groups->len, groups->len == 1 ? "" : "s",
                       session->conditions.cpus[0]);
        const Kernel *culprit = measure(groups, &session->conditions, progress_update);
        if (!culprit)
            return groups;
        session_drop_culprit(session, culprit);
        g_ptr_array_unref(groups);
    }
}

json_t *session_facts(const Session *session) {
    json_t *facts = gather_facts(session->catalog, &session->conditions), *wrong = json_array();
    for (guint i = 0; i < session->wrong->len; i++)
        json_array_append_new(wrong, json_string(((const Kernel *)session->wrong->pdata[i])->name));
    json_object_set_new(facts, "wrong_kernels", wrong);
    if (session->options->baseline)
        json_object_set_new(facts, "baseline", json_text(session->options->baseline));
    return facts;
}

void session_print_warnings(const Session *session) {
    for (guint i = 0; i < session->catalog->warnings->len; i++)
        print_paragraph(session->catalog->warnings->pdata[i], AS_TEXT, stderr);
}
