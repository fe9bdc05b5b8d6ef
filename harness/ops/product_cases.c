// Inputs for dot, gemv and matmul. Most are built to sum exactly, so that one wrong weight is
// enough to fail; the rest have few terms, which keeps the rounding bound tight.
#include "ops/cases.h"

#include <limits.h>
#include <math.h>
#include <reference.h>
#include <string.h>

// For a gemv: a whole tile, and rows left over for each narrower loop.
static int64_t usual_rows(const Suite *suite) {
    return suite->takes_matrix ? suite->tile_rows + 7 : 1;
}

static int64_t weights_in(const Suite *suite, int64_t blocks) {
    return blocks * suite->format->block_weights;
}

// Twice the deepest unrolling that a block of this size invites, and a tail.
static int64_t unrolled_weights(const Suite *suite) {
    return weights_in(suite, suite->format->block_weights < 256 ? 39 : 19);
}

static int64_t activation_blocks(const Suite *suite) {
    return suite->trial->n / suite->format->activations->block_weights;
}

static uint8_t *activation_block(const Suite *suite, int64_t index) {
    return suite->trial->activations + index * suite->format->activations->block_bytes;
}

static void set_activation_scale(Suite *suite, int64_t index, float scale) {
    pb_set_scale(suite->format->activations, activation_block(suite, index), scale);
}

// `even` and `odd` are the values at even and odd positions.
static void fill_constant_activations(Suite *suite, int even, int odd) {
    int8_t values[PB_MAX_BLOCK_WEIGHTS];
    for (int j = 0; j < PB_MAX_BLOCK_WEIGHTS; j++)
        values[j] = (int8_t)(j % 2 ? odd : even);
    for (int64_t i = 0; i < activation_blocks(suite); i++) {
        suite->format->activations->encode(values, activation_block(suite, i));
        set_activation_scale(suite, i, 1);
    }
}

// Makes one activation the only nonzero one of its block.
static void set_lone_activation(Suite *suite, int64_t position, int value) {
    const pb_format *format = suite->format->activations;
    int8_t values[PB_MAX_BLOCK_WEIGHTS] = {0};
    values[position % format->block_weights] = (int8_t)value;
    format->encode(values, activation_block(suite, position / format->block_weights));
}

static void fill_lone_activations(Suite *suite) {
    const int weights = suite->format->activations->block_weights;
    for (int64_t i = 0; i < activation_blocks(suite); i++)
        set_lone_activation(suite, i * weights + random_between(&suite->random, 0, weights - 1),
                            random_between(&suite->random, 100, 127));
}

// Scales differ from block to block, but each product is the same, so taking a neighbour's shows.
static void fill_cancelling_scales(Suite *suite) {
    const int64_t blocks = suite->trial->n / suite->format->block_weights;
    const int64_t shared = suite->format->block_weights / suite->format->activations->block_weights;
    for (int64_t i = 0; i < blocks; i++) {
        const float scale =
            ldexpf(random_bits(&suite->random) % 2 ? -1 : 1, random_between(&suite->random, -8, 8));
        for (int64_t r = 0; r < suite->trial->rows; r++)
            pb_set_scale(suite->format, trial_block(suite, r * blocks + i),
                         scale * (float)(1 << r % 7));
        // Not every type of scale has a sign.
        const float stored =
            suite->trial->rows ? pb_get_scale(suite->format, trial_block(suite, i)) : 1;
        for (int64_t j = 0; j < shared; j++)
            set_activation_scale(suite, i * shared + j, 1 / stored);
    }
}

static void submit_exact_random(Suite *suite) {
    fill_random_codes(suite);
    fill_exact_activations(suite);
    fill_cancelling_scales(suite);
    submit(suite);
    submit(suite);
}

static void try_lengths(Suite *suite) {
    for (int64_t n = 0; n <= unrolled_weights(suite); n += suite->format->block_weights) {
        begin_case(suite, "every length", n, usual_rows(suite));
        submit_exact_random(suite);
    }
    for (int64_t rows = 0; suite->takes_matrix && rows <= 2 * suite->tile_rows + 3; rows++) {
        begin_case(suite, "every row count", weights_in(suite, 1 + rows % 5), rows);
        submit_exact_random(suite);
    }
}

