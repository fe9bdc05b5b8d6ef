// The program's description of itself, from the tables of commands and options.
#pragma once

#include "cli/command.h"

void print_usage(FILE *out);
void print_command_help(const Command *command);
void print_manual_page(void); // as roff
