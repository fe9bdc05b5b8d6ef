// Packs by multiply-adds with the powers of 3. The sum is the byte.
#include "common/avx2.h"

PB_INLINE __m256i byte_of_number(__m256i numbers) {
    return numbers;
}

#include "base3/avx2_pack.h"
