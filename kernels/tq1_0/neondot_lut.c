// Lookups of several trits at a time, with sdot. Arithmetic sets the pace, so rows have little to
// share.
#include "tq1_0/neon_lut.h"

PB_EXPORT_DOT(row_dot);
PB_EXPORT_GEMV_BY_ROWS(row_dot);
