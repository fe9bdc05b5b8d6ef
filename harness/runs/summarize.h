// From samples to a run.
#pragma once

#include "measure/group.h"
#include "runs/run.h"

// Takes over `facts`. `groups` come by family and op, then by size.
Run *summarize(const GPtrArray *groups, const Counters *counters, json_t *facts);

Table *samples_table(const GPtrArray *groups, const Counters *counters); // samples.csv

// Ranks a group's kernels, which lead its entrants, by their rounds against each other. Those that
// tie share a rank, and none of them is clearly faster than another.
void rank_kernels(const Group *group, guint count, int64_t *ranks);
