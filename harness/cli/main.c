#include "cli/completion.h"
#include "cli/help.h"
#include "platform/fail.h"
#include "runs/facts.h"

#include <errno.h>
#include <packbench.h>
#include <signal.h>

static const Command *command_named(const char *name) {
    const Command *command = command_find(name);
    if (!command)
        fail("unknown %s '%s'. See 'packbench --help'", *name == '-' ? "option" : "command", name);
    return command;
}

static bool asks_for_help(const char *word) {
    return g_strv_contains((const char *const[]){"--help", "-h", "help", NULL}, word);
}

static int run_command(const Command *command, char **argv) {
    Options options = options_parse(command, argv);
    int status = 0;
    if (options.wants_help)
        print_command_help(command);
    else
        status = command->run(&options);
    options_clear(&options);
    return status;
}

static int dispatch(char **argv) {
    if (!*argv) {
        print_usage(stderr);
        return EXIT_BAD_INPUT;
    }
    if (asks_for_help(*argv) && argv[1] && !asks_for_help(argv[1]))
        print_command_help(command_named(argv[1]));
    else if (asks_for_help(*argv))
        print_usage(stdout);
    else if (strcmp(*argv, "--version") == 0)
        printf("packbench %s (commit %s)\n", PACKBENCH_VERSION, build_commit());
    else if (strcmp(*argv, "--man") == 0)
        print_manual_page();
    else if (strcmp(*argv, "--complete") == 0)
        print_completions(argv + 1);
    else
        return run_command(command_named(*argv), argv);
    return 0;
}

int main(int argc, char **argv) {
    signal(SIGCHLD, SIG_DFL); // if it came ignored, no child's status could be read
    const int status = dispatch(argv + (argc > 0));
    if (fflush(stdout) != 0 || ferror(stdout))
        fail("cannot write to standard output: %s", g_strerror(errno));
    return status;
}
