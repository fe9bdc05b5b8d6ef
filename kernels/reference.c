#include "reference.h"

#include <math.h>
#include <string.h>

enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7c00, HALF_NAN = 0x7e00 };

float pb_half_to_float(uint16_t bits) {
    const int exponent = bits >> 10 & 31, fraction = bits & 1023;
    float magnitude;
    if (exponent == 31)
        magnitude = fraction ? NAN : INFINITY;
    else if (exponent == 0)
        magnitude = (float)fraction * 0x1p-24f;
    else
        magnitude = (float)(1024 + fraction) * (float)(1 << exponent) * 0x1p-25f;
    return bits & HALF_SIGN ? -magnitude : magnitude;
}

uint16_t pb_float_to_half(float value) {
    const int sign = signbit(value) ? HALF_SIGN : 0;
    const float magnitude = fabsf(value);
    if (isnan(value))
        return HALF_NAN;
    if (magnitude >= 65520)
        return (uint16_t)(sign | HALF_INFINITY);
    const int exponent = magnitude < 0x1p-14f ? -14 : ilogbf(magnitude);
    // The significand's leading one, and any carry from rounding, add into the exponent field.
    const int significand = (int)rintf(ldexpf(magnitude, 10 - exponent));
    return (uint16_t)(sign | (((exponent + 14) << 10) + significand));
}

float pb_get_scale(const pb_format *format, const uint8_t *block) {
    float scale = 1;
    if (format->scale_type == PB_SCALE_F16) {
        uint16_t bits;
        memcpy(&bits, block + format->scale_offset, sizeof bits);
        scale = pb_half_to_float(bits);
    } else if (format->scale_type == PB_SCALE_F32) {
        memcpy(&scale, block + format->scale_offset, sizeof scale);
    }
    return scale;
}

void pb_set_scale(const pb_format *format, uint8_t *block, float scale) {
    if (format->scale_type == PB_SCALE_F16) {
        const uint16_t bits = pb_float_to_half(scale);
        memcpy(block + format->scale_offset, &bits, sizeof bits);
    } else if (format->scale_type == PB_SCALE_F32) {
        memcpy(block + format->scale_offset, &scale, sizeof scale);
    }
}

const int8_t *pb_decode_next(pb_decoder *decoder, const uint8_t *block) {
    const pb_format *format = decoder->format;
    if (!decoder->previous || memcmp(decoder->previous + format->code_offset,
                                     block + format->code_offset, (size_t)format->code_bytes) != 0)
        format->decode(block, decoder->values);
    decoder->previous = block;
    return decoder->values;
}

static size_t weights_in_block(const pb_format *format, int64_t left) {
    return (size_t)(left < format->block_weights ? left : format->block_weights);
}

void pb_reference_pack(const pb_format *format, const int8_t *in, uint8_t *out, int64_t n) {
    int8_t values[PB_MAX_BLOCK_WEIGHTS];
    for (int64_t i = 0; i < n; i += format->block_weights, out += format->block_bytes) {
        memset(values, 0, (size_t)format->block_weights);
        memcpy(values, in + i, weights_in_block(format, n - i));
        format->encode(values, out);
    }
}

void pb_reference_unpack(const pb_format *format, const uint8_t *in, int8_t *out, int64_t n) {
    int8_t values[PB_MAX_BLOCK_WEIGHTS];
    for (int64_t i = 0; i < n; i += format->block_weights, in += format->block_bytes) {
        format->decode(in, values);
        memcpy(out + i, values, weights_in_block(format, n - i));
    }
}

void pb_reference_quantize(const pb_format *format, const float *x, uint8_t *y, int64_t n) {
    int8_t values[PB_MAX_BLOCK_WEIGHTS];
    for (int64_t i = 0; i < n; i += format->block_weights, y += format->block_bytes) {
        pb_set_scale(format, y, format->quantize(x + i, values));
        format->encode(values, y);
    }
}

void pb_reference_dequant(const pb_format *format, const uint8_t *x, float *y, int64_t n) {
    pb_decoder decoder = {.format = format};
    const int count = format->block_weights;
    for (int64_t i = 0; i < n; i += count, x += format->block_bytes) {
        const int8_t *values = pb_decode_next(&decoder, x);
        const float scale = pb_get_scale(format, x);
        for (int j = 0; j < count; j++)
            y[i + j] = (float)values[j] * scale;
    }
}

float pb_first_of_largest_magnitude(const float *x, int count) {
    float largest = 0;
    for (int i = 0; i < count; i++)
        if (fabsf(x[i]) > fabsf(largest))
            largest = x[i];
    return largest;
}

float pb_reciprocal_or_zero(float scale) {
    return scale == 0 ? 0 : 1 / scale;
}

float pb_quantize_symmetric(const float *x, int8_t *values, int count, int max_value) {
    const float scale = fabsf(pb_first_of_largest_magnitude(x, count)) / (float)max_value;
    const float reciprocal = pb_reciprocal_or_zero(scale);
    for (int i = 0; i < count; i++)
        values[i] = (int8_t)roundf(x[i] * reciprocal);
    return scale;
}
