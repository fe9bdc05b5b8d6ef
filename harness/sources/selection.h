// Which of the catalog's kernels a command works on.
#pragma once

#include "inputs/tensor.h"
#include "sources/catalog.h"

// The kernels that the patterns select, and any that the user brought. With no pattern: the groups
// of the user's kernels, else the families of the model's `tensors`, else all, less those that are
// timed on request unless `everything`.
GPtrArray *select_kernels(const Catalog *catalog, char *const *patterns, const GArray *tensors,
                          bool everything);

// Those that can run here. The others get a warning, and it is an error if none can.
GPtrArray *select_runnable(const Catalog *catalog, const GPtrArray *selected);

// Every kernel that can run here and shares its work with a chosen one, in catalog order.
GPtrArray *select_rivals(const Catalog *catalog, GPtrArray *chosen);

// The first of the kernels, or the first of the user's, whose family no tensor has; else NULL.
const Kernel *first_outside_model(const GPtrArray *kernels, const GArray *tensors, bool users_only);
