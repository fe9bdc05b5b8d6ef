// Inputs for the dequant and the products of a foreign format. Its scales cannot be set, so no sum
// is exact. Most cases have few nonzero activations instead, which keeps the rounding bound tight.
#include "ops/cases.h"
#include "ops/foreign.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum { DENSE = 1 };

static int64_t usual_rows(const Suite *suite) {
    return suite->takes_matrix ? suite->tile_rows + 7 : 1;
}

static int64_t many_rows(const Suite *suite) {
    return op_multiplies(suite->op) ? suite->tile_rows + 7 : 1;
}

// A block, or as many weights as a small one has.
static int64_t unit_weights(const Suite *suite) {
    return round_up_to_blocks(suite->format, 32);
}

// Twice the deepest unrolling that a block of this size invites, and a tail.
static int64_t unrolled_weights(const Suite *suite) {
    const int64_t block = suite->format->block_weights;
    return block * (block < 8 ? 263 : block < 256 ? 39 : block == 256 ? 19 : 9);
}

static void fill_typical(Suite *suite) {
    generate_blocks(&suite->random, suite->format, suite->trial->input,
                    suite->trial->n * suite->trial->rows);
}

static void fill_arbitrary(Suite *suite) {
    for (int64_t i = 0, blocks = trial_blocks(suite); i < blocks; i++)
        foreign_arbitrary_block(&suite->random, suite->format, trial_block(suite, i),
                                op_multiplies(suite->op));
}

static void fill_copies(Suite *suite, int64_t row, const uint8_t *block) {
    const int64_t blocks = suite->trial->n / suite->format->block_weights;
    for (int64_t i = 0; i < blocks; i++)
        memcpy(trial_block(suite, row * blocks + i), block, (size_t)suite->format->block_bytes);
}

static int8_t values[LONGEST_ROW]; // of the next column of activations

typedef float Scaler(Suite *suite);

static float one(Suite *suite) {
    (void)suite;
    return 1;
}

// Unlike enough that taking a neighbour's shows, and alike enough that no block drowns another.
static float mild_scale(Suite *suite) {
    return ldexpf(random_bits(&suite->random) % 2 ? -1 : 1, random_between(&suite->random, -1, 1));
}

// For a foreign block: one that an fp16 holds, as it does the sum of 32 codes times it.
static float wild_scale(Suite *suite) {
    if (!format_is_foreign(suite->format->activations))
        return random_activation_scale(suite);
    return ldexpf((float)random_between(&suite->random, 1024, 2047),
                  random_between(&suite->random, -24, -8));
}

static void write_column(Suite *suite, int64_t column, Scaler *scale) {
    const pb_format *format = suite->format->activations;
    uint8_t *block =
        suite->trial->activations + (size_t)column * pb_packed_bytes(format, suite->trial->n);
    for (int64_t i = 0; i < suite->trial->n; i += format->block_weights) {
        activations_write(format, values + i, scale(suite), block);
        block += format->block_bytes;
    }
}

// One nonzero value in every `spacing`, and one at the end.
static void scatter(Suite *suite, int64_t spacing) {
    const int64_t n = suite->trial->n;
    memset(values, 0, (size_t)n);
    for (int64_t i = 0; i < n; i += spacing) {
        const int size = random_between(&suite->random, spacing == DENSE ? 1 : 64, 127);
        values[i + random_between(&suite->random, 0, (int)MIN(spacing, n - i) - 1)] =
            (int8_t)(random_bits(&suite->random) % 2 ? size : -size);
    }
    if (n && !values[n - 1])
        values[n - 1] = 101;
}

static int64_t sparse_spacing(const Suite *suite) {
    enum { MOST_TERMS = 256 };
    return MAX(suite->format->block_weights, suite->trial->n / MOST_TERMS);
}

static void fill_activations(Suite *suite, int64_t spacing) {
    if (!op_multiplies(suite->op))
        return;
    scatter(suite, spacing);
    write_column(suite, 0, mild_scale);
}

void fill_sparse_activations(Suite *suite) {
    fill_activations(suite, sparse_spacing(suite));
}

static void submit_typical(Suite *suite) {
    fill_typical(suite);
    fill_sparse_activations(suite);
    submit(suite);
    fill_activations(suite, DENSE);
    submit(suite);
}

static void try_shapes(Suite *suite) {
    for (int64_t n = 0; n <= unrolled_weights(suite); n += suite->format->block_weights) {
        begin_case(suite, "every length", n, usual_rows(suite));
        submit_typical(suite);
        fill_sparse_activations(suite); // now against the other guard page
        suite->submitted++;
        submit(suite);
    }
    for (int64_t rows = 0; suite->takes_matrix && rows <= 2 * suite->tile_rows + 3; rows++) {
        begin_case(suite, "every row count", unit_weights(suite) * (1 + rows % 3), rows);
        submit_typical(suite);
    }
    for (int64_t units = 1; units <= 3; units += 2) {
        begin_case(suite, "every alignment", units * unit_weights(suite), usual_rows(suite));
        fill_typical(suite);
        fill_sparse_activations(suite);
        submit_every_alignment(suite);
    }
    const int64_t lengths[] = {4096, 14336, suite->takes_matrix ? LONGEST_ROW : MAX_ROW_WEIGHTS};
    for (int i = 0; i < 3; i++) {
        begin_case(suite, "a long random row", lengths[i], usual_rows(suite));
        submit_typical(suite);
    }
}

