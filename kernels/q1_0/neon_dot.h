// Each byte is copied to eight lanes, and each lane tests its own bit. The test gives -1 or 0, and
// setting its lowest bit makes that -1 or +1: the weight, negated.
#pragma once

#include "common/neon.h"
#include "q1_0/block.h"
#include "q8_0/block.h"

typedef block_q1_0 weight_block;
typedef block_q8_0 activation_block;
enum { PARTS = 4, SUM_FACTOR = -1 };

#define BYTE_OF_WEIGHT(i) ((i) / 8)
#define BIT_OF_WEIGHT(i) (1 << (i) % 8)

PB_INLINE int8x16_t negated_weights(uint8x16_t bytes, int first) {
    static const uint8_t byte_of_weight[128] = {PB_TABLE_128(BYTE_OF_WEIGHT, 0)};
    const uint8x16_t bit_of_weight = {PB_TABLE_16(BIT_OF_WEIGHT, 0)};
    const uint8x16_t copies = vqtbl1q_u8(bytes, vld1q_u8(byte_of_weight + first));
    return as_signed(opaque(vtstq_u8(copies, opaque(bit_of_weight))) | 1);
}

PB_INLINE int32x4_t add_part(int32x4_t sums, const block_q1_0 *x, int part, const block_q8_0 *y) {
    const uint8x16_t bytes = vld1q_u8(x->qs);
    const int8x16x2_t weights = {
        {negated_weights(bytes, 32 * part), negated_weights(bytes, 32 * part + 16)}};
    return add_dot_32(sums, weights, load_32(y->qs), 1);
}

#include "common/neon_rows.h"
