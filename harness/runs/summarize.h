// From samples to a run.
#pragma once

#include "measure/group.h"
#include "runs/run.h"

// Takes over `facts`. `groups` come by family and op, then by size.
Run *summarize(const GPtrArray *groups, const Counters *counters, json_t *facts);

Table *samples_table(const GPtrArray *groups, const Counters *counters); // samples.csv

// Sorts a group's rows, fastest first. One whose interval reaches that of a tie's leader joins the
// tie.
void rank_rows(Row *rows, size_t count);
