// A table of 2-bit fields: a byte's first four trits in the low byte of its entry, and the fifth in
// the next. Permutes gather four entries into a word of each, and a mask then picks out a trit
// where it lies. For gemv, each lane of a warp has a copy of the table in its own bank of shared
// memory, so no two lookups ever wait for each other.
#include "fixed3/block.h"
#include "tq1_0/cuda_words.h"

enum { GEMV_THREADS = 128, GEMV_RESIDENT = 4, COLUMNS = GEMV_THREADS / COLUMN_THREADS };
enum { LANES = 32 };

#define FIELD(byte, k) (BASE3_TRIT(FIXED3_NUMBER(byte), k) << 2 * (k))
#define FIELDS(byte)                                                                               \
    (FIELD(byte, 0) | FIELD(byte, 1) | FIELD(byte, 2) | FIELD(byte, 3) | FIELD(byte, 4))
PB_DEVICE_TABLE uint16_t fields_of_byte[256] = {PB_TABLE_256(FIELDS)};

PB_DEVICE uint32_t one_trit(uint32_t word, unsigned k) {
    uint32_t entries[4];
    PB_UNROLLED
    for (int i = 0; i < 4; i++)
        entries[i] = fields_of_byte[word >> 8 * i & 0xff];
    const uint32_t even = permute(entries[0], entries[2], 0x5410) >> 2 * k;
    const uint32_t odd = permute(entries[1], entries[3], 0x5410) >> 2 * k;
    return permute(even, odd, 0x6240) & 0x03030303;
}

PB_SHARED uint32_t copies[256 * LANES];

PB_DEVICE void fill_copies(unsigned t) {
    PB_UNROLLED
    for (unsigned i = 0; i < 256 * LANES; i += GEMV_THREADS)
        copies[i + t] = fields_of_byte[i / LANES + t / LANES];
}

PB_DEVICE unsigned place_of_trit(unsigned k) {
    return 2 * k % 8;
}

PB_DEVICE void all_trits(uint32_t word, unsigned t, uint32_t trits[5]) {
    uint32_t entries[4];
    PB_UNROLLED
    for (int i = 0; i < 4; i++) {
        // One dp4a picks the byte, scales it to its row of the table, and adds the lane.
        const uint32_t offset = dp4a_uu(word, 4U * LANES << 8 * i, 4 * (t % LANES));
        entries[i] = *(const uint32_t *)((const char *)copies + offset);
    }
    const uint32_t low = permute(entries[0], entries[1], 0x5140);
    const uint32_t high = permute(entries[2], entries[3], 0x5140);
    const uint32_t first_four = permute(low, high, 0x5410);
    PB_UNROLLED
    for (unsigned k = 0; k < 4; k++)
        trits[k] = first_four & 0x03030303U << place_of_trit(k);
    trits[4] = permute(low, high, 0x7632);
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

// Thread blocks stay, to spread the cost of filling the copies over many tiles.
PB_DEVICE_KERNEL(gemv, GEMV_THREADS, GEMV_RESIDENT, PB_TILE_ROWS, true, repack) {
    PB_SHARED cuda_column columns[COLUMNS];
    PB_EACH_THREAD(t) {
        fill_copies(t);
    }
    for (int64_t tile = block_index(); tile * PB_TILE_ROWS < work.rows; tile += block_count()) {
        barrier(); // until the table is full, and the last tile's totals have been read
        multiply_tile(tq1_0_wide_layout(), add_blocks, columns, COLUMNS, &work,
                      tile * PB_TILE_ROWS);
    }
}
