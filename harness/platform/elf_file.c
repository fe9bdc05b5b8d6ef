#include "platform/elf_file.h"

static Section part_of(GMappedFile *file, size_t offset, size_t bytes) {
    char *contents = g_mapped_file_get_contents(file);
    const size_t length = g_mapped_file_get_length(file);
    return contents && offset <= length && bytes <= length - offset
               ? (Section){contents + offset, contents + offset + bytes}
               : (Section){0};
}

static const char *string_at(Section strings, size_t offset) {
    return offset < (size_t)(strings.end - strings.begin) && !strings.end[-1]
               ? strings.begin + offset
               : "";
}

Section elf_section(GMappedFile *file, const char *name) {
    const ElfW(Ehdr) *header = (void *)part_of(file, 0, sizeof *header).begin;
    if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_shstrndx >= header->e_shnum || header->e_shoff % sizeof(void *))
        return (Section){0};
    const ElfW(Shdr) *all =
        (void *)part_of(file, header->e_shoff, header->e_shnum * sizeof *all).begin;
    if (!all)
        return (Section){0};
    const Section names =
        part_of(file, all[header->e_shstrndx].sh_offset, all[header->e_shstrndx].sh_size);
    for (const ElfW(Shdr) *section = all; section < all + header->e_shnum; section++)
        if (strcmp(string_at(names, section->sh_name), name) == 0)
            return part_of(file, section->sh_offset, section->sh_size);
    return (Section){0};
}

char *section_next_string(Section strings, char *previous) {
    char *next = previous ? previous + strlen(previous) + 1 : strings.begin;
    return next != strings.end && !strings.end[-1] ? next : NULL;
}

ElfSymbols elf_symbol_table(GMappedFile *file) {
    const Section table = elf_section(file, ".dynsym");
    return (ElfSymbols){(void *)table.begin, (size_t)(table.end - table.begin) / sizeof(ElfW(Sym)),
                        elf_section(file, ".dynstr")};
}

const char *elf_symbol_name(ElfSymbols symbols, size_t index) {
    return string_at(symbols.names, symbols.entries[index].st_name);
}

GStrv elf_symbols_like(const char *path, bool defined, const char *regex) {
    g_autoptr(GStrvBuilder) found = g_strv_builder_new();
    g_autoptr(GRegex) wanted = g_regex_new(regex, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    const ElfSymbols symbols = file ? elf_symbol_table(file) : (ElfSymbols){0};
    for (size_t i = 0; i < symbols.count; i++)
        if ((symbols.entries[i].st_shndx != SHN_UNDEF) == defined &&
            g_regex_match(wanted, elf_symbol_name(symbols, i), 0, NULL))
            g_strv_builder_add(found, elf_symbol_name(symbols, i));
    return g_strv_builder_end(found);
}
