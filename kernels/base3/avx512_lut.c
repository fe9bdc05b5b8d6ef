// No division: a 256-byte table, held in four registers, gives a byte's last four trits, and two
// comparisons give its first. The table is built from the definition of a trit, so it is exact.
// Packing weighs trits by their place values with vpdpbusd.
#include "base3/block.h"
#include "loops/avx512_five_trits.h"
#include "loops/avx512_stream.h"

PB_INLINE void unpack_step(const uint8_t *in, uint8_t *out, int64_t n) {
    static const _Alignas(64) uint8_t last_four[256] = {PB_TABLE_256(BASE3_LAST_FOUR)};
    const __m512i bytes = load_within(in, 0, (n + 4) / 5);
    const __m512i first = thresholds_reached(bytes, 81, 162);
    store_split_trits(first, look_up_bytes(last_four, bytes), out, n);
}

static void unpack(const void *in, void *out, int64_t n) {
    unpack_stream(unpack_step, in, out, n);
}
PB_EXPORT(unpack);

// A byte is its number, so nothing is left to encode.
PB_INLINE void pack_step(const uint8_t *in, uint8_t *out, int64_t n) {
    store_within(out, 0, (n + 4) / 5, numbers_of_trits(in, n));
}

static void pack(const void *in, void *out, int64_t n) {
    pack_stream(pack_step, in, out, n);
}
PB_EXPORT(pack);
