// The public interface, over the catalog. A packbench_kernel is a pb_kernel, whose layout it hides.
#include "packbench.h"

#include "library/cpu.h"
#include "library/preference.h"

#include <string.h>

const char *packbench_version(void) {
    return PACKBENCH_VERSION;
}

static const pb_format *format_named(const char *name) {
    const pb_catalog *catalog = pb_get_catalog();
    for (const pb_format *const *entry = catalog->formats; entry < catalog->formats_end; entry++)
        if (name && strcmp((*entry)->name, name) == 0)
            return *entry;
    return NULL;
}

int packbench_block_weights(const char *format) {
    const pb_format *found = format_named(format);
    return found ? found->block_weights : 0;
}

size_t packbench_bytes(const char *format, int64_t n) {
    const pb_format *found = format_named(format);
    return found && n > 0 ? pb_packed_bytes(found, n) : 0;
}

const char *packbench_activations(const char *format) {
    const pb_format *found = format_named(format);
    return found && found->activations ? found->activations->name : NULL;
}

static const packbench_kernel *hidden(const pb_kernel *kernel) {
    return (const packbench_kernel *)kernel;
}

static const pb_kernel *shown(const packbench_kernel *kernel) {
    return (const pb_kernel *)kernel;
}

// What follows `part` and a slash at the start of `name`, or NULL.
static const char *after_part(const char *name, const char *part) {
    const size_t length = strlen(part);
    return name && strncmp(name, part, length) == 0 && name[length] == '/' ? name + length + 1
                                                                           : NULL;
}

const packbench_kernel *packbench_find(const char *name) {
    const pb_catalog *catalog = pb_get_catalog();
    for (const pb_kernel *const *entry = catalog->kernels; entry < catalog->kernels_end; entry++) {
        const pb_kernel *kernel = *entry;
        const char *variant =
            after_part(after_part(name, kernel->format->name), pb_op_name(kernel->op));
        if (variant && strcmp(variant, kernel->variant) == 0)
            return kernel->needs & ~pb_cpu_features() ? NULL : hidden(kernel);
    }
    return NULL;
}

static const packbench_kernel *preferred_with(const char *format, const char *op,
                                              pb_features features) {
    for (pb_op known = 0; op && known < PB_OP_COUNT; known++)
        if (strcmp(op, pb_op_name(known)) == 0)
            return hidden(pb_preferred(format_named(format), known, features, false));
    return NULL;
}

const packbench_kernel *packbench_preferred(const char *format, const char *op) {
    return preferred_with(format, op, pb_cpu_features());
}

const packbench_kernel *packbench_preferred_within(const char *format, const char *op,
                                                   const char *isa) {
    const pb_catalog *catalog = pb_get_catalog();
    for (const pb_kernel *const *entry = catalog->kernels; entry < catalog->kernels_end; entry++) {
        const pb_features needs = (*entry)->needs;
        if (isa && strcmp(pb_isa_of(*entry)->name, isa) == 0)
            return needs & ~pb_cpu_features() ? NULL : preferred_with(format, op, needs);
    }
    return NULL;
}

const packbench_kernel *packbench_preferred_repacked(const char *format) {
    return hidden(pb_preferred(format_named(format), PB_GEMV, pb_cpu_features(), true));
}

const char *packbench_variant(const packbench_kernel *kernel) {
    return kernel ? shown(kernel)->variant : NULL;
}

const char *packbench_status_text(packbench_status status) {
    static const char *const texts[] = {
        [PACKBENCH_OK] = "done",
        [PACKBENCH_NO_KERNEL] = "there is no such kernel, or this CPU cannot run it",
        [PACKBENCH_WRONG_OP] = "the kernel is for another op",
        [PACKBENCH_NEEDS_REPACK] = "the kernel needs packbench_repack and packbench_gemv_repacked",
        [PACKBENCH_BAD_COUNT] = "a count is out of range, not whole blocks, or too long for a row",
        [PACKBENCH_BAD_BUFFER] =
            "a buffer is NULL, misaligned or too small, or the output is the input",
    };
    return (size_t)status < sizeof texts / sizeof *texts ? texts[status] : "unknown status";
}

