#include "cli/session.h"

#include "cli/progress.h"
#include "cli/replay.h"
#include "disassembly/scalar.h"
#include "measure/measure.h"
#include "measure/plan.h"
#include "ops/foreign.h"
#include "platform/fail.h"
#include "report/text.h"
#include "runs/facts.h"
#include "sources/ggml.h"
#include "sources/provenance.h"
#include "sources/selection.h"
#include "sources/user.h"

static void open_model(Session *session, const char *path) {
    session->model = model_open(path);
    json_object_set_new(session->catalog->sources, "model",
                        json_pack("{s:s}", "file", session->model->name));
}

// Returns its library.
static void *open_ggml(Catalog *catalog, const Options *options) {
    catalog_add_ggml(catalog, options->ggml, options->threads > 1);
    void *library = ggml_find_library(options->ggml, ggml_open_library);
    json_auto_t *identity = ggml_identity(ggml_files(library));
    json_object_update(json_object_get(catalog->sources, GGML_VARIANT), identity);
    return library;
}

Session *session_of_build(const Options *options, const pb_catalog *build, const char *library) {
    static const int64_t usual_columns[] = {1, 8, 512, 0};
    Session *session = g_new(Session, 1);
    *session = (Session){.options = options,
                         .library = library,
                         .whose = "",
                         .cpus = machine_cpus(options->cpu),
                         .catalog = catalog_new(build, options->without),
                         .tensors = g_array_new(false, false, sizeof(Tensor)),
                         .kernels = g_ptr_array_new(),
                         .wrong = g_ptr_array_new()};
    session->conditions =
        (Conditions){.seed = options->seed,
                     .cpus = (const int *)(void *)session->cpus->data,
                     .threads = options->threads,
                     .columns = options->columns ? options->columns : usual_columns,
                     .has_usual_columns = !options->columns,
                     .has_usual_sizes = !options->sizes && !options->rows && !options->model,
                     .row_weights = options->row_weights,
                     .offset = options->offset,
                     .features = session->catalog->features};
    session->conditions.caches = machine_caches(session->conditions.cpus[0]);
    return session;
}

Session *session_without_tensors(const Options *options) {
    Session *session = session_of_build(options, pb_get_catalog(), NULL);
    catalog_add_gpu(session->catalog);
    session->conditions.gpu = &session->catalog->gpu->info;
    void *ggml = options->ggml ? open_ggml(session->catalog, options) : NULL;
    if (options->model)
        open_model(session, options->model);
    for (char **spec = options->kernels; spec && *spec; spec++)
        catalog_add_user_kernel(session->catalog, *spec, ggml);
    return session;
}

