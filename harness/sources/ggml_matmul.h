// ggml's entrants for matmul: its own graph, on each way in which it can hold the weights.
#pragma once

#include "sources/catalog.h"
#include "sources/ggml_graph.h"

// What the entrants of one library have in common.
typedef struct {
    const GraphApi *api;
    bool is_iks;
    bool shares_threads; // its OpenMP team is the harness's
    const char *caveat;
} MatmulPeer;

// `dot` is its loop for one column of the stored weights, or NULL if that is not known.
void catalog_add_ggml_matmuls(Catalog *catalog, const MatmulPeer *peer, const pb_format *format,
                              pb_dot_fn *dot);
