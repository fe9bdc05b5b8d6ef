#pragma once

#include "measure/group.h"

typedef struct {
    double value, low, high;
} Estimate;

double median(double *values, size_t count); // reorders them; NAN if there are none

// The median of all values, with an interval from the medians of each process: rounds within one
// process share its addresses, and so are not independent. `processes` ascends.
Estimate estimate_by_process(const double *values, const int *processes, size_t count);

// How many times as fast `entrant` is as `other`, from their ratio in each round.
Estimate paired_speedup(const Group *group, guint entrant, guint other);

double median_ns_per_call(const Group *group, guint entrant);
double median_count_per_call(const Group *group, guint entrant, int event); // NAN if never counted
