// Cuts one of ggml's layouts into tiles of rows, which the harness can copy and split.
#pragma once

#include "sources/ggml_graph.h"

typedef struct {
    Storage storage;
    int rows;            // of a tile
    size_t header_bytes; // ggml puts these before the first tile; they are left off
} Tiling;

// Returns NULL, or why the layout cannot be used.
const char *tiling_find(const Storage *storage, Tiling *tiling);
size_t tiling_bytes(const Tiling *tiling, int64_t n); // of one tile
void tiling_fill(const Tiling *tiling, int64_t n, int64_t rows, const void *x, void *prepared);
