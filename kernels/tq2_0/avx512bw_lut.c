// The table-lookup dequant needs nothing that Skylake-X lacks.
#include "tq2_0/avx512_lut.c"
