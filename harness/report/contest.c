#include "report/contest.h"

#include <math.h>

const Standing *standing_at(const Contest *contest, guint setting, guint computer) {
    return &contest->standings[setting * contest->computers->len + computer];
}

const Row *row_in(const Standing *standing, const Row *kernel) {
    return find_row(standing->group, kernel->kernel);
}

bool is_leading(const Standing *standing, const Row *row) {
    return row && row->rank == standing->group.begin->rank;
}

double common_speedup(const Contest *contest, const Standing *standing, const Row *row) {
    return contest->reference ? row->speedup / row_in(standing, contest->reference)->speedup : NAN;
}

static guint count_wins(const Standing *standings, guint count, const Row *kernel) {
    guint wins = 0;
    for (guint i = 0; i < count; i++)
        wins += is_leading(&standings[i], row_in(&standings[i], kernel));
    return wins;
}

// A tie must not pass for a change of winner, so kernels are preferred by their wins at this
// setting, and then at all.
static void pick_winners(Contest *contest, guint setting) {
    const guint computers = contest->computers->len;
    const guint all = computers * contest->work->settings->len;
    Standing *standings = contest->standings + setting * computers;
    g_autofree guint64 *best = g_new0(guint64, computers);
    for (guint k = 0; k < contest->work->kernels->len; k++) {
        const Row *kernel = contest->work->kernels->pdata[k];
        const guint64 wins = count_wins(standings, computers, kernel);
        const guint64 score = wins ? wins << 32 | count_wins(contest->standings, all, kernel) : 0;
        for (guint c = 0; c < computers; c++) {
            const Row *row = score > best[c] ? row_in(&standings[c], kernel) : NULL;
            if (is_leading(&standings[c], row)) {
                standings[c].winner = row;
                best[c] = score;
            }
        }
    }
}

// How many of `count` standings, `stride` apart, were timed; and whether their winners differ.
static guint survey(const Standing *standings, guint count, guint stride, bool *differ) {
    const Row *first = NULL;
    guint timed = 0;
    for (guint i = 0; i < count; i++) {
        const Row *winner = standings[i * stride].winner;
        first = first ? first : winner;
        *differ |= winner && winner->kernel != first->kernel;
        timed += winner != NULL;
    }
    return timed;
}

// The most used baseline that all have, or else the last, and so a slow one, that all have.
static void pick_reference(Contest *contest) {
    const guint all = contest->computers->len * contest->work->settings->len;
    guint most = 0;
    for (guint k = 0; k < contest->work->kernels->len; k++) {
        const Row *kernel = contest->work->kernels->pdata[k];
        guint uses = 0, i = 0;
        for (; i < all; i++) {
            const Standing *standing = &contest->standings[i];
            if (standing->run && !row_in(standing, kernel))
                break;
            uses += standing->run && standing->group.begin->baseline == kernel->kernel;
        }
        if (i == all && uses >= most) {
            contest->reference = kernel;
            most = uses;
        }
    }
}

static void decide(Contest *contest) {
    const guint computers = contest->computers->len, settings = contest->work->settings->len;
    for (guint s = 0; s < settings; s++) {
        pick_winners(contest, s);
        contest->is_shared |=
            survey(standing_at(contest, s, 0), computers, 1, &contest->turns_on_machine) > 1;
    }
    for (guint c = 0; c < computers; c++)
        survey(standing_at(contest, 0, c), settings, computers, &contest->turns_on_size);
    pick_reference(contest);
}

// The latest run stands, unless it is a selection that may lack the winner.
static void enter_run(const Archive *archive, GHashTable *places, guint computer,
                      const Stored *run) {
    for (Rows rest = run_rows(run->run), group; take_group(&rest, &group);) {
        Standing *standings = g_hash_table_lookup(places, setting_of(archive, group.begin));
        Standing *standing = &standings[computer];
        if (!standing->run ||
            group.end - group.begin >= standing->group.end - standing->group.begin ||
            repeats(run, standing->run))
            *standing = (Standing){run, group, NULL};
    }
}

static void contest_free(void *contest) {
    g_free(((Contest *)contest)->standings);
    g_free(contest);
}

GPtrArray *contests_new(const Archive *archive) {
    const GPtrArray *computers = archive->computers;
    GPtrArray *contests = g_ptr_array_new_with_free_func(contest_free);
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL); // each setting's standings
    for (guint w = 0; w < archive->works->len; w++) {
        const Work *work = archive->works->pdata[w];
        Contest *contest = g_new(Contest, 1);
        *contest = (Contest){.work = work,
                             .computers = computers,
                             .standings = g_new0(Standing, work->settings->len * computers->len)};
        for (guint s = 0; s < work->settings->len; s++)
            g_hash_table_insert(places, work->settings->pdata[s],
                                contest->standings + s * computers->len);
        g_ptr_array_add(contests, contest);
    }
    for (guint c = 0; c < computers->len; c++) {
        const GPtrArray *runs = ((const Computer *)computers->pdata[c])->runs;
        for (guint r = 0; r < runs->len; r++)
            enter_run(archive, places, c, runs->pdata[r]);
    }
    for (guint w = 0; w < contests->len; w++)
        decide(contests->pdata[w]);
    return contests;
}
