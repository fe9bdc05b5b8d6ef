#include "gate/gate.h"

#include "gate/evidence.h"
#include "inputs/generate.h"
#include "measure/measure.h"
#include "measure/values.h"

#include <math.h>

// Retiming ends after so many passes or, for a suspect that does not look slower, once it has cost
// as much as the first pass or so many duels, whichever is more.
enum { FEWEST_RETIMINGS = 2, MOST_RETIMINGS = 24, LEAST_RETIMING_BUDGET = 120, LONGEST_PASS = 16 };
static const double default_seconds = 0.06;
// Of any false accusation in one comparison, however many kernels it has.
static const double false_alarm_risk = 0.01;

enum { OLD, NEW };

// One kernel's two builds at one size.
typedef struct {
    KernelPair pair;
    Kernel timed[2];
    Size size;
    GArray *changes;      // one for each process
    GArray *times_before; // one for each pass
    Fate fate;
} Duel;

static void duel_free(void *pointer) {
    Duel *duel = pointer;
    g_array_unref(duel->changes);
    g_array_unref(duel->times_before);
    g_free(duel);
}

static bool same_layout(const pb_format *a, const pb_format *b) {
    if (a == b)
        return true;
    if (a->block_weights != b->block_weights || a->block_bytes != b->block_bytes)
        return false;
    uint8_t blocks[2][PB_MAX_BLOCK_BYTES] = {0};
    Random random = random_new(1, 1);
    bool same = true;
    for (int trial = 0; trial < 8; trial++) {
        Random twin = random;
        generate_blocks(&random, a, blocks[0], a->block_weights);
        generate_blocks(&twin, b, blocks[1], b->block_weights);
        same &= memcmp(blocks[0], blocks[1], sizeof blocks[0]) == 0;
    }
    return same;
}

// NULL if its rows fill no tile of one of the two.
static Group *group_of(Duel *duel, const Conditions *conditions) {
    g_autoptr(GPtrArray) kernels = g_ptr_array_new();
    g_ptr_array_add(kernels, &duel->timed[OLD]);
    g_ptr_array_add(kernels, &duel->timed[NEW]);
    Group *group = group_new(kernels, &duel->size, conditions);
    if (!kernel_takes_rows(duel->pair.old, group->rows) ||
        !kernel_takes_rows(duel->pair.new, group->rows)) {
        group_free(group);
        return NULL;
    }
    group_make_duel(group);
    return group;
}

// Returns how many it added.
static int add_duels(GPtrArray *duels, const Gate *gate, const KernelPair *pair) {
    Duel duel = {*pair, {*pair->old, *pair->new}, .fate = UNSURE};
    // Kernels of one format read one buffer, so that its placement favours neither.
    if (same_layout(pair->old->format, pair->new->format))
        duel.timed[OLD].format = pair->new->format;
    g_autoptr(GArray) sizes = coverage_sizes(&gate->coverage, pair);
    int added = 0;
    for (guint s = 0; s < sizes->len; s++) {
        duel.size = g_array_index(sizes, Size, s);
        Group *group = group_of(&duel, &gate->conditions);
        if (!group)
            continue;
        group_free(group);
        duel.changes = g_array_new(false, false, sizeof(double));
        duel.times_before = g_array_new(false, false, sizeof(double));
        g_ptr_array_add(duels, g_memdup2(&duel, sizeof duel));
        added++;
    }
    return added;
}

// `untimed` may be NULL, and gets the pairs that no size suits.
static GPtrArray *duels_new(const Gate *gate, const GArray *pairs, GPtrArray *untimed) {
    GPtrArray *duels = g_ptr_array_new_with_free_func(duel_free);
    for (guint p = 0; p < pairs->len; p++) {
        KernelPair *pair = &g_array_index(pairs, KernelPair, p);
        if (add_duels(duels, gate, pair) == 0 && untimed)
            g_ptr_array_add(untimed, pair);
    }
    return duels;
}

static GPtrArray *groups_of(const GPtrArray *duels, const Conditions *conditions) {
    GPtrArray *groups = g_ptr_array_new_with_free_func(group_free);
    for (guint i = 0; i < duels->len; i++)
        g_ptr_array_add(groups, group_of(duels->pdata[i], conditions));
    return groups;
}

void gate_check(const Gate *gate, const GArray *pairs) {
    g_autoptr(GPtrArray) duels = duels_new(gate, pairs, NULL);
    g_autoptr(GPtrArray) groups = groups_of(duels, &gate->conditions);
    measure_check_memory(groups);
}

static double *values_of(const GArray *values) {
    return (double *)(void *)values->data;
}

static void add_evidence(Duel *duel, const Group *group) {
    if (group->samples->len == 0)
        return;
    double slowdowns[PROCESSES];
    const size_t count = speedups_by_process(group, OLD, NEW, slowdowns);
    for (size_t i = 0; i < count; i++)
        g_array_append_vals(duel->changes, &(double){slowdowns[i] - 1}, 1);
    const double time = median_ns_per_call(group, OLD) / (double)call_products(group);
    g_array_append_val(duel->times_before, time);
}

