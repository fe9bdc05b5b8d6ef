// A stored run's samples.csv.
#pragma once

#include "runs/run.h"

typedef struct {
    const char *kernel, *size;
    int64_t process, round, columns, weights;
    double ns;
    const Row *row; // of the run
    size_t line;
} StoredSample;

// The kernels' samples, without the bare loops', in the order of the run's rows, then by process.
// An error unless the two files agree.
GArray *read_samples(const char *folder, const Run *run);

// For a run.json without row counts: an error if the last samples are of a kernel that has no row,
// which is how a summary.csv cut at a line end shows. Reads only the end of the file.
void check_against_last_samples(const char *folder, const Run *run, size_t last_summary_line);
