// Every kernel that this invocation knows of, and which of them the user means.
#pragma once

#include "sources/gpu.h"
#include "sources/kernel.h"

#include <glib.h>
#include <jansson.h>

typedef struct {
    GPtrArray *kernels; // by family, op and name
    GPtrArray *formats; // ours, then those that only the loaded ggml has
    char **without;     // masked ISAs
    pb_features features;
    json_t *sources; // how outside kernels were built, for run.json
    GPtrArray *warnings;
    Gpu *gpu; // NULL until catalog_add_gpu
} Catalog;

// Starts with a build's kernels. `without` may be NULL; each item may be a comma-separated list.
Catalog *catalog_new(const pb_catalog *build, char **without);
void catalog_free(Catalog *catalog);

void catalog_add(Catalog *catalog, const Kernel *kernel);
void catalog_warn(const Catalog *catalog, const char *format, ...) G_GNUC_PRINTF(2, 3);
void catalog_add_gpu(Catalog *catalog); // the CUDA module's kernels, if it is there
const Kernel *kernel_named(const GPtrArray *kernels, const char *name); // NULL if absent
const Kernel *catalog_find(const Catalog *catalog, const char *name);   // NULL if absent

// Why the kernel cannot run here, or NULL if it can.
char *catalog_obstacle(const Catalog *catalog, const Kernel *kernel);
char *catalog_gpu_obstacle(const Catalog *catalog); // the same for every CUDA kernel

// The family that a kernel is ranked in: on a GPU it is one apart, such as q4-cuda. Interned.
const char *ranked_family(const Kernel *kernel);

// The kernels that any pattern selects. A pattern that selects none is an error.
GPtrArray *catalog_match(const Catalog *catalog, char *const *patterns);

// Finds the loaded ggml's types too, which come before ours. NULL if there is none.
const pb_format *catalog_format_named(const Catalog *catalog, const char *name);

const pb_format *find_format(const char *name); // among ours alone
char *feature_names(pb_features features);

// Flags without the paths in them, which could name the user.
char *flags_for_the_record(char *const *arguments);
