// Histories for people to read.
#pragma once

#include "report/history.h"

GArray *merge_events(const GPtrArray *histories); // newest first, and then worst first
Table *events_table(const GArray *events);        // changes.csv

// These name the machine if `among_others`.
void print_history_answer(const History *history, bool among_others, Style style, FILE *out);
void print_events(const GArray *events, bool among_others, Style style, FILE *out);

void print_history_of_work(const History *history, const Work *work, bool unfolded, Style style,
                           FILE *out);
