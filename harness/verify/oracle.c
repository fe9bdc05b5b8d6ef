#include "verify/oracle.h"

#include <math.h>
#include <reference.h>
#include <stdlib.h>
#include <string.h>

enum { EXACT_BELOW = 1 << 24, SMALLEST_BLOCK = 32 };

static _Alignas(8) uint8_t expected[TRIAL_BYTES];

static bool wrong_value(Finding *finding, int64_t index, double wanted, double actual) {
    finding->fault = WRONG_VALUE;
    finding->index = index;
    finding->expected = wanted;
    finding->actual = actual;
    return false;
}

static size_t first_difference(const uint8_t *output, size_t from, size_t bytes) {
    if (memcmp(output + from, expected + from, bytes - from) == 0)
        return bytes;
    while (output[from] == expected[from])
        from++;
    return from;
}

static bool accepts_unpacked(const pb_format *format, const Call *call, Finding *finding) {
    const size_t n = (size_t)call->n;
    const uint8_t *input = call->input, *output = call->output;
    pb_reference_unpack(format, input, (int8_t *)expected, call->n);
    for (size_t i = 0; (i = first_difference(output, i, n)) < n; i++) {
        const size_t block = i / (size_t)format->block_weights;
        if (input[block * (size_t)format->block_bytes] < 256 - format->invalid_codes)
            return wrong_value(finding, (int64_t)i, expected[i], output[i]);
    }
    return true;
}

static bool accepts_floats(const pb_format *format, const Call *call, Finding *finding) {
    const size_t n = (size_t)call->n;
    const uint8_t *input = call->input, *output = call->output;
    pb_reference_dequant(format, input, (float *)expected, call->n);
    const size_t i = first_difference(output, 0, n * sizeof(float)) / sizeof(float);
    return i == n ||
           wrong_value(finding, (int64_t)i, ((float *)expected)[i], ((const float *)output)[i]);
}

static bool accepts_blocks(const Kernel *kernel, const Call *call, Finding *finding,
                           bool *deviated) {
    const pb_format *format = kernel->format;
    const float *floats = call->input;
    const uint8_t *output = call->output;
    const size_t bytes = pb_packed_bytes(format, call->n), size = (size_t)format->block_bytes;
    if (kernel->op == PB_PACK)
        pb_reference_pack(format, call->input, expected, call->n);
    else
        pb_reference_quantize(format, floats, expected, call->n);
    for (size_t i = 0; (i = first_difference(output, i, bytes)) < bytes; i += size - i % size) {
        const size_t block = i / size, start = block * size;
        if (kernel->deviation &&
            kernel->deviation->explains(format, floats + block * (size_t)format->block_weights,
                                        expected + start, output + start)) {
            *deviated = true;
            continue;
        }
        memcpy(finding->expected_block, expected + start, size);
        memcpy(finding->actual_block, output + start, size);
        return wrong_value(finding, (int64_t)i, expected[i], output[i]);
    }
    return true;
}

// A kernel may multiply by unsigned codes, and subtract this times the activations' sum apart.
static int bias_of(const pb_format *format) {
    return -format->min_value;
}

int exact_activation_limit(const pb_format *format, int64_t n) {
    const int64_t per_activation = (2 * bias_of(format) + 1) * n + 1;
    const int64_t limit = EXACT_BELOW / per_activation;
    return limit < 1 ? 1 : limit > 127 ? 127 : (int)limit;
}

typedef struct {
    const int8_t *values;
    int count; // from the first nonzero value to the last
    int first, nonzero, magnitude;
    double scale;
} ActivationBlock;

