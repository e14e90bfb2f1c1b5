/* Wraps a text's clusters into lines, and finds the way between cells and source offsets. */
#include "assay/text/layout.h"

#include "assay/base/utf8.h"
#include "bidi.h"
#include "glyph.h"

#include <string.h>
#include <unicode/uchar.h>
#include <unicode/uscript.h>

enum { TAB_COL = 4, LEAST_HUNG_COL = 12, LONGEST_SPELLING_BYTE = 64 };

/* What wrapping needs to know of a cluster. A tab or a space takes what room it finds, so its own width is
 * kept here. */
typedef struct {
    int32_t start_byte;
    uint8_t width_col;
    bool is_tab, ends_paragraph, can_hang, is_hangul, can_start_line;
} Piece;

typedef struct {
    Arena *arena;
    const char *text, *lang;
    int32_t width_col;
    LayoutOptions options;
    Cluster *clusters; /* [count], in logical order until their line is added */
    Piece *pieces;     /* [count] */
    size_t count;
    Layout layout;
} Typesetter;

static bool is_hangul(UChar32 code_point) {
    UErrorCode status = U_ZERO_ERROR;
    return code_point >= 0x1100 && uscript_getScript(code_point, &status) == USCRIPT_HANGUL;
}

static bool needs_shaping(UChar32 code_point) {
    return (code_point >= 0x0900 && code_point <= 0x0DFF) || (code_point >= 0x0600 && code_point <= 0x06FF) ||
           (code_point >= 0x0750 && code_point <= 0x077F);
}

/* Joiners choose between a script's shapes, so they are part of how a word is spelt. */
static const char *spelling_of(const Typesetter *setter, Segment segment, Glyph glyph) {
    const char *source = setter->text + segment.start_byte;
    const size_t size = (size_t)(segment.end_byte - segment.start_byte);
    if (glyph.kind != GLYPH_TEXT || size > LONGEST_SPELLING_BYTE || utf8_valid_size(source, size) < size)
        return glyph.display;
    return arena_copy(setter->arena, source, size);
}

static void describe_cluster(Typesetter *setter, size_t index, Segment segment) {
    Glyph glyph = glyph_of(setter->arena, setter->text, segment);
    const bool wraps = !setter->options.single_line;
    const char *rest = glyph.display;
    const UChar32 first = *rest ? (UChar32)utf8_next(&rest) : 0;
    const bool is_space = !*rest && u_isUWhiteSpace(first);
    const char *spelling = needs_shaping(first) ? spelling_of(setter, segment, glyph) : glyph.display;
    if (setter->options.wide_spacing) {
        const Glyph spread = glyph_spread(setter->arena, glyph);
        glyph = !wraps || spread.width_col <= setter->width_col ? spread : glyph;
    }
    if (wraps && !is_space && glyph.width_col > setter->width_col)
        glyph = (Glyph){.display = "…", .width_col = 1, .kind = GLYPH_PLACEHOLDER};
    setter->clusters[index] = (Cluster){.range = segment.range,
                                        .display = glyph.display,
                                        .spelling = is_space ? NULL : spelling,
                                        .needs_shaping = needs_shaping(first),
                                        .width_col = glyph.width_col,
                                        .is_complex = glyph.is_complex,
                                        .is_space = is_space,
                                        .is_placeholder = glyph.kind == GLYPH_PLACEHOLDER};
    setter->pieces[index] = (Piece){.start_byte = segment.start_byte,
                                    .width_col = (uint8_t)glyph.width_col,
                                    .is_tab = glyph.kind == GLYPH_TAB,
                                    .ends_paragraph = wraps && glyph.kind == GLYPH_LINE_BREAK,
                                    .can_hang = is_space && u_isWhitespace(first),
                                    .is_hangul = is_hangul(first)};
}

static void find_line_starts(Typesetter *setter) {
    Breaks breaks = {.kind = UBRK_LINE, .text = setter->text, .lang = setter->lang};
    breaks_start(&breaks, (Position){0}, (int32_t)strlen(setter->text));
    Piece *pieces = setter->pieces;
    size_t i = 1;
    for (Segment word; breaks_next(&breaks, &word);) {
        while (i < setter->count && pieces[i].start_byte < word.end_byte)
            i++;
        if (i >= setter->count || pieces[i].start_byte != word.end_byte)
            continue;
        /* Korean breaks at spaces, where ICU would break between any two syllables. */
        pieces[i].can_start_line =
            pieces[i - 1].can_hang || !(pieces[i - 1].is_hangul || pieces[i].is_hangul);
    }
    breaks_free(&breaks);
}

/* Sets the widths of the line's spaces, and returns where the next line starts. What is carried over is
 * measured twice, and no more. */
static size_t fill_line(Typesetter *setter, size_t start, size_t end, int32_t hang_col) {
    const int32_t full_col = setter->width_col - hang_col;
    int32_t room_col = full_col;
    size_t best = start;
    for (size_t i = start; i < end; i++) {
        const Piece *piece = &setter->pieces[i];
        int32_t width_col = piece->ends_paragraph ? 0 : piece->width_col;
        if (piece->is_tab)
            width_col = MIN(TAB_COL - (setter->width_col - room_col) % TAB_COL, room_col);
        if (piece->can_start_line && !piece->can_hang && width_col > 0 && room_col < full_col)
            best = i;
        if (width_col > room_col && !piece->can_hang)
            return best > start ? best : i;
        setter->clusters[i].width_col = width_col <= room_col ? width_col : 0;
        room_col = MAX(room_col - width_col, 0);
    }
    return end;
}

