#include "measure/runner.h"

#include "measure/on_device.h"
#include "platform/process.h"
#include "verify/caller_state.h"

#include <omp.h>
#include <unistd.h>

// A call may be long, but not slower than this.
enum { HANG_SECONDS = 30, FEWEST_WEIGHTS_A_SECOND = 1 << 24 };

// With part of the team, OpenMP would end the spare threads, whose successors are not pinned.
static bool leads_team(const Runner *runner) {
    return runner->kernel.use_threads && runner->group->threads == runner_threads(runner);
}

void runner_enter(const Runner *runner) {
    watchdog_wind(HANG_SECONDS +
                  (unsigned)(call_products(runner->group) / FEWEST_WEIGHTS_A_SECOND));
    runner->culprit->kernel = runner->entrant.kernel;
    if (runner->kernel.use_threads)
        runner->kernel.use_threads(leads_team(runner) ? runner->group->threads : 1,
                                   runner->conditions->cpus);
}

void runner_leave(const Runner *runner) {
    runner->culprit->kernel = NULL;
}

void runner_accuse(const Runner *runner, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(runner->culprit->report, sizeof runner->culprit->report, format, arguments);
    va_end(arguments);
    runner->culprit->kernel = runner->entrant.kernel;
    _exit(1);
}

// Always the whole team: OpenMP would end the spare threads, and their successors are not pinned.
int runner_threads(const Runner *runner) {
    const bool shares = runner->entrant.kernel || runner->entrant.probe != CLOCK;
    return runner->group->threads > 1 && shares ? omp_get_max_threads() : 1;
}

typedef void Step(const Runner *runner, const Call *call, int64_t times);

// Each call ends at a barrier, as a layer of a model does.
static void share_out(const Runner *runner, Step *step, const Call *call) {
    const Group *group = runner->group;
    const Kernel *like = group_layout(group, runner->entrant.layout)->like;
#pragma omp parallel
    if (omp_get_thread_num() < group->threads) {
        const Call share = call_on_share(like, call,
                                         pb_share_of(call->rows, call->columns, group->tile_rows,
                                                     omp_get_thread_num(), group->threads));
        step(runner, &share, 1);
    }
}

static void perform(const Runner *runner, Step *step, const Call *call, int64_t times) {
    if (runner_threads(runner) == 1 || leads_team(runner))
        step(runner, call, times);
    else
        while (times--)
            share_out(runner, step, call);
}

static void call_directly(const Runner *runner, const Call *call, int64_t times) {
    if (!runner->entrant.kernel)
        probe_call(runner->entrant.probe, runner->loops, runner->group->like, call, times);
    else if (!runner->group->size.repacks)
        kernel_call(&runner->kernel, call, times);
    else
        while (times--)
            runner->kernel.repack(call->n, call->rows, call->input, call->output);
}

void runner_call(const Runner *runner, const Call *call, int64_t times) {
    perform(runner, call_directly, call, times);
}

void runner_call_next(const Runner *runner, int64_t times) {
    const int64_t together = runner->group->output_slices == 1 ? times : 1;
    for (int64_t done = 0; done < times; done += together) {
        const Call call = workload_next(runner->workload, runner->entrant.layout);
        runner_call(runner, &call, together);
    }
}

static void call_with_watch(const Runner *runner, const Call *call, int64_t once) {
    (void)once;
    const char *spoilt =
        (runner->group->size.repacks ? repack_watched : call_watched)(&runner->kernel, call);
    if (spoilt)
        runner_accuse(runner, "leaves %s changed", spoilt);
}

void runner_call_watched(const Runner *runner, const Call *call) {
    if (runner->group->gpu)
        device_time(runner->group, &runner->entrant, call, 1, &runner->culprit->kernel);
    else
        perform(runner, call_with_watch, call, 1);
}

static void read_lines(const volatile uint8_t *buffer, size_t bytes) {
    for (size_t at = 0; at < bytes; at += 64)
        (void)buffer[at];
}

static void read_buffers(const Runner *runner, const Call *call, int64_t once) {
    (void)once;
    const Group *group = runner->group;
    for (int64_t c = 0; c < call->columns; c++)
        read_lines((const uint8_t *)call->output + (size_t)(c * call->stride) * sizeof(float),
                   slice_output_bytes(group) / (size_t)(group->rows * group->columns) *
                       (size_t)call->rows);
    read_lines(call->input, layout_bytes(group, runner->entrant.layout, call->n * call->rows));
    read_lines(call->activations,
               (size_t)call->columns *
                   activation_bytes(group->like->format, group->like->op, call->n));
}

void runner_touch(const Runner *runner, const Call *call) {
    perform(runner, read_buffers, call, 1);
}
