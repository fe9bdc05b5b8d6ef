#include "sources/ggml_types.h"

#include "ops/fit.h"
#include "ops/foreign.h"
#include "ops/sums.h"
#include "sources/ggml.h"
#include "sources/ggml_tables.h"
#include "sources/library.h"

#include <math.h>
#include <reference.h>

enum { F32 = 0 };

static GgmlType *type_with_id(const GArray *types, int id) {
    for (guint i = 0; i < types->len; i++)
        if (g_array_index(types, GgmlType, i).id == id)
            return &g_array_index(types, GgmlType, i);
    return NULL;
}

const GgmlType *ggml_type_like(const GArray *types, const pb_format *format) {
    const bool is_foreign = format_is_foreign(format);
    const GgmlType *type =
        format->gguf_type || is_foreign ? type_with_id(types, format->gguf_type) : NULL;
    const bool is_like =
        type &&
        g_ascii_strcasecmp(type->name, is_foreign ? foreign_of(format)->own_name : format->name) ==
            0 &&
        type->block_weights == format->block_weights && type->block_bytes == format->block_bytes &&
        (!format->activations || !type->dot ||
         (type->activation_type == format->activations->gguf_type &&
          (format->activations == format || ggml_type_like(types, format->activations))));
    return is_like ? type : NULL;
}

typedef struct {
    const GgmlType *type;
    const pb_format *format;
} Likeness;

enum { SAMPLE_WEIGHTS = 2 * PB_MAX_BLOCK_WEIGHTS, SAMPLE_BYTES = 4 * SAMPLE_WEIGHTS };

static bool decodes_as_ours(const void *context) {
    const Likeness *like = context;
    _Alignas(64) uint8_t blocks[SAMPLE_BYTES];
    float ours[SAMPLE_WEIGHTS], theirs[SAMPLE_WEIGHTS];
    Random random = random_new(1, 0);
    generate_blocks(&random, like->format, blocks, SAMPLE_WEIGHTS);
    format_to_floats(like->format, blocks, ours, SAMPLE_WEIGHTS);
    like->type->to_float(blocks, theirs, SAMPLE_WEIGHTS);
    bool same = true;
    for (int i = 0; i < SAMPLE_WEIGHTS; i++)
        same &= fabsf(ours[i] - theirs[i]) <= 0x1p-12f;
    return same;
}

static bool multiplies_as_ours(const void *context) {
    const Likeness *like = context;
    _Alignas(64) uint8_t x[SAMPLE_BYTES], y[SAMPLE_BYTES];
    Random random = random_new(1, 0);
    generate_blocks(&random, like->format, x, SAMPLE_WEIGHTS);
    generate_blocks(&random, like->format->activations, y, SAMPLE_WEIGHTS);
    Sum ours;
    float theirs;
    oracle_sums(like->format, &(Call){SAMPLE_WEIGHTS, 1, x, y, NULL, 1, 1}, &ours);
    like->type->dot(SAMPLE_WEIGHTS, &theirs, 0, x, 0, y, 0, 1);
    return fabs(theirs - ours.value) <= ours.tolerance;
}

// One function that disagrees is a bug, which our reference should report. Two are another layout.
static bool has_our_layout(const GgmlType *type, const pb_format *format) {
    const Likeness like = {type, format};
    return !type->to_float || !format->activations || holds_in_child(decodes_as_ours, &like) ||
           (type->dot && holds_in_child(multiplies_as_ours, &like));
}

static const pb_format *our_format(const GArray *types, const GgmlType *type) {
    const pb_format *format = find_format(type->name);
    if (!format || ggml_type_like(types, format) != type)
        return NULL;
    if (format->activations && format->activations != format && type->dot &&
        type_with_id(types, type->activation_type)->format != format->activations)
        return NULL;
    return has_our_layout(type, format) ? format : NULL;
}

static bool is_our_name(const char *name) {
    const pb_catalog *ours = pb_get_catalog();
    for (const pb_format *const *format = ours->formats; format < ours->formats_end; format++)
        if (g_ascii_strcasecmp((*format)->family, name) == 0)
            return true;
    return find_format(name);
}

static void copy_to_floats(const void *x, float *y, int64_t n) {
    memcpy(y, x, (size_t)n * sizeof *y);
}

static void copy_from_floats(const float *x, void *y, int64_t n) {
    memcpy(y, x, (size_t)n * sizeof *x);
}

// Activations have no decode. So this quantises known codes, and looks for them and their scale.
static bool finds_codes_and_scale(const void *context) {
    Foreign *foreign = (Foreign *)(uintptr_t)context;
    pb_format *format = &foreign->format;
    const float scale = 0x1.a4p-3f;
    float x[MOST_BLOCK_WEIGHTS];
    int8_t codes[MOST_BLOCK_WEIGHTS];
    _Alignas(64) uint8_t block[MOST_BLOCK_BYTES] = {0};
    for (int j = 0; j < format->block_weights; j++) {
        codes[j] = (int8_t)(j ? j * 37 % 251 - 125 : -127);
        x[j] = scale * (float)codes[j];
    }
    foreign->from_float(x, block, format->block_weights);
    const uint8_t *found =
        memmem(block, (size_t)format->block_bytes, codes, (size_t)format->block_weights);
    if (!found)
        return false;
    format->code_offset = (int)(found - block);
    for (format->scale_type = PB_SCALE_F16; format->scale_type <= PB_SCALE_F32;
         format->scale_type++)
        for (format->scale_offset = 0;
             format->scale_offset + pb_scale_coding_of(format->scale_type)->bytes <=
             format->block_bytes;
             format->scale_offset += 2)
            if (fabsf(pb_get_scale(format, block) / scale - 1) < 0x1p-20f)
                return true;
    return false;
}

