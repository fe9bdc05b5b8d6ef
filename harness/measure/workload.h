// A group's data: made once, then copied to a new place for each batch of rounds.
#pragma once

#include "inputs/generate.h"
#include "measure/group.h"

// Fills in the layouts' patterns and the activations, and times each repack.
void workload_prepare(Group *group, uint64_t seed);

enum { MAX_LAYOUTS = 16 };

typedef struct {
    const uint8_t *inputs[MAX_LAYOUTS], *activations;
    uint8_t *output;
    int64_t input_cursors[MAX_LAYOUTS], output_cursor;
} Workload;

// `arena` holds group_memory(group) bytes, on the GPU if the group runs there.
Workload workload_place(const Group *group, uint8_t *arena, int offset, Random *random);

// Puts the next `slices` of a walked input where its size says that they are: in the last cache,
// and not in L2. Left to the walk, a layout with few readers would lose its place to the other
// layouts.
void workload_refresh(const Workload *workload, const Group *group, int layout, int64_t slices,
                      const Caches *caches);

// The next slice: never one that was just touched, whichever kernel touched it.
Call workload_next(Workload *workload, const Group *group, int layout);
