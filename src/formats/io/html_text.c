/* Escapes a text, and cuts it into the pieces that its highlights and masks make. */
#include "assay/formats/io/html_text.h"

#include "assay/base/assets.h"
#include "assay/base/strings.h"
#include "assay/base/utf8.h"
#include "assay/text/document.h"
#include "assay/text/thoughts.h"

#include <string.h>

#define MASK "[MASK]"
enum { CONTROL_PICTURES = 0x2400, OVERRIDE_LEFT = 0x202D, OVERRIDE_RIGHT = 0x202E };

typedef struct {
    int32_t offset_byte;
    int step; /* 1 where the highlight starts, -1 where it ends */
    const Highlight *highlight;
} Edge;
typedef LIST(Edge) Edges;

static void add_escaped(Buffer *page, const char *text, const char *end) {
    static const char *const escapes[128] = {
        ['<'] = "&lt;", ['>'] = "&gt;", ['&'] = "&amp;", ['"'] = "&quot;",
        ['\n'] = "\n",  ['\r'] = "\r",  ['\t'] = "\t"};
    while (text < end) {
        const uint32_t letter = utf8_next(&text);
        if (letter < COUNT_OF(escapes) && escapes[letter])
            buffer_add_string(page, escapes[letter]);
        else if (letter < ' ')
            utf8_add(page, CONTROL_PICTURES + letter);
        else if ((letter >= 0x7F && letter < 0xA0) || letter == OVERRIDE_LEFT || letter == OVERRIDE_RIGHT)
            utf8_add(page, UTF8_REPLACEMENT);
        else
            utf8_add(page, letter);
    }
}

void html_add_escaped(Buffer *page, const char *text) {
    add_escaped(page, text, text + strlen(text));
}

void html_open_page(Buffer *page, const char *title) {
    buffer_printf(page, "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n%s<title>",
                  asset_find("assets/html/head.html")->data);
    html_add_escaped(page, title);
    buffer_add_string(page, "</title>\n");
}

/* Among right-to-left letters a bare mask's brackets would join their neighbours. */
static void add_piece(Buffer *page, const char *text, const char *end) {
    for (const char *mask; (mask = memmem(text, (size_t)(end - text), MASK, strlen(MASK)));
         text = mask + strlen(MASK)) {
        add_escaped(page, text, mask);
        buffer_add_string(page, "<bdi class=\"mask\" dir=\"ltr\">" MASK "</bdi>");
    }
    add_escaped(page, text, end);
}

static void open_element(Buffer *page, const char *start, const char *text, const char *lang) {
    const char *tag = string_or(lang, "");
    buffer_printf(page, "<%s lang=\"", start);
    add_escaped(page, tag, tag + strlen(tag));
    buffer_printf(page, "\" dir=\"%s\">", text_is_right_to_left(text, lang) ? "rtl" : "ltr");
}

void html_add_phrase(Buffer *page, const char *text, const char *lang) {
    open_element(page, "bdi", text, lang);
    add_piece(page, text, text + strlen(text));
    buffer_add_string(page, "</bdi>");
}

static int compare_edges(const void *a, const void *b) {
    const Edge *first = a, *second = b;
    if (first->offset_byte != second->offset_byte)
        return first->offset_byte < second->offset_byte ? -1 : 1;
    return (first->highlight > second->highlight) - (first->highlight < second->highlight);
}

static Edges find_edges(Arena *arena, const char *text, const Highlights *highlights) {
    Edges edges = {0};
    if (!highlights || highlights->count == 0)
        return edges;
    const SegmentList clusters = text_clusters(arena, text);
    for (size_t i = 0; i < highlights->count; i++) {
        const Highlight *highlight = &highlights->items[i];
        const size_t first = segments_find(&clusters, highlight->range.start_char),
                     last = segments_find(&clusters, highlight->range.end_char - 1);
        if (highlight->range.start_char >= highlight->range.end_char || last >= clusters.count)
            continue;
        LIST_PUSH(arena, &edges, (Edge){clusters.items[first].start_byte, 1, highlight});
        LIST_PUSH(arena, &edges, (Edge){clusters.items[last].end_byte, -1, highlight});
    }
    LIST_SORT(&edges, compare_edges);
    return edges;
}

