/* Lays out a document section by section, and finds the way from source offsets to its lines. */
#include "setter.h"

#include "assay/base/utf8.h"

#include <string.h>

static bool is_plain(const MarkupLine *line) {
    return line->kind == LINE_TEXT && !line->hang_col;
}

static void add_section(Setter *setter, const char *text, const DocumentSection *section) {
    const Segment place = section->place;
    const size_t size = (size_t)(place.end_byte - place.start_byte);
    text = arena_copy(setter->scratch, text + place.start_byte, size);
    int32_t *chars = ARENA_NEW(setter->scratch, int32_t, size + 1), count = place.range.start_char;
    for (const char *at = text; *at; utf8_next(&at))
        chars[at - text] = count++;
    chars[size] = count;
    setter->chars = chars;
    setter->role = section->is_thought ? ROLE_QUIET : 0;
    setter->markup = markup_read(setter->scratch, text);
    const MarkupLine *line = setter->markup.lines.items, *end = line + setter->markup.lines.count;
    while (line < end) {
        if (line->kind == LINE_TABLE_HEADER) {
            line += setter_add_table(setter, line, (size_t)(end - line));
            continue;
        }
        const MarkupLine *last = line;
        while (last + 1 < end && is_plain(line) && is_plain(last + 1))
            last++;
        setter_add_prose(setter, line, last);
        line = last + 1;
    }
}

static void add_fold(Setter *setter, Range range) {
    Cluster *fold = ARENA_NEW(setter->arena, Cluster, 1);
    *fold = (Cluster){.range = range, .display = "▸", .width_col = 1, .role = ROLE_FOLD | ROLE_QUIET};
    setter_add_line(setter, (ClusterList){fold, 1, 0}, false);
}

static void index_clusters(Document *document) {
    for (size_t i = 0; i < document->layout.count; i++) {
        LayoutLine *line = &document->layout.items[i];
        line->range = (Range){0};
        for (size_t k = 0; k < line->count; k++) {
            const Cluster *cluster = &line->clusters[k];
            for (int32_t at = cluster->range.start_char;
                 at < cluster->range.end_char && !(cluster->role & ROLE_ADDED); at++)
                document->chars[at] = (DocumentChar){(int32_t)i, .has_cluster = true};
        }
    }
}

/* Hidden markup belongs to the line of what follows it. */
static void index_chars(Document *document, const char *text) {
    LayoutLine *lines = document->layout.items;
    for (int32_t at = 0; at < document->length_char; at++) {
        const uint32_t code_point = utf8_next(&text);
        DocumentChar *place = &document->chars[at];
        place->sign = (char)(code_point <= ' ' ? ' ' : place->has_cluster ? 0 : code_point);
    }
    int32_t line = (int32_t)document->layout.count - 1;
    for (int32_t at = document->length_char - 1; at >= 0; at--) {
        DocumentChar *place = &document->chars[at];
        line = place->line = place->has_cluster ? place->line : line;
        lines[line].range = (Range){at, MAX(lines[line].range.end_char, at + 1)};
    }
    for (size_t i = 1; i < document->layout.count; i++)
        if (!lines[i].range.end_char)
            lines[i].range = (Range){lines[i - 1].range.end_char, lines[i - 1].range.end_char};
}

Document document_layout(Arena *arena, const char *text, const char *lang, const DocumentSections *sections,
                         int32_t width_col, DocumentOptions options) {
    Document document = {.length_char = text_length_char(text)};
    document.chars = ARENA_NEW(arena, DocumentChar, (size_t)document.length_char);
    if (sections->count) {
        Arena scratch = {0};
        options.layout.is_among_right_to_left = text_is_right_to_left(text, lang);
        Setter setter = {arena, &scratch, .document = &document, lang, MAX(width_col, 1), .options = options};
        for (size_t i = 0; i < sections->count; i++) {
            if (sections->items[i].is_thought && options.folds)
                add_fold(&setter, sections->items[i].place.range);
            else
                add_section(&setter, text, &sections->items[i]);
            arena_clear(&scratch);
        }
        arena_free(&setter.piece);
        arena_free(&scratch);
    } else {
        document.layout = text_layout(arena, text, lang, width_col, options.layout);
    }
    index_clusters(&document);
    index_chars(&document, text);
    return document;
}

size_t document_line_of(const Document *document, int32_t offset_char) {
    if (!document->length_char)
        return 0;
    return (size_t)document->chars[CLAMP(offset_char, 0, document->length_char - 1)].line;
}

static const Cluster *find_cluster(const Document *document, int32_t at, int32_t step) {
    while (at >= 0 && at < document->length_char && !document->chars[at].has_cluster)
        at += step;
    const LayoutLine *line = &document->layout.items[document_line_of(document, at)];
    for (size_t i = 0; i < line->count; i++)
        if (!(line->clusters[i].role & ROLE_ADDED) && range_holds(line->clusters[i].range, at))
            return &line->clusters[i];
    return NULL;
}

const Cluster *document_cluster_of(const Document *document, int32_t offset_char, bool forward) {
    offset_char = CLAMP(offset_char, 0, document->length_char - 1);
    const Cluster *cluster = find_cluster(document, offset_char, forward ? 1 : -1);
    return cluster ? cluster : find_cluster(document, offset_char, forward ? -1 : 1);
}

char document_hidden_sign(const Document *document, Range range) {
    char first = 0;
    for (int32_t at = MAX(range.start_char, 0); at < MIN(range.end_char, document->length_char); at++) {
        const char sign = document->chars[at].sign;
        if (!sign)
            return 0;
        first = (char)(first || sign == ' ' ? first : sign);
    }
    return first;
}