static bool usable(const void *buffer, int alignment) {
    return buffer && (uintptr_t)buffer % (uintptr_t)alignment == 0;
}

// `packed` is in the kernel's format, and `other` is what it is converted to or from.
static packbench_status check(const packbench_kernel *handle, pb_op op, int64_t n,
                              const void *packed, const void *other, int other_alignment) {
    const pb_kernel *kernel = shown(handle);
    if (!kernel)
        return PACKBENCH_NO_KERNEL;
    if (kernel->op != op)
        return PACKBENCH_WRONG_OP;
    if (n < 0 || (op != PB_PACK && op != PB_UNPACK && n % kernel->format->block_weights))
        return PACKBENCH_BAD_COUNT;
    if (!usable(packed, kernel->format->alignment) || !usable(other, other_alignment) ||
        packed == other)
        return PACKBENCH_BAD_BUFFER;
    return PACKBENCH_OK;
}

static packbench_status check_rows(const packbench_kernel *kernel, pb_op op, int64_t n,
                                   int64_t rows, const void *weights, const void *output,
                                   int output_alignment) {
    const packbench_status status = check(kernel, op, n, weights, output, output_alignment);
    return !status && (rows < 0 || n > PACKBENCH_MAX_ROW) ? PACKBENCH_BAD_COUNT : status;
}

static packbench_status check_product(const packbench_kernel *kernel, pb_op op, int64_t n,
                                      int64_t rows, const void *weights, const void *activations,
                                      const float *results) {
    const packbench_status status =
        check_rows(kernel, op, n, rows, weights, results, sizeof(float));
    if (status)
        return status;
    return usable(activations, shown(kernel)->format->activations->alignment) &&
                   activations != results
               ? PACKBENCH_OK
               : PACKBENCH_BAD_BUFFER;
}

packbench_status packbench_pack(const packbench_kernel *kernel, int64_t n, const uint8_t *trits,
                                void *packed) {
    const packbench_status status = check(kernel, PB_PACK, n, packed, trits, 1);
    if (!status)
        shown(kernel)->function.pack(trits, packed, n);
    return status;
}

packbench_status packbench_unpack(const packbench_kernel *kernel, int64_t n, const void *packed,
                                  uint8_t *trits) {
    const packbench_status status = check(kernel, PB_UNPACK, n, packed, trits, 1);
    if (!status)
        shown(kernel)->function.unpack(packed, trits, n);
    return status;
}

packbench_status packbench_quantize(const packbench_kernel *kernel, int64_t n, const float *values,
                                    void *blocks) {
    const packbench_status status = check(kernel, PB_QUANTIZE, n, blocks, values, sizeof(float));
    if (!status)
        shown(kernel)->function.quantize(values, blocks, n);
    return status;
}

packbench_status packbench_dequant(const packbench_kernel *kernel, int64_t n, const void *blocks,
                                   float *values) {
    const packbench_status status = check(kernel, PB_DEQUANT, n, blocks, values, sizeof(float));
    if (!status)
        shown(kernel)->function.dequant(blocks, values, n);
    return status;
}

packbench_status packbench_dot(const packbench_kernel *kernel, int64_t n, const void *weights,
                               const void *activations, float *result) {
    const packbench_status status =
        check_product(kernel, PB_DOT, n, 1, weights, activations, result);
    if (!status)
        shown(kernel)->function.dot((int)n, result, 0, weights, 0, activations, 0, 1);
    return status;
}

packbench_status packbench_gemv(const packbench_kernel *kernel, int64_t n, int64_t rows,
                                const void *weights, const void *activations, float *results) {
    if (kernel && shown(kernel)->op == PB_GEMV && shown(kernel)->repack)
        return PACKBENCH_NEEDS_REPACK;
    return packbench_gemv_repacked(kernel, n, rows, weights, activations, results);
}

static void repack_or_copy(const pb_kernel *kernel, int64_t n, int64_t rows, const void *weights,
                           void *repacked) {
    if (kernel->repack)
        kernel->repack(n, rows, weights, repacked);
    else
        memcpy(repacked, weights, (size_t)rows * pb_packed_bytes(kernel->format, n));
}

