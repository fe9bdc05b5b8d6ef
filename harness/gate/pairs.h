// What differs between two builds, and so has to be timed.
#pragma once

#include "disassembly/fingerprint.h"
#include "runs/comparison.h"
#include "sources/build.h"
#include "sources/catalog.h"

typedef struct {
    Build build;           // of libpackbench.so
    const char *ggml_hash; // of a build of ggml instead; else NULL
    const Code *code;      // NULL if it cannot be read; then every kernel counts as changed
    const Catalog *catalog;
    GPtrArray *kernels; // those to compare
} Side;

typedef struct {
    const Kernel *old, *new;
    const char *name, *detail; // interned
    bool of_repacks;
} KernelPair;

bool are_same_files(const Side *old, const Side *new); // of two builds of ggml
bool same_code(const Side *old, const void *before, const Side *new, const void *after);

// A pair for each kernel or repack whose code or constants changed, and one for each choice of the
// library that changed. The other kernels go to `comparison` as the same, unless it is NULL.
GArray *pair_up(const Side *old, const Side *new, Comparison *comparison);

// A choice of the library can be timed only if both of its kernels are among those to compare.
void add_preferred_rivals(const Side *old, const Side *new);
