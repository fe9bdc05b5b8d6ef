#include "sources/ggml_matmul.h"

#include "ops/foreign.h"
#include "platform/fail.h"
#include "sources/ggml.h"
#include "sources/ggml_quirks.h"
#include "sources/ggml_tiles.h"

enum { SLOTS = 256, LINE = 64 };
static Tiling slots[SLOTS]; // one for each entrant
static int used_slots, team_size = 1;

typedef struct {
    void *memory;
    size_t bytes;
} Room;

// A group has one shape, so one graph for each entrant keeps all building out of the timed calls.
typedef struct {
    Graph *graphs[SLOTS];
    struct {
        int64_t n;
        size_t bytes;
    } tiles[SLOTS];
    Room work, output;
} ThreadCache;

static void cache_free(void *pointer) {
    ThreadCache *cache = pointer;
    for (int i = 0; i < SLOTS; i++)
        graph_free(cache->graphs[i]);
    g_free(cache->work.memory);
    g_free(cache->output.memory);
    g_free(cache);
}

static ThreadCache *thread_cache(void) {
    static GPrivate key = G_PRIVATE_INIT(cache_free);
    ThreadCache *cache = g_private_get(&key);
    if (!cache)
        g_private_set(&key, cache = g_new0(ThreadCache, 1));
    return cache;
}

static void *room_for(Room *room, size_t bytes) {
    if (bytes + LINE > room->bytes) {
        g_free(room->memory);
        room->bytes = bytes + LINE;
        room->memory = g_malloc(room->bytes);
    }
    return (char *)room->memory + -(uintptr_t)room->memory % LINE;
}

// llama.cpp never leaves gaps between a result's columns, and ggml's AMX code assumes none. So a
// part of a larger result goes by way of a copy.
static void multiply(int slot, int64_t n, int64_t rows, int64_t columns, float *s, int64_t stride,
                     const void *x, const float *y) {
    const size_t column_bytes = (size_t)rows * sizeof *s;
    if (!n || !rows || !columns) {
        for (int64_t c = 0; c < columns; c++)
            memset(s + c * stride, 0, column_bytes);
        return;
    }
    ThreadCache *cache = thread_cache();
    Graph *graph = cache->graphs[slot] = graph_for(cache->graphs[slot], &slots[slot].storage,
                                                   (GraphShape){n, rows, columns, team_size});
    const bool has_gaps = columns > 1 && stride != rows;
    float *dense = has_gaps ? room_for(&cache->output, (size_t)columns * column_bytes) : s;
    graph_compute(graph, dense, x, y, room_for(&cache->work, graph_work_bytes(graph)));
    for (int64_t c = 0; has_gaps && c < columns; c++)
        memcpy(s + c * stride, dense + c * rows, column_bytes);
}

// The timer asks between timed calls, so ggml's answer is kept.
static size_t prepared_bytes(int slot, int64_t n, int64_t rows) {
    ThreadCache *cache = thread_cache();
    if (cache->tiles[slot].n != n) {
        cache->tiles[slot].n = n;
        cache->tiles[slot].bytes = tiling_bytes(&slots[slot], n);
    }
    return (size_t)((rows + slots[slot].rows - 1) / slots[slot].rows) * cache->tiles[slot].bytes;
}

// A kernel's functions take no context, so each slot has its own three.
#define DEFINE_SLOT(slot)                                                                          \
    static void multiply_##slot(int64_t n, int64_t rows, int64_t columns, float *s,                \
                                int64_t stride, const void *x, const float *y,                     \
                                G_GNUC_UNUSED void *scratch) {                                     \
        multiply(slot, n, rows, columns, s, stride, x, y);                                         \
    }                                                                                              \
    static void repack_##slot(int64_t n, int64_t rows, const void *x, void *prepared) {            \
        if (n && rows)                                                                             \
            tiling_fill(&slots[slot], n, rows, x, prepared);                                       \
    }                                                                                              \
    static size_t bytes_##slot(int64_t n, int64_t rows) {                                          \
        return prepared_bytes(slot, n, rows);                                                      \
    }
