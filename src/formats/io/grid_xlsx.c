/* Rows of cells from a worksheet of an xlsx file, as a person sees them in the spreadsheet. */
#include "assay/base/strings.h"
#include "assay/formats/format.h"
#include "assay/formats/io/input.h"
#include "assay/formats/io/pages.h"
#include "assay/text/display.h"
#include "grid.h"
#include "xlsx.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_PADDED_COLUMNS = 256, MOST_NAMED = 12, NAME_COL = 40 };
/* A shared text counts each time that a cell names it, which takes at least NAMING_BYTE of the sheet. */
enum { TEXT_LIMIT_MB = 4096, TEXT_DOUBT_BYTE = 2 * 1024 * 1024, NAMING_BYTE = 21 };
/* Empty cells at a row's end matter only in a header, where they are columns without a name. */
enum { HEADER_ROWS = 12 };
enum { ROW_LIMIT = 2000000 }; /* Excel has 1,048,576 */

typedef struct {
    const char *text;
    bool is_number; /* and the text is its plain digits */
} Cell;
typedef LIST(Cell) Cells;

/* The merged area that last covered a column. Only its left column has the text. */
typedef struct {
    XlsxArea area;
    Buffer text;
    bool is_number;
} Cover;

/* How often something was met, and the first place. */
typedef struct {
    int64_t count, row;
    size_t column;
} Tally;

typedef struct {
    Grid grid;
    const Source *source;
    XlsxBook book;
    XlsxLayout layout;
    size_t tab;
    bool is_chosen; /* by --option sheet */
    bool is_export; /* Assay wrote it, so all its rows, columns and sheets are data */
    bool reads_hidden, wants_values;

    Cover *covers; /* by a column's number, up to `covered_width` */
    size_t covered_width, next_merged;
    bool has_header; /* a row with several texts has passed */

    size_t column;                /* of the last cell, from 1 */
    int64_t row_byte, total_byte; /* of the texts handed out */
    int64_t rows, filled_rows;
    bool is_row_hidden;

    Tally hidden_rows, formulas, errors;
    Map seen_columns;
    StringList hidden_columns; /* the first text of each */
} XlsxGrid;

/* --- Cells --- */

static bool hides_column(const XlsxGrid *sheet, size_t column) {
    return !sheet->reads_hidden && sheet->layout.hides_column && sheet->layout.hides_column[column];
}

static void count(Tally *tally, const XlsxGrid *sheet) {
    if (tally->count++ == 0)
        *tally = (Tally){1, sheet->grid.line, sheet->column};
}

/* Spreadsheets show 15 digits, and store 0.1 as 0.10000000000000001. */
static Cell number_cell(const XlsxGrid *sheet, Arena *arena, const char *text, const char *style) {
    const XlsxBook *book = &sheet->book;
    double number = 0;
    int64_t index = 0;
    if (!string_to_number(text, &number))
        return (Cell){text, false};
    const bool has_style = style && string_to_integer(style, &index) && (uint64_t)index < book->styles.count;
    const char *plain = strpbrk(text, ".eE") ? arena_printf(arena, "%.15g", number) : text;
    const char *shown =
        has_style ? xlsx_show_number(arena, book->styles.items[index], number, book->counts_from_1904) : NULL;
    /* An answer that the spreadsheet took for a date or a time has lost its value. */
    if (shown && sheet->wants_values && !strpbrk(shown + (*shown == '-'), "-:"))
        shown = NULL;
    return (Cell){string_or(shown, plain), !shown || string_equal(shown, plain)};
}

/* Strict workbooks store a date as 2024-03-01T09:30:00. */
static const char *iso_date(Arena *arena, const char *text) {
    const char *time = strchr(text, 'T');
    if (!time || time == text || *text == 'P')
        return text;
    return arena_printf(arena, "%.*s%s%.8s", (int)(time - text), text,
                        string_starts(time, "T00:00:00") ? "" : " ",
                        string_starts(time, "T00:00:00") ? "" : time + 1);
}

/* Libraries store no result, or a 0. They also make a formula of any text that starts with "=". */
static bool lacks_result(const XlsxBook *book, const char *type, const char *text) {
    return book->has_formula && !string_equal(type, "str") &&
           (!*text || (book->is_uncalculated && string_equal(type, "n") && string_equal(text, "0")));
}

