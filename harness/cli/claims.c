#include "claims/document.h"
#include "claims/store.h"
#include "cli/session.h"
#include "runs/folder.h"
#include "runs/summarize.h"
#include "sources/user.h"

static GPtrArray *plan_claims(const Session *session, const void *claims) {
    return claims_plan(claims, session->kernels, &session->conditions);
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

static void warn_of_idle_kernels(const Session *session) {
    for (guint i = 0; i < session->catalog->kernels->len; i++) {
        const Kernel *kernel = session->catalog->kernels->pdata[i];
        if (kernel_is_users(kernel) && !g_ptr_array_find(session->kernels, kernel, NULL))
            catalog_warn(session->catalog, "No selected claim uses %s.", kernel->name);
    }
}

static int claims_command(const Options *options) {
    g_autoptr(GPtrArray) claims = claims_select(options->arguments);
    g_autoptr(Session) session = session_new(options);
    g_ptr_array_extend_and_steal(session->kernels, claims_kernels(claims, session->catalog));
    warn_of_idle_kernels(session);
    const Planner planner = {plan_claims, claims};
    g_ptr_array_unref(session_prepare_timing(session, planner));
    g_autofree char *path = folder_choose(options->dir, "claims");

    if (session->kernels->len)
        table_free(session_verify(session, NULL));
    session_print_warnings(session);
    g_autoptr(GPtrArray) groups = session_time(session, planner);
    if (session->too_busy) // a verdict on what is left could differ from one on the whole
        g_ptr_array_set_size(groups, 0);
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
    return session_conclude(session);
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
