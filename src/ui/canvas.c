/* Puts text, borders and bars into the grid of cells. */
#include "assay/ui/canvas.h"

#include "assay/base/buffer.h"
#include "assay/base/strings.h"
#include "assay/text/display.h"

#include <math.h>
#include <string.h>

enum { UP = 1, DOWN = 2, LEFT = 4, RIGHT = 8 };
enum { MOST_CHARS_IN_CELL = 8 };
static const char *const line_glyphs[] = {" ", "│", "│", "│", "─", "┘", "┐", "┤",
                                          "─", "└", "┌", "├", "─", "┴", "┬", "┼"};

void canvas_reset(Canvas *canvas, int rows, int cols) {
    arena_clear(&canvas->arena);
    const size_t count = (size_t)rows * (size_t)cols;
    canvas->rows = rows;
    canvas->cols = cols;
    canvas->cursor = (CanvasCursor){0};
    canvas->reading.has_unfolded = false;
    memset(&canvas->pictures, 0, sizeof canvas->pictures);
    canvas->cells = ARENA_NEW(&canvas->arena, CanvasCell, count);
    for (size_t i = 0; i < count; i++)
        canvas->cells[i].text = " ";
}

LayoutOptions canvas_layout(const Canvas *canvas) {
    return (LayoutOptions){.bidi = canvas->bidi, .wide_spacing = canvas->wide_spacing};
}

CanvasCell *canvas_cell(Canvas *canvas, int row, int col) {
    if (!rect_holds((Rect){0, 0, canvas->rows, canvas->cols}, row, col))
        return NULL;
    return &canvas->cells[(size_t)row * (size_t)canvas->cols + (size_t)col];
}

/* Blanks the whole cluster that covers the cell, since half of one cannot be drawn. */
static void erase_cluster(CanvasCell *cell, int col, int cols) {
    for (; !cell->text; col--)
        cell--;
    do {
        *cell = (CanvasCell){.text = " ", .style = cell->style};
        cell++;
    } while (++col < cols && !cell->text);
}

/* `text` must last for the frame. NULL if the cluster is not wholly on the canvas. */
static CanvasCell *place(Canvas *canvas, int row, int col, const char *text, int width_col, Style style) {
    CanvasCell *cell = canvas_cell(canvas, row, col);
    if (!cell || col + width_col > canvas->cols)
        return NULL;
    for (int i = 0; i < width_col; i++)
        erase_cluster(&cell[i], col + i, canvas->cols);
    style |= cell->style & ~(Style)STYLE_BORDER;
    for (int i = 0; i < width_col; i++)
        cell[i] = (CanvasCell){.text = i ? NULL : text, .style = style};
    return cell;
}

void canvas_fill(Canvas *canvas, Rect rect, Style style) {
    for (int row = rect.row; row < rect.row + rect.rows; row++) {
        for (int col = rect.col; col < rect.col + rect.cols; col++) {
            CanvasCell *cell = place(canvas, row, col, " ", 1, style);
            if (cell)
                cell->style = style;
        }
    }
}

void canvas_tint(Canvas *canvas, Rect rect, Style style) {
    for (int row = rect.row; row < rect.row + rect.rows; row++) {
        for (int col = rect.col; col < rect.col + rect.cols; col++) {
            CanvasCell *cell = canvas_cell(canvas, row, col);
            if (cell)
                cell->style |= style;
        }
    }
}

void canvas_heighten(Canvas *canvas, Rect rect) {
    for (int col = rect.col; col < rect.col + rect.cols && rect.rows > 0; col++) {
        CanvasCell *cell = canvas_cell(canvas, rect.row, col);
        if (cell)
            cell->rows_below = (uint8_t)(rect.rows - 1);
    }
}

int canvas_line_rows(const Canvas *canvas, const char *text) {
    /* In UTF-8 these bytes begin the letters from U+0600 to U+06FF. */
    return 1 + (canvas->has_graphics && text && strpbrk(text, "\xD8\xD9\xDA\xDB"));
}

void canvas_cluster(Canvas *canvas, Rect line, const Cluster *cluster, Style style) {
    const int end_col = cluster->start_col + cluster->width_col;
    if (line.rows < 1 || cluster->width_col < 1 || cluster->start_col < 0 || end_col > line.cols)
        return;
    CanvasCell *cell =
        place(canvas, line.row, line.col + cluster->start_col, arena_string(&canvas->arena, cluster->display),
              cluster->width_col, style | (cluster->is_placeholder ? STYLE_WARNING : 0));
    if (cell) {
        cell->is_complex = cluster->is_complex || cluster->width_col > 1;
        cell->right_to_left = cluster->level & 1;
        cell->needs_shaping = cluster->needs_shaping;
        cell->spelling = canvas->has_graphics && cluster->spelling
                             ? arena_string(&canvas->arena, cluster->spelling)
                             : cell->text;
        cell->line_col = (int16_t)line.col;
        cell->line_cols = (int16_t)line.cols;
    }
}

void canvas_line(Canvas *canvas, Rect line, const LayoutLine *laid_out, Style style) {
    for (size_t i = 0; i < laid_out->count; i++)
        canvas_cluster(canvas, line, &laid_out->clusters[i], style);
}

