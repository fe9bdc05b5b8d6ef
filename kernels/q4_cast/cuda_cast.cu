// bit_cast, as the article prints it: a nibble at the top of a signed byte is 16 times its value.
#include "loops/cuda_q4_plain.h"

enum { VALUE_FACTOR = 16 };

PB_DEVICE int low_value(uint8_t byte) {
    return (int8_t)(byte << 4);
}

PB_DEVICE int high_value(uint8_t byte) {
    return (int8_t)(byte & 0xf0);
}

PB_DEVICE void dequant_byte(const void *blocks, int64_t i, unsigned m, float *y) {
    q4_dequant_byte(low_value, high_value, VALUE_FACTOR, (const block_q4 *)blocks + i, m, y);
}

PB_DEVICE_KERNEL(dequant, PLAIN_THREADS, 1, Q4_PLAIN_PIECE, false, NULL) {
    plain_dequant(dequant_byte, 32, Q4_BYTE_THREADS, work);
}

PB_DEVICE float block_dot(const void *blocks, int64_t first, const void *y, int64_t i) {
    return q4_dot_by_bytes(low_value, high_value, VALUE_FACTOR,
                           (const block_q4 *)blocks + first + i, (const block_q8_0 *)y + i);
}

PB_DEVICE_KERNEL(gemv, PLAIN_THREADS, 1, PLAIN_GEMV_PIECE, false, NULL) {
    plain_gemv(block_dot, 32, work);
}
