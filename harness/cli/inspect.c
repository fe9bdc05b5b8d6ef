#include "cli/command.h"
#include "cli/inspect_shares.h"
#include "cli/progress.h"
#include "inputs/model_survey.h"
#include "platform/fail.h"
#include "report/text.h"
#include "sources/ggml.h"

#include <inttypes.h>
#include <math.h>

enum { LARGE_BYTES = 256 << 20, NAME_WIDTH = 32, MAX_CODE_COLUMNS = 16, WIDE_CODE_COLUMNS = 8 };

static int code_count(const TensorStatistics *statistics) {
    return statistics->highest_code - statistics->lowest_code + 1;
}

static double share_of_codes(const TensorStatistics *statistics, int first, int count) {
    int64_t weights = 0;
    for (int i = first; i < first + count; i++)
        weights += statistics->code_counts[i];
    return (double)weights / (double)statistics->weights;
}

// Only Q4_0 has a reason to store d/16.
static double lossy_share(const Tally *tally) {
    return tally->format && strcmp(tally->format->name, "q4_0") == 0
               ? (double)tally->statistics->lossy_sixteenths / (double)tally->statistics->blocks
               : NAN;
}

static void add_shape(Table *table, const GgufTensor *tensor) {
    g_autoptr(GString) shape = g_string_new(NULL);
    for (int i = MAX(tensor->dimensions, 1); i-- > 0;)
        g_string_append_printf(shape, "%" PRId64 "%s", tensor->shape[i], i ? "x" : "");
    table_text(table, shape->str);
}

static void add_empty_cells(Table *table, int count) {
    while (count--)
        table_text(table, NULL);
}

static void add_oddities(Table *table, const TensorStatistics *statistics) {
    if (!statistics) {
        add_empty_cells(table, 4);
        return;
    }
    table_integer(table, statistics->stray_bytes);
    table_integer(table, statistics->zero_scales);
    table_integer(table, statistics->subnormal_scales);
    table_integer(table, statistics->non_finite_scales);
}

static void survey(const Model *model, Surveyor surveyor) {
    const uint64_t bytes = model_decodable_bytes(model);
    if (bytes >= LARGE_BYTES) {
        progress_begin("Reading %.1f GB of weights", (double)bytes / 1e9);
        surveyor.progress = progress_update;
    }
    model_survey(model, &surveyor);
}

// For programs: one wide row for each tensor, then one for each type.

typedef struct {
    Style style;
    Table *tensors, *totals;
} Records;

static void add_code_shares(Table *table, const TensorStatistics *statistics, Style style) {
    json_auto_t *array = json_array();
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < code_count(statistics); i++) {
        const double share = share_of_codes(statistics, i, 1);
        if (style == AS_JSON)
            json_array_append_new(array, json_real(share));
        else
            g_string_append_printf(text, "%s%.7g", i ? " " : "", share);
    }
    g_ptr_array_add(table->cells, style == AS_JSON ? json_incref(array) : json_string(text->str));
}

static void add_figures(Table *table, const Tally *tally, Style style) {
    table_text(table, tally->first->type_name);
    table_integer(table, tally->first->type);
    table_integer(table, tally->tensors);
    table_integer(table, tally->skipped);
    table_integer(table, tally->weights);
    table_integer(table, tally->bytes);
    table_number(table, bits_per_weight(tally));
    add_oddities(table, tally->statistics);
    table_number(table, lossy_share(tally));
    if (!tally->statistics) {
        add_empty_cells(table, 3);
        return;
    }
    table_integer(table, tally->statistics->blocks);
    table_integer(table, tally->statistics->lowest_code);
    add_code_shares(table, tally->statistics, style);
}

static void record_tensor(const Tally *tally, void *context) {
    const Records *records = context;
    table_text(records->tensors, "tensor");
    table_text(records->tensors, tally->first->name);
    add_shape(records->tensors, tally->first);
    table_text(records->tensors, gguf_status_text(tally->first->status));
    add_figures(records->tensors, tally, records->style);
    const bool has_scale = tally->format && tally->format->tensor_scale_type != PB_SCALE_NONE;
    table_number(records->tensors, has_scale ? tally->first->scale : NAN);
}

