// A row to each 32-bit lane, and multiply-shift on whole bytes, with neither a multiply nor a
// shift.
//
// A byte is a fraction of 256. Tripling it, by two additions that wrap, drops its first trit. The
// trit that is then first is how many of the two thresholds 1/3 and 2/3 it has passed.
//
// x86 compares only signed bytes, so the repack flips each sign bit. That survives the tripling, as
// 3 x 128 = 128 modulo 256. A comparison gives -1 where it holds. Every step is exact for all 256
// bytes.
#include "loops/lanes_tiles.h"
#include "tq1_0/block.h"

PB_ALSO_BUILD_FOR(avx2vnni_repack, avx512bw_repack);

typedef int8_t signed_bytes __attribute__((vector_size(sizeof(ints))));
typedef uint8_t wrapping_bytes __attribute__((vector_size(sizeof(ints))));

PB_INLINE ints recode(ints dwords) {
    return dwords ^ field_mask(7, 1);
}

PB_INLINE ints codes_of(ints dwords, int k) {
    wrapping_bytes fractions = (wrapping_bytes)dwords;
    PB_UNROLL
    for (int i = 0; i < 4; i++) {
        wrapping_bytes doubled = fractions + fractions;
        __asm__("" : "+v"(doubled)); // or the compiler multiplies, which bytes cannot
        if (i < k)
            fractions += doubled;
    }
    signed_bytes third = (signed_bytes){0} + (85 - 128),
                 two_thirds = (signed_bytes){0} + (170 - 128);
    __asm__("" : "+v"(third), "+v"(two_thirds)); // or gcc turns each comparison round, at a cost
    return (ints)(-((signed_bytes)fractions > third) - ((signed_bytes)fractions > two_thirds));
}

PB_INLINE int column_of(int dword, int k) {
    return k < (int)TQ1_0_TRITS_IN_BYTE(4 * dword) ? TQ1_0_WEIGHT_OF_TRIT(4 * dword, k) : -1;
}

// Rows that fill no tile stay as stored, and go to this kernel.
#define STORED_GEMV pb_tq1_0_gemv_avx2_mulshift
pb_gemv_fn STORED_GEMV;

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
    .stored_gemv = STORED_GEMV,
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
