// The CPU features that this file's compiler flags allow, and so what its code may need.
#pragma once

#include "kernel.h"

// 1 if `macro` is defined as 1, else 0: only then does the pasted name expand to an extra argument.
#define PB_ENABLED(macro) PB_ENABLED_PASTE(macro)
#define PB_ENABLED_PASTE(value) PB_ENABLED_PICK(PB_ENABLED_MARK_##value 1, 0, 0)
#define PB_ENABLED_MARK_1 0,
#define PB_ENABLED_PICK(...) PB_ENABLED_SECOND(__VA_ARGS__)
#define PB_ENABLED_SECOND(first, second, ...) second

#define PB_IF_COMPILED(name, text, macro, ...) PB_ENABLED(macro) * PB_##name |
#define PB_COMPILED_FEATURES (PB_FEATURES(PB_IF_COMPILED, PB_IF_COMPILED) 0)
