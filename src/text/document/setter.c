/* Lays out what shows of a text as if it were all of it, so that wrapping and the joining of letters take no
 * notice of hidden markup, and then gives each cluster its place in the source again. */
#include "setter.h"

#include "assay/base/utf8.h"

typedef struct {
    Range range;
    uint8_t role;
} ShownChar;

static uint8_t role_of(const Setter *setter, uint16_t flags) {
    const uint8_t role =
        (uint8_t)((flags & BYTE_ROLES) | setter->role | (flags & BYTE_SIGN ? ROLE_QUIET : 0));
    return setter->options.keeps_signs ? role & (uint8_t) ~(ROLE_STRONG | ROLE_EMPHASIS | ROLE_CODE) : role;
}

Layout setter_wrap(Setter *setter, Arena *arena, size_t start_byte, size_t end_byte, int32_t width_col,
                   LayoutOptions options) {
    const char *text = setter->markup.text;
    const uint16_t hidden = BYTE_HIDDEN | (setter->options.keeps_signs ? 0 : BYTE_SIGN);
    arena_clear(&setter->piece);
    ShownChar *sources = ARENA_NEW(&setter->piece, ShownChar, end_byte - start_byte + 1);
    size_t count = 0;
    Buffer shown = {0};
    for (const char *at = text + start_byte; at < text + end_byte;) {
        const size_t at_byte = (size_t)(at - text);
        const uint16_t flags = setter->markup.flags[at_byte];
        const uint32_t code_point = flags & BYTE_REPLACED ? markup_replace(&at) : utf8_next(&at);
        if (flags & hidden)
            continue;
        utf8_add(&shown, code_point);
        sources[count++] =
            (ShownChar){{setter->chars[at_byte], setter->chars[at - text]}, role_of(setter, flags)};
    }
    const Layout layout = text_layout(arena, buffer_string(&shown), setter->lang, width_col, options);
    buffer_free(&shown);
    for (size_t i = 0; i < layout.count; i++) {
        for (size_t k = 0; k < layout.items[i].count; k++) {
            Cluster *cluster = &layout.items[i].clusters[k];
            const ShownChar first = sources[cluster->range.start_char];
            cluster->range =
                (Range){first.range.start_char, sources[cluster->range.end_char - 1].range.end_char};
            cluster->role = first.role;
        }
    }
    return layout;
}

void setter_add_line(Setter *setter, ClusterList clusters, bool is_right_to_left) {
    LIST_PUSH(setter->arena, &setter->document->layout,
              (LayoutLine){
                  .clusters = clusters.items, .count = clusters.count, .is_right_to_left = is_right_to_left});
}

void setter_copy(Setter *setter, ClusterList *clusters, const LayoutLine *line, int32_t shift_col) {
    for (size_t i = 0; i < line->count; i++) {
        LIST_PUSH(setter->arena, clusters, line->clusters[i]);
        clusters->items[clusters->count - 1].start_col += shift_col;
    }
}

/* A rule is one cluster, however long, or a text of many would take far more memory than it has bytes. */
void setter_draw(Setter *setter, ClusterList *clusters, const char *sign, int32_t start_col,
                 int32_t end_col) {
    if (start_col < end_col)
        LIST_PUSH(setter->arena, clusters,
                  (Cluster){.display = sign,
                            .start_col = start_col,
                            .width_col = end_col - start_col,
                            .role = ROLE_ADDED | ROLE_BORDER});
}

bool setter_mirrors(const Setter *setter, bool is_right_to_left) {
    return is_right_to_left && setter->options.layout.bidi == BIDI_BY_APP;
}

/* After a heading or the name of a fence's language, or alone. */
static void add_ruled(Setter *setter, const LayoutLine *line, const char *sign) {
    ClusterList clusters = {0};
    const int32_t gap_col = line->width_col > 0;
    const bool is_mirrored = setter_mirrors(setter, line->is_right_to_left);
    if (is_mirrored)
        setter_draw(setter, &clusters, sign, 0, line->indent_col - gap_col);
    setter_copy(setter, &clusters, line, 0);
    if (!is_mirrored)
        setter_draw(setter, &clusters, sign, line->indent_col + line->width_col + gap_col, setter->width_col);
    setter_add_line(setter, clusters, line->is_right_to_left);
}

/* A quote's bars go on down beside its later lines. */
static void add_hung(Setter *setter, const LayoutLine *line, const LayoutLine *first) {
    ClusterList clusters = {0};
    const bool is_mirrored = setter_mirrors(setter, line->is_right_to_left);
    if (is_mirrored)
        setter_copy(setter, &clusters, line, 0);
    for (size_t i = 0; i < first->count; i++) {
        const int32_t col = first->clusters[i].start_col;
        if (first->clusters[i].role & ROLE_BORDER &&
            (is_mirrored ? col >= line->indent_col + line->width_col : col < line->indent_col))
            setter_draw(setter, &clusters, "│", col, col + 1);
    }
    if (clusters.count && !is_mirrored)
        setter_copy(setter, &clusters, line, 0);
    setter_add_line(setter, clusters.count ? clusters : (ClusterList){line->clusters, line->count, 0},
                    line->is_right_to_left);
}

void setter_add_prose(Setter *setter, const MarkupLine *first, const MarkupLine *last) {
    const MarkupLineKind kind = first->kind;
    LayoutOptions options = setter->options.layout;
    options.hang_col = first->hang_col;
    options.is_among_right_to_left &= kind != LINE_CODE && kind != LINE_FENCE;
    const Layout layout =
        setter_wrap(setter, setter->arena, first->start_byte, last->next_byte, setter->width_col, options);
    for (size_t i = 0; i < layout.count; i++) {
        const LayoutLine *line = &layout.items[i];
        if (i + 1 == layout.count && (kind == LINE_HEADING || kind == LINE_RULE || kind == LINE_FENCE))
            add_ruled(setter, line, kind == LINE_FENCE ? "┄" : "─");
        else if (i && first->hang_col)
            add_hung(setter, line, layout.items);
        else
            LIST_PUSH(setter->arena, &setter->document->layout, *line);
    }
}
