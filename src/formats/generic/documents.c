/* Reads a corpus's files: rows of JSON, or the paragraphs of plain text and Markdown. */
#include "assay/formats/generic/documents.h"

#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "assay/base/utf8.h"
#include "assay/formats/io/json_rows.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum {
    WARNED_ROWS = 20,
    CAPTION_BYTE = 40,        /* a shorter paragraph, such as a heading, goes with the next one */
    PARAGRAPH_BYTE = 1 << 20, /* text without blank lines is not held whole */
    TITLE_BYTE = 300
};

typedef struct {
    const Source *source;
    const DocumentReading *reading;
    Input *input;
    Arena arena, scratch;
    const char *origin;
    int64_t bad_count;

    bool is_markdown, in_fence, in_front_matter;
    const char *document_title, *title;
    bool is_named; /* by its front matter or a heading, and not by its file */
    bool has_text;
    Buffer paragraph;
} Reader;

DocumentFormat documents_format_of_path(const char *path) {
    static const struct {
        const char *extension;
        DocumentFormat format;
    } known[] = {
        {".txt", DOCUMENTS_TEXT},    {".text", DOCUMENTS_TEXT},         {".rst", DOCUMENTS_TEXT},
        {".md", DOCUMENTS_MARKDOWN}, {".markdown", DOCUMENTS_MARKDOWN}, {".jsonl", DOCUMENTS_JSON},
        {".ndjson", DOCUMENTS_JSON}, {".json", DOCUMENTS_JSON},         {".parquet", DOCUMENTS_JSON}};
    const size_t size = strlen(path) - (string_ends(path, ".gz") ? 3 : 0);
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        const size_t tail = strlen(known[i].extension);
        if (size >= tail && strncasecmp(path + size - tail, known[i].extension, tail) == 0)
            return known[i].format;
    }
    return DOCUMENTS_UNKNOWN;
}

bool documents_format_find(Arena *arena, const char *name, DocumentFormat *format, Error *error) {
    const StringList names = strings_split(arena, "text markdown jsonl", ' ');
    for (size_t i = 0; i < names.count; i++)
        if (string_equal(names.items[i], name)) {
            *format = (DocumentFormat)i;
            return true;
        }
    return strings_unknown(error, ERROR_USAGE, "format", name, &names);
}

void passage_write(Buffer *line, const Hit *passage) {
    buffer_add_byte(line, '{');
    json_write_member(line, "title", passage->title);
    json_write_member(line, "text", passage->text);
    json_write_member(line, "url", passage->url);
    json_write_member(line, "origin", passage->origin);
    buffer_add_string(line, "}\n");
}

/* Any bytes as valid text, for a file's name or the start of a long title. */
static const char *mend(Arena *arena, const char *text, size_t limit_byte) {
    Buffer valid = {0};
    while (*text && valid.size < limit_byte)
        utf8_add(&valid, utf8_next(&text));
    return buffer_finish(&valid, arena);
}

static bool take_document(Reader *reader, Hit document, Error *error) {
    const StringList pieces = passages_cut(&reader->scratch, document.text);
    if (pieces.count > 1)
        document.title = mend(&reader->scratch, document.title, TITLE_BYTE);
    bool ok = true;
    for (size_t i = 0; ok && i < pieces.count; i++) {
        document.text = pieces.items[i];
        ok = reader->reading->take(reader->reading->context, &document, error);
    }
    return ok;
}

static bool advance(const Reader *reader, Error *error) {
    return progress_advance(reader->reading->progress, reader->origin, input_offset_byte(reader->input),
                            reader->source->size_byte, error);
}

/* True if the reading may go on after this failure. */
static bool pass_over(Reader *reader, int64_t line, Error *error) {
    if (error->kind != ERROR_INPUT)
        return false;
    error_format_prefix(error, "%s:%lld", reader->source->name, (long long)line);
    if (!reader->reading->skips_bad)
        return error_input(error, "%s; fix it, or pass --skip-bad",
                           arena_string(&reader->scratch, error->message));
    if (reader->bad_count++ < WARNED_ROWS)
        progress_warn(reader->reading->progress, "%s", error->message);
    return true;
}

/* The first of the usual keys that holds any text, unless the user named one; else NULL. A list of strings is
 * a text in sentences or paragraphs. */
static const char *read_field(Reader *reader, const cJSON *row, const char *field, const char *const *usual) {
    const char *const named[] = {options_get(&reader->reading->fields, field, NULL), NULL};
    for (const char *const *key = named[0] ? named : usual; *key; key++) {
        const cJSON *value = json_get(row, *key);
        value = value ? value : json_get(json_get(row, "metadata"), *key);
        const StringList parts = json_strings(&reader->scratch, value);
        const char *text = strings_join(&reader->scratch, &parts, " ");
        if (text[strspn(text, " \t\r\n\f\v")])
            return text;
    }
    return NULL;
}

