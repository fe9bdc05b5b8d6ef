// Inputs for unpack and dequant.
#include "ops/cases.h"

#include <reference.h>
#include <string.h>

// Enough for four of the widest vectors' worth of blocks, and a tail.
static int64_t unrolled_weights(const pb_format *format) {
    return (format->block_weights < 32 ? 1400 / format->block_weights : 37) *
           (int64_t)format->block_weights;
}

static void try_lengths_and_alignments(Suite *suite) {
    const int block = suite->format->block_weights;
    begin_case(suite, "every length", unrolled_weights(suite->format), 1);
    fill_random_codes(suite);
    fill_random_scales(suite);
    submit_every_length(suite, length_step(suite->format, suite->op));
    const int64_t lengths[] = {unrolled_weights(suite->format), 3 * (int64_t)block, block};
    for (int i = 0; i < 3; i++) {
        begin_case(suite, "every alignment", lengths[i], 1);
        submit_every_alignment(suite);
    }
}

static void try_every_byte(Suite *suite, int64_t n) {
    begin_case(suite, "every byte value in every position", n, 1);
    for (int rotation = 0; rotation < 256; rotation++) {
        fill_rotated_codes(suite, rotation);
        fill_scales(suite, rotation % 2 ? -0.75f : 1);
        submit(suite);
    }
}

static void try_every_pair_of_bytes(Suite *suite) {
    begin_case(suite, "every pair of bytes",
               2 * 65536 / suite->format->block_bytes * (int64_t)suite->format->block_weights, 1);
    for (size_t i = 0; i < 65536; i++)
        memcpy(suite->trial->input + 2 * i, &(uint16_t){(uint16_t)i}, 2);
    submit(suite);
}

static void try_every_scale(Suite *suite) {
    enum { BLOCK_COUNT = 31 };
    const pb_format *format = suite->format;
    begin_case(suite, "every finite scale", BLOCK_COUNT * (int64_t)format->block_weights, 1);
    for (int first = 0; first < scale_count(format); first += BLOCK_COUNT) {
        random_bytes(&suite->random, trial_block(suite, 0), (size_t)format->block_bytes);
        for (int i = 0; i < BLOCK_COUNT; i++) {
            memmove(trial_block(suite, i), trial_block(suite, 0), (size_t)format->block_bytes);
            pb_set_scale(format, trial_block(suite, i), nth_scale(format, first + i));
        }
        submit(suite);
    }
}

static void try_long_rows(Suite *suite) {
    for (int i = 0; i < 2; i++) {
        begin_case(suite, "a long random row", MAX_ROW_WEIGHTS, 1);
        fill_random_codes(suite);
        fill_random_scales(suite);
        submit(suite);
    }
}

void try_decoding_cases(Suite *suite) {
    try_lengths_and_alignments(suite);
    try_every_byte(suite, suite->format->block_weights);
    try_every_byte(suite, unrolled_weights(suite->format));
    if (format_holds_trits(suite->format))
        try_every_pair_of_bytes(suite);
    else
        try_every_scale(suite);
    try_long_rows(suite);
}
