// Calls packbench's kernels from C or C++. Build with `pkg-config --cflags --libs packbench`.
//
// A kernel is FORMAT/OP/VARIANT, as `packbench list` shows them. Look one up once and keep it: it
// lasts as long as the library, and any thread may use it. Nothing here allocates. Later releases
// only add to this interface, but may add, drop or prefer other variants.
#ifndef PACKBENCH_H
#define PACKBENCH_H

#include <stddef.h>
#include <stdint.h>

#define PACKBENCH_VERSION "1.0.0"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

// The release of the library that is loaded.
const char *packbench_version(void);

// Formats, by name: "tq1_0", "q4_0". For an unknown one these give 0 or NULL.

int packbench_block_weights(const char *format);
// The bytes that hold n weights. A last partial block counts whole.
size_t packbench_bytes(const char *format, int64_t n);
// The format to quantise the activations of a dot or gemv to; NULL if the format has neither op.
const char *packbench_activations(const char *format);

// Kernels. A lookup gives NULL if there is no such kernel, or if this CPU cannot run it.

typedef struct packbench_kernel packbench_kernel;

// By its whole name: "tq1_0/dot/avx2_mulshift".
const packbench_kernel *packbench_find(const char *name);
// The fastest that is known for an op: "pack", "unpack", "quantize", "dequant", "dot" or "gemv". It
// is never a gemv that needs a repack.
const packbench_kernel *packbench_preferred(const char *format, const char *op);
// The fastest known gemv for a caller of packbench_repack and packbench_gemv_repacked.
const packbench_kernel *packbench_preferred_repacked(const char *format);
// Such as "avx2_mulshift"; NULL for NULL.
const char *packbench_variant(const packbench_kernel *kernel);

// Calls. Each checks its arguments, and writes nothing unless it returns PACKBENCH_OK.
//
// `n` counts weights: whole blocks, except in pack and unpack. Buffers must not overlap, and be
// aligned as a float or the block's scale is, which memory from malloc always is.

enum { PACKBENCH_MAX_ROW = 65536 }; // the most weights in a row of a dot or gemv

typedef enum {
    PACKBENCH_OK = 0,
    PACKBENCH_NO_KERNEL = 1,
    PACKBENCH_WRONG_OP = 2,
    PACKBENCH_NEEDS_REPACK = 3,
    PACKBENCH_BAD_COUNT = 4,
    PACKBENCH_BAD_BUFFER = 5
} packbench_status;

const char *packbench_status_text(packbench_status status);

#define PACKBENCH_CALL __attribute__((warn_unused_result)) packbench_status

// Trits of 0, 1 or 2, one to a byte, to packed bytes and back.
PACKBENCH_CALL packbench_pack(const packbench_kernel *kernel, int64_t n, const uint8_t *trits,
                              void *packed);
PACKBENCH_CALL packbench_unpack(const packbench_kernel *kernel, int64_t n, const void *packed,
                                uint8_t *trits);

// Finite floats to blocks and back.
PACKBENCH_CALL packbench_quantize(const packbench_kernel *kernel, int64_t n, const float *values,
                                  void *blocks);
PACKBENCH_CALL packbench_dequant(const packbench_kernel *kernel, int64_t n, const void *blocks,
                                 float *values);

// One row of n weights times n activations, which are in the format of packbench_activations.
PACKBENCH_CALL packbench_dot(const packbench_kernel *kernel, int64_t n, const void *weights,
                             const void *activations, float *result);
// The same for consecutive rows, with a result for each. It refuses a kernel that needs a repack.
PACKBENCH_CALL packbench_gemv(const packbench_kernel *kernel, int64_t n, int64_t rows,
                              const void *weights, const void *activations, float *results);

// A faster gemv, for weights that are used many times. The repack rewrites them into as many bytes,
// which only that kernel of this release can read, and only with the same n and rows: do not store
// them. Threads may split the rows at any multiple of 32. Both calls take any gemv kernel, and the
// second needs up to 80 KiB of stack.
PACKBENCH_CALL packbench_repack(const packbench_kernel *kernel, int64_t n, int64_t rows,
                                const void *weights, void *repacked);
PACKBENCH_CALL packbench_gemv_repacked(const packbench_kernel *kernel, int64_t n, int64_t rows,
                                       const void *repacked, const void *activations,
                                       float *results);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
