// The sections and dynamic symbols of a shared library's file. One that is not ELF has none.
#pragma once

#include <glib.h>
#include <link.h>
#include <stdbool.h>

typedef struct {
    char *begin, *end; // both NULL if there is no such section
} Section;

Section elf_section(GMappedFile *file, const char *name);

// In a section of strings: the first if `previous` is NULL, else the next; NULL after the last.
char *section_next_string(Section strings, char *previous);

typedef struct {
    ElfW(Sym) * entries;
    size_t count;
    Section names;
} ElfSymbols;

ElfSymbols elf_symbol_table(GMappedFile *file);
const char *elf_symbol_name(ElfSymbols symbols, size_t index);

// The names that match `regex`, among those that the file defines, or else those that it needs.
GStrv elf_symbols_like(const char *path, bool defined, const char *regex);
