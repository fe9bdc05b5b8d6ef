// The optional CUDA module, and whether a GPU can run it.
#pragma once

#include <device.h>
#include <glib.h>

#define GPU_ISA "cuda"
#define GPU_MODULE "libpackbench-cuda.so"

typedef struct {
    char *path;
    const pb_device *device; // NULL if the module is missing or unusable
    bool probed;
    char *problem;       // names no folder
    pb_device_info info; // once a probe has found no problem
} Gpu;

// Looks beside libpackbench.so. This touches no driver.
Gpu *gpu_load(void);
void gpu_free(Gpu *gpu);

// Why CUDA kernels cannot run here, or NULL if they can. The first call starts CUDA in a child:
// had this process done so itself, none of its later children could.
const char *gpu_problem(Gpu *gpu);

static inline bool gpu_was_found(const Gpu *gpu) {
    return gpu && gpu->probed && !gpu->problem;
}
