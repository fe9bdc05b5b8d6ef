// A shift and a mask make 32 codes, and one vpdpbusd multiplies them. Codes stay unsigned; the
// activations' stored sums start the accumulator, and cancel the bias of 1.
#include "tq2_0/avx2vnni_steps.h"

EXPORT_DOT_AND_GEMV();
