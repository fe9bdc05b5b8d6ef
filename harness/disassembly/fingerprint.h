// A digest of a function, of all that it calls and of the data that they read, wherever those lie.
#pragma once

#include "disassembly/code_map.h"

// `map` is of the library that holds `function`. NULL if the map does not have that function.
char *fingerprint_of(const CodeMap *map, const void *function);
