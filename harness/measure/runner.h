// An entrant in one timing process, and the one way to call it on its group's work.
#pragma once

#include "measure/culprit.h"
#include "measure/workload.h"

typedef struct Runner {
    const Group *group;
    const Conditions *conditions;
    Workload *workload;
    Random *random;
    Culprit *culprit; // shared, so that the parent knows who crashed
    Entrant entrant;
    Kernel kernel; // at this process's own address
    const CeilingLoops *loops;
    int64_t calls;              // in a sample
    double call_ns;             // as calibrated; 0 until then
    const struct Runner *waker; // the group's fastest kernel, once that is known
} Runner;

// Winds the watchdog, and takes the blame for whatever happens until runner_leave.
void runner_enter(const Runner *runner);
void runner_leave(const Runner *runner);

// Reports the runner's kernel as wrong, and ends the process.
_Noreturn void runner_accuse(const Runner *runner, const char *format, ...) G_GNUC_PRINTF(2, 3);

void runner_call(const Runner *runner, const Call *call, int64_t times);
void runner_call_next(const Runner *runner, int64_t times);       // each on the next slice
void runner_call_watched(const Runner *runner, const Call *call); // accuses if state is spoilt
void runner_touch(const Runner *runner, const Call *call);        // reads its buffers into cache

int runner_threads(const Runner *runner); // that each call involves
