#include "sources/ggml_threads.h"

#include <dlfcn.h>
#include <glib.h>
#include <stdio.h>
#include <unistd.h>

#define LLVM_ENTRY "__kmpc_fork_call"
#define FORMER_PRELOAD "PACKBENCH_FORMER_PRELOAD" // set only across the restart

bool ggml_shares_threads(void *library) {
    return dlsym(library, LLVM_ENTRY) ? dlsym(RTLD_DEFAULT, LLVM_ENTRY) != NULL
                                      : dlsym(library, "GOMP_parallel") != NULL;
}

static void restart(void) {
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL), *line = NULL;
    size_t bytes;
    if (!program || !g_file_get_contents("/proc/self/cmdline", &line, &bytes, NULL))
        return;
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    for (char *argument = line; argument < line + bytes; argument += strlen(argument) + 1)
        g_ptr_array_add(arguments, argument);
    g_ptr_array_add(arguments, NULL);
    fflush(NULL);
    execv(program, (char **)arguments->pdata);
}

void ggml_adopt_openmp(void *library) {
    const void *entry = dlsym(library, LLVM_ENTRY);
    Dl_info runtime;
    if (!g_getenv(FORMER_PRELOAD) && entry && !ggml_shares_threads(library) &&
        dladdr(entry, &runtime)) {
        const char *former = g_getenv("LD_PRELOAD");
        g_setenv(FORMER_PRELOAD, former ? former : "", true);
        g_autofree char *both = g_strjoin(":", g_getenv(FORMER_PRELOAD), runtime.dli_fname, NULL);
        g_setenv("LD_PRELOAD", both, true);
        restart();
    }
    // The programs that the harness runs have no use for it.
    if (g_getenv(FORMER_PRELOAD))
        g_setenv("LD_PRELOAD", g_getenv(FORMER_PRELOAD), true);
    g_unsetenv(FORMER_PRELOAD);
}
