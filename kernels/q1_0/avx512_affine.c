// A byte shuffle and a bit-matrix transpose turn 64 bits into 64 codes of 0 or 2, with no mask
// register on the way. The activations' sum cancels the bias of 1.
#include "q1_0/avx512_steps.h"

EXPORT_DOT_AND_GEMV();
