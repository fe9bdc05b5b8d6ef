#include "reference.h"

#include <math.h>
#include <string.h>

static void decode_values(pb_decoder *decoder, const uint8_t *block) {
    const pb_format *format = decoder->format;
    format->decode(block, decoder->values);
    for (int j = 0; format->value_table && j < format->block_weights; j++)
        decoder->values[j] = format->value_table[decoder->values[j]];
}

const int8_t *pb_decode_next(pb_decoder *decoder, const uint8_t *block) {
    const pb_format *format = decoder->format;
    if (!decoder->previous || memcmp(decoder->previous + format->code_offset,
                                     block + format->code_offset, (size_t)format->code_bytes) != 0)
        decode_values(decoder, block);
    decoder->previous = block;
    decoder->sub_scales[0] = 1;
    if (format->sub_blocks)
        format->sub_blocks->decode(block, decoder->sub_scales, decoder->sub_minimums);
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
    const int count = pb_sub_block_weights(format);
    for (const float *end = y + n; y < end; x += format->block_bytes) {
        const int8_t *values = pb_decode_next(&decoder, x);
        for (int s = 0; s * count < format->block_weights; s++, values += count, y += count) {
            const float scale = pb_get_scale(format, x) * (float)decoder.sub_scales[s];
            const float minimum = pb_get_minimum_scale(format, x) * (float)decoder.sub_minimums[s];
            for (int j = 0; j < count; j++)
                y[j] = (float)values[j] * scale - minimum;
        }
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
