#include "report/winners.h"

#include "report/formats.h"
#include "report/text.h"
#include "sources/user.h"

static void add_winner(Table *table, const Run *run, Rows group, const char *work) {
    const Win win = win_in(run, group);
    g_autofree char *name = short_name(group, win.subject);
    table_text(table, work);
    table_text(table, win.subject->size);
    table_text(table, name);
    add_figure(table, win.subject->gweights_per_s, "");
    add_lead(table, &win, has_several_formats(group));
}

// At the smallest size of each work, and at its largest.
void print_winners(const Run *run, Style style, FILE *out) {
    g_autoptr(Table) table = table_new("winners,size,kernel,>Gw/s,>lead,over");
    for (Rows rest = run_rows(run), work, smallest; take_work(&rest, &work);) {
        if (row_is_batch(work.begin))
            continue;
        g_autofree char *title = g_strconcat(work.begin->family, " ", work.begin->op, NULL);
        take_group(&work, &smallest);
        add_winner(table, run, smallest, title);
        if (work.begin < work.end)
            add_winner(table, run, last_size(work), NULL);
    }
    if (!table->cells->len)
        return;
    if (style == AS_TEXT)
        fputc('\n', out);
    else
        print_heading("The winner of each task", style, out);
    print_table(table, style, out);
}

static void append_comparison(GString *text, const char *joint, const Win *win) {
    g_autofree char *rival = short_name(win->group, win->rival);
    g_autofree char *lead = format_figure(fmax(lead_of(win), 1 / lead_of(win)));
    if (win->subject->rank == win->rival->rank)
        g_string_append_printf(text, "%s ties with %s", joint, rival);
    else if (lead_of(win) < 1)
        g_string_append_printf(text, "%s takes %sx as long as %s", joint, lead, rival);
    else
        g_string_append_printf(text, "%s is %sx as fast as %s", joint, lead, rival);
}

static void append_standing(GString *text, const Run *run, Rows group, const Row *row) {
    g_autofree char *rate = format_figure(row->gweights_per_s);
    g_string_append_printf(text, " In %s it does %s Gw/s, and ranks %" G_GINT64_FORMAT " of %td",
                           row_size_title(row), rate, row->rank, group.end - group.begin);
    const Win usual = win_of(run, group, row, NULL);
    const Row *best_other = group.begin + (row == group.begin);
    if (best_other < group.end)
        append_comparison(text, ": it", &(Win){group, row, best_other});
    if (usual.rival != best_other && usual.rival != row && !row_is_scalar(usual.rival))
        append_comparison(text, ", and", &usual);
    g_string_append_c(text, '.');
}

// In the first group that timed it, and in the last.
static char *describe_users_kernel(const Run *run, const char *kernel) {
    Rows first = {0}, last = {0};
    for (Rows rest = run_rows(run), group; take_group(&rest, &group);) {
        if (!find_row(group, kernel))
            continue;
        first = first.begin ? first : group;
        last = group;
    }
    GString *text = g_string_new(NULL);
    g_string_printf(text, "Your %s is right.", kernel);
    append_standing(text, run, first, find_row(first, kernel));
    if (last.begin != first.begin)
        append_standing(text, run, last, find_row(last, kernel));
    return g_string_free(text, false);
}

bool print_users_answer(const Run *run, Style style, FILE *out) {
    const json_t *wrong = json_object_get(run->facts, "wrong_kernels");
    const Rows rows = run_rows(run);
    bool any = false;
    for (size_t i = 0; i < json_array_size(wrong); i++) {
        const char *kernel = json_string_value(json_array_get(wrong, i));
        if (!json_object_get(json_object_get(run->facts, "sources"), kernel))
            continue;
        g_autofree char *text = g_strdup_printf("Your %s is wrong, and so is not ranked.", kernel);
        print_answer(text, style, out);
        any = true;
    }
    for (const Row *row = rows.begin; row < rows.end; row++) {
        if (strcmp(row->isa, USER_ISA) != 0 || find_row(rows, row->kernel) != row)
            continue;
        g_autofree char *text = describe_users_kernel(run, row->kernel);
        print_answer(text, style, out);
        any = true;
    }
    return any;
}

static char *describe_each_work(const Run *run) {
    GString *text = g_string_new(NULL);
    for (Rows rest = run_rows(run), work, group; take_work(&rest, &work);) {
        take_group(&work, &group);
        const Win win = win_in(run, group);
        g_autofree char *outcome = describe_win(&win);
        g_autofree char *rate = format_figure(win.subject->gweights_per_s);
        g_string_append_printf(text, "%s%s %s: %s, at %s Gw/s.", text->len ? " " : "",
                               group.begin->family, group.begin->op, outcome, rate);
    }
    return g_string_free(text, false);
}

void print_headline(const Run *run, Style style, FILE *out) {
    g_autofree char *text = describe_formats(run);
    if (!text && count_works(run) <= FEW_FOLDS)
        text = describe_each_work(run);
    if (text)
        print_answer(text, style, out);
}
