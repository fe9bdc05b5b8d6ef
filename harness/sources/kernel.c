#include "sources/kernel.h"

#include <stdio.h>
#include <string.h>

Kernel kernel_new(const pb_format *format, pb_op op, const char *variant, const char *isa,
                  pb_function function) {
    Kernel kernel = {.format = format, .op = op, .function = function, .row_multiple = 1};
    snprintf(kernel.name, sizeof kernel.name, "%s/%s/%s", format->name, pb_op_name(op), variant);
    snprintf(kernel.variant, sizeof kernel.variant, "%s", variant);
    snprintf(kernel.isa, sizeof kernel.isa, "%.*s", (int)strcspn(isa, "_"), isa);
    return kernel;
}

Kernel kernel_from_catalog(const pb_kernel *entry) {
    Kernel kernel =
        kernel_new(entry->format, entry->op, entry->variant, entry->variant, entry->function);
    kernel.needs = entry->needs;
    kernel.repack = entry->repack;
    kernel.relocatable = true;
    return kernel;
}

static void dot_each_row(pb_dot_fn *dot, const Call *call, size_t row_bytes) {
    const Call c = *call;
    const char *row = c.input;
    for (int64_t r = 0; r < c.rows; r++, row += row_bytes)
        dot((int)c.n, (float *)c.output + r, 0, row, 0, c.activations, 0, 1);
}

// This is also the timed loop, so all that can be decided is decided outside it.
void kernel_call(const Kernel *kernel, const Call *call, int64_t times) {
    const pb_function function = kernel->function;
    const Call c = *call;
    switch (kernel->row_by_row ? PB_DOT : kernel->op) {
    case PB_PACK:
    case PB_UNPACK:
        while (times--)
            function.unpack(c.input, c.output, c.n);
        break;
    case PB_QUANTIZE:
        while (times--)
            function.quantize(c.input, c.output, c.n);
        break;
    case PB_DEQUANT:
        while (times--)
            function.dequant(c.input, c.output, c.n);
        break;
    case PB_DOT:
        for (const size_t row_bytes = pb_packed_bytes(kernel->format, c.n); times--;)
            dot_each_row(function.dot, call, row_bytes);
        break;
    default:
        while (times--)
            function.gemv(c.n, c.rows, c.output, c.input, c.activations);
    }
}

bool kernels_share_work(const Kernel *a, const Kernel *b) {
    return a->op == b->op && a->device == b->device &&
           strcmp(a->format->family, b->format->family) == 0;
}

static size_t unpacked_bytes(pb_op op, int64_t n) {
    return (size_t)n * (op == PB_PACK || op == PB_UNPACK ? 1 : sizeof(float));
}

size_t input_bytes(const pb_format *format, pb_op op, int64_t n) {
    return op_encodes(op) ? unpacked_bytes(op, n) : pb_packed_bytes(format, n);
}

size_t output_bytes(const pb_format *format, pb_op op, int64_t n) {
    if (op_multiplies(op))
        return sizeof(float);
    return op_encodes(op) ? pb_packed_bytes(format, n) : unpacked_bytes(op, n);
}

size_t activation_bytes(const pb_format *format, pb_op op, int64_t n) {
    return op_multiplies(op) ? pb_packed_bytes(format->activations, n) : 0;
}
