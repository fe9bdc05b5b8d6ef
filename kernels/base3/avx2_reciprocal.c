// Division by reciprocal: a byte times ceil(2^16 / 243) is its fraction of 243, too large by at
// most 242 x 0.31, which is less than the 269 between neighbours. From there it is multiply-shift,
// and the reciprocal folds into a multiply that fixed3 needs too, so plain base 3 costs nothing
// extra.
enum { TO_FRACTION = (65536 + 242) / 243 };

#include "base3/avx2_fractions.h"
