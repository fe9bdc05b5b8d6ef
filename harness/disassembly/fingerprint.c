#include "disassembly/fingerprint.h"

#include "platform/placement.h"
#include "sources/library.h"

#include <dlfcn.h>

typedef struct {
    CodeMap *map;
    const uint8_t *base; // of the library in memory, where its pointers are resolved
} Image;

struct Code {
    void *library;
    Image images[2];
    int count;
};

typedef struct {
    const Code *code;
    const Image *image;
    const Span *alone; // if not NULL, the walk stays within this function and its constants
    GHashTable *seen;  // from an address in memory to its place in the order of first visits
    GChecksum *digest;
} Walk;

Code *code_read(const char *library, const char *callee) {
    g_autoptr(Code) code = g_new0(Code, 1);
    code->library = load_library(library);
    for (const char *const *path = (const char *[]){library, callee, NULL}; *path; path++) {
        CodeMap *map = code_map_read(*path);
        if (!map)
            return NULL;
        code->images[code->count++] =
            (Image){map, (const uint8_t *)library_map(load_library(*path))->l_addr};
    }
    return g_steal_pointer(&code);
}

void code_free(Code *code) {
    for (int i = 0; i < code->count; i++)
        code_map_free(code->images[i].map);
    g_free(code);
}

static void add_number(Walk *walk, uint64_t number) {
    g_checksum_update(walk->digest, (const guchar *)&number, sizeof number);
}

static void add_text(Walk *walk, const char *text) {
    g_checksum_update(walk->digest, (const guchar *)text, (gssize)strlen(text) + 1);
}

static const ElfW(Phdr) * segment_around(const Image *image, uintptr_t address) {
    const ElfW(Ehdr) *header = (const void *)image->base;
    const ElfW(Phdr) *segment = (const void *)(image->base + header->e_phoff);
    for (int i = 0; i < header->e_phnum; i++, segment++)
        if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_memsz)
            return segment;
    return NULL;
}

static const Image *image_around(const Code *code, uintptr_t pointer) {
    for (const Image *image = code->images; image < code->images + code->count; image++)
        if (segment_around(image, pointer - (uintptr_t)image->base))
            return image;
    return NULL;
}

static void *in_memory(const Walk *walk, uintptr_t address) {
    return (void *)((uintptr_t)walk->image->base + address);
}

static bool was_seen(const Walk *walk, const Span *span) {
    return g_hash_table_contains(walk->seen, in_memory(walk, span->start));
}

static bool is_first_visit(Walk *walk, uintptr_t start) {
    const guint place = GPOINTER_TO_UINT(g_hash_table_lookup(walk->seen, in_memory(walk, start)));
    add_number(walk, place);
    if (!place)
        g_hash_table_insert(walk->seen, in_memory(walk, start),
                            GUINT_TO_POINTER(g_hash_table_size(walk->seen) + 1));
    return !place;
}

static void add_target(Walk *walk, uintptr_t address, size_t width);

static bool add_pointer(Walk *walk, uintptr_t pointer);

// A library calls even its own functions by name, unless it was linked not to.
static void add_callee(Walk *walk, const char *text) {
    const char *name = strchr(text, '<'), *end = name ? strstr(name, "@plt>") : NULL;
    g_autofree char *symbol = end ? g_strndup(name + 1, (size_t)(end - name - 1)) : NULL;
    if (symbol)
        add_pointer(walk, (uintptr_t)dlsym(walk->code->library, symbol));
}

static void add_function(Walk *walk, const Span *function) {
    const GArray *all = walk->image->map->operations;
    for (guint i = first_beyond(all, function->start - 1); i < all->len; i++) {
        const Operation *operation = &g_array_index(all, Operation, i);
        if (operation->address >= function->end)
            break;
        add_text(walk, operation->text);
        if (operation->target)
            add_target(walk, operation->target, operation->width);
        else if (!walk->alone)
            add_callee(walk, operation->text);
    }
}

// A sanitizer's margins around a table are read too.
__attribute__((no_sanitize("address"))) static uint64_t peek(const Walk *walk, uintptr_t address,
                                                             size_t bytes) {
    uint64_t value = 0;
    while (bytes--)
        value = value << 8 | ((const volatile uint8_t *)walk->image->base)[address + bytes];
    return value;
}

