// The ops unpack and dequant. For our formats, both must give the reference's bytes.
#include "ops/cases.h"
#include "ops/foreign.h"
#include "verify/describe.h"
#include "verify/shrink.h"

#include <inttypes.h>
#include <math.h>
#include <reference.h>

static void call_unpack(const Kernel *kernel, const Call *call, int64_t times) {
    pb_unpack_fn *const function = kernel->function.unpack;
    for (const Call c = *call; times--;)
        function(c.input, c.output, c.n);
}

static void call_dequant(const Kernel *kernel, const Call *call, int64_t times) {
    pb_dequant_fn *const function = kernel->function.dequant;
    for (const Call c = *call; times--;)
        function(c.input, c.output, c.n);
}

static _Alignas(8) uint8_t expected[TRIAL_BYTES];

static bool accepts_trits(const Kernel *kernel, const Call *call, Failure *failure,
                          bool *deviated) {
    (void)deviated;
    const pb_format *format = kernel->format;
    const size_t n = (size_t)call->n;
    const uint8_t *input = call->input, *output = call->output;
    pb_reference_unpack(format, input, (int8_t *)expected, call->n);
    for (size_t i = 0; (i = first_difference(output, expected, i, n)) < n; i++) {
        const size_t block = i / (size_t)format->block_weights;
        if (input[block * (size_t)format->block_bytes] < 256 - format->invalid_codes)
            return wrong_value(failure, (int64_t)i, expected[i], output[i]);
    }
    return true;
}

// No specification fixes the order of a foreign decode's multiplications.
static bool accepts_foreign(const pb_format *format, const Call *call, Failure *failure) {
    float *weights = (float *)expected;
    const uint8_t *block = call->input;
    for (int64_t i = 0; i < call->n; i += format->block_weights, block += format->block_bytes) {
        const float tolerance = 0x1p-21f * foreign_decode(format, block, weights);
        const float *output = (const float *)call->output + i;
        for (int j = 0; j < format->block_weights; j++)
            if (!(fabsf(output[j] - weights[j]) <= tolerance))
                return wrong_value(failure, i + j, weights[j], output[j]);
    }
    return true;
}

static bool accepts_floats(const Kernel *kernel, const Call *call, Failure *failure,
                           bool *deviated) {
    (void)deviated;
    if (format_is_foreign(kernel->format))
        return accepts_foreign(kernel->format, call, failure);
    const size_t n = (size_t)call->n;
    pb_reference_dequant(kernel->format, call->input, (float *)expected, call->n);
    const size_t i = first_difference(call->output, expected, 0, n * sizeof(float)) / sizeof(float);
    return i == n ||
           wrong_value(failure, (int64_t)i, ((float *)expected)[i], ((float *)call->output)[i]);
}

static void describe(FILE *out, const Kernel *kernel, const Trial *trial, const Failure *failure) {
    fprintf(out, "element %" PRId64 ": expected %.9g, got %.9g\n", failure->index,
            failure->expected, failure->actual);
    const uint8_t *block = print_weight(out, kernel->format, trial->input, failure->index);
    print_block(out, "\nblock bytes:", kernel->format, block);
}

static bool has_scale(const pb_format *format) {
    return !format_holds_trits(format);
}

const Op unpack_op = {.input = BLOCKS,
                      .output = TRITS,
                      .suits = format_holds_trits,
                      .call = call_unpack,
                      .try_cases = try_decoding_cases,
                      .accepts = accepts_trits,
                      .describe = describe,
                      .probes = 1 << FILL | 1 << MEMSET};

const Op dequant_op = {.input = BLOCKS,
                       .output = FLOATS,
                       .suits = has_scale,
                       .call = call_dequant,
                       .try_cases = try_decoding_cases,
                       .accepts = accepts_floats,
                       .simplify = simplify_scales,
                       .describe = describe,
                       .probes = 1 << FILL | 1 << MEMSET,
                       .device_probes = 1 << FILL | 1 << COPY};
