// The right results of a product of foreign weights: their decode, multiplied out in doubles.
#include "ops/foreign.h"
#include "ops/sums.h"

#include <math.h>
#include <reference.h>

// A scaled code, a minimum and a bias may each be about as large as the largest weight.
enum { PARTS_OF_A_WEIGHT = 4 };

// The activations that meet one block of weights.
typedef struct {
    int first, end, nonzero;
    double magnitude;
    double stored_error; // of the sums that their blocks may store
} Span;

// A foreign block may hold its sum as an fp16, for a kernel to multiply a minimum by.
static double error_of_stored_sum(const pb_format *format, const float *y) {
    if (!format_is_foreign(format) || format->block_weights == 1)
        return 0;
    double sum = 0;
    for (int j = 0; j < format->block_weights; j++)
        sum += y[j];
    return pb_half_to_float(pb_float_to_half((float)sum)) == sum ? 0
                                                                 : 0x1p-10 * fabs(sum) + 0x1p-24;
}

static Span span_of(const pb_format *format, const float *y) {
    Span span = {0};
    for (int j = 0; j < format->block_weights; j++) {
        if (y[j] == 0)
            continue;
        span.first = span.nonzero++ ? span.first : j;
        span.end = j + 1;
        span.magnitude += fabsf(y[j]);
    }
    for (int j = 0; j < format->block_weights; j += format->activations->block_weights)
        span.stored_error += error_of_stored_sum(format->activations, y + j);
    return span;
}

// Four sums, since one would wait on itself.
static double sum_of_products(const float *x, const float *y, int first, int end) {
    double sums[4] = {0};
    int j = first;
    for (; j + 4 <= end; j += 4)
        for (int lane = 0; lane < 4; lane++)
            sums[lane] += (double)x[j + lane] * y[j + lane];
    for (; j < end; j++)
        sums[0] += (double)x[j] * y[j];
    return sums[0] + sums[1] + sums[2] + sums[3];
}

void foreign_sums(const pb_format *format, const Call *call, Sum *sums) {
    static float y[LONGEST_ROW + MOST_BLOCK_WEIGHTS], weights[MOST_BLOCK_WEIGHTS];
    static Span spans[LONGEST_ROW];
    const int64_t blocks = call->n / format->block_weights;
    format_to_floats(format->activations, call->activations, y, call->n);
    for (int64_t i = 0; i < blocks; i++)
        spans[i] = span_of(format, y + i * format->block_weights);
    const uint8_t *block = call->input;
    for (int64_t r = 0; r < call->rows; r++) {
        double value = 0, reach = 0, stored_error = 0, terms = 0;
        for (int64_t i = 0; i < blocks; i++, block += format->block_bytes) {
            const Span *span = &spans[i];
            if (!span->nonzero)
                continue;
            const double largest = foreign_decode(format, block, weights);
            value +=
                sum_of_products(weights, y + i * format->block_weights, span->first, span->end);
            reach += largest * span->magnitude;
            stored_error += largest * span->stored_error;
            terms += span->nonzero;
        }
        const double tolerance = PARTS_OF_A_WEIGHT * ((terms + 4) * 0x1p-23 * reach + stored_error);
        sums[r] = (Sum){value, (float)tolerance, (float)reach};
    }
}
