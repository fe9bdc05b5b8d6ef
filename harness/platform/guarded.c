#include "platform/guarded.h"

#include "platform/process.h"

#include <sys/mman.h>
#include <unistd.h>

static uint8_t *map_between_guards(int file, size_t bytes, int protection) {
    uint8_t *reserved = mmap(NULL, bytes + 2 * (size_t)GUARD_BYTES, PROT_NONE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (reserved == MAP_FAILED || mmap(reserved + GUARD_BYTES, bytes, protection,
                                       MAP_SHARED | MAP_FIXED, file, 0) == MAP_FAILED)
        system_failure("map a guarded buffer");
    return reserved + GUARD_BYTES;
}

Guarded guarded_new(size_t bytes) {
    const int file = memfd_create("guarded", MFD_CLOEXEC);
    if (file < 0 || ftruncate(file, (off_t)bytes) != 0)
        system_failure("create a guarded buffer");
    const Guarded guarded = {.writable = map_between_guards(file, bytes, PROT_READ | PROT_WRITE),
                             .read_only = map_between_guards(file, bytes, PROT_READ),
                             .bytes = bytes};
    close(file);
    return guarded;
}

uint8_t *guarded_private(size_t bytes) {
    const size_t guard = 64 << 10;
    uint8_t *reserved =
        mmap(NULL, bytes + 2 * guard, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (reserved == MAP_FAILED || mprotect(reserved + guard, bytes, PROT_READ | PROT_WRITE) != 0)
        system_failure("map a guarded buffer");
    return reserved + guard;
}
