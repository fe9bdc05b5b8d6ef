#include "report/formats.h"

#include "report/text.h"
#include "sources/catalog.h"

static void add_load(FormatWins *format, Load load, const Run *run, Rows group) {
    format->format = find_row(group, group.begin->baseline)->format;
    const Row *own = fastest_of(group, format->format, false);
    format->wins[load] =
        win_of(run, group, own ? own : fastest_of(group, format->format, true), format->format);
}

static FormatWins wins_of_family(const Run *run, Rows family) {
    FormatWins format = {0};
    for (Rows work, group; take_work(&family, &work);) {
        const Rows largest = last_size(work);
        if (row_op(work.begin) == PB_GEMV)
            add_load(&format, STREAMED, run, largest);
        for (Rows rest = largest; row_is_batch(work.begin) && take_group(&rest, &group);)
            add_load(&format, group.begin == largest.begin ? NARROWEST : WIDEST, run, group);
    }
    const pb_format *known = format.format ? find_format(format.format) : NULL;
    format.bits = known ? 8.0 * known->block_bytes / known->block_weights : NAN;
    return format;
}

static int by_bits(const void *a, const void *b) {
    const double left = ((const FormatWins *)a)->bits, right = ((const FormatWins *)b)->bits;
    return isnan(left) || isnan(right) ? !isnan(right) - !isnan(left) : ORDER(left, right);
}

GArray *formats_of(const Run *run) {
    GArray *formats = g_array_new(false, false, sizeof(FormatWins));
    for (Rows rest = run_rows(run), family; take_family(&rest, &family);) {
        const FormatWins format = wins_of_family(run, family);
        if (format.format)
            g_array_append_val(formats, format);
    }
    g_array_sort(formats, by_bits);
    return formats;
}

static const Win *win_at(const GArray *formats, guint index, Load load) {
    return &g_array_index(formats, FormatWins, index).wins[load];
}

static bool is_from_dram(const Row *row) {
    return row && strcmp(row->size, "dram") == 0;
}

char *describe_load(const Row *row) {
    return g_strdup_printf("%" G_GINT64_FORMAT " token%s%s", row->columns,
                           row->columns == 1 ? "" : "s", is_from_dram(row) ? " from DRAM" : "");
}

// The table has a line for each batch, or for the gemv of a format that has none.
static const Win *listed_win(const GArray *formats, guint index, Load load) {
    const Win *win = win_at(formats, index, load);
    const bool is_outdone = load == STREAMED && win_at(formats, index, NARROWEST)->subject;
    return win->subject && !is_outdone ? win : NULL;
}

// Formats are timed in different rounds, and can be compared only on the same work.
static void append_fastest(GString *text, const GArray *formats, Load load) {
    const Row *first = NULL, *fastest = NULL;
    guint count = 0;
    for (guint f = 0; f < formats->len; f++) {
        const Row *row = win_at(formats, f, load)->subject;
        first = first ? first : row;
        if (!row || row->size != first->size || row->columns != first->columns)
            continue;
        count++;
        fastest = fastest && fastest->gweights_per_s > row->gweights_per_s ? fastest : row;
    }
    if (count < 2)
        return;
    g_autofree char *what = describe_load(fastest), *rate = format_figure(fastest->gweights_per_s);
    g_string_append_printf(text, "%s%s for %s (%s Gw/s)",
                           text->len ? ", and " : "The fastest format is ", fastest->format, what,
                           rate);
}

static void append_lead_over_ggml(GString *text, const GArray *formats) {
    double least = INFINITY, most = 0;
    for (guint i = 0; i < formats->len * LOAD_COUNT; i++) {
        const Win *win = win_at(formats, i / LOAD_COUNT, i % LOAD_COUNT);
        if (!win->subject || row_is_ggml(win->subject) || !row_is_ggml(win->rival) ||
            row_is_scalar(win->rival))
            continue;
        least = fmin(least, lead_of(win));
        most = fmax(most, lead_of(win));
    }
    g_autofree char *low = format_figure(least), *high = format_figure(most);
    if (most > 0)
        g_string_append_printf(
            text, " The best kernels are %sx to %sx as fast as ggml's fastest path.", low, high);
}

char *describe_formats(const Run *run) {
    g_autoptr(GArray) formats = formats_of(run);
    g_autoptr(GString) text = g_string_new(NULL);
    append_fastest(text, formats, STREAMED);
    if (!text->len)
        append_fastest(text, formats, NARROWEST);
    append_fastest(text, formats, WIDEST);
    if (!text->len)
        return NULL;
    g_string_append_c(text, '.');
    append_lead_over_ggml(text, formats);
    return g_strdup(text->str);
}

typedef struct {
    const Row *first;
    bool sizes_differ, shows_dram;
} Columns;

static Columns choose_columns(const GArray *formats) {
    Columns columns = {0};
    for (guint i = 0; i < formats->len * LOAD_COUNT; i++) {
        const guint f = i / LOAD_COUNT;
        const Win *win = listed_win(formats, f, i % LOAD_COUNT);
        if (!win)
            continue;
        columns.first = columns.first ? columns.first : win->subject;
        columns.sizes_differ |= win->subject->size != columns.first->size;
        columns.shows_dram |=
            is_from_dram(win_at(formats, f, STREAMED)->subject) && !is_from_dram(win->subject);
    }
    return columns;
}

static void add_format(Table *table, const GArray *formats, guint index, const Columns *columns) {
    const Row *streamed = win_at(formats, index, STREAMED)->subject;
    bool is_first = true;
    for (Load load = 0; load < LOAD_COUNT; load++) {
        const Win *win = listed_win(formats, index, load);
        if (!win)
            continue;
        g_autofree char *name = name_of_row(win->subject, false);
        table_text(table, is_first ? win->subject->format : NULL);
        if (columns->sizes_differ)
            table_text(table, win->subject->size);
        table_integer(table, win->subject->columns);
        table_text(table, name);
        add_figure(table, win->subject->gweights_per_s, "");
        add_lead(table, win, false);
        if (columns->shows_dram)
            add_figure(table, is_first && is_from_dram(streamed) ? streamed->gweights_per_s : NAN,
                       "");
        is_first = false;
    }
}

bool print_formats(const Run *run, Style style, FILE *out) {
    g_autoptr(GArray) formats = formats_of(run);
    const Columns columns = choose_columns(formats);
    if (!columns.first)
        return false;
    g_autofree char *names = g_strconcat("format,", columns.sizes_differ ? "size," : "",
                                         ">tokens,kernel,>Gw/s,>lead,over",
                                         columns.shows_dram ? ",>gemv from DRAM" : NULL, NULL);
    g_autoptr(Table) table = table_new(names);
    for (guint f = 0; f < formats->len; f++)
        add_format(table, formats, f, &columns);
    g_autofree char *heading =
        g_strconcat("Each format at its fastest", columns.sizes_differ ? NULL : ": ",
                    columns.first->op, ", ", columns.first->size, NULL);
    print_heading(heading, style, out);
    print_table(table, style, out);
    return true;
}
