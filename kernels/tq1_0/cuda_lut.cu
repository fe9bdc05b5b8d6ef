// A table of every byte's five trits. It is in global memory, where L1 serves a warp's different
// entries together; constant memory would serve them one by one.
#include "tq1_0/cuda_block.h"

#define TRITS(byte)                                                                                \
    { TRIT_OF(byte, 1), TRIT_OF(byte, 3), TRIT_OF(byte, 9), TRIT_OF(byte, 27), TRIT_OF(byte, 81) }
PB_DEVICE_TABLE uint8_t trits_of_byte[256][5] = {PB_TABLE_256(TRITS)};

PB_DEVICE void decode_byte(uint8_t byte, int trits[5]) {
    PB_UNROLLED
    for (int k = 0; k < 5; k++)
        trits[k] = trits_of_byte[byte][k];
}

#include "tq1_0/cuda_plain.h"
