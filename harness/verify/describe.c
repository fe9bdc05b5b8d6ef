#include "verify/describe.h"

#include "verify/sandbox.h"

#include <inttypes.h>
#include <reference.h>
#include <string.h>

static const char *const buffer_names[BUFFER_COUNT] = {"input", "activations", "output",
                                                       "repacked weights"};

static const char *plural(int64_t count) {
    return count == 1 ? "" : "s";
}

static void print_block(FILE *out, const char *label, const pb_format *format,
                        const uint8_t *block) {
    fprintf(out, "%s ", label);
    for (int i = 0; i < format->block_bytes; i++)
        fprintf(out, "%02x", block[i]);
    fputc('\n', out);
}

// Finds the bytes that hold a weight by changing each, so that no format has to say.
static void print_source_bytes(FILE *out, const pb_format *format, const uint8_t *block,
                               int element) {
    uint8_t changed[PB_MAX_BLOCK_BYTES];
    int8_t values[PB_MAX_BLOCK_WEIGHTS], others[PB_MAX_BLOCK_WEIGHTS];
    format->decode(block, values);
    fprintf(out, "weight %d", values[element]);
    for (int i = format->code_offset; i < format->code_offset + format->code_bytes; i++) {
        memcpy(changed, block, (size_t)format->block_bytes);
        for (int byte = 0; byte < 256; byte++) {
            changed[i] = (uint8_t)byte;
            format->decode(changed, others);
            if (others[element] != values[element]) {
                fprintf(out, ", from byte %d = 0x%02x", i, block[i]);
                break;
            }
        }
    }
    if (format->scale_type != PB_SCALE_NONE)
        fprintf(out, ", scale %.9g", pb_get_scale(format, block));
}

static const uint8_t *print_weight(FILE *out, const pb_format *format, const uint8_t *row,
                                   int64_t index) {
    const int element = (int)(index % format->block_weights);
    const uint8_t *block = row + index / format->block_weights * format->block_bytes;
    fprintf(out, "block %" PRId64 ", element %d: ", index / format->block_weights, element);
    print_source_bytes(out, format, block, element);
    return block;
}

static void describe_decoded(FILE *out, const pb_format *format, const Trial *trial,
                             const Finding *finding) {
    fprintf(out, "element %" PRId64 ": expected %.9g, got %.9g\n", finding->index,
            finding->expected, finding->actual);
    const uint8_t *block = print_weight(out, format, trial->input, finding->index);
    print_block(out, "\nblock bytes:", format, block);
}

static void describe_encoded(FILE *out, const Kernel *kernel, const Trial *trial,
                             const Finding *finding) {
    const pb_format *format = kernel->format;
    const int64_t block = finding->index / format->block_bytes;
    fprintf(out, "block %" PRId64 ", byte %" PRId64 ": expected 0x%02x, got 0x%02x\n", block,
            finding->index % format->block_bytes, (unsigned)finding->expected,
            (unsigned)finding->actual);
    const float wanted_scale = pb_get_scale(format, finding->expected_block);
    const float actual_scale = pb_get_scale(format, finding->actual_block);
    if (wanted_scale != actual_scale)
        fprintf(out, "scale: expected %.9g, got %.9g\n", wanted_scale, actual_scale);
    int8_t wanted[PB_MAX_BLOCK_WEIGHTS], actual[PB_MAX_BLOCK_WEIGHTS];
    format->decode(finding->expected_block, wanted);
    format->decode(finding->actual_block, actual);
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
    print_block(out, "expected bytes:", format, finding->expected_block);
    print_block(out, "actual bytes:  ", format, finding->actual_block);
}