/* A text to be written in paragraphs, from its start on. */
typedef struct {
    Buffer *page;
    Arena *arena;
    const char *text, *lang;
    Edges edges;
    const uint8_t *roles; /* [byte], or NULL */
    size_t next_edge;
    int open[HIGHLIGHT_KINDS];
} Prose;

/* Beside a document's roles. */
enum { ROLE_HIDDEN = 1 << 7 };

static void add_styled(const Prose *prose, const char *from, const char *end) {
    static const struct {
        uint8_t role;
        const char *element;
    } styles[] = {{ROLE_STRONG, "b"}, {ROLE_EMPHASIS, "i"}, {ROLE_CODE, "code"}};
    while (from < end) {
        const uint8_t role = prose->roles ? prose->roles[from - prose->text] : 0;
        const char *to = prose->roles ? from : end;
        while (to < end && prose->roles[to - prose->text] == role)
            to++;
        for (size_t i = 0; i < COUNT_OF(styles); i++)
            if (role & styles[i].role)
                buffer_printf(prose->page, "<%s>", styles[i].element);
        if (role != ROLE_HIDDEN)
            add_piece(prose->page, from, to);
        for (size_t i = COUNT_OF(styles); i-- > 0;)
            if (role & styles[i].role)
                buffer_printf(prose->page, "</%s>", styles[i].element);
        from = to;
    }
}

static void add_paragraph(Prose *prose, size_t start_byte, size_t end_byte) {
    Buffer *page = prose->page;
    Arena *arena = prose->arena;
    const Edges edges = prose->edges;
    const char *text = prose->text, *done = text + start_byte;
    int *open = prose->open;
    open_element(page, "p class=\"text\"", arena_copy(arena, done, end_byte - start_byte), prose->lang);
    for (size_t i = prose->next_edge; done < text + end_byte; prose->next_edge = i) {
        const size_t edge_byte = i < edges.count ? (size_t)edges.items[i].offset_byte : end_byte;
        const char *end = text + CLAMP(edge_byte, start_byte, end_byte);
        const int depth = open[HIGHLIGHT_OTHER] + open[HIGHLIGHT_CONFLICT] + open[HIGHLIGHT_EVIDENCE];
        const char *style = open[HIGHLIGHT_CONFLICT]   ? "conflict"
                            : open[HIGHLIGHT_EVIDENCE] ? "evidence"
                                                       : "other";
        StringList ending = {0};
        for (; i < edges.count && text + edges.items[i].offset_byte <= end; i++) {
            const Edge *edge = &edges.items[i];
            open[edge->highlight->kind] += edge->step;
            if (edge->step < 0 && edge->highlight->number)
                LIST_PUSH(arena, &ending, arena_printf(arena, "%zu", edge->highlight->number));
        }
        if (end == done)
            continue;
        if (depth)
            buffer_printf(page, "<mark class=\"%s%s\"%s>", style, depth > 1 ? " overlap" : "",
                          ending.count
                              ? arena_printf(arena, " data-ends=\"%s\"", strings_join(arena, &ending, ","))
                              : "");
        add_styled(prose, done, end);
        buffer_add_string(page, depth ? "</mark>" : "");
        done = end;
    }
    buffer_add_string(page, "</p>\n");
}

void html_add_text(Buffer *page, Arena *arena, const char *text, const char *lang,
                   const Highlights *highlights) {
    add_paragraph(&(Prose){page, arena, text, lang, .edges = find_edges(arena, text, highlights)}, 0,
                  strlen(text));
}

