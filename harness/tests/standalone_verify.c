// Verifies the kernels whose names match any glob among the arguments. It needs libc alone, so it
// runs under emulators with no other library of their architecture.
#include "verify/verify.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_KERNELS = 1024 };

static bool is_wanted(const char *name, char **patterns) {
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, name, 0) == 0)
            return true;
    return false;
}

int main(int argc, char **argv) {
    static Kernel kernels[MAX_KERNELS];
    static Verdict verdicts[MAX_KERNELS];
    const pb_catalog *catalog = pb_get_catalog();
    int count = 0, skipped = 0, failed = 0;
    if (catalog->kernels_end - catalog->kernels > MAX_KERNELS)
        abort();
    for (const pb_kernel *const *entry = catalog->kernels; entry < catalog->kernels_end; entry++) {
        kernels[count] = kernel_from_catalog(*entry);
        if (argc > 1 && !is_wanted(kernels[count].name, argv + 1))
            continue;
        if (kernels[count].needs & ~pb_cpu_features()) {
            printf("skip %s\n", kernels[count].name);
            skipped++;
        } else {
            count++;
        }
    }
    verify_kernels(kernels, count, &(VerifyOptions){.seed = 1}, verdicts);
    for (int i = 0; i < count; i++) {
        failed += !verdicts[i].passed;
        printf("%s %s\n%s", verdicts[i].passed ? "ok  " : "FAIL", kernels[i].name,
               verdicts[i].report);
    }
    printf("kernels: %d ok, %d wrong, %d that this CPU cannot run\n", count - failed, failed,
           skipped);
    return failed > 0 || count == 0;
}
