// Bare loops that are timed in the same rounds as the kernels: the hardware's limits, and its
// clock.
#pragma once

#include "sources/kernel.h"

typedef struct {
    pb_features needs;
    void (*read)(const void *input, size_t bytes);
    void (*fill)(void *output, size_t bytes);
    void (*multiply)(int64_t products);
} CeilingLoops;

// One CLOCK call is a chain of this many dependent one-cycle additions.
enum { CLOCK_CYCLES = 1 << 16 };

const char *probe_name(Probe probe);

// The widest loops that these features allow, or NULL.
const CeilingLoops *ceiling_loops(pb_features features);

bool probe_applies(Probe probe, pb_op op, const CeilingLoops *loops);
bool probe_applies_on_device(Probe probe, pb_op op);
void probe_call(Probe probe, const CeilingLoops *loops, const Kernel *like, const Call *call,
                int64_t times);