static bool take_row(Reader *reader, const cJSON *row, Error *error) {
    static const char *const texts[] = {"text",    "contents", "content",  "page_content", "passage", "body",
                                        "snippet", "document", "abstract", "sentences",    NULL},
                             *const titles[] = {"title", "name", "heading", NULL},
                             *const urls[] = {"url", "link", "uri", NULL};
    const Hit document = {.text = read_field(reader, row, "text", texts),
                          .title = string_or(read_field(reader, row, "title", titles), ""),
                          .url = string_or(read_field(reader, row, "url", urls), ""),
                          .origin = string_or(json_get_string(row, "origin"), reader->origin)};
    if (document.text)
        return take_document(reader, document, error);
    return error_input(error, "the row has no text under \"%s\" (--map text=KEY names another key)",
                       options_get(&reader->reading->fields, "text", "text"));
}

static bool read_rows(Reader *reader, Error *error) {
    JsonRows rows = {.input = reader->input, .name = reader->source->name};
    for (;; arena_clear(&reader->scratch)) {
        const cJSON *row = NULL;
        const bool is_read = json_rows_next(&rows, &reader->scratch, &row, error);
        if (is_read && !row)
            return true;
        if ((!(is_read && take_row(reader, row, error)) && !pass_over(reader, rows.line, error)) ||
            !advance(reader, error))
            return false;
    }
}

static bool end_paragraph(Reader *reader, Error *error) {
    const bool ok = take_document(reader,
                                  (Hit){.title = reader->title,
                                        .text = buffer_string(&reader->paragraph),
                                        .url = "",
                                        .origin = reader->origin},
                                  error);
    buffer_set_size(&reader->paragraph, 0);
    return ok;
}

/* Where the strong emphasis that opens here is closed, or NULL: 2**8 and a ** b are arithmetic. */
static const char *find_closing_stars(const char *line, const char *at) {
    if (!string_starts(at, "**") || (at > line && isalnum((uint8_t)at[-1])) || strchr(" \t", at[2]))
        return NULL;
    const char *end = strstr(at + 2, "**");
    return end && end[-1] != ' ' ? end : NULL;
}

/* A link or an image leaves its words, and strong emphasis loses its stars. Code stays as it is. */
static void add_markdown(Buffer *text, const char *line) {
    const char *closing = NULL;
    for (const char *at = line; *at;) {
        const char *code_end = *at == '`' ? strchr(at + 1, '`') : NULL;
        const char *open = at + (*at == '!'),
                   *close = *open == '[' ? open + 1 + strcspn(open + 1, "[]") : open;
        const char *end =
            close != open && string_starts(close, "](") ? close + 2 + strcspn(close + 2, "[)") : "";
        if (code_end) {
            buffer_add(text, at, (size_t)(code_end + 1 - at));
            at = code_end + 1;
        } else if (*end == ')') {
            buffer_add(text, open + 1, (size_t)(close - open - 1));
            at = end + 1;
        } else if (at == closing || find_closing_stars(line, at)) {
            closing = at == closing ? NULL : find_closing_stars(line, at);
            at += 2;
        } else {
            buffer_add_byte(text, *at++);
        }
    }
}

static void set_title(Reader *reader, const char *line, bool is_whole) {
    Buffer words = {0};
    add_markdown(&words, line + strspn(line, " \t\"'"));
    while (words.size && strchr(" #\"'", words.data[words.size - 1]))
        buffer_set_size(&words, words.size - 1);
    const char *title = mend(&reader->arena, buffer_finish(&words, &reader->scratch), TITLE_BYTE);
    if (is_whole)
        reader->document_title = title;
    reader->is_named |= is_whole;
    reader->title = is_whole || string_equal(title, reader->document_title)
                        ? title
                        : arena_printf(&reader->arena, "%s: %s", reader->document_title, title);
}

/* Lines are wrapped prose, and are joined, unless they start an entry of a list or a row of a table. */
static bool starts_entry(const char *line) {
    const char *after = line + strspn(line, "0123456789");
    return *line == '|' || (after == line ? strchr("-*+", *line) : strchr(".)", *after)) != NULL;
}

