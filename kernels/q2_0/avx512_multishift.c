// Codes lie in order, so neighbours need different shifts: vpmultishiftqb has one for every byte.
// They stay unsigned, and the activations' sum cancels the bias of 1.
#include "q2_0/avx512_steps.h"

EXPORT_DOT_AND_GEMV();
