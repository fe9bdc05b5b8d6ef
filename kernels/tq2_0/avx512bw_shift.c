// avx512_affine.c with a variable shift and vpmaddubsw. A 16-bit sum holds eight products of at
// most 3 x 127.
#include "common/avx512bw_lanes.h"
#include "tq2_0/avx512_steps.h"

EXPORT_DOT_AND_GEMV();