/* False if the cell is nowhere, or names a shared text that there is not. */
static bool read_cell(XlsxGrid *sheet, Arena *arena, Cells *cells) {
    XlsxBook *book = &sheet->book;
    const char *type = string_or(xml_attribute(&book->xml, arena, "t"), "n"),
               *style = xml_attribute(&book->xml, arena, "s");
    size_t column = xlsx_column_number(string_or(xml_attribute(&book->xml, arena, "r"), ""));
    column = column ? column : sheet->column + 1;
    Cell cell = {.text = xlsx_read_text(book, arena, "c")};
    int64_t index = 0;
    if (column > GRID_COLUMN_LIMIT || column <= sheet->column)
        return false;
    sheet->column = column;
    const bool is_seen = !sheet->is_row_hidden && !hides_column(sheet, column);
    if (lacks_result(book, type, cell.text)) {
        cell.text = arena_printf(arena, "=%s", buffer_string(&book->formula));
        if (is_seen)
            count(&sheet->formulas, sheet);
    } else if (!*cell.text) {
        return true;
    } else if (string_equal(type, "s")) {
        if (!string_to_integer(cell.text, &index) || (uint64_t)index >= book->strings.count)
            return false;
        cell.text = book->strings.items[index];
    } else if (string_equal(type, "b")) {
        cell.text = xlsx_is_true(cell.text) ? "TRUE" : "FALSE";
    } else if (string_equal(type, "n")) {
        cell = number_cell(sheet, arena, cell.text, style);
    } else if (string_equal(type, "d")) {
        cell.text = iso_date(arena, cell.text);
    } else if (string_equal(type, "e") && is_seen) {
        count(&sheet->errors, sheet);
    }
    sheet->is_export |= sheet->filled_rows < HEADER_ROWS && string_equal(cell.text, COLUMN_ORIGIN);
    sheet->reads_hidden |= sheet->is_export;
    sheet->row_byte += sheet->row_byte > INPUT_ROW_LIMIT_BYTE ? 0 : (int64_t)strlen(cell.text);
    while (cells->count < column)
        LIST_PUSH(arena, cells, (Cell){"", false});
    cells->items[column - 1] = cell;
    return true;
}

/* --- Merged and hidden cells --- */

static void open_merged(XlsxGrid *sheet, const Cells *cells) {
    for (; sheet->next_merged < sheet->layout.merged.count; sheet->next_merged++) {
        const XlsxArea area = sheet->layout.merged.items[sheet->next_merged];
        if (area.top > sheet->grid.line)
            return;
        /* Areas never overlap in a sound file, and the first stands. */
        for (size_t column = area.left; column <= area.right && sheet->covers[column].area.bottom < area.top;
             column++) {
            Cover *cover = &sheet->covers[column];
            const bool has_text =
                column == area.left && area.top == sheet->grid.line && column <= cells->count;
            cover->area = area;
            cover->is_number = has_text && cells->items[column - 1].is_number;
            buffer_set_size(&cover->text, 0);
            buffer_add_string(&cover->text, has_text ? cells->items[column - 1].text : "");
        }
    }
}

/* A merged cell holds for each row and column that it covers. But a row with no text of its own only makes
 * the one above it taller, and a title, a heading or a header is not repeated sideways. */
static void fill_merged(XlsxGrid *sheet, Arena *arena, Cells *cells) {
    const int64_t row = sheet->grid.line;
    size_t own = 0, lent = 0;
    open_merged(sheet, cells);
    for (size_t column = 1; column <= MAX(cells->count, sheet->covered_width); column++) {
        const XlsxArea area = column <= sheet->covered_width ? sheet->covers[column].area : (XlsxArea){0};
        const bool is_covered = area.bottom >= row && (area.top < row || area.left < column);
        lent += is_covered && area.left == column;
        if (column <= cells->count && is_covered)
            cells->items[column - 1] = (Cell){"", false};
        own += column <= cells->count && *cells->items[column - 1].text;
    }
    for (size_t column = 1; own > 0 && column <= sheet->covered_width; column++) {
        const XlsxArea area = sheet->covers[column].area;
        if (area.bottom < row ||
            (area.left < column ? !sheet->has_header || own + lent < 2 : area.top == row))
            continue;
        const Cover *cover = &sheet->covers[area.left];
        sheet->row_byte += (int64_t)cover->text.size;
        while (cells->count < column)
            LIST_PUSH(arena, cells, (Cell){"", false});
        cells->items[column - 1] = (Cell){buffer_string(&cover->text), cover->is_number};
    }
    sheet->has_header |= own > 1;
}

