// The op matmul: rows of weights times a batch of columns of floats.
//
// The kernel quantises the floats, and yet it can be checked exactly. They are made from quantised
// blocks in such a way that a right quantiser gives those blocks back.
#include "ops/cases.h"
#include "ops/foreign.h"
#include "ops/product.h"
#include "platform/guarded.h"

#include <math.h>
#include <reference.h>
#include <stdlib.h>

static _Thread_local void *thread_scratch;

static void poison_scratch(void) {
    if (!thread_scratch)
        thread_scratch = guarded_private(PB_SCRATCH_BYTES);
    memset(thread_scratch, 0xff, PB_SCRATCH_BYTES);
}

static void call_matmul(const Kernel *kernel, const Call *call, int64_t times) {
    if (!thread_scratch)
        poison_scratch();
    void *const scratch = thread_scratch;
    pb_matmul_fn *const function = kernel->function.matmul;
    for (const Call c = *call; times--;)
        function(c.n, c.rows, c.columns, c.output, c.stride, c.input, c.activations, scratch);
}

// A quantiser gives its largest input the code 127, so each group that might share a scale must
// hold that code, or only zeros.
static void stretch_largest(int8_t *values, int count) {
    enum { GROUP = 32 };
    for (int8_t *group = values; group < values + count; group += GROUP) {
        int8_t *largest = group;
        for (int8_t *value = group; value < group + GROUP; value++)
            largest = abs(*value) > abs(*largest) ? value : largest;
        if (*largest)
            *largest = *largest < 0 ? -127 : 127;
    }
}

// Values lie up to 3/8 of a step from their code, so a quantiser that does not round is caught.
static float nudged(int value, int64_t position) {
    const int eighths = abs(value) == 127 || !value ? 0 : (int)(position * 5 % 7) - 3;
    return (float)value + (float)eighths / 8;
}

// One power of two for a whole column survives any quantiser, whatever its blocks and its scales.
static float plainest_scale(const pb_format *format, const uint8_t *first_block) {
    int exponent;
    frexpf(pb_get_scale(format, first_block), &exponent);
    return ldexpf(1, (exponent - 1) % 8);
}

static void column_to_floats(const Kernel *kernel, uint8_t *block, int64_t n, float *y) {
    const pb_format *format = kernel->format->activations;
    if (format_is_foreign(format)) { // its own quantiser made these blocks
        format_to_floats(format, block, y, n);
        return;
    }
    const float common_scale = n ? plainest_scale(format, block) : 1;
    int8_t values[PB_MAX_BLOCK_WEIGHTS];
    for (int64_t i = 0; i < n; i += format->block_weights, block += format->block_bytes) {
        format->decode(block, values);
        stretch_largest(values, format->block_weights);
        format->encode(values, block);
        if (kernel->has_own_quantiser)
            pb_set_scale(format, block, common_scale);
        const float scale = pb_get_scale(format, block);
        for (int j = 0; j < format->block_weights; j++)
            y[i + j] =
                scale * (kernel->has_own_quantiser ? (float)values[j] : nudged(values[j], i + j));
    }
}

static void to_floats(const Kernel *kernel, uint8_t *blocks, int64_t n, int64_t columns, float *y) {
    const size_t bytes = pb_packed_bytes(kernel->format->activations, n);
    for (int64_t c = 0, copies; c < columns; c += copies) {
        uint8_t *column = blocks + (size_t)c * bytes;
        for (copies = 1;
             c + copies < columns && memcmp(column, column + (size_t)copies * bytes, bytes) == 0;)
            copies++;
        column_to_floats(kernel, column, n, y + c * n);
        for (int64_t copy = 1; copy < copies; copy++) {
            memcpy(column + (size_t)copy * bytes, column, bytes);
            memcpy(y + (c + copy) * n, y + c * n, (size_t)n * sizeof *y);
        }
    }
}

// Kernels have a loop for each of several widths, and copies of one column take a case to each.
static void widen(Suite *suite) {
    Trial *trial = suite->trial;
    const size_t bytes = pb_packed_bytes(suite->format->activations, trial->n);
    trial->columns = suite->columns ? suite->columns : 1 << suite->submitted / 2 % 4;
    for (int64_t c = suite->distinct_columns ? trial->columns : 1; c < trial->columns; c++)
        memcpy(trial->activations + (size_t)c * bytes, trial->activations, bytes);
    if (suite->submitted % 29 == 0) // each time would double the cost
        poison_scratch();
}

const Op matmul_op = {.input = BLOCKS,
                      .output = SUMS,
                      .takes_matrix = true,
                      .takes_batch = true,
                      .suits = format_has_activations,
                      .call = call_matmul,
                      .try_cases = try_batch_cases,
                      .widen = widen,
                      .to_floats = to_floats,
                      .accepts = product_accepts,
                      .simplify = product_simplify,
                      .describe = product_describe,
                      .probes = 1 << READ | 1 << MULTIPLY};
