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
// The fastest that is known for an op: "pack", "unpack", "quantize", "dequant", "dot", "gemv" or
// "matmul". It is never a gemv that needs a repack.
const packbench_kernel *packbench_preferred(const char *format, const char *op);
// The same, as if this CPU had no more than one ISA needs. An ISA starts each variant's name, as in
// "avx2".
const packbench_kernel *packbench_preferred_within(const char *format, const char *op,
                                                   const char *isa);
// The fastest known gemv for a caller of packbench_repack and packbench_gemv_repacked.
const packbench_kernel *packbench_preferred_repacked(const char *format);
// Such as "avx2_mulshift"; NULL for NULL.
const char *packbench_variant(const packbench_kernel *kernel);

// Calls. Each checks its arguments, and writes nothing unless it returns PACKBENCH_OK.
//
// `n` counts weights: whole blocks, except in pack and unpack. Buffers must not overlap, and be
// aligned as a float or the block's scale is, which memory from malloc always is.

enum { PACKBENCH_MAX_ROW = 65536 }; // the most weights in a row of a product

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

// A matrix times a batch of float activations, which it quantises itself. Prepare the weights once,
// with any matmul kernel, and then multiply by them from any number of threads.

typedef struct packbench_weights packbench_weights;

// The memory that prepared weights need: about what they take as stored. 0 for a bad argument.
size_t packbench_prepared_bytes(const packbench_kernel *kernel, int64_t n, int64_t rows);
// Copies the weights into `memory`, which has `bytes` bytes and any alignment. The handle lasts as
// long as that memory stays where it is, and needs no freeing. Do not store it.
PACKBENCH_CALL packbench_prepare(const packbench_kernel *kernel, int64_t n, int64_t rows,
                                 const void *weights, void *memory, size_t bytes,
                                 const packbench_weights **prepared);

// The scratch memory that each thread of a matmul needs, whatever the shape. Any alignment will do.
size_t packbench_scratch_bytes(void);
// `activations` is `columns` runs of n finite floats, and `results` gets as many runs of `rows`.
// As in ggml, q8_0 activations have an fp16 scale: they must stay below 8e6 in magnitude, and 32 in
// a row that are all below 0.01 lose precision.
// Each of `threads` threads makes the same call, but with its own `thread`, from 0 up, and its own
// scratch memory. The library shares out the work, and the threads never wait for each other.
PACKBENCH_CALL packbench_matmul(const packbench_weights *weights, int64_t columns,
                                const float *activations, float *results, int thread, int threads,
                                void *scratch);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
