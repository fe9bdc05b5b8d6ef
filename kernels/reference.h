// Plain references for every format, built on its decode, encode and quantize. No kernel calls
// them.
#pragma once

#include "kernel.h"

PB_PUBLIC float pb_half_to_float(uint16_t bits);
PB_PUBLIC uint16_t pb_float_to_half(float value); // to nearest, ties to even

PB_PUBLIC float pb_get_scale(const pb_format *format, const uint8_t *block); // 1 if it has none
PB_PUBLIC void pb_set_scale(const pb_format *format, uint8_t *block, float scale);

PB_PUBLIC void pb_reference_pack(const pb_format *format, const int8_t *in, uint8_t *out,
                                 int64_t n);
PB_PUBLIC void pb_reference_unpack(const pb_format *format, const uint8_t *in, int8_t *out,
                                   int64_t n);
PB_PUBLIC void pb_reference_quantize(const pb_format *format, const float *x, uint8_t *y,
                                     int64_t n);
PB_PUBLIC void pb_reference_dequant(const pb_format *format, const uint8_t *x, float *y, int64_t n);

// Decodes one block after another, and skips the work while only the scale changes.
typedef struct {
    const pb_format *format;
    const uint8_t *previous;
    int8_t values[PB_MAX_BLOCK_WEIGHTS];
} pb_decoder;
PB_PUBLIC const int8_t *pb_decode_next(pb_decoder *decoder, const uint8_t *block);

// Steps that several formats' quantisers share.
float pb_first_of_largest_magnitude(const float *x, int count);
float pb_reciprocal_or_zero(float scale);
float pb_quantize_symmetric(const float *x, int8_t *values, int count, int max_value);
