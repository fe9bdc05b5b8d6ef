#include "disassembly/sass.h"

// Keeps one of the output's sections, which each start "code for sm_NN".
static void parse_output(const char *output, int wanted, Listing *listing) {
    g_autoptr(GRegex) line_syntax =
        g_regex_new("^\\s+/\\*([0-9a-f]{4,})\\*/\\s+(.*?) ?;", G_REGEX_RAW, 0, NULL);
    g_auto(GStrv) sections = g_strsplit(output, "code for sm_", 0);
    const char *chosen = "";
    for (char **section = sections; *section; section++) {
        const int architecture = (int)g_ascii_strtoll(*section, NULL, 10);
        if (strstr(*section, "Function :") && (!*chosen || listing->architecture != wanted) &&
            (architecture == wanted || architecture > listing->architecture)) {
            listing->architecture = architecture;
            chosen = *section;
        }
    }
    g_auto(GStrv) lines = g_strsplit(chosen, "\n", 0);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) parts = g_regex_split(line_syntax, *line, 0);
        if (g_strv_length(parts) < 3 || strcmp(parts[2], "NOP") == 0)
            continue;
        Instruction instruction = {.address = g_ascii_strtoull(parts[1], NULL, 16)};
        g_strlcpy(instruction.text, parts[2], sizeof instruction.text);
        g_array_append_val(listing->instructions, instruction);
    }
}

Listing *sass_listing(const Kernel *kernel, const Gpu *gpu, GError **error) {
    g_autoptr(Listing) listing = g_new(Listing, 1);
    *listing =
        (Listing){.kernel = kernel, .instructions = g_array_new(false, false, sizeof(Instruction))};
    g_autofree char *symbol = g_strdelimit(g_strconcat("pb_", kernel->name, NULL), "/", '_');
    const char *command[] = {"cuobjdump", "-sass", "-fun", symbol, gpu->path, NULL};
    g_autofree char *output = output_of_tool(command);
    if (output)
        parse_output(output, gpu->info.architecture, listing);
    listing->loop_end = listing->instructions->len;
    if (listing->loop_end > 0)
        return g_steal_pointer(&listing);
    g_set_error_literal(error, G_SPAWN_ERROR, G_SPAWN_ERROR_FAILED,
                        output
                            ? "cuobjdump lists no machine code for it (it needs nvdisasm on PATH)"
                            : "cuobjdump, from the CUDA toolkit, is not on PATH");
    return NULL;
}
