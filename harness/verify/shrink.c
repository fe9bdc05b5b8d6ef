#include "verify/shrink.h"

#include <reference.h>
#include <string.h>

// An attempt costs a fork, so this keeps shrinking to a fraction of a second. On a GPU it also
// costs a new context, which takes most of a second.
enum { MAX_ATTEMPTS = 600, DEVICE_ATTEMPT_COST = 25 };

typedef struct {
    Sandbox *sandbox;
    Trial *best;
    Finding finding;
    int attempts;
} Shrinker;

static void copy_trial(const Kernel *kernel, Trial *to, const Trial *from) {
    memcpy(to, from, offsetof(Trial, activations));
    memcpy(to->activations, from->activations, trial_bytes(kernel, from, ACTIVATIONS));
    memcpy(to->input, from->input, trial_bytes(kernel, from, INPUT));
}

static void try_once(Sandbox *sandbox, void *unused) {
    (void)unused;
    sandbox_try(sandbox);
}

// Keeps the edit just made to the sandbox's trial if it still fails, and undoes it otherwise.
static bool still_fails(Shrinker *shrinker) {
    Sandbox *sandbox = shrinker->sandbox;
    const bool fails = shrinker->attempts < MAX_ATTEMPTS && !sandbox_run(sandbox, try_once, NULL) &&
                       sandbox->finding.fault == shrinker->finding.fault;
    shrinker->attempts += sandbox->kernel->device ? DEVICE_ATTEMPT_COST : 1;
    if (fails) {
        copy_trial(sandbox->kernel, shrinker->best, &sandbox->trial);
        shrinker->finding = sandbox->finding;
    } else {
        copy_trial(sandbox->kernel, &sandbox->trial, shrinker->best);
        if (sandbox->finding.fault == HANG)
            shrinker->attempts = MAX_ATTEMPTS;
    }
    return fails;
}

// Something that a trial has a number of, and can do without a range of.
typedef struct {
    int64_t (*count)(const Sandbox *);
    bool (*drop)(Sandbox *, int64_t first, int64_t count); // false if that changes nothing
} Part;

static int64_t count_rows(const Sandbox *sandbox) {
    return sandbox->trial.rows;
}

static bool drop_rows(Sandbox *sandbox, int64_t first, int64_t count) {
    Trial *trial = &sandbox->trial;
    const size_t row = input_bytes(sandbox->kernel->format, sandbox->kernel->op, trial->n);
    if (count == trial->rows)
        return false;
    trial->rows -= count;
    memmove(trial->input + (size_t)first * row, trial->input + (size_t)(first + count) * row,
            (size_t)(trial->rows - first) * row);
    return true;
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
    cut_from_rows(trial->activations, 1, activation_bytes(format, op, trial->n),
                  activation_bytes(format, op, from), activation_bytes(format, op, to));
    trial->n -= to - from;
    return true;
}

static int64_t count_weights(const Sandbox *sandbox) {
    return sandbox->trial.n;
}

static bool zero_activations(Sandbox *sandbox, int64_t first, int64_t count) {
    const pb_format *format = sandbox->kernel->format->activations;
    const int weights = format->block_weights;
    bool changed = false;
    for (int64_t b = first / weights; b * weights < first + count; b++) {
        uint8_t *block = sandbox->trial.activations + b * format->block_bytes;
        int8_t values[PB_MAX_BLOCK_WEIGHTS];
        format->decode(block, values);
        for (int j = 0; j < weights; j++) {
            if (b * weights + j >= first && b * weights + j < first + count && values[j]) {
                values[j] = 0;
                changed = true;
            }
        }
        format->encode(values, block);
    }
    return changed;
}

// Drops ranges of halving length, from the end, so that the positions still to try stay put.
static void minimise(Shrinker *shrinker, Part part) {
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

static void set_scales_to_one(const pb_format *format, uint8_t *block, int64_t n) {
    for (int64_t i = 0; i < n; i += format->block_weights, block += format->block_bytes)
        pb_set_scale(format, block, 1);
}

static void simplify(Shrinker *shrinker) {
    const Kernel *kernel = shrinker->sandbox->kernel;
    Trial *trial = &shrinker->sandbox->trial;
    minimise(shrinker, (Part){count_rows, drop_rows});
    minimise(shrinker, (Part){count_blocks, drop_blocks});
    if (shrinker->finding.fault != WRONG_VALUE || op_encodes(kernel->op))
        return;
    set_scales_to_one(kernel->format, trial->input, trial->n * trial->rows);
    still_fails(shrinker);
    if (op_multiplies(kernel->op)) {
        set_scales_to_one(kernel->format->activations, trial->activations, trial->n);
        still_fails(shrinker);
        minimise(shrinker, (Part){count_weights, zero_activations});
        minimise(shrinker, (Part){count_blocks, drop_blocks});
    }
}

bool shrink(Sandbox *sandbox) {
    if (sandbox->finding.fault == HANG)
        return true;
    static Trial best;
    Shrinker shrinker = {.sandbox = sandbox, .best = &best, .finding = sandbox->finding};
    copy_trial(sandbox->kernel, &best, &sandbox->trial);
    const bool fails_alone = still_fails(&shrinker);
    if (fails_alone)
        simplify(&shrinker);
    sandbox->finding = shrinker.finding;
    return fails_alone;
}
