// A kernel as the harness sees it, wherever it came from, and the one way to call it.
#pragma once

#include <device.h>
#include <kernel.h>

enum { MAX_NAME = 160 };

// Starting CUDA may wake the GPU, make a context and compile PTX.
enum { DEVICE_OPEN_SECONDS = 120 };

// A documented way in which an outside quantiser may differ from the reference and still be ranked.
typedef struct {
    const char *text;
    bool (*explains)(const pb_format *format, const float *input, const uint8_t *expected_block,
                     const uint8_t *actual_block);
} Deviation;

typedef struct {
    char name[MAX_NAME];    // FORMAT/OP/VARIANT
    char variant[MAX_NAME]; // ISA_TECHNIQUE, or an outside kernel's own name
    char isa[16];           // for an outside kernel, its source
    const pb_format *format;
    pb_op op;
    pb_features needs;
    pb_function function;
    pb_repack_fn *repack;
    bool row_by_row;     // a gemv whose function is a dot
    bool relocatable;    // a fresh copy of its library needs no setting up
    bool is_scalar_peer; // an outside kernel whose loop is scalar
    int row_multiple;    // a gemv that takes only such row counts; else 1
    const Deviation *deviation;
    const char *caveat; // goes wherever its figures go
    // Both NULL on the CPU. A kernel on a GPU has no `function`, and is not for kernel_call.
    const pb_device *device;
    const pb_device_kernel *on_device;
} Kernel;

// One piece of work. Ops other than dot and gemv have one row and no activations.
typedef struct {
    int64_t n, rows;
    const void *input, *activations;
    void *output;
} Call;

Kernel kernel_new(const pb_format *format, pb_op op, const char *variant, const char *isa,
                  pb_function function);
Kernel kernel_from_catalog(const pb_kernel *entry);
void kernel_call(const Kernel *kernel, const Call *call, int64_t times);
bool kernels_share_work(const Kernel *a, const Kernel *b); // same family, op and processor

static inline bool op_multiplies(pb_op op) {
    return op == PB_DOT || op == PB_GEMV;
}

static inline bool op_encodes(pb_op op) {
    return op == PB_PACK || op == PB_QUANTIZE;
}

static inline bool op_expands(pb_op op) {
    return op == PB_UNPACK || op == PB_DEQUANT;
}

// Bytes for one row of n weights.
size_t input_bytes(const pb_format *format, pb_op op, int64_t n);
size_t output_bytes(const pb_format *format, pb_op op, int64_t n);
size_t activation_bytes(const pb_format *format, pb_op op, int64_t n);
