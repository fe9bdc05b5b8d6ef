// The table-lookup dequant needs nothing that Skylake-X lacks.
#include "tq1_0/avx512_lut.c"
