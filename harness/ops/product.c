// The ops dot and gemv: rows of weights times one row of quantised activations.
#include "ops/product.h"

#include "ops/cases.h"
#include "ops/foreign.h"
#include "ops/sums.h"
#include "verify/describe.h"
#include "verify/shrink.h"

#include <inttypes.h>
#include <reference.h>
#include <sys/param.h>

static void call_dot(const Kernel *kernel, const Call *call, int64_t times) {
    pb_dot_fn *const function = kernel->function.dot;
    const size_t row_bytes = pb_packed_bytes(kernel->format, call->n);
    for (const Call c = *call; times--;) {
        const char *row = c.input;
        for (int64_t r = 0; r < c.rows; r++, row += row_bytes)
            function((int)c.n, (float *)c.output + r, 0, row, 0, c.activations, 0, 1);
    }
}

static void call_gemv(const Kernel *kernel, const Call *call, int64_t times) {
    pb_gemv_fn *const function = kernel->function.gemv;
    if (kernel->row_by_row)
        call_dot(kernel, call, times);
    else
        for (const Call c = *call; times--;)
            function(c.n, c.rows, c.output, c.input, c.activations);
}

// Equal columns share their reference, which makes a copy a cheap way to widen a case.
bool product_accepts(const Kernel *kernel, const Call *call, Failure *failure, bool *deviated) {
    static Sum sums[TRIAL_BYTES / sizeof(Sum)]; // no case has more rows
    const size_t bytes = pb_packed_bytes(kernel->format->activations, call->n);
    Call column = *call;
    for (int64_t c = 0; c < call->columns; c++) {
        const uint8_t *own = (const uint8_t *)call->activations + (size_t)c * bytes;
        column.activations = own;
        if (c == 0 || memcmp(own, own - bytes, bytes) != 0)
            oracle_sums(kernel->format, &column, sums);
        if (!sums_accept(kernel, sums, 1, (float *)call->output + c * call->stride, call->rows,
                         failure, deviated)) {
            failure->column = c;
            return false;
        }
    }
    return true;
}

static int64_t count_weights(const Sandbox *sandbox) {
    return sandbox->trial.n * sandbox->trial.columns;
}

static bool zero_activations(Sandbox *sandbox, int64_t first, int64_t count) {
    const pb_format *format = sandbox->kernel->format->activations;
    const int weights = format->block_weights;
    bool changed = false;
    for (int64_t at = first / weights * weights; at < first + count; at += weights)
        changed |=
            activations_clear(format, sandbox->trial.activations + pb_packed_bytes(format, at),
                              (int)MAX(first - at, 0), (int)MIN(first + count - at, weights));
    return changed;
}

void product_simplify(Shrinker *shrinker) {
    Sandbox *sandbox = shrinker->sandbox;
    simplify_scales(shrinker);
    set_scales_to_one(sandbox->kernel->format->activations, sandbox->trial.activations,
                      count_weights(sandbox));
    still_fails(shrinker);
    minimise(shrinker, (Part){count_weights, zero_activations});
    minimise_blocks(shrinker);
}

// Returns whether it is nonzero.
static bool describe_activation(char *text, size_t bytes, const pb_format *format,
                                const uint8_t *block, int element) {
    if (format_is_foreign(format)) {
        static float y[MOST_BLOCK_WEIGHTS];
        format_to_floats(format, block, y, format->block_weights);
        snprintf(text, bytes, "%.9g", y[element]);
        return y[element] != 0;
    }
    int8_t values[PB_MAX_BLOCK_WEIGHTS];
    format->decode(block, values);
    snprintf(text, bytes, "%d, scale %.9g", values[element], pb_get_scale(format, block));
    return values[element] != 0;
}

void product_describe(FILE *out, const Kernel *kernel, const Trial *trial, const Failure *failure) {
    enum { SHOWN = 4 };
    const pb_format *format = kernel->format;
    fprintf(out, "row %" PRId64, failure->index);
    if (op_takes_batch(kernel->op))
        fprintf(out, ", column %" PRId64, failure->column);
    fprintf(out, ": expected %.9g, got %.9g", failure->expected, failure->actual);
    fprintf(out, failure->tolerance > 0 ? " (rounding allows %.2g)\n" : " (must be exact)\n",
            failure->tolerance);
    const pb_format *activations = format->activations;
    const uint8_t *row = trial->input + (size_t)failure->index * pb_packed_bytes(format, trial->n);
    const uint8_t *first_block = NULL;
    int64_t terms = 0;
    for (int64_t i = 0; i < trial->n; i++) {
        char activation[64];
        const int64_t at = failure->column * trial->n + i;
        const int element = (int)(at % activations->block_weights);
        const uint8_t *stored = trial->activations + pb_packed_bytes(activations, at - element);
        if (!describe_activation(activation, sizeof activation, activations, stored, element) ||
            terms++ >= SHOWN)
            continue;
        const uint8_t *block = print_weight(out, format, row, i);
        first_block = first_block ? first_block : block;
        fprintf(out, "; activation %s\n", activation);
    }
    if (terms > SHOWN)
        fprintf(out, "and %" PRId64 " more nonzero activations\n", terms - SHOWN);
    else
        fprintf(out, "%s activations are 0\n", terms ? "the other" : "all");
    if (first_block)
        print_block(out, "block bytes:", format, first_block);
}

bool format_has_activations(const pb_format *format) {
    return format->activations;
}

const Op dot_op = {.input = BLOCKS,
                   .output = SUMS,
                   .suits = format_has_activations,
                   .call = call_dot,
                   .try_cases = try_product_cases,
                   .accepts = product_accepts,
                   .simplify = product_simplify,
                   .describe = product_describe,
                   .probes = 1 << READ | 1 << MULTIPLY};

const Op gemv_op = {.input = BLOCKS,
                    .output = SUMS,
                    .takes_matrix = true,
                    .suits = format_has_activations,
                    .call = call_gemv,
                    .try_cases = try_product_cases,
                    .accepts = product_accepts,
                    .simplify = product_simplify,
                    .describe = product_describe,
                    .probes = 1 << READ | 1 << MULTIPLY,
                    .device_probes = 1 << READ};
