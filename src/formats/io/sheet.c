/* Finds a table's header, and hands the rows under it to a reader. */
#include "assay/formats/io/sheet.h"

#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "assay/base/utf8.h"
#include "assay/text/normalize.h"
#include "grid.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#define SEPARATORS ",\t;|"
enum { HEAD_ROWS = 12, HEAD_BLANK_ROWS = 10000, HEAD_BYTE = 256 * 1024 };

static Grid *open_grid(const Source *source, const Options *options, Sheet *sheet, size_t most_byte,
                       const Progress *progress, Error *error) {
    if (!sheet->separator) {
        Grid *grid =
            grid_open_xlsx(source, options, sheet->tab, sheet->wants_values, &sheet->tab_count, error);
        if (!grid)
            error_format_prefix(error, "%s", source->name);
        return grid;
    }
    return grid_open_csv(source, options, sheet->separator, sheet->is_padded, most_byte, progress, error);
}

static bool is_blank(const char *cell) {
    return cell[strspn(cell, " \t\r\n")] == '\0';
}

/* The number of cells up to the last that has text. */
static size_t filled_width(const StringList *cells) {
    size_t width = cells->count;
    while (width > 0 && is_blank(cells->items[width - 1]))
        width--;
    return width;
}

static bool is_alone(const StringList *cells, const char *start) {
    return filled_width(cells) == 1 && string_starts(cells->items[0], start);
}

/* --- The header --- */

static bool is_padded(const StringList *cells) {
    for (size_t i = 1; i < cells->count; i++)
        if (cells->items[i][0] != ' ')
            return false;
    return cells->count > 1 && cells->items[0][0] != ' ';
}

static StringList column_names(Arena *arena, const StringList *cells) {
    StringList names = {0};
    Map seen = {0};
    for (size_t i = 0; i < cells->count; i++) {
        const char *name = string_trim(arena, cells->items[i]);
        /* A space before a name's quotes hid them from the parser. */
        if (cells->items[i][0] == ' ' && name[0] == '"' && string_ends(name + 1, "\""))
            name = arena_copy(arena, name + 1, strlen(name) - 2);
        name = *name ? name : arena_printf(arena, "column %zu", i + 1);
        while ((*map_put_string(arena, &seen, name))++)
            name = arena_printf(arena, "%s (%zu)", name, i + 1);
        LIST_PUSH(arena, &names, name);
    }
    return names;
}

bool sheet_is_unnamed(const char *name, size_t index) {
    int64_t number = 0;
    return string_starts(name, "column ") && string_to_integer(name + strlen("column "), &number) &&
           number == (int64_t)index + 1;
}

/* The first rows that have text. */
static SheetRows read_head(Arena *arena, const Source *source, const Options *options, Sheet *sheet) {
    SheetRows head = {0};
    StringList cells;
    Error ignored;
    Grid *grid = open_grid(source, options, sheet, HEAD_BYTE, NULL, &ignored);
    for (int row = 0; grid && head.count < HEAD_ROWS && row < HEAD_BLANK_ROWS; row++) {
        if (!grid->next(grid, arena, &cells, &ignored) || cells.count == 0)
            break;
        const bool is_top = head.count == 0 && sheet->separator;
        sheet->is_fenced |= is_top && is_alone(&cells, "```");
        /* "sep=;" tells Excel the separator. */
        if (!filled_width(&cells) || (is_top && (is_alone(&cells, "```") || is_alone(&cells, "sep="))))
            continue;
        /* A workbook's shared texts go with its grid. */
        for (size_t i = 0; !sheet->separator && i < cells.count; i++)
            cells.items[i] = arena_string(arena, cells.items[i]);
        LIST_PUSH(arena, &head, (SheetRow){grid->line, cells});
    }
    if (grid)
        grid->close(grid);
    return head;
}

static void take_header(Arena *arena, const SheetRows *head, size_t index, Sheet *sheet) {
    const SheetRow *header = &head->items[index];
    sheet->names = column_names(arena, &header->cells);
    sheet->is_padded = sheet->separator && is_padded(&header->cells);
    sheet->header_line = header->line;
    for (size_t i = 0; i < index; i++) {
        SheetRow row = {.line = head->items[i].line};
        for (size_t j = 0; j < head->items[i].cells.count; j++)
            LIST_PUSH(arena, &row.cells, arena_string(arena, head->items[i].cells.items[j]));
        LIST_PUSH(arena, &sheet->title, row);
    }
}

