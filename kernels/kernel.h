// The interface of libpackbench.so: what a format is, what a kernel is, and how to list them.
#pragma once

#include "library/isas.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PB_PUBLIC __attribute__((visibility("default")))

// Raise this whenever a type in this file changes. Add fields and enumerators only at the end, and
// let zero mean "as before": then the harness can still load an older build to compare with.
enum { PB_INTERFACE_VERSION = 2 };

typedef enum {
    PB_PACK,
    PB_UNPACK,
    PB_QUANTIZE,
    PB_DEQUANT,
    PB_DOT,
    PB_GEMV,
    PB_MATMUL,
    PB_OP_COUNT
} pb_op;

// `n` counts weights. The signatures are ggml's, where ggml has one.
typedef void pb_pack_fn(const void *in, void *out, int64_t n);
typedef void pb_unpack_fn(const void *in, void *out, int64_t n);
typedef void pb_quantize_fn(const float *x, void *y, int64_t n);
typedef void pb_dequant_fn(const void *x, float *y, int64_t n);
typedef void pb_dot_fn(int n, float *s, size_t bs, const void *x, size_t bx, const void *y,
                       size_t by, int nrc);
// s[r] = row r of x . y, for `rows` consecutive rows of n weights.
typedef void pb_gemv_fn(int64_t n, int64_t rows, float *s, const void *x, const void *y);
// s[c * stride + r] = row r of x . column c of y, where each column is n consecutive floats. It
// quantises them as the format's activations. `scratch` starts a cache line, and is its own.
typedef void pb_matmul_fn(int64_t n, int64_t rows, int64_t columns, float *s, int64_t stride,
                          const void *x, const float *y, void *scratch);
enum { PB_SCRATCH_BYTES = 1 << 20 };

// Rewrites rows, without loss, into the layout that one kernel reads. Rows mix only within a tile,
// so that threads can split a repacked matrix between tiles.
typedef void pb_repack_fn(int64_t n, int64_t rows, const void *x, void *repacked);
// The bytes that a repack writes. For whole tiles, that is also where the next row starts.
typedef size_t pb_prepared_bytes_fn(int64_t n, int64_t rows);
enum { PB_TILE_ROWS = 32, PB_MAX_TILE_ROWS = 64 }; // the usual tile, and the largest

typedef union {
    pb_pack_fn *pack;
    pb_unpack_fn *unpack;
    pb_quantize_fn *quantize;
    pb_dequant_fn *dequant;
    pb_dot_fn *dot;
    pb_gemv_fn *gemv;
    pb_matmul_fn *matmul;
    void *address;
} pb_function;

// Each has a row in the table of scale.c. An E8M0 byte e stands for 2^(e - 127); halved, it suits a
// table of values that are doubled to make them integers.
typedef enum { PB_SCALE_NONE, PB_SCALE_F16, PB_SCALE_F32, PB_SCALE_E8M0_HALVED } pb_scale_type;
enum { PB_MAX_BLOCK_WEIGHTS = 256, PB_MAX_BLOCK_BYTES = 292, PB_MAX_SUB_BLOCKS = 16 };

// Integer scales, and perhaps minimums, for equal parts of a block.
typedef struct {
    int weights;
    int lowest_scale, highest_scale;
    int highest_minimum;      // 0 if there are no minimums
    int minimum_scale_offset; // of the scale that multiplies them, which has the block's scale type
    void (*decode)(const uint8_t *block, int8_t *scales, int8_t *minimums);
    void (*encode)(const int8_t *scales, const int8_t *minimums, uint8_t *block);
} pb_sub_blocks;