/* The characters that fit, if they are all printable ASCII, which needs no layout; else -1. */
static int plain_width(const char *text, int limit_col) {
    int width_col = 0;
    for (; text[width_col] && width_col <= limit_col; width_col++)
        if (text[width_col] < ' ' || text[width_col] > '~')
            return -1;
    return width_col <= limit_col ? width_col : -1;
}

/* text_fit, but where a picture may be made the joiners stay, since they decide its shapes. */
static const char *cut_to_fit(Canvas *canvas, const char *text, int width_col) {
    Arena *arena = &canvas->arena;
    const char *fitted = text_fit(arena, text, width_col);
    if (!canvas->has_graphics || !(strstr(text, "\u200C") || strstr(text, "\u200D")))
        return fitted;
    if (text_width_col(text) <= width_col)
        return text;
    const char *start = text_slice(arena, text, (Range){0, width_col * MOST_CHARS_IN_CELL});
    const LayoutOptions logical = {.bidi = BIDI_BY_TERMINAL, .single_line = true};
    const Layout layout = text_layout(arena, start, NULL, 1, logical);
    const Range kept = {0, layout_cluster_at(&layout, 0, width_col - 1)->range.start_char};
    return arena_printf(arena, "%s…", text_slice(arena, start, kept));
}

/* text_fit knows nothing of wide spacing, so the text is cut further until it fits. */
static const LayoutLine *fit_line(Canvas *canvas, const char *text, int width_col) {
    LayoutOptions options = canvas_layout(canvas);
    options.single_line = true;
    for (int kept_col = width_col;;) {
        const LayoutLine *line =
            text_layout(&canvas->arena, cut_to_fit(canvas, text, kept_col), NULL, 1, options).items;
        if (line->width_col <= width_col || kept_col <= 1)
            return line;
        kept_col = MAX(kept_col - (line->width_col - width_col + 1) / 2, 1);
    }
}

/* Safe text in logical order, with its joiners. */
static const char *spell_out(Canvas *canvas, const char *text) {
    const LayoutOptions logical = {.bidi = BIDI_BY_TERMINAL, .single_line = true};
    const LayoutLine *line = text_layout(&canvas->arena, text, NULL, 1, logical).items;
    Buffer spelt = {0};
    for (size_t i = 0; i < line->count; i++)
        buffer_add_string(&spelt, string_or(line->clusters[i].spelling, line->clusters[i].display));
    return buffer_finish(&spelt, &canvas->arena);
}

static void prepare_picture(Canvas *canvas, Rect rect, const LayoutLine *line, const char *text, int halves) {
    bool needs_shaping = false, is_cut = false;
    for (size_t i = 0; i < line->count; i++) {
        needs_shaping |= line->clusters[i].needs_shaping;
        is_cut |= string_equal(line->clusters[i].display, "…");
    }
    const char *uncut =
        needs_shaping && is_cut ? spell_out(canvas, cut_to_fit(canvas, text, 2 * rect.cols)) : NULL;
    for (int col = rect.col; needs_shaping && col < rect.col + rect.cols; col++) {
        CanvasCell *cell = canvas_cell(canvas, rect.row, col);
        if (cell) {
            cell->line_col = (int16_t)rect.col;
            cell->line_cols = (int16_t)rect.cols;
            cell->uncut = uncut;
            cell->keeps_left = halves == 0;
        }
    }
}

/* `halves` is how many halves of the spare room go before the text. */
static int draw_aligned(Canvas *canvas, Rect rect, const char *text, Style style, int halves) {
    if (!text || rect.rows < 1 || rect.cols < 1)
        return 0;
    const int width_col = plain_width(text, rect.cols);
    if (width_col >= 0) {
        const int start_col = rect.col + (rect.cols - width_col) * halves / 2;
        for (int i = 0; i < width_col; i++)
            place(canvas, rect.row, start_col + i, arena_copy(&canvas->arena, &text[i], 1), 1, style);
        return width_col;
    }
    const LayoutLine *line = fit_line(canvas, text, rect.cols);
    Rect shifted = rect;
    rect_cut_left(&shifted, (rect.cols - line->width_col) * halves / 2);
    canvas_line(canvas, shifted, line, style);
    if (canvas->has_graphics)
        prepare_picture(canvas, rect, line, text, halves);
    return line->width_col;
}

int canvas_text(Canvas *canvas, Rect rect, const char *text, Style style) {
    return draw_aligned(canvas, rect, text, style, 0);
}

int canvas_text_centre(Canvas *canvas, Rect rect, const char *text, Style style) {
    return draw_aligned(canvas, rect, text, style, 1);
}

int canvas_text_right(Canvas *canvas, Rect rect, const char *text, Style style) {
    return draw_aligned(canvas, rect, text, style, 2);
}

void canvas_put(Canvas *canvas, Rect *line, const char *text, Style style) {
    rect_cut_left(line, canvas_text(canvas, *line, text, style));
}