packbench_status packbench_repack(const packbench_kernel *kernel, int64_t n, int64_t rows,
                                  const void *weights, void *repacked) {
    const int alignment = kernel ? shown(kernel)->format->alignment : 1;
    const packbench_status status =
        check_rows(kernel, PB_GEMV, n, rows, weights, repacked, alignment);
    if (status)
        return status;
    if (shown(kernel)->prepared_bytes || shown(kernel)->tile_rows > PB_TILE_ROWS)
        return PACKBENCH_WRONG_OP; // it would break what packbench.h promises of a repack
    repack_or_copy(shown(kernel), n, rows, weights, repacked);
    return PACKBENCH_OK;
}

packbench_status packbench_gemv_repacked(const packbench_kernel *kernel, int64_t n, int64_t rows,
                                         const void *repacked, const void *activations,
                                         float *results) {
    const packbench_status status =
        check_product(kernel, PB_GEMV, n, rows, repacked, activations, results);
    if (!status)
        shown(kernel)->function.gemv(n, rows, results, repacked, activations);
    return status;
}

enum { CACHE_LINE = 64 };

static void *next_cache_line(void *memory) {
    return (char *)memory + -(uintptr_t)memory % CACHE_LINE;
}

struct packbench_weights {
    const pb_kernel *kernel;
    int64_t n, rows;
    _Alignas(CACHE_LINE) char bytes[];
};

static size_t bytes_of_rows(const pb_kernel *kernel, int64_t n, int64_t rows) {
    return kernel->prepared_bytes ? kernel->prepared_bytes(n, rows)
                                  : (size_t)rows * pb_packed_bytes(kernel->format, n);
}

size_t packbench_prepared_bytes(const packbench_kernel *handle, int64_t n, int64_t rows) {
    const pb_kernel *kernel = shown(handle);
    if (!kernel || kernel->op != PB_MATMUL || n < 0 || n > PACKBENCH_MAX_ROW ||
        n % kernel->format->block_weights || rows < 0 || rows > INT32_MAX)
        return 0;
    return CACHE_LINE + sizeof(packbench_weights) + bytes_of_rows(kernel, n, rows);
}

packbench_status packbench_prepare(const packbench_kernel *kernel, int64_t n, int64_t rows,
                                   const void *weights, void *memory, size_t bytes,
                                   const packbench_weights **prepared) {
    const packbench_status status = check_rows(kernel, PB_MATMUL, n, rows, weights, memory, 1);
    if (status)
        return status;
    if (rows > INT32_MAX)
        return PACKBENCH_BAD_COUNT;
    if (!prepared || bytes < packbench_prepared_bytes(kernel, n, rows))
        return PACKBENCH_BAD_BUFFER;
    packbench_weights *own = next_cache_line(memory);
    *own = (packbench_weights){shown(kernel), n, rows};
    repack_or_copy(own->kernel, n, rows, weights, own->bytes);
    *prepared = own;
    return PACKBENCH_OK;
}

size_t packbench_scratch_bytes(void) {
    return CACHE_LINE + PB_SCRATCH_BYTES;
}

packbench_status packbench_matmul(const packbench_weights *weights, int64_t columns,
                                  const float *activations, float *results, int thread, int threads,
                                  void *scratch) {
    if (columns < 0 || columns > INT32_MAX || thread < 0 || thread >= threads)
        return PACKBENCH_BAD_COUNT;
    if (!weights || !scratch || !usable(activations, sizeof(float)) ||
        !usable(results, sizeof(float)) || activations == results)
        return PACKBENCH_BAD_BUFFER;
    const pb_kernel *kernel = weights->kernel;
    const int64_t n = weights->n, rows = weights->rows;
    const pb_share share = pb_share_of(
        rows, columns, kernel->tile_rows ? kernel->tile_rows : PB_TILE_ROWS, thread, threads);
    if (share.rows && share.columns)
        kernel->function.matmul(n, share.rows, share.columns,
                                results + share.first_column * rows + share.first_row, rows,
                                weights->bytes + bytes_of_rows(kernel, n, share.first_row),
                                activations + share.first_column * n, next_cache_line(scratch));
    return PACKBENCH_OK;
}
