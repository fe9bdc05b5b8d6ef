#pragma once

#include "measure/group.h"

typedef struct {
    double value, low, high;
} Estimate;

double median(double *values, size_t count); // reorders them; NAN if there are none

// The median, with an interval that misses the true one with at most this chance: unbounded if the
// values are too few. Sorts them.
Estimate median_interval(double *values, size_t count, double risk);
#define USUAL_RISK 0.05

// The median of all values, with an interval from the medians of each process: rounds within one
// process share its addresses, and so are not independent. `processes` ascends.
Estimate estimate_by_process(const double *values, const int *processes, size_t count);

// How many times as fast `entrant` is as `other`, from their ratio in each round.
Estimate paired_speedup(const Group *group, guint entrant, guint other);
// The same for each process. Returns how many there are.
size_t speedups_by_process(const Group *group, guint entrant, guint other,
                           double speedups[PROCESSES]);

double median_ns_per_call(const Group *group, guint entrant);
double median_count_per_call(const Group *group, guint entrant, int event); // NAN if never counted
