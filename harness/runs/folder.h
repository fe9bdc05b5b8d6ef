// A folder of results that appears whole or not at all, and never replaces another.
#pragma once

#include "runs/table.h"

// Where results will go: `wanted`, or if that is NULL a new name under results/ that starts with
// `prefix`. An error, now rather than after the work, if it is in use or cannot be written.
char *folder_choose(const char *wanted, const char *prefix);

// One folder is open at a time. Interrupts wait until it is committed, and any failure removes it.
void folder_begin(const char *path);
void folder_add(const char *name, const char *contents, size_t bytes);
void folder_add_table(const char *name, const Table *table);

// Adds `facts` as run.json, with each table's row count. With NULL, the folder is not a run.
void folder_commit(const json_t *facts);

// Collects text for folder_add.
typedef struct {
    FILE *out;
    char *text;
    size_t bytes;
} Draft;

FILE *draft_begin(Draft *draft);
void folder_add_draft(const char *name, Draft *draft);
