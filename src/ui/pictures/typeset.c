/* Draws a text in cells, and asks for a picture of it in their place. */
#include "assay/ui/pictures/typeset.h"

#include "picture.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_BYTE = 4000, POPUP_COLS = 72, ROWS_PER_LINE = 3 };

bool typeset_is_picture(const Canvas *canvas, const char *text) {
    if (!canvas->has_graphics || !text || strnlen(text, LONGEST_BYTE) == LONGEST_BYTE)
        return false;
    while (*text && !(*text & 0x80))
        text++;
    return *text;
}

static Typeset copy_typeset(Arena *arena, Typeset typeset) {
    typeset.text = arena_string(arena, typeset.text);
    typeset.lang = arena_string(arena, typeset.lang);
    return typeset;
}

/* Whatever is drawn on a cell later takes the mark off, which is how a pop-up hides the picture. */
static void ask_for_picture(Canvas *canvas, Rect rect, const Typeset *typeset, bool right_to_left) {
    CanvasPicture *picture = ARENA_NEW(&canvas->arena, CanvasPicture, 1);
    *picture = (CanvasPicture){rect, copy_typeset(&canvas->arena, *typeset), right_to_left};
    LIST_PUSH(&canvas->arena, &canvas->pictures, picture);
    for (int row = rect.row; row < rect.row + rect.rows; row++) {
        for (int col = rect.col; col < rect.col + rect.cols; col++) {
            CanvasCell *cell = canvas_cell(canvas, row, col);
            if (cell)
                cell->picture = picture;
        }
    }
}

int typeset_draw(Canvas *canvas, Rect rect, const Typeset *typeset) {
    const Layout layout =
        text_layout(&canvas->arena, typeset->text, typeset->lang, MAX(rect.cols, 1), canvas_layout(canvas));
    for (int row = 0; row < rect.rows && (size_t)row < layout.count; row++) {
        const LayoutLine *line = &layout.items[row];
        const int shift_col = typeset->centred ? (rect.cols - line->width_col) / 2 - line->indent_col : 0;
        for (size_t i = 0; i < line->count; i++) {
            Cluster cluster = line->clusters[i];
            cluster.start_col += shift_col;
            const bool lit = range_overlaps(cluster.range, typeset->highlight);
            canvas_cluster(canvas, rect_row(rect, row), &cluster,
                           typeset->style | (lit ? typeset->highlight_style : 0));
        }
    }
    if (rect.rows > 0 && rect.cols > 0 && typeset_is_picture(canvas, typeset->text))
        ask_for_picture(canvas, rect, typeset, layout.items[0].is_right_to_left);
    return (int)layout.count;
}

typedef struct {
    Arena arena;
    const char *title;
    Typeset typeset;
} Enlargement;

static void draw_enlargement(App *app, void *state, Canvas *canvas, Rect area) {
    (void)app;
    const Enlargement *enlargement = state;
    const Typeset *typeset = &enlargement->typeset;
    const int cols = MIN(POPUP_COLS, area.cols - 4),
              lines = typeset_draw(canvas, (Rect){.cols = cols}, typeset);
    const int rows = typeset_is_picture(canvas, typeset->text) ? (lines + 1) * ROWS_PER_LINE : lines;
    typeset_draw(canvas, rect_inset(canvas_popup(canvas, area, rows, cols + 2, enlargement->title), 0, 1),
                 typeset);
}

static void close_enlargement(App *app, void *state) {
    (void)app;
    arena_free(&((Enlargement *)state)->arena);
    free(state);
}

void typeset_popup(App *app, const char *title, const Typeset *typeset) {
    static const ViewType view = {
        .title = "Typeset", .draw = draw_enlargement, .close = close_enlargement, .is_popup = true};
    Enlargement *enlargement = memory_new(1, sizeof *enlargement);
    enlargement->title = arena_string(&enlargement->arena, title);
    enlargement->typeset = copy_typeset(&enlargement->arena, *typeset);
    app_push(app, &view, enlargement);
}
