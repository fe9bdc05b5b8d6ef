#include "runs/summarize.h"

#include "runs/columns.h"
#include "runs/statistics.h"
#include "sources/catalog.h"

#include <math.h>
#include <stdlib.h>

G_STATIC_ASSERT(MAX_EVENTS - FIRST_EXTRA_EVENT == MAX_EXTRA_EVENTS);

typedef struct {
    double rates[PROBE_COUNT]; // billions a second, of weights or of clock cycles
    guint entrants[PROBE_COUNT];
    Probe ceiling;
} Limits;

static Limits limits_of(const Group *group) {
    Limits limits = {0};
    for (Probe probe = 0; probe < PROBE_COUNT; probe++)
        limits.rates[probe] = NAN;
    for (guint i = 0; i < group->entrants->len; i++) {
        const Entrant *entrant = group_entrant(group, i);
        if (entrant->kernel)
            continue;
        const int64_t work = entrant->probe == CLOCK ? CLOCK_CYCLES : call_products(group);
        limits.rates[entrant->probe] = (double)work / median_ns_per_call(group, i);
        limits.entrants[entrant->probe] = i;
    }
    // Either way to fill the output will do, but a product must both read and multiply.
    if (!isnan(limits.rates[COPY]))
        limits.ceiling = COPY;
    else if (!isnan(limits.rates[MEMSET]))
        limits.ceiling = limits.rates[FILL] > limits.rates[MEMSET] ? FILL : MEMSET;
    else
        limits.ceiling = limits.rates[MULTIPLY] < limits.rates[READ] ? MULTIPLY : READ;
    return limits;
}

// Counters follow one thread, which says little about several.
static double count_per_weight(const Group *group, guint index, int event) {
    return group->threads > 1
               ? NAN
               : median_count_per_call(group, index, event) / (double)call_products(group);
}

static const char *caveat_of(const Group *group, const Kernel *kernel, const Limits *limits) {
    const Kernel *baseline = group_baseline(group);
    const char *of_source = kernel->caveat ? kernel->caveat : baseline->caveat;
    g_autoptr(GString) text = g_string_new(of_source);
    // Reports name the CPU, so a GPU's rows have to say where they ran.
    if (group->gpu)
        g_string_append_printf(
            text, " CUDA kernels ran on %s, where an empty launch takes %.1f microseconds.",
            group->gpu->name, median_ns_per_call(group, limits->entrants[LAUNCH]) / 1000);
    if (baseline->is_scalar_peer)
        g_string_append_printf(text, " %s (scalar) is a scalar loop, with no hand-written SIMD.",
                               baseline->variant);
    if (group->caveat)
        g_string_append_printf(text, " %s", group->caveat);
    return text->len ? g_intern_string(g_strchug(text->str)) : NULL;
}

static Row row_of(const Group *group, guint index, const Limits *limits, const Counters *counters) {
    const Kernel *kernel = group_entrant(group, index)->kernel;
    const double rate = (double)call_products(group) / median_ns_per_call(group, index);
    const double products = (double)(group->weights * group->columns);
    const Estimate speedup = paired_speedup(group, index, 0);
    const bool bounded = !isnan(limits->rates[limits->ceiling]);
    Row row = {
        .kernel = g_intern_string(kernel->name),
        .format = g_intern_string(kernel->format->name),
        .op = g_intern_string(pb_op_name(kernel->op)),
        .variant = g_intern_string(kernel->variant),
        .isa = g_intern_string(kernel->isa),
        .size = g_intern_string(group->size.label),
        .family = ranked_family(kernel),
        .baseline = g_intern_string(group_baseline(group)->name),
        .ceiling = bounded ? g_intern_string(probe_name(limits->ceiling)) : NULL,
        .caveat = caveat_of(group, kernel, limits),
        .loop = kernel->is_scalar_peer ? g_intern_string(SCALAR_LOOP) : NULL,
        .values = group_entrant(group, index)->learns ? g_intern_string("fresh") : NULL,
        .bytes = (int64_t)group->bytes,
        .weights = group->weights,
        .threads = group->threads,
        .row_weights = op_multiplies(kernel->op) ? group->n : 0,
        .columns = group->columns,
        .rounds = group->samples->len / group->entrants->len,
        .ns_per_call = products / rate,
        .gweights_per_s = rate,
        .gb_per_s = rate * (double)group->bytes / products,
        .speedup = speedup.value,
        .speedup_lo = speedup.low,
        .speedup_hi = speedup.high,
        .cycles_per_weight = count_per_weight(group, index, CYCLES),
        .instructions_per_weight = count_per_weight(group, index, INSTRUCTIONS),
        .estimated_cycles_per_weight = limits->rates[CLOCK] * group->threads / rate,
        .ceiling_gweights_per_s = limits->rates[limits->ceiling],
        .ceiling_share =
            bounded ? paired_speedup(group, index, limits->entrants[limits->ceiling]).value : NAN,
        .read_gweights_per_s = limits->rates[READ],
        .fill_gweights_per_s = limits->rates[FILL],
        .memset_gweights_per_s = limits->rates[MEMSET],
        .multiply_gweights_per_s = limits->rates[MULTIPLY],
        .repack_ns_per_weight = group_entrant(group, index)->repack_ns_per_weight,
    };
    for (int event = FIRST_EXTRA_EVENT; event < counters->count; event++)
        row.events_per_weight[event - FIRST_EXTRA_EVENT] = count_per_weight(group, index, event);
    return row;
}

