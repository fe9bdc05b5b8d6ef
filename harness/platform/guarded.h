// Memory with nothing mapped on either side, seen twice: once writable, once read-only.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { GUARD_BYTES = 16 << 20 };

typedef struct {
    uint8_t *writable;
    const uint8_t *read_only;
    size_t bytes;
} Guarded;

Guarded guarded_new(size_t bytes); // a multiple of the page size; lasts as long as the process

// The same with one view and narrow guards, which a child process does not share.
uint8_t *guarded_private(size_t bytes);
