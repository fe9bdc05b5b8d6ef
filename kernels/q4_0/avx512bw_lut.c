// The table-lookup dequant needs nothing that Skylake-X lacks.
#include "q4_0/avx512_lut.c"
