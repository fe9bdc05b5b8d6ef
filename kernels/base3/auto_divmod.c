// The scalar source, with the vectoriser on.
#include "base3/scalar_divmod.c" // NOLINT(bugprone-suspicious-include)
