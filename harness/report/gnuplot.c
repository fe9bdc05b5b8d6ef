#include "report/gnuplot.h"

#include "report/embed.h"
#include "report/figures.h"

#include <library/cpu.h>
#include <sys/mman.h>
#include <unistd.h>

EMBED(style_script, "plots/style.gp");
EMBED(bars_script, "plots/bars.gp");
EMBED(columns_script, "plots/columns.gp");
EMBED(formats_script, "plots/formats.gp");
EMBED(lines_script, "plots/lines.gp");
EMBED(panels_script, "plots/panels.gp");

// Kernels from outside the table of ISAs have colours from the same palette.
unsigned colour_of_isa(const char *name) {
    for (const pb_isa *isa = pb_isas(); isa->name; isa++)
        if (strcmp(isa->name, name) == 0)
            return isa->colour;
    return strcmp(name, "cuda") == 0 ? 0x76b900 : strcmp(name, "ggml") == 0 ? 0x222222 : 0xcc79a7;
}

int marker_of(const GPtrArray *kernels, guint index) {
    int marker = 1;
    for (guint earlier = 0; earlier < index; earlier++)
        marker += ((const Row *)kernels->pdata[earlier])->isa ==
                  ((const Row *)kernels->pdata[index])->isa;
    return marker;
}

Plot plot_new(void) {
    return (Plot){g_string_new(NULL), g_strv_builder_new()};
}

// gnuplot cannot quote these in a cell or an argument, and escapes too little for XML. It does pass
// on hexadecimal entities.
static char *plain_text(const char *format, va_list arguments) G_GNUC_PRINTF(1, 0);
static char *plain_text(const char *format, va_list arguments) {
    g_autofree char *raw = g_strdup_vprintf(format, arguments), *text = printable_text(raw);
    GString *plain = g_string_new(NULL);
    for (const char *at = text; *at; at++)
        if (strchr("\"'\\`&<>", *at))
            g_string_append_printf(plain, "&#x%x;", (unsigned)*at);
        else
            g_string_append_c(plain, *at);
    return g_string_free(plain, false);
}

void plot_cell(Plot *plot, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = plain_text(format, arguments);
    va_end(arguments);
    g_string_append_printf(plot->data, "%s\t", text);
}

void plot_end_line(Plot *plot) {
    g_string_append_c(plot->data, '\n');
}

void plot_argument(Plot *plot, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = plain_text(format, arguments);
    va_end(arguments);
    g_strv_builder_add(plot->arguments, text);
}

// A file in memory that a child inherits, so that there is nothing to clean up.
static int inherited_file(const char *text) {
    const int file = memfd_create("plot", 0);
    if (file >= 0 && write(file, text, strlen(text)) != (ssize_t)strlen(text))
        close(file); // gnuplot will say that it cannot read it
    return file;
}

static char *run_gnuplot(const char *script, const char *data, char **arguments, GError **error) {
    const int files[] = {inherited_file(script), inherited_file(data)};
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "gnuplot", "--default-settings", "-c", NULL);
    for (int i = 0; i < 2; i++) {
        g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", files[i]);
        g_strv_builder_add(builder, path);
    }
    g_strv_builder_addv(builder, (const char **)(void *)arguments);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    g_autofree char *svg = NULL, *complaint = NULL;
    int status;
    const bool ran =
        g_spawn_sync(NULL, command, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
                     NULL, NULL, &svg, &complaint, &status, error);
    close(files[0]);
    close(files[1]);
    if (ran && (status != 0 || !strstr(svg, "</svg>")))
        g_set_error(error, G_SPAWN_ERROR, G_SPAWN_ERROR_FAILED, "gnuplot failed: %s",
                    g_strstrip(complaint));
    else if (ran)
        return g_steal_pointer(&svg);
    return NULL;
}

bool plot_finish(Plot *plot, Script script, const char *name, GError **error) {
    const char *const scripts[] = {[BARS_SCRIPT] = bars_script,
                                   [COLUMNS_SCRIPT] = columns_script,
                                   [FORMATS_SCRIPT] = formats_script,
                                   [LINES_SCRIPT] = lines_script,
                                   [PANELS_SCRIPT] = panels_script};
    g_autofree char *text = g_strconcat(style_script, scripts[script], NULL);
    g_autofree char *data = g_string_free(plot->data, false);
    g_auto(GStrv) arguments = g_strv_builder_end(plot->arguments);
    g_strv_builder_unref(plot->arguments);
    if (!*data)
        return true;
    g_autofree char *svg = run_gnuplot(text, data, arguments, error);
    if (svg)
        figure_add(name, svg);
    return svg != NULL;
}
