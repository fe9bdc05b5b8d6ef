// ggml's graph of one mul_mat, built by its own functions, on memory that the caller owns.
#pragma once

#include "sources/kernel.h"

typedef struct GraphApi GraphApi;
const GraphApi *graph_api_new(void *library); // NULL if it lacks a function

// One way for ggml to hold the weights of one format.
typedef struct {
    const GraphApi *api;
    const pb_format *format;
    const char *name;           // NULL for the weights as stored
    void *buffer_type, *buffer; // NULL for those, and for ik_llama.cpp's repack
} Storage;

// The ways other than as stored, in the order in which llama.cpp tries them.
enum { MOST_STORAGES = 8 };
int graph_storages(const GraphApi *api, const pb_format *format, Storage found[MOST_STORAGES]);

bool storage_takes(const Storage *storage, int64_t n, int64_t rows);
size_t storage_bytes(const Storage *storage, int64_t n, int64_t rows);
void storage_fill(const Storage *storage, int64_t n, int64_t rows, const void *x, void *prepared);

typedef struct Graph Graph;
typedef struct {
    int64_t n, rows, columns, threads;
} GraphShape;

// `graph` is NULL, or one for the same storage, which is rebuilt only if its shape differs.
Graph *graph_for(Graph *graph, const Storage *storage, GraphShape shape);
size_t graph_work_bytes(const Graph *graph);
void graph_compute(Graph *graph, float *s, const void *x, const float *y, void *work);
void graph_free(Graph *graph);
