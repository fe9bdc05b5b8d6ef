// Digests of functions, which are the same wherever their code and data lie.
#pragma once

#include "disassembly/code_map.h"

// The code of a loaded library, and perhaps of one that it calls.
typedef struct Code Code;

// Each is the path that it was loaded by; `callee` may be NULL. NULL if objdump cannot read them.
Code *code_read(const char *library, const char *callee);
void code_free(Code *code);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Code, code_free)

// Of a function, of all that it calls and of the data that they read. NULL if it is not in `code`.
char *fingerprint_of(const Code *code, const void *function);

// From each function's name to a digest of just its own instructions and constants.
GHashTable *fingerprints_by_name(const Code *code);
