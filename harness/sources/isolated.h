// A build of ggml that shares no code or data with any other in the process.
#pragma once

#include "sources/ggml.h"
#include "sources/provenance.h"

typedef struct {
    const char *path; // as the user gave it
    void *library;
    GgmlFiles copies; // what was loaded, so that a rebuild meanwhile changes nothing
    json_t *identity; // of the originals
    const Ggml *ggml;
} IsolatedGgml;

// `path` is as for ggml_open. It is an error if any of the build's references to ggml leads outside
// its own two libraries. The result lasts as long as the process.
const IsolatedGgml *isolated_ggml_open(const char *path, bool threaded);

// A catalog_add_ggml_kernels whose row kernels get a new address in each timing process.
void catalog_add_isolated_ggml(Catalog *catalog, const IsolatedGgml *build,
                               const GPtrArray *formats);

bool is_ggml_library(const char *path); // whether the file defines any of ggml's functions
