// The types that a loaded ggml has, and the format that stands for each.
#pragma once

#include <glib.h>
#include <kernel.h>

typedef struct {
    int id;
    const char *name;
    int block_weights, block_bytes;
    int row_header_bytes; // ik_llama.cpp starts some types' rows with a scale
    pb_dequant_fn *to_float;
    pb_quantize_fn *reference_quantiser;
    // These three are from the CPU's table, which ik_llama.cpp lacks.
    pb_quantize_fn *from_float;
    pb_dot_fn *dot;
    int activation_type;
    const pb_format *format; // NULL if it cannot be checked
    const char *remark;      // for the user, if that is so or it is not what its name suggests
} GgmlType;

// A GgmlType for each. They last as long as the process. The library must have been started.
GArray *ggml_types_read(void *library);

// The type that has the format's id, name, sizes and activations, or NULL.
const GgmlType *ggml_type_like(const GArray *types, const pb_format *format);
