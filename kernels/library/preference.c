#include "library/preference.h"

#include <string.h>

static bool outranks(const pb_kernel *a, const pb_kernel *b) {
    return a->needs != b->needs ? a->needs > b->needs : strcmp(a->variant, b->variant) < 0;
}

const pb_kernel *pb_preferred(const pb_format *format, pb_op op, pb_features features,
                              bool may_repack) {
    const pb_catalog *catalog = pb_get_catalog();
    const pb_kernel *best = NULL;
    for (const pb_kernel *const *entry = catalog->kernels; entry < catalog->kernels_end; entry++) {
        const pb_kernel *kernel = *entry;
        if (kernel->format == format && kernel->op == op && !(kernel->needs & ~features) &&
            (may_repack || !kernel->repack) && (!best || outranks(kernel, best)))
            best = kernel;
    }
    return best;
}