static void describe_sum(FILE *out, const pb_format *format, const Trial *trial,
                         const Finding *finding) {
    enum { SHOWN = 4 };
    fprintf(out, "row %" PRId64 ": expected %.9g, got %.9g", finding->index, finding->expected,
            finding->actual);
    fprintf(out, finding->tolerance > 0 ? " (rounding allows %.2g)\n" : " (must be exact)\n",
            finding->tolerance);
    const pb_format *activations = format->activations;
    const uint8_t *row = trial->input + (size_t)finding->index * pb_packed_bytes(format, trial->n);
    const uint8_t *first_block = NULL;
    pb_decoder decoder = {.format = activations};
    int64_t terms = 0;
    for (int64_t i = 0; i < trial->n; i++) {
        const uint8_t *stored =
            trial->activations + i / activations->block_weights * activations->block_bytes;
        const int8_t value = pb_decode_next(&decoder, stored)[i % activations->block_weights];
        if (value == 0 || terms++ >= SHOWN)
            continue;
        const uint8_t *block = print_weight(out, format, row, i);
        first_block = first_block ? first_block : block;
        fprintf(out, "; activation %d, scale %.9g\n", value, pb_get_scale(activations, stored));
    }
    if (terms > SHOWN)
        fprintf(out, "and %" PRId64 " more nonzero activations\n", terms - SHOWN);
    else
        fprintf(out, "%s activations are 0\n", terms ? "the other" : "all");
    if (first_block)
        print_block(out, "block bytes:", format, first_block);
}

static void describe_stray(FILE *out, const Kernel *kernel, const Trial *trial,
                           const Finding *finding) {
    const int64_t bytes = (int64_t)trial_bytes(kernel, trial, finding->buffer);
    const bool inside = finding->offset >= 0 && finding->offset < bytes;
    fprintf(out, "%s %s its %s: byte %" PRId64 " of %" PRId64 "\n",
            inside || finding->fault == STRAY_WRITE ? "writes" : "reads or writes",
            inside                ? "to"
            : finding->offset < 0 ? "before the start of"
                                  : "past the end of",
            buffer_names[finding->buffer], finding->offset, bytes);
}

static void describe_input(FILE *out, const Kernel *kernel, const Trial *trial) {
    fprintf(out, "input: %s; %" PRId64 " weight%s", trial->name, trial->n, plural(trial->n));
    if (trial->rows != 1)
        fprintf(out, " in each of %" PRId64 " rows", trial->rows);
    if (trial->placement[INPUT] <= AT_START) {
        fprintf(out, "; buffers %s a guard page\n",
                trial->placement[INPUT] == AT_END ? "end at" : "start after");
        return;
    }
    fprintf(out, "; offsets in a cache line: input %d, output %d", trial->placement[INPUT] % 64,
            trial->placement[OUTPUT] % 64);
    if (op_multiplies(kernel->op))
        fprintf(out, ", activations %d", trial->placement[ACTIVATIONS] % 64);
    fputc('\n', out);
}

void describe_failure(FILE *out, const Kernel *kernel, const Trial *trial, const Finding *finding) {
    switch (finding->fault) {
    case WRONG_VALUE:
        if (op_multiplies(kernel->op))
            describe_sum(out, kernel->format, trial, finding);
        else if (op_encodes(kernel->op))
            describe_encoded(out, kernel, trial, finding);
        else
            describe_decoded(out, kernel->format, trial, finding);
        break;
    case STRAY_WRITE:
    case STRAY_ACCESS:
        describe_stray(out, kernel, trial, finding);
        break;
    case SPOILT_STATE:
        fprintf(out, "leaves %s changed\n", finding->error);
        break;
    case DEVICE_ERROR:
        fprintf(out, "CUDA error: %s\n", finding->error);
        break;
    case HANG:
        fprintf(out, "hangs: one call took more than %d s\n", HANG_SECONDS);
        break;
    case EARLY_EXIT:
        fprintf(out, "exits the process, with status %d\n", finding->code);
        break;
    default:
        fprintf(out, "crashes: %s\n", strsignal(finding->code));
    }
    describe_input(out, kernel, trial);
    if (trial->interrupted)
        fputs("races: it fails only while another thread calls it too. Is any scratch space "
              "static?\n",
              out);
}
