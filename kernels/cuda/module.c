// Drives the GPU through the CUDA runtime. All work goes to the default stream of device 0.
#include "common/section.h"
#include "cuda/probes.h"

#include <cuda_runtime_api.h>
#include <stdio.h>

PB_SECTION(pb_device_kernel, first_kernel, kernels_end, "pb_device_kernels");

static int multiprocessors;
static cudaEvent_t started, ended;

static pb_device_error describe(const char *function, cudaError_t status) {
    static char text[256];
    if (status == cudaSuccess)
        return NULL;
    snprintf(text, sizeof text, "%s gave %s: %s", function, cudaGetErrorName(status),
             cudaGetErrorString(status));
    return text;
}

#define TRY(call)                                                                                  \
    do {                                                                                           \
        const pb_device_error error = (call);                                                      \
        if (error)                                                                                 \
            return error;                                                                          \
    } while (0)
#define CUDA(function, ...) TRY(describe(#function, function(__VA_ARGS__)))

// Code is loaded, and PTX compiled, on first use. That must not count against a kernel's time.
static pb_device_error load_kernels(void) {
    struct cudaFuncAttributes attributes;
    CUDA(cudaFuncGetAttributes, &attributes, pb_probe_hold.function);
    for (const pb_device_kernel *const *kernel = first_kernel; kernel < kernels_end; kernel++)
        CUDA(cudaFuncGetAttributes, &attributes, (*kernel)->function);
    return NULL;
}

static pb_device_error open_device(pb_device_info *info) {
    CUDA(cudaDriverGetVersion, &info->driver);
    if (info->driver == 0)
        return "no NVIDIA driver is installed";
    CUDA(cudaSetDevice, 0);
    CUDA(cudaRuntimeGetVersion, &info->runtime);
    struct cudaDeviceProp properties;
    CUDA(cudaGetDeviceProperties, &properties, 0);
    snprintf(info->name, sizeof info->name, "%s", properties.name);
    info->architecture = 10 * properties.major + properties.minor;
    info->multiprocessors = multiprocessors = properties.multiProcessorCount;
    info->l2_bytes = (size_t)properties.l2CacheSize;
    TRY(load_kernels());
    CUDA(cudaEventCreate, &started);
    CUDA(cudaEventCreate, &ended);
    size_t total_bytes;
    CUDA(cudaMemGetInfo, &info->free_bytes, &total_bytes);
    return NULL;
}

static pb_device_error allocate(void **memory, size_t bytes) {
    CUDA(cudaMalloc, memory, bytes);
    return NULL;
}

static pb_device_error transfer(void *to, const void *from, size_t bytes) {
    if (bytes)
        CUDA(cudaMemcpy, to, from, bytes, cudaMemcpyDefault);
    return NULL;
}

static pb_device_error launch(const pb_device_kernel *kernel, pb_device_work work, int times) {
    const int64_t whole = kernel->op == PB_GEMV ? work.rows : work.n;
    int64_t blocks = (whole + kernel->piece - 1) / kernel->piece;
    if (kernel->persistent) {
        int resident;
        CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor, &resident, kernel->function,
             kernel->threads, 0);
        if (resident > 0 && blocks > resident * multiprocessors)
            blocks = resident * multiprocessors;
    }
    if (blocks > INT32_MAX)
        return "the work needs more thread blocks than a grid holds";
    const dim3 grid = {(unsigned)blocks, 1, 1}, threads = {(unsigned)kernel->threads, 1, 1};
    void *arguments[] = {&work};
    while (blocks > 0 && times--)
        CUDA(cudaLaunchKernel, kernel->function, grid, threads, arguments, 0, NULL);
    return NULL;
}

static pb_device_error run(const pb_device_kernel *kernel, const pb_device_work *work) {
    TRY(launch(kernel, *work, 1));
    CUDA(cudaStreamSynchronize, NULL);
    return NULL;
}

// The host takes longer to launch a short kernel than the GPU takes to run it. So the GPU is held
// while the launches queue up, and a timing counts only if it had not begun when the last was in.
static pb_device_error time_launches(const pb_device_kernel *kernel, const pb_device_work *work,
                                     int calls, double *ns) {
    enum { CYCLES_TO_QUEUE_ONE = 16000, OTHER_ENTRIES = 4, ATTEMPTS = 12 };
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        const int64_t cycles = (int64_t)CYCLES_TO_QUEUE_ONE * (calls + OTHER_ENTRIES) << attempt;
        TRY(launch(&pb_probe_hold, (pb_device_work){.n = 1, .rows = cycles}, 1));
        TRY(launch(kernel, *work, 1));
        CUDA(cudaEventRecord, started, NULL);
        TRY(launch(kernel, *work, calls));
        CUDA(cudaEventRecord, ended, NULL);
        const cudaError_t begun = cudaEventQuery(started);
        CUDA(cudaEventSynchronize, ended);
        if (begun == cudaErrorNotReady) {
            float milliseconds;
            CUDA(cudaEventElapsedTime, &milliseconds, started, ended);
            *ns = 1e6 * milliseconds;
            return NULL;
        }
        TRY(describe("cudaEventQuery", begun));
    }
    return "launches do not queue, so they cannot be timed: unset CUDA_LAUNCH_BLOCKING, and run "
           "under no profiler or sanitizer";
}

const pb_device *pb_get_device(void) {
    static const pb_device device = {.version = PB_DEVICE_VERSION,
                                     .compiler = pb_device_compiler,
                                     .kernels = first_kernel,
                                     .kernels_end = kernels_end,
                                     .read = &pb_probe_read,
                                     .fill = &pb_probe_fill,
                                     .copy = &pb_probe_copy,
                                     .empty = &pb_probe_empty,
                                     .open = open_device,
                                     .allocate = allocate,
                                     .transfer = transfer,
                                     .run = run,
                                     .time = time_launches};
    return &device;
}
