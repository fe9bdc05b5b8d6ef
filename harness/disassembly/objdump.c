#include "disassembly/objdump.h"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

enum { LONGEST_UNSIZED_FUNCTION = 16 << 10 };

char *path_for_others(const char *name) {
    if (*name && !g_str_has_prefix(name, "/proc/self/"))
        return g_canonicalize_filename(name, NULL);
    return g_strdup_printf("/proc/%d/%s", getpid(), *name ? name + strlen("/proc/self/") : "exe");
}

// `text` is like "jne    1a40 <dequant+0x40>", perhaps with a comment.
static Instruction parse_instruction(uintptr_t address, const char *text, uintptr_t base) {
    static GRegex *comment, *blanks, *branch;
    if (!comment) {
        comment = g_regex_new("\\s+(# |//).*", G_REGEX_RAW, 0, NULL);
        blanks = g_regex_new("\\s+", G_REGEX_RAW, 0, NULL);
        branch = g_regex_new("^(.* )([0-9a-f]+) <(.*)>$", G_REGEX_RAW, 0, NULL);
    }
    g_autofree char *bare = g_regex_replace_literal(comment, text, -1, 0, "", 0, NULL);
    g_autofree char *tidy = g_regex_replace_literal(blanks, bare, -1, 0, " ", 0, NULL);
    Instruction instruction = {.address = address};
    g_strlcpy(instruction.text, g_strstrip(tidy), sizeof instruction.text);
    g_auto(GStrv) parts = g_regex_split(branch, tidy, 0);
    if (g_strv_length(parts) < 4 || g_str_has_prefix(tidy, "adr")) // Arm's address of data
        return instruction;
    const uintptr_t target = instruction.target = base + g_ascii_strtoull(parts[2], NULL, 16);
    instruction.leaves_file = strstr(parts[3], "@plt");
    if (strchr(parts[3], '+') || strchr(parts[3], '-'))
        g_snprintf(instruction.text, sizeof instruction.text, "%s.%+ld", parts[1],
                   (long)(target - address));
    else
        g_snprintf(instruction.text, sizeof instruction.text, "%s%s", parts[1], parts[3]);
    return instruction;
}

// Stops at the second label, where another function starts.
static void parse_output(const char *output, uintptr_t base, GArray *instructions) {
    g_auto(GStrv) lines = g_strsplit(output, "\n", 0);
    int labels = 0;
    for (char **line = lines; *line && labels < 2; line++) {
        char *rest;
        const uintptr_t offset = g_ascii_strtoull(*line, &rest, 16);
        labels += rest != *line && g_str_has_prefix(rest, " <");
        if (rest != *line && g_str_has_prefix(rest, ":\t")) {
            const Instruction instruction = parse_instruction(base + offset, rest + 2, base);
            g_array_append_val(instructions, instruction);
        }
    }
}

char *output_of_tool(const char **command) {
    char *output = NULL;
    g_spawn_sync(NULL, (char **)(void *)command, NULL,
                 G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &output, NULL, NULL,
                 NULL);
    return output;
}

bool objdump_function(uintptr_t start, GArray *instructions, GError **error) {
    Dl_info info;
    struct link_map *file;
    ElfW(Sym) *symbol = NULL;
    if (!dladdr1((void *)start, &info, (void **)&file, RTLD_DL_LINKMAP)) {
        g_set_error_literal(error, G_FILE_ERROR, G_FILE_ERROR_NOENT, "its code is in no file");
        return false;
    }
    dladdr1((void *)start, &info, (void **)&symbol, RTLD_DL_SYMENT);
    const uintptr_t end = symbol && symbol->st_size ? (uintptr_t)info.dli_saddr + symbol->st_size
                                                    : start + LONGEST_UNSIZED_FUNCTION;
    g_autofree char *path = path_for_others(file->l_name);
    g_autofree char *from = g_strdup_printf("--start-address=%lu", start - file->l_addr);
    g_autofree char *to = g_strdup_printf("--stop-address=%lu", end - file->l_addr);
    const char *command[] = {"objdump", "-d", "--no-show-raw-insn", from, to, path, NULL};
    g_autofree char *output = output_of_tool(command);
    const guint before = instructions->len;
    if (output)
        parse_output(output, file->l_addr, instructions);
    if (instructions->len == before)
        g_set_error_literal(error, G_SPAWN_ERROR, G_SPAWN_ERROR_FAILED,
                            output ? "objdump cannot read its code"
                                   : "objdump is missing (on Debian or Ubuntu, install binutils)");
    return instructions->len > before;
}