static void name_hidden_column(XlsxGrid *sheet, size_t column, const char *text) {
    Arena *arena = &sheet->book.arena;
    if (*text && (*map_put(arena, &sheet->seen_columns, &column, sizeof column))++ == 0)
        LIST_PUSH(arena, &sheet->hidden_columns, text_fit(arena, text, NAME_COL));
}

/* Gives the cells that show, and at least one. */
static void hand_over(XlsxGrid *sheet, Arena *arena, const Cells *cells, StringList *texts) {
    if (sheet->is_row_hidden && sheet->row_byte)
        count(&sheet->hidden_rows, sheet);
    const bool may_be_header = !sheet->is_row_hidden && sheet->row_byte && sheet->filled_rows++ < HEADER_ROWS;
    const size_t padded = MIN(sheet->layout.width, (size_t)MOST_PADDED_COLUMNS),
                 width = MAX(padded, may_be_header ? MAX(sheet->column, cells->count) : cells->count);
    for (size_t column = 1; !sheet->is_row_hidden && column <= width; column++) {
        const Cell cell = column <= cells->count ? cells->items[column - 1] : (Cell){"", false};
        if (hides_column(sheet, column)) {
            name_hidden_column(sheet, column, cell.text);
            continue;
        }
        if (cell.is_number)
            LIST_PUSH(arena, &sheet->grid.number_cells, (int64_t)texts->count);
        LIST_PUSH(arena, texts, cell.text);
    }
    if (texts->count == 0)
        LIST_PUSH(arena, texts, "");
}

/* --- Rows --- */

static bool check_total(int64_t total_byte, Error *error) {
    return total_byte <= (int64_t)TEXT_LIMIT_MB << 20 ||
           error_set(error, "its cells hold more than %d GB of text, the limit for a sheet; split it up",
                     TEXT_LIMIT_MB >> 10);
}

/* A small sheet can name a long text a million times. That is found by counting, before it is imported. */
static bool check_shared_texts(const XlsxBook *book, Error *error) {
    const int64_t limit_byte = (int64_t)TEXT_LIMIT_MB << 20;
    Xml xml = {0};
    if (book->longest_byte * (int64_t)(book->part.size / NAMING_BYTE) <= limit_byte)
        return true;
    if (!xml_open(&xml, &book->part, error))
        return false;
    Arena arena = {0};
    int64_t total_byte = 0, index = 0;
    for (bool is_shared = false; total_byte <= limit_byte && xml_step(&xml); arena_clear(&arena)) {
        if (xml_is(&xml, XML_OPEN, "c"))
            is_shared = string_equal(xml_attribute(&xml, &arena, "t"), "s");
        else if (is_shared && xml.event == XML_TEXT && string_to_integer(xml.name, &index) &&
                 (uint64_t)index < book->strings.count)
            total_byte += book->string_sizes.items[index];
    }
    arena_free(&arena);
    xml_close(&xml);
    return check_total(total_byte, error);
}

static bool check_sizes(XlsxGrid *sheet, Error *error) {
    const bool was_in_doubt = sheet->total_byte > TEXT_DOUBT_BYTE;
    sheet->total_byte += sheet->row_byte;
    if (sheet->rows > ROW_LIMIT)
        return error_set(error, "it has more than 2 million rows, the limit for a sheet; save it as CSV");
    if (sheet->row_byte > INPUT_ROW_LIMIT_BYTE)
        return error_set(error, "its row %" PRId64 " is larger than the limit of %d MB; split it up",
                         sheet->grid.line, INPUT_ROW_LIMIT_BYTE >> 20);
    return check_total(sheet->total_byte, error) &&
           (was_in_doubt || sheet->total_byte <= TEXT_DOUBT_BYTE || check_shared_texts(&sheet->book, error));
}

