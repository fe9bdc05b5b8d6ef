// A table of 2-bit fields: a byte's first four trits in the low byte of its entry, and the fifth in
// the next. Permutes gather four entries into a word of each, and a mask then picks out a trit
// where it lies. For gemv, each lane of a warp has a copy of the table in its own bank of shared
// memory, so no two lookups ever wait for each other.
#include "tq1_0/cuda_block.h"

enum { GEMV_THREADS = 128, GEMV_RESIDENT = 4, LANES = 32 };

#define FIELDS(byte)                                                                               \
    (TRIT_OF(byte, 1) | TRIT_OF(byte, 3) << 2 | TRIT_OF(byte, 9) << 4 | TRIT_OF(byte, 27) << 6 |   \
     TRIT_OF(byte, 81) << 8)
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
#define GEMV_PREPARE fill_copies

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

#include "tq1_0/cuda_wide.h"
