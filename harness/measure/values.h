// The values that groups are timed on, and what a product of them must give.
#pragma once

#include "measure/group.h"

// Any part of a working set that starts at a multiple of this can be refilled, or checked, alone.
int64_t piece_weights(const Group *group);
// From one call's values in the pattern to the next call's: its weights, in whole pieces.
int64_t call_stride(const Group *group);

// Fills in each group's layouts and activations, and times each repack. Returns NULL, or a group's
// layout whose repack crashed or hung.
const Layout *values_prepare(Group *group, uint64_t seed, GHashTable *made);

// What `values_prepare` has made so far, for other groups with the same seed to share.
GHashTable *values_made_new(void);

// Just one call's worth, with no sums, for a caller that neither times nor checks.
void values_prepare_one_call(Group *group);

// A reference for every column of a large batch would take minutes. So only the first few are
// distinct, and column c is column c % distinct_columns times column_factor(c).
int64_t distinct_columns(const Group *group);
float column_factor(const Group *group, int64_t column);
