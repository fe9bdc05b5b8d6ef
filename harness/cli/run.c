#include "cli/session.h"
#include "measure/measure.h"
#include "measure/plan.h"
#include "platform/fail.h"
#include "report/store.h"
#include "report/text.h"
#include "runs/folder.h"
#include "runs/summarize.h"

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
    return plan_groups(session->kernels, sizes, session->options->baseline, &session->conditions);
}

// Only a size that the user asked for is worth refusing the whole run.
static void drop_sizes_beyond_memory(const Session *session, GArray *sizes) {
    const Options *options = session->options;
    while (!options->sizes && !options->rows && sizes->len > 1) {
        g_autoptr(GPtrArray) groups = plan_sizes(session, sizes);
        g_autofree char *problem = measure_memory_problem(groups);
        if (!problem)
            return;
        g_ptr_array_add(session->catalog->warnings,
                        g_strdup_printf("Left out the largest size: %s.", problem));
        g_array_set_size(sizes, sizes->len - 1);
    }
}

static void warn_of_absentees(const Session *session, const GPtrArray *groups) {
    for (guint g = 0; g < groups->len; g++) {
        const Group *group = groups->pdata[g];
        for (guint k = 0; k < session->kernels->len; k++) {
            const Kernel *kernel = session->kernels->pdata[k];
            if (!kernels_share_work(kernel, group_baseline(group)) ||
                group->rows % kernel->row_multiple == 0)
                continue;
            char *absence =
                g_strdup_printf("%s is not timed at size %s: it takes rows in multiples of %d, and "
                                "there are %" G_GINT64_FORMAT ".",
                                kernel->name, group->size.label, kernel->row_multiple, group->rows);
            g_ptr_array_add(session->catalog->warnings, absence);
            if (kernel_answers_to(kernel, session->options->baseline))
                fail("--baseline: %s", absence);
        }
    }
}

static int run_command(const Options *options) {
    g_autoptr(Session) session = session_new(options);
    g_autoptr(GPtrArray) matched = session_match(session, options->arguments, false);
    g_autoptr(GArray) sizes = choose_sizes(session);
    session_choose(session, matched);
    session_add_baselines(session);
    drop_sizes_beyond_memory(session, sizes);
    const Planner planner = {plan_sizes, sizes};
    g_autoptr(GPtrArray) planned = session_prepare_timing(session, planner);
    if (planned->len == 0)
        fail("the model has no tensor in a format of the selected kernels");
    warn_of_absentees(session, planned);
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
        print_report(run, options->style, stdout);
        fflush(stdout);
        fprintf(stderr, "Tables and plots are in %s\n", path);
    }
    for (guint i = 0; i < session->wrong->len; i++)
        fprintf(stderr, "WRONG, and so not ranked: %s\n",
                ((const Kernel *)session->wrong->pdata[i])->name);
    return session->wrong->len ? EXIT_WRONG_KERNEL : 0;
}

COMMAND(.order = 1, .name = "run", .arguments = "[PATTERN...]",
        .summary = "Verify, time and rank kernels, and store tables and plots",
        .examples = "A PATTERN is a glob on FORMAT/OP/VARIANT, and selects all beneath it.\n\n"
                    "Examples:\n"
                    "  packbench run\n"
                    "  packbench run tq1_0/dot --size l1 --ggml ../llama.cpp/build\n"
                    "  packbench run --kernel tq1_0/dot=mine.c:my_dot\n"
                    "  packbench run '*/gemv' --size dram --threads 2 -o md",
        .options = KERNEL_OPTIONS | MODEL_OPTION | SEED_OPTION | CPU_OPTION | DIR_OPTION |
                   TIMING_OPTIONS,
        .run = run_command);