static void try_alignments(Suite *suite) {
    const int64_t lengths[] = {weights_in(suite, 1),
                               suite->takes_matrix ? 512 : unrolled_weights(suite)};
    for (int i = 0; i < 2; i++) {
        begin_case(suite, "every alignment", lengths[i], usual_rows(suite));
        submit_exact_random(suite);
        submit_every_alignment(suite);
    }
}

static void try_every_byte(Suite *suite, int64_t n, int rows) {
    for (int rotation = 0; rotation < 256; rotation += rows) {
        begin_case(suite, "every byte value in every position", n, rows);
        fill_rotated_codes(suite, rotation);
        fill_exact_activations(suite);
        submit(suite);
    }
}

static void try_every_activation(Suite *suite) {
    const pb_format *format = suite->format->activations;
    int8_t values[PB_MAX_BLOCK_WEIGHTS];
    for (int rotation = 0; rotation < 255; rotation++) {
        begin_case(suite, "every activation value in every position",
                   suite->takes_matrix || format->block_weights == 256 ? 256 : 768,
                   usual_rows(suite));
        fill_random_codes(suite);
        for (int64_t i = 0; i < activation_blocks(suite); i++) {
            for (int j = 0; j < format->block_weights; j++)
                values[j] = (int8_t)((rotation + 38 * (i * format->block_weights + j)) % 255 - 127);
            format->encode(values, activation_block(suite, i));
            set_activation_scale(suite, i, 1);
        }
        submit(suite);
    }
}

// The byte that, repeated, gives the largest sum of weights times `sign`.
static int extreme_byte(const pb_format *format, int sign) {
    int best_byte = 0, best_sum = INT_MIN;
    for (int byte = 0; byte < 256; byte++) {
        uint8_t block[PB_MAX_BLOCK_BYTES];
        memset(block, byte, sizeof block);
        pb_decoder decoder = {.format = format};
        const int8_t *values = pb_decode_next(&decoder, block);
        int sum = 0;
        for (int j = 0; j < format->block_weights; j++)
            sum += sign * values[j] * decoder.sub_scales[j / pb_sub_block_weights(format)];
        if (sum > best_sum && sum != 0) {
            best_sum = sum;
            best_byte = byte;
        }
    }
    return best_byte;
}

static const int extreme_activations[][2] = {{127, 127}, {-127, -127}, {127, -127}, {-127, 127}};

// Row r is the byte r throughout.
static void try_constant_rows(Suite *suite, int64_t blocks) {
    for (int a = 0; a < 4; a++) {
        begin_case(suite, "extreme sums", weights_in(suite, blocks), 256);
        fill_constant_activations(suite, extreme_activations[a][0], extreme_activations[a][1]);
        const size_t row_bytes = pb_packed_bytes(suite->format, suite->trial->n);
        for (size_t byte = 0; byte < 256; byte++)
            memset(suite->trial->input + byte * row_bytes, (int)byte, row_bytes);
        fill_scales(suite, 1);
        submit(suite);
    }
}

// No repeated byte makes every field extreme: q6_K's lowest codes would have a scale of 0. So each
// bit of a row's number picks an end of one range.
static void try_extreme_sub_blocks(Suite *suite) {
    const pb_format *format = suite->format;
    const pb_sub_blocks *sub = format->sub_blocks;
    int8_t values[PB_MAX_BLOCK_WEIGHTS], scales[PB_MAX_SUB_BLOCKS], minimums[PB_MAX_SUB_BLOCKS];
    for (int a = 0; sub && a < 4; a++) {
        begin_case(suite, "extreme sub-blocks", weights_in(suite, 1), usual_rows(suite) + 7);
        fill_constant_activations(suite, extreme_activations[a][0], extreme_activations[a][1]);
        for (int64_t r = 0; r < suite->trial->rows; r++) {
            memset(values, r & 1 ? format->max_value : format->min_value, sizeof values);
            memset(scales, r & 2 ? sub->highest_scale : sub->lowest_scale, sizeof scales);
            memset(minimums, r & 4 ? sub->highest_minimum : 0, sizeof minimums);
            format->encode(values, trial_block(suite, r));
            sub->encode(scales, minimums, trial_block(suite, r));
        }
        fill_scales(suite, 1);
        submit(suite);
    }
}

