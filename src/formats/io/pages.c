/* Writes sheets as an xlsx workbook, or one as CSV. */
#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "assay/base/utf8.h"
#include "assay/core/table/table.h"
#include "assay/formats/format.h"
#include "assay/formats/io/sheet.h"
#include "workbook.h"

#include <inttypes.h>
#include <string.h>

#define XML_START "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n"
#define SCHEMAS "http://schemas.openxmlformats.org/"
#define MAIN_SPACE "xmlns=\"" SCHEMAS "spreadsheetml/2006/main\""
#define LINK_TYPES SCHEMAS "officeDocument/2006/relationships"
#define LINKS_START XML_START "<Relationships xmlns=\"" SCHEMAS "package/2006/relationships\">"
#define PART_TYPE "application/vnd.openxmlformats-officedocument.spreadsheetml."

enum { MOST_ROWS = 1048576, MOST_COLUMNS = 16384, NAME_BYTE = 27, LEAST_COL = 10, MOST_COL = 60 };
/* The parts of every workbook, which its sheets follow. */
enum { PART_TYPES, PART_ROOT_LINKS, PART_BOOK, PART_LINKS, PART_STYLES, PART_SHEETS };

/* Plain, bold for a header, and text that must not turn into a formula when it is edited. */
static const char styles[] = XML_START
    "<styleSheet " MAIN_SPACE "><fonts count=\"2\"><font><sz val=\"11\"/><name val=\"Calibri\"/></font>"
    "<font><b/><sz val=\"11\"/><name val=\"Calibri\"/></font></fonts><fills count=\"2\"><fill>"
    "<patternFill patternType=\"none\"/></fill><fill><patternFill patternType=\"gray125\"/></fill></fills>"
    "<borders count=\"1\"><border/></borders><cellStyleXfs count=\"1\"><xf/></cellStyleXfs>"
    "<cellXfs count=\"3\"><xf xfId=\"0\"/><xf xfId=\"0\" fontId=\"1\" applyFont=\"1\"/>"
    "<xf xfId=\"0\" quotePrefix=\"1\"/></cellXfs><cellStyles count=\"1\">"
    "<cellStyle name=\"Normal\" xfId=\"0\" builtinId=\"0\"/></cellStyles></styleSheet>";

static void add_escaped(Buffer *xml, const char *text) {
    while (*text) {
        const char *start = text;
        const uint32_t code = utf8_next(&text);
        const bool looks_escaped =
            string_starts(start, "_x") && strspn(start + 2, "0123456789abcdefABCDEF") == 4 && start[6] == '_';
        if (code && code < 0x80 && strchr("<>&\"\r", (int)code))
            buffer_printf(xml, "&#%" PRIu32 ";", code);
        else if (looks_escaped || (code < ' ' && code != '\t' && code != '\n') || code >> 1 == 0x7FFF)
            buffer_printf(xml, "_x%04" PRIX32 "_", code);
        else
            buffer_add(xml, start, (size_t)(text - start));
    }
}

/* 0 gives A, and 26 AA. */
static void add_column_name(Buffer *xml, size_t column) {
    if (column >= 26)
        add_column_name(xml, column / 26 - 1);
    buffer_add_byte(xml, (char)('A' + column % 26));
}

static void add_cell(Buffer *xml, const Page *page, const PageRow *row, size_t column) {
    const PageCell cell = row->cells[column];
    double number = 0;
    if (string_empty(cell.text))
        return;
    buffer_add_string(xml, "<c r=\"");
    add_column_name(xml, column);
    buffer_printf(xml, "%" PRId64 "\"", row->line);
    if (cell.is_number && string_to_number(cell.text, &number)) {
        buffer_printf(xml, "><v>%s</v></c>", cell.text);
        return;
    }
    const char *style = row->line == page->header_line ? " s=\"1\""
                        : strchr("=+-@", *cell.text)   ? " s=\"2\""
                                                       : "";
    buffer_printf(xml, "%s t=\"inlineStr\"><is><t xml:space=\"preserve\">", style);
    add_escaped(xml, cell.text);
    buffer_add_string(xml, "</t></is></c>");
}

