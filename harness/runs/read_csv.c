#include "runs/read_csv.h"

#include "runs/stored_file.h"

#include <csv.h>
#include <math.h>

enum { ABSENT = -1 };

typedef struct {
    const CsvFile *file;
    void *context, *row;
    const char *path;
    size_t line, breaks_in_cells, rows;
    int last_break;
    char decimal_mark; // the first that the file used
    GString *text;     // the current line's cells, each ended by a zero
    GArray *starts;    // of size_t, into `text`
    guint width;       // of the header; 0 until it is read
    int *places;       // of each column in the header
    const char **cells;
    GString *last_cell_above;
    bool may_be_cut; // the current line has no line break
} Reader;

#define refuse(reader, ...) fail_at((reader)->path, (reader)->line, __VA_ARGS__)

static char *cell_at(const Reader *reader, guint place) {
    return reader->text->str + g_array_index(reader->starts, size_t, place);
}

static const char *without_apostrophe(const char *cell) {
    return cell + (*cell == '\'' && needs_apostrophe(cell));
}

static void read_header(Reader *reader) {
    if (strcmp(cell_at(reader, 0), "sep=") == 0) // a hint for Excel, above the header
        return;
    reader->width = reader->starts->len;
    for (size_t c = 0; c < reader->file->column_count; c++) {
        const Column *column = &reader->file->columns[c];
        reader->places[c] = ABSENT;
        for (guint place = 0; place < reader->width; place++) {
            if (g_ascii_strcasecmp(without_apostrophe(g_strstrip(cell_at(reader, place))),
                                   column->name) != 0)
                continue;
            if (reader->places[c] != ABSENT)
                refuse(reader, "two columns are named '%s'", column->name);
            reader->places[c] = (int)place;
        }
        if (reader->places[c] == ABSENT && column->required)
            refuse(reader, "the header has no column '%s'", column->name);
    }
}

// One file has one decimal mark, so the other can only be separating thousands.
static double parse_number(Reader *reader, const char *name, char *cell) {
    char *mark = cell;
    while (g_ascii_isdigit(*mark))
        mark++;
    const char spelling = *mark;
    if (spelling == '.' || spelling == ',') {
        if (reader->decimal_mark && reader->decimal_mark != spelling)
            refuse(reader,
                   "%s '%.40s' is ambiguous, since earlier numbers have '%c' as their decimal "
                   "mark: save it without thousands separators",
                   name, cell, reader->decimal_mark);
        reader->decimal_mark = spelling;
        *mark = '.';
    }
    char *end;
    const double number = g_ascii_strtod(cell, &end);
    *mark = spelling;
    if (*end || !isfinite(number) || number < 0 || g_ascii_tolower(spelling) == 'x')
        refuse(reader, "%s '%.40s' is not a plain number from 0 up", name, cell);
    // Far beyond any measurement, and near enough that products and ratios stay finite.
    if (number > 1e30 || (number > 0 && number < 1e-30))
        refuse(reader, "%s '%.40s' is out of range", name, cell);
    return number;
}

// 1e+05 is exact, but 1.23457E+11 is what a spreadsheet leaves of a longer number.
static int64_t parse_integer_with_exponent(Reader *reader, const char *name, char *cell) {
    const double number = parse_number(reader, name, cell);
    const size_t mantissa = strcspn(cell, "eE");
    if (number != floor(number) || number > 1e15 ||
        (mantissa > 1 && number >= pow(10, (double)mantissa - 1)))
        refuse(reader, "%s '%.40s' is rounded: save it as a whole number in plain digits", name,
               cell);
    return (int64_t)number;
}

// 4096.0 is how data frames write a column with gaps, but 16.000 may be sixteen thousand.
static int64_t parse_integer(Reader *reader, const char *name, char *cell) {
    const char *end = cell;
    int64_t integer = 0;
    for (; g_ascii_isdigit(*end) && end - cell < 18; end++)
        integer = 10 * integer + (*end - '0');
    if (end > cell && strpbrk(end, "eE"))
        return parse_integer_with_exponent(reader, name, cell);
    if (*end && (end == cell || !strchr(".,", *end) ||
                 (strcmp(end + 1, "0") != 0 && strcmp(end + 1, "00") != 0)))
        refuse(reader, "%s '%.40s' is not a whole number in plain digits", name, cell);
    return integer;
}

static void read_cell(Reader *reader, const Column *column, char *cell) {
    void *field = (char *)reader->row + column->offset;
    if (!*cell && column->required)
        refuse(reader, "%s is empty", column->name);
    if (column->type == NUMBER_COLUMN) {
        *(double *)field = *cell ? parse_number(reader, column->name, cell) : NAN;
    } else if (column->type == INTEGER_COLUMN) {
        *(int64_t *)field = parse_integer(reader, column->name, cell);
    } else {
        const char **text = field; // still the row above's, which is often the same
        const char *own = without_apostrophe(cell);
        if (*text && strcmp(*text, own) == 0)
            return;
        if (!g_utf8_validate(own, -1, NULL))
            refuse(reader, "%s is not UTF-8: save the file as CSV in UTF-8", column->name);
        *text = *own ? g_intern_string(own) : NULL;
    }
}

