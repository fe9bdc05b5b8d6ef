#include "sources/ggml_graph.h"

#include "sources/ggml.h"

#include <dlfcn.h>
#include <glib.h>
#include <stdio.h>

enum { F32 = 0, GRAPH_NODES = 8, CONTEXT_BYTES = 16 << 10, LOG_WARNING = 3 };

// The fields that lead these in every version. The rest differs, and only needs room.
typedef struct {
    int type;
    void *buffer;
} Node;

typedef struct {
    size_t work_bytes;
    void *work;
    uint64_t rest[30];
} Plan;

typedef struct {
    size_t bytes;
    void *memory;
    bool no_data;
} ContextOptions;

// Each is named as ggml names it, less the prefix.
#define GRAPH_FUNCTIONS(F)                                                                         \
    F(void *, init, (ContextOptions))                                                              \
    F(void, free, (void *context))                                                                 \
    F(Node *, new_tensor_2d, (void *context, int type, int64_t n, int64_t rows))                   \
    F(Node *, mul_mat, (void *context, Node *x, Node *y))                                          \
    F(void *, get_data, (const void *node))                                                        \
    F(void *, new_graph_custom, (void *context, size_t nodes, bool gradients))                     \
    F(void, build_forward_expand, (void *graph, Node *result))                                     \
    F(Plan, graph_plan, (const void *graph, int threads, void *pool))                              \
    F(int, graph_compute, (void *graph, Plan *plan))
// ik_llama.cpp forked before these.
#define NEWER_FUNCTIONS(F)                                                                         \
    F(void, log_set, (void (*log)(int, const char *, void *), void *context))                      \
    F(void, threadpool_params_init, (void *options, int threads))                                  \
    F(void *, threadpool_new, (void *options))                                                     \
    F(void, threadpool_free, (void *pool))                                                         \
    F(void *, backend_cpu_reg, (void))                                                             \
    F(void *, backend_reg_dev_get, (void *registry, size_t index))                                 \
    F(void *, backend_reg_get_proc_address, (void *registry, const char *name))                    \
    F(bool, backend_dev_supports_op, (void *device, const Node *result))                           \
    F(const char *, backend_buft_name, (void *type))                                               \
    F(void *, backend_buft_alloc_buffer, (void *type, size_t bytes))                               \
    F(size_t, backend_buft_get_alloc_size, (void *type, const Node *node))                         \
    F(void, backend_buffer_init_tensor, (void *buffer, Node *node))                                \
    F(void, backend_tensor_set, (Node *, const void *data, size_t offset, size_t bytes))

struct GraphApi {
#define DECLARE(result, name, parameters) __typeof__(result parameters) *(name);
    GRAPH_FUNCTIONS(DECLARE)
    NEWER_FUNCTIONS(DECLARE)
    int (*ik_repacked_type)(const Node *node);
    void (*ik_repack)(Node *node);
    size_t data_offset;
    void *device;
    int storage_count;
    Storage storages[MOST_STORAGES];
};

// It would report each repack.
static void log_warnings(int level, const char *text, G_GNUC_UNUSED void *context) {
    if (level >= LOG_WARNING)
        fputs(text, stderr);
}

// The field moves between versions, and has a getter but no setter.
static size_t find_data_offset(const GraphApi *api) {
    size_t offsets[256];
    for (size_t i = 0; i < G_N_ELEMENTS(offsets); i++)
        offsets[i] = i * sizeof *offsets;
    return (size_t)api->get_data(offsets);
}

// A buffer only tells ggml how its tensors are laid out, so a token one serves them all.
static void find_buffer_types(GraphApi *api) {
    void *registry = api->backend_cpu_reg();
    api->device = api->backend_reg_dev_get(registry, 0);
    void **(*list)(void *device) =
        api->backend_reg_get_proc_address(registry, "ggml_backend_dev_get_extra_bufts");
    for (void **type = list ? list(api->device) : NULL;
         type && *type && api->storage_count < MOST_STORAGES; type++) {
        const char *name = api->backend_buft_name(*type);
        api->storages[api->storage_count++] =
            (Storage){.name = g_ascii_strdown(name + (g_str_has_prefix(name, "CPU_") ? 4 : 0), -1),
                      .buffer_type = *type,
                      .buffer = api->backend_buft_alloc_buffer(*type, 64)};
    }
}

const GraphApi *graph_api_new(void *library) {
    GraphApi api = {0};
    bool whole = true;
#define LOAD(result, name, parameters) whole &= (api.name = dlsym(library, "ggml_" #name)) != NULL;
    GRAPH_FUNCTIONS(LOAD)
    if (ggml_is_iks(library)) {
        api.ik_repack = dlsym(library, "iqk_repack_tensor");
        api.ik_repacked_type = dlsym(library, "iqk_repacked_type");
        api.storages[0].name = "repack";
        api.storage_count = api.ik_repacked_type != NULL;
    } else {
        NEWER_FUNCTIONS(LOAD)
    }
    if (!whole)
        return NULL;
    api.data_offset = find_data_offset(&api);
    if (api.ik_repack) {
        api.free(api.init((ContextOptions){CONTEXT_BYTES, NULL, true})); // fills its fp16 table
    } else {
        api.log_set(log_warnings, NULL);
        find_buffer_types(&api);
    }
    return g_memdup2(&api, sizeof api);
}

