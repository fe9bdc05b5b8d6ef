// A row to each 32-bit lane, with each byte re-encoded so that every trit is one vpermb away.
//
// vpermb sees six bits. Split a byte's number as 27 head + tail, with two trits in the head and
// three in the tail, and store
//     low six bits = 7 head + tail % 7 (at most 62),    top two bits = tail / 7 (at most 3).
// The low bits alone give both trits of the head, and tail % 7; joined with the top bits, that
// indexes the other three. Five vectors of trits cost six vpermb, a shift and a ternary logic.
// Every weight survives the repack; the 13 bytes that no packer emits merge with their equals.
#include "common/avx512_bytes.h"
#include "fixed3/block.h"
#include "loops/lanes_tiles.h"
#include "tq1_0/block.h"

#define RECODED_NUMBER(number) ((number) / 27 * 7 + (number) % 27 % 7 + (number) % 27 / 7 * 64)
#define RECODED(byte) RECODED_NUMBER(FIXED3_NUMBER(byte))

PB_INLINE __m512i recode(__m512i bytes) {
    static const _Alignas(64) uint8_t recoded[256] = {PB_TABLE_256(RECODED)};
    return look_up_bytes(recoded, bytes);
}

// Trit k of each re-encoded byte.
PB_INLINE __m512i codes_of(__m512i bytes, int k) {
#define HEAD_TRIT(low) ((low) / 7 * 27 / power_of_3(4 - k) % 3)
#define REMAINDER(low) ((low) % 7)
#define TAIL_TRIT(index) (((index) / 8 * 7 + (index) % 8) / power_of_3(4 - k) % 3)
    if (k < 2)
        return _mm512_permutexvar_epi8(bytes, BYTES(HEAD_TRIT));
    const __m512i index = _mm512_ternarylogic_epi32(
        _mm512_srli_epi32(bytes, 3), _mm512_set1_epi8(0x18),
        _mm512_permutexvar_epi8(bytes, BYTES(REMAINDER)), 0xea); // (a & b) | c
    return _mm512_permutexvar_epi8(index, BYTES(TAIL_TRIT));
}

// Dwords 0 to 7 and 8 to 11 are the two parts of qs. Dword 12 is qh, whose bytes hold four trits.
PB_INLINE int column_of(int dword, int k) {
    if (dword < 8)
        return 32 * k + 4 * dword;
    if (dword < 12)
        return 160 + 16 * k + 4 * (dword - 8);
    return k < 4 ? 240 + 4 * k : -1;
}

// Rows that fill no tile stay as stored, and go to this kernel.
pb_gemv_fn PB_SIBLING(gemv, fields);

static const LanesTileSteps steps = {
    .block_weights = 256,
    .block_bytes = sizeof(block_tq1_0),
    .scale_type = PB_SCALE_F16,
    .scale_offset = offsetof(block_tq1_0, d),
    .code_offset = offsetof(block_tq1_0, qs),
    .fields = 5,
    .recode = recode,
    .column_of = column_of,
    .codes_of = codes_of,
    .bias = 1,
    .activations = &q8_K_layout,
    .stored_gemv = PB_SIBLING(gemv, fields),
};

static void repack(int64_t n, int64_t rows, const void *x, void *repacked) {
    lanes_repack(&steps, n, rows, x, repacked);
}

static void gemv(int64_t n, int64_t rows, float *s, const void *x, const void *y) {
    lanes_tiled_gemv(&steps, n, rows, s, x, y);
}
PB_EXPORT_REPACKED_GEMV(.tile_rows = LANES_TILE_ROWS);

static void matmul(int64_t n, int64_t rows, int64_t columns, float *s, int64_t stride,
                   const void *x, const float *y, void *scratch) {
    lanes_matmul(&steps, LANES_QUANTIZE_Q8_K, gemv, n, rows, columns, s, stride, x, y, scratch);
}
PB_EXPORT_REPACKED(matmul, .tile_rows = LANES_TILE_ROWS);
