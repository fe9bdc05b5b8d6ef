#include "sources/ggml_quirks.h"

#include "sources/ggml.h"

#include <dlfcn.h>
#include <math.h>
#include <reference.h>

// The scale is right, and each differing code is the other neighbour of an input on the boundary.
static bool differs_at_near_ties(const pb_format *format, const float *input,
                                 const uint8_t *expected, const uint8_t *actual) {
    int8_t wanted[PB_MAX_BLOCK_WEIGHTS], got[PB_MAX_BLOCK_WEIGHTS];
    const double scale = format->quantize(input, wanted);
    format->decode(actual, got);
    uint8_t consistent[PB_MAX_BLOCK_BYTES];
    memcpy(consistent, expected, (size_t)format->block_bytes);
    format->encode(got, consistent);
    if (memcmp(consistent, actual, (size_t)format->block_bytes) != 0)
        return false;
    for (int j = 0; j < format->block_weights; j++) {
        const double boundary = (wanted[j] + got[j]) / 2.0;
        if (wanted[j] != got[j] &&
            (abs(wanted[j] - got[j]) > 1 ||
             !(fabs(input[j] / scale - boundary) <= format->max_value * 0x1p-21)))
            return false;
    }
    return true;
}

static bool differs_at_near_ties_or_in_zero_sums(const pb_format *format, const float *input,
                                                 const uint8_t *expected, const uint8_t *actual) {
    if (pb_get_scale(format, expected) != 0)
        return differs_at_near_ties(format, input, expected, actual);
    return memcmp(expected, actual, (size_t)format->code_offset + (size_t)format->code_bytes) == 0;
}

const Deviation *ggml_deviation(const pb_format *format) {
    static const struct {
        const char *format;
        Deviation deviation;
    } known[] = {
        {"q8_0", {"rounds values on or near a tie the other way", differs_at_near_ties}},
        // gcc fuses these wherever it may: on Arm, and on x86 with -march=native.
        {"q4_0", {"fuses its multiply-add, which moves values near a tie", differs_at_near_ties}},
        {"q8_K",
         {"leaves the sums of a zero block unwritten, or fuses its multiply-add",
          differs_at_near_ties_or_in_zero_sums}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        if (strcmp(known[i].format, format->name) == 0)
            return &known[i].deviation;
    return NULL;
}

// This many rows are interleaved, in chunks of as many bytes.
#ifdef __aarch64__
enum { INTERLEAVE = 4, REPACK_NEEDS = PB_DOTPROD };
#define REPACKED_GEMV "ggml_gemv_q4_0_4x4_q8_0"
#else
enum { INTERLEAVE = 8, REPACK_NEEDS = PB_AVX2 };
#define REPACKED_GEMV "ggml_gemv_q4_0_8x8_q8_0"
#endif

enum { SCALE_BYTES = 2, CODE_BYTES = 16, BLOCK_BYTES = SCALE_BYTES + CODE_BYTES };

// ggml does not export its packer: the rows' scales, then their bytes with two's-complement
// nibbles.
static void repack(int64_t n, int64_t rows, const void *x, void *repacked) {
    const int64_t blocks = n / 32;
    uint8_t *out = repacked;
    for (int64_t first = 0; first < rows; first += INTERLEAVE) {
        for (int64_t b = 0; b < blocks; b++, out += (size_t)INTERLEAVE * BLOCK_BYTES) {
            for (int64_t r = 0; r < INTERLEAVE; r++) {
                const uint8_t *block =
                    (const uint8_t *)x + ((first + r) * blocks + b) * BLOCK_BYTES;
                memcpy(out + r * SCALE_BYTES, block, SCALE_BYTES);
                for (int64_t j = 0; j < CODE_BYTES; j++)
                    out[INTERLEAVE * (SCALE_BYTES + j - j % INTERLEAVE + r) + j % INTERLEAVE] =
                        block[SCALE_BYTES + j] ^ 0x88;
            }
        }
    }
}

static void (*their_gemv)(int n, float *s, size_t bs, const void *x, const void *y,
                          int activation_rows, int rows);

static void gemv(int64_t n, int64_t rows, float *s, const void *x, const void *y) {
    their_gemv((int)n, s, (size_t)rows, x, y, 1, (int)rows);
}

bool ggml_repacked_gemv(void *library, const pb_format *format, Kernel *kernel) {
    if (strcmp(format->name, "q4_0") != 0 || !(their_gemv = dlsym(library, REPACKED_GEMV)))
        return false;
    *kernel = kernel_new(format, PB_GEMV, GGML_VARIANT "_repack", GGML_VARIANT,
                         (pb_function){.gemv = gemv});
    kernel->needs = REPACK_NEEDS;
    kernel->repack = repack;
    kernel->tile_rows = INTERLEAVE;
    kernel->row_multiple = INTERLEAVE; // it silently skips the rest
    return true;
}
