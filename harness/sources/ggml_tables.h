// Reads ggml's tables of type traits, without its headers.
#pragma once

#include "sources/ggml_types.h"

bool ggml_has_tables(void *library);
GArray *ggml_tables_read(void *library); // a GgmlType for each type in use, with no format yet
