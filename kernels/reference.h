// Plain references for every format, built on its decode, encode and quantize. No kernel calls
// them.
#pragma once

#include "scale.h"

PB_PUBLIC void pb_reference_pack(const pb_format *format, const int8_t *in, uint8_t *out,
                                 int64_t n);
PB_PUBLIC void pb_reference_unpack(const pb_format *format, const uint8_t *in, int8_t *out,
                                   int64_t n);
PB_PUBLIC void pb_reference_quantize(const pb_format *format, const float *x, uint8_t *y,
                                     int64_t n);
PB_PUBLIC void pb_reference_dequant(const pb_format *format, const uint8_t *x, float *y, int64_t n);

// Decodes one block after another, and skips the work while only the scales change. Start it with
// the format and zeros. A format without sub-blocks has one, with a scale of 1 and a minimum of 0.
typedef struct {
    const pb_format *format;
    const uint8_t *previous;
    int8_t values[PB_MAX_BLOCK_WEIGHTS]; // from the table of values, if there is one
    int8_t sub_scales[PB_MAX_SUB_BLOCKS], sub_minimums[PB_MAX_SUB_BLOCKS];
} pb_decoder;
PB_PUBLIC const int8_t *pb_decode_next(pb_decoder *decoder, const uint8_t *block); // its values

static inline int pb_sub_block_weights(const pb_format *format) {
    return format->sub_blocks ? format->sub_blocks->weights : format->block_weights;
}

// Steps that several formats' quantisers share.
float pb_first_of_largest_magnitude(const float *x, int count);
float pb_reciprocal_or_zero(float scale);
float pb_quantize_symmetric(const float *x, int8_t *values, int count, int max_value);

// Trits as the digits of a number, the first most significant.
static inline unsigned pb_number_from_trits(const int8_t *trits, int count) {
    unsigned number = 0;
    for (int k = 0; k < count; k++)
        number = 3 * number + (unsigned)trits[k];
    return number;
}

static inline void pb_trits_from_number(unsigned number, int8_t *trits, int count) {
    for (int k = count - 1; k >= 0; k--, number /= 3)
        trits[k] = (int8_t)(number % 3);
}

// Low nibbles are the first `bytes` codes, and high nibbles the next.
static inline void pb_split_nibbles(const uint8_t *packed, int8_t *codes, int bytes) {
    for (int j = 0; j < bytes; j++) {
        codes[j] = (int8_t)(packed[j] % 16);
        codes[j + bytes] = (int8_t)(packed[j] / 16);
    }
}

static inline void pb_join_nibbles(const int8_t *codes, uint8_t *packed, int bytes) {
    for (int j = 0; j < bytes; j++)
        packed[j] = (uint8_t)(codes[j] + 16 * codes[j + bytes]);
}