int canvas_paragraph(Canvas *canvas, Rect rect, const char *text, const char *lang, Style style) {
    const Layout layout = text_layout(&canvas->arena, text, lang, MAX(rect.cols, 1), canvas_layout(canvas));
    for (int row = 0; row < rect.rows && (size_t)row < layout.count; row++)
        canvas_line(canvas, rect_row(rect, row), &layout.items[row], style);
    return (int)layout.count;
}

static void join_line(Canvas *canvas, int row, int col, int directions, Style style) {
    CanvasCell *cell = canvas_cell(canvas, row, col);
    if (!cell || cell->on_border)
        return;
    directions |= cell->lines;
    place(canvas, row, col, line_glyphs[directions], 1, style);
    cell->lines = (uint8_t)directions;
}

static void draw_border(Canvas *canvas, Rect rect, Style style) {
    const int bottom = rect.row + rect.rows - 1, right = rect.col + rect.cols - 1;
    for (int col = rect.col; col <= right; col++) {
        const int directions = (col > rect.col ? LEFT : 0) | (col < right ? RIGHT : 0);
        join_line(canvas, rect.row, col, directions, style);
        join_line(canvas, bottom, col, directions, style);
    }
    for (int row = rect.row; row <= bottom; row++) {
        const int directions = (row > rect.row ? UP : 0) | (row < bottom ? DOWN : 0);
        join_line(canvas, row, rect.col, directions, style);
        join_line(canvas, row, right, directions, style);
    }
}

/* Text with a space on each side, across the whole of the rectangle. */
static void draw_label(Canvas *canvas, Rect label, const char *text, Style style) {
    canvas_fill(canvas, label, STYLE_PLAIN);
    canvas_text(canvas, rect_inset(label, 0, 1), text, style);
    for (int col = label.col; col < label.col + label.cols; col++) {
        CanvasCell *cell = canvas_cell(canvas, label.row, col);
        if (cell)
            cell->on_border = true;
    }
}

static Rect draw_frame(Canvas *canvas, Rect rect, const char *title, Style title_style, Style border_style) {
    if (rect.rows >= 2 && rect.cols >= 2)
        draw_border(canvas, rect, border_style);
    if (title && rect.rows >= 2 && rect.cols > 4)
        draw_label(canvas, (Rect){rect.row, rect.col + 1, 1, MIN(text_width_col(title) + 2, rect.cols - 2)},
                   title, title_style);
    return rect_inset(rect, 1, 1);
}

Rect canvas_frame(Canvas *canvas, Rect rect, const char *title, bool focused) {
    return draw_frame(canvas, rect, title, focused ? STYLE_ACCENT | STYLE_BOLD : STYLE_DIM, STYLE_BORDER);
}

void canvas_frame_note(Canvas *canvas, Rect inside, const char *note, Style style) {
    Rect border = {inside.row - 1, inside.col, 1, inside.cols - 1};
    const int width_col = text_width_col(note) + 2;
    const Rect label = rect_cut_right(&border, width_col);
    const CanvasCell *before = canvas_cell(canvas, label.row, label.col - 1);
    if (width_col > 2 && label.cols == width_col && before && !before->on_border)
        draw_label(canvas, label, note, style);
}

Rect canvas_popup(Canvas *canvas, Rect area, int rows, int cols, const char *title) {
    Rect rect = {.rows = MIN(rows + 2, area.rows), .cols = MIN(cols + 2, area.cols)};
    rect.row = area.row + (area.rows - rect.rows) / 3;
    rect.col = area.col + (area.cols - rect.cols) / 2;
    /* A margin keeps the text underneath from running into the border. */
    canvas_fill(canvas, rect_inset(rect, 0, -1), STYLE_PLAIN);
    return draw_frame(canvas, rect, title, STYLE_ACCENT | STYLE_BOLD, STYLE_ACCENT);
}

void canvas_scroll_bar(Canvas *canvas, Rect inside, int64_t top, int64_t total) {
    if (total <= inside.rows || inside.rows < 1 || inside.cols < 1)
        return;
    const CanvasCell *border = canvas_cell(canvas, inside.row, inside.col + inside.cols);
    const int col = inside.col + inside.cols - (border && border->lines ? 0 : 1);
    const int64_t size = MAX((int64_t)inside.rows * inside.rows / total, 1), room = inside.rows - size;
    const int64_t hidden = total - inside.rows;
    const int first = (int)((CLAMP(top, 0, hidden) * room + hidden / 2) / hidden);
    for (int row = inside.row + first; row < inside.row + first + size; row++) {
        CanvasCell *cell = place(canvas, row, col, "┃", 1, STYLE_DIM);
        if (cell) {
            cell->lines = UP | DOWN;
            cell->on_border = true;
        }
    }
}

void canvas_meter(Canvas *canvas, Rect rect, double share, Style style) {
    const long filled = share > 0 ? lround(MIN(share, 1) * rect.cols) : 0;
    for (int i = 0; i < rect.cols && rect.rows > 0; i++)
        place(canvas, rect.row, rect.col + i, i < filled ? "━" : "┄", 1, i < filled ? style : STYLE_BORDER);
}
