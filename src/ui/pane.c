/* Lays out, scrolls and draws a pane's text. */
#include "pane_layout.h"

#include "assay/base/strings.h"

#include <string.h>

enum { USUAL_COLS = 80, CONTEXT_ROWS = 1 };

void pane_set_text(Pane *pane, const char *text, const char *lang) {
    Pane fresh = {.cursor_style = pane->cursor_style,
                  .selectable = pane->selectable,
                  .rect = pane->rect,
                  .options = pane->options,
                  .reading = pane->reading,
                  .is_unfolded = pane->reading.unfolds};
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

void pane_read_as(Pane *pane, PaneForm form) {
    if (form == PANE_PLAIN)
        return;
    IntList starts_char = {0};
    for (size_t i = 0; i < pane->headings.count; i++)
        LIST_PUSH(&pane->text_arena, &starts_char, pane->headings.items[i].offset_char);
    pane->sections = document_sections(&pane->text_arena, pane->text, &starts_char, form == PANE_ANSWER);
    pane->layout_col = 0;
    const SegmentList *words = pane_words(pane);
    for (size_t i = 0; i < pane->sections.count; i++) {
        const Range range = pane->sections.items[i].place.range;
        const size_t word = segments_find(words, range.start_char);
        if (!pane->sections.items[i].is_thought && word < words->count &&
            range_holds(range, words->items[word].range.start_char)) {
            pane->cursor = words->items[word].range;
            break;
        }
    }
}

static bool has_thought_in(const Pane *pane, Range range) {
    for (size_t i = 0; i < pane->sections.count; i++)
        if (pane->sections.items[i].is_thought && range_overlaps(pane->sections.items[i].place.range, range))
            return true;
    return false;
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

/* It passes for an empty heading, which cursors and searches know to pass over. */
static void add_blank_row(Pane *pane, const LayoutLine *above) {
    static const LayoutLine empty = {0};
    PaneHeading *blank = ARENA_NEW(&pane->layout_arena, PaneHeading, 1);
    *blank = (PaneHeading){.offset_char = above->range.start_char, .text = ""};
    LIST_PUSH(&pane->layout_arena, &pane->rows, (PaneRow){&empty, blank, true});
}

static void build_rows(Pane *pane) {
    Arena *arena = &pane->layout_arena;
    const LayoutOptions options = pane->options;
    arena_clear(arena);
    memset(&pane->rows, 0, sizeof pane->rows);
    const DocumentOptions form = {options, pane->reading.lacks_colour, .folds = !pane->is_unfolded};
    const DocumentSections sections = pane->reading.is_raw ? (DocumentSections){0} : pane->sections;
    pane->document = document_layout(arena, pane->text, pane->lang, &sections, pane->layout_col, form);
    const Layout *layout = &pane->document.layout;
    pane->row_of_line = ARENA_NEW(arena, int, layout->count);
    size_t next = 0;
    for (size_t i = 0; i < layout->count; i++) {
        for (; next < pane->headings.count; next++) {
            const PaneHeading *heading = &pane->headings.items[next];
            if (document_line_of(&pane->document, heading->offset_char) > i)
                break;
            const Layout lines = text_layout(arena, heading->text, NULL, pane->layout_col, options);
            for (size_t j = 0; j < lines.count; j++)
                LIST_PUSH(arena, &pane->rows, (PaneRow){&lines.items[j], heading, false});
        }
        pane->row_of_line[i] = (int)pane->rows.count;
        LIST_PUSH(arena, &pane->rows, (PaneRow){&layout->items[i], NULL, false});
        if (pane->is_tall && layout->items[i].has_right_to_left)
            add_blank_row(pane, &layout->items[i]);
    }
}

static int row_of(const Pane *pane, int32_t offset_char) {
    return pane->row_of_line[document_line_of(&pane->document, offset_char)];
}

static void scroll_later(Pane *pane, Range range) {
    pane->to_show = range;
    pane->must_show = true;
}

static void follow_reading(Pane *pane, CanvasReading reading) {
    const CanvasReading before = pane->reading;
    const bool is_pressed = reading.fold_presses != before.fold_presses;
    /* A pane that is drawn for the first time keeps what was unfolded for it. */
    if (is_pressed)
        pane->is_unfolded = reading.unfolds || (pane->is_unfolded && !before.unfolds && !pane->rect.cols);
    pane->is_stale |= pane->sections.count && (is_pressed || reading.is_raw != before.is_raw ||
                                               reading.lacks_colour != before.lacks_colour);
    pane->reading = reading;
}

/* After a change of width or form the same text stays at the top, and a cursor that was in view stays in
 * view. */
static void lay_out(Pane *pane, int cols, LayoutOptions options) {
    const int width_col = MAX(cols - 2 - pane->mark_room_col, 1);
    if (!pane->is_stale && pane->layout_col == width_col && pane->options.bidi == options.bidi &&
        pane->options.wide_spacing == options.wide_spacing)
        return;
    int32_t top_char = 0;
    if (pane->layout_col) {
        const PaneRow *top = &pane->rows.items[pane->top];
        top_char = top->heading ? top->heading->offset_char : top->line->range.start_char;
        if (pane->cursor_style && !pane->must_show && pane_locate(pane, pane->cursor) == 0)
            scroll_later(pane, pane->cursor);
    }
    pane->layout_col = width_col;
    pane->options = options;
    pane->is_stale = false;
    build_rows(pane);
    pane->top = top_char ? row_of(pane, top_char) : 0;
}

void pane_lay_out(Pane *pane) {
    lay_out(pane, pane->rect.cols ? pane->rect.cols : USUAL_COLS, pane->options);
}

int pane_measure(Pane *pane, const Canvas *canvas, int cols) {
    follow_reading(pane, canvas->reading);
    if (pane->has_graphics != canvas->has_graphics) {
        pane->has_graphics = canvas->has_graphics;
        pane->is_tall = canvas_line_rows(canvas, pane->text) > 1;
        pane->is_stale = true;
    }
    lay_out(pane, cols, canvas_layout(canvas));
    return (int)pane->rows.count;
}

void pane_scroll(Pane *pane, int rows) {
    pane_lay_out(pane);
    pane->top = CLAMP(pane->top + rows, 0, (int)pane->rows.count - MAX(pane->rect.rows, 1));
    pane->must_show = false;
}

void pane_show(Pane *pane, Range range) {
    if (!pane->is_unfolded && has_thought_in(pane, range))
        pane->is_unfolded = pane->is_stale = true;
    scroll_later(pane, range);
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
    const int last = CLAMP(row_of(pane, MAX(range.end_char - 1, range.start_char)), first, first + rows - 1);
    while (first > 0 && pane->rows.items[first - 1].heading && last - first + 1 < rows)
        first--;
    const int spare = MAX(rows - (last - first + 1), 0), margin = MIN(context, spare / 2);
    if (last < pane->top - 1 || first > pane->top + rows)
        pane->top = first - spare / 3;
    else
        pane->top = CLAMP(pane->top, last + margin - rows + 1, first - margin);
}

/* A cursor on a line break or a hanging space has no cell of its own. */
static void draw_empty_cursor(const Pane *pane, Canvas *canvas) {
    const Cluster *cluster = document_cluster_of(&pane->document, pane->cursor.start_char, true);
    if (!cluster || cluster->width_col || !range_overlaps(cluster->range, pane->cursor) ||
        pane_locate(pane, pane->cursor) != 0)
        return;
    const int row = pane->rect.row + row_of(pane, pane->cursor.start_char) - pane->top;
    canvas_tint(canvas, (Rect){row, pane->rect.col + 1 + cluster->start_col, 1, 1}, pane->cursor_style);
}

void pane_draw(Pane *pane, Canvas *canvas, Rect rect) {
    if (rect.rows < 1 || rect.cols < 3) {
        pane->rect.rows = 0;
        return;
    }
    pane_measure(pane, canvas, rect.cols);
    canvas->reading.has_unfolded |= pane->is_unfolded && has_thought_in(pane, (Range){0, INT32_MAX});
    if (rect.rows < pane->rect.rows && pane->cursor_style && !pane->must_show &&
        !pane_locate(pane, pane->cursor))
        scroll_later(pane, pane->cursor);
    pane->rect = rect;
    if (pane->must_show)
        scroll_to_range(pane);
    pane_scroll(pane, 0);

    const CanvasCell *border = canvas_cell(canvas, rect.row, rect.col + rect.cols);
    pane->has_bar_inside = (int)pane->rows.count > rect.rows && !(border && border->lines);
    for (int i = 0; i < rect.rows && pane->top + i < (int)pane->rows.count; i++) {
        const PaneRow *row = &pane->rows.items[pane->top + i];
        const Rect place = rect_inset(rect_row(rect, i), 0, 1);
        if (row->heading)
            canvas_line(canvas, place, row->line, row->heading->style);
        else
            pane_draw_line(pane, canvas, place, row->line);
        if (pane->is_tall && !row->heading && row->line->has_right_to_left && i + 1 < rect.rows)
            canvas_heighten(canvas, (Rect){place.row, rect.col, 2, rect.cols});
    }
    draw_empty_cursor(pane, canvas);
    canvas_scroll_bar(canvas, rect, pane->top, (int64_t)pane->rows.count);
}
