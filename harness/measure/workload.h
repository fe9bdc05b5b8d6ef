// A group's buffers. Its values are copied to a new place for each batch of rounds.
#pragma once

#include "inputs/generate.h"
#include "measure/group.h"

enum { MAX_LAYOUTS = 16 };

typedef struct {
    const Group *group;
    uint8_t *inputs[MAX_LAYOUTS], *activations, *output;
    int64_t origins[MAX_LAYOUTS]; // the weight of the pattern that each input starts with
    int64_t input_cursors[MAX_LAYOUTS], output_cursor;
} Workload;

// `arena` holds group_memory(group) bytes, on the GPU if the group runs there.
Workload workload_place(const Group *group, uint8_t *arena, int offset, Random *random);

// memcpy, where either side may be in the group's buffers.
void workload_copy(const Workload *workload, void *to, const void *from, size_t bytes);

// Fills `weights` of an input, from its weight `first` on, with the pattern from `origin` on.
// `first` and `origin` are multiples of piece_weights.
void workload_fill(const Workload *workload, int layout, int64_t first, int64_t weights,
                   int64_t origin);
void workload_restart(Workload *workload, int layout, int64_t origin); // all of an input
void workload_use(const Workload *workload, ActivationSet activations);

// The weight of the pattern that a call's input starts with.
int64_t workload_origin(const Workload *workload, int layout, const Call *call);

// Puts the next `slices` of a walked set where its size says that they are: in the last cache, and
// not in L2. Left to the walk, they would lose their place to other layouts, or other programs.
void workload_refresh(const Workload *workload, int layout, int64_t slices, const Caches *caches);

// The next slice: never one that was just touched, whichever kernel touched it.
Call workload_next(Workload *workload, int layout);
Call workload_peek(const Workload *workload, int layout, int64_t skipped); // a later one
