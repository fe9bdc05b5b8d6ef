#include "ops/foreign.h"

#include <math.h>
#include <reference.h>
#include <stdlib.h>
#include <string.h>

enum { STOCK_WEIGHTS = 1 << 17, MOST_WEIGHTS_OF_A_CODE_BYTE = 8 };

// What trying its functions has shown of a format.
struct Study {
    bool has_code_bytes;
    uint8_t code_mask[MOST_BLOCK_BYTES]; // 0xff for a code byte
    uint8_t random_codes[MOST_BLOCK_BYTES];
    int stock_count;
    uint8_t stock[]; // typical blocks
};

int64_t round_up_to_blocks(const pb_format *format, int64_t n) {
    return (n + format->block_weights - 1) / format->block_weights * format->block_weights;
}

static void decode_block(const pb_format *format, const uint8_t *block, float *y) {
    if (foreign_of(format)->to_float) {
        foreign_of(format)->to_float(block, y, format->block_weights);
        return;
    }
    const float scale = pb_get_scale(format, block);
    for (int j = 0; j < format->block_weights; j++)
        y[j] = scale * (float)(int8_t)block[format->code_offset + j];
}

void format_to_floats(const pb_format *format, const uint8_t *blocks, float *y, int64_t n) {
    if (!format_is_foreign(format)) {
        pb_reference_dequant(format, blocks, y, n);
        return;
    }
    for (int64_t i = 0; i < n; i += format->block_weights, blocks += format->block_bytes)
        decode_block(format, blocks, y + i);
}

// As integers, magnitudes keep their order, and a NaN is above them all.
static float largest_magnitude(const float *x, int count) {
    int32_t largest = 0;
    for (int j = 0; j < count; j++) {
        int32_t bits;
        memcpy(&bits, x + j, sizeof bits);
        largest = (bits & INT32_MAX) > largest ? bits & INT32_MAX : largest;
    }
    float magnitude;
    memcpy(&magnitude, &largest, sizeof magnitude);
    return magnitude;
}

// The quantiser then picks the scale that was meant, and has nothing to round.
static void quantise_with_peak(const pb_format *format, float *x, float peak, uint8_t *block) {
    int largest = 0;
    for (int j = 0; j < format->block_weights; j++)
        largest = fabsf(x[j]) > fabsf(x[largest]) ? j : largest;
    if (x[largest] != 0 && format->block_weights > 1)
        x[largest] = copysignf(peak, x[largest]);
    memset(block, 0, (size_t)format->block_bytes);
    foreign_of(format)->from_float(x, block, format->block_weights);
}

void activations_write(const pb_format *format, const int8_t *values, float scale, uint8_t *block) {
    if (!format_is_foreign(format)) {
        format->encode(values, block);
        pb_set_scale(format, block, scale);
        return;
    }
    static float x[MOST_BLOCK_WEIGHTS];
    for (int j = 0; j < format->block_weights; j++)
        x[j] = scale * (float)values[j];
    quantise_with_peak(format, x, 127 * scale, block);
}

bool activations_clear(const pb_format *format, uint8_t *block, int first, int end) {
    static float x[MOST_BLOCK_WEIGHTS];
    format_to_floats(format, block, x, format->block_weights);
    if (format_is_foreign(format)) {
        const float peak = largest_magnitude(x, format->block_weights);
        if (largest_magnitude(x + first, end - first) == 0)
            return false;
        memset(x + first, 0, (size_t)(end - first) * sizeof *x);
        quantise_with_peak(format, x, peak, block);
        return true;
    }
    int8_t values[PB_MAX_BLOCK_WEIGHTS];
    format->decode(block, values);
    bool changed = false;
    for (int j = first; j < end; j++) {
        changed |= values[j] != 0;
        values[j] = 0;
    }
    format->encode(values, block);
    return changed;
}

static float largest_weight(const pb_format *format, const uint8_t *block) {
    static float weights[MOST_BLOCK_WEIGHTS];
    decode_block(format, block, weights);
    return largest_magnitude(weights, format->block_weights);
}

// Of many random blocks, the first whose largest weight is near a model's, or else the nearest.
static void find_moderate_block(Random *random, const pb_format *format, uint8_t *block) {
    enum { TRIES = 2000 };
    static _Alignas(8) uint8_t tried[MOST_BLOCK_BYTES];
    float nearest = INFINITY;
    memset(block, 0, (size_t)format->block_bytes);
    for (int i = 0; i < TRIES && nearest > 1; i++) {
        random_bytes(random, tried, (size_t)format->block_bytes);
        const float octaves = fabsf(log2f(largest_weight(format, tried)) + 1);
        if (octaves < nearest) {
            nearest = octaves;
            memcpy(block, tried, (size_t)format->block_bytes);
        }
    }
}

static void fill_stock(Random *random, const pb_format *format, Study *study) {
    static float x[MOST_BLOCK_WEIGHTS];
    for (int i = 0; i < study->stock_count; i++) {
        uint8_t *block = study->stock + (ptrdiff_t)i * format->block_bytes;
        if (foreign_of(format)->from_float) {
            generate_floats(random, x, format->block_weights, 1);
            foreign_of(format)->from_float(x, block, format->block_weights);
        }
        // A quantiser that is broken must not leave the other ops with nothing to multiply.
        if (!foreign_of(format)->from_float || !isnormal(largest_weight(format, block)))
            find_moderate_block(random, format, block);
    }
}

