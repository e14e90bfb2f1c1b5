/* Rows of cells from a worksheet of an xlsx file. */
#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "assay/base/utf8.h"
#include "assay/formats/input.h"
#include "grid.h"
#include "workbook.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MOST_PADDED_COLUMNS = 256, ESCAPE_BYTE = 7, DAY_SECONDS = 86400 };
/* A shared text counts each time that a cell names it, which takes at least NAMING_BYTE of the sheet. */
enum { TEXT_LIMIT_MB = 4096, TEXT_DOUBT_BYTE = 2 * 1024 * 1024, NAMING_BYTE = 21 };
/* Empty cells at a row's end matter only in a header, where they are columns without a name. */
enum { HEADER_ROWS = 12 };
enum { ROW_LIMIT = 2000000 }; /* Excel has 1,048,576 */

typedef struct {
    const char *id, *type, *part;
} Link;

typedef struct {
    Grid grid;
    const Source *source;
    Arena arena;
    Buffer zip, part, text;
    Xml xml;
    const char *part_name;

    LIST(Link) links;
    StringList tabs, strings;
    Map date_formats;
    IntList style_is_date;
    bool counts_from_1904;
    size_t width; /* that the sheet declares */
    IntList string_sizes;
    int64_t longest_byte; /* of the shared texts */

    size_t column;                /* of the last cell, from 1 */
    int64_t row_byte, total_byte; /* of the texts handed out */
    int64_t rows, filled_rows;
} XlsxGrid;

/* --- Texts --- */

static bool read_escape(const char *text, uint32_t *unit) {
    if (!string_starts(text, "_x") || strspn(text + 2, "0123456789abcdefABCDEF") != 4 || text[6] != '_')
        return false;
    *unit = (uint32_t)strtoul(text + 2, NULL, 16);
    return true;
}

/* What XML cannot hold is written as _x000D_, in units of UTF-16. */
static void add_unescaped(Buffer *buffer, const char *text) {
    while (*text) {
        uint32_t unit = 0, low = 0;
        if (*text != '_' || !read_escape(text, &unit)) {
            const size_t size = 1 + strcspn(text + 1, "_");
            buffer_add(buffer, text, size);
            text += size;
            continue;
        }
        text += ESCAPE_BYTE;
        if (unit >> 10 == 0x36 && read_escape(text, &low) && low >> 10 == 0x37) {
            unit = 0x10000 + ((unit & 0x3FF) << 10 | (low & 0x3FF));
            text += ESCAPE_BYTE;
        }
        utf8_add(buffer, unit >> 11 == 0x1B ? UTF8_REPLACEMENT : unit);
    }
}

/* The text up to the element's end. A phonetic run is a reading aid, and no part of it. */
static const char *read_text(XlsxGrid *book, Arena *arena, const char *element) {
    Xml *xml = &book->xml;
    bool is_value = false, is_phonetic = false;
    buffer_set_size(&book->text, 0);
    while (xml_step(xml) && !xml_is(xml, XML_CLOSE, element)) {
        if (xml->event == XML_TEXT && is_value && !is_phonetic)
            add_unescaped(&book->text, xml->name);
        else if (xml->event != XML_TEXT && string_equal(xml->name, "rPh"))
            is_phonetic = xml->event == XML_OPEN;
        else if (xml->event != XML_TEXT)
            is_value = xml_is(xml, XML_OPEN, "t") || xml_is(xml, XML_OPEN, "v");
    }
    return arena_string(arena, buffer_string(&book->text));
}

/* --- Parts --- */

static bool open_part(XlsxGrid *book, const char *name, Error *error) {
    xml_close(&book->xml);
    buffer_set_size(&book->part, 0);
    book->part_name = name;
    return zip_read(&book->zip, name, &book->part, error) &&
           (book->part.size || error_set(error,
                                         "it is a zip file and no whole xlsx workbook (it lacks %s); "
                                         "unpack it, or save it as xlsx",
                                         name)) &&
           xml_open(&book->xml, &book->part, error);
}

static bool check_part(const XlsxGrid *book, Error *error) {
    return !book->xml.is_broken ||
           error_set(error,
                     "its part %s is damaged, declares a document type, or is past the limits of 256 levels "
                     "and 10 MB for a cell; save the workbook again, or as CSV",
                     book->part_name);
}

/* Calls `visit` at each element's start. */
static bool read_part(XlsxGrid *book, const char *name, void (*visit)(XlsxGrid *), Error *error) {
    if (!open_part(book, name, error))
        return false;
    while (xml_step(&book->xml))
        if (book->xml.event == XML_OPEN)
            visit(book);
    return check_part(book, error);
}

static const char *attribute(XlsxGrid *book, const char *name) {
    return string_or(xml_attribute(&book->xml, &book->arena, name), "");
}

