#include "disassembly/listing.h"

enum { MOST_FUNCTIONS = 32 };

static bool find_address(const Listing *listing, uintptr_t address, guint *index) {
    for (*index = 0; *index < listing->instructions->len; ++*index)
        if (listing_at(listing, *index)->address == address)
            return true;
    return false;
}

static bool add_unless_listed(Listing *listing, uintptr_t address, int *functions, GError **error) {
    guint index;
    if (find_address(listing, address, &index) || ++*functions > MOST_FUNCTIONS)
        return true;
    return objdump_function(address, listing->instructions, error);
}

static int by_value(const void *a, const void *b) {
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

static int by_address(const void *a, const void *b) {
    return by_value((void *)((const Instruction *)a)->address,
                    (void *)((const Instruction *)b)->address);
}

// The kernel, what it calls directly, and wherever else the trace saw it go.
static bool read_code(Listing *listing, GError **error) {
    int functions = 0;
    if (!add_unless_listed(listing, (uintptr_t)listing->kernel->function.address, &functions,
                           error))
        return false;
    for (guint i = 0; i < listing->instructions->len; i++)
        if (listing_at(listing, i)->target && !listing_at(listing, i)->leaves_file)
            add_unless_listed(listing, listing_at(listing, i)->target, &functions, NULL);
    g_autoptr(GList) visited =
        listing->trace ? g_list_sort(g_hash_table_get_keys(listing->trace->runs), by_value) : NULL;
    functions = 0;
    for (const GList *address = visited; address; address = address->next)
        add_unless_listed(listing, (uintptr_t)address->data, &functions, NULL);

    GArray *all = listing->instructions;
    g_array_sort(all, by_address);
    for (guint i = all->len - 1; i > 0; i--)
        if (listing_at(listing, i)->address == listing_at(listing, i - 1)->address)
            g_array_remove_index(all, i);
    return true;
}

static int count_between(const Listing *listing, guint begin, guint end, const char *pattern) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    int count = 0;
    for (guint i = begin; i < end; i++)
        count += g_regex_match(regex, listing_at(listing, i)->text, 0, NULL);
    return count;
}

int listing_count(const Listing *listing, const char *pattern) {
    return count_between(listing, 0, listing->instructions->len, pattern);
}

// Of the innermost loops, the one with the most vector instructions, or else the longest.
static void guess_loop(Listing *listing) {
    const char *const vector = "%[xyz]mm|\\bv[0-9]+\\.", *const no_loop =
                                                             "^(jmp|call|bl?|ret)( |$)";
    listing->loop_end = listing->instructions->len;
    int64_t best = 0;
    for (guint last = 0, free_from = 0, first; last < listing->instructions->len; last++) {
        const Instruction *branch = listing_at(listing, last);
        if (!branch->target || branch->target > branch->address ||
            !find_address(listing, branch->target, &first) || first < free_from ||
            count_between(listing, last, last + 1, no_loop) ||
            count_between(listing, first, last, "^ret"))
            continue;
        free_from = last + 1;
        const int64_t score =
            ((int64_t)count_between(listing, first, last, vector) << 32) + last + 1 - first;
        if (score > best) {
            best = score;
            listing->loop_begin = first;
            listing->loop_end = last + 1;
        }
    }
}

Listing *listing_new(const Kernel *kernel, const Trace *trace, GError **error) {
    g_autoptr(Listing) listing = g_new(Listing, 1);
    *listing = (Listing){kernel, g_array_new(false, false, sizeof(Instruction)), trace, 0, 0, 0};
    if (!read_code(listing, error))
        return NULL;
    if (!trace)
        guess_loop(listing);
    return g_steal_pointer(&listing);
}

void listing_free(Listing *listing) {
    g_array_unref(listing->instructions);
    g_free(listing);
}

int listing_runs(const Listing *listing, guint index) {
    void *address = (void *)listing_at(listing, index)->address;
    return listing->trace ? GPOINTER_TO_INT(g_hash_table_lookup(listing->trace->runs, address)) : 0;
}

int listing_count_runs(const Listing *listing, const char *pattern) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    int runs = 0;
    for (guint i = 0; i < listing->instructions->len; i++)
        runs +=
            g_regex_match(regex, listing_at(listing, i)->text, 0, NULL) * listing_runs(listing, i);
    return runs;
}

bool listing_is_hot(const Listing *listing, guint index) {
    return listing_runs(listing, index) ||
           (index >= listing->loop_begin && index < listing->loop_end);
}