static void add_widths(Buffer *xml, const Page *page) {
    buffer_add_string(xml, "<cols>");
    for (size_t column = 0; column < page->width; column++) {
        size_t longest = LEAST_COL;
        for (size_t i = 0; i < page->rows.count; i++)
            if (page->rows.items[i].line >= page->header_line)
                longest =
                    MAX(longest, strnlen(string_or(page->rows.items[i].cells[column].text, ""), MOST_COL));
        buffer_printf(xml, "<col min=\"%zu\" max=\"%zu\" width=\"%zu\" customWidth=\"1\"%s/>", column + 1,
                      column + 1, longest + 1, column + 1 == page->width ? " hidden=\"1\"" : "");
    }
    buffer_add_string(xml, "</cols>");
}

static bool add_sheet(Buffer *xml, const Page *page, Error *error) {
    const int64_t last_line = page->rows.items[page->rows.count - 1].line;
    if (last_line > MOST_ROWS || page->width > MOST_COLUMNS)
        return error_set(error, "a sheet holds %d rows and %d columns; choose fewer items, or --format csv",
                         MOST_ROWS, MOST_COLUMNS);
    buffer_add_string(xml, XML_START "<worksheet " MAIN_SPACE "><dimension ref=\"A1:");
    add_column_name(xml, page->width - 1);
    buffer_printf(xml,
                  "%" PRId64 "\"/><sheetViews><sheetView workbookViewId=\"0\"><pane ySplit=\"%" PRId64
                  "\" topLeftCell=\"A%" PRId64 "\" activePane=\"bottomLeft\" state=\"frozen\"/></sheetView>"
                  "</sheetViews>",
                  last_line, page->header_line, page->header_line + 1);
    add_widths(xml, page);
    buffer_add_string(xml, "<sheetData>");
    for (size_t i = 0; i < page->rows.count; i++) {
        buffer_printf(xml, "<row r=\"%" PRId64 "\">", page->rows.items[i].line);
        for (size_t column = 0; column < page->width; column++)
            add_cell(xml, page, &page->rows.items[i], column);
        buffer_add_string(xml, "</row>");
    }
    buffer_add_string(xml, "</sheetData></worksheet>");
    return xml->size <= WORKBOOK_LIMIT_BYTE ||
           error_set(error,
                     "the sheet would be too large to import again; choose fewer items, or --format csv");
}

/* A sheet's name is short, unique in any case, and without the signs of paths and formulas. */
static const char *tab_name(Arena *arena, const char *file, Map *taken) {
    char *spaced = arena_string(arena, file);
    for (char *each = spaced; *each; each++)
        if ((unsigned char)*each < ' ' || strchr("/\\[]:*?'-", *each))
            *each = ' ';
    const StringList words = strings_split(arena, spaced, ' ');
    StringList kept = {0};
    for (size_t i = 0; i < words.count; i++)
        if (!strstr(" camellia contexts entities lms ", arena_printf(arena, " %s ", words.items[i])))
            strings_add_unique(arena, &kept, words.items[i]);
    const char *whole = strings_join(arena, kept.count ? &kept : &words, " ");
    const char *stem =
        *whole ? arena_copy(arena, whole, utf8_valid_size(whole, strnlen(whole, NAME_BYTE))) : "items";
    const char *name = stem;
    for (int copy = 2; (*map_put_string(arena, taken, sheet_name_key(arena, name)))++; copy++)
        name = arena_printf(arena, "%s %d", stem, copy);
    return name;
}

