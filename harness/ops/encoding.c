// The ops pack and quantize. Both must give the reference's bytes, if the format specifies them.
#include "ops/cases.h"
#include "ops/fit.h"
#include "verify/describe.h"

#include <inttypes.h>
#include <reference.h>
#include <string.h>

static void call_pack(const Kernel *kernel, const Call *call, int64_t times) {
    pb_pack_fn *const function = kernel->function.pack;
    for (const Call c = *call; times--;)
        function(c.input, c.output, c.n);
}

static void call_quantize(const Kernel *kernel, const Call *call, int64_t times) {
    pb_quantize_fn *const function = kernel->function.quantize;
    for (const Call c = *call; times--;)
        function(c.input, c.output, c.n);
}

static bool accepts(const Kernel *kernel, const Call *call, Failure *failure, bool *deviated) {
    static _Alignas(8) uint8_t expected[TRIAL_BYTES];
    const pb_format *format = kernel->format;
    if (fit_reference(format))
        return fit_accepts(kernel, call, failure);
    const float *floats = call->input;
    const uint8_t *output = call->output;
    const size_t bytes = pb_packed_bytes(format, call->n), size = (size_t)format->block_bytes;
    if (kernel->op == PB_PACK)
        pb_reference_pack(format, call->input, expected, call->n);
    else
        pb_reference_quantize(format, floats, expected, call->n);
    for (size_t i = 0; (i = first_difference(output, expected, i, bytes)) < bytes;
         i += size - i % size) {
        const size_t block = i / size, start = block * size;
        if (kernel->deviation &&
            kernel->deviation->explains(format, floats + block * (size_t)format->block_weights,
                                        expected + start, output + start)) {
            *deviated = true;
            continue;
        }
        memcpy(failure->expected_block, expected + start, size);
        memcpy(failure->actual_block, output + start, size);
        return wrong_value(failure, (int64_t)i, expected[i], output[i]);
    }
    return true;
}

static void describe(FILE *out, const Kernel *kernel, const Trial *trial, const Failure *failure) {
    const pb_format *format = kernel->format;
    if (fit_reference(format)) {
        fit_describe(out, kernel, trial, failure);
        return;
    }
    const int64_t block = failure->index / format->block_bytes;
    fprintf(out, "block %" PRId64 ", byte %" PRId64 ": expected 0x%02x, got 0x%02x\n", block,
            failure->index % format->block_bytes, (unsigned)failure->expected,
            (unsigned)failure->actual);
    const float wanted_scale = pb_get_scale(format, failure->expected_block);
    const float actual_scale = pb_get_scale(format, failure->actual_block);
    if (wanted_scale != actual_scale)
        fprintf(out, "scale: expected %.9g, got %.9g\n", wanted_scale, actual_scale);
    int8_t wanted[PB_MAX_BLOCK_WEIGHTS], actual[PB_MAX_BLOCK_WEIGHTS];
    format->decode(failure->expected_block, wanted);
    format->decode(failure->actual_block, actual);
    for (int j = 0; j < format->block_weights; j++) {
        if (wanted[j] == actual[j])
            continue;
        fprintf(out, "element %d: expected %d, got %d", j, wanted[j], actual[j]);
        if (kernel->op == PB_QUANTIZE)
            fprintf(out, ", for the input %.9g",
                    ((const float *)trial->input)[block * format->block_weights + j]);
        fputc('\n', out);
        break;
    }
    print_block(out, "expected bytes:", format, failure->expected_block);
    print_block(out, "actual bytes:  ", format, failure->actual_block);
}

static bool has_quantiser(const pb_format *format) {
    return format->quantize || fit_reference(format);
}

const Op pack_op = {.input = TRITS,
                    .output = BLOCKS,
                    .suits = format_holds_trits,
                    .call = call_pack,
                    .try_cases = try_encoding_cases,
                    .accepts = accepts,
                    .describe = describe,
                    .probes = 1 << READ};

// A quantiser must round as ggml's does, which a fused multiply-add would not.
const Op quantize_op = {.input = FLOATS,
                        .output = BLOCKS,
                        .suits = has_quantiser,
                        .call = call_quantize,
                        .compiler_flags = "-ffp-contract=off",
                        .try_cases = try_encoding_cases,
                        .accepts = accepts,
                        .describe = describe,
                        .probes = 1 << READ};
