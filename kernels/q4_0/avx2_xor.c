// bit_cast without a new format: XOR with 0x88 turns q4_0's bytes into q4_cast's.
#include "q4_0/block.h"
#include "q4_cast/avx2_steps.h"

typedef block_q4 Block;

PB_INLINE void widen(const Block *x, __m256i dwords[4]) {
    widen_signed_nibbles(_mm256_xor_si256(repeat_16(x->qs), _mm256_set1_epi8((char)0x88)), dwords);
}

#include "q8_0/avx2_dequant.h"
