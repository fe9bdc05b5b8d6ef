// A kernel as the harness sees it, wherever it came from, and the one way to call it.
#pragma once

#include "ops/op.h"

#include <device.h>

enum { MAX_NAME = 160 };

// Starting CUDA may wake the GPU, make a context and compile PTX.
enum { DEVICE_OPEN_SECONDS = 120 };

// A documented way in which an outside kernel may differ from the reference and still be ranked.
typedef struct {
    const char *text;
    bool (*explains)(const pb_format *format, const float *input, const uint8_t *expected_block,
                     const uint8_t *actual_block); // for a quantiser
    double relative_error; // for a product: of each weight, as a share of its block's range
    // Takes out of a trial's weights the codes that it gets wrong. Returns whether there were any.
    bool (*avoid)(const pb_format *format, uint8_t *blocks, size_t bytes);
} Deviation;

struct Kernel {
    char name[MAX_NAME];    // FORMAT/OP/VARIANT
    char variant[MAX_NAME]; // ISA_TECHNIQUE, or an outside kernel's own name
    char isa[16];           // for an outside kernel, its source
    const pb_format *format;
    pb_op op;
    pb_features needs;
    int tile_rows;    // threads may split its rows at any multiple of this
    int row_multiple; // a product that takes only such row counts; else 1
    pb_function function;
    pb_repack_fn *repack;
    pb_prepared_bytes_fn *prepared_bytes; // NULL if it reads as many bytes as are stored
    int preference;   // above 0, llama.cpp picks it over the stored weights, and the highest first
    bool row_by_row;  // a gemv whose function is a dot
    bool relocatable; // a fresh copy of its library needs no setting up
    bool is_scalar_peer;    // an outside kernel whose loop is scalar
    bool has_own_quantiser; // a matmul that may quantise activations to another 8-bit format
    // If not NULL, the kernel shares out its own work, among as many threads as it was last told.
    void (*use_threads)(int threads, const int *cpus);
    pb_dot_fn *inner_dot; // an outside matmul's loop for one column, if that is known
    const Deviation *deviation;
    const char *caveat; // goes wherever its figures go
    // Both NULL on the CPU. A kernel on a GPU has no `function`, and is not for kernel_call.
    const pb_device *device;
    const pb_device_kernel *on_device;
};

Kernel kernel_new(const pb_format *format, pb_op op, const char *variant, const char *isa,
                  pb_function function);
Kernel kernel_from_catalog(const pb_kernel *entry);
void kernel_call(const Kernel *kernel, const Call *call, int64_t times);
bool kernels_share_work(const Kernel *a, const Kernel *b); // same family, op and processor

// The bytes that it reads of so many rows: as stored, or as its repack writes them.
size_t kernel_input_bytes(const Kernel *kernel, int64_t n, int64_t rows);
int kernel_split_rows(const Kernel *kernel); // its tile, or the usual one if that is larger

// A part of a product. Its first row is a multiple of the kernel's tile.
Call call_on_share(const Kernel *kernel, const Call *call, pb_share share);

// A repack may write at most this many times the stored bytes.
enum { MOST_GROWTH = 2 };
const char *kernel_declaration_problem(const Kernel *kernel); // NULL if there is none
