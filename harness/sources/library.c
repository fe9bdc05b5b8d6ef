#include "sources/library.h"

#include "platform/fail.h"
#include "platform/placement.h"
#include "platform/process.h"

#include <dlfcn.h>

enum { LOAD_SECONDS = 5 };

typedef struct {
    bool (*check)(const void *);
    const void *context;
    bool *held;
} Question;

static void answer(void *context, int unused) {
    (void)unused;
    const Question *question = context;
    watchdog_wind(LOAD_SECONDS);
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

char *plain_path(const char *path) {
    return g_strconcat(g_path_is_absolute(path) ? "" : "./", path, NULL);
}

void *library_open(const char *path, const char *label) {
    g_autofree char *file = plain_path(path);
    if (!holds_in_child(survives_loading, file))
        fail("'%s' crashes, hangs or exits while it is being loaded", label);
    void *library = load_library(file);
    if (!library) {
        const char *cause = dlerror();
        // It starts with the file's name, which for a copy means nothing to the user.
        fail("cannot load '%s': %s", label,
             cause + (g_str_has_prefix(cause, file) ? strlen(file) + 2 : 0));
    }
    return library;
}

const struct link_map *library_map(void *library) {
    struct link_map *map;
    dlinfo(library, RTLD_DI_LINKMAP, &map);
    return map;
}

const struct link_map *library_around(const void *address) {
    struct link_map *map;
    Dl_info info;
    return address && dladdr1(address, &info, (void **)&map, RTLD_DL_LINKMAP) ? map : NULL;
}
