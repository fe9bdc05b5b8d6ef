// Formats that the harness knows only through another library's functions.
#pragma once

#include "inputs/generate.h"

enum { MOST_BLOCK_WEIGHTS = 2048, MOST_BLOCK_BYTES = 4096 };

typedef struct Study Study;

// Its pb_format has sizes and activations, and no functions.
typedef struct {
    pb_format format;
    const char *own_name; // in its library
    // NULL if a block is signed bytes times a scale, at the offsets that the format gives.
    pb_dequant_fn *to_float;
    pb_quantize_fn *from_float; // may be NULL
    Study *study;               // made on first use, and kept
} Foreign;

static inline bool format_is_foreign(const pb_format *format) {
    return !format->decode;
}

static inline const Foreign *foreign_of(const pb_format *format) {
    return (const Foreign *)format;
}

// These take any format.
void format_to_floats(const pb_format *format, const uint8_t *blocks, float *y, int64_t n);
int64_t round_up_to_blocks(const pb_format *format, int64_t n);
// A foreign block gets what its quantiser makes of them, with the largest raised to 127.
void activations_write(const pb_format *format, const int8_t *values, float scale, uint8_t *block);
bool activations_clear(const pb_format *format, uint8_t *block, int first, int end); // if changed

// Decodes a block, and returns how large its scales let a weight be. A kernel's rounding errors
// are in proportion to that, even where a minimum or a bias cancels. Not finite if a weight is not.
float foreign_decode(const pb_format *format, const uint8_t *block, float *weights);
// Whether an op must handle the block: its weights are finite, and no product leaves a float's
// range.
bool foreign_is_legal(const pb_format *format, const uint8_t *block, bool multiplied);
bool foreign_is_code_byte(const pb_format *format, int position); // few weights depend on it

// A block of about a model's magnitude: from its quantiser, if it has one.
void foreign_typical_block(Random *random, const pb_format *format, uint8_t *block);
void foreign_arbitrary_block(Random *random, const pb_format *format, uint8_t *block,
                             bool multiplied);
// A legal block whose sum of weights, times `sign`, is about as large as it can be.
void foreign_extreme_block(Random *random, const pb_format *format, uint8_t *block, int sign);
