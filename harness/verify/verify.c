#include "verify/verify.h"

#include "ops/cases.h"
#include "ops/fit.h"
#include "ops/foreign.h"
#include "platform/process.h"
#include "verify/cases.h"
#include "verify/describe.h"
#include "verify/shrink.h"

#include <string.h>
#include <unistd.h>

typedef struct {
    Verdict verdict;
    bool no_device; // and the report says why
    float family_results[FAMILY_WEIGHTS];
} Result;

typedef struct {
    const Kernel *kernels;
    int count;
    const VerifyOptions *options;
    Result *results;  // shared with the children
    int *queue, done; // the kernels being verified, and how many came before them
} Batch;

// The reference costs far more than a kernel does, and is the same for all of a format and op.
static Portion portion_for(const Batch *batch, const Kernel *kernel) {
    bool (*const shares)(const Kernel *) = batch->options->shares_tensors;
    if (!shares || !shares(kernel))
        return (Portion){0, 1};
    Portion portion = {0};
    for (const Kernel *other = batch->kernels; other < batch->kernels + batch->count; other++) {
        if (shares(other) && other->format == kernel->format && kernels_share_work(other, kernel)) {
            portion.index += other < kernel;
            portion.count++;
        }
    }
    return portion;
}

bool reference_is_borrowed(const Kernel *kernel) {
    return format_is_foreign(kernel->format) ||
           (kernel->op == PB_QUANTIZE && fit_reference(kernel->format));
}

static void try_all_cases(Sandbox *sandbox, void *context) {
    const Batch *batch = context;
    const VerifyOptions *options = batch->options;
    Suite suite = suite_new(sandbox, options->seed);
    if (format_is_foreign(suite.format) && !op_encodes(suite.op))
        try_foreign_cases(&suite);
    else
        op_of(suite.op)->try_cases(&suite);
    try_shared_state(&suite);
    for (size_t i = 0; i < options->tensor_count; i++)
        if (strcmp(options->tensors[i].format->family, suite.format->family) == 0)
            try_tensor(&suite, &options->tensors[i], portion_for(batch, sandbox->kernel));
    if (!reference_is_borrowed(sandbox->kernel))
        try_family_case(&suite, batch->results[sandbox->kernel - batch->kernels].family_results);
}

static void verify_one(void *context, int place) {
    const Batch *batch = context;
    const int index = batch->queue[place];
    Verdict *verdict = &batch->results[index].verdict;
    Sandbox *sandbox = sandbox_new(&batch->kernels[index]);
    verdict->passed = sandbox_run(sandbox, try_all_cases, context);
    verdict->deviated = sandbox->deviated;
    verdict->trials = sandbox->trials;
    if (verdict->passed)
        return;
    if (sandbox->failure.fault == NO_DEVICE) {
        batch->results[index].no_device = true;
        snprintf(verdict->report, sizeof verdict->report, "%s", sandbox->failure.error);
        return;
    }
    const bool fails_alone = shrink(sandbox);
    FILE *report = fmemopen(verdict->report, sizeof verdict->report - 1, "w");
    if (!report)
        system_failure("describe a failure");
    describe_failure(report, sandbox->kernel, &sandbox->trial, &sandbox->failure);
    if (!fails_alone)
        fputs("depends on earlier calls: this input passes in a fresh process\n", report);
    fclose(report);
}

static void report_progress(void *context, int done) {
    const Batch *batch = context;
    if (batch->options->progress)
        batch->options->progress(batch->done + done, batch->count);
}

// Processes that share a GPU wait for each other's time slices, if it lets them in at all.
static void verify_all(Batch *batch) {
    for (int on_gpu = 0; on_gpu <= 1; on_gpu++) {
        int count = 0;
        for (int i = 0; i < batch->count; i++)
            if ((batch->kernels[i].device != NULL) == on_gpu)
                batch->queue[count++] = i;
        process_each(count, on_gpu ? 1 : process_cpu_count(), verify_one, report_progress, batch);
        batch->done += count;
    }
}

static bool can_vouch(const Batch *batch, int index) {
    return batch->results[index].verdict.passed && !batch->results[index].verdict.deviated &&
           !reference_is_borrowed(&batch->kernels[index]) &&
           batch->kernels[index].row_multiple <= PB_TILE_ROWS; // or it skipped the family's case
}

// The kernel that the others must agree with: one of the family's leading format, if any passed.
static int find_witness(const Batch *batch, const Kernel *kernel) {
    int witness = -1;
    for (int i = batch->count - 1; i >= 0; i--)
        if (can_vouch(batch, i) && kernels_share_work(kernel, &batch->kernels[i]) &&
            (witness < 0 || batch->kernels[i].format->baseline))
            witness = i;
    return witness;
}

// Catches what no reference can: a format whose own specification strays from its family's values.
static void cross_check(const Batch *batch, int index, Verdict *verdict) {
    if (!can_vouch(batch, index))
        return;
    const int witness = find_witness(batch, &batch->kernels[index]);
    const float *own = batch->results[index].family_results;
    const float *other = batch->results[witness].family_results;
    for (int i = 0; i < FAMILY_WEIGHTS && verdict->passed; i++) {
        if (own[i] != other[i]) {
            verdict->passed = false;
            verdict->witness = &batch->kernels[witness];
            snprintf(verdict->report, sizeof verdict->report,
                     "element %d: expected %.9g, got %.9g\ndisagrees with %s on the same values\n",
                     i, other[i], own[i], batch->kernels[witness].name);
        }
    }
}

static _Noreturn void give_up(const Kernel *kernel, const char *reason) {
    fprintf(stderr, "packbench: cannot check %s: %s\n", kernel->name, reason);
    _exit(2);
}

void verify_kernels(const Kernel *kernels, int count, const VerifyOptions *options,
                    Verdict *verdicts) {
    const size_t bytes = (size_t)count * sizeof(Result);
    const size_t queue_bytes = (size_t)count * sizeof(int);
    Batch batch = {kernels, count, options, shared_new(bytes), shared_new(queue_bytes), 0};
    verify_all(&batch);
    shared_free(batch.queue, queue_bytes);
    for (int i = 0; i < count; i++) {
        verdicts[i] = batch.results[i].verdict;
        // The checker never calls a kernel itself, so its death says nothing about one.
        if (!verdicts[i].passed && !verdicts[i].report[0])
            give_up(&kernels[i], "the checker died. See 'ulimit -a' for low limits");
        if (batch.results[i].no_device)
            give_up(&kernels[i], verdicts[i].report);
        cross_check(&batch, i, &verdicts[i]);
    }
    shared_free(batch.results, bytes);
}
