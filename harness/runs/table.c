#include "runs/table.h"

#include <csv.h>
#include <math.h>

enum { DIGITS = 7 };

static void drop_cell(void *cell) {
    json_decref(cell);
}

Table *table_new(const char *columns) {
    Table *table = g_new(Table, 1);
    *table =
        (Table){g_ptr_array_new_with_free_func(g_free), g_ptr_array_new_with_free_func(drop_cell)};
    g_auto(GStrv) names = g_strsplit(columns, ",", 0);
    for (char **name = names; *name; name++)
        table_add_column(table, *name);
    return table;
}

void table_add_column(Table *table, const char *name) {
    g_ptr_array_add(table->columns, g_strdup(name));
}

void table_free(Table *table) {
    g_ptr_array_unref(table->columns);
    g_ptr_array_unref(table->cells);
    g_free(table);
}

void table_text(Table *table, const char *text) {
    g_ptr_array_add(table->cells, text ? json_text(text) : json_null());
}

void table_printf(Table *table, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    table_text(table, text);
}

void table_number(Table *table, double number) {
    g_ptr_array_add(table->cells, isfinite(number) ? json_real(number) : json_null());
}

void table_integer(Table *table, int64_t integer) {
    g_ptr_array_add(table->cells, json_integer(integer));
}

bool aligns_right(const Table *table, guint column) {
    return *(const char *)table->columns->pdata[column] == '>';
}

static const char *name_of(const Table *table, guint column) {
    return (const char *)table->columns->pdata[column] + aligns_right(table, column);
}

// The header's cells come first.
static char *text_at(const Table *table, guint index) {
    if (index < table->columns->len)
        return g_strdup(name_of(table, index));
    const json_t *cell = table->cells->pdata[index - table->columns->len];
    if (json_is_integer(cell))
        return g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(cell));
    if (json_is_real(cell))
        return g_strdup_printf("%.*g", DIGITS, json_real_value(cell));
    return g_strdup(json_is_string(cell) ? json_string_value(cell) : "");
}

static guint cells_with_header(const Table *table) {
    return table->columns->len + table->cells->len;
}

char *printable_text(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *printable = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_find_next_char(at, NULL))
        g_string_append_unichar(printable,
                                g_unichar_iscntrl(g_utf8_get_char(at)) ? '?' : g_utf8_get_char(at));
    return g_string_free(printable, false);
}

char *printable_at(const Table *table, guint index) {
    g_autofree char *text = text_at(table, index);
    return printable_text(text);
}

static void print_text(const Table *table, FILE *out) {
    const guint columns = table->columns->len;
    g_autofree int *widths = g_new0(int, columns);
    for (guint i = 0; i < cells_with_header(table); i++) {
        g_autofree char *text = printable_at(table, i);
        widths[i % columns] = MAX(widths[i % columns], (int)g_utf8_strlen(text, -1));
    }
    g_autoptr(GString) line = g_string_new(NULL);
    for (guint i = 0; i < cells_with_header(table); i++) {
        g_autofree char *text = printable_at(table, i);
        const int padding = widths[i % columns] - (int)g_utf8_strlen(text, -1);
        const int before = aligns_right(table, i % columns) ? padding : 0;
        g_string_append_printf(line, "%*s%s%*s", before, "", text, padding - before + 2, "");
        if (i % columns == columns - 1) {
            fprintf(out, "%s\n", g_strchomp(line->str));
            g_string_truncate(line, 0);
        }
    }
}

// An underscore inside a word is plain text in Markdown, and kernel names are full of them.
void print_markdown_text(const char *text, FILE *out) {
    for (const char *at = text; *at; at++) {
        const bool inside_word = at > text && g_ascii_isalnum(at[-1]) && g_ascii_isalnum(at[1]);
        if (strchr("\\`*[]<>|&~$", *at) || (*at == '_' && !inside_word))
            fputc('\\', out);
        fputc(g_ascii_iscntrl(*at) ? ' ' : *at, out);
    }
}

static void print_markdown(const Table *table, FILE *out) {
    const guint columns = table->columns->len;
    for (guint i = 0; i < cells_with_header(table); i++) {
        g_autofree char *text = printable_at(table, i);
        fputs("| ", out);
        print_markdown_text(text, out);
        fputs(i % columns == columns - 1 ? " |\n" : " ", out);
        for (guint column = 0; i == columns - 1 && column < columns; column++)
            fprintf(out, "|%s%s", aligns_right(table, column) ? "--:" : "---",
                    column == i ? "|\n" : "");
    }
}

bool needs_apostrophe(const char *text) {
    text += strspn(text, "'");
    return *text && strchr("=+-@\t\r", *text);
}

static void print_csv(const Table *table, FILE *out) {
    const guint columns = table->columns->len;
    for (guint i = 0; i < cells_with_header(table); i++) {
        g_autofree char *text = text_at(table, i);
        const bool is_text =
            i < columns || json_is_string((json_t *)table->cells->pdata[i - columns]);
        g_autofree char *safe =
            g_strconcat(is_text && needs_apostrophe(text) ? "'" : "", text, NULL);
        if (strpbrk(safe, ",\"\r\n"))
            csv_fwrite(out, safe, strlen(safe));
        else
            fputs(safe, out);
        fputc(i % columns == columns - 1 ? '\n' : ',', out);
    }
}

json_t *table_to_json(const Table *table) {
    json_t *rows = json_array(), *row = NULL;
    for (guint i = 0; i < table->cells->len; i++) {
        if (i % table->columns->len == 0)
            json_array_append_new(rows, row = json_object());
        json_object_set(row, name_of(table, i % table->columns->len), table->cells->pdata[i]);
    }
    return rows;
}

void print_json(const json_t *json, FILE *out) {
    json_dumpf(json, out, JSON_INDENT(2) | JSON_REAL_PRECISION(DIGITS));
    fputc('\n', out);
}

void table_print(const Table *table, Style style, FILE *out) {
    if (style == AS_TEXT) {
        print_text(table, out);
    } else if (style == AS_MARKDOWN) {
        print_markdown(table, out);
    } else if (style == AS_CSV) {
        print_csv(table, out);
    } else {
        json_auto_t *rows = table_to_json(table);
        print_json(rows, out);
    }
}
