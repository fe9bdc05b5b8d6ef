#include "cli/command.h"

extern const Command *const first_command[] __asm__("__start_commands");
extern const Command *const commands_end[] __asm__("__stop_commands");

static int in_help_order(const void *a, const void *b) {
    const Command *left = *(const Command *const *)a, *right = *(const Command *const *)b;
    return left->order != right->order ? left->order - right->order
                                       : strcmp(left->name, right->name);
}

const Command *const *commands(void) {
    static const Command **sorted;
    if (!sorted) {
        size_t count = 0;
        sorted = g_new0(const Command *, (size_t)(commands_end - first_command) + 1);
        for (const Command *const *command = first_command; command < commands_end; command++)
            sorted[count++] = *command;
        qsort(sorted, count, sizeof *sorted, in_help_order);
    }
    return sorted;
}

const Command *command_find(const char *name) {
    for (const Command *const *command = commands(); *command; command++)
        if (strcmp((*command)->name, name) == 0)
            return *command;
    return NULL;
}
