// Inputs for pack and quantize.
#include "ops/cases.h"
#include "ops/fit.h"

#include <math.h>
#include <reference.h>
#include <string.h>

static float *floats(const Suite *suite) {
    return (float *)suite->trial->input;
}

static void fill_random(Suite *suite) {
    generate_input(&suite->random, suite->format, suite->op, suite->trial->input, suite->trial->n);
}

static void try_lengths_and_alignments(Suite *suite) {
    const int64_t block = suite->format->block_weights;
    const int64_t longest = suite->op == PB_PACK ? 1400 : 37 * block;
    begin_case(suite, "every length", longest, 1);
    fill_random(suite);
    submit_every_length(suite, length_step(suite->format, suite->op));
    const int64_t lengths[] = {longest, 3 * block, block};
    for (int i = 0; i < 3; i++) {
        begin_case(suite, "every alignment", lengths[i], 1);
        submit_every_alignment(suite);
    }
    begin_case(suite, "a long random row", MAX_ROW_WEIGHTS, 1);
    fill_random(suite);
    submit(suite);
}

// Small blocks can be exhausted: the counter's digits are the values. Its period is odd, so each
// repeat puts each block in another vector lane.
static void try_every_block(Suite *suite) {
    const pb_format *format = suite->format;
    const int levels = format->max_value - format->min_value + 1;
    const int blocks = 64 * 1024;
    begin_case(suite, "every block of values", blocks * (int64_t)format->block_weights, 1);
    uint8_t *value = suite->trial->input;
    for (int i = 0; i < blocks; i++)
        for (int j = 0, digits = i; j < format->block_weights; j++, digits /= levels)
            *value++ = (uint8_t)(format->min_value + digits % levels);
    submit(suite);
}

// The code that a block's largest magnitude gets, and so the ratio of that magnitude to the scale.
static int steps_of(const pb_format *format) {
    return -format->min_value;
}

static float nudge(float value, int ulps) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits += value == 0 ? 0 : (uint32_t)ulps;
    memcpy(&value, &bits, sizeof bits);
    return value;
}

typedef void BlockFiller(Suite *suite, float *x, int index);

// Blocks go in rows and then alone, to reach both main loops and tails.
static void try_blocks(Suite *suite, const char *name, int count, BlockFiller *fill) {
    enum { BLOCK_COUNT = 32 };
    const int64_t weights = suite->format->block_weights;
    for (int first = 0; first < count; first += BLOCK_COUNT) {
        begin_case(suite, name, BLOCK_COUNT * weights, 1);
        for (int i = 0; i < BLOCK_COUNT; i++)
            fill(suite, floats(suite) + i * weights, first + i);
        submit(suite);
        suite->trial->n = weights;
        for (int i = 0; i < BLOCK_COUNT; i += 1 + (count > 2048) * 6) {
            memmove(floats(suite), floats(suite) + i * weights, (size_t)weights * sizeof(float));
            submit(suite);
        }
    }
}

static int random_position(Suite *suite) {
    return random_between(&suite->random, 0, suite->format->block_weights - 1);
}

// Zeros of either sign, alone or around one value.
static void fill_zeros(Suite *suite, float *x, int index) {
    for (int j = 0; j < suite->format->block_weights; j++)
        x[j] = index % 3 == 0 || (index % 3 == 1 && random_bits(&suite->random) % 2) ? 0.0f : -0.0f;
    if (index % 2)
        x[random_position(suite)] = random_unit(&suite->random);
}

// The largest magnitude in each position, then again with the other sign somewhere else.
static void fill_largest(Suite *suite, float *x, int index) {
    const int weights = suite->format->block_weights, round = index / weights;
    const float largest = round % 2 ? -1.25f : 1.25f;
    generate_floats(&suite->random, x, weights, 1);
    if (round >= 2)
        x[random_position(suite)] = -largest;
    x[index % weights] = largest;
}

// Values on, and a few floats either side of, the boundaries between codes.
static void fill_near_ties(Suite *suite, float *x, int index) {
    const int steps = steps_of(suite->format);
    const float scale = index % 4 ? 1.5f + random_unit(&suite->random) / 2 : 1;
    for (int j = 0; j < suite->format->block_weights; j++) {
        const float boundary = (float)random_between(&suite->random, -steps, steps - 1) + 0.5f;
        x[j] = nudge(boundary * scale, random_between(&suite->random, -2, 2));
    }
    x[random_position(suite)] = (float)(index / 4 % 2 ? steps : -steps) * scale;
}

