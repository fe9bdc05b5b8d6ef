// Each product becomes a custom op in a copy of the graph, which ggml then computes whole. So the
// graph is never split, and our kernels run on ggml's own threads, whatever library made them.
#include "llama/backend.h"

#include "llama/buffers.h"
#include "llama/kernel_choice.h"

#include <ggml-impl.h>
#include <stdatomic.h>

typedef struct Backend Backend;

typedef struct {
    struct ggml_tensor node;
    struct ggml_tensor gathered; // the activations made contiguous, if they were not
    const packbench_weights *weights;
    Backend *backend;
    atomic_int shares_taken;
} Product;

typedef struct {
    void *memory;
    size_t bytes;
} Space;

struct Backend {
    struct ggml_backend outer;
    ggml_backend_t cpu;
    Space nodes, products, gathered;
    void *scratch[GGML_MAX_N_THREADS];
    atomic_bool short_of_memory;
};

bool is_our_product(const struct ggml_tensor *op) {
    return op->op == GGML_OP_MUL_MAT && kernel_for(op->src[0]) &&
           op->src[1]->type == GGML_TYPE_F32 && op->type == GGML_TYPE_F32 && ggml_is_contiguous(op);
}

// With one column, a large matrix is cut into more shares than threads, so that a slow core takes
// fewer. A batch is not, since each share would quantise it again.
static int shares_of(const struct ggml_tensor *weights, int64_t columns, int threads) {
    enum { LEAST_BYTES = 1 << 20, MOST_FOR_A_THREAD = 8 };
    if (columns > 1 || threads == 1)
        return threads;
    const size_t each = weights->nb[2] / LEAST_BYTES / (size_t)threads;
    return threads * (int)MIN(MAX(each, 1), MOST_FOR_A_THREAD);
}

// Each thread starts with the share of its own number. Any others go to whichever thread is free.
static int next_share(Product *product, int shares, int threads) {
    return shares == threads ? shares : threads + product->shares_taken++;
}

static void multiply(struct ggml_tensor *node, int thread, int threads, void *context) {
    Product *product = context;
    threads = MIN(threads, GGML_MAX_N_THREADS);
    if (thread >= threads)
        return;
    void **scratch = &product->backend->scratch[thread];
    if (!*scratch && !(*scratch = malloc(packbench_scratch_bytes()))) {
        product->backend->short_of_memory = true;
        return;
    }
    const int64_t columns = ggml_nrows(node->src[1]);
    const int shares = shares_of(node->src[0], columns, threads);
    for (int share = thread; share < shares; share = next_share(product, shares, threads)) {
        const packbench_status status = packbench_matmul(
            product->weights, columns, node->src[1]->data, node->data, share, shares, *scratch);
        if (status)
            GGML_ABORT("packbench: %s: %s", node->name, packbench_status_text(status));
    }
}

static bool is_computed(const struct ggml_tensor *node) {
    return !ggml_op_is_empty(node->op) && node->flags & GGML_TENSOR_FLAG_COMPUTE;
}

static bool is_to_swap(const struct ggml_tensor *node) {
    return is_computed(node) && is_our_product(node) && matrix_of(node->src[0]) &&
           !ggml_is_empty(node);
}

// Whether ggml can read what it needs of our matrices, for an op that is left to it.
static bool can_read_sources(const struct ggml_tensor *node) {
    for (int i = 0; i < GGML_MAX_SRC && node->src[i]; i++) {
        Matrix *matrix = matrix_of(node->src[i]);
        const char *stored = matrix ? matrix_stored(matrix) : NULL;
        if (matrix && !stored)
            return false;
        if (matrix && node->src[i]->view_src) // a view may be older than the stored form's address
            node->src[i]->data = (char *)(uintptr_t)stored + node->src[i]->view_offs;
    }
    return true;
}

// The old contents are lost.
static bool reserve(Space *space, size_t bytes) {
    if (bytes > space->bytes) {
        free(space->memory);
        space->memory = malloc(bytes);
        space->bytes = space->memory ? bytes : 0;
    }
    return bytes <= space->bytes;
}

