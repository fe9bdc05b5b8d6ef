// The steps that commands share: load kernels, choose among them, verify them, time them.
#pragma once

#include "cli/command.h"
#include "inputs/model.h"
#include "measure/culprit.h"
#include "sources/catalog.h"
#include "verify/verify.h"

typedef struct {
    const Options *options;
    const char *library; // the path of another build, or NULL for the built-in kernels
    const char *whose;   // what messages say after a kernel: "", or " of the old build"
    Catalog *catalog;
    Model *model;       // NULL without --model
    GArray *tensors;    // those of the model that the kernels can take
    GPtrArray *kernels; // the chosen ones that are still in the running, in catalog order
    GPtrArray *wrong;   // those that dropped out
    char *too_busy;     // a sentence on the groups that could not be timed, or NULL
    GArray *cpus;
    Conditions conditions;
} Session;

Session *session_new(const Options *options);
Session *session_without_tensors(const Options *options); // the caller chooses among the model's
Session *session_of_build(const Options *options, const pb_catalog *build, const char *library);
void session_free(Session *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Session, session_free)

// These three are sources/selection.h and measure/plan.h, on the session's kernels.
GPtrArray *session_match(const Session *session, char *const *patterns, bool everything);
void session_choose(Session *session, const GPtrArray *matched);
void session_add_baselines(Session *session);

// Drops the wrong kernels, and says why on standard error. Returns a row for each kernel.
// `tensors` are further inputs, or NULL.
Table *session_verify(Session *session, const GArray *tensors);
void session_drop_culprit(Session *session, const Culprit *culprit);

// Makes groups of the session's kernels. It is asked again whenever one drops out.
typedef struct {
    GPtrArray *(*plan)(const Session *session, const void *context);
    const void *context;
} Planner;

void session_set_up_timing(Session *session); // checks the threads, and finds the counters

// Everything that can be refused is refused here, before any long work. Returns the planned groups.
GPtrArray *session_prepare_timing(Session *session, Planner planner);
GPtrArray *session_time(Session *session, Planner planner); // the groups that have samples

// Repeats on standard error what was wrong or could not be timed, and returns the exit status.
int session_conclude(const Session *session);

json_t *session_facts(const Session *session);
void session_print_warnings(const Session *session);
