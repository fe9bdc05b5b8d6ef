#include "verify/describe.h"

#include "ops/foreign.h"
#include "verify/sandbox.h"

#include <inttypes.h>
#include <reference.h>
#include <string.h>

static const char *const buffer_names[BUFFER_COUNT] = {"input", "activations", "output",
                                                       "repacked weights"};

static const char *plural(int64_t count) {
    return count == 1 ? "" : "s";
}

void print_block(FILE *out, const char *label, const pb_format *format, const uint8_t *block) {
    fprintf(out, "%s ", label);
    for (int i = 0; i < format->block_bytes && i < PB_MAX_BLOCK_BYTES; i++)
        fprintf(out, "%02x", block[i]);
    fputs(format->block_bytes > PB_MAX_BLOCK_BYTES ? "...\n" : "\n", out);
}

// Finds the bytes that hold a weight by changing each, so that no format has to say.
static void print_source_bytes(FILE *out, const pb_format *format, const uint8_t *block,
                               int element) {
    uint8_t changed[PB_MAX_BLOCK_BYTES];
    int8_t values[PB_MAX_BLOCK_WEIGHTS], others[PB_MAX_BLOCK_WEIGHTS];
    format->decode(block, values);
    pb_decoder decoder = {.format = format};
    fprintf(out, "weight %d", pb_decode_next(&decoder, block)[element]);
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
    const int sub = element / pb_sub_block_weights(format);
    if (format->sub_blocks)
        fprintf(out, ", sub-block %d with scale %d", sub, decoder.sub_scales[sub]);
    if (pb_has_minimums(format))
        fprintf(out, " and minimum %d x %.9g", decoder.sub_minimums[sub],
                pb_get_minimum_scale(format, block));
}

// Its scales are among the bytes, since nothing says where they are.
static void print_foreign_source_bytes(FILE *out, const pb_format *format, const uint8_t *block,
                                       int element) {
    enum { SHOWN = 12 };
    static _Alignas(8) uint8_t changed[MOST_BLOCK_BYTES];
    static float weights[MOST_BLOCK_WEIGHTS], others[MOST_BLOCK_WEIGHTS];
    format_to_floats(format, block, weights, format->block_weights);
    fprintf(out, "weight %.9g", weights[element]);
    for (int i = 0, found = 0; i < format->block_bytes && found < SHOWN; i++) {
        memcpy(changed, block, (size_t)format->block_bytes);
        for (int bit = 0; bit < 8; bit++) {
            changed[i] = (uint8_t)(block[i] ^ 1 << bit);
            format_to_floats(format, changed, others, format->block_weights);
            if (others[element] != weights[element]) {
                fprintf(out, ", %s%d = 0x%02x", found++ ? "" : "from byte ", i, block[i]);
                break;
            }
        }
    }
}

const uint8_t *print_weight(FILE *out, const pb_format *format, const uint8_t *row, int64_t index) {
    const int element = (int)(index % format->block_weights);
    const uint8_t *block = row + index / format->block_weights * format->block_bytes;
    fprintf(out, "block %" PRId64 ", element %d: ", index / format->block_weights, element);
    (format_is_foreign(format) ? print_foreign_source_bytes : print_source_bytes)(out, format,
                                                                                  block, element);
    return block;
}

static void describe_stray(FILE *out, const Kernel *kernel, const Trial *trial,
                           const Failure *failure) {
    const int64_t bytes = (int64_t)trial_bytes(kernel, trial, failure->buffer);
    const bool inside = failure->offset >= 0 && failure->offset < bytes;
    fprintf(out, "%s %s its %s: byte %" PRId64 " of %" PRId64 "\n",
            inside || failure->fault == STRAY_WRITE ? "writes" : "reads or writes",
            inside                ? "to"
            : failure->offset < 0 ? "before the start of"
                                  : "past the end of",
            buffer_names[failure->buffer], failure->offset, bytes);
}

static void describe_input(FILE *out, const Kernel *kernel, const Trial *trial) {
    fprintf(out, "input: %s; %" PRId64 " weight%s", trial->name, trial->n, plural(trial->n));
    if (trial->rows != 1)
        fprintf(out, " in each of %" PRId64 " rows", trial->rows);
    if (op_takes_batch(kernel->op))
        fprintf(out, ", times %" PRId64 " column%s", trial->columns, plural(trial->columns));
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

void describe_failure(FILE *out, const Kernel *kernel, const Trial *trial, const Failure *failure) {
    switch (failure->fault) {
    case WRONG_VALUE:
        op_of(kernel->op)->describe(out, kernel, trial, failure);
        break;
    case STRAY_WRITE:
    case STRAY_ACCESS:
        describe_stray(out, kernel, trial, failure);
        break;
    case SPOILT_STATE:
        fprintf(out, "leaves %s changed\n", failure->error);
        break;
    case DEVICE_ERROR:
        fprintf(out, "CUDA error: %s\n", failure->error);
        break;
    case HANG:
        fprintf(out, "hangs: one call took more than %d s\n", HANG_SECONDS);
        break;
    case EARLY_EXIT:
        fprintf(out, "exits the process, with status %d\n", failure->code);
        break;
    default:
        fprintf(out, "crashes: %s\n", strsignal(failure->code));
    }
    describe_input(out, kernel, trial);
    if (trial->interrupted)
        fputs("races: it fails only while another thread calls it too. Is any scratch space "
              "static?\n",
              out);
}
