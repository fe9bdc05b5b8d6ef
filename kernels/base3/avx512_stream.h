// The loops over a stream of trits, in steps of 320: five vectors of them.
#pragma once

#include "common/avx512.h"

enum { STEP_TRITS = 320, STEP_BYTES = 64 };

// Converts the first 320 of `n` trits, or all of them if there are fewer.
typedef void stream_step(const uint8_t *in, uint8_t *out, int64_t n);

// A step may read `lookahead` trits past its own, if the stream has them.
PB_INLINE void convert_stream(stream_step *step, int lookahead, const uint8_t *in, int in_step,
                              uint8_t *out, int out_step, int64_t n) {
    for (; n >= STEP_TRITS + lookahead; n -= STEP_TRITS, in += in_step, out += out_step)
        step(in, out, STEP_TRITS + lookahead);
    for (; n > 0; n -= STEP_TRITS, in += in_step, out += out_step)
        step(in, out, n);
}
