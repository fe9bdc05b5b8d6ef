#pragma once

#include "common/avx2.h"

// ceil(256 v / 243) = v + (13 v + 242) / 243, on 16-bit lanes. The reciprocal is off by 0.5 in
// 2^22, far too little to move a quotient of at most 13.
PB_INLINE __m256i byte_of_number(__m256i numbers) {
    const __m256i excess =
        _mm256_add_epi16(multiply_words(numbers, _mm256_set1_epi16(13)), _mm256_set1_epi16(242));
    const __m256i quotient = _mm256_mulhi_epu16(excess, _mm256_set1_epi16((1 << 22) / 243 + 1));
    return _mm256_add_epi16(numbers, _mm256_srli_epi16(quotient, 6));
}
