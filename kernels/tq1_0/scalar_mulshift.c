// Multiply-shift, as in fixed3: each multiply by 3 carries one trit out of the byte.
#include "fixed3/block.h"

PB_INLINE const uint8_t *decode_byte(uint8_t fraction, uint8_t *trits) {
    for (int k = 0; k < 5; k++)
        trits[k] = next_trit(&fraction);
    return trits;
}

#include "tq1_0/scalar_loops.h"

PB_EXPORT_GEMV_BY_ROWS(row_dot);
