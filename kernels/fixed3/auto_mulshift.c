// The scalar source, with the vectoriser on.
#include "fixed3/scalar_mulshift.c" // NOLINT(bugprone-suspicious-include)