// From scales whose reciprocal is barely finite to the largest that fp16 holds.
static void fill_any_magnitude(Suite *suite, float *x, int index) {
    const float scale = index % 142 == 141 ? 65504 : ldexpf(1, index % 142 - 125);
    const float largest = scale * (float)steps_of(suite->format);
    generate_floats(&suite->random, x, suite->format->block_weights, largest);
    x[random_position(suite)] = index / 142 % 2 ? largest : -largest;
}

// Every code in every position, in blocks of one value.
static void fill_uniform(Suite *suite, float *x, int index) {
    const int steps = steps_of(suite->format), levels = 2 * steps + 1;
    for (int j = 0; j < suite->format->block_weights; j++)
        x[j] = (float)(index % levels - steps);
    x[random_position(suite)] = (float)(index / levels % 2 ? steps : -steps);
}

// Scales on and around the midpoints between neighbouring fp16 values, subnormal ones included.
static void fill_scale_ties(Suite *suite, float *x, int index) {
    const int below =
        index < 512 ? index * 4 + index / 3 % 4 : random_between(&suite->random, 0, 0x7bfe);
    const float midpoint =
        (pb_half_to_float((uint16_t)below) + pb_half_to_float((uint16_t)(below + 1))) / 2;
    const float largest = nudge(midpoint, index % 3 - 1) * (float)steps_of(suite->format);
    for (int j = 0; j < suite->format->block_weights; j++)
        x[j] = j % 3 ? largest : -largest;
}

// Uniform over the codes, so that every packed byte value turns up in every position.
static void fill_random_levels(Suite *suite, float *x, int index) {
    (void)index;
    const float reach = (float)steps_of(suite->format);
    for (int j = 0; j < suite->format->block_weights; j++)
        x[j] = fmaxf(-reach, fminf(reach, random_unit(&suite->random) * (reach + 0.5f)));
}

// From weights too small for a subnormal fp16 scale to far above any model's.
static void fill_usual_magnitude(Suite *suite, float *x, int index) {
    generate_floats(&suite->random, x, suite->format->block_weights, ldexpf(1, index % 32 - 24));
}

// Of one sign, as a minimum suits them; or with one outlier, which moves through the block.
static void fill_lopsided(Suite *suite, float *x, int index) {
    const int weights = suite->format->block_weights;
    generate_floats(&suite->random, x, weights, 1);
    for (int j = 0; index % 2 && j < weights; j++)
        x[j] += index % 4 == 1 ? 1 : -1;
    if (index % 2 == 0)
        x[index / 2 * 37 % weights] = index % 4 ? 4 : -4;
}

// A search takes a hundred times as long as rounding does, so it gets fewer inputs.
static void try_fitted_cases(Suite *suite) {
    const int64_t block = suite->format->block_weights;
    begin_case(suite, "every length", block * (block < 8 ? 263 : block < 256 ? 19 : 9), 1);
    fill_random(suite);
    submit_every_length(suite, block);
    begin_case(suite, "every alignment", 2 * block, 1);
    submit_every_alignment(suite);
    begin_case(suite, "a long random row", MAX_ROW_WEIGHTS, 1);
    fill_random(suite);
    submit(suite);
    try_blocks(suite, "zeros", 32, fill_zeros);
    try_blocks(suite, "lopsided values", 128, fill_lopsided);
    try_blocks(suite, "every magnitude", 64, fill_usual_magnitude);
}

void try_encoding_cases(Suite *suite) {
    if (fit_reference(suite->format)) {
        try_fitted_cases(suite);
        return;
    }
    try_lengths_and_alignments(suite);
    if (suite->op == PB_PACK) {
        try_every_block(suite);
        return;
    }
    try_blocks(suite, "zeros", 96, fill_zeros);
    try_blocks(suite, "every code", 512, fill_uniform);
    try_blocks(suite, "the largest value in every position", 6 * suite->format->block_weights,
               fill_largest);
    try_blocks(suite, "values near ties", 512, fill_near_ties);
    try_blocks(suite, "every magnitude", 4 * 142, fill_any_magnitude);
    try_blocks(suite, "scales near ties", 1024, fill_scale_ties);
    try_blocks(suite, "random codes", 3072, fill_random_levels);
}
