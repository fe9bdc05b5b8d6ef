// All that the harness knows of an op. The verifier and the timer ask these descriptors, and name
// no op.
#pragma once

#include <kernel.h>
#include <stdio.h>

typedef struct Kernel Kernel;
typedef struct Suite Suite;
typedef struct Trial Trial;
typedef struct Failure Failure;
typedef struct Shrinker Shrinker;

// One piece of work. Ops that do not multiply have one row and no activations.
typedef struct {
    int64_t n, rows;
    const void *input, *activations;
    void *output;
    int64_t columns; // of activations and of results: 1, unless the op takes a batch
    int64_t stride;  // from one column's results to the next, in a batch
} Call;

// What a buffer holds for a row: a byte or a float for each weight, blocks, or one float.
typedef enum { TRITS, FLOATS, BLOCKS, SUMS } Contents;

// Bare loops that are timed beside the kernels. COPY and LAUNCH, an empty kernel, are a GPU's
// alone.
typedef enum { READ, FILL, MEMSET, MULTIPLY, CLOCK, COPY, LAUNCH, PROBE_COUNT } Probe;

typedef struct {
    // Shape
    Contents input, output;
    bool takes_matrix; // one call takes many rows, which may be repacked and shared among threads
    bool takes_batch;  // and many columns of activations, as floats
    bool (*suits)(const pb_format *format);

    // Call. This is also the timed loop, so all that can be decided is decided outside it.
    void (*call)(const Kernel *kernel, const Call *call, int64_t times);
    const char *compiler_flags; // that a user's file needs; may be NULL

    // Cases
    void (*try_cases)(Suite *suite);
    // Cases write one column of quantised activations. For a batch, `widen` adds the other columns,
    // and `to_floats` writes floats that quantise to all of them, changing them if it must.
    void (*widen)(Suite *suite);
    void (*to_floats)(const Kernel *kernel, uint8_t *blocks, int64_t n, int64_t columns, float *y);

    // Oracle. The call's input is as stored, its activations are quantised, and none of its buffers
    // has more than TRIAL_BYTES. At the first wrong element, it fills `failure` and returns false.
    bool (*accepts)(const Kernel *kernel, const Call *call, Failure *failure, bool *deviated);
    void (*simplify)(Shrinker *shrinker); // the values of a wrong trial; may be NULL
    void (*describe)(FILE *out, const Kernel *kernel, const Trial *trial, const Failure *failure);

    // Ceiling: a bit for each Probe that bounds the op, on the CPU and on a GPU.
    unsigned probes, device_probes;
} Op;

const Op *op_of(pb_op op);

static inline bool op_multiplies(pb_op op) {
    return op_of(op)->output == SUMS;
}

static inline bool op_takes_matrix(pb_op op) {
    return op_of(op)->takes_matrix;
}

static inline bool op_takes_batch(pb_op op) {
    return op_of(op)->takes_batch;
}

static inline bool op_encodes(pb_op op) {
    return op_of(op)->output == BLOCKS;
}

static inline bool op_expands(pb_op op) {
    return !op_encodes(op) && !op_multiplies(op);
}

int contents_alignment(const pb_format *format, Contents contents);

// Bytes for one row or column of n weights.
size_t input_bytes(const pb_format *format, pb_op op, int64_t n);
size_t output_bytes(const pb_format *format, pb_op op, int64_t n);
size_t activation_bytes(const pb_format *format, pb_op op, int64_t n); // as a kernel gets them
size_t quantised_activation_bytes(const pb_format *format, pb_op op, int64_t n);

// What n is a multiple of.
int length_step(const pb_format *format, pb_op op);

static inline bool format_holds_trits(const pb_format *format) {
    return format->decode && format->scale_type == PB_SCALE_NONE &&
           format->tensor_scale_type == PB_SCALE_NONE;
}