static Foreign foreign_for(const GgmlType *type) {
    g_autofree char *name = g_strconcat(type->name, is_our_name(type->name) ? "_fork" : NULL, NULL);
    Foreign foreign = {.format = {.name = g_intern_string(name),
                                  .family = g_intern_string(name),
                                  .baseline = GGML_VARIANT,
                                  .on_request = true,
                                  .gguf_type = type->id,
                                  .block_weights = type->block_weights,
                                  .block_bytes = type->block_bytes,
                                  .alignment = MIN(type->block_bytes & -type->block_bytes, 4)},
                       .own_name = type->name,
                       .to_float = type->id == F32 ? copy_to_floats : type->to_float};
    // A reference that the CPU's table does not use needs tables that take seconds to build.
    if (type->from_float)
        foreign.from_float = type->id == F32             ? copy_from_floats
                             : type->reference_quantiser ? type->reference_quantiser
                                                         : type->from_float;
    return foreign;
}

static void remark(GgmlType *type, const char *text) {
    g_autofree char *whole = g_strdup_printf("This ggml's %s %s.", type->name, text);
    type->remark = g_intern_string(whole);
}

static void give_format(const GArray *types, GgmlType *type) {
    type->format = our_format(types, type);
    if (type->format) {
        if (type->from_float)
            fit_lend_reference(type->format, type->reference_quantiser ?: type->from_float);
        return;
    }
    if (type->block_weights > MOST_BLOCK_WEIGHTS || type->block_bytes > MOST_BLOCK_BYTES) {
        remark(type, "is left out: a block may have at most 2048 weights and 4096 bytes");
        return;
    }
    Foreign foreign = foreign_for(type);
    // In a child first, in case the quantiser crashes.
    if (!foreign.to_float &&
        !(foreign.from_float && type->block_weights > 1 &&
          holds_in_child(finds_codes_and_scale, &foreign) && finds_codes_and_scale(&foreign))) {
        if (type->dot)
            remark(type, "is left out: it has no to_float to check its kernels against");
        return;
    }
    type->format = g_memdup2(&foreign, sizeof foreign);
    if (is_our_name(type->name)) {
        g_autofree char *text = g_strdup_printf(
            "has another id or layout than packbench's, so it is named %s", foreign.format.name);
        remark(type, text);
    }
}

// Its matmul takes floats, and any of our formats can say which.
static const pb_format *activations_for_ik(const GgmlType *type) {
    return find_format(type->block_weights % 256 ? "q8_0" : "q8_K");
}

static void give_activations(GgmlType *type, const pb_format *activations) {
    if (activations && type->block_weights % activations->block_weights == 0 &&
        (!format_is_foreign(activations) || foreign_of(activations)->from_float))
        ((pb_format *)(uintptr_t)type->format)->activations = activations;
    else if (type->dot)
        remark(type, "has no products here: its activations must be a type that can be quantised "
                     "and read back, in blocks that divide its own");
}

static bool is_activations(const GArray *types, const GgmlType *type) {
    for (guint i = 0; i < types->len; i++)
        if (g_array_index(types, GgmlType, i).dot &&
            g_array_index(types, GgmlType, i).activation_type == type->id)
            return true;
    return false;
}

// Traits cannot describe a scale for the whole tensor, so a fork that has i2_s gives false sizes.
static bool has_tensor_scale(const GgmlType *type) {
    const pb_format *ours = find_format(type->name);
    return ours && ours->gguf_type == type->id && ours->tensor_scale_type != PB_SCALE_NONE;
}

GArray *ggml_types_read(void *library) {
    GArray *types = ggml_tables_read(library);
    for (guint i = types->len; i-- > 0;)
        if (has_tensor_scale(&g_array_index(types, GgmlType, i)))
            g_array_remove_index(types, i);
    // A type is ours only if its activations are, so those go first.
    for (int pass = 0; pass < 2; pass++)
        for (guint i = 0; i < types->len; i++)
            if (is_activations(types, &g_array_index(types, GgmlType, i)) == (pass == 0))
                give_format(types, &g_array_index(types, GgmlType, i));
    for (guint i = 0; i < types->len; i++) {
        GgmlType *type = &g_array_index(types, GgmlType, i);
        if (!type->format || !format_is_foreign(type->format) || !type->to_float)
            continue;
        const GgmlType *other = type_with_id(types, type->activation_type);
        if (ggml_is_iks(library))
            give_activations(type, activations_for_ik(type));
        else if (type->dot)
            give_activations(type, other ? other->format : NULL);
    }
    return types;
}
