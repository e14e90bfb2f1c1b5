/* A table for a document: Markdown or HTML. Text from data is escaped, and never becomes markup. */
#include "assay/core/table/confusion.h"
#include "assay/text/display.h"
#include "table_writers.h"

#include <string.h>

/* What stands for each ASCII character; NULL where it stands for itself. */
typedef const char *const Escapes[128];

static Escapes markdown_escapes = {
    ['\\'] = "\\\\", ['`'] = "\\`",  ['*'] = "\\*",   ['_'] = "\\_", ['['] = "\\[",
    [']'] = "\\]",   ['|'] = "\\|",  ['~'] = "\\~",   ['$'] = "\\$", ['#'] = "\\#",
    ['<'] = "&lt;",  ['>'] = "&gt;", ['&'] = "&amp;",
};

static Escapes html_escapes = {
    ['<'] = "&lt;", ['>'] = "&gt;", ['&'] = "&amp;", ['"'] = "&quot;", ['\''] = "&#39;",
};

typedef struct {
    const char *open, *close;
} Tags;

typedef struct {
    Tags row, text, figure;
    const char *between;
} RowStyle;

typedef struct {
    RowStyle heading, body;
    const char *const *text_escapes;
} Markup;

static const Markup markdown = {
    .heading = {{"| ", " |\n"}, {"", ""}, {"", ""}, " | "},
    .body = {{"| ", " |\n"}, {"", ""}, {"", ""}, " | "},
    .text_escapes = markdown_escapes,
};
static const Markup html = {
    .heading = {{"<tr>", "</tr>\n"}, {"<th>", "</th>"}, {"<th class=\"figure\">", "</th>"}, ""},
    .body = {{"<tr>", "</tr>\n"}, {"<td dir=\"auto\">", "</td>"}, {"<td class=\"figure\">", "</td>"}, ""},
    .text_escapes = html_escapes,
};

/* Leaves off the spaces that pad a figure. */
static void write_escaped(Buffer *text, Tags tags, const char *value, const char *const *escapes) {
    size_t size = strlen(value);
    while (size > 0 && value[size - 1] == ' ')
        size--;
    buffer_add_string(text, tags.open);
    for (size_t i = 0; i < size; i++) {
        const unsigned char byte = (unsigned char)value[i];
        if (escapes && byte < 128 && escapes[byte])
            buffer_add_string(text, escapes[byte]);
        else
            buffer_add_byte(text, value[i]);
    }
    buffer_add_string(text, tags.close);
}

static void write_headings(Buffer *text, const Markup *markup, const ShownColumns *columns) {
    const RowStyle *style = &markup->heading;
    for (size_t i = 0; i < columns->count; i++) {
        const ShownColumn *column = &columns->items[i];
        buffer_add_string(text, i ? style->between : style->row.open);
        write_escaped(text, column->is_text ? style->text : style->figure, column->heading,
                      markup->text_escapes);
    }
    buffer_add_string(text, style->row.close);
}

static void write_rows(Buffer *text, const Markup *markup, const ShownColumns *columns, size_t row_count) {
    const RowStyle *style = &markup->body;
    for (size_t row = 0; row < row_count; row++) {
        for (size_t i = 0; i < columns->count; i++) {
            const ShownColumn *column = &columns->items[i];
            buffer_add_string(text, i ? style->between : style->row.open);
            write_escaped(text, column->is_text ? style->text : style->figure, column->cells[row],
                          column->is_text ? markup->text_escapes : NULL);
        }
        buffer_add_string(text, style->row.close);
    }
}

/* Writes nothing for NULL. */
static void write_sentence(Arena *arena, Buffer *text, const Markup *markup, Tags tags,
                           const char *sentence) {
    if (sentence)
        write_escaped(text, tags, text_sanitize_line(arena, sentence), markup->text_escapes);
}

static void write_notes(Arena *arena, Buffer *text, const Markup *markup, Tags tags, const Table *table) {
    for (size_t i = 0; i < table->notes.count; i++)
        write_sentence(arena, text, markup, tags, table->notes.items[i]);
}

void table_write_markdown(Buffer *text, const Table *table, int32_t width_col) {
    (void)width_col;
    Arena arena = {0};
    const ShownColumns columns = table_show(&arena, table, INTERVALS_ALL);
    write_headings(text, &markdown, &columns);
    for (size_t i = 0; i < columns.count; i++)
        buffer_add_string(text, columns.items[i].is_text ? "|---" : "|--:");
    buffer_add_string(text, "|\n");
    write_rows(text, &markdown, &columns, table->rows.count);
    write_sentence(&arena, text, &markdown, (Tags){"\n", "\n"}, table->caption);
    buffer_add_string(text, table->notes.count ? "\n" : "");
    write_notes(&arena, text, &markdown, (Tags){"- ", "\n"}, table);
    const Tables details = confusion_tables(&arena, table);
    for (size_t i = 0; i < details.count; i++) {
        buffer_add_byte(text, '\n');
        table_write_markdown(text, &details.items[i], width_col);
    }
    arena_free(&arena);
}

void table_write_html_element(Buffer *text, const Table *table) {
    Arena arena = {0};
    const ShownColumns columns = table_show(&arena, table, INTERVALS_ALL);
    buffer_add_string(text, "<table>\n");
    write_sentence(&arena, text, &html, (Tags){"<caption>", "</caption>\n"}, table->caption);
    buffer_add_string(text, "<thead>\n");
    write_headings(text, &html, &columns);
    buffer_add_string(text, "</thead>\n<tbody>\n");
    write_rows(text, &html, &columns, table->rows.count);
    buffer_add_string(text, "</tbody>\n</table>\n");
    arena_free(&arena);
}

void table_write_html(Buffer *text, const Table *table, int32_t width_col) {
    (void)width_col;
    Arena arena = {0};
    buffer_add_string(text, "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n");
    write_sentence(&arena, text, &html, (Tags){"<title>", "</title>\n"}, table->name);
    buffer_add_string(text, "<style>\n"
                            ":root { color-scheme: light dark; font-family: system-ui, sans-serif }\n"
                            "table { border-collapse: collapse; font-variant-numeric: tabular-nums }\n"
                            "caption, th, td { padding: .3em .7em; text-align: left }\n"
                            "thead, tbody { border-bottom: 1px solid }\n"
                            ".figure { text-align: right; white-space: nowrap }\n"
                            "</style>\n");
    table_write_html_element(text, table);
    write_notes(&arena, text, &html, (Tags){"<p>", "</p>\n"}, table);
    buffer_add_string(text, "</html>\n");
    arena_free(&arena);
}
