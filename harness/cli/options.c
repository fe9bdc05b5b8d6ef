#include "cli/command.h"

#include "measure/group.h"
#include "platform/fail.h"
#include "verify/verify.h"

#include <sched.h>

static int64_t parse_integer(const char *option, const char *text, int64_t low, int64_t high,
                             int64_t otherwise) {
    gint64 value = otherwise;
    if (text && !g_ascii_string_to_signed(text, 10, low, high, &value, NULL))
        fail("%s %s: expected a whole number from %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT,
             option, text, low, high);
    return value;
}

static double parse_seconds(const char *text) {
    char *end;
    const double seconds = text ? g_ascii_strtod(text, &end) : 0;
    if (text && (*end || !(seconds >= 0.01 && seconds <= 60)))
        fail("--seconds %s: expected a number from 0.01 to 60", text);
    return seconds;
}

static double parse_threshold(const char *text) {
    char *end;
    const double percent = text ? g_ascii_strtod(text, &end) : 2;
    if (text && ((*end && strcmp(end, "%") != 0) || !(percent >= 0.1 && percent <= 1000)))
        fail("--threshold %s: expected a percentage from 0.1 to 1000, such as 5 or 5%%", text);
    return percent / 100;
}

static Style parse_style(const char *text) {
    const char *const names[] = {
        [AS_TEXT] = "table", [AS_MARKDOWN] = "md", [AS_CSV] = "csv", [AS_JSON] = "json"};
    for (Style style = 0; style < G_N_ELEMENTS(names); style++)
        if (!text || strcmp(text, names[style]) == 0)
            return style;
    fail("-o %s: expected table, md, csv or json", text);
}

// As file names, values are passed on as the bytes that they are, whatever the locale.
#define ONE(name, target, value, help)                                                             \
    { name, 0, 0, G_OPTION_ARG_FILENAME, target, help, value }
#define MANY(name, target, value, help)                                                            \
    { name, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, target, help, value }

Options options_parse(const Command *command, char **argv) {
    Options o = {0};
    g_autofree char *style = NULL, *seed = NULL, *cpu = NULL, *threads = NULL, *row = NULL,
                    *rows = NULL, *offset = NULL, *seconds = NULL, *threshold = NULL;
    const struct {
        OptionSet set;
        GOptionEntry entry;
    } all[] = {
        {COMPARE_OPTIONS,
         ONE("threshold", &threshold, "PERCENT", "The slowdown that fails (default: 2)")},
        {TIMING_OPTIONS | COMPARE_OPTIONS,
         ONE("size", &o.sizes, "LIST", "Working sets: l1, l2, l3, dram, or bytes like 48K")},
        {DIR_OPTION, ONE("dir", &o.dir, "DIR", "Where results go (default: new, under results/)")},
        {0,
         {"output", 'o', 0, G_OPTION_ARG_FILENAME, &style, "Print as table, md, csv or json",
          "STYLE"}},
        {KERNEL_OPTIONS,
         MANY("kernel", &o.kernels, "SPEC", "Add FORMAT/OP=FILE:SYMBOL from a .c or .so file")},
        {KERNEL_OPTIONS, ONE("ggml", &o.ggml, "LIB", "Add a libggml-cpu*.so, or its build folder")},
        {KERNEL_OPTIONS | COMPARE_OPTIONS,
         MANY("without", &o.without, "ISA", "Act as if the CPU lacked this ISA")},
        {MODEL_OPTION, ONE("model", &o.model, "FILE", "Take weights and shapes from a GGUF model")},
        {TIMING_OPTIONS, ONE("baseline", &o.baseline, "VARIANT", "What speedups are against")},
        {SEED_OPTION, ONE("seed", &seed, "N", "Seed of the data and the order (default: 1)")},
        {CPU_OPTION, ONE("cpu", &cpu, "N", "The CPU to pin to")},
        {TIMING_OPTIONS | EFFORT_OPTIONS,
         ONE("threads", &threads, "N", "Threads of a gemv (default: 1)")},
        {TIMING_OPTIONS, ONE("events", &o.events, "LIST", "More libpfm4 events to count")},
        {TIMING_OPTIONS | COMPARE_OPTIONS,
         ONE("row", &row, "N", "Weights in a row (default: 4096)")},
        {TIMING_OPTIONS | COMPARE_OPTIONS,
         ONE("rows", &rows, "N", "Time this many rows, instead of a --size")},
        {TIMING_OPTIONS | COMPARE_OPTIONS,
         ONE("offset", &offset, "N", "Start buffers N bytes into a cache line")},
        {TIMING_OPTIONS | EFFORT_OPTIONS,
         ONE("seconds", &seconds, "S", "Time for each group of kernels")},
        {0, MANY(G_OPTION_REMAINING, &o.arguments, NULL, NULL)},
    };
    g_autofree char *program = g_strconcat("packbench ", command->name, NULL);
    g_set_prgname(program);
    g_autoptr(GOptionContext) context = g_option_context_new(command->arguments);
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(context, command->examples);
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
        if (!all[i].set || all[i].set & command->options)
            g_option_context_add_main_entries(context, (GOptionEntry[]){all[i].entry, {0}}, NULL);
    g_auto(GStrv) copy = g_strdupv(argv);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse_strv(context, &copy, &error))
        fail("%s. See '%s --help'", error->message, program);

    if (!o.arguments)
        o.arguments = g_new0(char *, 1);
    if (*o.arguments && !command->arguments)
        fail("unexpected argument '%s'. See '%s --help'", *o.arguments, program);
    o.style = parse_style(style);
    o.seed = (uint64_t)parse_integer("--seed", seed, 0, INT64_MAX, 1);
    o.cpu = (int)parse_integer("--cpu", cpu, 0, INT32_MAX, -1);
    o.threads = (int)parse_integer("--threads", threads, 1, CPU_SETSIZE, 1);
    o.row_weights = parse_integer("--row", row, 1, MAX_ROW_WEIGHTS, DEFAULT_ROW_WEIGHTS);
    o.rows = parse_integer("--rows", rows, 1, 1 << 24, 0);
    o.offset = (int)parse_integer("--offset", offset, 0, 60, 0);
    o.seconds = parse_seconds(seconds);
    o.threshold = parse_threshold(threshold);
    if (o.offset % 4)
        fail("--offset %s: floats need a multiple of 4", offset);
    if (o.rows && o.sizes)
        fail("--rows and --size both set the working set: give one");
    return o;
}

void options_clear(Options *options) {
    char **lists[] = {options->arguments, options->kernels, options->without};
    char *texts[] = {options->ggml,  options->model,    options->dir,
                     options->sizes, options->baseline, options->events};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_strfreev(lists[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
}
