// Fields in place, with sdot, on the rows as stored.
#include "tq2_0/neondot_inplace.h"

EXPORT_DOT_AND_GEMV();
