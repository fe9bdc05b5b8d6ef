// The inputs that a kernel is tried on, and the steps that build them.
#pragma once

#include "inputs/generate.h"
#include "verify/sandbox.h"

struct Suite {
    Sandbox *sandbox;
    Trial *trial;
    const pb_format *format;
    pb_op op;
    bool takes_matrix;
    int tile_rows;         // the kernel's, or the usual tile if that is larger
    int columns;           // of a batch, or 0 for several counts in turn
    bool distinct_columns; // the case has filled every column, and not just the first
    uint64_t seed;
    Random random;
    int submitted;
};

Suite suite_new(Sandbox *sandbox, uint64_t seed);

// The cases that every op gets, besides its own.
void try_shared_state(Suite *suite); // between one call and the next, or two threads

// One of `count` equal parts of a tensor, widened to whole trials.
typedef struct {
    int index, count;
} Portion;
void try_tensor(Suite *suite, const Tensor *tensor, Portion portion);

// Runs on values that depend on the seed and family alone, and gives the results as plain numbers.
enum { FAMILY_WEIGHTS = 2560 };
void try_family_case(Suite *suite, float results[FAMILY_WEIGHTS]);

void begin_case(Suite *suite, const char *name, int64_t n, int64_t rows);
// Runs the trial with every buffer against a guard page, alternately its start and its end.
const uint8_t *submit(Suite *suite);
const uint8_t *submit_as_placed(Suite *suite); // where the last trial's buffers were
// Run the trial's data at every length up to its own, and at every legal offset from a cache line.
void submit_every_length(Suite *suite, int64_t step);
void submit_every_alignment(Suite *suite);

int64_t trial_blocks(const Suite *suite);
uint8_t *trial_block(const Suite *suite, int64_t index);

int scale_count(const pb_format *format);            // of the finite scales that are tried
float nth_scale(const pb_format *format, int index); // any index; it wraps round
float scale_for(const Suite *suite, float scale);    // it, or one that the op must handle
float random_scale(Suite *suite, const pb_format *format);

// These fill the trial's weights.
void fill_random_codes(Suite *suite);
void fill_constant_codes(Suite *suite, int byte);
void fill_rotated_codes(Suite *suite, int rotation); // 256 rotations put every value everywhere
void fill_scales(Suite *suite, float scale);
void fill_random_scales(Suite *suite);

// Random nonzero activations, as large as they can be while sums stay exact, with scales of 1.
// No sum of foreign weights is exact, so those get few activations instead.
void fill_exact_activations(Suite *suite);

// Values as a model has, in the weights and the activations. A product of them is exact.
void fill_typical_values(Suite *suite);
