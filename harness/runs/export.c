#include "runs/export.h"

#include "runs/read_samples.h"
#include "runs/statistics.h"

#include <math.h>

// One process's figures, or a statistic of them all.
enum { NS, WEIGHTS_PER_SECOND, BYTES_PER_SECOND, FIGURES };
typedef struct {
    double figures[FIGURES];
    int64_t iterations;
} Repetition;

static double mean(double *values, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum / (double)count;
}

static double standard_deviation(double *values, size_t count) {
    const double centre = mean(values, count);
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - centre) * (values[i] - centre);
    return sqrt(squares / (double)(count - 1));
}

static double coefficient_of_variation(double *values, size_t count) {
    return standard_deviation(values, count) / mean(values, count);
}

static const struct {
    const char *name, *unit;
    double (*of)(double *values, size_t count);
} aggregates[] = {
    {"mean", "time", mean},
    {"median", "time", median},
    {"stddev", "time", standard_deviation},
    {"cv", "percentage", coefficient_of_variation},
};

// Rounds within a process share its addresses, so only processes are independent repetitions.
static GArray *take_repetitions(const GArray *samples, guint *next, const Row *row) {
    GArray *repetitions = g_array_new(false, false, sizeof(Repetition));
    g_autoptr(GArray) times = g_array_new(false, false, sizeof(double));
    const StoredSample *first = &g_array_index(samples, StoredSample, *next),
                       *end = first + row->rounds;
    double passes = 0;
    for (const StoredSample *sample = first; sample < end; sample++) {
        const double own_passes = (double)sample->weights / row_products(row),
                     time = sample->ns / own_passes;
        passes += own_passes;
        g_array_append_val(times, time);
        if (sample + 1 < end && sample[1].process == sample->process)
            continue;
        const double ns = median(&g_array_index(times, double, 0), times->len);
        const Repetition repetition = {
            {ns, 1e9 * row_products(row) / ns, 1e9 * (double)row->bytes / ns},
            MAX(1, llround(passes))};
        g_array_append_val(repetitions, repetition);
        g_array_set_size(times, 0);
        passes = 0;
    }
    *next += (guint)row->rounds;
    return repetitions;
}

// Only wall time is measured, but compare.py passes over an entry that has no cpu_time.
static void add_entry(json_t *entries, json_t *entry, json_t *shared,
                      const Repetition *repetition) {
    const double *figures = repetition->figures;
    json_object_update(entry, shared);
    json_object_update_new(entry, json_pack("{s:I, s:f, s:f, s:s, s:f, s:f}", "iterations",
                                            (json_int_t)repetition->iterations, "real_time",
                                            figures[NS], "cpu_time", figures[NS], "time_unit", "ns",
                                            "bytes_per_second", figures[BYTES_PER_SECOND],
                                            "items_per_second", figures[WEIGHTS_PER_SECOND]));
    json_array_append_new(entries, entry);
}

static void add_benchmark(json_t *entries, const Row *row, int index, const GArray *repetitions) {
    const guint count = repetitions->len;
    // This is how Google Benchmark writes an argument that has a name.
    g_autofree char *batch = g_strdup_printf("/columns:%" G_GINT64_FORMAT, row->columns);
    g_autofree char *name =
        g_strconcat(row->kernel, "/", row->size, row_is_batch(row) ? batch : NULL, NULL);
    json_auto_t *shared =
        json_pack("{s:i, s:i, s:s, s:i, s:I, s:s*}", "family_index", index,
                  "per_family_instance_index", 0, "run_name", name, "repetitions", (int)count,
                  "threads", (json_int_t)row->threads, "label", row->caveat);
    for (guint i = 0; i < count; i++)
        add_entry(entries,
                  json_pack("{s:s, s:s, s:i}", "name", name, "run_type", "iteration",
                            "repetition_index", (int)i),
                  shared, &g_array_index(repetitions, Repetition, i));
    g_autofree double *values = g_new(double, count);
    for (size_t a = 0; count > 1 && a < G_N_ELEMENTS(aggregates); a++) {
        Repetition statistic = {.iterations = count};
        for (int figure = 0; figure < FIGURES; figure++) {
            for (guint i = 0; i < count; i++)
                values[i] = g_array_index(repetitions, Repetition, i).figures[figure];
            statistic.figures[figure] = aggregates[a].of(values, count);
        }
        add_entry(entries,
                  json_pack("{s:s++, s:s, s:s, s:s}", "name", name, "_", aggregates[a].name,
                            "run_type", "aggregate", "aggregate_name", aggregates[a].name,
                            "aggregate_unit", aggregates[a].unit),
                  shared, &statistic);
    }
}

// What Google Benchmark would say and a run does not record, such as the host's name, is left out.
static json_t *context_of(const Run *run) {
    json_t *caches = json_array();
    const json_t *sizes = json_object_get(run->facts, "caches");
    for (int level = 1; level <= 3 && !json_is_true(json_object_get(sizes, "assumed")); level++) {
        const char key[] = {'l', (char)('0' + level), '\0'};
        json_t *size = json_object_get(sizes, key);
        if (json_integer_value(size))
            json_array_append_new(caches, json_pack("{s:s, s:i, s:O}", "type",
                                                    level == 1 ? "Data" : "Unified", "level", level,
                                                    "size", size));
    }
    return json_pack("{s:O, s:s, s:o, s:i, s:s, s:s, s:s, s:s}", "date",
                     json_object_get(run->facts, "date"), "executable", "packbench", "caches",
                     caches, "json_schema_version", 1, "cpu", run_fact(run, "cpu", "name"),
                     "compiler", run_fact(run, "build", "compiler"), "flags",
                     run_fact(run, "build", "flags"), "commit", run_fact(run, "build", "commit"));
}

json_t *export_google_benchmark(const Run *run, const GArray *samples) {
    json_t *entries = json_array();
    for (guint i = 0, next = 0; i < run->rows->len; i++) {
        const Row *row = &g_array_index(run->rows, Row, i);
        g_autoptr(GArray) repetitions = take_repetitions(samples, &next, row);
        add_benchmark(entries, row, (int)i, repetitions);
    }
    return json_pack("{s:o, s:o}", "context", context_of(run), "benchmarks", entries);
}