static void try_extreme_sums(Suite *suite) {
    try_constant_rows(suite, 17);
    const int64_t lengths[] = {weights_in(suite, 1), 4096, MAX_ROW_WEIGHTS};
    for (int i = 0; i < 3 * 4; i++) {
        begin_case(suite, "extreme sums", lengths[i / 4], usual_rows(suite));
        fill_constant_codes(suite, extreme_byte(suite->format, i % 2 ? -1 : 1));
        const int *pair = extreme_activations[i / 2 % 2];
        fill_constant_activations(suite, pair[0], pair[1]);
        submit(suite);
    }
}

float random_activation_scale(Suite *suite) {
    if (suite->format->activations->scale_type == PB_SCALE_F16)
        return random_scale(suite, suite->format->activations);
    const int exponent = random_between(&suite->random, -44, 43);
    const float sign = random_bits(&suite->random) % 2 ? -1 : 1;
    if (exponent < -40 || exponent >= 40)
        return sign * (exponent == 43 ? 0 : exponent < 0 ? 0x1p-40f : 0x1p40f);
    return sign * ldexpf(1.5f + random_unit(&suite->random) / 2, exponent);
}

static void try_every_weight_scale(Suite *suite, int blocks, int rows) {
    begin_case(suite, "every finite scale", weights_in(suite, blocks), rows);
    fill_constant_codes(suite, extreme_byte(suite->format, -1));
    for (int first = 0; first < scale_count(suite->format); first += blocks * rows) {
        suite->trial->rows = rows;
        for (int i = 0; i < blocks * rows; i++)
            pb_set_scale(suite->format, trial_block(suite, i),
                         scale_for(suite, nth_scale(suite->format, first + i)));
        fill_lone_activations(suite);
        float scale = 0;
        while (scale == 0)
            scale = random_activation_scale(suite);
        for (int64_t i = 0; i < activation_blocks(suite); i++)
            set_activation_scale(suite, i, scale);
        submit(suite);
    }
}

static void try_every_activation_scale(Suite *suite, int blocks, int64_t rows, int stride) {
    begin_case(suite, "every finite activation scale", weights_in(suite, blocks), rows);
    fill_constant_codes(suite, extreme_byte(suite->format, -1));
    fill_scales(suite, 0.7f);
    fill_lone_activations(suite);
    const int count = (int)activation_blocks(suite);
    for (int first = 0; first < scale_count(suite->format->activations); first += count * stride) {
        for (int i = 0; i < count; i++)
            set_activation_scale(suite, i, nth_scale(suite->format->activations, first + i));
        submit(suite);
    }
}

static void fill_wild_scales(Suite *suite) {
    fill_random_scales(suite);
    for (int64_t i = 0; i < activation_blocks(suite); i++)
        set_activation_scale(suite, i, random_activation_scale(suite));
}

// One term, in each activation block in turn: only that block's two scales may matter.
static void try_lone_terms(Suite *suite, int64_t n) {
    const int weights = suite->format->activations->block_weights;
    begin_case(suite, "one nonzero activation", n, usual_rows(suite));
    fill_constant_codes(suite, extreme_byte(suite->format, -1));
    fill_constant_activations(suite, 0, 0);
    fill_wild_scales(suite);
    for (int64_t first = 0; first < n; first += weights) {
        set_lone_activation(suite, first + random_between(&suite->random, 0, weights - 1), 113);
        submit(suite);
        set_lone_activation(suite, first, 0);
    }
}

static void try_random_scales(Suite *suite) {
    for (int i = 0; i < (suite->takes_matrix ? 32 : 512); i++) {
        begin_case(suite, "random scales", weights_in(suite, 1 + i % 19), usual_rows(suite));
        fill_random_codes(suite);
        if (i % 2)
            fill_lone_activations(suite);
        else
            fill_exact_activations(suite);
        fill_wild_scales(suite);
        submit(suite);
    }
}

