// The carry identity, on the rows as stored. Arithmetic sets the pace, so rows have little to
// share.
#include "tq1_0/neondot_carry.h"

PB_EXPORT_DOT(row_dot);
PB_EXPORT_GEMV_BY_ROWS(row_dot);
