// A file that is mapped into memory.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>

typedef struct {
    uint8_t *start;
    size_t bytes;
} Mapping;

// Gives back the pages around a range that has been read. They stay readable. A page fault also
// maps its neighbours, up to a huge page of them.
static inline void mapping_release(Mapping mapping, const uint8_t *start, size_t bytes) {
    if (!mapping.start)
        return;
    const size_t huge_page = 2 << 20, offset = (size_t)(start - mapping.start);
    const size_t from = offset - offset % huge_page, to = offset + bytes + huge_page;
    madvise(mapping.start + from, (to < mapping.bytes ? to : mapping.bytes) - from, MADV_DONTNEED);
}
