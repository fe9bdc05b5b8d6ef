#include "report/html.h"

#include "report/document.h"
#include "report/embed.h"

EMBED(style_sheet, "harness/report/page.css");

enum { LONGEST_UNWRAPPED = 48 };

// Below this share of its own width a plot cannot be read, so a narrow page scrolls it.
static const double least_scale = 0.8;

void html_text(const char *before, const char *text, const char *after, FILE *out) {
    g_autofree char *printable = printable_text(text);
    g_autofree char *escaped = g_markup_escape_text(printable, -1);
    fprintf(out, "%s%s%s", before, escaped, after);
}

void html_begin(const char *title, FILE *out) {
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" "
          "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n",
          out);
    html_text("<title>", title, "</title>\n", out);
    fprintf(out, "<style>\n%s</style>\n</head>\n<body>\n", style_sheet);
    html_text("<h1>", title, "</h1>\n", out);
}

void html_end(FILE *out) {
    fputs("</body>\n</html>\n", out);
}

static const char *class_of(const char *text) {
    if (strlen(text) > LONGEST_UNWRAPPED)
        return "prose";
    if (g_str_has_prefix(text, BEST_MARK))
        return "best";
    if (g_strv_contains((const char *const[]){"slower", "wrong", "vanished", NULL}, text))
        return "worse";
    return strcmp(text, "faster") == 0 ? "better" : "";
}

void html_table(const Table *table, FILE *out) {
    const guint columns = table->columns->len;
    fputs("<div class=\"scroll\"><table>\n", out);
    for (guint i = 0; i < columns + table->cells->len; i++) {
        g_autofree char *text = printable_at(table, i);
        g_autofree char *classes =
            g_strconcat(aligns_right(table, i % columns) ? "figure " : "", class_of(text), NULL);
        fprintf(out, "%s<%s", i % columns ? "" : "<tr>", i < columns ? "th" : "td");
        if (*g_strchomp(classes))
            fprintf(out, " class=\"%s\"", classes);
        html_text(">", text, i < columns ? "</th>" : "</td>", out);
        fputs(i % columns == columns - 1 ? "</tr>\n" : "", out);
    }
    fputs("</table></div>\n", out);
}

static char *replace_all(const char *text, const char *pattern, const char *replacement) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    return g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);
}

// Text reaches gnuplot with its quotes as entities, so these patterns match markup alone.
void html_svg(const char *svg, guint serial, const char *description, FILE *out) {
    const char *const view = "viewBox=\"0 0 ", *box = strstr(svg, view);
    const double width = box ? g_ascii_strtod(box + strlen(view), NULL) : 0;
    g_autofree char *lean = replace_all(
        svg, "<\\?xml.*?>|<!DOCTYPE.*?>|<(title|desc)>.*?</\\1>|<g [^<>]*>\\s*</g>\\s*", "");
    g_autofree char *prefix = g_strdup_printf("\\1plot%u-", serial);
    g_autofree char *unique =
        replace_all(lean, "(\\sid ?= ?['\"]|href=['\"]#|= ?['\"]url\\(#)", prefix);
    html_text("<div class=\"scroll\"><div role=\"img\" aria-label=\"", description, "\" ", out);
    fprintf(out, "style=\"min-width:%.0fpx;max-width:%.0fpx\">%s</div></div>\n",
            least_scale * width, width, unique);
}
