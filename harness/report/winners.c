#include "report/winners.h"

#include "report/text.h"
#include "runs/statistics.h"

const Row *fastest_of(Rows group, const char *format, bool of_ggml) {
    for (const Row *row = group.begin; row < group.end; row++)
        if ((!format || row->format == format) && row_is_ggml(row) == of_ggml)
            return row;
    return NULL;
}

// Which of ggml's paths is fastest changes with the batch, and beating a slower one proves nothing.
const Row *rival_in(Rows group) {
    const Row *baseline = find_row(group, group.begin->baseline);
    const Row *ggml = row_is_batch(group.begin) ? fastest_of(group, NULL, true) : NULL;
    return ggml ? ggml : baseline;
}

static double gain_in(Rows group) {
    const Row *rival = rival_in(group);
    return group.begin->speedup / (rival->kernel == rival->baseline ? 1 : rival->speedup);
}

static bool is_over_scalar(Rows group) {
    return row_is_scalar(rival_in(group));
}

typedef enum { NO_GROUP, SOME_GROUPS, EVERY_GROUP } Extent;

static Extent over_scalar(const Run *run) {
    bool any = false, all = true;
    for (Rows rest = run_rows(run), group; take_group(&rest, &group);) {
        if (row_is_batch(group.begin))
            continue;
        any |= is_over_scalar(group);
        all &= is_over_scalar(group);
    }
    return all ? EVERY_GROUP : any ? SOME_GROUPS : NO_GROUP;
}

static void add_winner(Table *table, Rows group, Extent scalar) {
    g_autofree char *name = short_name(group, group.begin);
    g_autofree char *speedup = format_figure(group.begin->speedup);
    table_printf(table, "%s%s", name, row_ties(group, group.begin) ? " =" : "");
    table_printf(table, "%s%sx", scalar == SOME_GROUPS && is_over_scalar(group) ? "*" : "",
                 speedup);
}

// One line for each work, so that it fits a screen: the smallest size and the largest.
static void print_plain_winners(const Run *run, Style style, FILE *out) {
    Rows rest = run_rows(run), work, first, last;
    const char *smallest = NULL, *largest = NULL;
    bool sizes_differ = false, several_sizes = false;
    while (take_work(&rest, &work)) {
        if (row_is_batch(work.begin))
            continue;
        smallest = smallest ? smallest : work.begin->size;
        largest = largest ? largest : work.end[-1].size;
        sizes_differ |= work.begin->size != smallest || work.end[-1].size != largest;
        several_sizes |= work.begin->size != work.end[-1].size;
    }
    if (!smallest)
        return;
    const Extent scalar = over_scalar(run);
    g_autoptr(Table) table = table_new("winners");
    const char *const sizes[] = {sizes_differ ? "the smallest set" : smallest,
                                 sizes_differ ? "the largest" : largest};
    for (int i = 0; i <= several_sizes; i++) {
        g_autofree char *column = g_strconcat("in ", sizes[i], NULL);
        table_add_column(table, column);
        table_add_column(table, ">speedup");
    }
    for (rest = run_rows(run); take_work(&rest, &work);) {
        if (row_is_batch(work.begin))
            continue;
        table_printf(table, "%s %s", work.begin->family, work.begin->op);
        take_group(&work, &first);
        for (last = first; work.begin < work.end;)
            take_group(&work, &last);
        add_winner(table, first, scalar);
        if (several_sizes)
            add_winner(table, last, scalar);
    }
    fputc('\n', out);
    print_table(table, style, out);
    if (scalar != NO_GROUP)
        print_paragraph(scalar == EVERY_GROUP ? "These speedups are over scalar loops."
                                              : "Those marked * are over a scalar loop.",
                        style, out);
}

