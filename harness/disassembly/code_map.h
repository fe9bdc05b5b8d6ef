// All of a loaded library's code, with what depends on addresses taken out of each instruction.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

// Addresses are those of the file.
typedef struct {
    uintptr_t address;
    const char *text; // the same wherever the instruction and its target lie
    uintptr_t target; // of a branch, or of a reference to data; else 0
    size_t width;     // the bytes that it reads there; 0 if it only takes the address
} Operation;

typedef struct {
    uintptr_t start, end;
} Span;

typedef struct {
    GArray *operations; // by address
    GArray *functions;  // of Span, by address, without the padding after them
    GArray *objects;    // of Span: the data that has a name and a size
    GArray *landmarks;  // every address that has a name or is referred to, ascending
    GHashTable *names;  // of the functions, by their start
    char *text;
} CodeMap;

// `listing` is objdump's, with its symbol table, and in Intel syntax on x86. The map takes it over.
CodeMap *code_map_parse(char *listing);
CodeMap *code_map_read(const char *path); // NULL if objdump gives no code
void code_map_free(CodeMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CodeMap, code_map_free)

const Span *span_around(const GArray *spans, uintptr_t address); // NULL if there is none

// The index of the first element past `address`, in an array of structs that start with one.
guint first_beyond(const GArray *ascending, uintptr_t address);