// Each pass has its own processes, addresses and order.
static Culprit *time_pass(const Gate *gate, const GPtrArray *duels, int pass) {
    Conditions conditions = gate->conditions;
    conditions.pass = pass;
    if (conditions.seconds == 0)
        conditions.seconds = default_seconds;
    // A few suspects that stay unclear can have longer passes, at no more cost than many had.
    conditions.seconds *= CLAMP(LONGEST_PASS / (int)duels->len, 1, MAX(pass - 1, 1));
    g_autoptr(GPtrArray) groups = groups_of(duels, &conditions);
    Culprit *culprit = measure(groups, &conditions, pass ? NULL : gate->progress);
    for (guint i = 0; i < duels->len; i++) {
        Duel *duel = duels->pdata[i];
        if (!culprit)
            add_evidence(duel, groups->pdata[i]);
        else if (culprit->kernel == &duel->timed[OLD])
            culprit->kernel = duel->pair.old;
        else if (culprit->kernel == &duel->timed[NEW])
            culprit->kernel = duel->pair.new;
    }
    return culprit;
}

// A suspect's first timing is thrown away: it was picked out for being extreme.
static GPtrArray *find_suspects(const GPtrArray *duels, double threshold) {
    GPtrArray *suspects = g_ptr_array_new();
    for (guint i = 0; i < duels->len; i++) {
        Duel *duel = duels->pdata[i];
        if (evidence_clears(values_of(duel->changes), duel->changes->len, threshold)) {
            duel->fate = SAME;
        } else {
            g_array_set_size(duel->changes, 0);
            g_array_set_size(duel->times_before, 0);
            g_ptr_array_add(suspects, duel);
        }
    }
    return suspects;
}

static Culprit *retime(const Gate *gate, GPtrArray *suspects, int64_t budget, double threshold) {
    const double risk = false_alarm_risk / (suspects->len * MOST_RETIMINGS);
    const int count = (int)suspects->len;
    gate->begin("Retiming %d suspect%s", count, count == 1 ? "" : "s");
    for (int pass = 1; suspects->len; pass++) {
        Culprit *culprit = time_pass(gate, suspects, pass);
        if (culprit)
            return culprit;
        budget -= suspects->len;
        for (guint i = suspects->len; pass >= FEWEST_RETIMINGS && i-- > 0;) {
            Duel *duel = suspects->pdata[i];
            double *changes = values_of(duel->changes);
            const guint processes = duel->changes->len;
            duel->fate = evidence_fate(changes, processes, threshold, risk);
            // The more suspects there are, the more processes it takes to accuse one.
            const bool looks_slower =
                evidence_fate(changes, processes, threshold, USUAL_RISK) == SLOWER;
            if (duel->fate != UNSURE || (budget <= 0 && !looks_slower) || pass == MOST_RETIMINGS)
                g_ptr_array_remove_index(suspects, i);
        }
        gate->progress(count - (int)suspects->len, count);
    }
    return NULL;
}

static Change change_of(const Duel *duel) {
    const Estimate change =
        median_interval(values_of(duel->changes), duel->changes->len, USUAL_RISK);
    const double before = median(values_of(duel->times_before), duel->times_before->len);
    return (Change){.kernel = duel->pair.name,
                    .size = size_title(&duel->size),
                    .detail = duel->changes->len ? duel->pair.detail
                                                 : g_intern_string("the CPUs were too busy"),
                    .before = before,
                    .after = before * (1 + change.value),
                    .change = change.value,
                    .low = change.low,
                    .high = change.high,
                    .fate = duel->fate};
}

static Culprit *fight(const Gate *gate, const GPtrArray *duels, double threshold) {
    gate->begin("Timing %u pair%s on CPU %d", duels->len, duels->len == 1 ? "" : "s",
                gate->conditions.cpus[0]);
    Culprit *culprit = time_pass(gate, duels, 0);
    if (culprit)
        return culprit;
    g_autoptr(GPtrArray) suspects = find_suspects(duels, threshold);
    return suspects->len ? retime(gate, suspects, MAX(duels->len, LEAST_RETIMING_BUDGET), threshold)
                         : NULL;
}

Culprit *gate_run(const Gate *gate, const GArray *pairs, Comparison *comparison) {
    g_autoptr(GPtrArray) untimed = g_ptr_array_new(), duels = duels_new(gate, pairs, untimed);
    g_autoptr(GHashTable) values = values_made_new();
    Gate sharing = *gate;
    sharing.conditions.values = values;
    Culprit *culprit = duels->len ? fight(&sharing, duels, comparison->threshold) : NULL;
    for (guint i = 0; i < duels->len && !culprit; i++) {
        const Change change = change_of(duels->pdata[i]);
        g_array_append_val(comparison->changes, change);
    }
    for (guint i = 0; i < untimed->len && !culprit; i++)
        comparison_add_untimed(comparison, ((const KernelPair *)untimed->pdata[i])->name, LEFT_OUT,
                               "it changed, but no chosen size fills its tile");
    return culprit;
}
