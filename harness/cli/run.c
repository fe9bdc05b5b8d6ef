#include "cli/predict.h"
#include "cli/session.h"
#include "measure/measure.h"
#include "measure/plan.h"
#include "platform/fail.h"
#include "report/run_report.h"
#include "report/store.h"
#include "runs/folder.h"
#include "runs/summarize.h"
#include "sources/ggml.h"
#include "sources/selection.h"

static GArray *choose_sizes(const Session *session) {
    const Options *options = session->options;
    GArray *sizes = options->rows ? sizes_of_shape(options->rows, options->row_weights)
                                  : sizes_parse(options->sizes, &session->conditions.caches);
    if (session->tensors->len == 0)
        return sizes;
    GArray *with_values =
        sizes_from_model(session->tensors, options->rows || options->sizes ? sizes : NULL);
    g_array_unref(sizes);
    return with_values;
}

// To verify every layer of a large model would take minutes, and say nothing of what is timed.
static GArray *timed_tensors(const Session *session, const GArray *sizes) {
    GArray *timed = g_array_new(false, false, sizeof(Tensor));
    for (guint t = 0; t < session->tensors->len; t++) {
        const Tensor *tensor = &g_array_index(session->tensors, Tensor, t);
        bool is_timed = false;
        for (guint s = 0; s < sizes->len; s++)
            is_timed |= g_array_index(sizes, Size, s).tensor == tensor;
        if (is_timed)
            g_array_append_vals(timed, tensor, 1);
    }
    return timed;
}

static GPtrArray *plan_sizes(const Session *session, const void *sizes) {
    return plan_groups(session->kernels, sizes, session->options->baseline, &session->conditions,
                       NULL);
}

// Only a size that the user asked for is worth refusing the whole run.
static void drop_sizes_beyond_memory(const Session *session, GArray *sizes) {
    const Options *options = session->options;
    while (!options->sizes && !options->rows && sizes->len > 1) {
        g_autoptr(GPtrArray) groups = plan_sizes(session, sizes);
        g_autofree char *problem = measure_memory_problem(groups);
        if (!problem)
            return;
        catalog_warn(session->catalog, "Left out the largest size: %s.", problem);
        g_array_set_size(sizes, sizes->len - 1);
    }
}

static void warn_of_absentees(const Session *session, const GArray *sizes) {
    const Options *options = session->options;
    const Kernel *users = first_outside_model(session->kernels, session->tensors, true),
                 *other = first_outside_model(session->kernels, session->tensors, false);
    if (users)
        fail("--kernel: the model has no %s tensor to time %s on. Leave out --model, or give one "
             "that has",
             users->format->name, users->name);
    g_autoptr(GPtrArray) notes = g_ptr_array_new();
    g_autoptr(GPtrArray) groups =
        plan_groups(session->kernels, sizes, options->baseline, &session->conditions, notes);
    if (groups->len == 0)
        fail("%s", notes->len ? (const char *)notes->pdata[0]
                              : "the model has no tensor in a format of the selected kernels");
    g_ptr_array_extend(session->catalog->warnings, notes, NULL, NULL);
    if (other)
        catalog_warn(session->catalog,
                     "Kernels whose format the model lacks, such as %s, are not timed.",
                     other->name);
}

static void warn_of_idle_options(const Session *session, const GPtrArray *groups) {
    const Options *options = session->options;
    bool threaded = false, has_row = options->rows, has_ggml = false, has_batch = false;
    for (guint i = 0; i < groups->len; i++) {
        const Group *group = groups->pdata[i];
        threaded |= group->threads > 1;
        has_batch |= op_takes_batch(group->like->op);
        has_row |= op_multiplies(group->like->op) && (!group->size.row_weights || !options->model);
        for (guint e = 0; group_entrant(group, e)->kernel; e++)
            has_ggml |= strcmp(group_entrant(group, e)->kernel->isa, GGML_VARIANT) == 0;
    }
    if (options->threads > 1 && !threaded)
        catalog_warn(
            session->catalog,
            "--threads has no effect: it is for a gemv or matmul of more than %d rows on the CPU.",
            PB_TILE_ROWS);
    if (options->row_weights != DEFAULT_ROW_WEIGHTS && !has_row)
        catalog_warn(session->catalog,
                     "--row has no effect: it is for a product whose shape is not a model's.");
    if (options->columns && !has_batch)
        catalog_warn(session->catalog, "--columns has no effect: it is for a matmul.");
    if (options->ggml && !has_ggml)
        catalog_warn(session->catalog, "--ggml has no effect: none of its kernels is selected.");
}

static int run_command(const Options *options) {
    if (asks_for_prediction(options))
        return run_prediction(options);
    g_autoptr(Session) session = session_new(options);
    g_autoptr(GPtrArray) matched = session_match(session, options->arguments, false);
    g_autoptr(GArray) sizes = choose_sizes(session);
    session->conditions.is_survey =
        session->conditions.has_usual_sizes && !*options->arguments && !options->kernels;
    session_choose(session, matched);
    session_add_baselines(session);
    drop_sizes_beyond_memory(session, sizes);
    const Planner planner = {plan_sizes, sizes};
    warn_of_absentees(session, sizes);
    g_autoptr(GPtrArray) planned = session_prepare_timing(session, planner);
    warn_of_idle_options(session, planned);
    g_autofree char *path = folder_choose(options->dir, "run");

    g_autoptr(GArray) tensors = timed_tensors(session, sizes);
    table_free(session_verify(session, tensors));
    session_print_warnings(session);
    g_autoptr(GPtrArray) groups = session_time(session, planner);
    if (groups->len > 0) {
        const Counters *counters = session->conditions.counters;
        g_autoptr(Run) run = summarize(groups, counters, session_facts(session));
        g_autoptr(Table) samples = samples_table(groups, counters);
        folder_begin(path);
        store_run(run, samples);
        folder_commit(run->facts);
        print_report(run, options->style, options->full, stdout);
        fflush(stdout);
        fprintf(stderr, "Tables and plots are in %s\n", path);
    }
    return session_conclude(session);
}

COMMAND(.order = 1, .name = "run", .arguments = "[PATTERN...]",
        .summary = "Verify, time and rank kernels, and store tables and plots",
        .examples = "A PATTERN is a glob on FORMAT/OP/VARIANT, and selects all beneath it.\n\n"
                    "Examples:\n"
                    "  packbench run\n"
                    "  packbench run tq1_0/dot --size l1 --ggml ../llama.cpp/build\n"
                    "  packbench run --model model.gguf --ggml ../llama.cpp/build\n"
                    "  packbench run --kernel tq1_0/dot=mine.c:my_dot\n"
                    "  packbench run '*/gemv' --size dram --threads 2 -o md",
        .options = KERNEL_OPTIONS | MODEL_OPTION | SEED_OPTION | CPU_OPTION | DIR_OPTION |
                   TIMING_OPTIONS | FULL_OPTION,
        .run = run_command);
