#include "verify/sandbox.h"

#include "platform/process.h"
#include "verify/caller_state.h"
#include "verify/interruption.h"
#include "verify/mirror.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MARGIN = 256, BUFFER_BYTES = MOST_GROWTH * TRIAL_BYTES + (64 << 10) };

Sandbox *sandbox_new(const Kernel *kernel) {
    Sandbox *sandbox = shared_new(sizeof *sandbox);
    sandbox->kernel = kernel;
    for (int b = 0; b < BUFFER_COUNT; b++)
        sandbox->buffers[b] = guarded_new(BUFFER_BYTES);
    // No calls: this gets what the op needs while a lack of memory cannot be blamed on the kernel.
    kernel_call(kernel, &(Call){0}, 0);
    return sandbox;
}

static Sandbox *active; // for the signal handler

#ifdef __x86_64__
__attribute__((force_align_arg_pointer)) // QEMU 7.2 starts a handler on a misaligned stack
#endif
static void
on_bad_address(int signal, siginfo_t *info, void *context) {
    (void)context;
    if (interruption_resume(info->si_addr))
        return;
    Failure *failure = &active->failure;
    *failure = (Failure){.fault = CRASH, .code = signal};
    for (Buffer b = 0; b < BUFFER_COUNT; b++) {
        const Guarded *buffer = &active->buffers[b];
        const uint8_t *const views[] = {buffer->read_only, buffer->writable};
        for (int v = 0; v < 2; v++) {
            const int64_t at = (int64_t)((uintptr_t)info->si_addr - (uintptr_t)views[v]);
            if (at >= -GUARD_BYTES && at < BUFFER_BYTES + GUARD_BYTES)
                *failure = (Failure){
                    .fault = STRAY_ACCESS, .buffer = b, .offset = at - (int64_t)active->starts[b]};
        }
    }
    _exit(1);
}

typedef struct {
    void (*script)(Sandbox *, void *);
    void *context;
} Job;

static void run_job(void *job, int unused) {
    (void)unused;
    const struct sigaction action = {.sa_sigaction = on_bad_address, .sa_flags = SA_SIGINFO};
    sigaction(SIGSEGV, &action, NULL);
    // An inherited handler, such as a sanitizer's, would make a crash look like an exit.
    const int fatal[] = {SIGALRM, SIGABRT, SIGBUS, SIGFPE, SIGILL};
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++)
        signal(fatal[i], SIG_DFL);
    if (active->kernel->device)
        mirror_open(active);
    ((Job *)job)->script(active, ((Job *)job)->context);
    active->completed = true;
}

bool sandbox_run(Sandbox *sandbox, void (*script)(Sandbox *, void *), void *context) {
    active = sandbox;
    sandbox->completed = false;
    sandbox->failure = (Failure){0};
    const int status = process_wait(process_start(run_job, &(Job){script, context}, 0));
    if (sandbox->completed || sandbox->failure.fault != NO_FAULT)
        return sandbox->completed;
    if (WIFSIGNALED(status))
        sandbox->failure = (Failure){.fault = WTERMSIG(status) == SIGALRM ? HANG : CRASH,
                                     .code = WTERMSIG(status)};
    else
        sandbox->failure = (Failure){.fault = EARLY_EXIT, .code = WEXITSTATUS(status)};
    return false;
}

// Once a second is enough, and a system call for each of 100,000 trials would be felt.
static void wind_watchdog(void) {
    static time_t wound = -1;
    const time_t now = time(NULL);
    if (now != wound)
        watchdog_wind(HANG_SECONDS + 1);
    wound = now;
}

static size_t place(Sandbox *sandbox, Buffer buffer) {
    const int placement = sandbox->trial.placement[buffer];
    const size_t bytes = trial_bytes(sandbox->kernel, &sandbox->trial, buffer);
    size_t start = placement == AT_END ? BUFFER_BYTES - bytes : (size_t)placement;
    if (buffer == REPACKED && sandbox->kernel->device)
        start -= start % PB_DEVICE_REPACKED_ALIGNMENT;
    return sandbox->starts[buffer] = start;
}

static const uint8_t *lend_input(Sandbox *sandbox, Buffer buffer, const uint8_t *bytes) {
    const size_t start = place(sandbox, buffer);
    memcpy(sandbox->buffers[buffer].writable + start, bytes,
           trial_bytes(sandbox->kernel, &sandbox->trial, buffer));
    return sandbox->buffers[buffer].read_only + start;
}

