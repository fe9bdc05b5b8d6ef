// A block's 52 bytes fit one vector, so one pass through a 256-byte table turns all its trits into
// 2-bit fields. Each 64 weights then cost a dword permute, a gf2p8affineqb and a vpdpbusd. The
// table is the definition of the decode, and the activations' stored sums cancel the bias of 1.
#include "tq1_0/avx512_steps.h"

EXPORT_DOT_AND_GEMV();