// Enough to meet each entry of a table of 2048 many times.
static void try_arbitrary_bytes(Suite *suite) {
    for (int i = 0; i < 96; i++) {
        const int64_t units = op_multiplies(suite->op) ? 1 + i % 8 / 7 * 2 : 1 + i;
        begin_case(suite, "arbitrary bytes", units * unit_weights(suite), many_rows(suite));
        fill_arbitrary(suite);
        fill_activations(suite, i % 3 ? DENSE : 8);
        submit(suite);
    }
}

// Only one weight and its scales may matter. An odd number of blocks reaches a loop and its tail.
static void try_lone_activations(Suite *suite, int64_t n, int64_t step) {
    enum { TRIALS_OF_ONE_FILLING = 37 };
    for (int64_t i = 0; i * step < n; i++) {
        begin_case(suite, "one nonzero activation", n, many_rows(suite));
        if (i % TRIALS_OF_ONE_FILLING == 0)
            (i / TRIALS_OF_ONE_FILLING % 2 ? fill_typical : fill_arbitrary)(suite);
        memset(values, 0, (size_t)n);
        values[i * step + random_between(&suite->random, 0, (int)step - 1)] =
            (int8_t)(i % 2 ? -1 - i % 127 : 1 + i % 127);
        write_column(suite, 0, i % 3 ? wild_scale : mild_scale);
        submit(suite);
    }
}

// Row r has the byte r for every code, and for every scale too if `scales` is NULL.
static void fill_constant_rows(Suite *suite, const uint8_t *scales) {
    const pb_format *format = suite->format;
    static _Alignas(8) uint8_t block[MOST_BLOCK_BYTES];
    for (int64_t row = 0; row < suite->trial->rows; row++) {
        for (int i = 0; i < format->block_bytes; i++)
            block[i] = !scales || foreign_is_code_byte(format, i) ? (uint8_t)row : scales[i];
        if (!foreign_is_legal(format, block, true))
            foreign_typical_block(&suite->random, format, block);
        fill_copies(suite, row, block);
    }
}

static void submit_with_extreme_activations(Suite *suite, int patterns) {
    static const int8_t pairs[][2] = {{127, 127}, {-127, -127}, {127, -127}, {-127, 127}};
    for (int p = 0; p < patterns; p++) {
        for (int64_t i = 0; i < suite->trial->n; i++)
            values[i] = pairs[p][i % 2];
        write_column(suite, 0, one);
        submit(suite);
    }
}

static void try_extreme_sums(Suite *suite, uint8_t extremes[2][MOST_BLOCK_BYTES]) {
    for (int i = 0; i < 3; i++) {
        begin_case(suite, "extreme sums", (i ? 1 : 3) * unit_weights(suite), 256);
        fill_constant_rows(suite, i ? extremes[i - 1] : NULL);
        submit_with_extreme_activations(suite, 4);
    }
    const int64_t lengths[] = {unit_weights(suite), 4096, MAX_ROW_WEIGHTS};
    for (int i = 0; i < 3; i++) {
        begin_case(suite, "extreme sums", lengths[i], MAX(usual_rows(suite), 2));
        for (int64_t row = 0; row < suite->trial->rows; row++)
            fill_copies(suite, row, extremes[row % 2]);
        submit_with_extreme_activations(suite, i < 2 ? 2 : 1);
    }
}

static void submit_batch(Suite *suite, int64_t columns) {
    fill_typical(suite);
    for (int64_t c = 0; c < columns; c++) {
        scatter(suite, c % 2 && suite->trial->n < 1024 ? DENSE : sparse_spacing(suite));
        write_column(suite, c, mild_scale);
    }
    suite->columns = (int)columns;
    submit(suite);
}

static void try_distinct_columns(Suite *suite) {
    suite->distinct_columns = true;
    for (int64_t columns = 1; columns <= 35; columns++) {
        begin_case(suite, "every column count", unit_weights(suite) * (1 + columns % 3),
                   usual_rows(suite) + columns / 2 % 2 * suite->tile_rows);
        submit_batch(suite, columns);
    }
    const int64_t shapes[][2] = {{256, 259}, {4352, 67}, {LONGEST_ROW, 9}};
    for (int i = 0; i < 3; i++) {
        begin_case(suite, "a large batch", shapes[i][0], suite->tile_rows + 1);
        submit_batch(suite, shapes[i][1]);
    }
    suite->distinct_columns = false;
}

void try_foreign_cases(Suite *suite) {
    try_shapes(suite);
    try_arbitrary_bytes(suite);
    if (!op_multiplies(suite->op))
        return;
    const int64_t unit = unit_weights(suite);
    try_lone_activations(suite, unit * (unit < 256 ? 7 : 3), 1);
    try_lone_activations(suite, unrolled_weights(suite), suite->format->activations->block_weights);
    static _Alignas(8) uint8_t extremes[2][MOST_BLOCK_BYTES];
    foreign_extreme_block(&suite->random, suite->format, extremes[0], 1);
    foreign_extreme_block(&suite->random, suite->format, extremes[1], -1);
    try_extreme_sums(suite, extremes);
    if (!op_takes_batch(suite->op))
        return;
    try_distinct_columns(suite);
    suite->columns = 8 + 4 + 2 + 1; // for the cases that every op gets, too
    try_arbitrary_bytes(suite);
    try_extreme_sums(suite, extremes);
}