static void read_row(Reader *reader) {
    const guint count = reader->starts->len;
    if (count < reader->width)
        refuse(reader, "the row is truncated: it has %u cells, and the header has %u", count,
               reader->width);
    for (guint place = reader->width; place < count; place++)
        if (*cell_at(reader, place))
            refuse(reader, "the row has %u cells, and the header has only %u", count,
                   reader->width);
    // Some spreadsheets leave out the last line break, but so does a cut inside the last cell.
    const bool doubtful = reader->may_be_cut && count == reader->width &&
                          strcmp(cell_at(reader, count - 1), reader->last_cell_above->str) != 0;
    g_string_assign(reader->last_cell_above, cell_at(reader, reader->width - 1));
    char empty[] = "";
    for (size_t c = 0; c < reader->file->column_count; c++) {
        const Column *column = &reader->file->columns[c];
        const int place = reader->places[c];
        if (doubtful && place == (int)count - 1)
            refuse(reader,
                   "the file may be truncated inside %s: if it is whole, end it with a line break",
                   column->name);
        char *cell = place == ABSENT ? empty : cell_at(reader, (guint)place);
        read_cell(reader, column, cell);
        reader->cells[c] = place == ABSENT ? "" : cell;
    }
    reader->rows++;
    reader->file->take(reader->row,
                       &(Record){reader->path, reader->line, reader->file->columns,
                                 reader->file->column_count, reader->cells},
                       reader->context);
}

static void end_cell(void *cell, size_t bytes, void *data) {
    Reader *reader = data;
    g_array_append_val(reader->starts, reader->text->len);
    g_string_append_len(reader->text, cell, (gssize)bytes + 1);
    for (const char *at = cell; *at; at++)
        reader->breaks_in_cells += *at == '\n';
}

static void end_line(int line_break, void *data) {
    Reader *reader = data;
    const bool ends_crlf = line_break == '\n' && reader->last_break == '\r' && !reader->starts->len;
    if (reader->text->len > reader->starts->len) // some cell is not empty
        (reader->width ? read_row : read_header)(reader);
    reader->line += !ends_crlf + reader->breaks_in_cells;
    reader->last_break = line_break;
    reader->breaks_in_cells = 0;
    g_string_truncate(reader->text, 0);
    g_array_set_size(reader->starts, 0);
}

// Where the comma is the decimal mark, spreadsheets separate cells by semicolons.
static unsigned char separator_of(const char *text) {
    const char *first = strpbrk(text, ",;\t");
    return first ? (unsigned char)*first : ',';
}

static void parse(Reader *reader, const char *text) {
    const size_t bytes = strlen(text);
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL | CSV_APPEND_NULL);
    csv_set_delim(&parser, separator_of(text));
    csv_set_blk_size(&parser, 1 << 16);
    if (csv_parse(&parser, text, bytes, end_cell, end_line, reader) != bytes)
        refuse(reader, "a quotation mark is out of place");
    reader->may_be_cut = bytes && text[bytes - 1] != '"';
    if (csv_fini(&parser, end_cell, end_line, reader) != 0)
        refuse(reader, "a quotation is never closed: the file may be truncated");
    csv_free(&parser);
}

size_t read_csv(const char *folder, const CsvFile *file, const json_t *facts, void *context) {
    g_autofree char *path = g_build_filename(folder, file->name, NULL);
    g_autofree char *contents = read_stored_file(path, file->limit_mib);
    g_autofree void *row = g_malloc0(file->row_bytes);
    g_autofree int *places = g_new(int, file->column_count);
    g_autofree const char **cells = g_new(const char *, file->column_count);
    g_autoptr(GString) text = g_string_new(NULL), above = g_string_new(NULL);
    g_autoptr(GArray) starts = g_array_new(false, false, sizeof(size_t));
    Reader reader = {.file = file,
                     .context = context,
                     .row = row,
                     .path = path,
                     .line = 1,
                     .text = text,
                     .starts = starts,
                     .places = places,
                     .cells = cells,
                     .last_cell_above = above};
    parse(&reader, contents);
    reader.line = MAX(reader.line - 1, 1);
    if (!reader.rows)
        refuse(&reader, "the file has no rows: it is empty or truncated");
    const json_t *count = json_object_get(json_object_get(facts, "rows"), file->name);
    const size_t written = (size_t)json_integer_value(count);
    if (count && reader.rows != written)
        refuse(&reader, "the file ends after %zu rows, and run.json says it has %zu: %s",
               reader.rows, written,
               reader.rows < written ? "it is truncated, or rows were deleted" : "rows were added");
    return reader.line;
}
