#include "cli/help.h"

#include <packbench.h>

#define PURPOSE "verifies and times kernels that unpack low-bit LLM weights"

static char *synopsis(const Command *command) {
    return g_strchomp(g_strconcat(command->name, " [OPTION...] ", command->arguments, NULL));
}

static char *option_spelling(const Option *option) {
    if (!option->value)
        return g_strconcat("--", option->name, NULL);
    return option->letter
               ? g_strdup_printf("-%c, --%s %s", option->letter, option->name, option->value)
               : g_strdup_printf("--%s %s", option->name, option->value);
}

void print_usage(FILE *out) {
    fputs("Usage: packbench COMMAND [OPTION...]\n\npackbench " PURPOSE ".\n\n", out);
    for (const Command *const *command = commands(); *command; command++)
        fprintf(out, "  %-13s%s\n", (*command)->name, (*command)->summary);
    fputs("\n'packbench help COMMAND' shows a command's options, with examples.\n"
          "'packbench --version' shows the release and the commit.\n",
          out);
}

void print_command_help(const Command *command) {
    g_autofree char *usage = synopsis(command);
    printf("Usage: packbench %s\n\n%s.\n\nOptions:\n", usage, command->summary);
    for (const Option *option = NULL; (option = next_option(command, option));) {
        g_autofree char *spelling = option_spelling(option);
        printf("  %-21s%s\n", spelling, option->help);
    }
    printf("\n%s\n", command->examples);
}

// One line, whose characters come out as they would be typed.
static void roff_line(const char *text) {
    fputs("\\&", stdout);
    for (; *text; text++) {
        const char *escape = *text == '-'    ? "\\-"
                             : *text == '\'' ? "\\(aq"
                             : *text == '\\' ? "\\e"
                                             : NULL;
        fputs(escape ? escape : (char[]){*text, 0}, stdout);
    }
    putchar('\n');
}

static void roff_item(const char *term, const char *meaning) {
    puts(".TP\n.B");
    roff_line(term);
    roff_line(meaning);
}

// A blank line ends a paragraph, and indented lines keep their breaks.
static void roff_examples(const char *examples) {
    g_auto(GStrv) lines = g_strsplit(examples, "\n", 0);
    puts(".PP");
    for (char **line = lines; *line; line++) {
        if (!**line) {
            puts(".PP");
        } else if (**line == ' ') {
            puts(".EX");
            roff_line(*line);
            puts(".EE");
        } else {
            roff_line(*line);
        }
    }
}

static void roff_command(const Command *command) {
    g_autofree char *usage = synopsis(command), *summary = g_strconcat(command->summary, ".", NULL);
    puts(".SS");
    roff_line(usage);
    roff_line(summary);
    for (const Option *option = NULL; (option = next_option(command, option));) {
        g_autofree char *spelling = option_spelling(option);
        g_autofree char *help = g_strconcat(
            option->help, option->repeats != ONCE ? ". It can be repeated." : ".", NULL);
        roff_item(spelling, help);
    }
    roff_examples(command->examples);
}

void print_manual_page(void) {
    puts(".TH PACKBENCH 1 \"\" \"packbench " PACKBENCH_VERSION "\" \"User Commands\"\n"
         ".nh\n.ad l\n"
         ".SH NAME\npackbench \\- " PURPOSE "\n"
         ".SH SYNOPSIS\n"
         ".B packbench\n.I COMMAND\n.RI [ OPTION ...]\n.RI [ ARGUMENT ...]\n.br\n"
         ".B packbench help\n.RI [ COMMAND ]\n.br\n"
         ".B packbench \\-\\-version\n"
         ".SH DESCRIPTION");
    roff_line("A kernel is named FORMAT/OP/VARIANT, such as tq1_0/dot/avx2_mulshift. A PATTERN is "
              "a shell glob on those names, and selects all that is beneath it: tq1_0, tq1_0/dot, "
              "'*/gemv'. A family's name, such as trit or q4, stands for its formats.");
    puts(".PP\nResults go to standard output; progress, warnings and failures to standard error.\n"
         ".SH COMMANDS");
    for (const Command *const *command = commands(); *command; command++)
        roff_command(*command);
    puts(".SH EXIT STATUS");
    roff_item("0", "Fine.");
    roff_item("1", "A kernel is wrong.");
    roff_item("2", "Bad usage or input, or a file that cannot be written.");
    roff_item("3", "A kernel got slower, or vanished.");
    roff_item("4", "Cannot tell: too noisy, or the runs are not comparable.");
    puts(".SH ENVIRONMENT");
    roff_item("CC, CFLAGS",
              "The compiler, and more flags for it, for a .c file given to --kernel.");
    puts(".SH SEE ALSO");
    roff_line("packbench.h documents how a program calls the kernels. The flags for it come from "
              "'pkg-config --cflags --libs packbench'.");
}
