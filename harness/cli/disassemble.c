#include "cli/session.h"
#include "disassembly/hot_loops.h"
#include "disassembly/sass.h"
#include "platform/fail.h"

// One that cannot be run is listed all the same.
static void try_tracing(const Session *session, const Kernel *kernel, Trace *trace) {
    g_autofree char *obstacle = catalog_obstacle(session->catalog, kernel);
    g_autoptr(GError) error = NULL;
    if (obstacle || !trace_kernel(kernel, &session->conditions, trace, &error))
        fprintf(stderr, "Did not run %s: %s\n", kernel->name, obstacle ? obstacle : error->message);
}

static Listing *list_kernel(const Session *session, const Kernel *kernel, Trace *trace) {
    g_autoptr(GError) error = NULL;
    if (!kernel->device)
        try_tracing(session, kernel, trace);
    Listing *listing = kernel->device ? sass_listing(kernel, session->catalog->gpu, &error)
                                      : listing_new(kernel, trace->runs ? trace : NULL, &error);
    if (!listing)
        fail("cannot disassemble %s: %s", kernel->name, error->message);
    return listing;
}

static void add_instructions(Table *table, const Listing *listing) {
    for (guint i = 0; i < listing->instructions->len; i++) {
        const Instruction *instruction = listing_at(listing, i);
        table_text(table, listing->kernel->name);
        table_integer(
            table, (int64_t)(instruction->address - (uintptr_t)listing->kernel->function.address));
        table_text(table, instruction->text);
        table_integer(table, listing_is_hot(listing, i));
        if (listing->trace)
            table_number(table, listing_runs(listing, i) / (double)listing->trace->weights);
        else
            table_text(table, NULL);
    }
}

// A pattern such as tq1_0 selects CUDA kernels too, and should not need their tools.
static void drop_unlistable(GPtrArray *kernels) {
    g_autofree char *tool = g_find_program_in_path("cuobjdump");
    bool any_on_cpu = false;
    for (guint i = 0; i < kernels->len; i++)
        any_on_cpu |= !((const Kernel *)kernels->pdata[i])->device;
    const guint selected = kernels->len;
    for (guint i = selected; !tool && any_on_cpu && i-- > 0;)
        if (((const Kernel *)kernels->pdata[i])->device)
            g_ptr_array_remove_index(kernels, i);
    if (kernels->len < selected)
        fputs("Skipped the CUDA kernels: cuobjdump is not on PATH\n", stderr);
}

static int disassemble_command(const Options *options) {
    if (!*options->arguments && !options->kernels)
        fail("name a kernel to disassemble. 'packbench list' shows their names");
    g_autoptr(Session) session = session_new(options);
    g_autoptr(GPtrArray) kernels = session_match(session, options->arguments, true);
    drop_unlistable(kernels);
    g_autoptr(Table) whole = table_new("kernel,offset,instruction,hot,runs_per_weight");
    const bool for_people = options->style == AS_TEXT || options->style == AS_MARKDOWN;
    const bool paired = for_people && kernels->len == 2;
    for (guint i = 0; i < kernels->len; i += paired ? 2 : 1) {
        g_auto(Trace) trace = {0}, other_trace = {0};
        g_autoptr(Listing) listing = list_kernel(session, kernels->pdata[i], &trace);
        g_autoptr(Listing) other =
            paired ? list_kernel(session, kernels->pdata[i + 1], &other_trace) : NULL;
        if (for_people) {
            fputs(i ? "\n" : "", stdout);
            print_hot_loops(listing, other, options->style, stdout);
        } else {
            add_instructions(whole, listing);
        }
    }
    if (!for_people)
        table_print(whole, options->style, stdout);
    return 0;
}

COMMAND(.order = 9, .name = "disassemble", .arguments = "PATTERN...",
        .summary = "Show a kernel's hot loop, and count its instructions",
        .examples = "Two kernels are shown side by side. '16x' marks an instruction that runs 16\n"
                    "times in a pass. csv and json list every instruction, hot or not.\n\n"
                    "Examples:\n"
                    "  packbench disassemble q4_0/dot/avx2_bias q4_cast/dot/avx2_cast\n"
                    "  packbench disassemble tq1_0/dot/ggml --ggml ../llama.cpp/build\n"
                    "  packbench disassemble tq1_0/dot/avx512_lut -o csv",
        .options = KERNEL_OPTIONS, .run = disassemble_command);
