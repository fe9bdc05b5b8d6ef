// The interface of libpackbench-cuda.so: kernels that run on a GPU, and the calls that drive it.
#pragma once

#include "kernel.h"

// Raise this whenever a type in this file changes.
enum { PB_DEVICE_VERSION = 1 };

// Repacked weights start at a multiple of this. Other buffers are aligned as on the CPU.
enum { PB_DEVICE_REPACKED_ALIGNMENT = 16 };

// The arguments of a dequant or a gemv, with pointers to the GPU's memory.
typedef struct {
    int64_t n, rows;
    const void *input, *activations;
    void *output;
} pb_device_work;

typedef struct {
    const char *format, *variant;
    pb_op op;
    const void *function; // a __global__ function of one pb_device_work
    int threads;          // of a thread block
    int piece;            // what a thread block takes at a time: rows of a gemv, else a part of n
    bool persistent;      // launch only the thread blocks that fit at once; each takes many pieces
    pb_repack_fn *repack; // runs on the host
} pb_device_kernel;

typedef struct {
    char name[256];
    int architecture; // 90 for sm_90
    int multiprocessors;
    int driver, runtime; // CUDA versions: 13000 for 13.0
    size_t l2_bytes, free_bytes;
} pb_device_info;

// NULL, or what went wrong. The text lasts until the next call.
typedef const char *pb_device_error;

enum { PB_DEVICE_MOST_CALLS = 128 }; // that can wait in the GPU's queue for a timing

typedef struct {
    int version;
    const char *compiler;
    const pb_device_kernel *const *kernels, *const *kernels_end;

    // Bare loops over n bytes at a multiple of 16, and a kernel that does nothing for n = 1.
    const pb_device_kernel *read, *fill, *copy, *empty;

    // Comes first. No child that this process forks afterwards can use the GPU.
    pb_device_error (*open)(pb_device_info *info);
    pb_device_error (*allocate)(void **memory, size_t bytes); // lasts as long as the process
    pb_device_error (*transfer)(void *to, const void *from, size_t bytes); // in any direction
    pb_device_error (*run)(const pb_device_kernel *kernel, const pb_device_work *work); // and wait
    // One untimed launch, then the GPU's time for `calls` more, back to back.
    pb_device_error (*time)(const pb_device_kernel *kernel, const pb_device_work *work, int calls,
                            double *ns);
} pb_device;

// Loading the module and calling this leave the driver untouched.
PB_PUBLIC const pb_device *pb_get_device(void);