static void record_total(const Tally *tally, void *context) {
    const Records *records = context;
    table_text(records->totals, "total");
    add_empty_cells(records->totals, 3);
    add_figures(records->totals, tally, records->style);
    add_empty_cells(records->totals, 1);
}

static void print_records(const Model *model, Style style) {
    const char *columns = "scope,name,shape,skip_reason,type,type_id,tensors,skipped,weights,bytes,"
                          "bits_per_weight,stray_bytes,zero_scales,subnormal_scales,"
                          "non_finite_scales,d16_share,blocks,lowest_code,code_shares,tensor_scale";
    g_autoptr(Table) tensors = table_new(columns), totals = table_new(columns);
    Records records = {style, tensors, style == AS_CSV ? tensors : totals};
    survey(model, (Surveyor){.tensor = record_tensor, .total = record_total, .context = &records});
    if (style == AS_CSV) {
        table_print(tensors, style, stdout);
        return;
    }
    const Gguf *gguf = model->gguf;
    json_auto_t *whole = json_pack(
        "{s:s, s:i, s:I, s:i, s:i, s:i, s:o, s:o, s:o}", "file", model->name, "version",
        (int)gguf->version, "alignment", (json_int_t)gguf->alignment, "part", gguf->part, "parts",
        gguf->parts, "parts_read", (int)model->files->len, "shares", model_shares_json(model),
        "tensors", table_to_json(tensors), "totals", table_to_json(totals));
    print_json(whole, stdout);
}

// For people: several narrow tables.

typedef struct {
    const pb_format *format;
    int codes_per_column;
    Table *table;
} CodeTable;

typedef struct {
    Style style;
    Table *tensors, *oddities, *totals;
    GArray *code_tables;
} Page;

// Names differ at both ends, so a terminal gets a long one without its middle.
static void add_name(Table *table, const char *name, Style style) {
    const long length = g_utf8_strlen(name, -1), head = NAME_WIDTH / 2 - 2;
    if (style != AS_TEXT || length <= NAME_WIDTH)
        table_text(table, name);
    else
        table_printf(table, "%.*s...%s", (int)(g_utf8_offset_to_pointer(name, head) - name), name,
                     g_utf8_offset_to_pointer(name, length - (NAME_WIDTH - head - 3)));
}

static void add_rounded(Table *table, double number, int decimals) {
    if (isnan(number))
        table_text(table, NULL);
    else
        table_printf(table, "%.*f", decimals, number);
}

static CodeTable code_table_for(Page *page, const Tally *tally) {
    for (guint i = 0; i < page->code_tables->len; i++)
        if (g_array_index(page->code_tables, CodeTable, i).format == tally->format)
            return g_array_index(page->code_tables, CodeTable, i);
    const int count = code_count(tally->statistics);
    const CodeTable codes = {tally->format,
                             count > MAX_CODE_COLUMNS ? count / WIDE_CODE_COLUMNS : 1,
                             table_new("tensor")};
    for (int i = 0; i < count; i += codes.codes_per_column) {
        g_autofree char *column = g_strdup_printf(">%d", tally->statistics->lowest_code + i);
        table_add_column(codes.table, column);
    }
    g_array_append_val(page->code_tables, codes);
    return codes;
}

static void show_statistics(Page *page, const char *name, const Tally *tally) {
    if (!tally->statistics)
        return;
    const CodeTable codes = code_table_for(page, tally);
    const int count = code_count(tally->statistics), step = codes.codes_per_column;
    const bool is_crowded = page->style == AS_TEXT && count / step > WIDE_CODE_COLUMNS;
    add_name(codes.table, name, page->style);
    for (int i = 0; i < count; i += step)
        add_rounded(codes.table, 100 * share_of_codes(tally->statistics, i, step),
                    is_crowded ? 0 : 2);

    add_name(page->oddities, name, page->style);
    table_text(page->oddities, tally->first->type_name);
    add_oddities(page->oddities, tally->statistics);
    add_rounded(page->oddities, 100 * lossy_share(tally), 3);
}

static void show_tensor(const Tally *tally, void *context) {
    Page *page = context;
    add_name(page->tensors, tally->first->name, page->style);
    table_text(page->tensors, tally->first->type_name);
    add_shape(page->tensors, tally->first);
    add_rounded(page->tensors, bits_per_weight(tally), 4);
    table_text(page->tensors, gguf_status_text(tally->first->status));
    show_statistics(page, tally->first->name, tally);
}

