// Multiply-shift on four bytes at once, in the 16-bit lanes of two words. A byte times 243 still
// fits its lane, so nothing is masked between steps: after k triplings a lane's high byte is the
// number that the first k trits spell, and the newest trit is that, less 3 times the one before.
#include "tq1_0/cuda_words.h"

enum { GEMV_THREADS = 128, GEMV_RESIDENT = 4, COLUMNS = GEMV_THREADS / COLUMN_THREADS };

PB_DEVICE uint32_t even_bytes(uint32_t word) {
    return word & 0x00ff00ff;
}

PB_DEVICE uint32_t odd_bytes(uint32_t word) {
    return permute(word, 0, 0x4341);
}

PB_DEVICE uint32_t high_bytes(uint32_t even, uint32_t odd) {
    return permute(even, odd, 0x7351);
}

PB_DEVICE uint32_t one_trit(uint32_t word, unsigned k) {
    const uint32_t power = permute(1 | 3 << 8 | 9 << 16 | 27 << 24, 81, 0x5550 + k);
    const uint32_t even = even_bytes(word) * power, odd = odd_bytes(word) * power;
    return high_bytes(3 * even, 3 * odd) - 3 * high_bytes(even, odd);
}

PB_DEVICE unsigned place_of_trit(unsigned k) {
    (void)k;
    return 0;
}

PB_DEVICE void all_trits(uint32_t word, unsigned t, uint32_t trits[5]) {
    (void)t;
    uint32_t even = even_bytes(word), odd = odd_bytes(word), before = 0;
    PB_UNROLLED
    for (int k = 0; k < 5; k++) {
        even *= 3;
        odd *= 3;
        const uint32_t number = high_bytes(even, odd);
        trits[k] = number - 3 * before;
        before = number;
    }
}

PB_DEVICE void dequant_quad(const void *block, unsigned quad, float values[4]) {
    tq1_0_dequant_quad(one_trit, (const block_tq1_0 *)block, quad, values);
}

PB_DEVICE_KERNEL(dequant, WIDE_DEQUANT_THREADS, WIDE_DEQUANT_RESIDENT, WIDE_DEQUANT_PIECE, false,
                 NULL) {
    wide_dequant(tq1_0_wide_layout(), dequant_quad, work);
}

static void repack(int64_t n, int64_t rows, const void *stored, void *repacked) {
    wide_repack(tq1_0_wide_layout(), n, rows, stored, repacked);
}

PB_DEVICE void add_blocks(const cuda_loaded_block x[THREAD_ROWS], const void *y, unsigned t,
                          float totals[THREAD_ROWS]) {
    tq1_0_add_blocks(all_trits, place_of_trit, x, (const block_q8_K *)y, t, totals);
}

PB_DEVICE_KERNEL(gemv, GEMV_THREADS, GEMV_RESIDENT, PB_TILE_ROWS, false, repack) {
    PB_SHARED cuda_column columns[COLUMNS];
    multiply_tile(tq1_0_wide_layout(), add_blocks, columns, COLUMNS, &work,
                  block_index() * PB_TILE_ROWS);
}
