/* Sanitises, measures and cuts strings that are shown in logical order. */
#include "assay/text/display.h"

#include "glyph.h"

#include <string.h>

/* Whether the text is printable ASCII, which is shown as it is. */
static bool is_plain(const char *text) {
    while (*text >= ' ' && *text <= '~')
        text++;
    return !*text;
}

/* Appends the clusters that fit in limit_col, with an ellipsis if some do not. Returns the cells of those
 * that it looked at. */
static int32_t add_clean(Buffer *clean, const char *text, bool keeps_lines, int32_t limit_col) {
    Arena scratch = {0};
    const SegmentList clusters = text_clusters(&scratch, text);
    int32_t width_col = 0;
    size_t cut_byte = 0;
    for (size_t i = 0; i < clusters.count && width_col <= limit_col; i++) {
        const Glyph glyph = glyph_of(&scratch, text, clusters.items[i]);
        if (keeps_lines && (glyph.kind == GLYPH_TAB || glyph.kind == GLYPH_LINE_BREAK))
            buffer_add_byte(clean, glyph.kind == GLYPH_TAB ? '\t' : '\n');
        else
            buffer_add_string(clean, glyph.display);
        width_col += glyph.width_col;
        if (width_col < limit_col)
            cut_byte = clean->size;
    }
    if (width_col > limit_col) {
        buffer_set_size(clean, cut_byte);
        buffer_add_string(clean, "…");
    }
    arena_free(&scratch);
    return width_col;
}

static const char *sanitize(Arena *arena, const char *text, bool keeps_lines, int32_t limit_col) {
    if (!text || limit_col <= 0)
        return "";
    if (is_plain(text))
        return strlen(text) <= (size_t)limit_col ? arena_string(arena, text)
                                                 : arena_printf(arena, "%.*s…", limit_col - 1, text);
    Buffer clean = {0};
    add_clean(&clean, text, keeps_lines, limit_col);
    return buffer_finish(&clean, arena);
}

const char *text_sanitize(Arena *arena, const char *text) {
    return sanitize(arena, text, true, INT32_MAX);
}

const char *text_sanitize_line(Arena *arena, const char *text) {
    return sanitize(arena, text, false, INT32_MAX);
}

const char *text_fit(Arena *arena, const char *text, int32_t width_col) {
    return sanitize(arena, text, false, width_col);
}

const char *text_fit_name(Arena *arena, const char *name, int32_t width_col) {
    if (text_width_col(name) <= width_col)
        return name ? text_sanitize_line(arena, name) : NULL;
    /* An end of plain ASCII is whole clusters, of one cell each. */
    const char *end = name + strlen(name);
    int32_t end_col = 0;
    for (; end > name && end_col < width_col / 2 && end[-1] >= ' ' && end[-1] <= '~'; end--)
        end_col++;
    return arena_printf(arena, "%s%s", text_fit(arena, name, width_col - end_col), end);
}

int32_t text_width_col(const char *text) {
    if (!text || is_plain(text))
        return text ? (int32_t)strlen(text) : 0;
    Buffer clean = {0};
    const int32_t width_col = add_clean(&clean, text, false, INT32_MAX);
    buffer_free(&clean);
    return width_col;
}
