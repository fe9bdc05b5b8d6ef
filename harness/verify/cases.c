#include "verify/cases.h"

#include "ops/cases.h"
#include "ops/foreign.h"
#include "ops/sums.h"

#include <math.h>
#include <reference.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

Suite suite_new(Sandbox *sandbox, uint64_t seed) {
    return (Suite){.sandbox = sandbox,
                   .trial = &sandbox->trial,
                   .format = sandbox->kernel->format,
                   .op = sandbox->kernel->op,
                   .takes_matrix = op_takes_matrix(sandbox->kernel->op),
                   .tile_rows = kernel_split_rows(sandbox->kernel),
                   .seed = seed,
                   .random = random_new(seed, 0)};
}

// A foreign block may have any length, and take more room than any of ours.
static void fit_shape(Suite *suite) {
    Trial *trial = suite->trial;
    const int64_t most = trial->n > MAX_ROW_WEIGHTS ? LONGEST_ROW : MAX_ROW_WEIGHTS;
    trial->n = round_up_to_blocks(suite->format, trial->n);
    trial->n -= trial->n > most ? suite->format->block_weights : 0;
    const size_t row_bytes = input_bytes(suite->format, suite->op, trial->n);
    if ((size_t)trial->rows * row_bytes > TRIAL_BYTES)
        trial->rows = (int64_t)(TRIAL_BYTES / row_bytes);
}

void begin_case(Suite *suite, const char *name, int64_t n, int64_t rows) {
    snprintf(suite->trial->name, sizeof suite->trial->name, "%s", name);
    suite->trial->n = n;
    suite->trial->rows = rows;
    if (format_is_foreign(suite->format))
        fit_shape(suite);
    suite->trial->columns = 1;
}

// Each poison meets both placements. As floats they are NaN, zero and two ordinary numbers.
const uint8_t *submit_as_placed(Suite *suite) {
    static const uint8_t poisons[] = {0xff, 0xa5, 0x00, 0x5a, 0x01};
    if (op_of(suite->op)->widen)
        op_of(suite->op)->widen(suite);
    suite->trial->poison = poisons[suite->submitted % 5];
    suite->trial->split = suite->submitted++ % 3 == 0;
    return sandbox_try(suite->sandbox);
}

const uint8_t *submit(Suite *suite) {
    for (int b = 0; b < BUFFER_COUNT; b++)
        suite->trial->placement[b] = suite->submitted % 2 ? AT_START : AT_END;
    return submit_as_placed(suite);
}

void submit_every_length(Suite *suite, int64_t step) {
    const int64_t longest = suite->trial->n;
    for (suite->trial->n = 0; suite->trial->n <= longest; suite->trial->n += step) {
        submit(suite);
        submit(suite);
    }
    suite->trial->n = longest;
}

static int alignment_of(const Suite *suite, Buffer buffer) {
    if (buffer == ACTIVATIONS)
        return op_takes_batch(suite->op)  ? (int)sizeof(float)
               : op_multiplies(suite->op) ? suite->format->activations->alignment
                                          : 1;
    const Op *op = op_of(suite->op);
    return contents_alignment(suite->format, buffer == OUTPUT ? op->output : op->input);
}

void submit_every_alignment(Suite *suite) {
    for (int step = 0; step < 64; step++) {
        // Odd strides: each buffer visits all its offsets, out of step with the others.
        for (Buffer b = 0; b < BUFFER_COUNT; b++)
            suite->trial->placement[b] =
                512 + step * (2 * (int)b + 1) * alignment_of(suite, b) % 64;
        submit_as_placed(suite);
    }
}

int64_t trial_blocks(const Suite *suite) {
    const size_t row_bytes = pb_packed_bytes(suite->format, suite->trial->n);
    return suite->trial->rows * (int64_t)row_bytes / suite->format->block_bytes;
}

uint8_t *trial_block(const Suite *suite, int64_t index) {
    return suite->trial->input + index * suite->format->block_bytes;
}

