// What Linux knows about this machine, and pinning to its CPUs.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    size_t l1, l2, l3; // data caches of one core; l3 is 0 if there is none
    bool assumed;      // the machine reports no sizes
} Caches;

Caches machine_caches(int cpu);
size_t last_level_bytes(const Caches *caches);

char *machine_cpu_name(int cpu);

typedef enum { BARE_METAL, VIRTUAL, UNKNOWN_HOSTING } Hosting;
Hosting machine_hosting(void);

// The CPUs that this process may use, best first: fast cores before slow ones, and one thread of
// each core before its siblings. `first`, unless -1, leads the list, and is an error if
// unavailable.
GArray *machine_cpus(int first);
void pin_this_thread(int cpu);

// On a hybrid Intel CPU, the perf type of this CPU's own PMU; elsewhere 0.
unsigned machine_hybrid_pmu(int cpu);
bool machine_is_efficiency_core(int cpu); // of such a CPU
