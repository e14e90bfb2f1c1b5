/* Lays out, scrolls and draws a pane's text. */
#include "pane_layout.h"

#include "assay/base/strings.h"

#include <string.h>

enum { USUAL_COLS = 80, CONTEXT_ROWS = 1 };

void pane_set_text(Pane *pane, const char *text, const char *lang) {
    Pane fresh = {.cursor_style = pane->cursor_style,
                  .selectable = pane->selectable,
                  .rect = pane->rect,
                  .options = pane->options};
    fresh.text = arena_string(&fresh.text_arena, string_or(text, ""));
    fresh.lang = arena_string(&fresh.text_arena, lang);
    pane_free(pane);
    *pane = fresh;
    pane_go_to(pane, 0);
    pane->must_show = false; /* a long heading is read from its start */
}

void pane_free(Pane *pane) {
    arena_free(&pane->text_arena);
    arena_free(&pane->layout_arena);
    arena_free(&pane->highlight_arena);
    *pane = (Pane){0};
}

void pane_add_heading(Pane *pane, int32_t offset_char, const char *text, Style style) {
    const PaneHeading heading = {offset_char, arena_string(&pane->text_arena, text), style};
    LIST_PUSH(&pane->text_arena, &pane->headings, heading);
    PaneHeading *headings = pane->headings.items;
    for (size_t i = pane->headings.count - 1; i > 0 && headings[i - 1].offset_char > offset_char; i--) {
        headings[i] = headings[i - 1];
        headings[i - 1] = heading;
    }
    pane->layout_col = 0;
}

void pane_clear_highlights(Pane *pane) {
    arena_clear(&pane->highlight_arena);
    memset(&pane->highlights, 0, sizeof pane->highlights);
}

void pane_highlight(Pane *pane, Range range, Style style) {
    pane_mark(pane, range, NULL, style);
}

void pane_mark(Pane *pane, Range range, const char *mark, Style style) {
    LIST_PUSH(&pane->highlight_arena, &pane->highlights,
              (PaneHighlight){range, style, arena_string(&pane->highlight_arena, mark)});
}

static void build_rows(Pane *pane) {
    Arena *arena = &pane->layout_arena;
    const LayoutOptions options = pane->options;
    arena_clear(arena);
    memset(&pane->rows, 0, sizeof pane->rows);
    pane->layout = text_layout(arena, pane->text, pane->lang, pane->layout_col, options);
    pane->row_of_line = ARENA_NEW(arena, int, pane->layout.count);
    size_t next = 0;
    for (size_t i = 0; i < pane->layout.count; i++) {
        for (; next < pane->headings.count; next++) {
            const PaneHeading *heading = &pane->headings.items[next];
            if (layout_line_of(&pane->layout, heading->offset_char) > i)
                break;
            const Layout lines = text_layout(arena, heading->text, NULL, pane->layout_col, options);
            for (size_t j = 0; j < lines.count; j++)
                LIST_PUSH(arena, &pane->rows, (PaneRow){&lines.items[j], heading});
        }
        pane->row_of_line[i] = (int)pane->rows.count;
        LIST_PUSH(arena, &pane->rows, (PaneRow){&pane->layout.items[i], NULL});
    }
}

static int row_of(const Pane *pane, int32_t offset_char) {
    return pane->row_of_line[layout_line_of(&pane->layout, offset_char)];
}

/* After a change of width the same text stays at the top, and a cursor that was in view stays in view. */
static void lay_out(Pane *pane, int cols, LayoutOptions options) {
    const int width_col = MAX(cols - 2, 1);
    if (pane->layout_col == width_col && pane->options.bidi == options.bidi &&
        pane->options.wide_spacing == options.wide_spacing)
        return;
    int32_t top_char = 0;
    if (pane->layout_col) {
        const PaneRow *top = &pane->rows.items[pane->top];
        top_char = top->heading ? top->heading->offset_char : top->line->range.start_char;
        if (pane->cursor_style && !pane->must_show && pane_locate(pane, pane->cursor) == 0)
            pane_show(pane, pane->cursor);
    }
    pane->layout_col = width_col;
    pane->options = options;
    build_rows(pane);
    pane->top = top_char ? row_of(pane, top_char) : 0;
}

void pane_lay_out(Pane *pane) {
    lay_out(pane, pane->rect.cols ? pane->rect.cols : USUAL_COLS, pane->options);
}

int pane_measure(Pane *pane, const Canvas *canvas, int cols) {
    lay_out(pane, cols, canvas_layout(canvas));
    return (int)pane->rows.count;
}

void pane_scroll(Pane *pane, int rows) {
    pane_lay_out(pane);
    pane->top = CLAMP(pane->top + rows, 0, (int)pane->rows.count - MAX(pane->rect.rows, 1));
    pane->must_show = false;
}

void pane_show(Pane *pane, Range range) {
    pane->to_show = range;
    pane->must_show = true;
}

int pane_locate(const Pane *pane, Range range) {
    if (!pane->layout_col)
        return 0;
    const int row = row_of(pane, range.start_char);
    return row < pane->top ? -1 : row >= pane->top + pane->rect.rows;
}

