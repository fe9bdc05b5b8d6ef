#include "sources/ggml_tiles.h"

#include "ops/foreign.h"
#include "sources/library.h"

#include <glib.h>

enum { ROWS = 2 * PB_MAX_TILE_ROWS };

static int64_t trial_weights(const Storage *storage) {
    return 2 * round_up_to_blocks(storage->format, PB_MAX_BLOCK_WEIGHTS);
}

size_t tiling_bytes(const Tiling *tiling, int64_t n) {
    return n ? storage_bytes(&tiling->storage, n, tiling->rows) - tiling->header_bytes : 0;
}

void tiling_fill(const Tiling *tiling, int64_t n, int64_t rows, const void *x, void *prepared) {
    if (!tiling->header_bytes) {
        storage_fill(&tiling->storage, n, rows, x, prepared);
        return;
    }
    const size_t bytes = storage_bytes(&tiling->storage, n, rows);
    g_autofree uint8_t *whole = g_malloc0(bytes);
    storage_fill(&tiling->storage, n, rows, x, whole);
    memcpy(prepared, whole + tiling->header_bytes, bytes - tiling->header_bytes);
}

// Whether tiles that were prepared apart give the product that ggml's whole matrix does.
static bool tiles_stand_alone(const void *context) {
    const Tiling *tiling = context;
    const Storage *storage = &tiling->storage;
    const int64_t n = trial_weights(storage);
    const size_t row_bytes = pb_packed_bytes(storage->format, n),
                 tile_bytes = tiling_bytes(tiling, n), bytes = storage_bytes(storage, n, ROWS);
    if (bytes != tiling->header_bytes + (size_t)(ROWS / tiling->rows) * tile_bytes)
        return false;
    g_autofree uint8_t *x = g_malloc(ROWS * row_bytes), *whole = g_malloc0(bytes),
                       *tiled = g_malloc0(bytes);
    float y[2 * MOST_BLOCK_WEIGHTS], wanted[ROWS], got[ROWS];
    Random random = random_new(1, 0);
    generate_blocks(&random, storage->format, x, ROWS * n);
    generate_floats(&random, y, n, 1);
    storage_fill(storage, n, ROWS, x, whole);
    for (size_t row = 0, at = 0; row < ROWS; row += (size_t)tiling->rows, at += tile_bytes)
        tiling_fill(tiling, n, tiling->rows, x + row * row_bytes, tiled + at);
    Graph *graph = graph_for(NULL, storage, (GraphShape){n, ROWS, 1, 1});
    g_autofree void *work = g_malloc(graph_work_bytes(graph));
    graph_compute(graph, wanted, whole, y, work);
    graph_compute(graph, got, tiled, y, work);
    graph_free(graph);
    int same = 0;
    for (int row = 0; row < ROWS; row++)
        same += wanted[row] == got[row];
    return same == ROWS;
}

const char *tiling_find(const Storage *storage, Tiling *tiling) {
    const int block = storage->format->block_weights;
    if (!storage_takes(storage, block, ROWS))
        return "it refuses some lengths of row";
    const int64_t n = trial_weights(storage);
    const size_t half = storage_bytes(storage, n, ROWS / 2);
    *tiling = (Tiling){*storage, 1, 2 * half - storage_bytes(storage, n, ROWS)};
    for (; tiling->header_bytes < half && tiling->rows <= PB_MAX_TILE_ROWS; tiling->rows *= 2)
        if (storage_takes(storage, block, tiling->rows) &&
            holds_in_child(tiles_stand_alone, tiling))
            return NULL;
    return "its layout cannot be cut into tiles of 64 rows or fewer";
}
