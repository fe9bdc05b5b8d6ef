#include "common/section.h"
#include "kernel.h"

PB_SECTION(pb_format, first_format, formats_end, "pb_formats");
PB_SECTION(pb_kernel, first_kernel, kernels_end, "pb_kernels");

#ifdef __clang__
#define COMPILER "clang " __clang_version__
#else
#define COMPILER "gcc " __VERSION__
#endif

const pb_catalog *pb_get_catalog(void) {
    static const pb_catalog catalog = {
        .interface_version = PB_INTERFACE_VERSION,
        .compiler = COMPILER,
        .flags = PB_BUILD_FLAGS,
        .formats = first_format,
        .formats_end = formats_end,
        .kernels = first_kernel,
        .kernels_end = kernels_end,
        .format_bytes = sizeof(pb_format),
        .kernel_bytes = sizeof(pb_kernel),
    };
    return &catalog;
}

const char *pb_op_name(pb_op op) {
    static const char *const names[PB_OP_COUNT] = {"pack", "unpack", "quantize", "dequant",
                                                   "dot",  "gemv",   "matmul"};
    return names[op];
}
