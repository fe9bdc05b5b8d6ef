// A nibble holds two weights, and is small enough to index a register: one lookup gives the even
// weights, with their bias removed, and another the odd ones. The activations are split to match.
#pragma once

#include "common/neon.h"
#include "q2_0/block.h"
#include "q8_0/block.h"

typedef block_q2_0 weight_block;
typedef block_q8_0 activation_block;
enum { PARTS = 2, SUM_FACTOR = 1 };

#define EVEN_WEIGHT(nibble) ((nibble) % 4 - 1)
#define ODD_WEIGHT(nibble) ((nibble) / 4 - 1)

PB_INLINE int32x4_t add_part(int32x4_t sums, const block_q2_0 *x, int part, const block_q8_0 *y) {
    const int8x16_t even = {PB_TABLE_16(EVEN_WEIGHT, 0)}, odd = {PB_TABLE_16(ODD_WEIGHT, 0)};
    const uint8x16_t bytes = vld1q_u8(x->qs), low = bytes & 0x0f, high = bytes >> 4;
    const uint8x16_t nibbles = part == 0 ? vzip1q_u8(low, high) : vzip2q_u8(low, high);
    const int8x16x2_t weights = {{vqtbl1q_s8(even, nibbles), vqtbl1q_s8(odd, nibbles)}};
    const int8x16x2_t in_order = load_32(y->qs);
    const uint8x16x2_t split = vuzpq_u8((uint8x16_t)in_order.val[0], (uint8x16_t)in_order.val[1]);
    const int8x16x2_t activations = {
        {as_signed(opaque(split.val[0])), as_signed(opaque(split.val[1]))}};
    return add_dot_32(sums, weights, activations, 2);
}

#include "common/neon_rows.h"