static size_t bytes_to_gather(const struct ggml_tensor *activations) {
    return ggml_is_contiguous(activations) ? 0
                                           : (size_t)ggml_nelements(activations) * sizeof(float);
}

static struct ggml_tensor contiguous_copy(struct ggml_tensor *source, void *memory) {
    struct ggml_tensor copy = {.type = GGML_TYPE_F32,
                               .op = GGML_OP_CONT,
                               .flags = GGML_TENSOR_FLAG_COMPUTE,
                               .src = {source},
                               .data = memory};
    for (int i = 0; i < GGML_MAX_DIMS; i++) {
        copy.ne[i] = source->ne[i];
        copy.nb[i] = i ? copy.nb[i - 1] * (size_t)copy.ne[i - 1] : sizeof(float);
    }
    return copy;
}

static void append_product(struct ggml_cgraph *graph, Backend *backend, Product *product,
                           const struct ggml_tensor *node) {
    product->node = *node;
    product->weights = matrix_prepared(matrix_of(node->src[0]));
    product->backend = backend;
    atomic_init(&product->shares_taken, 0);
    if (bytes_to_gather(node->src[1])) {
        product->gathered = contiguous_copy(node->src[1], backend->gathered.memory);
        graph->nodes[graph->n_nodes++] = product->node.src[1] = &product->gathered;
    }
    const struct ggml_custom_op_params call = {multiply, GGML_N_TASKS_MAX, product};
    product->node.op = GGML_OP_CUSTOM;
    ggml_set_op_params(&product->node, &call, sizeof call);
    graph->nodes[graph->n_nodes++] = &product->node;
}

static enum ggml_status compute(ggml_backend_t outer, struct ggml_cgraph *graph) {
    Backend *backend = (Backend *)outer;
    size_t products = 0, gathered = 0;
    for (int i = 0; i < graph->n_nodes; i++) {
        const struct ggml_tensor *node = graph->nodes[i];
        if (is_to_swap(node)) {
            products++;
            gathered = MAX(gathered, bytes_to_gather(node->src[1]));
        } else if (is_computed(node) && !can_read_sources(node)) {
            return GGML_STATUS_FAILED;
        }
    }
    if (!reserve(&backend->nodes, ((size_t)graph->n_nodes + products) * sizeof *graph->nodes) ||
        !reserve(&backend->products, products * sizeof(Product)) ||
        !reserve(&backend->gathered, gathered))
        return GGML_STATUS_ALLOC_FAILED;

    struct ggml_cgraph swapped = *graph;
    swapped.nodes = backend->nodes.memory;
    swapped.n_nodes = 0;
    Product *product = backend->products.memory;
    for (int i = 0; i < graph->n_nodes; i++) {
        if (is_to_swap(graph->nodes[i]))
            append_product(&swapped, backend, product++, graph->nodes[i]);
        else
            swapped.nodes[swapped.n_nodes++] = graph->nodes[i];
    }
    backend->short_of_memory = false;
    const enum ggml_status status = backend->cpu->iface.graph_compute(backend->cpu, &swapped);
    return backend->short_of_memory ? GGML_STATUS_ALLOC_FAILED : status;
}

static void free_backend(ggml_backend_t outer) {
    Backend *backend = (Backend *)outer;
    ggml_backend_free(backend->cpu);
    free(backend->nodes.memory);
    free(backend->products.memory);
    free(backend->gathered.memory);
    for (int thread = 0; thread < GGML_MAX_N_THREADS; thread++)
        free(backend->scratch[thread]);
    free(backend);
}

ggml_backend_t backend_around(ggml_backend_t cpu) {
    Backend *backend = cpu ? calloc(1, sizeof *backend) : NULL;
    if (!backend) {
        ggml_backend_free(cpu);
        return NULL;
    }
    backend->cpu = cpu;
    // The CPU's own id and context make ggml's calls for threads and aborts reach it.
    backend->outer = *cpu;
    backend->outer.iface = (struct ggml_backend_i){
        .get_name = cpu->iface.get_name, .free = free_backend, .graph_compute = compute};
    return &backend->outer;
}