static void add_line(Reader *reader, const char *line) {
    Buffer *text = &reader->paragraph;
    const bool is_wide = text->size > 2 && ((uint8_t)*line & 0xF0) == 0xE0 && (uint8_t)*line >= 0xE3 &&
                         (uint8_t)*line <= 0xE9 && (uint8_t)text->data[text->size - 1] >= 0x80;
    /* Chinese and Japanese are wrapped in the middle of a word. */
    if (text->size && text->data[text->size - 1] != '\n' && !is_wide)
        buffer_add_byte(text, reader->in_fence || starts_entry(line) ? '\n' : ' ');
    if (reader->is_markdown && !reader->in_fence)
        add_markdown(text, line);
    else
        buffer_add_string(text, line);
    reader->has_text = true;
}

/* Whether the line is front matter, whose title is taken. It ends at the first line that cannot be YAML, so
 * a rule at the top of a page does not swallow the page. */
static bool read_front_matter(Reader *reader, const char *line, int64_t number, bool is_indented) {
    const bool is_rule = string_equal(line, "---"), was_inside = reader->in_front_matter;
    const bool is_setting = is_indented || *line == '-' || line[strcspn(line, ": ")] == ':';
    reader->in_front_matter = number == 1 ? is_rule : was_inside && !is_rule && is_setting;
    if (reader->in_front_matter && string_starts(line, "title:"))
        set_title(reader, line + strlen("title:"), true);
    return reader->in_front_matter || (was_inside && is_rule);
}

static bool take_line(Reader *reader, const char *bytes, size_t size, int64_t number, Error *error) {
    if (memchr(bytes, 0, size))
        return error_set(error, "%s:%lld: this is not text; a corpus takes text, Markdown and JSON Lines",
                         reader->source->name, (long long)number);
    if (utf8_valid_size(bytes, size) < size)
        return error_input(error, "the line is not UTF-8 (--option encoding=NAME reads another encoding)");
    while (size && isspace((uint8_t)bytes[size - 1]))
        size--;
    const char *whole = arena_copy(&reader->scratch, bytes, size), *line = whole + strspn(whole, " \t");
    if (reader->is_markdown) {
        const size_t level = strspn(line, "#");
        if (read_front_matter(reader, line, number, line != whole))
            return true;
        if (string_starts(line, "```") || string_starts(line, "~~~")) {
            reader->in_fence = !reader->in_fence;
            return true;
        }
        if (!reader->in_fence && level >= 1 && level <= 6 && line[level] == ' ') {
            const bool ok = end_paragraph(reader, error);
            set_title(reader, line + level, level == 1 && !(reader->is_named && !reader->has_text));
            return ok;
        }
    }
    Buffer *paragraph = &reader->paragraph;
    if (line[strspn(line, "-=*_")]) {
        add_line(reader, line);
        return paragraph->size < PARAGRAPH_BYTE || end_paragraph(reader, error);
    }
    if (paragraph->size >= CAPTION_BYTE)
        return end_paragraph(reader, error);
    if (paragraph->size && paragraph->data[paragraph->size - 1] != '\n')
        buffer_add_byte(paragraph, '\n');
    return true;
}

static bool read_lines(Reader *reader, Error *error) {
    for (InputLine line = {0}; input_next_line(reader->input, &line, error); arena_clear(&reader->scratch)) {
        if (!line.data)
            return end_paragraph(reader, error);
        if ((!take_line(reader, line.data, line.size, line.number, error) &&
             !pass_over(reader, line.number, error)) ||
            !advance(reader, error))
            break;
    }
    return false;
}

static DocumentFormat tell_format(const InputWindow *window) {
    size_t at = 0;
    while (at < window->size && (isspace((uint8_t)window->data[at]) || window->data[at] == '['))
        at++;
    return at < window->size && window->data[at] == '{' ? DOCUMENTS_JSON : DOCUMENTS_TEXT;
}

bool documents_read(const Source *source, const DocumentReading *reading, int64_t *bad_count, Error *error) {
    Reader reader = {.source = source, .reading = reading, .bad_count = *bad_count};
    reader.origin = mend(&reader.arena, path_name(&reader.arena, source->name), TITLE_BYTE);
    reader.title = reader.document_title = source->path ? path_stem(&reader.arena, reader.origin) : "";
    reader.input = input_open(source, reading->encoding, reading->progress, error);
    bool ok = reader.input && input_more(reader.input, error);
    if (ok) {
        const DocumentFormat format =
            reading->format == DOCUMENTS_UNKNOWN ? tell_format(input_window(reader.input)) : reading->format;
        reader.is_markdown = format == DOCUMENTS_MARKDOWN;
        ok = format == DOCUMENTS_JSON ? read_rows(&reader, error) : read_lines(&reader, error);
    }
    *bad_count = reader.bad_count;
    input_close(reader.input);
    buffer_free(&reader.paragraph);
    arena_free(&reader.scratch);
    arena_free(&reader.arena);
    return ok;
}
