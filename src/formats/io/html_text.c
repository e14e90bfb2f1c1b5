/* Escapes a text, and cuts it into the pieces that its highlights and masks make. */
#include "assay/formats/io/html_text.h"

#include "assay/base/assets.h"
#include "assay/base/strings.h"
#include "assay/base/utf8.h"
#include "assay/text/layout.h"
#include "assay/text/segment.h"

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

void html_add_text(Buffer *page, Arena *arena, const char *text, const char *lang,
                   const Highlights *highlights) {
    const Edges edges = find_edges(arena, text, highlights);
    int open[HIGHLIGHT_KINDS] = {0};
    const char *done = text;
    open_element(page, "p class=\"text\"", text, lang);
    for (size_t i = 0; i < edges.count;) {
        const char *end = text + edges.items[i].offset_byte;
        const int depth = open[HIGHLIGHT_OTHER] + open[HIGHLIGHT_CONFLICT] + open[HIGHLIGHT_EVIDENCE];
        const char *style = open[HIGHLIGHT_CONFLICT]   ? "conflict"
                            : open[HIGHLIGHT_EVIDENCE] ? "evidence"
                                                       : "other";
        StringList ending = {0};
        for (; i < edges.count && text + edges.items[i].offset_byte == end; i++) {
            const Edge *edge = &edges.items[i];
            open[edge->highlight->kind] += edge->step;
            if (edge->step < 0 && edge->highlight->number)
                LIST_PUSH(arena, &ending, arena_printf(arena, "%zu", edge->highlight->number));
        }
        if (depth)
            buffer_printf(page, "<mark class=\"%s%s\"%s>", style, depth > 1 ? " overlap" : "",
                          ending.count
                              ? arena_printf(arena, " data-ends=\"%s\"", strings_join(arena, &ending, ","))
                              : "");
        add_piece(page, done, end);
        buffer_add_string(page, depth ? "</mark>" : "");
        done = end;
    }
    add_piece(page, done, done + strlen(done));
    buffer_add_string(page, "</p>\n");
}
