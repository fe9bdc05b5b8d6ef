// What the parts of an archive are called, in documents, plots and CSV.
#pragma once

#include "report/archive.h"

enum { MOST_COMPUTERS = 12 }; // side by side in a document or a plot

guint shown_computers(const GPtrArray *computers);
char *cpu_of(const Computer *computer);
char *describe_computer(const GPtrArray *computers, const Computer *computer);
char *name_in_work(const Work *work, const Row *row);
char *title_of(const Work *work);
bool takes_batches(const Work *work);

#define ORIGIN_COLUMNS "machine,cpu,date,commit"
void add_origin(Table *table, const Computer *computer, const Stored *stored);

#define SETTING_COLUMNS "size,threads,row_weights,columns"
void add_setting(Table *table, const Setting *setting); // may be NULL