/* The line from which all the head's rows have one number of cells, if two rows or more do. */
static int64_t regular_from(const SheetRows *head) {
    size_t first = head->count;
    while (first > 0 && head->items[first - 1].cells.count == head->items[head->count - 1].cells.count)
        first--;
    return first + 1 < head->count && head->items[first].cells.count > 1 ? head->items[first].line
                                                                         : INT64_MAX;
}

/* Cells that repeat their neighbour, as those of a merged title do, count once. */
static size_t count_texts(const StringList *cells) {
    size_t count = 0;
    for (size_t i = 0; i < cells->count; i++)
        count +=
            !is_blank(cells->items[i]) && (i == 0 || !string_equal(cells->items[i], cells->items[i - 1]));
    return count;
}

/* A row right under one that is as full is data, whatever its words. A title may have a comma or two. */
static bool follows_row(const SheetRows *head, size_t index) {
    const SheetRow *row = &head->items[index], *above = index ? row - 1 : NULL;
    return above && above->line + 1 == row->line && count_texts(&row->cells) > 2 &&
           count_texts(&above->cells) >= count_texts(&row->cells) &&
           is_padded(&above->cells) == is_padded(&row->cells);
}

bool sheet_find_in_tab(Arena *arena, const Source *source, const Options *options, size_t tab,
                       HeaderScore *score, const void *context, Sheet *sheet) {
    enum { MOST_TRIED = sizeof SEPARATORS - 1 };
    Arena scratch = {0};
    Sheet tried[MOST_TRIED];
    SheetRows heads[MOST_TRIED];
    const bool is_workbook = grid_is_zip(source);
    const size_t count = is_workbook ? 1 : MOST_TRIED;
    int64_t table_line = INT64_MAX;
    for (size_t k = 0; k < count; k++) {
        tried[k] = (Sheet){.separator = (is_workbook ? "" : SEPARATORS)[k], .tab = tab};
        heads[k] = read_head(&scratch, source, options, &tried[k]);
        table_line = MIN(table_line, regular_from(&heads[k]));
    }
    int best = 0;
    for (size_t k = 0; k < count; k++) {
        /* Once one separator gives a table, another that turns up in it is part of a cell. */
        const int64_t end_line = regular_from(&heads[k]) == table_line ? INT64_MAX : table_line;
        for (size_t i = 0; i < heads[k].count && heads[k].items[i].line < end_line; i++) {
            const int points =
                follows_row(&heads[k], i) ? 0 : score(&heads[k].items[i].cells, i == 0, context);
            if (points > best) {
                *sheet = tried[k];
                take_header(arena, &heads[k], i, sheet);
            }
            best = MAX(best, points);
        }
    }
    arena_free(&scratch);
    return best > 0;
}

bool sheet_find(Arena *arena, const Source *source, const Options *options, HeaderScore *score,
                const void *context, Sheet *sheet) {
    return sheet_find_in_tab(arena, source, options, 0, score, context, sheet);
}

bool sheet_check(const Source *source, const Options *options, Error *error) {
    Arena arena = {0};
    bool ok = true;
    const char *separator = grid_is_zip(source) ? "" : SEPARATORS;
    do {
        Grid *grid = open_grid(source, options, &(Sheet){.separator = *separator}, HEAD_BYTE, NULL, error);
        ok = grid != NULL;
        bool is_read = ok;
        for (int i = 0; is_read && i < HEAD_ROWS; i++, arena_clear(&arena))
            is_read = grid->next(grid, &arena, &(StringList){0}, error);
        if (grid) {
            /* Any text breaks the rules of CSV under some separator. */
            ok = is_read || error->kind == ERROR_INPUT || (*separator && !grid->is_past_limit);
            grid->close(grid);
        }
    } while (ok && *separator && *++separator);
    arena_free(&arena);
    return ok;
}

const char *sheet_name_key(Arena *arena, const char *name) {
    char *key = arena_string(arena, text_fold(arena, name, strlen(name))), *end = key;
    for (const char *each = key; *each; each++)
        if ((unsigned char)*each >= 0x80 || isalnum((unsigned char)*each))
            *end++ = *each;
    *end = '\0';
    return key;
}

/* --- Rows --- */

/* Files that were joined end to end bring their headers along. */
static bool repeats_header(Arena *arena, const Sheet *sheet, const StringList *cells) {
    if (cells->count != sheet->names.count || filled_width(cells) < 2)
        return false;
    for (size_t i = 0; i < cells->count; i++)
        if (!string_starts(sheet->names.items[i], "column ") &&
            !string_equal(string_trim(arena, cells->items[i]), sheet->names.items[i]))
            return false;
    return true;
}

