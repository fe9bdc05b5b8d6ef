#include "cli/command.h"
#include "platform/fail.h"
#include "runs/facts.h"

#include <errno.h>
#include <signal.h>

extern const Command *const first_command[] __asm__("__start_commands");
extern const Command *const commands_end[] __asm__("__stop_commands");

enum { LAST_ORDER = 20 };

static void print_usage(FILE *out) {
    fputs("Usage: packbench COMMAND [OPTION...]\n\n"
          "Verifies and times kernels that unpack low-bit LLM weights.\n\n",
          out);
    for (int order = 0; order <= LAST_ORDER; order++)
        for (const Command *const *command = first_command; command < commands_end; command++)
            if ((*command)->order == order)
                fprintf(out, "  %-13s%s\n", (*command)->name, (*command)->summary);
    fputs("\n'packbench COMMAND --help' shows a command's options, with examples.\n", out);
}

static int dispatch(char **argv) {
    if (!*argv) {
        print_usage(stderr);
        return EXIT_BAD_INPUT;
    }
    if (g_strv_contains((const char *const[]){"--help", "-h", "help", NULL}, *argv)) {
        print_usage(stdout);
        return 0;
    }
    if (strcmp(*argv, "--version") == 0) {
        printf("packbench %s\n", build_commit());
        return 0;
    }
    for (const Command *const *command = first_command; command < commands_end; command++) {
        if (strcmp((*command)->name, *argv) == 0) {
            Options options = options_parse(*command, argv);
            const int status = (*command)->run(&options);
            options_clear(&options);
            return status;
        }
    }
    fail("unknown %s '%s'. See 'packbench --help'", **argv == '-' ? "option" : "command", *argv);
}

int main(int argc, char **argv) {
    signal(SIGCHLD, SIG_DFL); // if it came ignored, no child's status could be read
    const int status = dispatch(argv + (argc > 0));
    if (fflush(stdout) != 0 || ferror(stdout))
        fail("cannot write to standard output: %s", g_strerror(errno));
    return status;
}
