#include "disassembly/code_map.h"

#include "disassembly/objdump.h"

#include <stdlib.h>

enum { ARM_REGISTERS = 31 };

typedef struct {
    CodeMap *map;
    uintptr_t held[ARM_REGISTERS]; // the address in each Arm register, where it is known
} Parser;

static uintptr_t address_at(const GArray *array, guint index) {
    uintptr_t address;
    memcpy(&address,
           array->data + (size_t)index * g_array_get_element_size((GArray *)(uintptr_t)array),
           sizeof address);
    return address;
}

guint first_beyond(const GArray *ascending, uintptr_t address) {
    guint low = 0;
    for (guint high = ascending->len; low < high;) {
        const guint middle = (low + high) / 2;
        if (address_at(ascending, middle) > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

const Span *span_around(const GArray *spans, uintptr_t address) {
    const guint beyond = first_beyond(spans, address);
    const Span *span = beyond ? &g_array_index(spans, Span, beyond - 1) : NULL;
    return span && address < span->end ? span : NULL;
}

// "YMMWORD PTR [rip+0x1234],0x1   # 5678 <name>"
static void take_x86_reference(char *text, char *displacement, Operation *operation) {
    static const struct {
        const char *name;
        size_t bytes;
    } widths[] = {{"ZMMWORD", 64}, {"YMMWORD", 32}, {"XMMWORD", 16}, {"TBYTE", 10},
                  {"QWORD", 8},    {"DWORD", 4},    {"WORD", 2},     {"BYTE", 1}};
    char *comment = strchr(displacement, '#'), *rest = strchr(displacement, ']');
    if (!comment || !rest)
        return;
    operation->target = strtoul(comment + 1, NULL, 16);
    *comment = '\0';
    memmove(displacement, rest, strlen(rest) + 1);
    for (size_t i = 0; i < G_N_ELEMENTS(widths) && !operation->width; i++)
        operation->width = strstr(text, widths[i].name) ? widths[i].bytes : 0;
}

// "jne 1a40 <dequant+0x40>". A function of another library is known by its name.
static void take_named_target(char *text, char *name, Operation *operation) {
    char *number = name;
    while (number > text && g_ascii_isxdigit(number[-1]))
        number--;
    if (strstr(name, "@plt>")) {
        memmove(number, name, strlen(name) + 1);
    } else {
        operation->target = strtoul(number, NULL, 16);
        *number = '\0';
    }
}

// The number of the register that `text` starts with, or -1.
static int arm_register(const char *text) {
    const long number = (*text == 'x' || *text == 'w') && g_ascii_isdigit(text[1])
                            ? strtol(text + 1, NULL, 10)
                            : -1;
    return number < ARM_REGISTERS ? (int)number : -1;
}

// The size is the last letter of "ldrh" or "ldrsw", or else the first of the register. 0 if
// unknown.
static size_t arm_load_width(const char *text, const char *operands) {
    const char letter = operands[-2] == 'r' ? *operands : operands[-2];
    const char *const sizes = "bhsdq", *size = strchr(sizes, letter == 'x'   ? 'd'
                                                             : letter == 'w' ? 's'
                                                                             : letter);
    return size && (g_str_has_prefix(text, "ldr") || g_str_has_prefix(text, "ldur"))
               ? (size_t)1 << (size - sizes)
               : 0;
}

// Arm forms an address in two steps: "adrp x0, PAGE", then "add x1, x0, #0x120" or
// "ldr q0, [x0, #288]". Where this loses track, the offset stays in the text.
static void take_arm_reference(Parser *parser, char *text, Operation *operation) {
    char *first = strchr(text, '\t');
    if (!first++)
        return;
    const bool adds = g_str_has_prefix(text, "add\t");
    char *base = adds ? strstr(first, ", ") : strchr(first, '[');
    base = base ? base + (adds ? 2 : 1) : NULL;
    char *after = base ? base + strcspn(base, ",]") : NULL;
    const int from = base ? arm_register(base) : -1, into = arm_register(first);
    const bool by_constant = after && (g_str_has_prefix(after, ", #") || strcmp(after, "]") == 0);
    if (from >= 0 && parser->held[from] && by_constant && !strchr(after, '!')) {
        operation->target =
            parser->held[from] + (uintptr_t)(*after == ',' ? strtol(after + 3, NULL, 0) : 0);
        operation->width = arm_load_width(text, first);
        *after = '\0';
    }
    const bool is_page = g_str_has_prefix(text, "adrp");
    const bool writes = !g_str_has_prefix(text, "st") && !g_str_has_prefix(text, "ldp") &&
                        !g_str_has_prefix(text, "cmp");
    if (into >= 0 && writes)
        parser->held[into] = is_page || adds ? operation->target : 0;
    if (is_page)
        operation->target = 0;
}

static bool is_padding(const char *text) {
    return strstr(text, "nop") || g_str_has_prefix(text, "int3") || g_str_has_prefix(text, "udf") ||
           g_str_has_prefix(text, "xchg   ax,ax");
}

static void parse_operation(Parser *parser, uintptr_t address, char *text) {
    CodeMap *map = parser->map;
    Operation operation = {address, text, 0, 0};
    char *displacement = strstr(text, "[rip"), *name = strstr(text, " <");
    if (displacement)
        take_x86_reference(text, displacement + strlen("[rip"), &operation);
    else if (name)
        take_named_target(text, name, &operation);
    take_arm_reference(parser, text, &operation);
    g_strchomp(text);
    g_array_append_val(map->operations, operation);
    if (operation.target)
        g_array_append_val(map->landmarks, operation.target);
    if (map->functions->len && !is_padding(text))
        g_array_index(map->functions, Span, map->functions->len - 1).end = address + 1;
}

// "0000000000005678 l     O .rodata\t0000000000000020   name"
static void parse_symbol(CodeMap *map, uintptr_t address, const char *rest) {
    const char *size = strchr(rest, '\t');
    g_array_append_val(map->landmarks, address);
    if (size && size - rest > 7 && rest[7] == 'O')
        g_array_append_vals(map->objects, &(Span){address, address + strtoul(size, NULL, 16)}, 1);
}

static int by_address(const void *a, const void *b) {
    const uintptr_t left = *(const uintptr_t *)a, right = *(const uintptr_t *)b;
    return (left > right) - (left < right);
}

CodeMap *code_map_parse(char *listing) {
    CodeMap *map = g_new(CodeMap, 1);
    *map = (CodeMap){g_array_new(false, false, sizeof(Operation)),
                     g_array_new(false, false, sizeof(Span)),
                     g_array_new(false, false, sizeof(Span)),
                     g_array_new(false, false, sizeof(uintptr_t)),
                     g_hash_table_new(NULL, NULL),
                     listing};
    Parser parser = {.map = map};
    for (char *line, *rest; (line = strsep(&listing, "\n"));) {
        const uintptr_t address = strtoul(line, &rest, 16);
        if (rest == line)
            continue;
        if (g_str_has_prefix(rest, ":\t")) {
            parse_operation(&parser, address, rest + 2);
        } else if (g_str_has_prefix(rest, " <")) {
            g_array_append_vals(map->functions, &(Span){address, address + 1}, 1);
            rest[strcspn(rest, ">")] = '\0';
            g_hash_table_insert(map->names, (void *)address, rest + 2);
            parser = (Parser){.map = map};
        } else if (*rest == ' ') {
            parse_symbol(map, address, rest);
        }
    }
    GArray *arrays[] = {map->operations, map->functions, map->objects, map->landmarks};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_sort(arrays[i], by_address);
    return map;
}

CodeMap *code_map_read(const char *path) {
    g_autofree char *file = path_for_others(path);
    const char *command[] = {"objdump", "-dt", "--no-show-raw-insn",
#ifdef __x86_64__
                             "-Mintel",
#endif
                             file,      NULL};
    char *listing = output_of_tool(command);
    g_autoptr(CodeMap) map = listing ? code_map_parse(listing) : NULL;
    return map && map->operations->len ? g_steal_pointer(&map) : NULL;
}

void code_map_free(CodeMap *map) {
    g_array_unref(map->operations);
    g_array_unref(map->functions);
    g_array_unref(map->objects);
    g_array_unref(map->landmarks);
    g_hash_table_unref(map->names);
    g_free(map->text);
    g_free(map);
}
