// Which of ggml's types an edit has touched, as far as two builds' code can tell.
#pragma once

#include "gate/pairs.h"

// The types that only one side has, whose row kernels differ, or that a changed function names.
// Both sides need their `code`. `strays` gets the changed functions that name no type. All of
// these strings are interned, and in order.
GPtrArray *changed_types(const Side *old, const Side *new, GPtrArray *strays);