static void add_frame(Arena *arena, const Page *pages, size_t count, ZipMember *parts) {
    static const char *const starts[PART_SHEETS][2] = {
        [PART_TYPES] = {"[Content_Types].xml", XML_START
                        "<Types xmlns=\"" SCHEMAS "package/2006/content-types\"><Default Extension=\"rels\" "
                        "ContentType=\"application/vnd.openxmlformats-package.relationships+xml\"/>"
                        "<Default Extension=\"xml\" ContentType=\"application/xml\"/>"
                        "<Override PartName=\"/xl/workbook.xml\" ContentType=\"" PART_TYPE
                        "sheet.main+xml\"/>"
                        "<Override PartName=\"/xl/styles.xml\" ContentType=\"" PART_TYPE "styles+xml\"/>"},
        [PART_ROOT_LINKS] = {"_rels/.rels",
                             LINKS_START "<Relationship Id=\"book\" Type=\"" LINK_TYPES
                                         "/officeDocument\" Target=\"xl/workbook.xml\"/></Relationships>"},
        [PART_BOOK] = {"xl/workbook.xml", XML_START "<workbook " MAIN_SPACE " xmlns:r=\"" LINK_TYPES
                                                    "\"><bookViews><workbookView/></bookViews><sheets>"},
        [PART_LINKS] = {"xl/_rels/workbook.xml.rels", LINKS_START
                        "<Relationship Id=\"styles\" Type=\"" LINK_TYPES "/styles\" Target=\"styles.xml\"/>"},
        [PART_STYLES] = {"xl/styles.xml", styles},
    };
    for (size_t i = 0; i < PART_SHEETS; i++) {
        parts[i].name = starts[i][0];
        buffer_add_string(&parts[i].data, starts[i][1]);
    }
    Buffer *types = &parts[PART_TYPES].data, *book = &parts[PART_BOOK].data, *links = &parts[PART_LINKS].data;
    Map taken = {0};
    for (size_t number = 1; number <= count; number++) {
        const char *name = arena_printf(arena, "xl/worksheets/sheet%zu.xml", number);
        parts[PART_SHEETS + number - 1].name = name;
        buffer_printf(types, "<Override PartName=\"/%s\" ContentType=\"" PART_TYPE "worksheet+xml\"/>", name);
        buffer_printf(links, "<Relationship Id=\"rId%zu\" Type=\"" LINK_TYPES "/worksheet\" Target=\"%s\"/>",
                      number, name + strlen("xl/"));
        buffer_add_string(book, "<sheet name=\"");
        add_escaped(book, tab_name(arena, pages[number - 1].file, &taken));
        buffer_printf(book, "\" sheetId=\"%zu\" r:id=\"rId%zu\"/>", number, number);
    }
    buffer_add_string(types, "</Types>");
    buffer_add_string(book, "</sheets></workbook>");
    buffer_add_string(links, "</Relationships>");
}

static bool write_xlsx(Buffer *bytes, const Page *pages, size_t count, Error *error) {
    Arena arena = {0};
    ZipMember *parts = ARENA_NEW(&arena, ZipMember, PART_SHEETS + count);
    add_frame(&arena, pages, count, parts);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = add_sheet(&parts[PART_SHEETS + i].data, &pages[i], error);
    ok = ok && zip_write(parts, PART_SHEETS + count, bytes, error);
    for (size_t i = 0; i < PART_SHEETS + count; i++)
        buffer_free(&parts[i].data);
    arena_free(&arena);
    return ok;
}

static bool write_csv(Buffer *bytes, const Page *page, size_t count, Error *error) {
    (void)count;
    int64_t line = 1;
    for (size_t i = 0; i < page->rows.count; i++, line++) {
        const PageRow *row = &page->rows.items[i];
        if (row->line > line + MOST_ROWS)
            return error_set(error, "%s has a gap of more than %d rows; export it with --where", page->file,
                             MOST_ROWS);
        for (; line < row->line; line++)
            buffer_add_byte(bytes, '\n');
        for (size_t column = 0; column < page->width; column++) {
            const PageCell cell = row->cells[column];
            double number = 0;
            if (cell.text && cell.is_number && string_to_number(cell.text, &number))
                buffer_add_string(bytes, cell.text);
            else
                table_write_csv_cell(bytes, string_or(cell.text, ""), true);
            buffer_add_byte(bytes, column + 1 < page->width ? ',' : '\n');
        }
    }
    return true;
}

const Format format_xlsx = {
    .name = "xlsx",
    .summary = "your own sheets with each rater's label, correction and note; -o FILE or DIR/",
    .is_workbook = true,
    .write_pages = write_xlsx,
};

const Format format_csv = {
    .name = "csv",
    .summary = "the same, one table to a file",
    .write_pages = write_csv,
};
