#include "report/labels.h"

#include "platform/cores.h"
#include "report/text.h"

guint shown_computers(const GPtrArray *computers) {
    return MIN(computers->len, MOST_COMPUTERS);
}

char *cpu_of(const Computer *computer) {
    return cpu_title(run_fact(computer->face, "cpu", "name"));
}

static bool has_namesake(const GPtrArray *computers, const Computer *computer) {
    g_autofree char *own = cpu_of(computer);
    for (guint c = 0; c < shown_computers(computers); c++) {
        g_autofree char *other = cpu_of(computers->pdata[c]);
        if (computers->pdata[c] != computer && strcmp(other, own) == 0)
            return true;
    }
    return false;
}

char *describe_computer(const GPtrArray *computers, const Computer *computer) {
    g_autofree char *machine = describe_machine(computer->face);
    if (computers->len == 1)
        return g_steal_pointer(&machine);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s: %s", computer->label, machine);
    if (has_namesake(computers, computer)) {
        g_string_append_printf(text, "; %s", run_fact(computer->face, "cpu", "features"));
        const json_t *caches = json_object_get(computer->face->facts, "caches");
        for (const char *const *level = (const char *const[]){"l1", "l2", "l3", NULL}; *level;
             level++) {
            g_autofree char *bytes =
                format_bytes(json_integer_value(json_object_get(caches, *level)));
            g_string_append_printf(text, ", %s %s", *level, bytes);
        }
    }
    return g_string_free(text, false);
}

char *name_in_work(const Work *work, const Row *row) {
    return name_of_row(row, work->several_formats);
}

char *title_of(const Work *work) {
    return g_strconcat(work->family, " ", work->op, NULL);
}

bool takes_batches(const Work *work) {
    return row_is_batch(work->kernels->pdata[0]);
}

void add_origin(Table *table, const Computer *computer, const Stored *stored) {
    table_text(table, computer->label);
    table_text(table, run_fact(stored->run, "cpu", "name"));
    table_text(table, json_string_value(json_object_get(stored->run->facts, "date")));
    table_text(table, run_fact(stored->run, "build", "commit"));
}

void add_setting(Table *table, const Setting *setting) {
    const Row *row = setting ? setting->sample : &(Row){0};
    table_text(table, row->size);
    const int64_t counts[] = {row->threads, row->row_weights, row->columns};
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        if (counts[i])
            table_integer(table, counts[i]);
        else
            table_text(table, NULL);
}