void rank_kernels(const Group *group, guint count, int64_t *ranks) {
    g_autofree guint *order = g_new(guint, count);
    for (guint next = 0, place; next < count; order[place] = next++)
        for (place = next; place > 0 && paired_speedup(group, next, order[place - 1]).value > 1;
             place--)
            order[place] = order[place - 1];
    for (guint place = 0, leader = 0; place < count; place++) {
        for (guint ahead = leader; ahead < place; ahead++) {
            const Estimate lead = paired_speedup(group, order[ahead], order[place]);
            if (lead.low > 1 || lead.high < 1)
                leader = ahead = place;
        }
        ranks[order[place]] = leader + 1;
    }
}

static int best_first(const void *a, const void *b) {
    const Row *left = a, *right = b;
    return left->rank != right->rank ? ORDER(left->rank, right->rank)
                                     : ORDER(right->speedup, left->speedup);
}

static void add_rows(Run *run, const Group *group, const Counters *counters) {
    const Limits limits = limits_of(group);
    guint count = 0;
    while (group_entrant(group, count)->kernel)
        count++;
    g_autofree int64_t *ranks = g_new0(int64_t, count);
    rank_kernels(group, count, ranks);
    for (guint i = 0; i < count; i++) {
        Row row = row_of(group, i, &limits, counters);
        row.rank = ranks[i];
        g_array_append_val(run->rows, row);
    }
    qsort(&g_array_index(run->rows, Row, run->rows->len - count), count, sizeof(Row), best_first);
}

Run *summarize(const GPtrArray *groups, const Counters *counters, json_t *facts) {
    Run *run = g_new(Run, 1);
    *run = (Run){facts, g_array_new(false, false, sizeof(Row)), NULL};
    for (guint g = 0; g < groups->len; g++)
        add_rows(run, groups->pdata[g], counters);
    return run;
}

static void add_sample(Table *table, const Group *group, const Sample *sample, int events) {
    const Entrant *entrant = group_entrant(group, (guint)sample->entrant);
    const Kernel *baseline = group_baseline(group);
    if (entrant->kernel)
        table_text(table, entrant->kernel->name);
    else
        table_printf(table, "%s/%s/(%s)", baseline->format->name, pb_op_name(baseline->op),
                     probe_name(entrant->probe));
    table_text(table, group->size.label);
    const int64_t work =
        !entrant->kernel && entrant->probe == CLOCK ? CLOCK_CYCLES : call_products(group);
    const int64_t integers[] = {sample->process,      sample->round,       sample->position,
                                sample->calls * work, (int64_t)sample->ns, group->columns};
    for (size_t i = 0; i < G_N_ELEMENTS(integers); i++)
        table_integer(table, integers[i]);
    for (int event = 0; event < events; event++) {
        if (group->threads > 1 || isnan(sample->counts[event]))
            table_text(table, NULL);
        else
            table_integer(table, llround(sample->counts[event]));
    }
}

Table *samples_table(const GPtrArray *groups, const Counters *counters) {
    Table *table = table_new(SAMPLES_HEADER);
    for (int event = 0; event < counters->count; event++)
        table_add_column(table, counters->names[event]);
    for (guint g = 0; g < groups->len; g++) {
        const Group *group = groups->pdata[g];
        for (guint i = 0; i < group->samples->len; i++)
            add_sample(table, group, &g_array_index(group->samples, Sample, i), counters->count);
    }
    return table;
}