static void try_long_rows(Suite *suite) {
    const int64_t lengths[] = {2560, 4096, 6912, 14336,
                               suite->takes_matrix ? LONGEST_ROW : MAX_ROW_WEIGHTS};
    for (int i = 0; i < 5; i++) {
        begin_case(suite, "a long random row", lengths[i], usual_rows(suite));
        fill_random_codes(suite);
        fill_exact_activations(suite);
        fill_cancelling_scales(suite);
        submit(suite);
    }
}

// More tiles than a GPU holds thread blocks, so that one that stays takes several.
static void try_many_rows(Suite *suite) {
    begin_case(suite, "many rows", weights_in(suite, 1), 40007);
    submit_exact_random(suite);
}

static void try_one_column(Suite *suite) {
    try_lengths(suite);
    try_alignments(suite);
    try_every_byte(suite, weights_in(suite, 1), suite->takes_matrix ? 7 : 1);
    try_every_byte(suite, unrolled_weights(suite), suite->takes_matrix ? 2 * suite->tile_rows : 8);
    try_every_activation(suite);
    try_extreme_sums(suite);
    try_every_weight_scale(suite, 1, suite->takes_matrix ? 31 : 256);
    try_every_weight_scale(suite, 16, suite->tile_rows);
    if (suite->format->activations->scale_type == PB_SCALE_F16) {
        try_every_activation_scale(suite, 16, 1, 1);
        try_every_activation_scale(suite, 1, usual_rows(suite), suite->takes_matrix ? 61 : 1);
    }
    try_lone_terms(suite, unrolled_weights(suite));
    try_random_scales(suite);
    try_long_rows(suite);
    if (suite->sandbox->kernel->device)
        try_many_rows(suite);
}

void try_product_cases(Suite *suite) {
    try_one_column(suite);
    try_extreme_sub_blocks(suite);
}

// Each column has its own values, and its own power of two times the first's scales.
static void submit_batch(Suite *suite, int64_t columns, void (*fill_activations)(Suite *)) {
    const pb_format *format = suite->format->activations;
    const int64_t blocks = activation_blocks(suite);
    static float scales[LONGEST_ROW / 32];
    fill_random_codes(suite);
    fill_cancelling_scales(suite);
    for (int64_t i = 0; i < blocks; i++)
        scales[i] = pb_get_scale(format, activation_block(suite, i));
    for (int64_t c = columns - 1; c >= 0; c--) {
        fill_activations(suite);
        for (int64_t i = 0; i < blocks; i++)
            set_activation_scale(suite, i, ldexpf(scales[i], (int)(c % 5)));
        memmove(activation_block(suite, c * blocks), activation_block(suite, 0),
                (size_t)(blocks * format->block_bytes));
    }
    suite->columns = (int)columns;
    submit(suite);
}

static void try_distinct_columns(Suite *suite) {
    suite->distinct_columns = true;
    for (int64_t columns = 1; columns <= 35; columns++) {
        begin_case(suite, "every column count", weights_in(suite, 1 + columns % 3),
                   usual_rows(suite) + columns / 2 % 2 * suite->tile_rows);
        submit_batch(suite, columns, fill_exact_activations);
    }
    // More than a kernel's scratch can hold at once, across or along.
    const int64_t shapes[][2] = {{256, 1031}, {4352, 259}, {14336, 75}, {LONGEST_ROW, 19}};
    for (int i = 0; i < 4; i++) {
        begin_case(suite, "a large batch", shapes[i][0], suite->tile_rows + 1);
        submit_batch(suite, shapes[i][1], i ? fill_lone_activations : fill_exact_activations);
    }
    suite->distinct_columns = false;
}

void try_batch_cases(Suite *suite) {
    try_one_column(suite);
    try_distinct_columns(suite);
    suite->columns = 64; // a wide batch may have an inner loop of its own
    try_constant_rows(suite, 2);
    try_extreme_sub_blocks(suite);
    suite->columns = 8 + 4 + 2 + 1; // for the cases that every op gets, too
    try_extreme_sums(suite);
    try_extreme_sub_blocks(suite);
}
