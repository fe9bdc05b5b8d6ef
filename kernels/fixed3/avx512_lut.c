// base3's table kernel with other tables: to a lookup, the encoding makes no difference. The table
// is the definition of the decode on all 256 bytes, also those that no packer emits.
#include "fixed3/avx512_encoding.h"

#include "base3/avx512_loops.h"