static void show_total(const Tally *tally, void *context) {
    Page *page = context;
    table_text(page->totals, tally->first->type_name);
    table_integer(page->totals, tally->tensors);
    table_integer(page->totals, tally->skipped);
    table_integer(page->totals, tally->weights);
    table_integer(page->totals, tally->bytes);
    add_rounded(page->totals, bits_per_weight(tally), 4);
    show_statistics(page, "(all)", tally);
}

// Frees the table.
static void print_section(const char *title, Table *table, Style style) {
    if (table->cells->len > 0) {
        fputs(style == AS_TEXT ? "\n" : "", stdout);
        print_paragraph(title, style, stdout);
        fputs(style == AS_TEXT ? "" : "\n", stdout);
        table_print(table, style, stdout);
    }
    table_free(table);
}

static void print_summary(const Model *model, Style style) {
    const Gguf *gguf = model->gguf;
    g_autoptr(GString) heading = g_string_new(NULL);
    g_string_printf(heading, "Model %s: GGUF version %u, %zu tensor%s, alignment %u", model->name,
                    gguf->version, gguf->tensor_count, gguf->tensor_count == 1 ? "" : "s",
                    gguf->alignment);
    if (model->files->len > 1)
        g_string_append_printf(heading, ", in %u parts", model->files->len);
    else if (gguf->parts > 1)
        g_string_append_printf(heading, ", part %d of %d", gguf->part, gguf->parts);
    print_paragraph(heading->str, style, stdout);
}

static void print_tensors(const Model *model, Style style) {
    g_autoptr(GArray) code_tables = g_array_new(false, false, sizeof(CodeTable));
    Page page = {style, table_new("tensor,type,>shape,>bits/weight,skipped"),
                 table_new("tensor,type,>stray bytes,>zero,>subnormal,>non-finite,>d/16 %"),
                 table_new("type,>tensors,>skipped,>weights,>bytes,>bits/weight"), code_tables};
    survey(model, (Surveyor){.tensor = show_tensor, .total = show_total, .context = &page});
    print_section("Tensors, with the row length last in each shape:", page.tensors, style);
    for (guint i = 0; i < code_tables->len; i++) {
        const CodeTable *codes = &g_array_index(code_tables, CodeTable, i);
        g_autofree char *title =
            g_strdup_printf("Per cent of %s weights with each code%s:", codes->format->name,
                            codes->codes_per_column > 1 ? ", up to the next column's" : "");
        print_section(title, codes->table, style);
    }
    print_section("Bytes that no packer emits, odd scales, and scales that d/16 would change:",
                  page.oddities, style);
    print_section("Totals:", page.totals, style);
}

static void print_page(const Model *model, Style style, bool full) {
    print_summary(model, style);
    print_model_shares(model, style, full);
    if (full)
        print_tensors(model, style);
    else if (style == AS_TEXT)
        print_paragraph("--full lists each tensor, with its codes and odd scales.", style, stdout);
}

static int inspect_command(const Options *options) {
    if (g_strv_length(options->arguments) != 1)
        fail("inspect takes one GGUF file. See 'packbench inspect --help'");
    if (options->ggml)
        ggml_define_gguf_types(ggml_open(options->ggml, false));
    g_autoptr(Model) model = model_open(options->arguments[0]);
    if (options->style == AS_CSV || options->style == AS_JSON)
        print_records(model, options->style);
    else
        print_page(model, options->style, options->full);
    fflush(stdout);
    if (model->absence)
        print_paragraph(model->absence, AS_TEXT, stderr);
    return 0;
}

COMMAND(.order = 7, .name = "inspect", .arguments = "FILE.gguf",
        .summary = "Show a model's types, and its tensors' codes and scales",
        .examples = "Examples:\n"
                    "  packbench inspect model.gguf\n"
                    "  packbench inspect model.gguf --full\n"
                    "  packbench inspect model.gguf -o csv > tensors.csv\n"
                    "  packbench inspect model.gguf --ggml fork/build",
        .options = FULL_OPTION | GGML_OPTION, .run = inspect_command);
