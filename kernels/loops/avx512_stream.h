// The loops over a stream of trits, in steps of 320: five vectors of trits, or one of packed bytes.
#pragma once

#include "common/avx512.h"

enum { STREAM_STEP_TRITS = 320, STREAM_STEP_BYTES = 64 };

// Converts the first 320 of `n` trits, or all of them if there are fewer. In the main loop `n` is a
// constant, so the masks of load_within and store_within fold away.
typedef void avx512_stream_step(const uint8_t *in, uint8_t *out, int64_t n);

PB_INLINE void convert_stream(avx512_stream_step *step, int lookahead, const uint8_t *in,
                              int in_step, uint8_t *out, int out_step, int64_t n) {
    for (; n >= STREAM_STEP_TRITS + lookahead;
         n -= STREAM_STEP_TRITS, in += in_step, out += out_step)
        step(in, out, STREAM_STEP_TRITS + lookahead);
    for (; n > 0; n -= STREAM_STEP_TRITS, in += in_step, out += out_step)
        step(in, out, n);
}

PB_INLINE void unpack_stream(avx512_stream_step *step, const void *in, void *out, int64_t n) {
    convert_stream(step, 0, in, STREAM_STEP_BYTES, out, STREAM_STEP_TRITS, n);
}

// A step may read four trits past its own, if the stream has them.
PB_INLINE void pack_stream(avx512_stream_step *step, const void *in, void *out, int64_t n) {
    convert_stream(step, 4, in, STREAM_STEP_TRITS, out, STREAM_STEP_BYTES, n);
}
