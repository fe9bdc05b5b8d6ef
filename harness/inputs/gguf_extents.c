#include "inputs/gguf_extents.h"

#include "inputs/gguf_types.h"

#include <inttypes.h>
#include <scale.h>

typedef struct {
    GgufTensor *tensor;
    uint64_t room; // up to the next offset, or the end of the file
    bool shared;   // another tensor has the same offset
} Extent;

static const pb_format *weight_format(uint32_t type) {
    const GgufType *known = gguf_type(type);
    if (known && known->is_loaded)
        return known->format && known->format->activations ? known->format : NULL;
    const pb_catalog *catalog = pb_get_catalog();
    for (const pb_format *const *format = catalog->formats; format < catalog->formats_end; format++)
        if (type != 0 && (uint32_t)(*format)->gguf_type == type && (*format)->activations)
            return *format;
    return NULL;
}

// 0 if its rows are not whole blocks.
static uint64_t bytes_as(const GgufTensor *tensor, GgufBlock block) {
    uint64_t bytes;
    if (block.weights == 0 || tensor->shape[0] % block.weights)
        return 0;
    uint64_t headers;
    if (__builtin_mul_overflow(tensor->weights / block.weights, block.bytes, &bytes) ||
        __builtin_mul_overflow(tensor->weights / tensor->shape[0], block.row_header_bytes,
                               &headers) ||
        __builtin_add_overflow(bytes, headers, &bytes) ||
        __builtin_add_overflow(bytes, block.trailer_bytes, &bytes))
        return UINT64_MAX;
    return bytes;
}

static bool fills(const Gguf *gguf, const Extent *extent, GgufBlock block) {
    const uint64_t bytes = bytes_as(extent->tensor, block);
    return bytes && bytes <= extent->room && extent->room - bytes <= gguf_padding(gguf, bytes);
}

static bool fills_as_a_forks(const Gguf *gguf, const Extent *extent, const GgufType *type) {
    return fills(gguf, extent, type->fork_blocks[0]) || fills(gguf, extent, type->fork_blocks[1]);
}

static int by_offset(const void *a, const void *b) {
    const uint64_t left = ((const Extent *)a)->tensor->offset;
    const uint64_t right = ((const Extent *)b)->tensor->offset;
    return (left > right) - (left < right);
}

static void measure_rooms(GArray *extents, uint64_t data_bytes) {
    g_array_sort(extents, by_offset);
    uint64_t end = data_bytes;
    for (guint i = extents->len; i-- > 0;) {
        Extent *extent = &g_array_index(extents, Extent, i);
        extent->room = end - extent->tensor->offset;
        if (i > 0 && by_offset(extent - 1, extent) == 0)
            extent[-1].shared = extent->shared = true;
        else
            end = extent->tensor->offset;
    }
}

// Padding can hide a fork's blocks in a small tensor, so one that shows them speaks for its type.
static GHashTable *find_forked_types(const Gguf *gguf, const GArray *extents) {
    GHashTable *forked = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < extents->len; i++) {
        const Extent *extent = &g_array_index(extents, Extent, i);
        const GgufType *type = gguf_type(extent->tensor->type);
        if (type && fills_as_a_forks(gguf, extent, type) && !fills(gguf, extent, type->block))
            g_hash_table_add(forked, GUINT_TO_POINTER(extent->tensor->type));
    }
    return forked;
}

static GgufStatus judge(const Gguf *gguf, const Extent *extent, bool forked) {
    const GgufTensor *tensor = extent->tensor;
    const GgufType *type = gguf_type(tensor->type);
    if (extent->shared)
        return GGUF_SHARED_DATA;
    if (!type)
        return GGUF_UNKNOWN_TYPE;
    if (forked && type->retired_name && fills(gguf, extent, type->fork_blocks[0]))
        return GGUF_RETIRED_TYPE;
    if (!bytes_as(tensor, type->block))
        return GGUF_PARTIAL_BLOCKS;
    if (!fills(gguf, extent, type->block) || (forked && fills_as_a_forks(gguf, extent, type)))
        return GGUF_WRONG_SIZE;
    if (tensor->offset % gguf->alignment)
        return GGUF_MISALIGNED;
    const pb_format *format = weight_format(tensor->type);
    if (!format)
        return GGUF_OTHER_TYPE;
    return tensor->shape[0] % format->block_weights ? GGUF_UNSUITED_ROWS : GGUF_DECODABLE;
}