static bool next(Grid *grid, Arena *arena, StringList *texts, Error *error) {
    XlsxGrid *sheet = (XlsxGrid *)grid;
    Xml *xml = &sheet->book.xml;
    Cells cells = {0};
    bool is_whole = false, is_sound = true;
    *texts = (StringList){0};
    grid->number_cells = (IntList){0};
    sheet->column = 0;
    sheet->row_byte = 0;
    while (!is_whole && xml_step(xml)) {
        if (xml_is(xml, XML_OPEN, "c")) {
            is_sound &= read_cell(sheet, arena, &cells);
        } else if (xml_is(xml, XML_OPEN, "row")) {
            int64_t number = 0;
            const bool is_given = string_to_integer(string_or(xml_attribute(xml, arena, "r"), ""), &number);
            sheet->rows++;
            sheet->is_row_hidden = !sheet->reads_hidden && xlsx_is_true(xml_attribute(xml, arena, "hidden"));
            grid->line = is_given && number > 0 && number < INT32_MAX ? number : grid->line + 1;
        }
        is_whole = xml_is(xml, XML_CLOSE, "row");
    }
    if (is_whole && sheet->covers && cells.count)
        fill_merged(sheet, arena, &cells);
    if (!xlsx_check_part(&sheet->book, error) || !check_sizes(sheet, error))
        return error_prefix(error, "%s", sheet->source->name);
    if (is_whole)
        hand_over(sheet, arena, &cells, texts);
    grid->offset_byte = sheet->source->size_byte * xml_offset_byte(xml) / (int64_t)sheet->book.part.size;
    return is_sound || error_input(error, "a cell of the row is damaged");
}

/* --- What was left out --- */

static const char *list_names(Arena *arena, StringList names) {
    const size_t more = names.count - MIN(names.count, (size_t)MOST_NAMED);
    names.count -= more;
    return arena_printf(arena, "\"%s\"%s", strings_join(arena, &names, "\", \""),
                        more ? arena_printf(arena, " and %zu more", more) : "");
}

static const char *other_sheets(Grid *grid, Arena *arena) {
    XlsxGrid *sheet = (XlsxGrid *)grid;
    XlsxBook *book = &sheet->book;
    StringList names[2] = {0}, parts = {0};
    /* A person who chose a sheet knows of the others, and an export's visible sheets are all read. */
    for (size_t tab = 0; !sheet->is_chosen && tab < book->tabs.count; tab++) {
        const XlsxTab *other = &book->tabs.items[tab];
        if (tab != sheet->tab && (other->is_hidden || !sheet->is_export) && !xlsx_is_empty(book, tab))
            LIST_PUSH(arena, &names[other->is_hidden], text_fit(arena, other->name, NAME_COL));
    }
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i].count)
            LIST_PUSH(arena, &parts,
                      arena_printf(arena, "%s%s", i ? "the hidden " : "", list_names(arena, names[i])));
    return parts.count
               ? arena_printf(arena,
                              "the sheet \"%s\" is read, and not %s; --option sheet=NAME reads another",
                              text_fit(arena, book->tabs.items[sheet->tab].name, NAME_COL),
                              strings_join(arena, &parts, " or "))
               : NULL;
}

static void warn_of_cells(const XlsxGrid *sheet, Arena *arena, const Progress *progress, Tally tally,
                          const char *what) {
    char letters[4] = "", *start = letters + sizeof letters - 1;
    for (size_t column = tally.column; column > 0; column = (column - 1) / 26)
        *--start = (char)('A' + (column - 1) % 26);
    if (tally.count)
        progress_warn(progress, "%s:%" PRId64 ": the cell %s%" PRId64 " %s (%s in all)", sheet->source->name,
                      tally.row, start, tally.row, what, string_counted(arena, tally.count, "cell"));
}

static void warn(Grid *grid, const Progress *progress) {
    XlsxGrid *sheet = (XlsxGrid *)grid;
    Arena *arena = &sheet->book.arena;
    const char *name = sheet->source->name, *others = other_sheets(grid, arena);
    if (others)
        progress_warn(progress, "%s: %s", name, others);
    if (sheet->hidden_rows.count)
        progress_warn(progress,
                      "%s:%" PRId64
                      ": a hidden or filtered row is left out (%s in all); --option hidden=yes reads them",
                      name, sheet->hidden_rows.row, string_counted(arena, sheet->hidden_rows.count, "row"));
    if (sheet->hidden_columns.count)
        progress_warn(progress, "%s: hidden columns are left out (%s); --option hidden=yes reads them", name,
                      list_names(arena, sheet->hidden_columns));
    warn_of_cells(sheet, arena, progress, sheet->formulas,
                  "is a formula that was never calculated, and is read as its text; for the result, open the "
                  "file in a spreadsheet and save it");
    warn_of_cells(sheet, arena, progress, sheet->errors,
                  "holds an error such as #N/A, and is read as that text");
}