// A format is a block of small integers and, perhaps, a scale that multiplies them. Its functions
// are its specification: references and test inputs all derive from them. In full, a weight is
//     tensor scale x (scale x sub-block scale x value - minimum scale x sub-block minimum).
typedef struct pb_format {
    const char *name;
    const char *family;   // formats that hold the same values
    const char *baseline; // on one format of a family: the variant that speedups are against
    bool on_request;      // timed only when a pattern selects it
    int gguf_type;        // 0 if ggml lacks the format

    int block_weights, block_bytes, alignment;
    int code_offset, code_bytes; // the bytes that hold the integers
    int invalid_codes;           // this many of the highest byte values may decode to anything
    pb_scale_type scale_type;
    int scale_offset;
    int min_value, max_value;            // the integers that a packer accepts
    const struct pb_format *activations; // the other operand of dot and gemv

    void (*decode)(const uint8_t *block, int8_t *values);
    void (*encode)(const int8_t *values, uint8_t *block); // writes all but the scale
    float (*quantize)(const float *x, int8_t *values);    // returns the scale

    const int8_t *value_table;       // if not NULL, the integers above are indices into it
    const pb_sub_blocks *sub_blocks; // or NULL
    // A scale for the whole tensor starts the trailer that follows its last block. Kernels work on
    // rows, and leave it to their caller.
    pb_scale_type tensor_scale_type;
    int tensor_trailer_bytes;
} pb_format;

typedef uint32_t pb_features;
#define PB_FEATURE_BIT(name, ...) PB_BIT_OF_##name,
#define PB_FEATURE_MASK(name, ...) PB_##name = 1 << PB_BIT_OF_##name,
enum { PB_FEATURES(PB_FEATURE_BIT, PB_FEATURE_BIT) PB_FEATURE_COUNT };
enum { PB_FEATURES(PB_FEATURE_MASK, PB_FEATURE_MASK) };

typedef struct {
    const pb_format *format;
    pb_op op;
    const char *variant;
    pb_features needs;
    pb_function function;
    pb_repack_fn *repack; // for a product that does not read the rows as stored
    int tile_rows;        // that the repack mixes: a power of two, or 0 for PB_TILE_ROWS
    pb_prepared_bytes_fn *prepared_bytes; // NULL if the repack keeps the size
} pb_kernel;

typedef struct {
    int interface_version;
    const char *compiler, *flags;
    const pb_format *const *formats, *const *formats_end;
    const pb_kernel *const *kernels, *const *kernels_end;
    size_t format_bytes, kernel_bytes; // the sizes of those two types in this build
} pb_catalog;

PB_PUBLIC const pb_catalog *pb_get_catalog(void);
PB_PUBLIC const char *pb_op_name(pb_op op);

// What this CPU and its operating system support together.
PB_PUBLIC pb_features pb_cpu_features(void);
PB_PUBLIC const char *pb_feature_name(int bit);

// Bytes that hold n weights; a last partial block counts whole.
static inline size_t pb_packed_bytes(const pb_format *format, int64_t n) {
    return (size_t)((n + format->block_weights - 1) / format->block_weights * format->block_bytes);
}

static inline size_t pb_tensor_bytes(const pb_format *format, int64_t n) {
    return pb_packed_bytes(format, n) + (size_t)format->tensor_trailer_bytes;
}

// The rows and columns of a product that one of several threads takes.
typedef struct {
    int64_t first_row, rows, first_column, columns;
} pb_share;

// Each thread quantises its own activations. So threads split a wide batch by columns, and quantise
// nothing twice; and a narrow one by tiles of rows, and read no weight twice.
static inline pb_share pb_share_of(int64_t rows, int64_t columns, int tile_rows, int thread,
                                   int threads) {
    enum { COLUMN_STEP = 8, WIDE_SHARE = 64 };
    const bool by_columns = columns >= WIDE_SHARE * (int64_t)threads;
    const int64_t count = by_columns ? columns : rows, step = by_columns ? COLUMN_STEP : tile_rows;
    const int64_t steps = (count + step - 1) / step, first = steps * thread / threads * step;
    const int64_t next = steps * (thread + 1) / threads * step, end = next < count ? next : count;
    const pb_share of_columns = {0, rows, first, end - first},
                   of_rows = {first, end - first, 0, columns};
    return by_columns ? of_columns : of_rows;
}