static int weights_that_depend_on(const pb_format *format, const uint8_t *block, int position) {
    static float before[MOST_BLOCK_WEIGHTS], after[MOST_BLOCK_WEIGHTS];
    static _Alignas(8) uint8_t changed[MOST_BLOCK_BYTES];
    memcpy(changed, block, (size_t)format->block_bytes);
    changed[position] ^= 0xff;
    decode_block(format, block, before);
    decode_block(format, changed, after);
    int count = 0;
    for (int j = 0; j < format->block_weights; j++)
        count += before[j] != after[j];
    return count;
}

static void find_code_bytes(const pb_format *format, Study *study) {
    enum { SAMPLES = 8 };
    for (int position = 0; position < format->block_bytes; position++) {
        int most = 0;
        for (ptrdiff_t i = 0; i < SAMPLES; i++) {
            const int count =
                weights_that_depend_on(format, study->stock + i * format->block_bytes, position);
            most = count > most ? count : most;
        }
        if (most <= MOST_WEIGHTS_OF_A_CODE_BYTE && most < format->block_weights) {
            study->code_mask[position] = 0xff;
            study->has_code_bytes = true;
        }
    }
}

static const Study *study_of(const pb_format *format) {
    Foreign *foreign = (Foreign *)(uintptr_t)format;
    if (foreign->study)
        return foreign->study;
    const int count = STOCK_WEIGHTS / (format->block_weights < 16 ? 16 : format->block_weights);
    Study *study = calloc(1, sizeof *study + (size_t)count * (size_t)format->block_bytes);
    if (!study)
        abort();
    study->stock_count = count;
    Random random = random_new(1, 0);
    random_bytes(&random, study->random_codes, sizeof study->random_codes);
    fill_stock(&random, format, study);
    find_code_bytes(format, study);
    return foreign->study = study;
}

bool foreign_is_code_byte(const pb_format *format, int position) {
    return study_of(format)->code_mask[position];
}

float foreign_decode(const pb_format *format, const uint8_t *block, float *weights) {
    const Study *study = study_of(format);
    decode_block(format, block, weights);
    const float own = largest_magnitude(weights, format->block_weights);
    if (!study->has_code_bytes)
        return own;
    static _Alignas(8) uint8_t twin[MOST_BLOCK_BYTES];
    for (int i = 0, bytes = format->block_bytes; i < bytes; i++)
        twin[i] =
            (block[i] & ~study->code_mask[i]) | (study->random_codes[i] & study->code_mask[i]);
    const float other = largest_weight(format, twin);
    return isfinite(other) && other > own ? other : own;
}

static bool is_legal_reach(float reach, bool multiplied) {
    return multiplied ? reach == 0 || (reach >= 0x1p-40f && reach <= 0x1p40f) : isfinite(reach);
}

bool foreign_is_legal(const pb_format *format, const uint8_t *block, bool multiplied) {
    static float weights[MOST_BLOCK_WEIGHTS];
    return is_legal_reach(foreign_decode(format, block, weights), multiplied);
}

void foreign_typical_block(Random *random, const pb_format *format, uint8_t *block) {
    const Study *study = study_of(format);
    const ptrdiff_t index = random_between(random, 0, study->stock_count - 1);
    memcpy(block, study->stock + index * format->block_bytes, (size_t)format->block_bytes);
}

// Random bytes would seldom make a scale zero, tiny or the largest, so some blocks favour those.
void foreign_arbitrary_block(Random *random, const pb_format *format, uint8_t *block,
                             bool multiplied) {
    enum { TRIES = 64 };
    static const uint8_t edges[] = {0, 0, 0, 1, 0x7b, 0x7f, 0x80, 0xff};
    const bool favours_edges = random_bits(random) % 4 == 0;
    for (int i = 0; i < TRIES; i++) {
        random_bytes(random, block, (size_t)format->block_bytes);
        for (int at = 0; favours_edges && at < format->block_bytes; at++)
            if (!foreign_is_code_byte(format, at) && block[at] % 4)
                block[at] = edges[block[at] / 32];
        if (foreign_is_legal(format, block, multiplied))
            return;
    }
    foreign_typical_block(random, format, block);
}

// A nibble at a time, the high one first, takes an eighth of the tries that a byte would.
static void climb(const pb_format *format, uint8_t *block, int position, int sign) {
    static float weights[MOST_BLOCK_WEIGHTS], best_weights[MOST_BLOCK_WEIGHTS];
    uint8_t best = block[position];
    decode_block(format, block, best_weights);
    for (int i = 0; i < 32; i++) {
        block[position] = (uint8_t)(i < 16 ? i << 4 | (best & 15) : (best & 0xf0) | (i - 16));
        decode_block(format, block, weights);
        double gain = 0;
        for (int j = 0; j < format->block_weights; j++)
            if (weights[j] != best_weights[j])
                gain += (double)weights[j] - best_weights[j];
        if (sign * gain > 0 && foreign_is_legal(format, block, true)) {
            best = block[position];
            memcpy(best_weights, weights, (size_t)format->block_weights * sizeof *weights);
        }
    }
    block[position] = best;
}

// The codes go first, or a scale would change its sign to suit them as they are.
void foreign_extreme_block(Random *random, const pb_format *format, uint8_t *block, int sign) {
    foreign_typical_block(random, format, block);
    for (int pass = 0; pass < 2; pass++)
        for (int position = 0; position < format->block_bytes; position++)
            if (foreign_is_code_byte(format, position) == (pass == 0))
                climb(format, block, position, sign);
}
