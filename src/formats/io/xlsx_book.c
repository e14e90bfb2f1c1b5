/* What an xlsx file has besides its cells: worksheets, shared texts, styles, merged and hidden areas. */
#include "assay/base/strings.h"
#include "assay/base/utf8.h"
#include "grid.h"
#include "xlsx.h"

#include <stdlib.h>
#include <string.h>

enum { ESCAPE_BYTE = 7 };
/* Only so many worksheets are unpacked just to see whether they are empty. */
enum { MOST_PEEKED_TABS = 8 };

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

/* A phonetic run is a reading aid, and no part of the text. */
const char *xlsx_read_text(XlsxBook *book, Arena *arena, const char *element) {
    Xml *xml = &book->xml;
    Buffer *target = NULL;
    bool is_phonetic = false;
    buffer_set_size(&book->text, 0);
    buffer_set_size(&book->formula, 0);
    book->has_formula = false;
    while (xml_step(xml) && !xml_is(xml, XML_CLOSE, element)) {
        if (xml->event == XML_TEXT && target && !is_phonetic)
            add_unescaped(target, xml->name);
        else if (xml->event != XML_TEXT && string_equal(xml->name, "rPh"))
            is_phonetic = xml->event == XML_OPEN;
        else if (xml->event != XML_TEXT)
            target = xml_is(xml, XML_OPEN, "t") || xml_is(xml, XML_OPEN, "v") ? &book->text
                     : xml_is(xml, XML_OPEN, "f")                             ? &book->formula
                                                                              : NULL;
        book->has_formula |= target == &book->formula;
    }
    return arena_string(arena, buffer_string(&book->text));
}

/* --- Parts --- */

