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
        {"q8_0",
         {.text = "rounds values on or near a tie the other way",
          .explains = differs_at_near_ties}},
        // gcc fuses these wherever it may: on Arm, and on x86 with -march=native.
        {"q4_0",
         {.text = "fuses its multiply-add, which moves values near a tie",
          .explains = differs_at_near_ties}},
        {"q8_K",
         {.text = "leaves the sums of a zero block unwritten, or fuses its multiply-add",
          .explains = differs_at_near_ties_or_in_zero_sums}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        if (strcmp(known[i].format, format->name) == 0)
            return &known[i].deviation;
    return NULL;
}

static bool raise_lowest_bytes(const pb_format *format, uint8_t *blocks, size_t bytes) {
    bool changed = false;
    for (size_t at = 0; at < bytes; at += (size_t)format->block_bytes) {
        uint8_t *codes = blocks + at + format->code_offset;
        for (int j = 0; j < format->code_bytes; j++) {
            changed |= codes[j] == 0x80;
            codes[j] = codes[j] == 0x80 ? 0x81 : codes[j];
        }
    }
    return changed;
}

const Deviation *ik_deviation(const pb_format *format) {
    static const Deviation negates = {
        .text = "is not tried on the weight -128, which it cannot negate and no quantiser writes",
        .avoid = raise_lowest_bytes};
    // Rounding a weight to 8 bits costs 2^-8 of its block's largest, and the new scale rounds too.
    static const Deviation requantises = {
        .text = "may requantise weights to 8 bits: each is within 1/128 of its block's range",
        .relative_error = 0x1p-7};
    return strcmp(format->name, "q8_0") == 0 ? &negates : &requantises;
}

// A kernel takes no context, so each of the two builds that can be compared has its own.
enum { MOST_BUILDS = 2 };
static void (*their_gemvs[MOST_BUILDS])(int n, float *s, size_t bs, const void *x, const void *y,
                                        int activation_rows, int rows);

static void first_gemv(int64_t n, int64_t rows, float *s, const void *x, const void *y) {
    their_gemvs[0]((int)n, s, (size_t)rows, x, y, 1, (int)rows);
}

static void second_gemv(int64_t n, int64_t rows, float *s, const void *x, const void *y) {
    their_gemvs[1]((int)n, s, (size_t)rows, x, y, 1, (int)rows);
}

// Its graph takes only floats, so this calls the function that the graph would for one column.
bool ggml_repacked_gemv(void *library, const Kernel *matmul, Kernel *kernel) {
    int (*has_i8mm)(void) = dlsym(library, "ggml_cpu_has_matmul_int8");
    const int rows = matmul->tile_rows, chunk_bytes = rows == 8 || (has_i8mm && has_i8mm()) ? 8 : 4;
    g_autofree char *name = g_strdup_printf("ggml_gemv_q4_0_%dx%d_q8_0", rows, chunk_bytes);
    void *address = dlsym(library, name);
    int slot = 0;
    while (slot < MOST_BUILDS && their_gemvs[slot] && their_gemvs[slot] != address)
        slot++;
    if (!address || slot == MOST_BUILDS)
        return false;
    their_gemvs[slot] = address;
    *kernel = kernel_new(matmul->format, PB_GEMV, matmul->variant, GGML_VARIANT,
                         (pb_function){.gemv = slot ? second_gemv : first_gemv});
    kernel->repack = matmul->repack;
    kernel->tile_rows = kernel->row_multiple = rows; // it silently skips the rest
    kernel->caveat = matmul->caveat;
    return true;
}
