#include "platform/cores.h"

#include <glib.h>
#include <stdbool.h>

static const struct {
    const char *vendor;
    int family, first_model, last_model;
    const char *core;
} x86_cores[] = {
    {"AMD", 23, 0x00, 0x2f, "Zen"},           {"AMD", 23, 0x30, 0xaf, "Zen 2"},
    {"AMD", 25, 0x00, 0x0f, "Zen 3"},         {"AMD", 25, 0x10, 0x1f, "Zen 4"},
    {"AMD", 25, 0x20, 0x5f, "Zen 3"},         {"AMD", 25, 0x60, 0xaf, "Zen 4"},
    {"AMD", 26, 0x00, 0x2f, "Zen 5"},         {"AMD", 26, 0x40, 0x4f, "Zen 5"},
    {"AMD", 26, 0x60, 0x7f, "Zen 5"},         {"Intel", 6, 60, 60, "Haswell"},
    {"Intel", 6, 63, 63, "Haswell"},          {"Intel", 6, 61, 61, "Broadwell"},
    {"Intel", 6, 79, 79, "Broadwell"},        {"Intel", 6, 78, 78, "Skylake"},
    {"Intel", 6, 94, 94, "Skylake"},          {"Intel", 6, 106, 106, "Ice Lake"},
    {"Intel", 6, 108, 108, "Ice Lake"},       {"Intel", 6, 125, 126, "Ice Lake"},
    {"Intel", 6, 140, 141, "Tiger Lake"},     {"Intel", 6, 143, 143, "Sapphire Rapids"},
    {"Intel", 6, 151, 151, "Alder Lake"},     {"Intel", 6, 154, 154, "Alder Lake"},
    {"Intel", 6, 167, 167, "Rocket Lake"},    {"Intel", 6, 170, 170, "Meteor Lake"},
    {"Intel", 6, 173, 174, "Granite Rapids"}, {"Intel", 6, 175, 175, "Sierra Forest"},
    {"Intel", 6, 183, 183, "Raptor Lake"},    {"Intel", 6, 186, 186, "Raptor Lake"},
    {"Intel", 6, 189, 189, "Lunar Lake"},     {"Intel", 6, 197, 198, "Arrow Lake"},
    {"Intel", 6, 207, 207, "Emerald Rapids"},
};

static const struct {
    int implementer, part;
    const char *core;
} arm_cores[] = {
    {0x41, 0xd03, "Cortex-A53"},  {0x41, 0xd05, "Cortex-A55"},  {0x41, 0xd07, "Cortex-A57"},
    {0x41, 0xd08, "Cortex-A72"},  {0x41, 0xd0b, "Cortex-A76"},  {0x41, 0xd0c, "Neoverse N1"},
    {0x41, 0xd0d, "Cortex-A77"},  {0x41, 0xd40, "Neoverse V1"}, {0x41, 0xd41, "Cortex-A78"},
    {0x41, 0xd44, "Cortex-X1"},   {0x41, 0xd46, "Cortex-A510"}, {0x41, 0xd47, "Cortex-A710"},
    {0x41, 0xd48, "Cortex-X2"},   {0x41, 0xd49, "Neoverse N2"}, {0x41, 0xd4d, "Cortex-A715"},
    {0x41, 0xd4e, "Cortex-X3"},   {0x41, 0xd4f, "Neoverse V2"}, {0x41, 0xd80, "Cortex-A520"},
    {0x41, 0xd81, "Cortex-A720"}, {0x41, 0xd82, "Cortex-X4"},   {0x41, 0xd84, "Neoverse V3"},
    {0x41, 0xd85, "Cortex-X925"}, {0x41, 0xd87, "Cortex-A725"}, {0x41, 0xd8e, "Neoverse N3"},
    {0x46, 0x001, "A64FX"},       {0x51, 0x001, "Oryon"},       {0xc0, 0xac3, "AmpereOne"},
};

static bool is_number(const char *text, int number) {
    return g_ascii_strtoll(text, NULL, 0) == number;
}

static char *x86_title(const char *name) {
    g_auto(GStrv) parts =
        g_regex_split_simple(" \\(family (\\d+), model (\\d+)\\)$", name, G_REGEX_RAW, 0);
    for (size_t i = 0; g_strv_length(parts) >= 3 && i < G_N_ELEMENTS(x86_cores); i++) {
        const gint64 model = g_ascii_strtoll(parts[2], NULL, 10);
        if (strstr(parts[0], x86_cores[i].vendor) && is_number(parts[1], x86_cores[i].family) &&
            model >= x86_cores[i].first_model && model <= x86_cores[i].last_model)
            return g_strdup_printf("%s (%s)", x86_cores[i].core, parts[0]);
    }
    return NULL;
}

static char *arm_title(const char *name) {
    g_auto(GStrv) parts =
        g_regex_split_simple("^Arm implementer (\\w+), part (\\w+)$", name, G_REGEX_RAW, 0);
    for (size_t i = 0; g_strv_length(parts) >= 3 && i < G_N_ELEMENTS(arm_cores); i++)
        if (is_number(parts[1], arm_cores[i].implementer) && is_number(parts[2], arm_cores[i].part))
            return g_strdup(arm_cores[i].core);
    return NULL;
}

char *cpu_title(const char *name) {
    return x86_title(name) ?: arm_title(name) ?: g_strdup(name);
}
