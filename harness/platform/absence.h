// Notices when a thread loses its CPU: to another process, to a quota or to a hypervisor.
#pragma once

#include "platform/clock.h"

#include <stdbool.h>
#include <sys/resource.h>

typedef struct {
    int64_t wall_ns, cpu_ns;
    long preemptions, sleeps;
} ThreadUsage;

static inline ThreadUsage thread_usage(void) {
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return (ThreadUsage){.cpu_ns = read_clock(CLOCK_THREAD_CPUTIME_ID),
                         .wall_ns = clock_ns(),
                         .preemptions = usage.ru_nivcsw,
                         .sleeps = usage.ru_nvcsw};
}

typedef struct {
    int64_t ns; // for which the thread wanted its CPU, and did not have it
    // The time that it did have; 0 if it also slept, since sleep is part of a kernel's cost.
    int64_t present_ns;
} Absence;

// Some sandboxes count CPU time in ticks, so none at all says nothing.
static inline Absence absence_since(const ThreadUsage *before) {
    const ThreadUsage now = thread_usage();
    const int64_t cpu_ns = now.cpu_ns - before->cpu_ns;
    const bool slept = now.sleeps != before->sleeps;
    const bool preempted = now.preemptions != before->preemptions;
    const bool counts = preempted || (!slept && cpu_ns > 0);
    return (Absence){counts ? now.wall_ns - before->wall_ns - cpu_ns : 0, slept ? 0 : cpu_ns};
}