static bool closes_fence(const Sheet *sheet, const StringList *cells) {
    return sheet->is_fenced && filled_width(cells) == 1 && string_equal(cells->items[0], "```");
}

static bool fit_row(Reading *reading, Arena *arena, const Sheet *sheet, StringList *cells, Error *error) {
    const size_t width = sheet->names.count;
    if (filled_width(cells) > width && !sheet->separator)
        return error_input(error, "column %zu has a text but no name in the header", filled_width(cells));
    if (filled_width(cells) > width)
        return error_input(
            error, "the row has %zu cells and the header %zu; a cell with a separator in it needs quotes",
            filled_width(cells), width);
    if (cells->count == 1 && width > 2 && sheet->separator)
        return error_input(
            error, "the row has 1 cell and the header %zu; a cell with a line break in it needs quotes",
            width);
    if (cells->count < width && sheet->separator)
        reading_note(reading, "a row has fewer cells than the header, and the rest are taken as empty");
    while (cells->count < width)
        LIST_PUSH(arena, cells, "");
    cells->count = width;
    return true;
}

bool sheet_each_row(Reading *reading, const Sheet *sheet, SheetRowReader *read_row, void *state,
                    Error *error) {
    Sheet opened = *sheet;
    Grid *grid = open_grid(reading->source, reading->options, &opened, 0, reading->progress, error);
    if (!grid)
        return false;
    Arena arena = {0};
    bool ok = true;
    while (ok) {
        StringList cells;
        bool is_good = grid->next(grid, &arena, &cells, error);
        if (is_good && cells.count == 0)
            break;
        is_good = is_good || (error->kind == ERROR_INPUT && grid->line < sheet->header_line);
        reading->line = grid->line;
        reading->number_cells = grid->number_cells;
        if (is_good && grid->line > sheet->header_line && filled_width(&cells) &&
            !repeats_header(&arena, sheet, &cells) && !closes_fence(sheet, &cells))
            is_good = fit_row(reading, &arena, sheet, &cells, error) &&
                      read_row(reading, &arena, sheet, &cells, state, error);
        ok = reading_settle(reading, reading->source, grid->line, is_good, error) &&
             reading->pace(reading, grid->offset_byte, error);
        arena_clear(&arena);
    }
    reading->number_cells = (IntList){0};
    if (grid->warn && reading->progress)
        grid->warn(grid, reading->progress);
    reading->encoding = grid->describe(grid, reading->arena);
    if (sheet->title.count)
        reading->encoding =
            arena_printf(reading->arena, "%s, header in row %" PRId64, reading->encoding, sheet->header_line);
    grid->close(grid);
    arena_free(&arena);
    return ok;
}

bool sheet_is_total(Arena *arena, const char *cell) {
    return strstr(" total totals grandtotal sum mean average ",
                  arena_printf(arena, " %s ", sheet_name_key(arena, cell)));
}

const char *sheet_id(Arena *arena, const char *cell) {
    const char *id = string_trim(arena, cell);
    const size_t digits = strspn(id, "0123456789");
    return digits && string_equal(id + digits, ".0") ? arena_copy(arena, id, digits) : id;
}

bool sheet_number(const Sheet *sheet, const char *cell, double *number) {
    enum { MINUS_SIGN = 0x2212, WIDE_OFFSET = 0xFEE0 };
    char text[40];
    cell += strspn(cell, " ");
    const size_t size = strcspn(cell, " ");
    if (size >= sizeof text || !is_blank(cell + size))
        return false;
    char *end = text;
    for (const char *at = cell; at < cell + size;) {
        const uint32_t letter = utf8_next(&at);
        const uint32_t plain = letter == MINUS_SIGN          ? '-'
                               : letter >= WIDE_OFFSET + '!' ? letter - WIDE_OFFSET
                                                             : letter;
        if (plain == 0 || plain >= 0x80)
            return false;
        *end++ = (char)plain;
    }
    *end = '\0';
    char *comma = strchr(text, ',');
    const char *digits = text + strspn(text, "+-");
    if (comma && sheet->separator != ';' && strlen(comma + 1) == 3 && *digits != '0')
        return false;
    if (comma)
        *comma = '.';
    return string_to_number(text, number);
}
