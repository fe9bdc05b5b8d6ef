// Checks a kernel on the very call that it is timed on: its shape, values, buffers and threads.
// A failure accuses the kernel, and ends the process.
#pragma once

#include "measure/runner.h"

// Checks a whole output, and that nothing is kept from one call for the next.
void audit_thoroughly(const Runner *runner);

// Some weights of a call. Checking them is cheap, and leaves the caches as they are.
typedef struct {
    Call call;
    int64_t first, weights;
} Spot;

// Chooses a spot and poisons its output. Once the call has been made, `audit_spot` checks it.
Spot audit_poison(const Runner *runner, const Call *call);
void audit_spot(const Runner *runner, const Spot *spot);
