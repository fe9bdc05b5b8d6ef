// Unsigned nibbles into vpdpbusd, with the bias removed through the activations' sum.
#include "q4_0/avx2vnni_steps.h"

EXPORT_DOT_AND_GEMV();