static void visit_link(XlsxGrid *book) {
    const char *target = attribute(book, "Target");
    LIST_PUSH(&book->arena, &book->links,
              (Link){attribute(book, "Id"), attribute(book, "Type"),
                     *target == '/' ? target + 1 : arena_printf(&book->arena, "xl/%s", target)});
}

static void visit_workbook(XlsxGrid *book) {
    if (xml_is(&book->xml, XML_OPEN, "workbookPr"))
        book->counts_from_1904 |= strspn(attribute(book, "date1904"), "1t") > 0;
    const char *id = xml_is(&book->xml, XML_OPEN, "sheet") ? attribute(book, "id") : NULL;
    for (size_t i = 0; id && i < book->links.count; i++)
        if (string_equal(book->links.items[i].id, id) && string_ends(book->links.items[i].type, "/worksheet"))
            LIST_PUSH(&book->arena, &book->tabs, book->links.items[i].part);
}

static void visit_string(XlsxGrid *book) {
    if (!xml_is(&book->xml, XML_OPEN, "si"))
        return;
    LIST_PUSH(&book->arena, &book->strings, read_text(book, &book->arena, "si"));
    LIST_PUSH(&book->arena, &book->string_sizes, (int64_t)book->text.size);
    book->longest_byte = MAX(book->longest_byte, (int64_t)book->text.size);
}

/* A year or a day, outside quotes and brackets. */
static bool shows_date(const char *code) {
    for (; *code; code++) {
        if (strchr("yYdD", *code))
            return true;
        const char *end = *code == '"' ? strchr(code + 1, '"') : *code == '[' ? strchr(code, ']') : NULL;
        code = end ? end : code + (*code == '\\' && code[1]);
    }
    return false;
}

static void visit_style(XlsxGrid *book) {
    Xml *xml = &book->xml;
    if (xml_is(xml, XML_OPEN, "numFmt") && shows_date(attribute(book, "formatCode")))
        map_put_string(&book->arena, &book->date_formats, attribute(book, "numFmtId"));
    if (!xml_is(xml, XML_OPEN, "cellXfs"))
        return;
    while (xml_step(xml) && !xml_is(xml, XML_CLOSE, "cellXfs")) {
        if (!xml_is(xml, XML_OPEN, "xf"))
            continue;
        const char *id = attribute(book, "numFmtId");
        const bool is_built_in = strstr(" 14 15 16 17 22 ", arena_printf(&book->arena, " %s ", id));
        LIST_PUSH(&book->arena, &book->style_is_date,
                  is_built_in || map_find_string(&book->date_formats, id));
    }
}

static bool read_linked(XlsxGrid *book, const char *type, void (*visit)(XlsxGrid *), Error *error) {
    for (size_t i = 0; i < book->links.count; i++)
        if (string_ends(book->links.items[i].type, type))
            return read_part(book, book->links.items[i].part, visit, error);
    return true;
}

/* --- Cells --- */

/* "C7" gives 3, and a reference without letters 0. */
static size_t column_number(const char *reference) {
    size_t number = 0;
    for (; *reference >= 'A' && *reference <= 'Z' && number <= GRID_COLUMN_LIMIT; reference++)
        number = number * 26 + (size_t)(*reference - 'A' + 1);
    return number;
}

static const char *date_text(const XlsxGrid *book, Arena *arena, double days) {
    const double days_to_1970 = book->counts_from_1904 ? 24107 : 25569;
    const time_t seconds = (time_t)llround((days - days_to_1970) * DAY_SECONDS);
    struct tm date;
    char text[32] = "";
    if (gmtime_r(&seconds, &date))
        (void)strftime(text, sizeof text, seconds % DAY_SECONDS ? "%F %T" : "%F", &date);
    return arena_string(arena, text);
}

/* Spreadsheets show 15 digits, and store 0.1 as 0.10000000000000001. */
static const char *number_text(const XlsxGrid *book, Arena *arena, const char *text, const char *style) {
    double number = 0;
    int64_t index = 0;
    if (!string_to_number(text, &number))
        return text;
    if (style && string_to_integer(style, &index) && (uint64_t)index < book->style_is_date.count &&
        book->style_is_date.items[index] && number >= 1 && number < 3e6)
        return date_text(book, arena, number);
    return strpbrk(text, ".eE") ? arena_printf(arena, "%.15g", number) : text;
}

