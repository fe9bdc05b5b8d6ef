#include "sources/gpu.h"

#include "platform/placement.h"
#include "platform/process.h"
#include "sources/kernel.h"

#include <dlfcn.h>

static char *load_module(Gpu *gpu) {
    if (!g_file_test(gpu->path, G_FILE_TEST_EXISTS))
        return g_strdup(GPU_MODULE " is not beside libpackbench.so ('make cuda' builds it, with "
                                   "nvcc)");
    void *module = load_library(gpu->path);
    const pb_device *(*get_device)(void) = module ? dlsym(module, "pb_get_device") : NULL;
    if (!get_device) {
        const char *error = dlerror(), *last_slash = error ? strrchr(error, '/') : NULL;
        return g_strconcat("the module does not load: ", last_slash ? last_slash + 1 : error, NULL);
    }
    if (get_device()->version != PB_DEVICE_VERSION)
        return g_strdup(GPU_MODULE " is from another release ('make cuda' builds it again)");
    gpu->device = get_device();
    return NULL;
}

Gpu *gpu_load(void) {
    Dl_info library;
    dladdr(pb_get_catalog(), &library);
    g_autofree char *folder = g_path_get_dirname(library.dli_fname);
    Gpu *gpu = g_new0(Gpu, 1);
    gpu->path = g_build_filename(folder, GPU_MODULE, NULL);
    gpu->problem = load_module(gpu);
    return gpu;
}

void gpu_free(Gpu *gpu) {
    g_free(gpu->path);
    g_free(gpu->problem);
    g_free(gpu);
}

typedef struct {
    const pb_device *device;
    pb_device_info info;
    char problem[256];
} Answer;

static void try_opening(void *context, int unused) {
    (void)unused;
    Answer *answer = context;
    watchdog_wind(DEVICE_OPEN_SECONDS);
    const pb_device_error error = answer->device->open(&answer->info);
    g_strlcpy(answer->problem, error ? error : "", sizeof answer->problem);
}

const char *gpu_problem(Gpu *gpu) {
    if (gpu->device && !gpu->probed) {
        Answer *answer = shared_new(sizeof *answer);
        *answer = (Answer){gpu->device, .problem = "CUDA crashed or hung as it started"};
        process_wait(process_start(try_opening, answer, 0));
        gpu->probed = true;
        gpu->info = answer->info;
        gpu->problem = *answer->problem ? g_strdup(answer->problem) : NULL;
        shared_free(answer, sizeof *answer);
    }
    return gpu->problem;
}
