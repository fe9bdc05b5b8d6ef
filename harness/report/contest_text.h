// Contests for people to read.
#pragma once

#include "report/contest.h"

Table *techniques_table(const GPtrArray *contests); // techniques.csv

void print_contests_answer(const GPtrArray *contests, Style style, FILE *out);
void print_contest_winners(const GPtrArray *contests, Style style, FILE *out);
void print_contest(const Contest *contest, bool unfolded, Style style,
                   FILE *out); // technique by machine
