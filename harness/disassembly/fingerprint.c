#include "disassembly/fingerprint.h"

#include <dlfcn.h>
#include <link.h>

typedef struct {
    const CodeMap *map;
    const uint8_t *base; // of the library in memory, where its pointers are resolved
    GHashTable *seen;    // from an address to its place in the order of first visits
    GChecksum *digest;
} Walk;

static void add_number(Walk *walk, uint64_t number) {
    g_checksum_update(walk->digest, (const guchar *)&number, sizeof number);
}

static const ElfW(Phdr) * segment_around(const Walk *walk, uintptr_t address) {
    const ElfW(Ehdr) *header = (const void *)walk->base;
    const ElfW(Phdr) *segment = (const void *)(walk->base + header->e_phoff);
    for (int i = 0; i < header->e_phnum; i++, segment++)
        if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_memsz)
            return segment;
    return NULL;
}

static bool is_first_visit(Walk *walk, uintptr_t start) {
    const guint place = GPOINTER_TO_UINT(g_hash_table_lookup(walk->seen, (void *)start));
    add_number(walk, place);
    if (!place)
        g_hash_table_insert(walk->seen, (void *)start,
                            GUINT_TO_POINTER(g_hash_table_size(walk->seen) + 1));
    return !place;
}

static void add_target(Walk *walk, uintptr_t address, size_t width);

static void add_function(Walk *walk, const Span *function) {
    const GArray *all = walk->map->operations;
    for (guint i = first_beyond(all, function->start - 1); i < all->len; i++) {
        const Operation *operation = &g_array_index(all, Operation, i);
        if (operation->address >= function->end)
            break;
        g_checksum_update(walk->digest, (const guchar *)operation->text,
                          (gssize)strlen(operation->text) + 1);
        if (operation->target)
            add_target(walk, operation->target, operation->width);
    }
}

// A sanitizer's margins around a table are read too.
__attribute__((no_sanitize("address"))) static uint64_t peek(const Walk *walk, uintptr_t address,
                                                             size_t bytes) {
    uint64_t value = 0;
    while (bytes--)
        value = value << 8 | ((const volatile uint8_t *)walk->base)[address + bytes];
    return value;
}

// The linker packs string literals together, so what follows one says nothing. 0 for other data.
static size_t width_of_text(const Walk *walk, uintptr_t address) {
    size_t length = 0;
    while (segment_around(walk, address + length + 1) &&
           g_ascii_isprint((char)peek(walk, address + length, 1)))
        length++;
    const bool is_text =
        length && !peek(walk, address + length, 1) && !span_around(walk->map->objects, address);
    return is_text ? length + 1 : 0;
}

static void add_data(Walk *walk, Span data) {
    for (uintptr_t at = data.start; at < data.end; at += sizeof(void *)) {
        const uint64_t word = peek(walk, at, MIN(sizeof(void *), data.end - at));
        const uintptr_t target = word - (uintptr_t)walk->base;
        if (segment_around(walk, target))
            add_target(walk, target, width_of_text(walk, target));
        else
            add_number(walk, word);
    }
}

// An x86 switch jumps by a table of distances from that table to code that has been visited.
static bool add_jump_table(Walk *walk, Span data) {
    uintptr_t at = data.start;
    for (; at + 4 <= data.end; at += 4) {
        const uintptr_t target = data.start + (uintptr_t)(int32_t)peek(walk, at, 4);
        const Span *function = span_around(walk->map->functions, target);
        if (!function || !g_hash_table_contains(walk->seen, (void *)function->start))
            break;
        add_target(walk, target, 0);
    }
    return at > data.start;
}

// Data with no name reaches as far as the next thing that has one or is referred to, less padding.
static void add_unnamed_data(Walk *walk, Span data) {
    const GArray *landmarks = walk->map->landmarks;
    const guint next = first_beyond(landmarks, data.start);
    if (next < landmarks->len)
        data.end = MIN(data.end, g_array_index(landmarks, uintptr_t, next));
    if (add_jump_table(walk, data))
        return;
    while (data.end > data.start + sizeof(void *) && !peek(walk, data.end - 1, 1))
        data.end--;
    add_data(walk, data);
}

// A loop over a table also takes the address of its end.
static const Span *object_at(const Walk *walk, uintptr_t address) {
    const Span *inside = span_around(walk->map->objects, address);
    const Span *before = span_around(walk->map->objects, address - 1);
    return !inside && before && g_hash_table_contains(walk->seen, (void *)before->start) ? before
                                                                                         : inside;
}

static void add_target(Walk *walk, uintptr_t address, size_t width) {
    const ElfW(Phdr) *segment = segment_around(walk, address);
    const Span *function = span_around(walk->map->functions, address);
    const Span *named = function ? function : object_at(walk, address);
    if (!segment) {
        add_number(walk, address);
        return;
    }
    const uintptr_t end = segment->p_vaddr + segment->p_memsz;
    if (width && !function) {
        add_data(walk, (Span){address, MIN(address + width, end)});
        return;
    }
    add_number(walk, named ? address - named->start : 0);
    if (!is_first_visit(walk, named ? named->start : address))
        return;
    if (function)
        add_function(walk, function);
    else if (named)
        add_data(walk, *named);
    else
        add_unnamed_data(walk, (Span){address, end});
}

char *fingerprint_of(const CodeMap *map, const void *function) {
    Dl_info library;
    if (!dladdr(function, &library))
        return NULL;
    const uintptr_t address = (uintptr_t)function - (uintptr_t)library.dli_fbase;
    if (!span_around(map->functions, address))
        return NULL;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    Walk walk = {map, library.dli_fbase, seen, digest};
    add_number(&walk, address % 64); // a change of alignment is a change of code
    add_target(&walk, address, 0);
    return g_strdup(g_checksum_get_string(digest));
}
