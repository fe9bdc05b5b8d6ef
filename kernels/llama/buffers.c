#include "llama/buffers.h"

#include "llama/kernel_choice.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

typedef struct Entry {
    Matrix *matrix;
    struct Entry *next;
} Entry;

typedef struct {
    char *memory;
    Entry *entries;
    int count_of_type[GGML_TYPE_COUNT];
    size_t unwritten_bytes; // of its matrices
} Buffer;

Matrix *matrix_of(const struct ggml_tensor *tensor) {
    const struct ggml_tensor *whole = tensor->view_src ? tensor->view_src : tensor;
    const struct ggml_backend_buffer_type *type = whole->buffer ? whole->buffer->buft : NULL;
    return type == &weight_buffers || type == &device_buffers ? whole->extra : NULL;
}

static void free_buffer(ggml_backend_buffer_t buffer) {
    Buffer *own = buffer->context;
    for (Entry *entry = own->entries, *next; entry; entry = next) {
        next = entry->next;
        matrix_free(entry->matrix);
        free(entry);
    }
    free(own->memory);
    free(own);
}

static void *base_of(ggml_backend_buffer_t buffer) {
    return ((Buffer *)buffer->context)->memory;
}

static enum ggml_status init_tensor(ggml_backend_buffer_t buffer, struct ggml_tensor *tensor) {
    Buffer *own = buffer->context;
    tensor->extra = NULL;
    // In a compute buffer, tensors come and go with each graph.
    if (!kernel_for(tensor) || buffer->usage == GGML_BACKEND_BUFFER_USAGE_COMPUTE)
        return GGML_STATUS_SUCCESS;
    Entry *entry = malloc(sizeof *entry);
    tensor->extra = entry ? matrix_new(tensor, buffer->buft == &device_buffers) : NULL;
    if (!tensor->extra) {
        free(entry);
        return GGML_STATUS_ALLOC_FAILED;
    }
    *entry = (Entry){tensor->extra, own->entries};
    own->entries = entry;
    own->count_of_type[tensor->type]++;
    own->unwritten_bytes += ggml_nbytes(tensor);
    return GGML_STATUS_SUCCESS;
}

static void say_what_was_taken(ggml_backend_buffer_t buffer) {
    const Buffer *own = buffer->context;
    const char *separator = "";
    fprintf(stderr, "packbench: took %.1f MiB of matrices:", (double)buffer->size / (1 << 20));
    for (enum ggml_type type = 0; type < GGML_TYPE_COUNT; type++) {
        if (!own->count_of_type[type])
            continue;
        fprintf(stderr, "%s %d of %s", separator, own->count_of_type[type], ggml_type_name(type));
        separator = ",";
    }
    fputc('\n', stderr);
}

static void set_tensor(ggml_backend_buffer_t buffer, struct ggml_tensor *tensor, const void *bytes,
                       size_t offset, size_t size) {
    Buffer *own = buffer->context;
    Matrix *matrix = matrix_of(tensor);
    if (!matrix) {
        memcpy((char *)tensor->data + offset, bytes, size);
        return;
    }
    matrix_write(matrix, tensor, bytes, tensor->view_offs + offset, size);
    if (buffer->buft == &weight_buffers && own->unwritten_bytes >= size) {
        own->unwritten_bytes -= size;
        if (!own->unwritten_bytes)
            say_what_was_taken(buffer);
    }
}

static void get_tensor(ggml_backend_buffer_t buffer, const struct ggml_tensor *tensor, void *bytes,
                       size_t offset, size_t size) {
    (void)buffer;
    Matrix *matrix = matrix_of(tensor);
    const char *stored = matrix ? matrix_stored(matrix) : tensor->data;
    GGML_ASSERT(stored);
    memcpy(bytes, stored + (matrix ? tensor->view_offs : 0) + offset, size);
}

static void clear(ggml_backend_buffer_t buffer, uint8_t value) {
    const Buffer *own = buffer->context;
    memset(own->memory, value, buffer->size);
    for (const Entry *entry = own->entries; entry; entry = entry->next)
        matrix_fill(entry->matrix, value);
}

static const char *name_of(ggml_backend_buffer_type_t type) {
    return type->context;
}

// Each token reads every weight once, so with small pages it would miss the TLB on every page.
static ggml_backend_buffer_t new_buffer(ggml_backend_buffer_type_t type, size_t bytes) {
    static const struct ggml_backend_buffer_i calls = {.free_buffer = free_buffer,
                                                       .get_base = base_of,
                                                       .init_tensor = init_tensor,
                                                       .set_tensor = set_tensor,
                                                       .get_tensor = get_tensor,
                                                       .clear = clear};
    Buffer *own = calloc(1, sizeof *own);
    void *memory;
    if (!own || posix_memalign(&memory, bytes < HUGE_PAGE ? CACHE_LINE : HUGE_PAGE, bytes) != 0) {
        free(own);
        return NULL;
    }
    own->memory = memory;
    madvise(memory, bytes - bytes % HUGE_PAGE, MADV_HUGEPAGE);
    return ggml_backend_buffer_init(type, calls, own, bytes);
}

static size_t alignment_of(ggml_backend_buffer_type_t type) {
    (void)type;
    return CACHE_LINE;
}

static size_t bytes_for(ggml_backend_buffer_type_t type, const struct ggml_tensor *tensor) {
    (void)type;
    return matrix_bytes(tensor);
}

#define TYPE_CALLS                                                                                 \
    {                                                                                              \
        .get_name = name_of, .alloc_buffer = new_buffer, .get_alignment = alignment_of,            \
        .get_alloc_size = bytes_for                                                                \
    }

struct ggml_backend_buffer_type weight_buffers = {.iface = TYPE_CALLS, .context = "CPU_PACKBENCH"};
struct ggml_backend_buffer_type device_buffers = {.iface = TYPE_CALLS, .context = "PACKBENCH"};
