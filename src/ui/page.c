/* A pop-up that shows a page of text. */
#include "assay/ui/popup.h"

#include "assay/base/buffer.h"
#include "assay/base/strings.h"
#include "assay/ui/pane.h"

#include <stdlib.h>
#include <string.h>

enum { WIDEST_COL = 84, MARGIN_COL = 4 };

typedef struct {
    char *title;
    Pane pane;
} Page;

static void draw(App *app, void *state, Canvas *canvas, Rect area) {
    (void)app;
    Page *page = state;
    const int cols = MIN(WIDEST_COL, area.cols - 2 - (area.cols > WIDEST_COL / 2 ? 2 * MARGIN_COL : 0));
    const int rows = pane_measure(&page->pane, canvas, cols);
    pane_draw(&page->pane, canvas, canvas_popup(canvas, area, rows, cols, page->title));
}

static void move(App *app, void *state) {
    pane_move(&((Page *)state)->pane, (Motion)app_argument(app));
}

static bool handle(App *app, void *state, const Event *event) {
    if (!pane_mouse(&((Page *)state)->pane, event) && event->kind == EVENT_CLICK)
        app_pop(app);
    return event_is_mouse(event);
}

static void release(App *app, void *state) {
    (void)app;
    Page *page = state;
    pane_free(&page->pane);
    free(page->title);
    free(page);
}

static const Action page_actions[] = {
    VERTICAL_ACTIONS(move, "scroll"),
    {"page-close", "q F10 Enter", NULL, "Close the page", .run = app_leave},
    {0},
};

static const ViewType page_view = {
    .actions = page_actions, .draw = draw, .event = handle, .close = release, .is_popup = true};

static void set_text(Pane *pane, Arena *arena, const char *text) {
    Buffer plain = {0};
    RangeList headings = {0};
    int32_t offset_char = 0;
    while (*text) {
        const bool is_heading = string_starts(text, "# ");
        text += is_heading ? 2 : 0;
        size_t size = strcspn(text, "\n");
        size += text[size] == '\n';
        const size_t start = plain.size;
        buffer_add(&plain, text, size);
        const int32_t end_char = offset_char + text_length_char(buffer_string(&plain) + start);
        if (is_heading)
            LIST_PUSH(arena, &headings, (Range){offset_char, end_char});
        offset_char = end_char;
        text += size;
    }
    pane_set_text(pane, buffer_finish(&plain, arena), NULL);
    for (size_t i = 0; i < headings.count; i++)
        pane_highlight(pane, headings.items[i], STYLE_ACCENT | STYLE_BOLD);
}

void popup_page(App *app, const char *title, const char *text) {
    Page *page = memory_new(1, sizeof *page);
    page->title = title ? memory_string(title) : NULL;
    set_text(&page->pane, app_scratch(app), string_or(text, ""));
    app_push(app, &page_view, page);
}