bool xlsx_open_part(XlsxBook *book, const char *name, Error *error) {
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

bool xlsx_check_part(const XlsxBook *book, Error *error) {
    return !book->xml.is_broken ||
           error_set(error,
                     "its part %s is damaged, declares a document type, or is past the limits of 256 levels "
                     "and 10 MB for a cell; save the workbook again, or as CSV",
                     book->part_name);
}

/* Calls `visit` at each element's start. */
static bool read_part(XlsxBook *book, const char *name, void (*visit)(XlsxBook *), Error *error) {
    if (!xlsx_open_part(book, name, error))
        return false;
    while (xml_step(&book->xml))
        if (book->xml.event == XML_OPEN)
            visit(book);
    return xlsx_check_part(book, error);
}

static const char *attribute(XlsxBook *book, const char *name) {
    return string_or(xml_attribute(&book->xml, &book->arena, name), "");
}

static void visit_link(XlsxBook *book) {
    const char *target = attribute(book, "Target");
    LIST_PUSH(&book->arena, &book->links,
              (XlsxLink){attribute(book, "Id"), attribute(book, "Type"),
                         *target == '/' ? target + 1 : arena_printf(&book->arena, "xl/%s", target)});
}

bool xlsx_is_true(const char *attribute) {
    return string_equal(attribute, "1") || string_equal(attribute, "true");
}

static void visit_workbook(XlsxBook *book) {
    if (xml_is(&book->xml, XML_OPEN, "workbookPr"))
        book->counts_from_1904 |= xlsx_is_true(attribute(book, "date1904"));
    if (xml_is(&book->xml, XML_OPEN, "calcPr"))
        book->is_uncalculated = xlsx_is_true(attribute(book, "fullCalcOnLoad"));
    const char *id = xml_is(&book->xml, XML_OPEN, "sheet") ? attribute(book, "id") : NULL;
    for (size_t i = 0; id && i < book->links.count; i++)
        if (string_equal(book->links.items[i].id, id) && string_ends(book->links.items[i].type, "/worksheet"))
            LIST_PUSH(&book->arena, &book->tabs,
                      (XlsxTab){attribute(book, "name"), book->links.items[i].part,
                                strcasestr(attribute(book, "state"), "hidden") != NULL});
}

static void visit_string(XlsxBook *book) {
    if (!xml_is(&book->xml, XML_OPEN, "si"))
        return;
    LIST_PUSH(&book->arena, &book->strings, xlsx_read_text(book, &book->arena, "si"));
    LIST_PUSH(&book->arena, &book->string_sizes, (int64_t)book->text.size);
    book->longest_byte = MAX(book->longest_byte, (int64_t)book->text.size);
}

static void visit_style(XlsxBook *book) {
    Xml *xml = &book->xml;
    if (xml_is(xml, XML_OPEN, "numFmt")) {
        *map_put_string(&book->arena, &book->code_places, attribute(book, "numFmtId")) =
            (int64_t)book->codes.count;
        LIST_PUSH(&book->arena, &book->codes, attribute(book, "formatCode"));
    }
    if (!xml_is(xml, XML_OPEN, "cellXfs"))
        return;
    while (xml_step(xml) && !xml_is(xml, XML_CLOSE, "cellXfs")) {
        if (!xml_is(xml, XML_OPEN, "xf"))
            continue;
        const char *id = attribute(book, "numFmtId");
        const int64_t *place = map_find_string(&book->code_places, id);
        LIST_PUSH(&book->arena, &book->styles,
                  place ? book->codes.items[*place] : xlsx_built_in_format(strtol(id, NULL, 10)));
    }
}

static bool read_linked(XlsxBook *book, const char *type, void (*visit)(XlsxBook *), Error *error) {
    for (size_t i = 0; i < book->links.count; i++)
        if (string_ends(book->links.items[i].type, type))
            return read_part(book, book->links.items[i].part, visit, error);
    return true;
}

bool xlsx_open(XlsxBook *book, const Source *source, Error *error) {
    return zip_load(source, &book->zip, error) &&
           read_part(book, "xl/_rels/workbook.xml.rels", visit_link, error) &&
           read_part(book, "xl/workbook.xml", visit_workbook, error);
}

bool xlsx_read_shared(XlsxBook *book, Error *error) {
    return read_linked(book, "/sharedStrings", visit_string, error) &&
           read_linked(book, "/styles", visit_style, error);
}

void xlsx_close(XlsxBook *book) {
    xml_close(&book->xml);
    buffer_free(&book->zip);
    buffer_free(&book->part);
    buffer_free(&book->text);
    buffer_free(&book->formula);
    arena_free(&book->arena);
}

/* --- Worksheets --- */

bool xlsx_is_empty(XlsxBook *book, size_t tab) {
    Xml *xml = &book->xml;
    Error ignored;
    if (tab >= MOST_PEEKED_TABS || !xlsx_open_part(book, book->tabs.items[tab].part, &ignored))
        return false;
    while (xml_step(xml))
        if (xml_is(xml, XML_OPEN, "v") || xml_is(xml, XML_OPEN, "t") || xml_is(xml, XML_OPEN, "f"))
            return false;
    return !xml->is_broken;
}

size_t xlsx_column_number(const char *reference) {
    size_t number = 0;
    for (; *reference >= 'A' && *reference <= 'Z' && number <= GRID_COLUMN_LIMIT; reference++)
        number = number * 26 + (size_t)(*reference - 'A' + 1);
    return number;
}

static int64_t row_number(const char *reference) {
    return strtol(reference + strcspn(reference, "0123456789"), NULL, 10);
}

/* Such as "A2:B7". All 0 for a single cell. */
static XlsxArea read_area(Xml *xml, Arena *arena) {
    const char *first = string_or(xml_attribute(xml, arena, "ref"), ""), *colon = strchr(first, ':');
    if (!colon)
        return (XlsxArea){0};
    return (XlsxArea){xlsx_column_number(first),
                      MIN(xlsx_column_number(colon + 1), (size_t)GRID_COLUMN_LIMIT), row_number(first),
                      row_number(colon + 1)};
}

static size_t read_column_end(Xml *xml, Arena *arena, const char *name) {
    const size_t column = strtoul(string_or(xml_attribute(xml, arena, name), ""), NULL, 10);
    return MIN(column, (size_t)GRID_COLUMN_LIMIT);
}

/* Merged areas are listed after the rows, and are needed before them. This spares parsing the rows twice. */
static void copy_without_rows(const Buffer *part, Buffer *copy) {
    const char *start = buffer_string(part), *end = start + part->size;
    const char *name = memmem(start, part->size, "sheetData", strlen("sheetData"));
    const char *rows = name ? memchr(name, '>', (size_t)(end - name)) : NULL, *rest = rows ? end : NULL;
    while (rest > rows && !string_starts(rest, "sheetData>"))
        rest--;
    while (rest > rows && *rest != '<')
        rest--;
    if (rest == rows) {
        buffer_add(copy, start, rows ? (size_t)(rows + 1 - start) : part->size);
        return;
    }
    buffer_add(copy, start, (size_t)(rows + 1 - start));
    buffer_add(copy, rest, (size_t)(end - rest));
}

static int compare_tops(const void *a, const void *b) {
    const XlsxArea *first = a, *second = b;
    return (first->top > second->top) - (first->top < second->top);
}

/* Damage is left for the reading of the rows to find. */
bool xlsx_read_layout(XlsxBook *book, XlsxLayout *layout, Error *error) {
    Buffer outline = {0};
    Arena scratch = {0};
    Xml xml = {0};
    size_t hidden_end = 0;
    copy_without_rows(&book->part, &outline);
    const bool ok = xml_open(&xml, &outline, error);
    for (; ok && xml_step(&xml); arena_clear(&scratch)) {
        if (xml_is(&xml, XML_OPEN, "dimension")) {
            layout->width = read_area(&xml, &scratch).right;
        } else if (xml_is(&xml, XML_OPEN, "mergeCell")) {
            const XlsxArea area = read_area(&xml, &scratch);
            if (area.left > 0 && area.left <= area.right && area.top <= area.bottom)
                LIST_PUSH(&book->arena, &layout->merged, area);
        } else if (xml_is(&xml, XML_OPEN, "col") && xlsx_is_true(xml_attribute(&xml, &scratch, "hidden"))) {
            const size_t first = read_column_end(&xml, &scratch, "min"),
                         last = read_column_end(&xml, &scratch, "max");
            if (!layout->hides_column)
                layout->hides_column = ARENA_NEW(&book->arena, bool, GRID_COLUMN_LIMIT + 1);
            /* The ranges come in order, and so no column is set twice. */
            for (size_t column = MAX(first, hidden_end + 1); column <= last; column++)
                layout->hides_column[hidden_end = column] = true;
        }
    }
    LIST_SORT(&layout->merged, compare_tops);
    xml_close(&xml);
    arena_free(&scratch);
    buffer_free(&outline);
    return ok;
}