static void describe(const Extent *extent, const uint8_t *data) {
    GgufTensor *tensor = extent->tensor;
    const GgufType *type = gguf_type(tensor->type);
    const bool is_sound = tensor->status == GGUF_DECODABLE || tensor->status == GGUF_OTHER_TYPE ||
                          tensor->status == GGUF_UNSUITED_ROWS;
    tensor->bytes = is_sound ? bytes_as(tensor, type->block) : extent->room;
    if (tensor->status == GGUF_RETIRED_TYPE) {
        tensor->bytes = bytes_as(tensor, type->fork_blocks[0]);
        g_strlcpy(tensor->type_name, type->retired_name, sizeof tensor->type_name);
    } else if (tensor->status == GGUF_DECODABLE) {
        tensor->format = weight_format(tensor->type);
        tensor->blocks = data + tensor->offset;
        tensor->scale = pb_get_tensor_scale(tensor->format, tensor->blocks, tensor->weights);
    }
}

static uint64_t missing_bytes(const Gguf *gguf, const Extent *extent) {
    const GgufType *type = gguf_type(extent->tensor->type);
    if (!type || fills_as_a_forks(gguf, extent, type))
        return 0;
    const uint64_t bytes = bytes_as(extent->tensor, type->block);
    return bytes > extent->room ? bytes - extent->room : 0;
}

// A last tensor that is short was cut off, unless the others of its type are all short too.
static char *check_end_of_file(const Gguf *gguf, const GArray *extents) {
    const Extent *last = &g_array_index(extents, Extent, extents->len - 1);
    guint others = 0, short_others = 0;
    for (const Extent *other = &g_array_index(extents, Extent, 0); other < last; other++) {
        if (other->tensor->type == last->tensor->type) {
            others++;
            short_others += missing_bytes(gguf, other) > 0;
        }
    }
    const uint64_t missing = missing_bytes(gguf, last);
    if (!missing || (others > 0 && short_others == others))
        return NULL;
    return g_strdup_printf("truncated: the file lacks the last %" PRIu64 " bytes of tensor '%s'%s",
                           missing, last->tensor->name,
                           others ? ""
                                  : ", unless a fork wrote it with smaller blocks than ggml's");
}

char *gguf_check_extents(Gguf *gguf, const uint8_t *data, uint64_t data_bytes) {
    g_autoptr(GArray) extents = g_array_new(false, false, sizeof(Extent));
    for (size_t i = 0; i < gguf->tensor_count; i++) {
        GgufTensor *tensor = &gguf->tensors[i];
        if (tensor->weights == 0)
            tensor->status = GGUF_EMPTY;
        else if (tensor->offset < data_bytes)
            g_array_append_vals(extents, &(Extent){.tensor = tensor}, 1);
        else
            return g_strdup_printf("truncated: the file ends before tensor '%s'", tensor->name);
    }
    measure_rooms(extents, data_bytes);
    g_autoptr(GHashTable) forked = find_forked_types(gguf, extents);
    for (guint i = 0; i < extents->len; i++) {
        const Extent *extent = &g_array_index(extents, Extent, i);
        GgufTensor *tensor = extent->tensor;
        tensor->status =
            judge(gguf, extent, g_hash_table_contains(forked, GUINT_TO_POINTER(tensor->type)));
        describe(extent, data);
    }
    return extents->len ? check_end_of_file(gguf, extents) : NULL;
}
