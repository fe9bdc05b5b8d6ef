#include "report/questions.h"

#include "report/text.h"
#include "report/wins.h"

// The articles are about these.
#define TRIT_FAMILY "trit"
#define BIAS_FORMAT "q4_0"
#define CAST_FORMAT "q4_cast"

static const char *technique_of(const Row *row) {
    return strchr(row->variant, '_') ? strchr(row->variant, '_') + 1 : row->variant;
}

static const char *technique_in_words(const Row *row) {
    static const char *const words[][2] = {{"mulshift", "multiply-shift"},
                                           {"mulhigh", "multiply-shift on 16 bits"},
                                           {"lut", "a table"},
                                           {"reciprocal", "division by a reciprocal"},
                                           {"divmod", "/ and %, as compiled"},
                                           {"divide", "the divide instruction"}};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (strcmp(words[i][0], technique_of(row)) == 0)
            return words[i][1];
    return technique_of(row);
}

static bool leads_its_technique(Rows group, const Row *row) {
    while (strcmp(technique_of(group.begin), technique_of(row)) != 0)
        group.begin++;
    return group.begin == row;
}

// The best kernel of each technique.
static void print_trits(Rows group, Style style, FILE *out) {
    g_autoptr(Table) table = table_new("technique,its best kernel,>Gw/s,>of the best");
    g_autoptr(GString) leaders = g_string_new(NULL);
    guint techniques = 0, tied = 0;
    double best = 0;
    for (const Row *row = group.begin; row < group.end; row++)
        if (leads_its_technique(group, row))
            best = fmax(best, row->gweights_per_s);
    for (const Row *row = group.begin; row < group.end; row++) {
        if (!leads_its_technique(group, row))
            continue;
        g_autofree char *name = name_of_row(row, true);
        table_text(table, technique_in_words(row));
        table_text(table, name);
        add_figure(table, row->gweights_per_s, "");
        table_printf(table, "%.0f%%", 100 * row->gweights_per_s / best);
        techniques++;
        if (row->rank == group.begin->rank)
            g_string_append_printf(leaders, "%s%s", tied++ ? "; " : "", technique_in_words(row));
    }
    if (techniques < 2)
        return;
    g_autofree char *heading =
        g_strdup_printf("Which way to unpack trits wins in %s? %s %s.", group.begin->size,
                        tied > 1 ? "A tie:" : "It is", leaders->str);
    print_heading(heading, style, out);
    print_table(table, style, out);
}

static const Row *bias_beside(Rows group, const Row *cast) {
    g_autoptr(GString) name = g_string_new(NULL);
    g_string_printf(name, "%s/%s", cast->op, cast->variant);
    g_string_replace(name, "cast", "bias", 0);
    return find_row(group, g_string_prepend(name, BIAS_FORMAT "/")->str);
}

// Of the pairs of kernels that differ only in bias or cast, the one that holds the fastest. Its
// subject is the cast, and is NULL if there is no pair.
static Win fastest_pair(Rows group) {
    Win pair = {.group = group};
    for (const Row *cast = group.begin; cast < group.end; cast++) {
        const Row *bias = strcmp(cast->format, CAST_FORMAT) == 0 ? bias_beside(group, cast) : NULL;
        if (bias && (!pair.subject || MIN(cast, bias) < MIN(pair.subject, pair.rival)))
            pair = (Win){group, cast, bias};
    }
    return pair;
}

// Decoding shows most at the smallest size, and a batch is there to show a prompt.
static Rows telling_group(Rows work) {
    Rows smallest = work, group = work;
    take_size(&work, &smallest);
    while (smallest.begin < smallest.end)
        take_group(&smallest, &group);
    return group;
}

static void print_bias_or_cast(const Run *run, Style style, FILE *out) {
    g_autoptr(Table) table = table_new("op,size,ISA,>bias Gw/s,>cast Gw/s,winner");
    guint bias_wins = 0, cast_wins = 0, ties = 0;
    for (Rows rest = run_rows(run), work; take_work(&rest, &work);) {
        const Win pair = fastest_pair(telling_group(work));
        if (!pair.subject)
            continue;
        // Speedups over a scalar baseline carry its noise, so the margin is that of the two rates.
        const double lead = pair.subject->gweights_per_s / pair.rival->gweights_per_s;
        table_text(table, pair.subject->op);
        table_text(table, row_size_title(pair.subject));
        table_text(table, pair.subject->isa);
        add_figure(table, pair.rival->gweights_per_s, "");
        add_figure(table, pair.subject->gweights_per_s, "");
        if (pair.subject->rank == pair.rival->rank ||
            (pair.subject->rank < pair.rival->rank) != (lead > 1)) {
            table_text(table, "tie");
            ties++;
        } else {
            table_printf(table, "%s, by %.0f%%", lead > 1 ? "cast" : "bias",
                         100 * (fmax(lead, 1 / lead) - 1));
            ++*(lead > 1 ? &cast_wins : &bias_wins);
        }
    }
    if (!table->cells->len)
        return;
    g_autofree char *heading = g_strdup_printf(
        "Bias or cast, for 4-bit weights? Bias wins %u, cast wins %u, and %u tie%s.", bias_wins,
        cast_wins, ties, ties == 1 ? "s" : "");
    print_heading(heading, style, out);
    print_table(table, style, out);
}

void print_questions(const Run *run, Style style, FILE *out) {
    for (Rows rest = run_rows(run), work; take_work(&rest, &work);)
        if (strcmp(work.begin->family, TRIT_FAMILY) == 0 && row_op(work.begin) == PB_UNPACK)
            print_trits(telling_group(work), style, out);
    print_bias_or_cast(run, style, out);
}
