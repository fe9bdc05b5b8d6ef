#include "verify/mirror.h"

#include "platform/process.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

// Each is an allocation of its own, so compute-sanitizer stands in for the guard pages.
static void *mirrors[BUFFER_COUNT];

static void check(Sandbox *sandbox, Fault fault, pb_device_error error) {
    if (!error)
        return;
    sandbox->failure = (Failure){.fault = fault};
    snprintf(sandbox->failure.error, sizeof sandbox->failure.error, "%s", error);
    _exit(1);
}

void mirror_open(Sandbox *sandbox) {
    const pb_device *device = sandbox->kernel->device;
    watchdog_wind(DEVICE_OPEN_SECONDS);
    check(sandbox, NO_DEVICE, device->open(&(pb_device_info){0}));
    for (Buffer b = 0; b < BUFFER_COUNT; b++)
        check(sandbox, NO_DEVICE, device->allocate(&mirrors[b], sandbox->buffers[b].bytes));
}

static void transfer(Sandbox *sandbox, void *to, const void *from, size_t bytes) {
    check(sandbox, DEVICE_ERROR, sandbox->kernel->device->transfer(to, from, bytes));
}

// The twin of an address in either view of a buffer.
static uint8_t *twin_of(const Sandbox *sandbox, Buffer buffer, const void *address) {
    const Guarded *host = &sandbox->buffers[buffer];
    const uint8_t *base = buffer == OUTPUT ? host->writable : host->read_only;
    return (uint8_t *)mirrors[buffer] + ((const uint8_t *)address - base);
}

// A GPU has no read-only pages, so an input is read back instead.
static void check_unchanged(Sandbox *sandbox, Buffer buffer, const uint8_t *input, size_t bytes) {
    static uint8_t after[TRIAL_BYTES];
    transfer(sandbox, after, twin_of(sandbox, buffer, input), bytes);
    if (memcmp(after, input, bytes) == 0)
        return;
    size_t at = 0;
    while (after[at] == input[at])
        at++;
    const uint8_t *start = sandbox->buffers[buffer].read_only + sandbox->starts[buffer];
    sandbox->failure =
        (Failure){.fault = STRAY_WRITE, .buffer = buffer, .offset = input + at - start};
    _exit(1);
}

void mirror_call(Sandbox *sandbox, const Call *call) {
    const Kernel *kernel = sandbox->kernel;
    const Buffer weights = kernel->repack ? REPACKED : INPUT;
    const size_t in = kernel_input_bytes(kernel, call->n, call->rows);
    const size_t shared = activation_bytes(kernel->format, kernel->op, call->n);
    const Output output = sandbox_output(sandbox, OUTPUT);
    const size_t out = (size_t)(output.margin_end - output.margin);
    transfer(sandbox, twin_of(sandbox, weights, call->input), call->input, in);
    transfer(sandbox, twin_of(sandbox, ACTIVATIONS, call->activations), call->activations, shared);
    transfer(sandbox, twin_of(sandbox, OUTPUT, output.margin), output.margin, out);
    const pb_device_work work = {call->n, call->rows, twin_of(sandbox, weights, call->input),
                                 twin_of(sandbox, ACTIVATIONS, call->activations),
                                 twin_of(sandbox, OUTPUT, call->output)};
    check(sandbox, DEVICE_ERROR, kernel->device->run(kernel->on_device, &work));
    transfer(sandbox, output.margin, twin_of(sandbox, OUTPUT, output.margin), out);
    check_unchanged(sandbox, weights, call->input, in);
    check_unchanged(sandbox, ACTIVATIONS, call->activations, shared);
}
