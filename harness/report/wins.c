#include "report/wins.h"

#include "report/text.h"

const Row *fastest_of(Rows group, const char *format, bool of_ggml) {
    for (const Row *row = group.begin; row < group.end; row++)
        if ((!format || row->format == format) && row_is_ggml(row) == of_ggml)
            return row;
    return NULL;
}

static bool is_chosen_baseline(const Run *run, const Row *row) {
    const char *chosen = json_string_value(json_object_get(run->facts, "baseline"));
    return row->kernel == row->baseline &&
           (g_strcmp0(chosen, row->variant) == 0 || g_strcmp0(chosen, row->kernel) == 0);
}

// Beating scalar code, or the slower of ggml's paths, proves nothing.
static int standing_as_rival(const Run *run, const Row *row, const Row *subject) {
    const int standing = row_is_ggml(row) ? 3 : is_chosen_baseline(run, row) ? 2 : row != subject;
    return standing && !row_is_scalar(row) ? standing + 3 : standing;
}

Win win_of(const Run *run, Rows group, const Row *subject, const char *format) {
    Win win = {group, subject, subject};
    int highest = 0;
    for (const Row *row = group.begin; row < group.end; row++) {
        const int standing = standing_as_rival(run, row, subject);
        if ((!format || row->format == format) && standing > highest) {
            highest = standing;
            win.rival = row;
        }
    }
    return win;
}

Win win_in(const Run *run, Rows group) {
    return win_of(run, group, group.begin, NULL);
}

double lead_of(const Win *win) {
    return win->subject->speedup / win->rival->speedup;
}

char *describe_win(const Win *win) {
    g_autofree char *name = short_name(win->group, win->subject);
    g_autofree char *rival = short_name(win->group, win->rival);
    g_autofree char *lead = format_figure(lead_of(win));
    const char *size = row_size_title(win->subject);
    if (win->subject == win->rival)
        return g_strdup_printf("nothing beats %s in %s", name, size);
    if (win->subject->rank == win->rival->rank)
        return g_strdup_printf("%s ties with %s in %s", name, rival, size);
    return g_strdup_printf("%s is %sx as fast as %s in %s", name, lead, rival, size);
}

void add_lead(Table *table, const Win *win, bool with_format) {
    const bool is_alone = win->subject == win->rival;
    g_autofree char *rival = name_of_row(win->rival, with_format);
    if (win->subject->rank == win->rival->rank)
        table_text(table, is_alone ? NULL : "tie");
    else
        add_figure(table, lead_of(win), "x");
    table_text(table, is_alone ? NULL : rival);
}
