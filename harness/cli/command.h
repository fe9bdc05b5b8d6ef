// A command, and the options that it takes. Each file in this folder adds its own with COMMAND.
#pragma once

#include "runs/table.h"

#include <stdbool.h>

typedef struct {
    char **arguments;
    gboolean wants_help; // and then nothing else is checked
    Style style;
    gboolean full;
    char **kernels, *ggml, **without;
    char *model;
    uint64_t seed;
    int cpu; // -1 to choose one
    char *dir;
    char *sizes, *baseline, *events;
    int threads, offset;
    int64_t row_weights, rows;
    int64_t *columns; // ascending, and then 0; NULL for the default
    double seconds;   // 0 for the default
    double threshold; // as a fraction
} Options;

typedef enum {
    KERNEL_OPTIONS = 1 << 0,
    MODEL_OPTION = 1 << 1,
    SEED_OPTION = 1 << 2,
    CPU_OPTION = 1 << 3,
    DIR_OPTION = 1 << 4,
    TIMING_OPTIONS = 1 << 5,
    EFFORT_OPTIONS = 1 << 6, // --seconds and --threads, without the other TIMING_OPTIONS
    COMPARE_OPTIONS = 1 << 7,
    FULL_OPTION = 1 << 8,
    GGML_OPTION = 1 << 9, // --ggml, without the other KERNEL_OPTIONS
} OptionSet;

typedef struct {
    int order; // in the help
    const char *name, *arguments, *summary, *examples;
    OptionSet options;
    int (*run)(const Options *options); // returns the exit status
} Command;

#define COMMAND(...)                                                                               \
    static const Command command = {__VA_ARGS__};                                                  \
    static const Command *const command_entry __attribute__((used, section("commands"))) = &command

// Every command, in the order of the help, and then NULL.
const Command *const *commands(void);
const Command *command_find(const char *name); // NULL if there is none

// Parsing, help, the manual page and completion all derive from the table of these.
typedef struct {
    const char *name, *value; // as in --name VALUE; a flag has no value
    const char *help;
    OptionSet sets; // 0 if every command takes it
    char letter;
    enum { ONCE, REPEATABLE, COMMA_LIST } repeats; // the values of a repeated list add up
    size_t offset;                                 // where the parser puts it
    const char *choices; // to complete, with spaces between; else `value` says what completes
} Option;

// The command's first option if `previous` is NULL, else its next; NULL after its last.
const Option *next_option(const Command *command, const Option *previous);

// `argv` starts at the command's name. Bad usage is an error.
Options options_parse(const Command *command, char **argv);
void options_clear(Options *options);
