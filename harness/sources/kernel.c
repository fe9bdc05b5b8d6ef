#include "sources/kernel.h"

#include "ops/foreign.h"

#include <stdio.h>
#include <string.h>

Kernel kernel_new(const pb_format *format, pb_op op, const char *variant, const char *isa,
                  pb_function function) {
    Kernel kernel = {.format = format,
                     .op = op,
                     .function = function,
                     .tile_rows = PB_TILE_ROWS,
                     .row_multiple = 1};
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
    kernel.tile_rows = entry->tile_rows ? entry->tile_rows : PB_TILE_ROWS;
    kernel.prepared_bytes = entry->prepared_bytes;
    kernel.relocatable = true;
    return kernel;
}

void kernel_call(const Kernel *kernel, const Call *call, int64_t times) {
    op_of(kernel->op)->call(kernel, call, times);
}

bool kernels_share_work(const Kernel *a, const Kernel *b) {
    return a->op == b->op && a->device == b->device &&
           strcmp(a->format->family, b->format->family) == 0;
}

size_t kernel_input_bytes(const Kernel *kernel, int64_t n, int64_t rows) {
    return kernel->prepared_bytes ? kernel->prepared_bytes(n, rows)
                                  : (size_t)rows * input_bytes(kernel->format, kernel->op, n);
}

int kernel_split_rows(const Kernel *kernel) {
    return kernel->tile_rows > PB_TILE_ROWS ? kernel->tile_rows : PB_TILE_ROWS;
}

Call call_on_share(const Kernel *kernel, const Call *call, pb_share share) {
    Call part = *call;
    part.rows = share.rows;
    part.columns = share.columns;
    part.input = (const char *)call->input + kernel_input_bytes(kernel, call->n, share.first_row);
    part.activations =
        (const char *)call->activations +
        (size_t)share.first_column * activation_bytes(kernel->format, kernel->op, call->n);
    part.output = (float *)call->output + share.first_column * call->stride + share.first_row;
    return part;
}

const char *kernel_declaration_problem(const Kernel *kernel) {
    const int tile = kernel->tile_rows;
    const int64_t n = round_up_to_blocks(kernel->format, PB_MAX_BLOCK_WEIGHTS);
    if (tile < 1 || tile > PB_MAX_TILE_ROWS || tile & (tile - 1))
        return "its tile must be a power of two, of at most 64 rows";
    if (kernel_input_bytes(kernel, n, tile) >
        MOST_GROWTH * (size_t)tile * input_bytes(kernel->format, kernel->op, n))
        return "its prepared weights must be at most twice as large as the stored ones";
    return NULL;
}
