#include "cli/completion.h"
#include "cli/help.h"
#include "platform/fail.h"
#include "runs/facts.h"

#include <errno.h>
#include <fcntl.h>
#include <packbench.h>
#include <signal.h>
#include <unistd.h>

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

// Otherwise the next file to be opened would become the stream. A closed standard output still
// fails when it is written to.
static void plug_closed_streams(void) {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0 &&
            open("/dev/null", stream == STDERR_FILENO ? O_WRONLY : O_RDONLY) != stream)
            _exit(EXIT_BAD_INPUT);
}

int main(int argc, char **argv) {
    plug_closed_streams();
    signal(SIGCHLD, SIG_DFL); // if it came ignored, no child's status could be read
    const int status = dispatch(argv + (argc > 0));
    if (fflush(stdout) != 0)
        fail("cannot write to standard output: %s", g_strerror(errno));
    if (ferror(stdout))
        fail("cannot write to standard output: it is closed or full");
    return status;
}
