// bit_cast. Dequant moves each byte to the top of a dword, where a mask or a shift leaves one
// signed nibble. Dot has signed weights and signed activations, but vpmaddubsw wants one side
// unsigned, so the signs move to the activations; 128 x 127 x 2 just escapes saturation.
#include "common/avx2.h"
#include "q4_0/block.h"

enum { WIDEN_FACTOR = 1 << 28 };

PB_INLINE void widen(const uint8_t *qs, __m256i dwords[4]) {
    PB_UNROLL
    for (int half = 0; half < 2; half++) {
#define SOURCE(i) ((i) % 4 == 3 ? 8 * half + (i) / 4 : ZERO_BYTE)
        const __m256i bytes = _mm256_shuffle_epi8(repeat_16(qs), BYTES(SOURCE));
        dwords[half] = _mm256_slli_epi32(bytes, 4);
        dwords[half + 2] = mask_bytes(bytes, 0xf0);
    }
}

#include "q4_0/avx2_dequant.h"

typedef block_q4 Block;
enum { PIECES = 1, CODE_BIAS = 0, CODE_FACTOR = 16 };

PB_INLINE __m256i code_products(const Block *x, int piece, __m256i activations) {
    (void)piece;
    const __m256i values =
        mask_bytes(_mm256_sllv_epi64(repeat_16(x->qs), _mm256_setr_epi64x(4, 4, 0, 0)), 0xf0);
    return _mm256_maddubs_epi16(_mm256_abs_epi8(values), _mm256_sign_epi8(activations, values));
}

#include "q8_0/avx2_rows.h"

PB_EXPORT_DOT(row_dot);
PB_EXPORT_GEMV(gemv_as_stored);
