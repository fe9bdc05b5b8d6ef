// To a lookup, the encoding makes no difference. A 256-byte table, held in four registers, gives a
// byte's last four trits. It is the definition of the decode on all 256 bytes, also those that no
// packer emits. A larger byte never means a smaller number, so two comparisons give the first trit.
// Packing finds each base-3 number with vpdpbusd, and a second table turns it into a fraction.
#include "fixed3/block.h"
#include "loops/avx512_five_trits.h"
#include "loops/avx512_stream.h"

#define LAST_FOUR(byte) BASE3_LAST_FOUR(FIXED3_NUMBER(byte))

PB_INLINE void unpack_step(const uint8_t *in, uint8_t *out, int64_t n) {
    static const _Alignas(64) uint8_t last_four[256] = {PB_TABLE_256(LAST_FOUR)};
    const __m512i bytes = load_within(in, 0, (n + 4) / 5);
    const __m512i first = thresholds_reached(bytes, FIXED3_BYTE(81), FIXED3_BYTE(162));
    store_split_trits(first, look_up_bytes(last_four, bytes), out, n);
}

static void unpack(const void *in, void *out, int64_t n) {
    unpack_stream(unpack_step, in, out, n);
}
PB_EXPORT(unpack);

PB_INLINE void pack_step(const uint8_t *in, uint8_t *out, int64_t n) {
    static const _Alignas(64) uint8_t fractions[256] = {PB_TABLE_256((uint8_t)FIXED3_BYTE)};
    store_within(out, 0, (n + 4) / 5, look_up_bytes(fractions, numbers_of_trits(in, n)));
}

static void pack(const void *in, void *out, int64_t n) {
    pack_stream(pack_step, in, out, n);
}
PB_EXPORT(pack);
