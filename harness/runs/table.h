// Rows of typed cells under named columns, and the four ways to print them.
#pragma once

#include "platform/json_text.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

// HTML is for documents alone: see report/document.h.
typedef enum { AS_TEXT, AS_MARKDOWN, AS_CSV, AS_JSON, AS_HTML } Style;

typedef struct {
    GPtrArray *columns;
    GPtrArray *cells; // json_t, row by row
} Table;

// `columns` is comma-separated. A name that starts with '>' is aligned right, without the mark.
Table *table_new(const char *columns);
void table_add_column(Table *table, const char *name);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

// Each adds the next cell, and starts a new row when the last is full.
void table_text(Table *table, const char *text); // NULL is an empty cell
void table_printf(Table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);
void table_number(Table *table, double number); // NAN is an empty cell
void table_integer(Table *table, int64_t integer);

void table_print(const Table *table, Style style, FILE *out);
json_t *table_to_json(const Table *table); // an array of objects

// Valid UTF-8 without control characters, which would break the line or command the terminal.
char *printable_text(const char *text);
char *printable_at(const Table *table, guint index); // a cell as that; the header's come first
bool aligns_right(const Table *table, guint column);

void print_json(const json_t *json, FILE *out);

void print_markdown_text(const char *text, FILE *out);

// A spreadsheet would run such text as a formula, so CSV has an apostrophe before it. Apostrophes
// of the text's own are looked past, so that a reader can tell the two apart.
bool needs_apostrophe(const char *text);