#define LIST_SLOT(slot) {multiply_##slot, repack_##slot, bytes_##slot},
// clang-format off
#define EIGHT(F, octal) \
    F(octal##0) F(octal##1) F(octal##2) F(octal##3) F(octal##4) F(octal##5) F(octal##6) F(octal##7)
#define SIXTY_FOUR(F, octal) \
    EIGHT(F, octal##0) EIGHT(F, octal##1) EIGHT(F, octal##2) EIGHT(F, octal##3) \
    EIGHT(F, octal##4) EIGHT(F, octal##5) EIGHT(F, octal##6) EIGHT(F, octal##7)
#define EACH_SLOT(F) SIXTY_FOUR(F, 00) SIXTY_FOUR(F, 01) SIXTY_FOUR(F, 02) SIXTY_FOUR(F, 03)
// clang-format on
EACH_SLOT(DEFINE_SLOT)

static const struct {
    pb_matmul_fn *multiply;
    pb_repack_fn *repack;
    pb_prepared_bytes_fn *bytes;
} slot_functions[SLOTS] = {EACH_SLOT(LIST_SLOT)};

// They are the harness's own threads, which are on those CPUs already.
static void use_threads(int threads, G_GNUC_UNUSED const int *cpus) {
    team_size = threads;
}

static Kernel entrant_new(const MatmulPeer *peer, const Tiling *tiling, const char *variant) {
    if (used_slots == SLOTS)
        fail("--ggml: it has more than %d matmuls", SLOTS);
    const int slot = used_slots++;
    slots[slot] = *tiling;
    Kernel kernel = kernel_new(tiling->storage.format, PB_MATMUL, variant, GGML_VARIANT,
                               (pb_function){.matmul = slot_functions[slot].multiply});
    kernel.has_own_quantiser = true;
    kernel.use_threads = peer->shares_threads ? use_threads : NULL;
    kernel.deviation = peer->is_iks ? ik_deviation(kernel.format) : NULL;
    kernel.caveat = peer->caveat;
    if (tiling->storage.name) {
        kernel.repack = slot_functions[slot].repack;
        kernel.prepared_bytes = slot_functions[slot].bytes;
        kernel.tile_rows = kernel.row_multiple = tiling->rows;
    }
    return kernel;
}

static void add_storage(Catalog *catalog, const MatmulPeer *peer, const Storage *storage,
                        int preference) {
    g_autofree char *variant = g_strconcat(GGML_VARIANT "_", storage->name, NULL);
    Tiling tiling;
    const char *problem = tiling_find(storage, &tiling);
    if (!problem) {
        Kernel kernel = entrant_new(peer, &tiling, variant);
        kernel.preference = preference;
        problem = kernel_declaration_problem(&kernel);
        if (!problem)
            catalog_add(catalog, &kernel);
    }
    if (problem)
        catalog_warn(catalog, "%s/matmul/%s is left out, though llama.cpp may use it: %s.",
                     storage->format->name, variant, problem);
}

void catalog_add_ggml_matmuls(Catalog *catalog, const MatmulPeer *peer, const pb_format *format,
                              pb_dot_fn *dot) {
    enum { USUAL_SIDE = 4096 };
    Kernel stored =
        entrant_new(peer, &(Tiling){.storage = {.api = peer->api, .format = format}}, GGML_VARIANT);
    stored.inner_dot = dot;
    catalog_add(catalog, &stored);
    Storage storages[MOST_STORAGES];
    const int count = graph_storages(peer->api, format, storages);
    for (int i = 0; i < count; i++) // ik_llama.cpp repacks only when it is asked to
        if (storage_takes(&storages[i], round_up_to_blocks(format, USUAL_SIDE), USUAL_SIDE))
            add_storage(catalog, peer, &storages[i], peer->is_iks ? 0 : count - i);
}
