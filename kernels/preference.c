#include "preference.h"

#include "common/section.h"

#include <string.h>

PB_SECTION(pb_ranks, first_ranks, ranks_end, "pb_ranks");

int pb_rank(const pb_kernel *kernel) {
    for (const pb_ranks *const *entry = first_ranks; entry < ranks_end; entry++) {
        const pb_ranks *ranks = *entry;
        if (ranks->format == kernel->format && strcmp(ranks->variant, kernel->variant) == 0)
            return ranks->of_op[kernel->op] ? ranks->of_op[kernel->op] : ranks->usual;
    }
    return 0;
}

static bool outranks(const pb_kernel *a, const pb_kernel *b) {
    const int lead = pb_rank(a) - pb_rank(b);
    return lead ? lead > 0 : strcmp(a->variant, b->variant) < 0;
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
