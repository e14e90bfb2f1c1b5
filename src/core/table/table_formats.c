/* The table of output formats, and the two that programs read: JSON and CSV. */
#include "assay/base/extension.h"
#include "assay/base/json.h"
#include "assay/base/strings.h"
#include "assay/base/utf8.h"
#include "assay/text/display.h"
#include "table_writers.h"

#include <math.h>
#include <string.h>

static void write_json_row(Buffer *text, const Table *table, const TableRow *row) {
    buffer_add_string(text, "\n{");
    for (size_t i = 0; i < table->columns.count; i++) {
        json_write_key(text, table->columns.items[i].key);
        if (table->columns.items[i].kind != COLUMN_TEXT)
            json_write_number(text, row->cells[i].number);
        else if (row->cells[i].text)
            json_write_string(text, row->cells[i].text);
        else
            buffer_add_string(text, "null");
    }
    buffer_add_byte(text, '}');
}

static void write_json(Buffer *text, const Table *table, int32_t width_col) {
    (void)width_col;
    buffer_add_byte(text, '{');
    json_write_member(text, "report", table->name);
    json_write_key(text, "rows");
    buffer_add_byte(text, '[');
    for (size_t i = 0; i < table->rows.count; i++) {
        json_write_comma(text);
        write_json_row(text, table, &table->rows.items[i]);
    }
    buffer_add_string(text, "],\n\"notes\":[");
    for (size_t i = 0; i < table->notes.count; i++) {
        json_write_comma(text);
        json_write_string(text, table->notes.items[i]);
    }
    buffer_add_string(text, "]}\n");
}

static bool has_control(const char *value) {
    while (*value) {
        const uint32_t code = utf8_next(&value);
        if ((code < ' ' && code != '\t' && code != '\n' && code != '\r') || (code >= 0x7F && code <= 0x9F))
            return true;
    }
    return false;
}

/* An apostrophe keeps a spreadsheet from running the cell. Text that already looks guarded gets one more,
 * so that a reader can always take exactly one off. */
bool table_cell_needs_guard(const char *value) {
    const char first = value[strspn(value, "' ")];
    return first && strchr("=+-@\t\r", first);
}

void table_write_csv_cell(Buffer *text, const char *value, bool guards) {
    const char *quote = strpbrk(value, ",;\"\t\r\n") ? "\"" : "";
    buffer_printf(text, "%s%s", quote, guards && table_cell_needs_guard(value) ? "'" : "");
    while (*value) {
        const uint32_t letter = utf8_next(&value);
        if (letter == '"')
            buffer_add_byte(text, '"');
        utf8_add(text, letter ? letter : UTF8_REPLACEMENT);
    }
    buffer_add_string(text, quote);
}

/* CSV has no escapes, and may be printed on a terminal. */
static void write_csv_text(Buffer *text, const char *value) {
    Arena arena = {0};
    table_write_csv_cell(text, has_control(value) ? text_sanitize(&arena, value) : value, true);
    arena_free(&arena);
}

static void write_csv(Buffer *text, const Table *table, int32_t width_col) {
    (void)width_col;
    const size_t count = table->columns.count;
    for (size_t i = 0; i < count; i++) {
        write_csv_text(text, table->columns.items[i].key);
        buffer_add_byte(text, i + 1 < count ? ',' : '\n');
    }
    for (size_t row = 0; row < table->rows.count; row++)
        for (size_t i = 0; i < count; i++) {
            const Cell cell = table->rows.items[row].cells[i];
            if (table->columns.items[i].kind == COLUMN_TEXT)
                write_csv_text(text, string_or(cell.text, ""));
            else if (isfinite(cell.number))
                json_write_number(text, cell.number);
            buffer_add_byte(text, i + 1 < count ? ',' : '\n');
        }
}

const TableFormat table_formats[] = {
    {"table", ".txt", table_write_plain, false},
    {"json", ".json", write_json, false},
    {"csv", ".csv", write_csv, true},
    {"markdown", ".md", table_write_markdown, false},
    {"latex", ".tex", table_write_latex, false},
    {"html", ".html", table_write_html, false},
    {0},
};

const TableFormat *table_format_find(const char *name, Error *error) {
    const char *names[COUNT_OF(table_formats)];
    StringList known = {.items = names};
    for (const TableFormat *format = table_formats; format->name; format++) {
        if (string_equal(format->name, name))
            return format;
        names[known.count++] = format->name;
    }
    strings_unknown(error, ERROR_USAGE, "format", name, &known);
    return NULL;
}

const TableFormat *table_format_of_path(const char *path) {
    for (const TableFormat *format = table_formats; path && format->name; format++)
        if (extension_is(path, format->extension))
            return format;
    return table_formats;
}
