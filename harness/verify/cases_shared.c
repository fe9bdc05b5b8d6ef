// Inputs that every format of a family can hold: a model's tensors, and the cross-check's values.
#include "verify/cases.h"

#include "ops/fit.h"
#include "ops/foreign.h"

#include <reference.h>
#include <stdio.h>
#include <string.h>

enum { RESIDENT_BYTES = 16 << 20 }; // of a model, at a time

static void load_rows(Suite *suite, const Tensor *tensor, const uint8_t *blocks, int64_t weights) {
    static uint8_t staged[TRIAL_BYTES];
    uint8_t *packed = op_of(suite->op)->input == FLOATS ? staged : suite->trial->input;
    transcode(tensor->format, blocks, suite->format, packed, weights);
    if (packed != staged)
        return;
    float *x = (float *)suite->trial->input;
    format_to_floats(suite->format, packed, x, weights);
    // Codes that no packer emits could need a scale beyond fp16.
    for (int64_t i = 0; i < weights; i++)
        x[i] = x[i] > 65504 ? 65504 : x[i] < -65504 ? -65504 : x[i];
}

// A real row has too many terms for a tight bound, so its codes are tried apart from its scales
// too.
static void submit_rows(Suite *suite) {
    submit(suite);
    if (op_multiplies(suite->op) && !format_is_foreign(suite->format)) {
        fill_scales(suite, 1);
        submit(suite);
    }
}

// A trial depends only on its place, so that it fails alike whatever else is tried.
static void try_rows(Suite *suite, const Tensor *tensor, int64_t first, int64_t weights) {
    const int submitted = suite->submitted;
    suite->random = random_new(suite->seed, 2 + (uint64_t)first);
    suite->submitted = random_between(&suite->random, 0, 1 << 20);
    load_rows(suite, tensor, tensor->blocks + pb_packed_bytes(tensor->format, first), weights);
    if (op_multiplies(suite->op))
        fill_exact_activations(suite);
    submit_rows(suite);
    suite->submitted = submitted;
}

void try_tensor(Suite *suite, const Tensor *tensor, Portion portion) {
    const bool multiplies = op_multiplies(suite->op);
    const int64_t block = suite->format->block_weights, longest = MAX_ROW_WEIGHTS / block * block;
    // A search would take hours over a whole model.
    const bool searches = suite->op == PB_QUANTIZE && fit_reference(suite->format);
    const int64_t total = (searches ? 1 : tensor->rows) * tensor->row_weights;
    const int64_t n = multiplies && tensor->row_weights < longest ? tensor->row_weights : longest;
    const int64_t rows = multiplies ? suite->tile_rows + 8 : 1;
    char name[MAX_NAME];
    const uint8_t *resident = tensor->blocks;
    for (int64_t done = 0; done < total;) {
        const int64_t left = total - done, length = left < n ? left : n;
        snprintf(name, sizeof name, "tensor %.80s, from row %lld", tensor->name,
                 (long long)(done / tensor->row_weights));
        begin_case(suite, name, length, left / length < rows ? left / length : rows);
        const int64_t weights = length * suite->trial->rows;
        if ((done + weights) * portion.count > total * portion.index &&
            done * portion.count < total * (portion.index + 1))
            try_rows(suite, tensor, done, weights);
        done += weights;
        const size_t bytes =
            (size_t)(tensor->blocks - resident + (ptrdiff_t)pb_packed_bytes(tensor->format, done));
        if (bytes >= RESIDENT_BYTES || done == total) {
            mapping_release(tensor->file, resident, bytes);
            resident += bytes;
        }
    }
}

void try_family_case(Suite *suite, float results[FAMILY_WEIGHTS]) {
    suite->random = random_new(suite->seed, 1);
    begin_case(suite, "the family's values", FAMILY_WEIGHTS,
               op_multiplies(suite->op) ? PB_TILE_ROWS : 1);
    fill_typical_values(suite);
    const uint8_t *output = submit(suite);
    if (op_encodes(suite->op)) {
        pb_reference_dequant(suite->format, output, results, FAMILY_WEIGHTS);
    } else if (op_of(suite->op)->output == TRITS) {
        for (int i = 0; i < FAMILY_WEIGHTS; i++)
            results[i] = output[i];
    } else {
        memcpy(results, output, trial_bytes(suite->sandbox->kernel, suite->trial, OUTPUT));
    }
}