int scale_count(const pb_format *format) {
    return pb_scale_coding_of(format->scale_type)->count;
}

float nth_scale(const pb_format *format, int index) {
    return pb_scale_coding_of(format->scale_type)->nth(index % scale_count(format));
}

float random_scale(Suite *suite, const pb_format *format) {
    return scale_for(suite,
                     nth_scale(format, random_between(&suite->random, 0, scale_count(format) - 1)));
}

// Beyond 2^-40 and 2^40, a product of two scales and a sum could leave the range of a float.
float scale_for(const Suite *suite, float scale) {
    int exponent;
    const float significand = frexpf(scale, &exponent);
    return op_multiplies(suite->op) && abs(exponent) > 40 ? ldexpf(significand, exponent % 40)
                                                          : scale;
}

void fill_random_codes(Suite *suite) {
    random_bytes(&suite->random, suite->trial->input,
                 (size_t)(trial_blocks(suite) * suite->format->block_bytes));
    fill_scales(suite, 1);
}

void fill_constant_codes(Suite *suite, int byte) {
    memset(suite->trial->input, byte, (size_t)(trial_blocks(suite) * suite->format->block_bytes));
    fill_scales(suite, 1);
}

void fill_rotated_codes(Suite *suite, int rotation) {
    const size_t row_bytes = pb_packed_bytes(suite->format, suite->trial->n);
    for (int64_t r = 0; r < suite->trial->rows; r++) {
        uint8_t *row = suite->trial->input + (size_t)r * row_bytes;
        for (size_t i = 0; i < row_bytes; i++)
            row[i] = (uint8_t)(37 * i + i / 256 + (size_t)(rotation + r));
    }
    fill_scales(suite, 1);
}

// The first block's are copied, since a conversion for each block would be felt.
void fill_scales(Suite *suite, float scale) {
    const pb_format *format = suite->format;
    const size_t bytes = (size_t)pb_scale_coding_of(format->scale_type)->bytes;
    const int64_t blocks = trial_blocks(suite);
    const uint8_t *first = trial_block(suite, 0) + format->scale_offset;
    for (int64_t i = 0; bytes && i < blocks; i++) {
        uint8_t *block = trial_block(suite, i);
        if (i == 0 || pb_has_minimums(format))
            pb_set_scale(format, block, scale);
        else
            for (size_t b = 0; b < bytes; b++)
                block[(size_t)format->scale_offset + b] = first[b];
    }
}

void fill_random_scales(Suite *suite) {
    for (int64_t i = 0, blocks = trial_blocks(suite); i < blocks; i++) {
        pb_set_scale(suite->format, trial_block(suite, i), random_scale(suite, suite->format));
        if (pb_has_minimums(suite->format))
            pb_set_minimum_scale(suite->format, trial_block(suite, i),
                                 random_scale(suite, suite->format));
    }
}

void fill_exact_activations(Suite *suite) {
    if (format_is_foreign(suite->format)) {
        fill_sparse_activations(suite);
        return;
    }
    const pb_format *format = suite->format->activations;
    const int limit = exact_activation_limit(suite->format, suite->trial->n);
    int8_t values[PB_MAX_BLOCK_WEIGHTS];
    for (int64_t i = 0; i < suite->trial->n / format->block_weights; i++) {
        for (int j = 0; j < format->block_weights; j++) {
            const int value = random_between(&suite->random, -limit, limit - 1);
            values[j] = (int8_t)(value ? value : limit);
        }
        format->encode(values, suite->trial->activations + i * format->block_bytes);
        pb_set_scale(format, suite->trial->activations + i * format->block_bytes, 1);
    }
}

void fill_typical_values(Suite *suite) {
    generate_input(&suite->random, suite->format, suite->op, suite->trial->input,
                   suite->trial->n * suite->trial->rows);
    if (op_multiplies(suite->op)) {
        fill_scales(suite, 0.5f);
        fill_exact_activations(suite);
    }
}
