#include "claims/document.h"
#include "claims/store.h"
#include "cli/progress.h"
#include "cli/session.h"
#include "measure/measure.h"
#include "platform/fail.h"
#include "runs/folder.h"
#include "runs/summarize.h"

// Everything that can be refused is refused here, before any long work.
static void prepare(Session *session, const GPtrArray *claims) {
    Conditions *conditions = &session->conditions;
    g_autoptr(GPtrArray) groups = claims_plan(claims, session->kernels, conditions);
    if (groups->len == 0) {
        conditions->counters = counters_new(NULL, conditions->cpus[0]);
        g_free(counters_problem(conditions->counters)); // so that run.json knows of any PMU
        return;
    }
    g_autoptr(GArray) sizes = in_l1(conditions);
    session_prepare_timing(session, sizes);
    measure_check_memory(groups);
}

static GPtrArray *time_claims(Session *session, const GPtrArray *claims) {
    for (;;) {
        g_autoptr(GPtrArray) groups = claims_plan(claims, session->kernels, &session->conditions);
        if (groups->len)
            progress_begin("Timing the claims' kernels on CPU %d", session->conditions.cpus[0]);
        const Kernel *culprit =
            groups->len ? measure(groups, &session->conditions, progress_update) : NULL;
        if (!culprit)
            return g_steal_pointer(&groups);
        fprintf(stderr, "\nWRONG %s\n  crashed or hung while it was being timed\n\n",
                culprit->name);
        g_ptr_array_add(session->wrong, (void *)(uintptr_t)culprit);
        g_ptr_array_remove(session->kernels, (void *)(uintptr_t)culprit);
    }
}

static void print_claims(const GArray *results, const Run *run, Style style) {
    g_autoptr(Table) table = results_table(results);
    if (style == AS_CSV) {
        table_print(table, style, stdout);
    } else if (style == AS_JSON) {
        json_auto_t *whole =
            json_pack("{s:O, s:o}", "run", run->facts, "claims", table_to_json(table));
        print_json(whole, stdout);
    } else {
        print_results(results, run, style, NULL, stdout);
    }
    fflush(stdout);
}

static int claims_command(const Options *options) {
    g_autoptr(GPtrArray) claims = claims_select(options->arguments);
    g_autoptr(Session) session = session_new(options);
    g_ptr_array_extend_and_steal(session->kernels, claims_kernels(claims, session->catalog));
    prepare(session, claims);
    g_autofree char *path = folder_choose(options->dir, "claims");

    if (session->kernels->len)
        table_free(session_verify(session));
    session_print_warnings(session);
    g_autoptr(GPtrArray) groups = time_claims(session, claims);
    const Lab lab = {session->catalog, session->kernels, groups, session->tensors,
                     &session->conditions};
    g_autoptr(GArray) results = claims_test(claims, &lab);

    g_autoptr(Table) samples = samples_table(groups, session->conditions.counters);
    g_autoptr(Run) run = summarize(groups, session->conditions.counters, session_facts(session));
    folder_begin(path);
    store_results(results, run, samples);
    folder_commit(run->facts);
    print_claims(results, run, options->style);
    fprintf(stderr, "The report and its evidence are in %s\n", path);
    return session->wrong->len ? EXIT_WRONG_KERNEL : 0;
}

COMMAND(.order = 4, .name = "claims", .arguments = "[ID...]",
        .summary = "Test the two articles' claims on this machine",
        .examples = "A claim that fails is a finding, so the exit status is still 0.\n\n"
                    "Examples:\n"
                    "  packbench claims\n"
                    "  packbench claims q4-faster-cpu q4-fewer-ops\n"
                    "  packbench claims --ggml ../llama.cpp/build --model model-q4_0.gguf -o md",
        .options = KERNEL_OPTIONS | MODEL_OPTION | SEED_OPTION | CPU_OPTION | DIR_OPTION |
                   EFFORT_OPTIONS,
        .run = claims_command);
