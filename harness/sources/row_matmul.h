// A matmul made of a dot or a gemv, as ggml makes one, so that such a kernel can run a model.
#pragma once

#include "sources/catalog.h"

// The columns that meet some rows before the next rows are read. A wider batch costs in proportion.
enum { ROW_MATMUL_COLUMNS = 16 };

typedef struct {
    const Kernel *product, *quantiser;
} RowMatmul;

// Adds FORMAT/matmul/VARIANT, with the variant of `parts.product`, and returns it.
const Kernel *catalog_add_row_matmul(Catalog *catalog, RowMatmul parts);

const RowMatmul *row_matmul_parts(const Kernel *kernel); // NULL for any other kernel
