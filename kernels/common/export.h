// How a file adds itself to the catalog. The Makefile defines PB_FORMAT, PB_ISA and PB_VARIANT from
// the file's path, and PB_ISA_avx2 or the like as 1.
#pragma once

#include "common/features.h"
#include "common/section.h"
#include "common/tables.h"

#define PB_INLINE static inline __attribute__((always_inline))
// clang unrolls before it inlines, so the loop needs a constant bound, not a parameter.
#define PB_UNROLL _Pragma("GCC unroll 64")

#define PB_TEXT(name) PB_TEXT_(name)
#define PB_TEXT_(name) #name
#define PB_JOIN(a, b) PB_JOIN_(a, b)
#define PB_JOIN_(a, b) a##b

#define PB_THIS_FORMAT PB_JOIN(pb_format_, PB_FORMAT)
extern const pb_format PB_THIS_FORMAT;

#define PB_DEFINE_FORMAT(...)                                                                      \
    const pb_format PB_THIS_FORMAT = {.name = PB_TEXT(PB_FORMAT), __VA_ARGS__};                    \
    PB_ENLIST("pb_formats", format_entry, PB_THIS_FORMAT)

// Exports the static function named after `op` as pb_FORMAT_OP_VARIANT.
#define PB_EXPORT(op) PB_EXPORT_KERNEL(op, )
// The same for a `gemv` or `matmul` that reads what the file's `repack` wrote. More fields of
// pb_kernel may follow: PB_EXPORT_REPACKED(matmul, .tile_rows = 16). Export the repack once.
#define PB_EXPORT_REPACKED(op, ...) PB_EXPORT_KERNEL(op, .repack = repack, __VA_ARGS__)
#define PB_EXPORT_REPACK() PB_PUBLIC pb_repack_fn PB_SYMBOL(repack) __attribute__((alias("repack")))
#define PB_EXPORT_REPACKED_GEMV(...)                                                               \
    PB_EXPORT_REPACK();                                                                            \
    PB_EXPORT_REPACKED(gemv, __VA_ARGS__)

// Builds this file for more ISAs than the one in its name, each as a variant of its own:
// PB_ALSO_BUILD_FOR(avx512bw) in avx512_lut.c adds avx512bw_lut. Where that name is taken, give a
// whole variant instead of an ISA. The Makefile reads this line.
#define PB_ALSO_BUILD_FOR(...) _Static_assert(1, #__VA_ARGS__)

// The exported function of another technique of this format and ISA. Declare it before use:
// pb_gemv_fn PB_SIBLING(gemv, bias);
#define PB_SIBLING(op, technique) PB_SYMBOL_OF(_##op##_, PB_JOIN(PB_ISA, _##technique))

#define PB_SYMBOL(op) PB_SYMBOL_OF(_##op##_, PB_VARIANT)
#define PB_SYMBOL_OF(infix, variant) PB_JOIN(PB_JOIN(pb_, PB_FORMAT), PB_JOIN(infix, variant))
#define PB_EXPORT_KERNEL(name, ...)                                                                \
    PB_PUBLIC pb_##name##_fn PB_SYMBOL(name) __attribute__((alias(#name)));                        \
    static const pb_kernel name##_kernel = {.format = &PB_THIS_FORMAT,                             \
                                            .op = PB_OP_##name,                                    \
                                            .variant = PB_TEXT(PB_VARIANT),                        \
                                            .needs = PB_COMPILED_FEATURES,                         \
                                            .function = {.name = (name)},                          \
                                            __VA_ARGS__};                                          \
    PB_ENLIST("pb_kernels", name##_entry, name##_kernel)
#define PB_OP_pack PB_PACK
#define PB_OP_unpack PB_UNPACK
#define PB_OP_quantize PB_QUANTIZE
#define PB_OP_dequant PB_DEQUANT
#define PB_OP_dot PB_DOT
#define PB_OP_gemv PB_GEMV
#define PB_OP_matmul PB_MATMUL

// Exports `float row_dot(int64_t n, const void *x, const void *y)` under ggml's dot signature.
#define PB_EXPORT_DOT(row_dot) PB_EXPORT_DOT_STATEMENT(*s = row_dot(n, x, y))
// The same for a statement that stores the dot of n, x and y in *s, and so can be a tail call.
#define PB_EXPORT_DOT_STATEMENT(statement)                                                         \
    static void dot(int n, float *s, size_t bs, const void *x, size_t bx, const void *y,           \
                    size_t by, int nrc) {                                                          \
        (void)bs, (void)bx, (void)by, (void)nrc;                                                   \
        statement;                                                                                 \
    }                                                                                              \
    PB_EXPORT(dot)

// Exports a gemv that calls the same `row_dot` on one row after another.
#define PB_EXPORT_GEMV_BY_ROWS(row_dot)                                                            \
    static void gemv(int64_t n, int64_t rows, float *s, const void *x, const void *y) {            \
        const size_t row_bytes = pb_packed_bytes(&PB_THIS_FORMAT, n);                              \
        for (int64_t r = 0; r < rows; r++)                                                         \
            s[r] = row_dot(n, (const void *)((const char *)x + (size_t)r * row_bytes), y);         \
    }                                                                                              \
    PB_EXPORT(gemv)

// Exports a gemv from an inline function that takes typed blocks.
#define PB_EXPORT_GEMV(typed_gemv)                                                                 \
    static void gemv(int64_t n, int64_t rows, float *s, const void *x, const void *y) {            \
        typed_gemv(n, rows, s, x, y);                                                              \
    }                                                                                              \
    PB_EXPORT(gemv)
