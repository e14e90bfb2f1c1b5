/* Rows of cells from delimited text. libcsv is fed a line at a time, so that each row knows where it starts.
 */
#include "grid.h"

#include "assay/base/utf8.h"
#include "assay/formats/io/input.h"
#include "csv_quotes.h"

#include <csv.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Grid grid;
    Input *input;
    const char *name;
    struct csv_parser parser;
    char separator;
    bool has_quotes; /* around cells; else they are text */
    QuoteScan quotes;
    size_t most_byte, read_byte;
    int64_t line; /* of the next byte */
    bool is_after_cr;

    /* The row being read. */
    Arena *arena;
    StringList *cells;
    bool is_whole, has_bad_bytes;
} CsvGrid;

/* A spreadsheet would take such a cell for a formula, so writers put an apostrophe before it. */
static bool is_guarded(const char *cell) {
    const char first = cell[strspn(cell, "' ")];
    return cell[0] == '\'' && first && strchr("=+-@\t\r", first);
}

static void end_cell(void *data, size_t size, void *context) {
    CsvGrid *csv = context;
    csv->grid.is_past_limit = csv->cells->count == GRID_COLUMN_LIMIT;
    if (csv->grid.is_past_limit)
        return;
    const char *cell = arena_copy(csv->arena, size ? data : "", size);
    csv->has_bad_bytes |= strlen(cell) != size || utf8_valid_size(cell, size) != size;
    LIST_PUSH(csv->arena, csv->cells, cell + is_guarded(cell));
}

static void end_row(int terminator, void *context) {
    (void)terminator;
    CsvGrid *csv = context;
    csv->is_whole = true;
}

/* Text is kept as it is, and libcsv would trim it. */
static int is_never_space(unsigned char byte) {
    (void)byte;
    return 0;
}

static int is_space(unsigned char byte) {
    return byte == ' ';
}

/* libcsv would stop short of the line's end if memory ran out. */
static void *resize(void *memory, size_t size) {
    return memory_resize(memory, size, 1);
}

static void start_parser(CsvGrid *csv, bool is_padded) {
    (void)csv_init(&csv->parser, 0);
    csv_set_realloc_func(&csv->parser, resize);
    csv_set_delim(&csv->parser, (unsigned char)csv->separator);
    csv_set_quote(&csv->parser, csv->has_quotes ? '"' : 0);
    csv_set_space_func(&csv->parser, is_padded ? is_space : is_never_space);
    /* It grows a cell by this much at a time. */
    csv_set_blk_size(&csv->parser, (size_t)64 * 1024);
}

/* A quote that is open at the end of the file takes in one more line break; any other row ends with it. */
static bool finish(CsvGrid *csv, size_t row_byte, Error *error) {
    if (row_byte == 0)
        return true;
    (void)csv_parse(&csv->parser, "\n", 1, end_cell, end_row, csv);
    if (csv->quotes.has_stray)
        (void)csv_fini(&csv->parser, end_cell, end_row, csv);
    return csv->is_whole ||
           error_set(error,
                     "%s:%" PRId64 ": a quoted cell in this row never ends; close it, and write each quote "
                     "inside it twice",
                     csv->name, csv->grid.line);
}

/* Feeds up to the next line break, and returns how many bytes of a row that was. */
static size_t feed_line(CsvGrid *csv, const InputWindow *window, bool is_mid_row) {
    size_t size = 0;
    while (size < window->size && window->data[size] != '\n' && window->data[size] != '\r')
        size++;
    const bool is_blank = size == 0 && !is_mid_row;
    const int end = size < window->size ? (unsigned char)window->data[size++] : 0;
    if (!is_mid_row)
        csv->grid.line = csv->line;
    csv->line += end == '\r' || (end == '\n' && !(size == 1 && csv->is_after_cr));
    csv->is_after_cr = end == '\r';
    if (csv->has_quotes)
        quotes_scan(&csv->quotes, window->data, size);
    (void)csv_parse(&csv->parser, window->data, size, end_cell, end_row, csv);
    if (csv->quotes.has_stray && end && csv->quotes.place != IN_QUOTES)
        (void)csv_fini(&csv->parser, end_cell, end_row, csv);
    input_consume(csv->input, size);
    csv->read_byte += size;
    return is_blank ? 0 : size;
}

