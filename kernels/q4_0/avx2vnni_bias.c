// Unsigned nibbles into vpdpbusd, with the bias removed through the activations' sum.
#include "q4_0/avx2vnni_steps.h"

EXPORT_DOT_AND_GEMV();

PB_RANK(40, .of_op[PB_DOT] = 25);
