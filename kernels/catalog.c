#include "kernel.h"

// The linker gathers every file's entries into these two sections.
#define SECTION_EDGE(name) __asm__(name) __attribute__((visibility("hidden")))
extern const pb_format *const first_format[] SECTION_EDGE("__start_pb_formats");
extern const pb_format *const formats_end[] SECTION_EDGE("__stop_pb_formats");
extern const pb_kernel *const first_kernel[] SECTION_EDGE("__start_pb_kernels");
extern const pb_kernel *const kernels_end[] SECTION_EDGE("__stop_pb_kernels");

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
    };
    return &catalog;
}

const char *pb_op_name(pb_op op) {
    static const char *const names[PB_OP_COUNT] = {"pack",    "unpack", "quantize",
                                                   "dequant", "dot",    "gemv"};
    return names[op];
}