static bool next(Grid *grid, Arena *arena, StringList *cells, Error *error) {
    CsvGrid *csv = (CsvGrid *)grid;
    const InputWindow *window = input_window(csv->input);
    *cells = (StringList){0};
    csv->arena = arena;
    csv->cells = cells;
    csv->is_whole = csv->has_bad_bytes = csv->quotes.has_stray = false;
    csv->quotes.place = AT_CELL_START;
    size_t row_byte = 0;
    bool ok = true;
    while (ok && !csv->is_whole && !grid->is_past_limit) {
        if (row_byte > INPUT_ROW_LIMIT_BYTE || (csv->most_byte && csv->read_byte > csv->most_byte))
            return error_set(
                error,
                "%s:%" PRId64
                ": the row is larger than the limit of %d MB; look for a quote that is not closed",
                csv->name, grid->line, INPUT_ROW_LIMIT_BYTE >> 20);
        if (window->size) {
            row_byte += feed_line(csv, window, row_byte > 0);
        } else if (!window->is_last) {
            ok = input_more(csv->input, error);
        } else {
            ok = finish(csv, row_byte, error);
            break;
        }
    }
    if (grid->is_past_limit)
        return error_set(error,
                         "%s:%" PRId64 ": the row has more than the limit of 16,384 columns; leave some out",
                         csv->name, grid->line);
    grid->offset_byte = input_offset_byte(csv->input);
    /* The search for the header tries every separator, and goes on past such rows. */
    if (ok && csv->quotes.has_stray && !csv->most_byte)
        return error_input(error,
                           "text follows a cell's closing quote; a quote inside quotes is written twice "
                           "(--option quotes=no takes all quotes as text)");
    return ok && (!csv->has_bad_bytes ||
                  error_input(error, "the row has bytes that are no text (--option encoding=NAME names the "
                                     "file's encoding)"));
}

static const char *describe(const Grid *grid, Arena *arena) {
    const CsvGrid *csv = (const CsvGrid *)grid;
    return arena_printf(arena, "%s, %s%s", input_describe(arena, csv->input),
                        csv->separator == ','   ? "commas"
                        : csv->separator == ';' ? "semicolons"
                        : csv->separator == '|' ? "bars"
                                                : "tabs",
                        csv->has_quotes ? "" : ", quotes as text");
}

static void close_grid(Grid *grid) {
    CsvGrid *csv = (CsvGrid *)grid;
    csv_free(&csv->parser);
    input_close(csv->input);
    free(csv);
}

Grid *grid_open_csv(const Source *source, const Options *options, char separator, bool is_padded,
                    size_t most_byte, const Progress *progress, Error *error) {
    const char *encoding = options_get(options, "encoding", NULL);
    bool are_text = false;
    if (separator == '\t' && !most_byte && !options_get(options, "quotes", NULL) &&
        !quotes_are_text(source, encoding, is_padded, &are_text, error))
        return NULL;
    bool has_quotes = !are_text;
    option_parse_flag(options_get(options, "quotes", NULL), &has_quotes);
    Input *input = input_open(source, encoding, progress, error);
    if (!input)
        return NULL;
    CsvGrid *csv = memory_new(1, sizeof *csv);
    *csv = (CsvGrid){.grid = {.next = next, .close = close_grid, .describe = describe},
                     .input = input,
                     .name = source->name,
                     .separator = separator,
                     .has_quotes = has_quotes,
                     .quotes = {.separator = separator, .is_padded = is_padded},
                     .most_byte = most_byte,
                     .line = 1};
    start_parser(csv, is_padded);
    return &csv->grid;
}
