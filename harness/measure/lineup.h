// A lineup is a way to run a whole model: a matmul for each kind of matrix in it.
#pragma once

#include "inputs/model_matrices.h"
#include "sources/catalog.h"

typedef struct Lineup {
    const char *name;          // interned
    const struct Lineup *base; // that it is compared with; NULL for the first
    GPtrArray *kernels;        // one for each Matrices; NULL where no lineup has one
    const Kernel *guest;       // the user's kernel, if that is what sets it apart from its base
} Lineup;

// ggml's, if it is loaded; packbench's; and each of those with each of the user's kernels. A user's
// dot or gemv is added to the catalog as a matmul. It is an error if no matrix has a kernel.
GPtrArray *lineups_new(Catalog *catalog, const GArray *matrices);

// What has to be verified before the lineups are timed.
GPtrArray *lineups_kernels(const GPtrArray *lineups);

bool lineup_is_right(const Lineup *lineup, GPtrArray *wrong); // whether it needs none of those