Session *session_new(const Options *options) {
    Session *session = session_without_tensors(options);
    if (session->model)
        model_take_tensors(session->model, MAX_ROW_WEIGHTS, session->tensors,
                           session->catalog->warnings);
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

GPtrArray *session_match(const Session *session, char *const *patterns, bool everything) {
    return select_kernels(session->catalog, patterns, session->tensors, everything);
}

void session_choose(Session *session, const GPtrArray *matched) {
    g_ptr_array_extend_and_steal(session->kernels, select_runnable(session->catalog, matched));
}

void session_add_baselines(Session *session) {
    g_autoptr(GPtrArray) chosen = session->kernels;
    session->kernels = with_baselines(session->catalog, chosen, session->options->baseline);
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
    g_autofree char *report =
        g_strdup_printf("%s\nsize: %s", culprit->report, size_title(&culprit->size));
    drop_wrong(session, culprit->kernel, report, replay_timing(session, culprit));
}

static bool is_built_in(const Kernel *kernel) {
    return !kernel_is_users(kernel) && strcmp(kernel->isa, GGML_VARIANT) != 0;
}

static void note_borrowed_references(const Session *session) {
    g_autoptr(GString) names = g_string_new(NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < session->kernels->len; i++) {
        const Kernel *kernel = session->kernels->pdata[i];
        if (reference_is_borrowed(kernel) &&
            g_hash_table_add(seen, (void *)(uintptr_t)kernel->format))
            g_string_append_printf(names, "%s%s%s", names->len ? ", " : "", kernel->format->name,
                                   format_is_foreign(kernel->format) ? "" : "/quantize");
    }
    if (names->len)
        catalog_warn(session->catalog,
                     "The reference for %s is ggml's own, so a fault that a kernel shares with it "
                     "goes unseen.",
                     names->str);
}

Table *session_verify(Session *session, const GArray *tensors) {
    g_autoptr(GPtrArray) chosen = g_ptr_array_copy(session->kernels, NULL, NULL);
    g_autofree Kernel *kernels = g_new(Kernel, chosen->len);
    g_autofree Verdict *verdicts = g_new(Verdict, chosen->len);
    for (guint i = 0; i < chosen->len; i++)
        kernels[i] = *(const Kernel *)chosen->pdata[i];
    progress_begin("Verifying %u kernel%s%s", chosen->len, chosen->len == 1 ? "" : "s",
                   session->whose);
    const VerifyOptions options = {
        session->options->seed, tensors ? (const Tensor *)(void *)tensors->data : NULL,
        tensors ? tensors->len : 0, progress_update, session->options->full ? NULL : is_built_in};
    verify_kernels(kernels, (int)chosen->len, &options, verdicts);
    note_borrowed_references(session);

    Table *table = table_new("kernel,status,>inputs,detail");
    for (guint i = 0; i < chosen->len; i++) {
        const Verdict *verdict = &verdicts[i];
        const char *deviation =
            verdict->passed && verdict->deviated ? kernels[i].deviation->text : NULL;
        table_text(table, kernels[i].name);
        table_text(table, !verdict->passed ? "wrong" : deviation ? "known deviation" : "ok");
        table_integer(table, verdict->trials);
        const char *detail = deviation ? deviation
                             : verdict->passed && reference_is_borrowed(&kernels[i])
                                 ? "against ggml's own reference"
                                 : verdict->report;
        table_printf(table, "%.*s", (int)strcspn(detail, "\n"), detail);
        if (!verdict->passed)
            drop_wrong(session, chosen->pdata[i], verdict->report,
                       replay_verification(session, &kernels[i], verdict->witness));
        if (deviation)
            catalog_warn(session->catalog, "Known deviation: %s %s.", kernels[i].name, deviation);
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

static void mark_peers(const Session *session) {
    g_autoptr(GError) error = NULL;
    if (mark_scalar_peers(session->kernels, session->options->baseline, &session->conditions,
                          &error))
        return;
    g_autofree char *doubt =
        g_strdup_printf("Cannot tell which outside kernels are scalar loops: %s.", error->message);
    catalog_warn(session->catalog, "%s", doubt);
    print_paragraph(doubt, AS_TEXT, stderr);
}

GPtrArray *session_time(Session *session, Planner planner) {
    mark_peers(session);
    for (;;) {
        g_autoptr(GPtrArray) groups = planner.plan(session, planner.context);
        if (groups->len == 0)
            return g_steal_pointer(&groups);
        progress_begin("Timing %u group%s on CPU %d", groups->len, groups->len == 1 ? "" : "s",
                       session->conditions.cpus[0]);
        g_autofree Culprit *culprit = measure(groups, &session->conditions, progress_update);
        if (!culprit) {
            session->too_busy = measure_drop_untimed(groups);
            if (session->too_busy)
                catalog_warn(session->catalog, "%s", session->too_busy);
            note_lost_baselines(groups, session->kernels, session->wrong,
                                session->options->baseline);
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

void session_print_warnings(const Session *session) {
    for (guint i = 0; i < session->catalog->warnings->len; i++)
        print_paragraph(session->catalog->warnings->pdata[i], AS_TEXT, stderr);
}
