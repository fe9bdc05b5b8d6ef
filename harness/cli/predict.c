#include "cli/predict.h"

#include "cli/session.h"
#include "report/prediction_text.h"
#include "report/store.h"
#include "runs/folder.h"
#include "runs/predict.h"
#include "runs/summarize.h"

bool asks_for_prediction(const Options *options) {
    for (char **spec = options->kernels; spec && *spec; spec++)
        if (!g_regex_match_simple("^[^/=]+/(dot|gemv|matmul)=", *spec,
                                  G_REGEX_RAW | G_REGEX_CASELESS, 0))
            return false;
    return options->model && !*options->arguments && !options->sizes && !options->rows &&
           !options->baseline && !options->events && !options->full;
}

static GPtrArray *plan_inference(const Session *session, const void *inference) {
    return inference_groups(inference, session->wrong, &session->conditions);
}

static void conclude(const Session *session, const Inference *inference, const GPtrArray *groups,
                     const char *path) {
    const Counters *counters = session->conditions.counters;
    g_autoptr(Run) run = summarize(groups, counters, session_facts(session));
    run->prediction = predict(inference, session->wrong, run, session->options->threads);
    g_autoptr(Table) samples = samples_table(groups, counters),
                     forecasts = prediction_table(run->prediction);
    folder_begin(path);
    store_tables(run, samples);
    folder_add_table(PREDICTION_FILE, forecasts);
    store_documents(print_prediction, run);
    folder_commit(run->facts);
    print_prediction(run, session->options->style, stdout);
    fflush(stdout);
    fprintf(stderr, "The figures for each shape are in %s\n", path);
}

int run_prediction(const Options *options) {
    g_autoptr(Session) session = session_without_tensors(options);
    g_autoptr(Inference) inference =
        inference_new(session->model, session->catalog, &session->conditions);
    g_ptr_array_extend_and_steal(session->kernels, lineups_kernels(inference->lineups));
    const Planner planner = {plan_inference, inference};
    g_ptr_array_unref(session_prepare_timing(session, planner));
    if (options->row_weights != DEFAULT_ROW_WEIGHTS)
        catalog_warn(session->catalog, "--row has no effect: the model's rows are timed.");
    g_autofree char *path = folder_choose(options->dir, "run");

    // The model's own values are checked in the timed calls.
    table_free(session_verify(session, NULL));
    session_print_warnings(session);
    g_autoptr(GPtrArray) groups = session_time(session, planner);
    if (groups->len > 0 && !session->too_busy)
        conclude(session, inference, groups, path);
    return session_conclude(session);
}
