#include "sources/ggml_tables.h"

#include "platform/process.h"
#include "sources/ggml.h"
#include "sources/library.h"

#include <dlfcn.h>
#include <stdio.h>

enum { MOST_IDS = 1024, LARGEST_BLOCK = 1 << 20 };

// The leading fields of its two tables.
typedef struct {
    const char *name;
    int64_t block_weights, interleave;
    size_t block_bytes;
    bool quantized;
    pb_dequant_fn *to_float;
    pb_quantize_fn *reference_quantiser;
} TypeTraits;

typedef struct {
    pb_quantize_fn *from_float;
    pb_dot_fn *dot;
    int activation_type;
} CpuTraits;

// ik_llama.cpp returns its traits by value. The rest only needs room.
typedef struct {
    TypeTraits leading;
    uint64_t rest[57];
} IkTraits;

bool ggml_has_tables(void *library) {
    return dlsym(library, "ggml_get_type_traits") && dlsym(library, "ggml_get_type_traits_cpu");
}

static TypeTraits traits_of(void *library, int id) {
    IkTraits (*ik_traits)(int) = dlsym(library, "ggml_internal_get_type_traits");
    const TypeTraits *(*traits)(int) = dlsym(library, "ggml_get_type_traits");
    return ggml_is_iks(library) ? ik_traits(id).leading : *traits(id);
}

static bool is_in_a_library(const void *address) {
    return dladdr(address, &(Dl_info){0});
}

static bool could_be_traits(const TypeTraits *traits) {
    return is_in_a_library(traits->name) && (uint64_t)traits->block_weights <= LARGEST_BLOCK &&
           traits->block_bytes <= LARGEST_BLOCK &&
           (!traits->to_float || is_in_a_library(traits->to_float));
}

// Its name goes into patterns and the names of files. A retired type has no size.
static bool is_in_use(const TypeTraits *traits) {
    return traits->block_weights && traits->block_bytes &&
           g_regex_match_simple("^[A-Za-z0-9_]{1,31}$", traits->name,
                                G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0);
}

static void add_cpu_traits(void *library, GgmlType *type) {
    const CpuTraits *(*traits)(int) = dlsym(library, "ggml_get_type_traits_cpu");
    type->from_float = traits(type->id)->from_float;
    type->dot = traits(type->id)->dot;
    type->activation_type = traits(type->id)->activation_type;
}

// A block does not decode alone if its row has a header, or is mixed with others, as in q4_k_r4.
static void add_ik_traits(void *library, GgmlType *type) {
    size_t (*row_bytes)(int, int64_t) = dlsym(library, "ggml_row_size");
    type->row_header_bytes = (int)row_bytes(type->id, type->block_weights) - type->block_bytes;
    if (type->row_header_bytes || g_regex_match_simple("_(r\\d+|\\d+x\\d+)$", type->name, 0, 0))
        type->to_float = NULL;
}

typedef struct {
    void *library;
    guint count;
    GgmlType types[MOST_IDS];
} Reading;

// Nothing says how many types there are. Past the last, ggml aborts or reads whatever follows.
static bool read_until_the_end(const void *context) {
    Reading *reading = (Reading *)(uintptr_t)context;
    if (!freopen("/dev/null", "w", stderr))
        return false;
    g_setenv("GGML_NO_BACKTRACE", "1", true);
    g_setenv("PATH", "/dev/null", true); // ik_llama.cpp ignores that, and would start a debugger
    for (int id = 0; id < MOST_IDS; id++) {
        const TypeTraits traits = traits_of(reading->library, id);
        if (traits.name && !could_be_traits(&traits))
            break;
        if (!traits.name || !is_in_use(&traits))
            continue;
        GgmlType type = {.id = id,
                         .name = traits.name,
                         .block_weights = (int)traits.block_weights,
                         .block_bytes = (int)traits.block_bytes,
                         .to_float = traits.to_float,
                         .reference_quantiser = traits.reference_quantiser};
        (ggml_is_iks(reading->library) ? add_ik_traits : add_cpu_traits)(reading->library, &type);
        reading->types[reading->count++] = type;
    }
    return true;
}

GArray *ggml_tables_read(void *library) {
    Reading *reading = shared_new(sizeof *reading);
    reading->library = library;
    holds_in_child(read_until_the_end, reading);
    GArray *types = g_array_new(false, false, sizeof(GgmlType));
    g_array_append_vals(types, reading->types, reading->count);
    shared_free(reading, sizeof *reading);
    return types;
}
