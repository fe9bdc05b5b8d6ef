#include "report/document.h"

#include "report/html.h"

#include <sys/ioctl.h>

enum { NARROWEST = 20, WIDEST = 80 };

long terminal_width(FILE *out) {
    struct winsize window = {0};
    guint64 columns = 0;
    if (ioctl(fileno(out), TIOCGWINSZ, &window) == 0)
        columns = window.ws_col;
    if (g_getenv("COLUMNS"))
        g_ascii_string_to_unsigned(g_getenv("COLUMNS"), 10, 1, G_MAXINT, &columns, NULL);
    return columns ? CLAMP((long)columns, NARROWEST, WIDEST) : WIDEST;
}

static void print_wrapped(const char *text, FILE *out) {
    const long width = terminal_width(out);
    g_auto(GStrv) words = g_strsplit_set(text, " \n", 0);
    long column = 0;
    for (char **raw = words; *raw; raw++) {
        g_autofree char *word = printable_text(*raw);
        const long length = g_utf8_strlen(word, -1);
        if (column && column + 1 + length > width) {
            fputc('\n', out);
            column = 0;
        }
        fprintf(out, "%s%s", column ? " " : "", word);
        column += (column > 0) + length;
    }
    fputc('\n', out);
}

static void print_markdown_line(const char *before, const char *text, const char *after,
                                FILE *out) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    fputs(before, out);
    // At the start of a line these would begin a heading or a list, and spaces a code block.
    if (*g_strchug(valid) && strchr("#+-=", *valid))
        fputc('\\', out);
    print_markdown_text(valid, out);
    fputs(after, out);
}

void print_title(const char *text, Style style, FILE *out) {
    if (style == AS_HTML)
        html_begin(text, out);
    else if (style == AS_MARKDOWN)
        print_markdown_line("# ", text, "\n", out);
}

void print_ending(Style style, FILE *out) {
    if (style == AS_HTML)
        html_end(out);
}

void print_heading(const char *text, Style style, FILE *out) {
    if (style == AS_HTML) {
        html_text("<h2>", text, "</h2>\n", out);
    } else if (style == AS_MARKDOWN) {
        print_markdown_line("\n## ", text, "\n\n", out);
    } else {
        fputc('\n', out);
        print_wrapped(text, out);
    }
}

void print_paragraph(const char *text, Style style, FILE *out) {
    if (style == AS_HTML)
        html_text("<p>", text, "</p>\n", out);
    else if (style == AS_MARKDOWN)
        print_markdown_line("\n", text, "\n", out);
    else
        print_wrapped(text, out);
}

void print_sentence(Style style, FILE *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    print_paragraph(text, style, out);
}

void print_answer(const char *text, Style style, FILE *out) {
    if (style == AS_HTML)
        html_text("<p class=\"answer\">", text, "</p>\n", out);
    else if (style == AS_MARKDOWN)
        print_markdown_line("\n**", text, "**\n", out);
    else
        print_heading(text, style, out);
}

void print_table(const Table *table, Style style, FILE *out) {
    if (style == AS_HTML)
        html_table(table, out);
    else
        table_print(table, style, out);
}

void print_fold(const char *heading, const char *gist, bool unfolded, Style style, FILE *out) {
    if (style != AS_HTML) {
        print_heading(heading, style, out);
        return;
    }
    fputs(unfolded ? "<details open>\n" : "<details>\n", out);
    html_text("<summary><b>", heading, "</b>", out);
    html_text(" <span>", gist, "</span></summary>\n", out);
}

void print_fold_end(Style style, FILE *out) {
    if (style == AS_HTML)
        fputs("</details>\n", out);
}
