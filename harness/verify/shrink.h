#pragma once

#include "verify/sandbox.h"

// Makes the sandbox's failed trial as small as it can be and still fail in the same way. Returns
// false, and changes nothing, if the trial passes when it is the kernel's first call.
bool shrink(Sandbox *sandbox);

// The rest is for an op's own `simplify`.

struct Shrinker {
    Sandbox *sandbox;
    Trial *best;
    Failure failure;
    int attempts;
};

// Keeps the edit just made to the sandbox's trial if it still fails, and undoes it otherwise.
bool still_fails(Shrinker *shrinker);

// Something that a trial has a number of, and can do without a range of.
typedef struct {
    int64_t (*count)(const Sandbox *);
    bool (*drop)(Sandbox *, int64_t first, int64_t count); // false if that changes nothing
} Part;

void minimise(Shrinker *shrinker, Part part);
void minimise_blocks(Shrinker *shrinker);
void simplify_scales(Shrinker *shrinker); // the weights'
void set_scales_to_one(const pb_format *format, uint8_t *block, int64_t n);
