#include "library/preference.h"

#include "library/cpu.h"
#include "library/fastest.h"

#include <string.h>

static bool suits(const pb_kernel *kernel, pb_features features, bool may_repack) {
    return !(kernel->needs & ~features) && (may_repack || !kernel->repack);
}

// The widest ISA whose kernels the CPU runs. A kernel that needs nothing new is of no wider one.
static const char *tier_of(pb_features features) {
    const pb_catalog *catalog = pb_get_catalog();
    const pb_isa *tier = pb_isas(); // scalar
    pb_features tier_needs = 0;
    for (const pb_kernel *const *entry = catalog->kernels; entry < catalog->kernels_end; entry++) {
        const pb_features needs = (*entry)->needs;
        if (needs & ~features || !(needs & ~tier_needs))
            continue;
        const pb_isa *isa = pb_isa_of(*entry);
        if (isa->own_feature && isa > tier) {
            tier = isa;
            tier_needs = needs;
        }
    }
    return tier->name;
}

static const char *measured_fastest(const pb_format *format, pb_op op, pb_features features,
                                    bool may_repack) {
    const char *tier = tier_of(features), *variant = NULL;
    for (size_t column = 0; column < MEASURED_TIERS; column++) {
        if (strcmp(measured_tiers[column], tier) != 0)
            continue;
        // A row that allows a repack follows the one that does not.
        for (const Fastest *row = fastest; row->format; row++)
            if (strcmp(row->format, format->name) == 0 && strcmp(row->op, pb_op_name(op)) == 0 &&
                (may_repack || !row->may_repack))
                variant = row->variants[column];
    }
    return variant;
}

// Without a measurement: the widest ISA, then a repack, then the first by name.
static bool is_better_guess(const pb_kernel *a, const pb_kernel *b) {
    if (pb_isa_of(a) != pb_isa_of(b))
        return pb_isa_of(a) > pb_isa_of(b);
    return !a->repack != !b->repack ? !b->repack : strcmp(a->variant, b->variant) < 0;
}

const pb_kernel *pb_preferred(const pb_format *format, pb_op op, pb_features features,
                              bool may_repack) {
    may_repack |= op == PB_MATMUL; // whose weights are always prepared
    const char *measured = format ? measured_fastest(format, op, features, may_repack) : NULL;
    const pb_catalog *catalog = pb_get_catalog();
    const pb_kernel *guess = NULL;
    for (const pb_kernel *const *entry = catalog->kernels; entry < catalog->kernels_end; entry++) {
        const pb_kernel *kernel = *entry;
        if (kernel->format != format || kernel->op != op || !suits(kernel, features, may_repack))
            continue;
        if (measured && strcmp(kernel->variant, measured) == 0)
            return kernel;
        if (!guess || is_better_guess(kernel, guess))
            guess = kernel;
    }
    return guess;
}