/* As the terminal reads it. Bars, bullets, rules and links stay as they were written. */
static const uint8_t *find_roles(Arena *arena, const char *text, const char *lang) {
    enum { WIDE_COL = 1000 };
    const DocumentSections sections = document_sections(arena, text, &(IntList){0}, true);
    const Document document = document_layout(arena, text, lang, &sections, WIDE_COL, (DocumentOptions){0});
    uint8_t *of_char = ARENA_NEW(arena, uint8_t, (size_t)document.length_char),
            *roles = ARENA_NEW(arena, uint8_t, strlen(text));
    for (size_t i = 0; i < document.layout.count; i++)
        for (size_t j = 0; j < document.layout.items[i].count; j++) {
            const Cluster *cluster = &document.layout.items[i].clusters[j];
            for (int32_t at = cluster->range.start_char;
                 !(cluster->role & ROLE_ADDED) && at < cluster->range.end_char; at++)
                of_char[at] = cluster->role & (ROLE_STRONG | ROLE_EMPHASIS | ROLE_CODE);
        }
    const char *at = text;
    for (int32_t i = 0; *at && i < document.length_char; i++) {
        const char *letter = at;
        utf8_next(&at);
        const bool is_hidden = strchr("*_`#", *letter) && !document.chars[i].has_cluster;
        memset(roles + (letter - text), is_hidden ? ROLE_HIDDEN : of_char[i], (size_t)(at - letter));
    }
    return roles;
}

void html_add_answer(Buffer *page, Arena *arena, const char *text, const char *lang,
                     const Highlights *highlights) {
    Prose prose = {page,
                   arena,
                   text,
                   lang,
                   find_edges(arena, text, highlights),
                   .roles = strpbrk(text, "*_`#") ? find_roles(arena, text, lang) : NULL};
    const Thoughts thoughts = thoughts_leading(text);
    if (thoughts.end_byte) {
        const bool is_open =
            thoughts.is_cut ||
            (prose.edges.count && (size_t)prose.edges.items[0].offset_byte < thoughts.end_byte);
        buffer_printf(page, "<details%s><summary>Thinking</summary>\n", is_open ? " open" : "");
        const char *opening = thoughts_open(text) ? memchr(text, '>', thoughts.end_byte) : NULL,
                   *closing = thoughts.is_cut ? NULL : memrchr(text, '<', thoughts.end_byte);
        const size_t start_byte = opening ? (size_t)(opening - text) + 1 + strspn(opening + 1, "\n") : 0;
        add_paragraph(&prose, start_byte,
                      MAX(start_byte, closing ? (size_t)(closing - text) : thoughts.end_byte));
        buffer_add_string(page, "</details>\n");
    }
    add_paragraph(&prose, thoughts.end_byte ? thoughts.end_byte + strspn(text + thoughts.end_byte, "\n") : 0,
                  strlen(text));
}

void html_add_source(Buffer *page, Arena *arena, const Item *item, const Highlights *highlights) {
    const char *text = item->source;
    const PassageList *passages = &item->passages;
    Prose prose = {page, arena, text, item->lang, .edges = find_edges(arena, text, highlights)};
    size_t start_byte = 0;
    for (size_t i = 0; passages->count > 1 && i < passages->count; i++) {
        const bool is_last = i + 1 == passages->count;
        const size_t next_byte =
            is_last ? strlen(text)
                    : MAX(start_byte, text_byte_of_char(text, passages->items[i + 1].range.start_char));
        size_t end_byte = next_byte;
        while (end_byte > start_byte && text[end_byte - 1] == '\n')
            end_byte--;
        buffer_printf(page, "<h3>[%zu] ", i + 1);
        html_add_escaped(page, string_or(passages->items[i].title, ""));
        buffer_add_string(page, "</h3>\n");
        add_paragraph(&prose, start_byte, end_byte);
        start_byte = next_byte;
    }
    if (passages->count < 2)
        add_paragraph(&prose, 0, strlen(text));
}
