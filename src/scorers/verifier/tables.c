/* Finds a source's tables, and words each row as "Header: cell, header: cell." */
#include "tables.h"

#include "assay/base/buffer.h"

#include <string.h>

enum { LONGEST_HEADER_BYTES = 40 };

typedef struct {
    const char *text;
    size_t size;
    int32_t start_char;
} Stretch;
typedef LIST(Stretch) Stretches;

static bool starts_character(char byte) {
    return ((unsigned char)byte & 0xC0) != 0x80;
}

static Stretch advance(Stretch stretch, size_t size) {
    for (size_t i = 0; i < size; i++)
        stretch.start_char += starts_character(stretch.text[i]);
    return (Stretch){stretch.text + size, stretch.size - size, stretch.start_char};
}

static Stretch trim(Stretch stretch, const char *marks) {
    while (stretch.size && strchr(marks, *stretch.text))
        stretch = advance(stretch, 1);
    while (stretch.size && strchr(marks, stretch.text[stretch.size - 1]))
        stretch.size--;
    return stretch;
}

/* The comma in 1,200 parts nothing, where others have a space after them; nor does one in quotes. */
static Stretches split(Arena *arena, Stretch rest, char separator, bool needs_space) {
    Stretches parts = {0};
    bool is_quoted = false;
    for (size_t i = 0; i < rest.size;) {
        is_quoted ^= separator == ',' && rest.text[i] == '"';
        if (rest.text[i] != separator || is_quoted || (needs_space && rest.text[i + 1] != ' ')) {
            i++;
            continue;
        }
        LIST_PUSH(arena, &parts, (Stretch){rest.text, i, rest.start_char});
        rest = advance(rest, i + 1);
        i = 0;
    }
    LIST_PUSH(arena, &parts, rest);
    return parts;
}

typedef struct {
    char separator;
    bool needs_space;
    size_t least_columns, least_rows;
} Dialect;

static Stretches read_cells(Arena *arena, Stretch line, Dialect dialect) {
    line = trim(line, dialect.separator == '|' ? " \r" : "\r");
    if (line.size > 1 && line.text[0] == '|' && line.text[line.size - 1] == '|') {
        line = advance(line, 1);
        line.size--;
    }
    const Stretches cells = split(arena, line, dialect.separator, dialect.needs_space);
    for (size_t i = 0; i < cells.count; i++)
        cells.items[i] = trim(cells.items[i], " *\"");
    return cells;
}

/* Lines of prose, of a log or of a record can have as many commas as each other too. */
static bool is_header(const Stretches *cells, Dialect dialect) {
    for (size_t i = 0; dialect.separator != '|' && i < cells->count; i++) {
        const Stretch cell = cells->items[i];
        if (cell.size > LONGEST_HEADER_BYTES || memchr(cell.text, ':', cell.size) ||
            (cell.size && cell.text[cell.size - 1] == '.'))
            return false;
    }
    return cells->count >= dialect.least_columns;
}

typedef LIST(int32_t) Origins;

static void add_text(Arena *arena, Buffer *text, Origins *origins, Stretch stretch, bool is_own) {
    buffer_add(text, stretch.text, stretch.size);
    for (size_t i = 0; i < stretch.size; i++)
        if (starts_character(stretch.text[i]))
            LIST_PUSH(arena, origins, is_own ? stretch.start_char++ : -1);
}

static CleanText spell(Arena *arena, const Stretches *headers, const Stretches *cells) {
    Buffer text = {0};
    Origins origins = {0};
    for (size_t i = 0; i < cells->count; i++) {
        if (!cells->items[i].size)
            continue;
        if (text.size)
            add_text(arena, &text, &origins, (Stretch){", ", 2, 0}, false);
        add_text(arena, &text, &origins, headers->items[i], true);
        if (headers->items[i].size)
            add_text(arena, &text, &origins, (Stretch){": ", 2, 0}, false);
        add_text(arena, &text, &origins, cells->items[i], true);
    }
    add_text(arena, &text, &origins, (Stretch){".", 1, 0}, false);
    return (CleanText){buffer_finish(&text, arena), (int32_t)origins.count, origins.items};
}

/* Adds the rows of the table whose header is the first line, and returns how many lines it has, or 0. */
static size_t read_table(Arena *arena, const Stretch *lines, size_t count, Dialect dialect, SpeltRows *rows) {
    if (!memchr(lines[0].text, dialect.separator, lines[0].size))
        return 0;
    const Stretches headers = read_cells(arena, lines[0], dialect);
    if (!is_header(&headers, dialect))
        return 0;
    const size_t before = rows->count;
    size_t end = 1;
    for (int32_t start_char = lines[0].start_char; end < count; end++) {
        const Stretches cells = read_cells(arena, lines[end], dialect);
        if (cells.count != headers.count)
            break;
        if (!trim(lines[end], "|-:= \r").size)
            continue;
        const int32_t end_char = advance(lines[end], lines[end].size).start_char;
        LIST_PUSH(arena, rows,
                  (SpeltRow){{start_char, end_char},
                             {lines[end].start_char, end_char},
                             spell(arena, &headers, &cells)});
        start_char = end_char;
    }
    if (rows->count - before >= dialect.least_rows)
        return end;
    rows->count = before;
    return 0;
}

SpeltRows tables_spell_rows(Arena *arena, const char *source) {
    static const Dialect dialects[] = {
        {'|', false, 2, 1}, {'\t', false, 2, 2}, {';', false, 3, 2}, {',', true, 3, 2}, {',', false, 3, 2}};
    const Stretches lines = split(arena, (Stretch){source, strlen(source), 0}, '\n', false);
    SpeltRows rows = {0};
    for (size_t line = 0; line < lines.count;) {
        size_t taken = 0;
        for (size_t i = 0; !taken && i < COUNT_OF(dialects); i++)
            taken = read_table(arena, lines.items + line, lines.count - line, dialects[i], &rows);
        line += MAX(taken, 1);
    }
    return rows;
}
