// One gf2p8affineqb turns packed bytes into 64 codes, and one vpdpbusd multiplies them. Codes stay
// unsigned; the activations' stored sums start the accumulator, and cancel the bias of 1.
#include "common/avx512_lanes.h"
#include "tq2_0/avx512_steps.h"

EXPORT_DOT_AND_GEMV();