int graph_storages(const GraphApi *api, const pb_format *format, Storage found[MOST_STORAGES]) {
    for (int i = 0; i < api->storage_count; i++) {
        found[i] = api->storages[i];
        found[i].api = api;
        found[i].format = format;
    }
    return api->storage_count;
}

// They lie in `memory`, and so outlive their context: ik_llama.cpp allows only 64 of those.
typedef struct {
    Node *x, *y, *s;
    void *graph;
    _Alignas(16) uint8_t memory[CONTEXT_BYTES];
} Nodes;

static void make_nodes(Nodes *nodes, const Storage *storage, int64_t n, int64_t rows,
                       int64_t columns) {
    const GraphApi *api = storage->api;
    void *context = api->init((ContextOptions){sizeof nodes->memory, nodes->memory, true});
    nodes->x = api->new_tensor_2d(context, storage->format->gguf_type, n, rows);
    nodes->x->buffer = storage->buffer;
    nodes->y = api->new_tensor_2d(context, F32, n, columns);
    nodes->s = api->mul_mat(context, nodes->x, nodes->y);
    nodes->graph = api->new_graph_custom(context, GRAPH_NODES, false);
    api->build_forward_expand(nodes->graph, nodes->s);
    api->free(context);
}

static void point_at(const GraphApi *api, Node *node, const void *data) {
    memcpy((char *)node + api->data_offset, &data, sizeof data);
}

bool storage_takes(const Storage *storage, int64_t n, int64_t rows) {
    enum { COLUMNS = 512 }; // as llama.cpp asks when it loads a model
    enum { IK_ROWS = 16 };  // it repacks 8, and then its AVX-512 loops abort
    const GraphApi *api = storage->api;
    Nodes nodes;
    make_nodes(&nodes, storage, n, rows, COLUMNS);
    return storage->buffer ? api->backend_dev_supports_op(api->device, nodes.s)
                           : rows % IK_ROWS == 0 && api->ik_repacked_type(nodes.x) != nodes.x->type;
}

size_t storage_bytes(const Storage *storage, int64_t n, int64_t rows) {
    if (!storage->buffer)
        return (size_t)rows * pb_packed_bytes(storage->format, n);
    Nodes nodes;
    make_nodes(&nodes, storage, n, rows, 1);
    return storage->api->backend_buft_get_alloc_size(storage->buffer_type, nodes.x);
}

void storage_fill(const Storage *storage, int64_t n, int64_t rows, const void *x, void *prepared) {
    const GraphApi *api = storage->api;
    const size_t stored = (size_t)rows * pb_packed_bytes(storage->format, n);
    Nodes nodes;
    make_nodes(&nodes, storage, n, rows, 1);
    point_at(api, nodes.x, prepared);
    if (storage->buffer) {
        api->backend_buffer_init_tensor(storage->buffer, nodes.x);
        api->backend_tensor_set(nodes.x, x, 0, stored);
    } else {
        memcpy(prepared, x, stored);
        api->ik_repack(nodes.x);
    }
}

struct Graph {
    const GraphApi *api;
    GraphShape shape;
    void *pool; // llama.cpp keeps one too; without it, each call makes its own
    Plan plan;
    Nodes nodes;
};

// It has no threads of its own: they are OpenMP's, or there is just the caller.
static void renew_pool(Graph *graph, int threads) {
    uint64_t options[1024];
    if (graph->pool)
        graph->api->threadpool_free(graph->pool);
    graph->api->threadpool_params_init(options, threads);
    graph->pool = graph->api->threadpool_new(options);
}

Graph *graph_for(Graph *graph, const Storage *storage, GraphShape shape) {
    if (graph && memcmp(&graph->shape, &shape, sizeof shape) == 0)
        return graph;
    graph = graph ? graph : g_new0(Graph, 1);
    const GraphApi *api = graph->api = storage->api;
    if (api->threadpool_new && shape.threads != graph->shape.threads)
        renew_pool(graph, (int)shape.threads);
    graph->shape = shape;
    Nodes *nodes = &graph->nodes;
    make_nodes(nodes, storage, shape.n, shape.rows, shape.columns);
    if (storage->buffer)
        api->backend_buffer_init_tensor(storage->buffer, nodes->x);
    else if (storage->name)
        nodes->x->type = api->ik_repacked_type(nodes->x);
    graph->plan = api->graph_plan(nodes->graph, (int)shape.threads, graph->pool);
    return graph;
}

size_t graph_work_bytes(const Graph *graph) {
    return graph->plan.work_bytes;
}

void graph_compute(Graph *graph, float *s, const void *x, const float *y, void *work) {
    const GraphApi *api = graph->api;
    point_at(api, graph->nodes.x, x);
    point_at(api, graph->nodes.y, y);
    point_at(api, graph->nodes.s, s);
    graph->plan.work = work;
    api->graph_compute(graph->nodes.graph, &graph->plan);
}

void graph_free(Graph *graph) {
    if (graph && graph->pool)
        graph->api->threadpool_free(graph->pool);
    g_free(graph);
}