static void add_line(Typesetter *setter, size_t start, size_t end, bool is_right_to_left, int32_t hang_col) {
    static const char tab_spaces[TAB_COL + 1] = "    ";
    Cluster *clusters = setter->clusters + start;
    LayoutLine line = {.range = {clusters[0].range.start_char, setter->clusters[end - 1].range.end_char},
                       .clusters = clusters,
                       .count = end - start,
                       .indent_col = hang_col,
                       .is_right_to_left = is_right_to_left};
    /* The spaces that end a line stay at its end, whichever way the last word runs. */
    for (size_t i = line.count; i > 0 && (clusters[i - 1].is_space || clusters[i - 1].width_col == 0); i--)
        clusters[i - 1].level = is_right_to_left;
    for (size_t i = 0; i < line.count; i++) {
        if (setter->pieces[start + i].is_tab || clusters[i].width_col == 0)
            clusters[i].display = tab_spaces + TAB_COL - clusters[i].width_col;
        line.width_col += clusters[i].width_col;
        line.has_right_to_left |= clusters[i].level % 2;
        line.has_complex |= clusters[i].is_complex;
    }
    if (setter->options.bidi == BIDI_BY_APP) {
        bidi_reorder(clusters, line.count);
        line.indent_col = is_right_to_left ? MAX(setter->width_col - hang_col - line.width_col, 0) : hang_col;
    }
    int32_t start_col = line.indent_col;
    for (size_t i = 0; i < line.count; i++) {
        clusters[i].start_col = start_col;
        start_col += clusters[i].width_col;
    }
    LIST_PUSH(setter->arena, &setter->layout, line);
}

static void add_paragraph(Typesetter *setter, size_t start, size_t end, bool needs_bidi) {
    Cluster *clusters = setter->clusters + start;
    const bool is_right_to_left = needs_bidi && bidi_resolve(clusters, end - start, setter->lang);
    if (needs_bidi && setter->options.bidi == BIDI_BY_APP)
        bidi_shape(setter->arena, clusters, end - start, setter->text + setter->pieces[start].start_byte);
    for (int32_t hang_col = 0; start < end; hang_col = setter->options.hang_col) {
        const size_t next = setter->options.single_line ? end : fill_line(setter, start, end, hang_col);
        add_line(setter, start, next, is_right_to_left, hang_col);
        start = next;
    }
}

Layout text_layout(Arena *arena, const char *text, const char *lang, int32_t width_col,
                   LayoutOptions options) {
    Typesetter setter = {arena, text, lang, MAX(width_col, 1), .options = options};
    setter.options.hang_col = CLAMP(options.hang_col, 0, width_col - LEAST_HUNG_COL);
    if (!text || !*text) {
        LIST_PUSH(arena, &setter.layout, (LayoutLine){0});
        return setter.layout;
    }
    Arena scratch = {0};
    const SegmentList segments = text_clusters(&scratch, text);
    setter.count = segments.count;
    setter.clusters = ARENA_NEW(arena, Cluster, segments.count);
    setter.pieces = ARENA_NEW(&scratch, Piece, segments.count);
    for (size_t i = 0; i < segments.count; i++)
        describe_cluster(&setter, i, segments.items[i]);
    if (!options.single_line)
        find_line_starts(&setter);
    const bool needs_bidi = options.is_among_right_to_left || bidi_is_needed(setter.clusters, setter.count);
    for (size_t start = 0, i = 0; i < setter.count; i++) {
        if (setter.pieces[i].ends_paragraph || i + 1 == setter.count) {
            add_paragraph(&setter, start, i + 1, needs_bidi);
            start = i + 1;
        }
    }
    arena_free(&scratch);
    return setter.layout;
}

size_t layout_line_of(const Layout *layout, int32_t offset_char) {
    size_t low = 0, high = layout->count - 1;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (layout->items[middle].range.end_char <= offset_char)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const Cluster *layout_cluster_of(const Layout *layout, int32_t offset_char) {
    const LayoutLine *line = &layout->items[layout_line_of(layout, offset_char)];
    offset_char = CLAMP(offset_char, line->range.start_char, line->range.end_char - 1);
    for (size_t i = 0; i < line->count; i++)
        if (range_holds(line->clusters[i].range, offset_char))
            return &line->clusters[i];
    return NULL;
}

const Cluster *layout_cluster_at(const Layout *layout, size_t line, int32_t offset_col) {
    const LayoutLine *row = &layout->items[MIN(line, layout->count - 1)];
    const Cluster *nearest = row->clusters;
    for (size_t i = 0; i < row->count; i++) {
        if (row->clusters[i].width_col == 0)
            continue;
        nearest = &row->clusters[i];
        if (offset_col < nearest->start_col + nearest->width_col)
            break;
    }
    return nearest;
}
