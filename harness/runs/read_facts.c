#include "runs/read_facts.h"

#include "platform/fail.h"
#include "runs/run.h"
#include "runs/stored_file.h"

enum { LIMIT_MIB = 1 };

static bool is_text(const json_t *value) {
    return json_is_string(value);
}

static bool is_count(const json_t *value) {
    return json_is_integer(value) && json_integer_value(value) >= 0;
}

static bool is_integer(const json_t *value) {
    return json_is_integer(value);
}

static bool is_flag(const json_t *value) {
    return json_is_boolean(value);
}

static bool is_object(const json_t *value) {
    return json_is_object(value);
}

static bool is_date(const json_t *value) {
    g_autoptr(GDateTime) date =
        is_text(value) ? g_date_time_new_from_iso8601(json_string_value(value), NULL) : NULL;
    return date != NULL;
}

static bool is_list_of_text(const json_t *value) {
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!is_text(json_array_get(value, i)))
            return false;
    return json_is_array(value);
}

typedef struct {
    bool (*holds)(const json_t *value);
    const char *description;
} Kind;

static const Kind text = {is_text, "text"}, count = {is_count, "a whole number from 0 up"},
                  integer = {is_integer, "a whole number"}, flag = {is_flag, "true or false"},
                  object = {is_object, "an object"},
                  date = {is_date, "a date such as 2027-01-31T12:00:00Z"},
                  list = {is_list_of_text, "a list of text"};

// An object comes before its members, which are looked for only if it is there.
typedef struct {
    const char *name;
    const Kind *kind;
    bool optional;
} Fact;

static const Fact known_facts[] = {
    {"date", &date, false},
    {"cpu", &object, false},
    {"cpu/name", &text, false},
    {"cpu/architecture", &text, false},
    {"cpu/features", &text, false},
    {"cpu/masked", &text, false},
    {"cpu/virtual", &flag, false},
    {"cpu/pinned_to", &integer, false},
    {"caches", &object, false},
    {"caches/l1", &count, false},
    {"caches/l2", &count, false},
    {"caches/l3", &count, false},
    {"caches/assumed", &flag, false},
    {"build", &object, false},
    {"build/compiler", &text, false},
    {"build/flags", &text, false},
    {"build/commit", &text, false},
    {"sources", &object, false},
    {"sources/ggml", &object, true},
    {"sources/ggml/version", &text, false},
    {"sources/model", &object, true},
    {"sources/model/file", &text, false},
    {"seed", &integer, false},
    {"processes", &count, false},
    {"offset", &count, false},
    {"cycles_source", &text, false},
    {"events", &list, false},
    {"warnings", &list, false},
    {"wrong_kernels", &list, false},
    {"rows", &object, true},
    {"rows/summary.csv", &count, true},
    {"rows/samples.csv", &count, true},
};

// jansson keeps no positions, so this finds the keys in the text: as many of them as are there.
static size_t line_of(const char *contents, const char *name) {
    g_auto(GStrv) keys = g_strsplit(name, "/", 0);
    const char *place = contents;
    for (char **key = keys; *key; key++) {
        g_autofree char *quoted = g_strdup_printf("\"%s\"", *key);
        const char *found = strstr(place, quoted);
        place = found ? found : place;
    }
    return line_at(contents, place);
}

static void check_fact(const char *path, const char *contents, const json_t *facts,
                       const Fact *fact) {
    g_auto(GStrv) keys = g_strsplit(fact->name, "/", 0);
    const json_t *parent = NULL, *value = facts;
    for (char **key = keys; *key; key++) {
        parent = value;
        value = json_object_get(parent, *key);
    }
    if (value ? !fact->kind->holds(value) : parent && !fact->optional)
        fail_at(path, line_of(contents, fact->name), "%s %s %s", fact->name,
                value ? "must be" : "is missing: it should be", fact->kind->description);
}

// In one spelling, dates sort as text.
static void respell_date(json_t *stored) {
    g_autoptr(GDateTime) given = g_date_time_new_from_iso8601(json_string_value(stored), NULL);
    g_autoptr(GDateTime) utc = g_date_time_to_utc(given);
    g_autofree char *spelling = utc ? g_date_time_format_iso8601(utc) : NULL;
    json_string_set(stored, spelling);
}

json_t *read_facts(const char *folder) {
    g_autofree char *path = g_build_filename(folder, "run.json", NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        fail("'%s' is not a run folder: %s", folder,
             g_file_test(folder, G_FILE_TEST_EXISTS) ? "it holds no run.json"
                                                     : "it does not exist");
    g_autofree char *contents = read_stored_file(path, LIMIT_MIB);
    json_error_t error;
    json_t *facts = json_loads(contents, JSON_REJECT_DUPLICATES, &error);
    if (!facts)
        fail_at(path, (size_t)MAX(error.line, 1), "%s: %s",
                json_error_code(&error) == json_error_premature_end_of_input
                    ? "the file is truncated"
                    : "not valid JSON",
                error.text);
    check_fact(path, contents, facts, &(Fact){"format_version", &count, false});
    const json_int_t version = json_integer_value(json_object_get(facts, "format_version"));
    if (version < 1 || version > RUN_FORMAT_VERSION)
        fail_at(path, line_of(contents, "format_version"),
                "format version %" JSON_INTEGER_FORMAT
                " %s, and this packbench reads up to version %d",
                version, version ? "needs a newer packbench" : "never existed", RUN_FORMAT_VERSION);
    for (size_t i = 0; i < G_N_ELEMENTS(known_facts); i++)
        check_fact(path, contents, facts, &known_facts[i]);
    if (json_array_size(json_object_get(facts, "events")) > MAX_EXTRA_EVENTS)
        fail_at(path, line_of(contents, "events"), "there are more than %d events",
                MAX_EXTRA_EVENTS);
    respell_date(json_object_get(facts, "date"));
    return facts;
}
