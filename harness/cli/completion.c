#include "cli/completion.h"

#include "claims/claim.h"
#include "cli/command.h"
#include "sources/pattern.h"

typedef struct {
    const char *typed;
    size_t settled;    // how much of `typed` every candidate keeps: up to a comma or a slash
    const char *kind;  // of what the shell should add by itself
    GHashTable *words; // a set
} Offer;

static void settle_up_to(Offer *offer, char separator) {
    const char *last = strrchr(offer->typed, separator);
    offer->settled = last ? (size_t)(last + 1 - offer->typed) : 0;
}

static void offer_word(Offer *offer, const char *word, const char *suffix) {
    if (g_str_has_prefix(word, offer->typed + offer->settled))
        g_hash_table_add(offer->words, g_strdup_printf("%.*s%s%s", (int)offer->settled,
                                                       offer->typed, word, suffix));
}

// One part of FORMAT/OP/VARIANT at a time, of the kernels that the parts before it select.
static void offer_name_part(Offer *offer, const Kernel *kernel, const char *after_op) {
    g_autofree char *pattern = g_strndup(offer->typed, offer->settled);
    g_auto(GStrv) parts = g_strsplit(pattern, "/", 0);
    const guint part = *pattern ? g_strv_length(parts) - 1 : 0;
    const pb_format *format = kernel->format;
    if (part == 0) {
        offer_word(offer, format->name, "/");
        if (*after_op == '/')
            offer_word(offer, format->family, "/");
    } else if (part <= 2 && pattern_selects(pattern, kernel->name, format->family)) {
        offer_word(offer, part == 1 ? pb_op_name(kernel->op) : kernel->variant,
                   part == 1 ? after_op : "");
    }
}

static void offer_kernel_facts(Offer *offer, const char *placeholder) {
    const bool is_pattern = strstr(placeholder, "PATTERN"), is_spec = strstr(placeholder, "SPEC");
    settle_up_to(offer, is_pattern || is_spec ? '/' : ',');
    Catalog *catalog = catalog_new(pb_get_catalog(), NULL);
    for (guint i = 0; i < catalog->kernels->len; i++) {
        const Kernel *kernel = catalog->kernels->pdata[i];
        if (is_pattern || is_spec)
            offer_name_part(offer, kernel, is_spec ? "=" : "/");
        else if (strstr(placeholder, "VARIANT"))
            offer_word(offer, kernel->variant, "");
        else if (strstr(placeholder, "ISA"))
            offer_word(offer, kernel->isa, "");
    }
    catalog_free(catalog);
}

// A placeholder is an argument or a value as the help spells it. Any other is taken for a path.
static void offer_placeholder(Offer *offer, const char *placeholder) {
    if (g_regex_match_simple("PATTERN|SPEC|VARIANT|ISA", placeholder, 0, 0)) {
        offer_kernel_facts(offer, placeholder);
    } else if (g_regex_match_simple("\\bID\\b", placeholder, 0, 0)) {
        g_autoptr(GPtrArray) claims = claims_select((char *[]){NULL});
        for (guint i = 0; i < claims->len; i++)
            offer_word(offer, ((const Claim *)claims->pdata[i])->id, "");
    } else if (g_regex_match_simple("DIR|RUN", placeholder, 0, 0)) {
        offer->kind = "folders";
    } else if (!g_regex_match_simple("^(N|S|LIST|PERCENT)$", placeholder, 0, 0)) {
        offer->kind = "files";
    }
}

static void offer_value(Offer *offer, const Option *option) {
    if (!option->choices) {
        offer_placeholder(offer, option->value);
        return;
    }
    settle_up_to(offer, ',');
    g_auto(GStrv) choices = g_strsplit(option->choices, " ", 0);
    for (char **choice = choices; *choice; choice++)
        offer_word(offer, *choice, "");
}

static void offer_argument(Offer *offer, const Command *command, guint position) {
    g_auto(GStrv) placeholders = g_strsplit(command->arguments ? command->arguments : "", " ", 0);
    const guint count = g_strv_length(placeholders);
    if (position < count || (count && strstr(placeholders[count - 1], "...")))
        offer_placeholder(offer, placeholders[MIN(position, count - 1)]);
}

static void offer_options(Offer *offer, const Command *command) {
    offer_word(offer, "--help", "");
    for (const Option *option = NULL; (option = next_option(command, option));) {
        g_autofree char *word = g_strconcat("--", option->name, NULL);
        offer_word(offer, word, "");
    }
}

// NULL for a flag, which awaits no value.
static const Option *option_spelt(const Command *command, const char *word) {
    for (const Option *option = NULL; (option = next_option(command, option));)
        if ((g_str_has_prefix(word, "--") && strcmp(word + 2, option->name) == 0) ||
            (option->letter && strcmp(word, (char[]){'-', option->letter, 0}) == 0))
            return option->value ? option : NULL;
    return NULL;
}

// bash makes a word of each '=' and ':', so --kernel=F/OP=FILE:SYMBOL comes as seven.
static void offer_after_command(Offer *offer, const Command *command, char **words) {
    const Option *awaited = NULL;
    char joint = 0; // the '=' or ':' that ties the next word to the one before
    guint position = 0;
    for (; words[1]; words++) {
        if (strcmp(*words, "=") == 0 || strcmp(*words, ":") == 0)
            joint = awaited ? 0 : **words;
        else if (awaited || joint)
            awaited = NULL, joint = 0;
        else if (**words == '-')
            awaited = option_spelt(command, *words);
        else
            position++;
    }
    if (awaited)
        offer_value(offer, awaited);
    else if (joint)
        offer->kind = joint == '=' ? "files" : "words";
    else if (*offer->typed == '-')
        offer_options(offer, command);
    else
        offer_argument(offer, command, position);
}

void print_completions(char **words) {
    const guint count = g_strv_length(words);
    g_autoptr(GHashTable) set = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Offer offer = {.typed = count ? words[count - 1] : "", .kind = "words", .words = set};
    if (count <= 1) {
        offer_word(&offer, "help", "");
        if (*offer.typed == '-') {
            offer_word(&offer, "--help", "");
            offer_word(&offer, "--version", "");
        }
    }
    if (count <= 1 || (count == 2 && strcmp(*words, "help") == 0))
        for (const Command *const *command = commands(); *command; command++)
            offer_word(&offer, (*command)->name, "");
    else if (command_find(*words))
        offer_after_command(&offer, command_find(*words), words + 1);
    puts(offer.kind);
    g_autofree gpointer *offered = g_hash_table_get_keys_as_array(set, NULL);
    for (gpointer *word = offered; *word; word++)
        puts(*word);
}