// The linker packs string literals together, so what follows one says nothing. 0 for other data.
static size_t width_of_text(const Walk *walk, uintptr_t address) {
    size_t length = 0;
    while (segment_around(walk->image, address + length + 1) &&
           g_ascii_isprint((char)peek(walk, address + length, 1)))
        length++;
    const bool is_text = length && !peek(walk, address + length, 1) &&
                         !span_around(walk->image->map->objects, address);
    return is_text ? length + 1 : 0;
}

// Returns false if it points into neither library.
static bool add_pointer(Walk *walk, uintptr_t pointer) {
    Walk there = *walk;
    if (!(there.image = image_around(walk->code, pointer)))
        return false;
    const uintptr_t target = pointer - (uintptr_t)there.image->base;
    add_target(&there, target, width_of_text(&there, target));
    return true;
}

static void add_data(Walk *walk, Span data) {
    for (uintptr_t at = data.start; at < data.end; at += sizeof(void *)) {
        const uint64_t word = peek(walk, at, MIN(sizeof(void *), data.end - at));
        if (!add_pointer(walk, word))
            add_number(walk, word);
    }
}

// An assertion holds its file's path, and two builds need not be made in one folder.
static bool is_source_path(const Walk *walk, uintptr_t address) {
    return width_of_text(walk, address) && peek(walk, address, 1) == '/' &&
           g_regex_match_simple("\\.(c|cpp|h)$", in_memory(walk, address), G_REGEX_RAW, 0);
}

// An x86 switch jumps by a table of distances from that table to code that has been visited.
static bool add_jump_table(Walk *walk, Span data) {
    uintptr_t at = data.start;
    for (; at + 4 <= data.end; at += 4) {
        const uintptr_t target = data.start + (uintptr_t)(int32_t)peek(walk, at, 4);
        const Span *function = span_around(walk->image->map->functions, target);
        if (!function || !was_seen(walk, function))
            break;
        add_target(walk, target, 0);
    }
    return at > data.start;
}

// Data with no name reaches as far as the next thing that has one or is referred to, less padding.
static void add_unnamed_data(Walk *walk, Span data) {
    const GArray *landmarks = walk->image->map->landmarks;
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
    const Span *inside = span_around(walk->image->map->objects, address);
    const Span *before = span_around(walk->image->map->objects, address - 1);
    return !inside && before && was_seen(walk, before) ? before : inside;
}

static void add_target(Walk *walk, uintptr_t address, size_t width) {
    const ElfW(Phdr) *segment = segment_around(walk->image, address);
    const Span *function = span_around(walk->image->map->functions, address);
    const Span *named = function ? function : object_at(walk, address);
    if (!segment) {
        add_number(walk, address);
        return;
    }
    if (walk->alone && (function ? function != walk->alone : segment->p_flags & PF_W))
        return;
    if (!function && is_source_path(walk, address))
        return;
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

static char *digest_from(Walk walk, uintptr_t address) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    walk.seen = seen;
    walk.digest = digest;
    add_target(&walk, address, 0);
    return g_strdup(g_checksum_get_string(digest));
}

char *fingerprint_of(const Code *code, const void *function) {
    const Image *image = image_around(code, (uintptr_t)function);
    const uintptr_t address = image ? (uintptr_t)function - (uintptr_t)image->base : 0;
    return image && span_around(image->map->functions, address)
               ? digest_from((Walk){.code = code, .image = image}, address)
               : NULL;
}

// gcc moves a failed assertion to a cold part, with a line number that any edit above it shifts.
static bool is_worth_comparing(const char *name) {
    return name && *name != '.' && !strstr(name, "@plt") && !strstr(name, ".cold");
}

GHashTable *fingerprints_by_name(const Code *code) {
    GHashTable *all = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (const Image *image = code->images; image < code->images + code->count; image++) {
        for (guint i = 0; i < image->map->functions->len; i++) {
            const Span *function = &g_array_index(image->map->functions, Span, i);
            char *name = g_hash_table_lookup(image->map->names, (void *)function->start);
            if (!is_worth_comparing(name))
                continue;
            g_autofree char *own = digest_from(
                (Walk){.code = code, .image = image, .alone = function}, function->start);
            // Static functions may share a name.
            g_hash_table_insert(all, name, g_strconcat(own, g_hash_table_lookup(all, name), NULL));
        }
    }
    return all;
}
