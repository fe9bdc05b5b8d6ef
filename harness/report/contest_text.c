#include "report/contest_text.h"

#include "report/contest_plots.h"
#include "report/figures.h"
#include "report/labels.h"
#include "report/text.h"

#include <math.h>

static void add_techniques(Table *table, const Contest *contest, guint setting, guint computer) {
    const Standing *standing = standing_at(contest, setting, computer);
    for (const Row *row = standing->group.begin; row < standing->group.end; row++) {
        add_origin(table, contest->computers->pdata[computer], standing->run);
        table_text(table, row->kernel);
        add_setting(table, contest->work->settings->pdata[setting]);
        table_number(table, row->gweights_per_s);
        table_integer(table, row->rank);
        table_text(table, contest->reference ? contest->reference->kernel : NULL);
        table_number(table, common_speedup(contest, standing, row));
    }
}

Table *techniques_table(const GPtrArray *contests) {
    Table *table = table_new(ORIGIN_COLUMNS ",kernel," SETTING_COLUMNS
                                            ",gweights_per_s,rank,reference,speedup");
    for (guint i = 0; i < contests->len; i++) {
        const Contest *contest = contests->pdata[i];
        for (guint s = 0; s < contest->work->settings->len; s++)
            for (guint c = 0; c < contest->computers->len; c++)
                add_techniques(table, contest, s, c);
    }
    return table;
}

// One machine's winner loses on another, to a kernel that both timed.
typedef struct {
    const Contest *contest;
    guint setting, home, away;
    double margin; // how many times as fast the other kernel is there
} Upset;

static void find_upset(const Contest *contest, guint setting, Upset *largest) {
    const guint shown = shown_computers(contest->computers);
    for (guint pair = 0; pair < shown * shown; pair++) {
        const Standing *home = standing_at(contest, setting, pair / shown);
        const Standing *away = standing_at(contest, setting, pair % shown);
        const Row *guest = home->run && away->run ? row_in(away, home->winner) : NULL;
        if (guest && !is_leading(away, guest) && row_in(home, away->winner) &&
            away->winner->speedup / guest->speedup > largest->margin)
            *largest = (Upset){contest, setting, pair / shown, pair % shown,
                               away->winner->speedup / guest->speedup};
    }
}

static void describe_upset(const Upset *upset, GString *text) {
    const Contest *contest = upset->contest;
    const Work *work = contest->work;
    const Computer *home = contest->computers->pdata[upset->home];
    const Computer *away = contest->computers->pdata[upset->away];
    g_autofree char *first =
        name_in_work(work, standing_at(contest, upset->setting, upset->home)->winner);
    g_autofree char *second =
        name_in_work(work, standing_at(contest, upset->setting, upset->away)->winner);
    g_autofree char *margin = format_figure(upset->margin);
    g_string_append_printf(
        text, " The largest upset is %s %s in %s: %s wins on %s, but on %s %s is %sx as fast.",
        work->family, work->op, ((const Setting *)work->settings->pdata[upset->setting])->label,
        first, home->label, away->label, second, margin);
}