/* A step scrolls by as little as it can; a jump puts the range in the upper third. */
static void scroll_to_range(Pane *pane) {
    const int rows = pane->rect.rows, context = rows > 4 ? CONTEXT_ROWS : 0;
    const Range range = pane->to_show;
    int first = row_of(pane, range.start_char);
    const int last = MIN(row_of(pane, MAX(range.end_char - 1, range.start_char)), first + rows - 1);
    while (first > 0 && pane->rows.items[first - 1].heading && last - first + 1 < rows)
        first--;
    const int spare = MAX(rows - (last - first + 1), 0), margin = MIN(context, spare / 2);
    if (last < pane->top - 1 || first > pane->top + rows)
        pane->top = first - spare / 3;
    else
        pane->top = CLAMP(pane->top, last + margin - rows + 1, first - margin);
}

static void draw_text_row(Canvas *canvas, Rect place, const LayoutLine *line, const PaneHighlight *layers,
                          size_t layer_count) {
    Style *styles = ARENA_NEW(&canvas->arena, Style, line->count);
    for (size_t i = 0; i < layer_count; i++) {
        if (layers[i].mark || !range_overlaps(layers[i].range, line->range))
            continue;
        for (size_t j = 0; j < line->count; j++)
            if (range_overlaps(layers[i].range, line->clusters[j].range))
                styles[j] |= layers[i].style;
    }
    for (size_t i = 0; i < line->count; i++) {
        /* An underlined space at a wrap looks like a stray stroke. */
        if (line->clusters[i].is_space && line->clusters[i].range.end_char == line->range.end_char)
            styles[i] &= STYLE_CURSOR | STYLE_CURSOR_IDLE | STYLE_SELECTION;
        /* Both are reversed, so the moving end of a selection needs another sign. */
        const bool at_end = styles[i] & STYLE_SELECTION && styles[i] & STYLE_CURSOR;
        canvas_cluster(canvas, place, &line->clusters[i],
                       styles[i] | (at_end ? STYLE_BOLD | STYLE_UNDERLINE : 0));
    }
}

static void draw_mark(const Pane *pane, Canvas *canvas, const PaneHighlight *mark) {
    const Cluster *first = layout_cluster_of(&pane->layout, mark->range.start_char);
    if (!first || pane_locate(pane, mark->range) != 0)
        return;
    const Rect rect = pane->rect;
    const int row = rect.row + row_of(pane, mark->range.start_char) - pane->top;
    const int before_col = first->level & 1 ? first->start_col + first->width_col + 1 : first->start_col;
    const int choices[] = {before_col, 0, rect.cols - 1};
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        const Rect place = {row, rect.col + choices[i], 1, 1};
        const CanvasCell *cell = canvas_cell(canvas, row, place.col);
        if (rect_holds(rect, row, place.col) && cell && string_equal(cell->text, " ")) {
            canvas_text(canvas, place, mark->mark, mark->style);
            return;
        }
    }
}

/* A cursor on a line break or a hanging space has no cell of its own. */
static void draw_empty_cursor(const Pane *pane, Canvas *canvas) {
    const Cluster *cluster = layout_cluster_of(&pane->layout, pane->cursor.start_char);
    if (!cluster || cluster->width_col || pane_locate(pane, pane->cursor) != 0)
        return;
    const int row = pane->rect.row + row_of(pane, pane->cursor.start_char) - pane->top;
    canvas_tint(canvas, (Rect){row, pane->rect.col + 1 + cluster->start_col, 1, 1}, pane->cursor_style);
}

void pane_draw(Pane *pane, Canvas *canvas, Rect rect) {
    if (rect.rows < 1 || rect.cols < 3) {
        pane->rect.rows = 0;
        return;
    }
    lay_out(pane, rect.cols, canvas_layout(canvas));
    if (rect.rows < pane->rect.rows && pane->cursor_style && !pane->must_show &&
        !pane_locate(pane, pane->cursor))
        pane_show(pane, pane->cursor);
    pane->rect = rect;
    if (pane->must_show)
        scroll_to_range(pane);
    pane_scroll(pane, 0);

    const size_t own_count = pane->highlights.count;
    pane_highlight(pane, pane->cursor, pane->cursor_style);
    pane_highlight(pane, pane_selection(pane), pane->selecting ? STYLE_SELECTION : STYLE_PLAIN);
    for (int i = 0; i < rect.rows && pane->top + i < (int)pane->rows.count; i++) {
        const PaneRow *row = &pane->rows.items[pane->top + i];
        const Rect place = rect_inset(rect_row(rect, i), 0, 1);
        if (row->heading)
            canvas_line(canvas, place, row->line, row->heading->style);
        else
            draw_text_row(canvas, place, row->line, pane->highlights.items, pane->highlights.count);
    }
    pane->highlights.count = own_count;
    draw_empty_cursor(pane, canvas);
    for (size_t i = 0; i < own_count; i++)
        if (pane->highlights.items[i].mark)
            draw_mark(pane, canvas, &pane->highlights.items[i]);
    canvas_scroll_bar(canvas, rect, pane->top, (int64_t)pane->rows.count);
}
