// The groups that stand for a model's inference. Layers repeat, so each type and shape is timed
// once, on as many copies as the model has bytes: each call finds its weights where inference
// would.
#pragma once

#include "measure/group.h"
#include "measure/lineup.h"

typedef struct {
    GArray *matrices;
    GArray *values; // a Tensor for each of those that has a format
    GPtrArray *lineups;
    const int64_t *batches; // counts of tokens; 0 ends them
    size_t walked_bytes;
} Inference;

// A model that is not whole, or has nothing to time, is an error.
Inference *inference_new(const Model *model, Catalog *catalog, const Conditions *conditions);
void inference_free(Inference *inference);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inference, inference_free)

// For the lineups that have none of the `wrong` kernels.
GPtrArray *inference_groups(const Inference *inference, GPtrArray *wrong,
                            const Conditions *conditions);

// Where a kernel is timed for the matrices at `index`, in a batch of so many tokens.
Size inference_size(const Inference *inference, guint index, const Kernel *kernel, int64_t tokens);
