// Fields in place, with sdot, on the rows as stored.
#include "tq2_0/neondot_inplace.h"

PB_EXPORT_DOT(row_dot);
PB_EXPORT_GEMV_BY_ROWS(row_dot);
