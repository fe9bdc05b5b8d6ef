// The ways in which formats store a scale.
#pragma once

#include "kernel.h"

PB_PUBLIC float pb_half_to_float(uint16_t bits);
PB_PUBLIC uint16_t pb_float_to_half(float value); // to nearest, ties to even

typedef struct {
    int bytes;
    int count; // of the finite scales that tests go through: all of them, where that is possible
    float (*read)(const uint8_t *stored);
    void (*write)(uint8_t *stored, float scale); // or the nearest that it can hold
    float (*nth)(int index); // neighbours in the index are neighbours in magnitude
} pb_scale_coding;

PB_PUBLIC const pb_scale_coding *pb_scale_coding_of(pb_scale_type type);

// Each of these is 1 where a format has no such scale.
PB_PUBLIC float pb_get_scale(const pb_format *format, const uint8_t *block);
PB_PUBLIC float pb_get_minimum_scale(const pb_format *format, const uint8_t *block);
PB_PUBLIC float pb_get_tensor_scale(const pb_format *format, const uint8_t *tensor, int64_t n);

PB_PUBLIC void pb_set_scale(const pb_format *format, uint8_t *block, float scale); // and minimum's
PB_PUBLIC void pb_set_minimum_scale(const pb_format *format, uint8_t *block, float scale);

static inline bool pb_has_minimums(const pb_format *format) {
    return format->sub_blocks && format->sub_blocks->highest_minimum > 0;
}
