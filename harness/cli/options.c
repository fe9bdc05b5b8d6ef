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

static int by_count(const void *a, const void *b) {
    return (int)(*(const int64_t *)a - *(const int64_t *)b);
}

static int64_t *parse_columns(const char *list) {
    enum { MOST_COLUMNS = 16384 };
    g_auto(GStrv) texts = g_strsplit(*list ? list : ",", ",", 0);
    GArray *counts = g_array_new(true, false, sizeof(int64_t));
    for (char **text = texts; *text; text++) {
        const int64_t count = parse_integer("--columns", g_strstrip(*text), 1, MOST_COLUMNS, 0);
        if (!g_array_binary_search(counts, &count, by_count, NULL))
            g_array_sort(g_array_append_val(counts, count), by_count);
    }
    return (int64_t *)(void *)g_array_free(counts, false);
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

// The options as typed. Those that stay text go straight to their place.
typedef struct {
    Options options;
    char *style, *seed, *cpu, *threads, *row, *rows, *columns, *offset, *seconds, *threshold;
} Typed;

#define INTO(field) .offset = offsetof(Typed, field)

static const Option all_options[] = {
    {"threshold", "PERCENT", "The slowdown that fails (default: 2)", COMPARE_OPTIONS,
     INTO(threshold)},
    {"size", "LIST", "Working sets: l1, l2, l3, dram, or bytes like 48K",
     TIMING_OPTIONS | COMPARE_OPTIONS, INTO(options.sizes), .choices = "l1 l2 l3 dram",
     .repeats = COMMA_LIST},
    {"dir", "DIR", "Where results go (default: new, under results/)", DIR_OPTION,
     INTO(options.dir)},
    {"output", "STYLE", "Print as table, md, csv or json", 0, INTO(style),
     .choices = "table md csv json", .letter = 'o'},
    {"full", NULL, "Every table, tensor or weight, not a summary", FULL_OPTION, INTO(options.full)},
    {"kernel", "SPEC", "Add FORMAT/OP=FILE:SYMBOL from C, C++ or a .so", KERNEL_OPTIONS,
     INTO(options.kernels), .repeats = REPEATABLE},
    {"ggml", "LIB", "Add a build of ggml: its folder or library", KERNEL_OPTIONS | GGML_OPTION,
     INTO(options.ggml)},
    {"without", "ISA", "Act as if the CPU lacked this ISA", KERNEL_OPTIONS | COMPARE_OPTIONS,
     INTO(options.without), .repeats = REPEATABLE},
    {"model", "FILE", "Take weights and shapes from a GGUF model", MODEL_OPTION,
     INTO(options.model)},
    {"baseline", "VARIANT", "What speedups are against", TIMING_OPTIONS, INTO(options.baseline)},
    {"seed", "N", "Seed of the data and the order (default: 1)", SEED_OPTION, INTO(seed)},
    {"cpu", "N", "The CPU to pin to", CPU_OPTION, INTO(cpu)},
    {"threads", "N", "Threads of a gemv or matmul (default: 1)", TIMING_OPTIONS | EFFORT_OPTIONS,
     INTO(threads)},
    {"events", "LIST", "More libpfm4 events to count", TIMING_OPTIONS, INTO(options.events),
     .repeats = COMMA_LIST},
    {"row", "N", "Weights in a row (default: 4096)", TIMING_OPTIONS | COMPARE_OPTIONS, INTO(row)},
    {"rows", "N", "Time this many rows, instead of a --size", TIMING_OPTIONS | COMPARE_OPTIONS,
     INTO(rows)},
    {"columns", "LIST", "Batch sizes of a matmul (default: 1,8,512)",
     TIMING_OPTIONS | COMPARE_OPTIONS, INTO(columns), .repeats = COMMA_LIST},
    {"offset", "N", "Start buffers N bytes into a cache line", TIMING_OPTIONS | COMPARE_OPTIONS,
     INTO(offset)},
    {"seconds", "S", "Time for each group of kernels", TIMING_OPTIONS | EFFORT_OPTIONS,
     INTO(seconds)},
};

const Option *next_option(const Command *command, const Option *previous) {
    for (const Option *option = previous ? previous + 1 : all_options;
         option < all_options + G_N_ELEMENTS(all_options); option++)
        if (!option->sets || option->sets & command->options)
            return option;
    return NULL;
}

static void add_entry(GOptionContext *context, const char *name, char letter, GOptionArg kind,
                      void *target) {
    g_option_context_add_main_entries(
        context, (GOptionEntry[]){{name, letter, .arg = kind, .arg_data = target}, {0}}, NULL);
}

// Frees `values`.
static char *only_value(const Option *option, char **values) {
    g_auto(GStrv) given = values;
    if (option->repeats == COMMA_LIST)
        return g_strjoinv(",", given);
    for (char **value = given + 1; *value; value++)
        if (strcmp(*value, *given) != 0)
            fail("--%s is given twice, as '%s' and as '%s': give one", option->name, *given,
                 *value);
    return g_strdup(*given);
}

// As file names, values are passed on as the bytes that they are, whatever the locale.
static Typed read_words(const Command *command, char **argv) {
    Typed typed = {0};
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, false);
    add_entry(context, "help", 'h', G_OPTION_ARG_NONE, &typed.options.wants_help);
    add_entry(context, G_OPTION_REMAINING, 0, G_OPTION_ARG_FILENAME_ARRAY,
              &typed.options.arguments);
    char **values[G_N_ELEMENTS(all_options)] = {0};
    for (const Option *option = NULL; (option = next_option(command, option));)
        if (option->value)
            add_entry(context, option->name, option->letter, G_OPTION_ARG_FILENAME_ARRAY,
                      &values[option - all_options]);
        else
            add_entry(context, option->name, option->letter, G_OPTION_ARG_NONE,
                      (char *)&typed + option->offset);
    g_auto(GStrv) copy = g_strdupv(argv);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse_strv(context, &copy, &error))
        fail("%s. See 'packbench %s --help'", error->message, command->name);
    for (size_t i = 0; i < G_N_ELEMENTS(all_options); i++) {
        void *place = (char *)&typed + all_options[i].offset;
        if (all_options[i].repeats == REPEATABLE)
            *(char ***)place = values[i];
        else if (values[i])
            *(char **)place = only_value(&all_options[i], values[i]);
    }
    return typed;
}

