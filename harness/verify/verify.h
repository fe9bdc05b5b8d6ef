// Checks kernels against the references, each in a process of its own, and against each other.
#pragma once

#include "inputs/tensor.h"
#include "sources/kernel.h"

enum { MAX_REPORT = 2400, MAX_ROW_WEIGHTS = 65536 };

typedef struct {
    bool passed;
    bool deviated;           // passed only through its known deviation
    int64_t trials;          // inputs that it was run on
    char report[MAX_REPORT]; // why it failed, in lines
    const Kernel *witness;   // that it disagrees with, if that is why
} Verdict;

typedef struct {
    uint64_t seed;
    const Tensor *tensors; // further inputs, for kernels of their families
    size_t tensor_count;
    void (*progress)(int done, int total); // may be NULL
    // Such kernels of one format and op divide each tensor among them. If NULL, none does.
    bool (*shares_tensors)(const Kernel *kernel);
} VerifyOptions;

// Whether it is checked against another library's decode or quantiser, for want of one of ours.
bool reference_is_borrowed(const Kernel *kernel);

void verify_kernels(const Kernel *kernels, int count, const VerifyOptions *options,
                    Verdict *verdicts);
