#pragma once

#include "claims/claim.h"
#include "runs/run.h"

// Adds the verdicts, the report, the plots, the listings and any timings to the open folder.
void store_results(const GArray *results, Run *run, const Table *samples);
