#include "runs/prediction.h"

#include "platform/fail.h"
#include "runs/read_csv.h"
#include "runs/stored_file.h"

enum { LIMIT_MIB = 1 };

#define REQUIRED(field) COLUMN_OF(Forecast, field, true)
#define OPTIONAL(field) COLUMN_OF(Forecast, field, false)

static const Column columns[] = {
    REQUIRED(lineup),       REQUIRED(tokens),       REQUIRED(threads), REQUIRED(type),
    OPTIONAL(tokens_per_s), OPTIONAL(base),         OPTIONAL(speedup), OPTIONAL(ms),
    OPTIONAL(time_share),   REQUIRED(weight_share), REQUIRED(weights), OPTIONAL(bytes),
    OPTIONAL(kernels),      OPTIONAL(guest),
};

Table *prediction_table(GArray *prediction) {
    return table_of_structs(prediction, columns, G_N_ELEMENTS(columns));
}

const Forecast *find_forecast(const GArray *prediction, const char *lineup, int64_t tokens,
                              const char *type) {
    for (guint i = 0; i < prediction->len; i++) {
        const Forecast *forecast = &g_array_index(prediction, Forecast, i);
        if (forecast->tokens == tokens && g_strcmp0(forecast->lineup, lineup) == 0 &&
            strcmp(forecast->type, type) == 0)
            return forecast;
    }
    return NULL;
}

static int in_reading_order(const void *a, const void *b) {
    const Forecast *left = a, *right = b;
    const int orders[] = {
        ORDER(forecast_is_memory(left), forecast_is_memory(right)),
        ORDER(left->guest != NULL, right->guest != NULL),
        strcmp(left->lineup, right->lineup),
        ORDER(left->tokens, right->tokens),
        ORDER(forecast_is_total(right), forecast_is_total(left)),
        ORDER(right->weights, left->weights),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++)
        if (orders[i])
            return orders[i];
    return strcmp(left->type, right->type);
}

void prediction_sort(GArray *prediction) {
    g_array_sort(prediction, in_reading_order);
}

static void check_totals(const char *folder, const GArray *prediction) {
    for (guint i = 0; i < prediction->len; i++) {
        const Forecast *row = &g_array_index(prediction, Forecast, i);
        const bool opens_batch =
            i == 0 || row[-1].lineup != row->lineup || row[-1].tokens != row->tokens;
        if (opens_batch && !forecast_is_total(row))
            fail("%s/" PREDICTION_FILE ": a lineup has a batch with no row of type '" ALL_TYPES
                 "': the file was edited",
                 folder);
    }
}

static void take_forecast(void *parsed, const Record *record, void *prediction) {
    const Forecast *forecast = parsed;
    if (find_forecast(prediction, forecast->lineup, forecast->tokens, forecast->type))
        fail_at(record->path, record->line, "an earlier row has the same lineup, tokens and type");
    if (forecast_is_total(forecast) && !(forecast->ms > 0 && forecast->tokens_per_s > 0))
        fail_at(record->path, record->line,
                "a row of type '" ALL_TYPES "' needs ms and tokens_per_s");
    g_array_append_vals(prediction, forecast, 1);
}

GArray *prediction_read(const char *folder, const json_t *facts) {
    if (!json_object_get(json_object_get(facts, "rows"), PREDICTION_FILE))
        return NULL;
    GArray *prediction = g_array_new(false, false, sizeof(Forecast));
    const CsvFile file = {PREDICTION_FILE,       LIMIT_MIB,        columns,
                          G_N_ELEMENTS(columns), sizeof(Forecast), take_forecast};
    read_csv(folder, &file, facts, prediction);
    prediction_sort(prediction);
    check_totals(folder, prediction);
    return prediction;
}