/* --- The grid --- */

static void close_grid(Grid *grid) {
    XlsxGrid *sheet = (XlsxGrid *)grid;
    for (size_t column = 1; column <= sheet->covered_width; column++)
        buffer_free(&sheet->covers[column].text);
    xlsx_close(&sheet->book);
    free(sheet);
}

static const char *describe(const Grid *grid, Arena *arena) {
    (void)grid;
    (void)arena;
    return "xlsx";
}

bool grid_is_zip(const Source *source) {
    SourceCursor cursor;
    Error ignored;
    char start[4];
    size_t size = sizeof start;
    const bool is_read =
        source_open(source, &cursor, &ignored) && source_read(&cursor, start, &size, &ignored);
    source_close(&cursor);
    return is_read && size == sizeof start && memcmp(start, "PK\x03\x04", size) == 0;
}

/* The sheet that the user named, or else the visible ones from the first that is not empty. */
static bool offer_tabs(XlsxBook *book, const char *wanted, IntList *offered, Error *error) {
    StringList names = {0};
    IntList visible = {0};
    for (size_t tab = 0; tab < book->tabs.count; tab++) {
        const XlsxTab *each = &book->tabs.items[tab];
        LIST_PUSH(&book->arena, &names, each->name);
        if (wanted ? strcasecmp(string_trim(&book->arena, each->name), string_trim(&book->arena, wanted)) == 0
                   : !each->is_hidden)
            LIST_PUSH(&book->arena, &visible, (int64_t)tab);
    }
    size_t first = 0;
    while (first + 1 < visible.count && xlsx_is_empty(book, (size_t)visible.items[first]))
        first++;
    if (visible.count == 0)
        return wanted ? strings_unknown(error, ERROR_FAILURE, "sheet", wanted, &names)
                      : error_set(error, "it has no worksheet that is visible");
    *offered = (IntList){.items = visible.items + first, .count = visible.count - first};
    return true;
}

static bool open_sheet(XlsxGrid *sheet, const Options *options, size_t tab, size_t *tab_count, Error *error) {
    XlsxBook *book = &sheet->book;
    const char *wanted = options_get(options, "sheet", NULL);
    IntList offered = {0};
    sheet->reads_hidden = option_flag(format_file_options, options, "hidden");
    if (!xlsx_open(book, sheet->source, error) || !offer_tabs(book, wanted, &offered, error))
        return false;
    *tab_count = offered.count;
    if (tab >= offered.count)
        return error_set(error, "it has no such worksheet");
    sheet->tab = (size_t)offered.items[tab];
    sheet->is_chosen = wanted != NULL;
    if (!xlsx_read_shared(book, error) || !xlsx_open_part(book, book->tabs.items[sheet->tab].part, error) ||
        !xlsx_read_layout(book, &sheet->layout, error))
        return false;
    for (size_t i = 0; i < sheet->layout.merged.count; i++) {
        /* A banner may be merged across all 16,384 columns. */
        XlsxArea *area = &sheet->layout.merged.items[i];
        area->right = MIN(area->right, area->left + MOST_PADDED_COLUMNS);
        sheet->covered_width = MAX(sheet->covered_width, area->right);
    }
    sheet->covers = sheet->covered_width ? ARENA_NEW(&book->arena, Cover, sheet->covered_width + 1) : NULL;
    return true;
}

Grid *grid_open_xlsx(const Source *source, const Options *options, size_t tab, bool wants_values,
                     size_t *tab_count, Error *error) {
    XlsxGrid *sheet = memory_new(1, sizeof *sheet);
    sheet->grid = (Grid){.next = next, .close = close_grid, .describe = describe, .warn = warn};
    sheet->source = source;
    sheet->wants_values = wants_values;
    if (open_sheet(sheet, options, tab, tab_count, error))
        return &sheet->grid;
    close_grid(&sheet->grid);
    return NULL;
}

const char *grid_other_sheets(Arena *arena, const Source *source, const Options *options) {
    Error ignored;
    Grid *grid = grid_open_xlsx(source, options, 0, false, &(size_t){0}, &ignored);
    if (!grid)
        return NULL;
    const char *others = other_sheets(grid, arena);
    close_grid(grid);
    return others;
}
