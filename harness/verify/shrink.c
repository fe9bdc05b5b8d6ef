#include "verify/shrink.h"

#include "ops/foreign.h"

#include <reference.h>
#include <string.h>

// An attempt costs a fork, so this keeps shrinking to a fraction of a second. On a GPU it also
// costs a new context, which takes most of a second.
enum { MAX_ATTEMPTS = 600, DEVICE_ATTEMPT_COST = 25 };

static void copy_trial(const Kernel *kernel, Trial *to, const Trial *from) {
    memcpy(to, from, offsetof(Trial, activations));
    memcpy(to->activations, from->activations,
           (size_t)from->columns * trial_column_bytes(kernel, from));
    memcpy(to->input, from->input, trial_bytes(kernel, from, INPUT));
}

static void try_once(Sandbox *sandbox, void *unused) {
    (void)unused;
    sandbox_try(sandbox);
}

bool still_fails(Shrinker *shrinker) {
    Sandbox *sandbox = shrinker->sandbox;
    const bool fails = shrinker->attempts < MAX_ATTEMPTS && !sandbox_run(sandbox, try_once, NULL) &&
                       sandbox->failure.fault == shrinker->failure.fault;
    shrinker->attempts += sandbox->kernel->device ? DEVICE_ATTEMPT_COST : 1;
    if (fails) {
        copy_trial(sandbox->kernel, shrinker->best, &sandbox->trial);
        shrinker->failure = sandbox->failure;
    } else {
        copy_trial(sandbox->kernel, &sandbox->trial, shrinker->best);
        if (sandbox->failure.fault == HANG)
            shrinker->attempts = MAX_ATTEMPTS;
    }
    return fails;
}

static int64_t count_rows(const Sandbox *sandbox) {
    return sandbox->trial.rows;
}

// The last of them stays.
static bool drop_lines(uint8_t *bytes, size_t line, int64_t *lines, int64_t first, int64_t count) {
    if (count == *lines)
        return false;
    *lines -= count;
    memmove(bytes + (size_t)first * line, bytes + (size_t)(first + count) * line,
            (size_t)(*lines - first) * line);
    return true;
}

static bool drop_rows(Sandbox *sandbox, int64_t first, int64_t count) {
    Trial *trial = &sandbox->trial;
    return drop_lines(trial->input,
                      input_bytes(sandbox->kernel->format, sandbox->kernel->op, trial->n),
                      &trial->rows, first, count);
}

static int64_t count_columns(const Sandbox *sandbox) {
    return sandbox->trial.columns;
}

static bool drop_columns(Sandbox *sandbox, int64_t first, int64_t count) {
    Trial *trial = &sandbox->trial;
    return drop_lines(trial->activations, trial_column_bytes(sandbox->kernel, trial),
                      &trial->columns, first, count);
}

static int64_t count_blocks(const Sandbox *sandbox) {
    return sandbox->trial.n / sandbox->kernel->format->block_weights;
}

static void cut_from_rows(uint8_t *bytes, int64_t rows, size_t row, size_t from, size_t to) {
    uint8_t *kept = bytes;
    for (int64_t r = 0; r < rows; r++, bytes += row, kept += row - (to - from)) {
        memmove(kept, bytes, from);
        memmove(kept + from, bytes + to, row - to);
    }
}

static bool drop_blocks(Sandbox *sandbox, int64_t first, int64_t count) {
    Trial *trial = &sandbox->trial;
    const pb_format *format = sandbox->kernel->format;
    const pb_op op = sandbox->kernel->op;
    const int64_t from = first * format->block_weights, to = from + count * format->block_weights;
    cut_from_rows(trial->input, trial->rows, input_bytes(format, op, trial->n),
                  input_bytes(format, op, from), input_bytes(format, op, to));
    cut_from_rows(
        trial->activations, trial->columns, quantised_activation_bytes(format, op, trial->n),
        quantised_activation_bytes(format, op, from), quantised_activation_bytes(format, op, to));
    trial->n -= to - from;
    return true;
}

// Drops ranges of halving length, from the end, so that the positions still to try stay put.
void minimise(Shrinker *shrinker, Part part) {
    int64_t length = 1;
    while (2 * length < part.count(shrinker->sandbox))
        length *= 2;
    for (; length > 0; length /= 2) {
        for (int64_t end = part.count(shrinker->sandbox);
             end > 0 && shrinker->attempts < MAX_ATTEMPTS; end -= length) {
            const int64_t first = end > length ? end - length : 0;
            if (part.drop(shrinker->sandbox, first, end - first))
                still_fails(shrinker);
        }
    }
}

void minimise_blocks(Shrinker *shrinker) {
    minimise(shrinker, (Part){count_blocks, drop_blocks});
}

void set_scales_to_one(const pb_format *format, uint8_t *block, int64_t n) {
    if (format_is_foreign(format))
        return;
    for (int64_t i = 0; i < n; i += format->block_weights, block += format->block_bytes)
        pb_set_scale(format, block, 1);
}

void simplify_scales(Shrinker *shrinker) {
    Trial *trial = &shrinker->sandbox->trial;
    set_scales_to_one(shrinker->sandbox->kernel->format, trial->input, trial->n * trial->rows);
    still_fails(shrinker);
}

static void simplify(Shrinker *shrinker) {
    const Op *op = op_of(shrinker->sandbox->kernel->op);
    minimise(shrinker, (Part){count_columns, drop_columns});
    minimise(shrinker, (Part){count_rows, drop_rows});
    minimise_blocks(shrinker);
    if (shrinker->failure.fault == WRONG_VALUE && op->simplify)
        op->simplify(shrinker);
}

bool shrink(Sandbox *sandbox) {
    if (sandbox->failure.fault == HANG)
        return true;
    static Trial best;
    Shrinker shrinker = {.sandbox = sandbox, .best = &best, .failure = sandbox->failure};
    copy_trial(sandbox->kernel, &best, &sandbox->trial);
    const bool fails_alone = still_fails(&shrinker);
    if (fails_alone)
        simplify(&shrinker);
    sandbox->failure = shrinker.failure;
    return fails_alone;
}
