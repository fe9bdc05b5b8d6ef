// The instructions at an address in this process, as objdump reads them from their file.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uintptr_t address;
    uintptr_t target; // of a direct jump or call; else 0
    bool leaves_file; // through the PLT
    char text[104];   // a target is given as a distance
} Instruction;

// Appends Instructions from `start` to the end of its function.
bool objdump_function(uintptr_t start, GArray *instructions, GError **error);

// The standard output of a program on PATH, or NULL if it cannot be started.
char *output_of_tool(const char **command);

// A loaded library's name as another program can open it: to objdump, /proc/self is objdump.
char *path_for_others(const char *name);
