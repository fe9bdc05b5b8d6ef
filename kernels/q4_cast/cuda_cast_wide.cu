// bit_cast on four nibbles at once. dp4a takes the signed bytes as they are; dequant widens each
// with a permute that spreads its sign, since converting a byte directly is a slow instruction.
#include "loops/cuda_q4_wide.h"

enum { GEMV_THREADS = 256, GEMV_RESIDENT = 4, COLUMNS = GEMV_THREADS / COLUMN_THREADS };
enum { VALUE_FACTOR = 16, BIAS = 0 };

PB_DEVICE uint32_t nibbles(uint32_t word, unsigned high) {
    return word << 4 * (1 - high) & 0xf0f0f0f0;
}

PB_DEVICE float value_of(uint32_t bytes, int i) {
    return (float)(int32_t)permute(bytes, 0, 0x8880 + 0x1111 * (uint32_t)i);
}

PB_DEVICE void dequant_quad(const void *block, unsigned quad, float values[4]) {
    q4_dequant_quad(nibbles, value_of, VALUE_FACTOR, (const block_q4 *)block, quad, values);
}

PB_DEVICE_KERNEL(dequant, WIDE_DEQUANT_THREADS, WIDE_DEQUANT_RESIDENT, WIDE_DEQUANT_PIECE, false,
                 NULL) {
    wide_dequant(q4_wide_layout(), dequant_quad, work);
}

static void repack(int64_t n, int64_t rows, const void *stored, void *repacked) {
    wide_repack(q4_wide_layout(), n, rows, stored, repacked);
}

PB_DEVICE void add_blocks(const cuda_loaded_block x[THREAD_ROWS], const void *y, unsigned t,
                          float totals[THREAD_ROWS]) {
    (void)t;
    q4_add_blocks(nibbles, VALUE_FACTOR, BIAS, x, (const block_q8_0 *)y, totals);
}

PB_DEVICE_KERNEL(gemv, GEMV_THREADS, GEMV_RESIDENT, PB_TILE_ROWS, false, repack) {
    PB_SHARED cuda_column columns[COLUMNS];
    multiply_tile(q4_wide_layout(), add_blocks, columns, COLUMNS, &work,
                  block_index() * PB_TILE_ROWS);
}
