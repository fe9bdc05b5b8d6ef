// A CSV file of a run folder, by column name, also after a spreadsheet has saved it.
#pragma once

#include "runs/columns.h"

typedef struct {
    const char *path;
    size_t line;
    const Column *columns;
    size_t count;
    const char *const *cells; // one for each of `columns`, as the file spells it
} Record;

typedef struct {
    const char *name; // of the file
    int limit_mib;
    const Column *columns;
    size_t column_count;
    size_t row_bytes; // of the struct that the columns' offsets are in
    // Gets each row: text is interned, and an empty cell is NULL, 0 or NAN.
    void (*take)(void *row, const Record *record, void *context);
} CsvFile;

// `facts` says how many rows were written. Returns the number of the last line.
size_t read_csv(const char *folder, const CsvFile *file, const json_t *facts, void *context);