static const uint8_t *lend_activations(Sandbox *sandbox) {
    Trial *trial = &sandbox->trial;
    const Op *op = op_of(sandbox->kernel->op);
    if (!op->to_floats)
        return lend_input(sandbox, ACTIVATIONS, trial->activations);
    const Guarded *buffer = &sandbox->buffers[ACTIVATIONS];
    const size_t start = place(sandbox, ACTIVATIONS);
    op->to_floats(sandbox->kernel, trial->activations, trial->n, trial->columns,
                  (float *)(buffer->writable + start));
    return buffer->read_only + start;
}

Output sandbox_output(const Sandbox *sandbox, Buffer buffer) {
    uint8_t *base = sandbox->buffers[buffer].writable;
    const size_t start = sandbox->starts[buffer];
    const size_t end = start + trial_bytes(sandbox->kernel, &sandbox->trial, buffer);
    return (Output){buffer, base + (start < MARGIN ? 0 : start - MARGIN), base + start, base + end,
                    base + (end + MARGIN > BUFFER_BYTES ? BUFFER_BYTES : end + MARGIN)};
}

static Output lend_output(Sandbox *sandbox, Buffer buffer) {
    place(sandbox, buffer);
    const Output output = sandbox_output(sandbox, buffer);
    uint8_t *kept_end = sandbox->trial.keeps_output ? output.end : output.start;
    memset(output.margin, sandbox->trial.poison, (size_t)(output.start - output.margin));
    memset(kept_end, sandbox->trial.poison, (size_t)(output.margin_end - kept_end));
    return output;
}

static void check_margin(Sandbox *sandbox, const Output *output, const uint8_t *from,
                         const uint8_t *to) {
    if (from == to ||
        (*from == sandbox->trial.poison && memcmp(from, from + 1, (size_t)(to - from - 1)) == 0))
        return;
    while (*from == sandbox->trial.poison)
        from++;
    sandbox->failure =
        (Failure){.fault = STRAY_WRITE, .buffer = output->buffer, .offset = from - output->start};
    _exit(1);
}

static void check_margins(Sandbox *sandbox, const Output *output) {
    check_margin(sandbox, output, output->margin, output->start);
    check_margin(sandbox, output, output->end, output->margin_end);
}

static void check_state(Sandbox *sandbox, const char *spoilt) {
    if (!spoilt)
        return;
    sandbox->failure = (Failure){.fault = SPOILT_STATE};
    snprintf(sandbox->failure.error, sizeof sandbox->failure.error, "%s", spoilt);
    _exit(1);
}

static void call_once(Sandbox *sandbox, const Call *call) {
    if (sandbox->kernel->device)
        mirror_call(sandbox, call);
    else
        check_state(sandbox, call_watched(sandbox->kernel, call));
}

static void call_kernel(Sandbox *sandbox, Call call) {
    const Kernel *kernel = sandbox->kernel;
    const int tile = kernel->tile_rows;
    if (sandbox->trial.split && op_takes_matrix(kernel->op) && call.rows > tile) {
        const Call rest =
            call_on_share(kernel, &call, (pb_share){tile, call.rows - tile, 0, call.columns});
        call.rows = tile;
        call_once(sandbox, &rest);
    }
    call_once(sandbox, &call);
}

const uint8_t *sandbox_try(Sandbox *sandbox) {
    const Kernel *kernel = sandbox->kernel;
    Trial *trial = &sandbox->trial;
    wind_watchdog();
    sandbox->trials++;
    trial->rows -= trial->rows % kernel->row_multiple;
    if (kernel->deviation && kernel->deviation->avoid)
        sandbox->deviated |= kernel->deviation->avoid(kernel->format, trial->input,
                                                      trial_bytes(kernel, trial, INPUT));
    Call call = {.n = trial->n,
                 .rows = trial->rows,
                 .input = lend_input(sandbox, INPUT, trial->input),
                 .activations = lend_activations(sandbox),
                 .columns = trial->columns,
                 .stride = trial->rows};
    if (kernel->repack) {
        const Output repacked = lend_output(sandbox, REPACKED);
        call.output = repacked.start;
        check_state(sandbox, repack_watched(kernel, &call));
        check_margins(sandbox, &repacked);
        call.input = sandbox->buffers[REPACKED].read_only + sandbox->starts[REPACKED];
    }
    const Output output = lend_output(sandbox, OUTPUT);
    call.output = output.start;
    if (trial->interrupted)
        interruption_begin(sandbox);
    call_kernel(sandbox, call);
    if (trial->interrupted)
        interruption_end();
    check_margins(sandbox, &output);
    const Call judged = {call.n,       call.rows,    trial->input, trial->activations,
                         output.start, call.columns, call.stride};
    if (!op_of(kernel->op)->accepts(kernel, &judged, &sandbox->failure, &sandbox->deviated))
        _exit(1);
    return output.start;
}
