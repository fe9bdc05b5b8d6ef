#include "report/figures.h"

#include "report/html.h"
#include "runs/folder.h"

enum { LONGEST_NAME = 100 };

static GHashTable *drawn; // each name's SVG
static guint shown;

// A checksum keeps apart the names that differ only in what had to go.
static char *file_name_of(const char *name) {
    g_autofree char *plain = g_strcanon(g_strndup(name, LONGEST_NAME),
                                        G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-", '_');
    if (strcmp(plain, name) == 0)
        return g_steal_pointer(&plain);
    if (g_str_has_suffix(plain, ".svg"))
        *strrchr(plain, '.') = '\0';
    g_autofree char *checksum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, name, -1);
    return g_strdup_printf("%s-%.8s.svg", plain, checksum);
}

char *figure_name(const char *kind, const char *family, const char *op) {
    return g_strdup_printf("%s-%s%s%s.svg", kind, family, op ? "-" : "", op ? op : "");
}

void figure_add(const char *name, const char *svg) {
    if (!drawn)
        drawn = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_hash_table_insert(drawn, g_strdup(name), g_strdup(svg));
    g_autofree char *file = file_name_of(name);
    folder_add(file, svg, strlen(svg));
}

bool figure_exists(const char *name) {
    return drawn && g_hash_table_contains(drawn, name);
}

void print_figure(const char *name, const char *description, Style style, FILE *out) {
    const char *svg = figure_exists(name) ? g_hash_table_lookup(drawn, name) : NULL;
    if (svg && style == AS_HTML) {
        html_svg(svg, ++shown, description, out);
    } else if (svg && style == AS_MARKDOWN) {
        g_autofree char *file = file_name_of(name);
        fprintf(out, "\n![%s](%s)\n\n", description, file);
    }
}

void figures_forget(void) {
    g_clear_pointer(&drawn, g_hash_table_unref);
    shown = 0;
}
