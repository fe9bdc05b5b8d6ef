// Hot loops for people to read.
#pragma once

#include "disassembly/listing.h"
#include "runs/table.h"

// That of `left`, beside that of `right` unless it is NULL.
void print_hot_loops(const Listing *left, const Listing *right, Style style, FILE *out);
