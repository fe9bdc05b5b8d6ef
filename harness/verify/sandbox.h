// Runs a kernel where it can do no harm: in a child process, between guard pages, against a clock.
#pragma once

#include "platform/guarded.h"
#include "verify/trial.h"

enum { HANG_SECONDS = 5 };

// Shared with the child, so the trial that it died on is still there afterwards.
typedef struct {
    const Kernel *kernel;
    Guarded buffers[BUFFER_COUNT];
    size_t starts[BUFFER_COUNT]; // of the last trial, within each buffer
    int64_t trials;
    bool deviated, completed;
    Failure failure;
    Trial trial;
} Sandbox;

Sandbox *sandbox_new(const Kernel *kernel); // lasts as long as the process

// Runs `script` in a child. Returns false, with the failure filled in, if a trial failed.
bool sandbox_run(Sandbox *sandbox, void (*script)(Sandbox *, void *), void *context);

// For scripts: runs the current trial, and returns its output only if all went well.
const uint8_t *sandbox_try(Sandbox *sandbox);

// An output and the margins around it, as far as the guard pages leave room for them.
typedef struct {
    Buffer buffer;
    uint8_t *margin, *start, *end, *margin_end;
} Output;

Output sandbox_output(const Sandbox *sandbox, Buffer buffer); // as the current trial placed it