static void read_activations(const pb_format *format, const Call *call, ActivationBlock *blocks) {
    static int8_t decoded[LONGEST_ROW];
    for (int64_t i = 0; i < call->n / format->block_weights; i++) {
        const uint8_t *stored = (const uint8_t *)call->activations + i * format->block_bytes;
        int8_t *values = decoded + i * format->block_weights;
        format->decode(stored, values);
        ActivationBlock block = {.scale = pb_get_scale(format, stored)};
        for (int j = 0; j < format->block_weights; j++) {
            block.nonzero += values[j] != 0;
            block.magnitude += abs(values[j]);
        }
        if (block.nonzero) {
            int end = format->block_weights;
            while (!values[block.first])
                block.first++;
            while (!values[end - 1])
                end--;
            block.count = end - block.first;
        }
        block.values = values + block.first;
        blocks[i] = block;
    }
}

typedef struct {
    double value, magnitude; // the magnitude bounds every partial sum, in any order
    double common_scale;     // 0 before the first term; NAN once two differ
    int64_t terms;
} RowSum;

static void add_block(RowSum *row, const int8_t *weights, double scale, int bias,
                      const ActivationBlock *activations) {
    scale *= activations->scale;
    if (scale == 0 || activations->nonzero == 0)
        return;
    int sum = 0, magnitude = bias * activations->magnitude;
    for (int j = 0; j < activations->count; j++) {
        const int16_t product = (int16_t)(weights[activations->first + j] * activations->values[j]);
        sum += product;
        magnitude += (int16_t)(product < 0 ? -product : product);
    }
    row->value += scale * sum;
    row->magnitude += fabs(scale) * magnitude;
    row->terms += activations->nonzero;
    row->common_scale = row->common_scale == 0 || row->common_scale == scale ? scale : NAN;
}

// Integers below 2^24 times one power of two add up exactly in any order. Otherwise each term may
// cost two roundings of 2^-24 (its product and its bias), and a few more go to the scales.
static double tolerance_of(const RowSum *row) {
    int exponent;
    if (fabs(frexp(row->common_scale, &exponent)) == 0.5 &&
        row->magnitude < fabs(row->common_scale) * (double)EXACT_BELOW)
        return 0;
    return (double)(row->terms + 4) * 0x1p-23 * row->magnitude;
}

void oracle_sums(const pb_format *format, const Call *call, Sum *sums) {
    static ActivationBlock activations[LONGEST_ROW / SMALLEST_BLOCK];
    read_activations(format->activations, call, activations);
    pb_decoder decoder = {.format = format};
    const uint8_t *block = call->input;
    for (int64_t r = 0; r < call->rows; r++) {
        RowSum row = {0};
        const ActivationBlock *next = activations;
        for (int64_t i = 0; i < call->n; i += format->block_weights, block += format->block_bytes) {
            const int8_t *weights = pb_decode_next(&decoder, block);
            const double scale = pb_get_scale(format, block);
            for (int j = 0; j < format->block_weights; j += format->activations->block_weights)
                add_block(&row, weights + j, scale, bias_of(format), next++);
        }
        sums[r] = (Sum){row.value, tolerance_of(&row)};
    }
}

bool sums_accept(const Sum *sums, const float *output, int64_t rows, Finding *finding) {
    for (int64_t r = 0; r < rows; r++) {
        finding->tolerance = sums[r].tolerance;
        if (!(fabs(output[r] - sums[r].value) <= sums[r].tolerance))
            return wrong_value(finding, r, sums[r].value, output[r]);
    }
    return true;
}

bool oracle_accepts(const Kernel *kernel, const Call *call, Finding *finding, bool *deviated) {
    if (op_multiplies(kernel->op)) {
        static Sum sums[TRIAL_BYTES / sizeof(Sum)]; // no block is smaller than a Sum
        oracle_sums(kernel->format, call, sums);
        return sums_accept(sums, call->output, call->rows, finding);
    }
    if (op_encodes(kernel->op))
        return accepts_blocks(kernel, call, finding, deviated);
    if (kernel->op == PB_UNPACK)
        return accepts_unpacked(kernel->format, call, finding);
    return accepts_floats(kernel->format, call, finding);
}
