#include "cli/session.h"

#include "cli/progress.h"
#include "cli/replay.h"
#include "disassembly/scalar.h"
#include "measure/measure.h"
#include "measure/plan.h"
#include "platform/fail.h"
#include "report/text.h"
#include "runs/facts.h"
#include "sources/ggml.h"
#include "sources/user.h"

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
    g_free(session->too_busy);
    g_array_unref(session->cpus);
    g_clear_pointer(&session->conditions.counters, counters_free);
    g_free(session);
}

static bool rivals_a_users(const Catalog *catalog, const Kernel *kernel) {
    for (guint i = 0; i < catalog->kernels->len; i++)
        if (kernel_is_users(catalog->kernels->pdata[i]) &&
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
        const bool wanted = *patterns
                                ? kernel_is_users(kernel) || g_ptr_array_find(named, kernel, NULL)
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
        session_warn(session,
                     "Skipped %u kernel%s that this CPU lacks the features for, or that "
                     "--without masks (%s). 'packbench list' gives each one's reason.",
                     on_cpu, on_cpu == 1 ? "" : "s", isas->str);
    g_autofree char *obstacle = on_gpu ? catalog_gpu_obstacle(session->catalog) : NULL;
    if (obstacle)
        session_warn(session, "Skipped %u CUDA kernel%s: %s.", on_gpu, on_gpu == 1 ? "" : "s",
                     obstacle);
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

const Kernel *session_outside_model(const Session *session, bool users_only) {
    for (guint i = 0; session->model && i < session->kernels->len; i++) {
        const Kernel *kernel = session->kernels->pdata[i];
        if (!is_in_model(session->tensors, kernel) && (!users_only || kernel_is_users(kernel)))
            return kernel;
    }
    return NULL;
}

// Frees `replay`.
static void drop_wrong(Session *session, const Kernel *kernel, const char *report, char *replay) {
    fprintf(stderr, "\nWRONG %s%s\n", kernel->name, session->whose);
    g_auto(GStrv) lines = g_strsplit(report, "\n", 0);
    for (char **line = lines; *line && **line; line++)
        fprintf(stderr, "  %s\n", *line);
    fprintf(stderr, "  replay: %s\n\n", replay);
    g_free(replay);
    g_ptr_array_add(session->wrong, (void *)(uintptr_t)kernel);
    g_ptr_array_remove(session->kernels, (void *)(uintptr_t)kernel);
}

void session_drop_culprit(Session *session, const Culprit *culprit) {
    g_autofree char *report = g_strdup_printf("%s\nsize: %s", culprit->report, culprit->size.label);
    drop_wrong(session, culprit->kernel, report, replay_timing(session, culprit));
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
            drop_wrong(session, chosen->pdata[i], verdict->report,
                       replay_verification(session, &kernels[i], verdict->witness));
        if (deviation)
            session_warn(session, "Known deviation: %s %s.", kernels[i].name, deviation);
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

// The peers are ggml's kernels, and a user's that is the baseline.
static void mark_scalar_peers(const Session *session) {
    g_autoptr(GError) error = NULL;
    for (guint i = 0; i < session->kernels->len && !error; i++) {
        Kernel *kernel = session->kernels->pdata[i];
        if (strcmp(kernel->isa, GGML_VARIANT) == 0 ||
            (kernel_is_users(kernel) && kernel_answers_to(kernel, session->options->baseline)))
            kernel->is_scalar_peer =
                kernel->is_scalar_peer || runs_scalar_loop(kernel, &session->conditions, &error);
    }
    if (!error)
        return;
    g_autofree char *doubt =
        g_strdup_printf("Cannot tell which outside kernels are scalar loops: %s.", error->message);
    session_warn(session, "%s", doubt);
    print_paragraph(doubt, AS_TEXT, stderr);
}

static void note_lost_baselines(const Session *session, const GPtrArray *groups) {
    g_autoptr(GPtrArray) chosen = g_ptr_array_copy(session->kernels, NULL, NULL);
    g_ptr_array_extend(chosen, session->wrong, NULL, NULL);
    for (guint i = 0; i < groups->len; i++) {
        Group *group = groups->pdata[i];
        const Kernel *meant = choose_baseline(chosen, group->like, session->options->baseline);
        if (!g_ptr_array_find(session->wrong, meant, NULL))
            continue;
        g_autofree char *caveat = g_strdup_printf("%s is wrong, so speedups are over %s instead.",
                                                  meant->name, group_baseline(group)->name);
        group->caveat = g_intern_string(caveat);
    }
}

static void drop_untimed(Session *session, GPtrArray *groups) {
    const guint planned = groups->len;
    g_autofree char *example = NULL;
    for (guint i = planned; i-- > 0;) {
        const Group *group = groups->pdata[i];
        if (group->samples->len)
            continue;
        g_free(example);
        example = g_strdup_printf("%s %s at size %s", ranked_family(group->like),
                                  pb_op_name(group->like->op), group->size.label);
        g_ptr_array_remove_index(groups, i);
    }
    if (!example)
        return;
    session->too_busy = g_strdup_printf(
        "Cannot tell for %u of %u groups, such as %s: the threads kept losing their CPUs, so there "
        "are no figures. Stop other work, or try another --cpu or fewer --threads.",
        planned - groups->len, planned, example);
    session_warn(session, "%s", session->too_busy);
}

GPtrArray *session_time(Session *session, Planner planner) {
    mark_scalar_peers(session);
    for (;;) {
        g_autoptr(GPtrArray) groups = planner.plan(session, planner.context);
        if (groups->len == 0)
            return g_steal_pointer(&groups);
        progress_begin("Timing %u group%s on CPU %d", groups->len, groups->len == 1 ? "" : "s",
                       session->conditions.cpus[0]);
        g_autofree Culprit *culprit = measure(groups, &session->conditions, progress_update);
        if (!culprit) {
            drop_untimed(session, groups);
            note_lost_baselines(session, groups);
            return g_steal_pointer(&groups);
        }
        session_drop_culprit(session, culprit);
    }
}

int session_conclude(const Session *session) {
    for (guint i = 0; i < session->wrong->len; i++)
        fprintf(stderr, "WRONG, and so not ranked: %s\n",
                ((const Kernel *)session->wrong->pdata[i])->name);
    if (session->too_busy)
        print_paragraph(session->too_busy, AS_TEXT, stderr);
    return session->wrong->len ? EXIT_WRONG_KERNEL : session->too_busy ? EXIT_CANNOT_TELL : 0;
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

void session_warn(const Session *session, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(session->catalog->warnings, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void session_print_warnings(const Session *session) {
    for (guint i = 0; i < session->catalog->warnings->len; i++)
        print_paragraph(session->catalog->warnings->pdata[i], AS_TEXT, stderr);
}
