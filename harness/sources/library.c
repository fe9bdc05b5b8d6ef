#include "sources/library.h"

#include "platform/fail.h"
#include "platform/process.h"

#include <dlfcn.h>
#include <unistd.h>

enum { LOAD_SECONDS = 5 };

typedef struct {
    bool (*check)(const void *);
    const void *context;
    bool *held;
} Question;

static void answer(void *context, int unused) {
    (void)unused;
    const Question *question = context;
    alarm(LOAD_SECONDS);
    *question->held = question->check(question->context);
}

bool holds_in_child(bool (*check)(const void *), const void *context) {
    Question question = {check, context, shared_new(sizeof(bool))};
    process_wait(process_start(answer, &question, 0));
    const bool held = *question.held;
    shared_free(question.held, sizeof(bool));
    return held;
}

static bool survives_loading(const void *path) {
    dlopen(path, RTLD_NOW);
    return true;
}

void *library_open(const char *path, const char *label) {
    // Without a slash, dlopen would search the system's folders instead.
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    if (!holds_in_child(survives_loading, absolute))
        fail("'%s' crashes, hangs or exits while it is being loaded", label);
    void *library = dlopen(absolute, RTLD_NOW);
    if (!library)
        fail("cannot load '%s': %s", label, dlerror());
    return library;
}
