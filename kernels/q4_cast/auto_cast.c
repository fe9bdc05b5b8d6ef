// The scalar source, with the vectoriser on.
#include "q4_cast/scalar_cast.c" // NOLINT(bugprone-suspicious-include)
