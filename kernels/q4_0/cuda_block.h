// q4_0 and q4_cast, in the terms of the loops in cuda/.
#pragma once

#include "cuda/export.h"
#include "q4_0/block.h"
#include "q8_0/block.h"

typedef block_q4 Block;
typedef block_q8_0 Activations;
enum { BLOCK_WEIGHTS = 32 };
