/* A page's table of texts, each with its boundaries and its Markdown, so that the script needs no rules. */
#include "assay/base/strings.h"
#include "assay/tasks/masks.h"
#include "assay/text/markdown.h"
#include "assay/text/segment.h"
#include "page_parts.h"

#include <string.h>

/* A letter for each code point: BOUNDARY_BASE plus these, which JSON and HTML never have to escape. */
enum {
    BOUNDARY_BASE = '^',
    STARTS_CLUSTER = 1,
    STARTS_WORD = 2,
    ENDS_WORD = 4,
    STARTS_SENTENCE = 8,
    ENDS_SENTENCE = 16
};

cJSON *page_range(Range range) {
    return cJSON_CreateIntArray((const int[]){range.start_char, range.end_char}, 2);
}

static void mark_segments(char *letters, SegmentList segments, int at_first, int at_last) {
    for (size_t i = 0; i < segments.count; i++) {
        const Range range = segments.items[i].range;
        letters[range.start_char] = (char)(letters[range.start_char] + at_first);
        letters[range.end_char - 1] = (char)(letters[range.end_char - 1] + at_last);
    }
}

static const char *spell_boundaries(Arena *arena, const char *text, const char *lang) {
    const size_t length_char = (size_t)text_length_char(text);
    char *letters = memset(arena_alloc(arena, length_char + 1, 1), BOUNDARY_BASE, length_char);
    mark_segments(letters, text_clusters(arena, text), STARTS_CLUSTER, 0);
    mark_segments(letters, text_words(arena, text, lang), STARTS_WORD, ENDS_WORD);
    mark_segments(letters, text_sentences(arena, text, lang), STARTS_SENTENCE, ENDS_SENTENCE);
    return letters;
}

typedef struct {
    const char *text;
    cJSON *styles, *tables;
    cJSON *table, *row; /* the last of each */
} Styling;

static cJSON *range_of_bytes(const char *text, size_t start_byte, size_t end_byte) {
    return page_range((Range){text_char_of_byte(text, start_byte), text_char_of_byte(text, end_byte)});
}

static void add_style(const Styling *styling, size_t start_byte, size_t end_byte, const char *style) {
    cJSON *entry = range_of_bytes(styling->text, start_byte, end_byte);
    cJSON_AddItemToArray(entry, cJSON_CreateString(style));
    cJSON_AddItemToArray(styling->styles, entry);
}

static bool has_stars(const char *text, size_t at_byte) {
    return text[at_byte] == '*' && text[at_byte + 1] == '*';
}

/* What lies between a line's runs is markup, so stars there open or close bold text. */
static void style_line(const Styling *styling, const MarkdownLine *line) {
    const char *text = styling->text;
    size_t done_byte = 0, bold_byte = 0;
    for (const MarkdownRun *run = line->runs.items; run < line->runs.items + line->runs.count; run++) {
        if (!bold_byte && run->start_byte >= done_byte + 2 && has_stars(text, run->start_byte - 2))
            bold_byte = run->start_byte;
        done_byte = MAX(done_byte, run->end_byte);
        if (!bold_byte || !run->end_byte || !has_stars(text, run->end_byte))
            continue;
        add_style(styling, bold_byte - 2, bold_byte, "markup");
        add_style(styling, bold_byte, run->end_byte, "strong");
        add_style(styling, run->end_byte, done_byte += 2, "markup");
        bold_byte = 0;
    }
    if (line->kind != MARKDOWN_HEADING)
        return;
    const size_t first_byte = line->runs.items[0].start_byte;
    size_t start_byte = first_byte;
    while (start_byte && strchr("#* ", text[start_byte - 1]))
        start_byte--;
    if (text[start_byte] == '#')
        add_style(styling, start_byte, first_byte, "markup");
    add_style(styling, first_byte, done_byte, "strong");
}

static void add_cell(Styling *styling, const MarkdownLine *cell) {
    if (!styling->table || (cell->column == 0 && cell->kind == MARKDOWN_HEADER_CELL))
        cJSON_AddItemToArray(styling->tables, styling->table = cJSON_CreateArray());
    if (!styling->row || cell->column == 0)
        cJSON_AddItemToArray(styling->table, styling->row = cJSON_CreateArray());
    const size_t start_byte = cell->runs.count ? cell->runs.items[0].start_byte : 0;
    size_t end_byte = start_byte;
    for (size_t i = 0; i < cell->runs.count; i++)
        end_byte = MAX(end_byte, cell->runs.items[i].end_byte);
    cJSON_AddItemToArray(styling->row, range_of_bytes(styling->text, start_byte, end_byte));
}

static void add_markdown(Arena *arena, const char *text, cJSON *entry) {
    if (!strpbrk(text, "*#|"))
        return;
    MarkdownLines lines = {0};
    markdown_read(arena, text, (MarkdownRun){0, strlen(text)}, &lines);
    Styling styling = {text, cJSON_AddArrayToObject(entry, "styles"),
                       .tables = cJSON_AddArrayToObject(entry, "tables")};
    for (size_t i = 0; i < lines.count; i++) {
        if (lines.items[i].runs.count)
            style_line(&styling, &lines.items[i]);
        if (lines.items[i].kind >= MARKDOWN_HEADER_CELL)
            add_cell(&styling, &lines.items[i]);
    }
}

static void add_masks(Arena *arena, const char *text, cJSON *entry) {
    const RangeList masks = culture_find_masks(arena, text);
    cJSON *list = cJSON_AddArrayToObject(entry, "masks");
    for (size_t i = 0; i < masks.count; i++)
        cJSON_AddItemToArray(list, page_range(masks.items[i]));
    json_set_string(entry, "fault", culture_mask_fault(arena, text));
}

cJSON *page_text(PageData *data, const char *text, const char *lang, unsigned needs) {
    if (!text)
        return cJSON_CreateNull();
    const Uid key = uid_add_integer(uid_add_string(uid_add_string((Uid){0}, text), lang), needs);
    const size_t known = data->text_numbers.count;
    const size_t number = map_number(data->arena, &data->text_numbers, &key, sizeof key);
    if (number < known)
        return cJSON_CreateNumber((double)number);
    Arena scratch = {0};
    cJSON *entry = json_append_object(data->texts);
    json_set_string(entry, "text", text);
    json_set_string(entry, "lang", lang);
    if (needs & TEXT_BOUNDARIES)
        json_set_string(entry, "boundaries", spell_boundaries(&scratch, text, lang));
    if (needs & TEXT_MARKDOWN)
        add_markdown(&scratch, text, entry);
    if (needs & TEXT_MASKS)
        add_masks(&scratch, text, entry);
    const char *latin = needs & TEXT_LATIN ? text_romanize(&data->romanizer, &scratch, text, lang) : NULL;
    json_set_string(entry, "latin", string_equal(latin, text) ? NULL : latin);
    arena_free(&scratch);
    return cJSON_CreateNumber((double)number);
}
