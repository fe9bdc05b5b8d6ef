#include "measure/size.h"

#include "platform/fail.h"

#include <stdio.h>

#define MIB ((size_t)1 << 20)
static const double largest_size = 0x1p40;

// Four times the last cache, or twice a very large one, so that a default run stays under 2 GiB.
size_t dram_bytes(const Caches *caches) {
    const size_t last = last_level_bytes(caches);
    return MAX(CLAMP(4 * last, 128 * MIB, 384 * MIB), 2 * last);
}

static size_t parse_bytes(const char *text) {
    g_autoptr(GRegex) syntax = g_regex_new("^([0-9]+(?:\\.[0-9]+)?) ?(?:([kmgt])i?)?b?$",
                                           G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(syntax, text, 0, &match))
        fail("unknown size '%s': use l1, l2, l3, dram, or bytes such as 48K or 2MiB", text);
    double bytes = g_ascii_strtod(text, NULL);
    g_autofree char *unit = g_match_info_fetch(match, 2);
    const char *units = "kmgt";
    if (unit && *unit)
        bytes *= (double)((size_t)1024 << 10 * (strchr(units, g_ascii_tolower(*unit)) - units));
    if (bytes < 1 || bytes > largest_size)
        fail("size '%s' is out of range: it must be from 1 byte to 1 TiB", text);
    return (size_t)bytes;
}

static Size parse_size(const char *text, const Caches *caches) {
    const Size named[] = {{.label = "l1", .bytes = caches->l1 / 2, .named = true},
                          {.label = "l2", .bytes = caches->l2 / 2, .named = true},
                          {.label = "l3", .bytes = caches->l3 / 2, .named = true},
                          {.label = "dram", .bytes = dram_bytes(caches), .named = true}};
    for (size_t i = 0; i < G_N_ELEMENTS(named); i++) {
        if (g_ascii_strcasecmp(text, named[i].label) != 0)
            continue;
        if (!named[i].bytes)
            fail("this CPU has no %s cache", named[i].label);
        return named[i];
    }
    Size size = {.bytes = parse_bytes(text)};
    g_strlcpy(size.label, text, sizeof size.label);
    return size;
}

static int by_bytes(const void *a, const void *b) {
    const size_t left = ((const Size *)a)->bytes, right = ((const Size *)b)->bytes;
    return (left > right) - (left < right);
}

GArray *sizes_parse(const char *list, const Caches *caches) {
    g_auto(GStrv) texts = g_strsplit(list         ? list
                                     : caches->l3 ? "l1,l2,l3,dram"
                                                  : "l1,l2,dram",
                                     ",", 0);
    if (!*texts)
        fail("--size is empty: use l1, l2, l3, dram, or bytes such as 48K or 2MiB");
    GArray *sizes = g_array_new(false, false, sizeof(Size));
    for (char **text = texts; *text; text++) {
        const Size size = parse_size(g_strstrip(*text), caches);
        bool repeated = false;
        for (guint i = 0; i < sizes->len; i++)
            repeated |= strcmp(g_array_index(sizes, Size, i).label, size.label) == 0;
        if (!repeated)
            g_array_append_val(sizes, size);
    }
    g_array_sort(sizes, by_bytes);
    return sizes;
}

const char *batch_title(const char *label, int64_t columns) {
    g_autofree char *title = g_strdup_printf("%s, %" G_GINT64_FORMAT " column%s", label, columns,
                                             columns == 1 ? "" : "s");
    return g_intern_string(title);
}

const char *size_title(const Size *size) {
    return size->columns ? batch_title(size->label, size->columns) : g_intern_string(size->label);
}

static Size size_of_shape(int64_t rows, int64_t row_weights) {
    Size size = {.rows = rows, .row_weights = row_weights};
    snprintf(size.label, sizeof size.label, "%" G_GINT64_FORMAT "x%" G_GINT64_FORMAT, rows,
             row_weights);
    return size;
}

GArray *sizes_of_shape(int64_t rows, int64_t row_weights) {
    const Size size = size_of_shape(rows, row_weights);
    return g_array_append_val(g_array_new(false, false, sizeof(Size)), size);
}

GArray *sizes_with_columns(const GArray *sizes, const int64_t *columns) {
    GArray *batches = g_array_new(false, false, sizeof(Size));
    for (guint i = 0; i < sizes->len; i++) {
        Size size = g_array_index(sizes, Size, i);
        for (const int64_t *count = columns; (size.columns = *count); count++)
            g_array_append_val(batches, size);
    }
    return batches;
}

static const char *family_of(const Tensor *tensor) {
    return tensor ? tensor->format->family : "";
}

static void add_unless_known(GArray *sizes, Size size, const Tensor *tensor) {
    for (guint i = 0; i < sizes->len; i++) {
        const Size *known = &g_array_index(sizes, Size, i);
        if (strcmp(known->label, size.label) == 0 &&
            strcmp(family_of(known->tensor), family_of(tensor)) == 0)
            return;
    }
    size.tensor = tensor;
    g_array_append_val(sizes, size);
}

GArray *sizes_from_model(const GArray *tensors, const GArray *wanted) {
    GArray *sizes = g_array_new(false, false, sizeof(Size));
    for (guint t = 0; t < tensors->len; t++) {
        const Tensor *tensor = &g_array_index(tensors, Tensor, t);
        Size own = size_of_shape(tensor->rows, tensor->row_weights);
        own.bytes = (size_t)(tensor->rows * tensor->row_weights); // only to sort by
        for (guint i = 0; i < (wanted ? wanted->len : 1); i++)
            add_unless_known(sizes, wanted ? g_array_index(wanted, Size, i) : own, tensor);
    }
    g_array_sort(sizes, by_bytes);
    return sizes;
}

// A group holds up to four layouts of this size, so a GPU with little memory free gets less.
size_t gpu_dram_bytes(const pb_device_info *gpu) {
    return MAX(MIN(16 * gpu->l2_bytes, gpu->free_bytes / 8), 4 * gpu->l2_bytes);
}

GArray *sizes_on_gpu(const GArray *sizes, const pb_device_info *gpu) {
    GArray *own = g_array_new(false, false, sizeof(Size));
    for (guint i = 0; i < sizes->len; i++) {
        Size size = g_array_index(sizes, Size, i);
        if (size.named) {
            const bool dram = strcmp(size.label, "dram") == 0;
            // An L2 in two partitions may hold a line in both, so half of it would be too tight.
            size.bytes = dram ? gpu_dram_bytes(gpu) : gpu->l2_bytes / 3;
            g_strlcpy(size.label, dram ? GPU_DRAM : GPU_L2, sizeof size.label);
        }
        add_unless_known(own, size, size.tensor);
    }
    g_array_sort(own, by_bytes);
    return own;
}
