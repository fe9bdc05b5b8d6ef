#include "llama/matrix.h"

#include "llama/kernel_choice.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    char *start;
    size_t bytes;
} Pages;

typedef enum {
    BLANK, // nothing is written yet, and the pages cannot be read
    COPIED,
    IN_FILE,
    GONE // only the prepared form is left
} Storage;

struct Matrix {
    char name[GGML_MAX_NAME];
    const packbench_kernel *kernel;
    int64_t n, rows;

    void *memory;
    size_t memory_bytes;
    const packbench_weights *_Atomic prepared; // NULL while the stored form is newer

    Storage storage;
    Pages pages;
    char *stored; // within those pages
    size_t stored_bytes;
};

static Pages blank_pages(size_t bytes) {
    char *start = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return (Pages){start == MAP_FAILED ? NULL : start, bytes};
}

static void store_in(Matrix *matrix, Storage storage, Pages pages, size_t offset) {
    if (matrix->pages.start)
        munmap(matrix->pages.start, matrix->pages.bytes);
    matrix->storage = storage;
    matrix->pages = pages;
    matrix->stored = pages.start + offset;
}

// Makes the stored form a copy that can be written, at the same address.
static void make_writable(Matrix *matrix) {
    if (matrix->storage == COPIED)
        return;
    const Pages copy = blank_pages(matrix->pages.bytes);
    GGML_ASSERT(copy.start && mprotect(copy.start, copy.bytes, PROT_READ | PROT_WRITE) == 0);
    if (matrix->storage == IN_FILE)
        memcpy(copy.start, matrix->pages.start, copy.bytes);
    GGML_ASSERT(mremap(copy.start, copy.bytes, copy.bytes, MREMAP_MAYMOVE | MREMAP_FIXED,
                       matrix->pages.start) != MAP_FAILED);
    matrix->storage = COPIED;
}

// If `bytes` lie in a read-only mapping of a file, maps them again, since llama.cpp unmaps its own.
static bool store_in_file(Matrix *matrix, const void *bytes) {
    const size_t offset = (uintptr_t)bytes % (size_t)getpagesize();
    const Pages theirs = {(char *)((uintptr_t)bytes - offset), offset + matrix->stored_bytes};
    const Pages ours = {mremap(theirs.start, 0, theirs.bytes, MREMAP_MAYMOVE), theirs.bytes};
    if (ours.start == MAP_FAILED)
        return false;
    // Shared memory that can be written may be a staging area, which the next tensor overwrites.
    if (mprotect(ours.start, ours.bytes, PROT_READ | PROT_WRITE) == 0) {
        munmap(ours.start, ours.bytes);
        return false;
    }
    store_in(matrix, IN_FILE, ours, offset);
    madvise(theirs.start, theirs.bytes, MADV_DONTNEED); // they would be read again from the file
    return true;
}

static void prepare_from(Matrix *matrix, const void *bytes) {
    const packbench_weights *prepared;
    const packbench_status status =
        packbench_prepare(matrix->kernel, matrix->n, matrix->rows, bytes, matrix->memory,
                          matrix->memory_bytes, &prepared);
    if (status)
        GGML_ABORT("packbench: %s: %s", matrix->name, packbench_status_text(status));
    matrix->prepared = prepared;
}

size_t matrix_bytes(const struct ggml_tensor *tensor) {
    const size_t stored = ggml_nbytes(tensor),
                 prepared =
                     packbench_prepared_bytes(kernel_for(tensor), tensor->ne[0], tensor->ne[1]);
    return prepared > stored ? prepared : stored;
}

Matrix *matrix_new(struct ggml_tensor *tensor, bool keep_stored) {
    Matrix *matrix = malloc(sizeof *matrix);
    const Pages pages = matrix ? blank_pages(ggml_nbytes(tensor)) : (Pages){0};
    if (!pages.start) {
        free(matrix);
        return NULL;
    }
    *matrix = (Matrix){.kernel = kernel_for(tensor),
                       .n = tensor->ne[0],
                       .rows = tensor->ne[1],
                       .memory = tensor->data,
                       .memory_bytes = matrix_bytes(tensor),
                       .stored_bytes = pages.bytes};
    memcpy(matrix->name, tensor->name, sizeof matrix->name);
    store_in(matrix, BLANK, pages, 0);
    if (keep_stored)
        make_writable(matrix);
    tensor->data = matrix->stored;
    return matrix;
}

void matrix_free(Matrix *matrix) {
    munmap(matrix->pages.start, matrix->pages.bytes);
    free(matrix);
}

void matrix_write(Matrix *matrix, struct ggml_tensor *tensor, const void *bytes, size_t offset,
                  size_t size) {
    const bool whole = size == matrix->stored_bytes;
    // A scale of 2 or 4 bytes must be aligned for the kernel to read it where it is.
    if (whole && matrix->storage == BLANK && !tensor->view_src &&
        (uintptr_t)bytes % sizeof(float) == 0) {
        prepare_from(matrix, bytes);
        if (!store_in_file(matrix, bytes))
            matrix->storage = GONE;
        tensor->data = matrix->stored;
        return;
    }
    GGML_ASSERT(whole || matrix_stored(matrix));
    make_writable(matrix);
    memcpy(matrix->stored + offset, bytes, size);
    matrix->prepared = NULL;
}

void matrix_fill(Matrix *matrix, uint8_t value) {
    make_writable(matrix);
    memset(matrix->stored, value, matrix->stored_bytes);
    matrix->prepared = NULL;
}

const char *matrix_stored(Matrix *matrix) {
    if (matrix->storage == BLANK)
        make_writable(matrix);
    if (matrix->storage != GONE)
        return matrix->stored;
    fprintf(stderr,
            "packbench: %s is needed as it was stored, but only its repacked form is left. Load "
            "the model with mmap, or with --no-repack.\n",
            matrix->name);
    return NULL;
}

const packbench_weights *matrix_prepared(Matrix *matrix) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (!matrix->prepared) {
        pthread_mutex_lock(&lock);
        if (!matrix->prepared) {
            make_writable(matrix);
            prepare_from(matrix, matrix->stored);
        }
        pthread_mutex_unlock(&lock);
    }
    return matrix->prepared;
}
