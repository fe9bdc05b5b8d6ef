#include "scale.h"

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

static float read_none(const uint8_t *stored) {
    (void)stored;
    return 1;
}

static void write_none(uint8_t *stored, float scale) {
    (void)stored, (void)scale;
}

static float nth_none(int index) {
    (void)index;
    return 1;
}

static float read_f16(const uint8_t *stored) {
    return pb_half_to_float((uint16_t)(stored[0] | stored[1] << 8));
}

static void write_f16(uint8_t *stored, float scale) {
    memcpy(stored, &(uint16_t){pb_float_to_half(scale)}, 2);
}

static float nth_f16(int index) {
    return pb_half_to_float((uint16_t)(index % HALF_INFINITY | index / HALF_INFINITY * HALF_SIGN));
}

static float read_f32(const uint8_t *stored) {
    float scale;
    memcpy(&scale, stored, sizeof scale);
    return scale;
}

static void write_f32(uint8_t *stored, float scale) {
    memcpy(stored, &scale, sizeof scale);
}

// Every finite value of the upper 16 bits, with lower bits that look random.
enum { UPPER_INFINITY = 0x7f80 };
static float nth_f32(int index) {
    const uint32_t magnitude = (uint32_t)index % UPPER_INFINITY;
    const uint32_t bits =
        (uint32_t)index / UPPER_INFINITY << 31 | magnitude << 16 | magnitude * 40503 % 65536;
    return read_f32((const uint8_t *)&bits);
}

static float nth_e8m0_halved(int index) {
    return ldexpf(1, index - 128);
}

static float read_e8m0_halved(const uint8_t *stored) {
    return nth_e8m0_halved(*stored);
}

static void write_e8m0_halved(uint8_t *stored, float scale) {
    *stored = (uint8_t)fminf(fmaxf(rintf(log2f(fabsf(scale))) + 128, 0), 255);
}

const pb_scale_coding *pb_scale_coding_of(pb_scale_type type) {
    static const pb_scale_coding codings[] = {
        [PB_SCALE_NONE] = {0, 1, read_none, write_none, nth_none},
        [PB_SCALE_F16] = {2, 2 * HALF_INFINITY, read_f16, write_f16, nth_f16},
        [PB_SCALE_F32] = {4, 2 * UPPER_INFINITY, read_f32, write_f32, nth_f32},
        [PB_SCALE_E8M0_HALVED] = {1, 256, read_e8m0_halved, write_e8m0_halved, nth_e8m0_halved},
    };
    return &codings[type];
}

float pb_get_scale(const pb_format *format, const uint8_t *block) {
    return pb_scale_coding_of(format->scale_type)->read(block + format->scale_offset);
}

float pb_get_minimum_scale(const pb_format *format, const uint8_t *block) {
    return pb_has_minimums(format) ? pb_scale_coding_of(format->scale_type)
                                         ->read(block + format->sub_blocks->minimum_scale_offset)
                                   : 1;
}

float pb_get_tensor_scale(const pb_format *format, const uint8_t *tensor, int64_t n) {
    return pb_scale_coding_of(format->tensor_scale_type)->read(tensor + pb_packed_bytes(format, n));
}

void pb_set_scale(const pb_format *format, uint8_t *block, float scale) {
    pb_scale_coding_of(format->scale_type)->write(block + format->scale_offset, scale);
    pb_set_minimum_scale(format, block, scale);
}

void pb_set_minimum_scale(const pb_format *format, uint8_t *block, float scale) {
    if (pb_has_minimums(format))
        pb_scale_coding_of(format->scale_type)
            ->write(block + format->sub_blocks->minimum_scale_offset, scale);
}