Options options_parse(const Command *command, char **argv) {
    const Typed typed = read_words(command, argv);
    g_autofree char *style = typed.style, *seed = typed.seed, *cpu = typed.cpu,
                    *threads = typed.threads, *row = typed.row, *rows = typed.rows,
                    *columns = typed.columns, *offset = typed.offset, *seconds = typed.seconds,
                    *threshold = typed.threshold;
    Options o = typed.options;
    if (o.wants_help)
        return o;
    if (!o.arguments)
        o.arguments = g_new0(char *, 1);
    if (*o.arguments && !command->arguments)
        fail("unexpected argument '%s'. See 'packbench %s --help'", *o.arguments, command->name);
    o.style = parse_style(style);
    o.seed = (uint64_t)parse_integer("--seed", seed, 0, INT64_MAX, 1);
    o.cpu = (int)parse_integer("--cpu", cpu, 0, INT32_MAX, -1);
    o.threads = (int)parse_integer("--threads", threads, 1, CPU_SETSIZE, 1);
    o.row_weights = parse_integer("--row", row, 1, MAX_ROW_WEIGHTS, DEFAULT_ROW_WEIGHTS);
    o.rows = parse_integer("--rows", rows, 1, 1 << 24, 0);
    o.columns = columns ? parse_columns(columns) : NULL;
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
    g_free(options->columns);
}
