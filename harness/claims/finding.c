#include "claims/finding.h"

#include "report/text.h"

#include <math.h>

enum { MOST_CASES_TO_NAME = 8 };

Finding finding_new(void) {
    return (Finding){.evidence = g_string_new(NULL),
                     .matchups = g_array_new(false, false, sizeof(Matchup))};
}

void finding_clear(Finding *finding) {
    g_string_free(finding->evidence, true);
    g_free(finding->correction);
    g_array_unref(finding->matchups);
    g_clear_pointer(&finding->details, table_free);
    free(finding->listings);
}

void finding_case(Finding *finding, bool supports) {
    finding->ruling = ruling_with(finding->ruling, supports);
}

void finding_say(Finding *finding, const char *format, ...) {
    g_string_append(finding->evidence, finding->evidence->len ? " " : "");
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(finding->evidence, format, arguments);
    va_end(arguments);
}

void finding_correct(Finding *finding, const char *format, ...) {
    g_free(finding->correction);
    va_list arguments;
    va_start(arguments, format);
    finding->correction = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

const char *as_speedup(double speedup) {
    g_autofree char *figure = format_figure(speedup), *text = g_strconcat(figure, "x", NULL);
    return g_intern_string(text);
}

Outcome finding_record(Finding *finding, Matchup matchup) {
    matchup.row = g_intern_string(matchup.row);
    matchup.column = g_intern_string(matchup.column);
    g_array_append_val(finding->matchups, matchup);
    return outcome_of(matchup.speedup);
}

Outcome finding_compare(Finding *finding, Role role, const char *row, const char *column,
                        Timed subject, Timed rival) {
    if (!subject.kernel || !rival.kernel)
        return UNCLEAR;
    return finding_record(finding, (Matchup){row, column, subject.kernel, rival.kernel,
                                             timed_speedup(subject, rival), role == DECIDES});
}

static void say_outcome(Finding *finding, Role role, Outcome outcome) {
    g_autoptr(GString) cases = g_string_new(NULL);
    int count = 0;
    double least = INFINITY, most = 0;
    for (guint i = 0; i < finding->matchups->len; i++) {
        const Matchup *c = matchup_at(finding, i);
        if (c->decides != (role == DECIDES) || outcome_of(c->speedup) != outcome)
            continue;
        g_string_append_printf(cases, "%s%s, %s (%s)", count++ ? "; " : "", c->row, c->column,
                               as_speedup(c->speedup.value));
        least = fmin(least, c->speedup.value);
        most = fmax(most, c->speedup.value);
    }
    const char *const leads[] = {[FASTER] = "Faster",
                                 [SAME] = "No difference that counts",
                                 [SLOWER] = "Slower",
                                 [UNCLEAR] = "Too noisy to tell"};
    if (count > MOST_CASES_TO_NAME || (count && role == CONTEXT))
        finding_say(finding, "%s: %d case%s (%s to %s).", leads[outcome], count,
                    count == 1 ? "" : "s", as_speedup(least), as_speedup(most));
    else if (count)
        finding_say(finding, "%s: %s.", leads[outcome], cases->str);
}

void finding_sum_up(Finding *finding, Role role) {
    if (finding->matchups->len)
        finding_say(finding, "%s.", finding->subject);
    for (Outcome outcome = FASTER; outcome <= UNCLEAR; outcome++)
        say_outcome(finding, role, outcome);
}

void finding_rule_on_speed(Finding *finding) {
    Ruling if_close_calls_win = UNTESTED, if_they_lose = UNTESTED;
    for (guint i = 0; i < finding->matchups->len; i++) {
        const Matchup *c = matchup_at(finding, i);
        if (!c->decides)
            continue;
        const Outcome outcome = outcome_of(c->speedup);
        if (outcome != UNCLEAR)
            finding_case(finding, outcome == FASTER);
        const bool close = is_close_call(c->speedup);
        if_close_calls_win = ruling_with(if_close_calls_win, close || outcome == FASTER);
        if_they_lose = ruling_with(if_they_lose, !close && outcome == FASTER);
    }
    if (if_they_lose == UNTESTED)
        finding_say(finding, "No pair of verified kernels to compare runs here.");
    else
        finding_sum_up(finding, DECIDES);
    if (if_close_calls_win != if_they_lose)
        finding_say(finding, "The verdict rests on a close call: a quieter machine or more "
                             "--seconds may change it.");
}
