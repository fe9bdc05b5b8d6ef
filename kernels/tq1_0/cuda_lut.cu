// A table of every byte's five trits. It is in global memory, where L1 serves a warp's different
// entries together; constant memory would serve them one by one.
#include "fixed3/block.h"
#include "tq1_0/cuda_bytes.h"

PB_DEVICE_TABLE uint8_t trits_of_byte[256][5] = {PB_TABLE_256(FIXED3_TRITS)};

PB_DEVICE void decode_byte(uint8_t byte, int trits[5]) {
    PB_UNROLLED
    for (int k = 0; k < 5; k++)
        trits[k] = trits_of_byte[byte][k];
}

PB_DEVICE void dequant_byte(const void *blocks, int64_t i, unsigned m, float *y) {
    tq1_0_dequant_byte(decode_byte, (const block_tq1_0 *)blocks + i, m, y);
}

PB_DEVICE_KERNEL(dequant, PLAIN_THREADS, 1, TQ1_0_PLAIN_PIECE, false, NULL) {
    plain_dequant(dequant_byte, 256, TQ1_0_BYTE_THREADS, work);
}

PB_DEVICE float block_dot(const void *blocks, int64_t first, const void *y, int64_t i) {
    return tq1_0_dot_by_bytes(decode_byte, (const block_tq1_0 *)blocks + first + i,
                              (const block_q8_K *)y + i);
}

PB_DEVICE_KERNEL(gemv, PLAIN_THREADS, 1, PLAIN_GEMV_PIECE, false, NULL) {
    plain_gemv(block_dot, 256, work);
}
