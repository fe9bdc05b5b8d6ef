#include "measure/on_device.h"

#include "platform/fail.h"
#include "platform/process.h"

#include <stdio.h>
#include <unistd.h>

static void check(pb_device_error error) {
    if (!error)
        return;
    fprintf(stderr, "\npackbench: CUDA error while timing: %s\n", error);
    _exit(EXIT_BAD_INPUT);
}

uint8_t *device_arena_new(const pb_device *device, size_t bytes) {
    void *arena;
    watchdog_wind(DEVICE_OPEN_SECONDS);
    check(device->open(&(pb_device_info){0}));
    check(device->allocate(&arena, bytes));
    return arena;
}

void device_transfer(const pb_device *device, void *to, const void *from, size_t bytes) {
    check(device->transfer(to, from, bytes));
}

// --offset slows no probe: each starts at the cache line's start.
static uint8_t *line_of(const void *address) {
    return (uint8_t *)((uintptr_t)address / DEVICE_LINE * DEVICE_LINE);
}

static const pb_device_kernel *probe_work(const Group *group, Probe probe, pb_device_work *work) {
    const pb_device *device = group_baseline(group)->device;
    uint8_t *output = line_of(work->output);
    *work = (pb_device_work){.input = line_of(work->input), .output = output};
    switch (probe) {
    case READ:
        work->n = (int64_t)slice_input_bytes(group);
        return device->read;
    case FILL:
        work->n = (int64_t)slice_output_bytes(group);
        return device->fill;
    case COPY: // moves as many bytes as the kernels do, half in and half out
        work->n = (int64_t)(group->bytes / 2);
        work->input = line_of(output + work->n + DEVICE_LINE);
        return device->copy;
    default:
        work->n = 1;
        return device->empty;
    }
}

double device_time(const Group *group, const Entrant *entrant, const Call *call, int64_t calls,
                   const Kernel *volatile *running) {
    pb_device_work work = {call->n, call->rows, call->input, call->activations, call->output};
    const pb_device_kernel *kernel =
        entrant->kernel ? entrant->kernel->on_device : probe_work(group, entrant->probe, &work);
    const pb_device *device = group_baseline(group)->device;
    double ns;
    *running = entrant->kernel;
    g_autofree char *error = g_strdup(device->time(kernel, &work, (int)calls, &ns));
    // After a kernel's fault nothing more will run. Any other error is not the kernel's.
    if (!error || !device->run(device->empty, &(pb_device_work){.n = 1}))
        *running = NULL;
    check(error);
    return ns;
}
