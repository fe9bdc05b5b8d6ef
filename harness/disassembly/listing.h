// A kernel's machine code, and which part of it is the hot loop.
#pragma once

#include "disassembly/objdump.h"
#include "disassembly/trace.h"

typedef struct {
    const Kernel *kernel;
    GArray *instructions;       // of the kernel and what it calls, by address
    const Trace *trace;         // NULL if it was not run
    guint loop_begin, loop_end; // without a trace, the likeliest loop
    int architecture;           // of a CUDA kernel, such as 90; its addresses count from 0
} Listing;

// `trace` may be NULL, and must outlive the listing. Returns NULL if objdump fails.
Listing *listing_new(const Kernel *kernel, const Trace *trace, GError **error);
void listing_free(Listing *listing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Listing, listing_free)

bool listing_is_hot(const Listing *listing, guint index);
int listing_runs(const Listing *listing, guint index); // over the trace's weights; 0 without one

// How many of its instructions match a regular expression.
int listing_count(const Listing *listing, const char *pattern);
int listing_count_runs(const Listing *listing, const char *pattern); // how often those ran

static inline const Instruction *listing_at(const Listing *listing, guint index) {
    return &g_array_index(listing->instructions, Instruction, index);
}
