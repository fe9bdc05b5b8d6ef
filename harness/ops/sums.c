#include "ops/sums.h"

#include "ops/foreign.h"

#include <math.h>
#include <reference.h>
#include <stdlib.h>
#include <sys/param.h>

enum { EXACT_BELOW = 1 << 24, SHORTEST_SPAN = PB_MAX_BLOCK_WEIGHTS / PB_MAX_SUB_BLOCKS };

// A kernel may multiply by unsigned codes, and subtract this times the activations' sum apart.
static int bias_of(const pb_format *format) {
    return format->value_table ? 128 : -format->min_value;
}

static int largest_value(const pb_format *format) {
    return format->value_table ? 128 : MAX(bias_of(format) + 1, format->max_value);
}

static int largest_sub_scale(const pb_format *format) {
    const pb_sub_blocks *sub = format->sub_blocks;
    return sub ? MAX(-sub->lowest_scale, sub->highest_scale) : 1;
}

int exact_activation_limit(const pb_format *format, int64_t n) {
    const int64_t per_weight =
        (bias_of(format) + largest_value(format)) * largest_sub_scale(format) +
        (format->sub_blocks ? format->sub_blocks->highest_minimum : 0);
    const int64_t limit = EXACT_BELOW / (per_weight * n + 1);
    return limit < 1 ? 1 : limit > 127 ? 127 : (int)limit;
}

// The activations that meet one sub-block, or one whole block of their own if that is shorter.
typedef struct {
    const int8_t *values;
    int count; // from the first nonzero value to the last
    int first, nonzero, sum, magnitude;
    double scale;
} Span;

static Span span_of(const int8_t *values, int weights, double scale) {
    Span span = {.scale = scale};
    for (int j = 0; j < weights; j++) {
        span.nonzero += values[j] != 0;
        span.sum += values[j];
        span.magnitude += abs(values[j]);
    }
    if (span.nonzero) {
        while (!values[span.first])
            span.first++;
        while (!values[weights - 1])
            weights--;
        span.count = weights - span.first;
    }
    span.values = values + span.first;
    return span;
}

static void read_activations(const pb_format *format, const Call *call, int span_weights,
                             Span *spans) {
    static int8_t decoded[LONGEST_ROW];
    const uint8_t *stored = call->activations;
    for (int64_t i = 0; i < call->n; i += format->block_weights, stored += format->block_bytes) {
        format->decode(stored, decoded + i);
        for (int j = 0; j < format->block_weights; j += span_weights)
            *spans++ = span_of(decoded + i + j, span_weights, pb_get_scale(format, stored));
    }
}

typedef struct {
    double value, magnitude; // the magnitude bounds every partial sum, in any order
    double common_scale;     // 0 before the first term; NAN once two differ
    int64_t terms;
} RowSum;

// Adds `scale` times an integer sum of so many terms.
static void add_terms(RowSum *row, double scale, int sum, int magnitude, int terms) {
    if (scale == 0 || magnitude == 0)
        return;
    row->value += scale * sum;
    row->magnitude += fabs(scale) * magnitude;
    row->terms += terms;
    row->common_scale = row->common_scale == 0 || row->common_scale == scale ? scale : NAN;
}

static void add_span(RowSum *row, const int8_t *weights, double scale, int sub_scale, int bias,
                     const Span *span) {
    int sum = 0, magnitude = bias * span->magnitude;
    for (int j = 0; j < span->count; j++) {
        const int16_t product = (int16_t)(weights[span->first + j] * span->values[j]);
        sum += product;
        magnitude += (int16_t)(product < 0 ? -product : product);
    }
    add_terms(row, scale * span->scale, sub_scale * sum, abs(sub_scale) * magnitude, span->nonzero);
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

static void specified_sums(const pb_format *format, const Call *call, Sum *sums) {
    static Span spans[LONGEST_ROW / SHORTEST_SPAN];
    const int sub_weights = pb_sub_block_weights(format), bias = bias_of(format);
    const int span_weights = MIN(sub_weights, format->activations->block_weights);
    read_activations(format->activations, call, span_weights, spans);
    pb_decoder decoder = {.format = format};
    const uint8_t *block = call->input;
    for (int64_t r = 0; r < call->rows; r++) {
        RowSum row = {0};
        double reach = 0;
        const Span *span = spans;
        for (int64_t i = 0; i < call->n; i += format->block_weights, block += format->block_bytes) {
            const int8_t *weights = pb_decode_next(&decoder, block);
            const double scale = pb_get_scale(format, block);
            for (int j = 0; j < format->block_weights; j += span_weights, span++) {
                const int sub = format->sub_blocks ? j / sub_weights : 0,
                          minimum = decoder.sub_minimums[sub];
                add_span(&row, weights + j, scale, decoder.sub_scales[sub], bias, span);
                reach += fabs(scale * span->scale) * span->magnitude;
                if (minimum)
                    add_terms(&row, pb_get_minimum_scale(format, block) * span->scale,
                              -minimum * span->sum, minimum * span->magnitude, 1);
            }
        }
        sums[r] = (Sum){row.value, (float)tolerance_of(&row),
                        (float)(reach * largest_value(format) * largest_sub_scale(format))};
    }
}

void oracle_sums(const pb_format *format, const Call *call, Sum *sums) {
    (format_is_foreign(format) ? foreign_sums : specified_sums)(format, call, sums);
}

bool sums_accept(const Kernel *kernel, const Sum *sums, double factor, const float *output,
                 int64_t rows, Failure *failure, bool *deviated) {
    const double allowance = kernel->deviation ? kernel->deviation->relative_error : 0;
    for (int64_t r = 0; r < rows; r++) {
        const double error = fabs(output[r] - factor * sums[r].value);
        if (error <= fabs(factor) * sums[r].tolerance)
            continue;
        const double tolerance = fabs(factor) * (sums[r].tolerance + allowance * sums[r].reach);
        if (!(error <= tolerance)) {
            failure->tolerance = tolerance;
            return wrong_value(failure, r, factor * sums[r].value, output[r]);
        }
        *deviated = true;
    }
    return true;
}
