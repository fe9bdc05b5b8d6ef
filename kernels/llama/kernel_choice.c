#include "llama/kernel_choice.h"

#include <string.h>

static const packbench_kernel *kernels[GGML_TYPE_COUNT];

// Plain C, even if the compiler vectorises it, would be slower than ggml's own kernel.
static bool is_simd(const packbench_kernel *kernel) {
    const char *variant = packbench_variant(kernel);
    return variant && strncmp(variant, "scalar", 6) != 0 && strncmp(variant, "auto", 4) != 0;
}

static const packbench_kernel *best_for(enum ggml_type type, const char *isa) {
    const char *format = ggml_type_name(type);
    const int weights = packbench_block_weights(format);
    if (!weights || weights != ggml_blck_size(type) ||
        packbench_bytes(format, weights) != ggml_type_size(type))
        return NULL;
    const packbench_kernel *kernel = isa ? packbench_preferred_within(format, "matmul", isa)
                                         : packbench_preferred(format, "matmul");
    return is_simd(kernel) ? kernel : NULL;
}

bool choose_kernels(const char *isa) {
    bool any = false;
    for (enum ggml_type type = 0; type < GGML_TYPE_COUNT; type++) {
        kernels[type] = best_for(type, isa);
        if (!kernels[type])
            continue;
        fprintf(stderr, "%s %s (%s)", any ? "," : "packbench: loaded, for", ggml_type_name(type),
                packbench_variant(kernels[type]));
        any = true;
    }
    if (any)
        fputc('\n', stderr);
    else if (isa)
        fprintf(stderr,
                "packbench: not loaded: PACKBENCH_ISA is '%s', which is no SIMD ISA of this CPU. "
                "'packbench list' shows the ISAs, such as avx2.\n",
                isa);
    else
        fprintf(stderr, "packbench: not loaded: it has no SIMD kernel for this CPU.\n");
    return any;
}

const packbench_kernel *kernel_for(const struct ggml_tensor *tensor) {
    const packbench_kernel *kernel = kernels[tensor->type];
    const bool whole = tensor->op == GGML_OP_NONE && !tensor->view_src && ggml_is_matrix(tensor) &&
                       ggml_is_contiguous(tensor) && !ggml_is_empty(tensor);
    return kernel && whole && packbench_prepared_bytes(kernel, tensor->ne[0], tensor->ne[1])
               ? kernel
               : NULL;
}
