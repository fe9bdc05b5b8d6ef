// avx512_bias.c's dot with vpmaddubsw. A 16-bit sum holds four products of at most 15 x 127.
#include "common/avx512bw_lanes.h"
#include "q4_0/avx512_steps.h"

EXPORT_DOT_AND_GEMV();
