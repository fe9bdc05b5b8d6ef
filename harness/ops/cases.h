// The inputs of each kind of op.
#pragma once

#include "verify/cases.h"

void try_decoding_cases(Suite *suite); // unpack and dequant
void try_encoding_cases(Suite *suite); // pack and quantize
void try_product_cases(Suite *suite);  // dot and gemv
void try_batch_cases(Suite *suite);    // matmul: those, and batches
void try_foreign_cases(Suite *suite);  // dequant and the products, in place of the above

float random_activation_scale(Suite *suite); // any that a kernel must handle, in a format of ours
void fill_sparse_activations(Suite *suite);  // for foreign weights
