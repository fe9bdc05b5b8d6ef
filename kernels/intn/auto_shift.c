// The scalar source, with the vectoriser on.
#include "intn/scalar_shift.c" // NOLINT(bugprone-suspicious-include)
