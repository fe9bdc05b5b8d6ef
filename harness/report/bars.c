#include "report/bars.h"

Bars bars_new(void) {
    return (Bars){.plot = plot_new()};
}

void bars_add(Bars *bars, const char *panel_title, const Bar *bar) {
    Plot *plot = &bars->plot;
    const double numbers[] = {bar->panel, bar->line, bar->value, bar->low, bar->high};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        plot_cell(plot, "%g", numbers[i]);
    plot_cell(plot, "%u", colour_of_isa(bar->isa));
    plot_cell(plot, "%d", bar->hollow);
    plot_cell(plot, "%s", bar->label);
    plot_cell(plot, "%s", bar->note);
    plot_cell(plot, "%s", panel_title);
    plot_end_line(plot);
    bars->label_length = MAX(bars->label_length, (int)strlen(bar->label));
    bars->title_length = MAX(bars->title_length, (int)strlen(panel_title));
    bars->note_length = MAX(bars->note_length, (int)strlen(bar->note));
}

bool bars_finish(Bars *bars, const Captions *captions, const char *name, GError **error) {
    Plot *plot = &bars->plot;
    plot_argument(plot, "%s", captions->title);
    plot_argument(plot, "%s", captions->subtitle);
    plot_argument(plot, "%s", captions->footnote ? captions->footnote : " ");
    plot_argument(plot, "%s", captions->axis);
    plot_argument(plot, "%d", bars->label_length);
    plot_argument(plot, "%d", bars->note_length);
    plot_argument(plot, "%g", captions->reference);
    plot_argument(plot, "%d", bars->title_length);
    return plot_finish(plot, BARS_SCRIPT, name, error);
}
