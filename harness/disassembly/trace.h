// Counts a kernel's instructions exactly, by single-stepping it in a child process.
#pragma once

#include "measure/group.h"

// What a longer input adds to a shorter one, so that set-up and tails cancel.
typedef struct {
    GHashTable *runs; // from an instruction's address to how many more times it ran
    int64_t instructions, weights;
    bool cut_short;
} Trace;

// Fills `trace`, which the caller clears; or returns false and says why.
bool trace_kernel(const Kernel *kernel, const Conditions *conditions, Trace *trace, GError **error);
// One call on about n weights, set-up and all, that is followed for at most so many steps.
bool trace_call(const Kernel *kernel, const Conditions *conditions, int64_t n, int most_steps,
                Trace *trace, GError **error);
void trace_clear(Trace *trace);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trace, trace_clear)

static inline double instructions_per_weight(const Trace *trace) {
    return (double)trace->instructions / (double)trace->weights;
}