/* False if the cell is nowhere, or names a shared text that there is not. */
static bool read_cell(XlsxGrid *book, Arena *arena, StringList *cells) {
    const char *type = string_or(xml_attribute(&book->xml, arena, "t"), "n"),
               *style = xml_attribute(&book->xml, arena, "s");
    size_t column = column_number(string_or(xml_attribute(&book->xml, arena, "r"), ""));
    column = column ? column : book->column + 1;
    const char *text = read_text(book, arena, "c");
    int64_t index = 0;
    if (column > GRID_COLUMN_LIMIT || column <= book->column)
        return false;
    book->column = column;
    if (!*text)
        return true;
    if (string_equal(type, "s")) {
        if (!string_to_integer(text, &index) || (uint64_t)index >= book->strings.count)
            return false;
        text = book->strings.items[index];
    } else if (string_equal(type, "b")) {
        text = string_equal(text, "0") ? "FALSE" : "TRUE";
    } else if (string_equal(type, "n")) {
        text = number_text(book, arena, text, style);
        double number = 0;
        if (string_to_number(text, &number))
            LIST_PUSH(arena, &book->grid.number_cells, (int64_t)column - 1);
    }
    book->row_byte += book->row_byte > INPUT_ROW_LIMIT_BYTE ? 0 : (int64_t)strlen(text);
    while (cells->count < column)
        LIST_PUSH(arena, cells, "");
    cells->items[column - 1] = text;
    return true;
}

/* A small sheet can name a long text a million times. That is found by counting, before it is imported. */
static bool check_shared_texts(XlsxGrid *book, Error *error) {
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
    return total_byte <= limit_byte ||
           error_set(error, "its cells hold more than %d GB of text, the limit for a sheet; split it up",
                     TEXT_LIMIT_MB >> 10);
}

static bool check_sizes(XlsxGrid *book, Error *error) {
    const bool was_in_doubt = book->total_byte > TEXT_DOUBT_BYTE;
    book->total_byte += book->row_byte;
    if (book->rows > ROW_LIMIT)
        return error_set(error, "it has more than 2 million rows, the limit for a sheet; save it as CSV");
    if (book->row_byte > INPUT_ROW_LIMIT_BYTE)
        return error_set(error, "its row %" PRId64 " is larger than the limit of %d MB; split it up",
                         book->grid.line, INPUT_ROW_LIMIT_BYTE >> 20);
    return was_in_doubt || book->total_byte <= TEXT_DOUBT_BYTE || check_shared_texts(book, error);
}

static bool next(Grid *grid, Arena *arena, StringList *cells, Error *error) {
    XlsxGrid *book = (XlsxGrid *)grid;
    Xml *xml = &book->xml;
    bool is_whole = false, is_sound = true;
    *cells = (StringList){0};
    grid->number_cells = (IntList){0};
    book->column = 0;
    book->row_byte = 0;
    while (!is_whole && xml_step(xml)) {
        if (xml_is(xml, XML_OPEN, "c")) {
            is_sound &= read_cell(book, arena, cells);
        } else if (xml_is(xml, XML_OPEN, "row")) {
            int64_t number = 0;
            const bool is_given = string_to_integer(string_or(xml_attribute(xml, arena, "r"), ""), &number);
            book->rows++;
            grid->line = is_given && number > 0 && number < INT32_MAX ? number : grid->line + 1;
        } else if (xml_is(xml, XML_OPEN, "dimension")) {
            const char *last = strchr(attribute(book, "ref"), ':');
            book->width = MIN(column_number(last ? last + 1 : ""), (size_t)MOST_PADDED_COLUMNS);
        }
        is_whole = xml_is(xml, XML_CLOSE, "row");
    }
    if (!check_part(book, error) || !check_sizes(book, error))
        return error_prefix(error, "%s", book->source->name);
    const bool may_be_header = book->row_byte && book->filled_rows++ < HEADER_ROWS;
    const size_t width = may_be_header ? MAX(book->width, book->column) : book->width;
    while (is_whole && cells->count < MAX(width, 1))
        LIST_PUSH(arena, cells, "");
    grid->offset_byte = book->source->size_byte * xml_offset_byte(xml) / (int64_t)book->part.size;
    return is_sound || error_input(error, "a cell of the row is damaged");
}

/* --- The grid --- */

static void close_grid(Grid *grid) {
    XlsxGrid *book = (XlsxGrid *)grid;
    xml_close(&book->xml);
    buffer_free(&book->zip);
    buffer_free(&book->part);
    buffer_free(&book->text);
    arena_free(&book->arena);
    free(book);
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

Grid *grid_open_xlsx(const Source *source, size_t tab, size_t *tab_count, Error *error) {
    XlsxGrid *book = memory_new(1, sizeof *book);
    book->grid = (Grid){.next = next, .close = close_grid, .describe = describe};
    book->source = source;
    const bool ok = zip_load(source, &book->zip, error) &&
                    read_part(book, "xl/_rels/workbook.xml.rels", visit_link, error) &&
                    read_part(book, "xl/workbook.xml", visit_workbook, error) &&
                    (tab < book->tabs.count || error_set(error, "it has no worksheet")) &&
                    read_linked(book, "/sharedStrings", visit_string, error) &&
                    read_linked(book, "/styles", visit_style, error) &&
                    open_part(book, book->tabs.items[tab], error);
    if (tab_count)
        *tab_count = book->tabs.count;
    if (ok)
        return &book->grid;
    close_grid(&book->grid);
    return NULL;
}
