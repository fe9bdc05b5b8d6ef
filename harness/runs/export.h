// A stored run as Google Benchmark's JSON, for its compare.py and for dashboards.
#pragma once

#include "runs/run.h"

json_t *export_google_benchmark(const Run *run, const GArray *samples); // from read_samples
