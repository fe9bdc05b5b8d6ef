// The scalar source, with the vectoriser on.
#include "q4_0/scalar_bias.c" // NOLINT(bugprone-suspicious-include)
