// A block's 52 bytes of trits fit one vector, so they are decoded all at once, with no arithmetic:
//
// 1. Split. One pass through a 256-byte table turns each byte's trits into 2-bit fields.
// 2. Deal. A dword permute and a gf2p8affineqb put 64 of those in weight order, one to a byte.
// 3. Dot. One vpdpbusd multiplies them by 64 activations.
//
// It is exact because the table is the definition of the decode, on all 256 bytes. A trit is its
// weight plus 1, and the activations' stored sums cancel that bias before anything is rounded.
#include "common/avx512_bytes.h"
#include "fixed3/block.h"
#include "loops/lanes_q8_K.h"
#include "tq1_0/block.h"

// Five 2-bit fields do not fit a byte, so the first trit travels apart. For example, the byte 207
// stands for the number 196, whose trits are 2 1 0 2 1:
//
//             bits 7-6   5-4   3-2   1-0
//     first        0     0     0    t0=2
//     rest       t4=1  t3=2  t2=0   t1=1
typedef struct {
    __m512i first, rest;
} SplitTrits;

#define LAST_FOUR(byte) BASE3_LAST_FOUR(FIXED3_NUMBER(byte))

// The table stays in four registers. Trit 0 needs none: it is 1 from the number 81 and 2 from 162,
// and a larger byte never means a smaller number.
PB_INLINE SplitTrits split(__m512i bytes) {
    static const _Alignas(64) uint8_t last_four[256] = {PB_TABLE_256(LAST_FOUR)};
    return (SplitTrits){.first = thresholds_reached(bytes, FIXED3_BYTE(81), FIXED3_BYTE(162)),
                        .rest = look_up_bytes(last_four, bytes)};
}

// A block has three parts. In each, trit k of consecutive bytes makes consecutive weights:
//
//     bytes        dwords    trit k of byte i is weight
//     qs[0..31]    0 to 7          32 k + i
//     qs[32..47]   8 to 11   160 + 16 k + i
//     qh[0..3]     12        240 +  4 k + i, for k < 4
//
// So four weights from a multiple of four are the same trit of the four bytes of one dword.
PB_INLINE int dword_of(int weight) {
    return weight < 160 ? weight % 32 / 4 : weight < 240 ? 8 + weight % 16 / 4 : 12;
}

PB_INLINE int trit_of(int weight) {
    return weight < 160 ? weight / 32 : weight < 240 ? (weight - 160) / 16 : (weight - 240) / 4;
}

// The bit at which a weight's field starts, in its byte of `first` or `rest`.
PB_INLINE int shift_of(int weight) {
    return BASE3_FIELD_SHIFT(trit_of(weight));
}

// The trits of the 64 weights from `start`. The index vectors and matrices fold to constants.
PB_INLINE __m512i deal(SplitTrits trits, int start) {
    // Each four weights fetch their dword: indices 0 to 15 pick from `first`, 16 to 31 from `rest`.
#define SOURCE(i) (dword_of(start + 4 * (i)) + (trit_of(start + 4 * (i)) ? 16 : 0))
    const __m512i fields = _mm512_permutex2var_epi32(trits.first, DWORDS(SOURCE), trits.rest);

    // Each byte is in place, but may hold other fields too. A bit matrix shifts and masks at once.
    if (start < 192) {
#define MATRIX(i) field_matrix(shift_of(start + 8 * (i)), 2)
        return transform_bits(fields, QWORDS(MATRIX));
    }

    // A matrix serves a whole qword, but in qh the trit changes with every dword. So the last
    // vector masks first, and then uses a matrix that lowers whichever field is left.
#define OWN_FIELD(i) (0x03030303U << shift_of(start + 4 * (i)))
    return lower_lone_field(fields & DWORDS(OWN_FIELD));
}

// The dot of one block. vpdpbusd multiplies unsigned trits by signed activations, and the sums
// start at minus the activations' sum: (trit - 1) . y = trit . y - 1 . y.
PB_INLINE __m512 add_step(__m512 total, const void *block, const LanesActivations *y, int n) {
    (void)n;
    const block_tq1_0 *x = block;
    const SplitTrits trits = split(_mm512_maskz_loadu_epi32(0x1fff, x)); // 13 dwords: qs and qh
    __m512i sums = y->start;
    sums = _mm512_dpbusd_epi32(sums, deal(trits, 0), y->values[0]);
    sums = _mm512_dpbusd_epi32(sums, deal(trits, 64), y->values[1]);
    sums = _mm512_dpbusd_epi32(sums, deal(trits, 128), y->values[2]);
    sums = _mm512_dpbusd_epi32(sums, deal(trits, 192), y->values[3]);
    return add_scaled(total, sums, last_block_scale(x + 1, y));
}

static const LanesRowSteps steps = {
    .block_weights = 256,
    .block_bytes = sizeof(block_tq1_0),
    .step_weights = 256,
    .step_activation_bytes = sizeof(block_q8_K),
    .load_activations = load_ternary_activations,
    .add_step = add_step,
};

static void gemv(int64_t n, int64_t rows, float *s, const void *x, const void *y) {
    lanes_gemv(&steps, n, rows, s, x, y);
}
PB_EXPORT(gemv);
PB_EXPORT_DOT_STATEMENT(lanes_dot(&steps, n, s, x, y));