static void add_batch_winner(Table *table, Rows group, bool with_size) {
    const Row *winner = group.begin;
    g_autofree char *name = short_name(group, winner), *rival = short_name(group, rival_in(group));
    table_text(table, winner->family);
    if (with_size)
        table_text(table, winner->size);
    table_integer(table, winner->columns);
    table_printf(table, "%s%s", name, row_ties(group, winner) ? " =" : "");
    add_figure(table, gflops_of(winner->gweights_per_s), "");
    add_figure(table, gain_in(group), "x");
    table_text(table, rival);
}

// Two lines for each work, at its largest size: the fewest columns and the most. What was beaten is
// named on each, since it can differ.
static void print_batch_winners(const Run *run, Style style, FILE *out) {
    const Row *like = NULL;
    bool sizes_differ = false;
    for (Rows rows = run_rows(run); rows.begin < rows.end; rows.begin++) {
        if (!row_is_batch(rows.begin))
            continue;
        like = like ? like : rows.begin;
        sizes_differ |= rows.begin->size != like->size;
    }
    if (!like)
        return;
    g_autoptr(Table) table = table_new("");
    g_autofree char *winner = g_strconcat("winner", sizes_differ ? NULL : " in ", like->size, NULL);
    const char *const names[] = {
        like->op, sizes_differ ? "size" : NULL, ">columns", winner, ">GFLOPS", ">speedup", "over"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (names[i])
            table_add_column(table, names[i]);
    for (Rows rest = run_rows(run), work, group; take_work(&rest, &work);) {
        if (!row_is_batch(work.begin))
            continue;
        const Rows largest = last_size(work);
        for (Rows batches = largest; take_group(&batches, &group);)
            if (group.begin == largest.begin || group.end == largest.end)
                add_batch_winner(table, group, sizes_differ);
    }
    fputc('\n', out);
    print_table(table, style, out);
}

void print_winners(const Run *run, Style style, FILE *out) {
    print_plain_winners(run, style, out);
    print_batch_winners(run, style, out);
}

char *describe_win(Rows group) {
    const Row *winner = group.begin, *rival = rival_in(group);
    g_autofree char *name = short_name(group, winner), *beaten = short_name(group, rival);
    g_autofree char *gain = format_figure(gain_in(group));
    const char *size = row_size_title(winner);
    if (winner == rival)
        return g_strdup_printf("nothing beats %s in %s", name, size);
    if (row_is_batch(winner) && winner->rank == rival->rank)
        return g_strdup_printf("%s ties with %s in %s", name, beaten, size);
    return g_strdup_printf("%s is %sx as fast as %s in %s", name, gain, beaten, size);
}

void print_headline(const Run *run, Style style, FILE *out) {
    g_autofree double *wins = g_new(double, run->rows->len);
    Rows rest = run_rows(run), group, best = {0};
    guint groups = 0, gains = 0, scalar = 0;
    double largest = -1;
    bool over_others = false;
    while (take_group(&rest, &group)) {
        wins[groups++] = gain_in(group);
        scalar += is_over_scalar(group);
        gains += rival_in(group)->rank != group.begin->rank;
        over_others |= rival_in(group)->kernel != group.begin->baseline;
        if (gain_in(group) > largest) {
            largest = gain_in(group);
            best = group;
        }
    }
    const char *rivals =
        over_others ? " For a batch, the fastest of ggml's variants counts as the baseline." : "";
    if (!gains || !best.begin) {
        g_autofree char *text = g_strconcat("No kernel beats its baseline.", rivals, NULL);
        print_answer(text, style, out);
        return;
    }
    g_autofree char *win = describe_win(best), *typical = format_figure(median(wins, groups));
    g_autofree char *tally =
        g_strdup_printf("A kernel beats the baseline in %u of %u groups, and the median winner is "
                        "%sx as fast. In %u the baseline is a scalar loop. The largest gain is in ",
                        gains, groups, typical, scalar);
    g_autofree char *text =
        g_strdup_printf("%s%s %s: %s.%s", groups > 1 ? tally : "", best.begin->family,
                        best.begin->op, win, groups > 1 ? rivals : "");
    print_answer(text, style, out);
}