void print_contests_answer(const GPtrArray *contests, Style style, FILE *out) {
    guint shared = 0, on_machine = 0, on_size = 0;
    Upset upset = {0};
    for (guint i = 0; i < contests->len; i++) {
        const Contest *contest = contests->pdata[i];
        for (guint s = 0; s < contest->work->settings->len; s++)
            find_upset(contest, s, &upset);
        shared += contest->is_shared;
        on_machine += contest->turns_on_machine;
        on_size += contest->is_shared && contest->turns_on_size;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(
        text, "The winner changes with the machine in %u of %u task%s, and with the size in %u.",
        on_machine, shared, shared == 1 ? "" : "s", on_size);
    if (upset.contest)
        describe_upset(&upset, text);
    print_answer(shared
                     ? text->str
                     : "No two machines timed one task at the same size, columns, row length and "
                       "threads, so none can be compared.",
                 style, out);
}

static const char *winner_at(const Contest *contest, guint setting, guint computer) {
    const Row *winner = standing_at(contest, setting, computer)->winner;
    return winner ? winner->kernel : NULL;
}

// The machines, as bits, that have the same winners as `computer` at every setting.
static guint allies_of(const Contest *contest, guint computer) {
    guint allies = 0;
    for (guint c = 0; c < shown_computers(contest->computers); c++) {
        bool same = true;
        for (guint s = 0; s < contest->work->settings->len; s++)
            same &= winner_at(contest, s, c) == winner_at(contest, s, computer);
        allies |= (guint)same << c;
    }
    return allies;
}

static char *name_allies(const Contest *contest, guint allies) {
    if (allies + 1 == 1U << shown_computers(contest->computers))
        return g_strdup("all");
    GString *names = g_string_new(NULL);
    for (guint c = 0; allies >> c; c++)
        if (allies >> c & 1)
            g_string_append_printf(names, "%s%s", names->len ? " " : "",
                                   ((const Computer *)contest->computers->pdata[c])->label);
    return g_string_free(names, false);
}

// Neighbouring settings that one kernel wins, on machines that agree.
typedef struct {
    const Contest *contest;
    guint allies, first, last;
} Reign;

// Nobody expects a kernel on another architecture.
static bool is_missed(const Contest *contest, guint setting, const Standing *won) {
    for (guint c = 0; c < shown_computers(contest->computers); c++) {
        const Standing *other = standing_at(contest, setting, c);
        if (other->run && !row_in(other, won->winner) &&
            strcmp(run_fact(other->run->run, "cpu", "architecture"),
                   run_fact(won->run->run, "cpu", "architecture")) == 0)
            return true;
    }
    return false;
}

static void add_reign(Table *table, const Reign *reign, Style style) {
    const Contest *contest = reign->contest;
    const Row *winner = NULL;
    double low = NAN, high = NAN;
    bool ties = false, is_local = false;
    for (guint s = reign->first; s <= reign->last; s++) {
        for (guint c = 0; reign->allies >> c; c++) {
            const Standing *standing = standing_at(contest, s, c);
            if (!(reign->allies >> c & 1) || !standing->run)
                continue;
            winner = standing->winner;
            low = fmin(low, common_speedup(contest, standing, winner));
            high = fmax(high, common_speedup(contest, standing, winner));
            ties |= row_ties(standing->group, winner);
            is_local |= is_missed(contest, s, standing);
        }
    }
    const Setting *first = contest->work->settings->pdata[reign->first];
    const Setting *last = contest->work->settings->pdata[reign->last];
    table_printf(table, "%s%s%s", first == last ? "" : first->sample->size,
                 first == last ? "" : "-", last->label);
    g_autofree char *name = name_in_work(contest->work, winner);
    table_printf(table, "%s%s%s", name, ties ? " =" : "", is_local ? " +" : "");
    g_autofree char *from = format_figure(low), *to = format_figure(high);
    if (strcmp(from, to) == 0)
        add_figure(table, low, "x");
    else
        table_printf(table, "%s-%sx", from, to);
    g_autofree char *over =
        contest->reference ? name_in_work(contest->work, contest->reference) : NULL;
    if (style != AS_TEXT)
        table_text(table, over);
}

// The last setting of the reign that starts at `first`.
static guint reign_end(const Contest *contest, guint computer, guint first) {
    Setting *const *settings = (Setting *const *)contest->work->settings->pdata;
    guint last = first;
    for (guint s = first + 1; s < contest->work->settings->len; s++) {
        if (!winner_at(contest, s, computer))
            continue;
        if (winner_at(contest, s, computer) != winner_at(contest, first, computer) ||
            settings[s]->conditions != settings[first]->conditions ||
            settings[s]->sample->columns != settings[first]->sample->columns)
            break;
        last = s;
    }
    return last;
}

static void add_reigns(Table *table, const Contest *contest, Style style) {
    g_autofree char *title = title_of(contest->work);
    for (guint c = 0, listed = 0; c < shown_computers(contest->computers); c++) {
        if (listed >> c & 1)
            continue;
        const guint allies = allies_of(contest, c);
        listed |= allies;
        g_autofree char *names = name_allies(contest, allies);
        for (guint s = 0; s < contest->work->settings->len; s++) {
            if (!winner_at(contest, s, c))
                continue;
            const Reign reign = {contest, allies, s, reign_end(contest, c, s)};
            table_text(table, title);
            table_text(table, names);
            add_reign(table, &reign, style);
            g_clear_pointer(&title, g_free); // each is said once
            g_clear_pointer(&names, g_free);
            s = reign.last;
        }
    }
}

static void print_reigns(const GPtrArray *contests, bool turning, Style style, FILE *out) {
    g_autoptr(Table) table = table_new("task,on,size,winner,>speedup");
    if (style != AS_TEXT)
        table_add_column(table, "over");
    for (guint i = 0; i < contests->len; i++)
        if (((const Contest *)contests->pdata[i])->turns_on_machine == turning)
            add_reigns(table, contests->pdata[i], style);
    if (!table->cells->len)
        return;
    print_heading(turning ? "Where the winner changes with the machine"
                          : "Where the machine makes no difference to the winner",
                  style, out);
    print_table(table, style, out);
}

void print_contest_winners(const GPtrArray *contests, Style style, FILE *out) {
    print_reigns(contests, style != AS_TEXT, style, out);
    print_reigns(contests, style == AS_TEXT, style, out);
    print_paragraph(
        "Speedups are over a reference that every machine timed, whatever the runs' "
        "own baselines. = marks a tie, and + a kernel that a similar machine did not time.",
        style, out);
}

static void add_rates(Table *table, const Contest *contest, guint setting, const Row *kernel) {
    const guint shown = shown_computers(contest->computers);
    bool timed = false;
    for (guint c = 0; c < shown; c++)
        timed |= row_in(standing_at(contest, setting, c), kernel) != NULL;
    if (!timed)
        return;
    g_autofree char *name = name_in_work(contest->work, kernel);
    table_text(table, ((const Setting *)contest->work->settings->pdata[setting])->label);
    table_text(table, name);
    for (guint c = 0; c < shown; c++) {
        const Standing *standing = standing_at(contest, setting, c);
        const Row *row = row_in(standing, kernel);
        g_autofree char *rate = row ? format_figure(row->gweights_per_s) : NULL;
        table_printf(table, "%s%s", is_leading(standing, row) ? BEST_MARK : "", row ? rate : "");
    }
}

void print_contest(const Contest *contest, bool unfolded, Style style, FILE *out) {
    const Work *work = contest->work;
    g_autoptr(Table) table = table_new("size,kernel");
    for (guint c = 0; c < shown_computers(contest->computers); c++) {
        const Computer *computer = contest->computers->pdata[c];
        g_autofree char *cpu = cpu_of(computer);
        g_autofree char *column =
            g_strconcat(">", computer->label, style == AS_TEXT ? NULL : ": ", cpu, NULL);
        table_add_column(table, column);
    }
    for (guint s = 0; s < work->settings->len; s++)
        for (guint k = 0; k < work->kernels->len; k++)
            add_rates(table, contest, s, work->kernels->pdata[k]);
    if (!table->cells->len)
        return;
    g_autofree char *subject = title_of(work), *figure = contest_figure(contest);
    g_autofree char *reference =
        contest->reference && style == AS_TEXT ? name_in_work(work, contest->reference) : NULL;
    g_autofree char *title =
        g_strconcat(subject, reference ? "; reference: " : NULL, reference, NULL);
    print_fold(title,
               contest->turns_on_machine ? "the winner changes with the machine"
               : contest->turns_on_size  ? "the winner changes with the size"
                                         : "one winner",
               unfolded, style, out);
    print_figure(figure, "The winner on each machine", style, out);
    print_table(table, style, out);
    if (takes_batches(work))
        print_paragraph(BATCH_RATES, style, out);
    print_fold_end(style, out);
}
