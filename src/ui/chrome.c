/* Draws a frame: the views, and around them the header, the message line and the key bar. */
#include "app_state.h"

#include "assay/base/strings.h"
#include "assay/text/display.h"

#include <string.h>

enum { GAP_COL = 2, SHORTEST_PART_COL = 12, MESSAGE_ROWS = 4 };

void app_header(App *app, const char *left, const char *middle, const char *right) {
    Canvas *canvas = &app->canvas;
    const Rect bar = {0, 0, 1, canvas->cols};
    Rect line = rect_inset(bar, 0, 1);
    canvas_fill(canvas, bar, STYLE_HEADER);
    const int left_col = text_width_col(string_or(left, "")),
              middle_col = text_width_col(string_or(middle, ""));
    const int right_room_col = MAX(line.cols / 2, line.cols - left_col - GAP_COL);
    const int right_col = MIN(text_width_col(string_or(right, "")), right_room_col);
    canvas_text(canvas, rect_cut_right(&line, right_col), right, STYLE_PLAIN);
    rect_cut_right(&line, right_col ? GAP_COL : 0);
    /* A long left part yields up to half of the room, since the middle says where the user is. */
    const int middle_room_col = MIN(middle_col, MAX(line.cols - left_col - GAP_COL, line.cols / 2));
    const bool has_middle = middle_col && middle_room_col >= MIN(middle_col, SHORTEST_PART_COL) &&
                            line.cols - middle_room_col - GAP_COL >= MIN(left_col, 2 * SHORTEST_PART_COL);
    const int left_room_col = line.cols - (has_middle ? middle_room_col + GAP_COL : 0);
    canvas_text(canvas, rect_cut_left(&line, MIN(left_col, left_room_col)), left, STYLE_BOLD);
    if (!has_middle)
        return;
    rect_cut_left(&line, GAP_COL);
    const int centred_col = (canvas->cols - middle_room_col) / 2;
    rect_cut_left(&line, CLAMP(centred_col - line.col, 0, line.cols - middle_room_col));
    canvas_text(canvas, line, middle, STYLE_PLAIN);
}

/* It lies over the bottom of the view, so that nothing moves when it comes and goes. */
static void draw_message(App *app, Rect area) {
    Canvas *canvas = &app->canvas;
    const char *text = buffer_string(&app->message.text);
    if (!*text)
        return;
    const int room_col = area.cols - 6;
    const int rows = canvas_paragraph(canvas, (Rect){.cols = room_col}, text, "en", STYLE_PLAIN);
    Rect place = rect_inset(rect_cut_bottom(&area, MIN(rows, MESSAGE_ROWS)), 0, 1);
    place.cols = MIN(place.cols, text_width_col(text) + 4);
    canvas_fill(canvas, place, STYLE_PLAIN);
    place = rect_inset(place, 0, 1);
    canvas_text(canvas, rect_cut_left(&place, 2), app->message.sign, app->message.style | STYLE_BOLD);
    canvas_paragraph(canvas, place, text, "en", app->message.style);
}

typedef struct {
    const Action *action;
    const char *cap, *label;
    int width_col;
} KeyHint;
typedef LIST(KeyHint) KeyHints;

static KeyHints collect_hints(App *app) {
    Arena *arena = &app->scratch;
    const ActionList actions = actions_available(arena, app);
    KeyHints hints = {0};
    for (size_t i = 0; i < actions.count; i++) {
        const Action *action = actions.items[i];
        const IntList keys = action->label ? action_own_keys(arena, &actions, action) : (IntList){0};
        if (!keys.count)
            continue;
        const bool quits =
            app->views.count == 1 && action_is_common(action) && string_equal(action->name, "back");
        KeyHint hint = {action, string_or(action->cap, key_label(arena, (Key)keys.items[0])),
                        quits ? "quit" : action->label, 0};
        hint.width_col = text_width_col(hint.cap) + 1 + text_width_col(hint.label);
        LIST_PUSH(arena, &hints, hint);
    }
    return hints;
}

static void draw_hint(App *app, Rect place, const KeyHint *hint) {
    LIST_PUSH(&app->canvas.arena, &app->buttons, (Button){place, hint->action});
    canvas_put(&app->canvas, &place, hint->cap, STYLE_KEY);
    rect_cut_left(&place, 1);
    canvas_put(&app->canvas, &place, hint->label, STYLE_PLAIN);
}

/* The common actions take their room first, at the right. */
static void draw_key_bar(App *app, Rect bar) {
    const KeyHints hints = collect_hints(app);
    canvas_fill(&app->canvas, bar, STYLE_KEY_BAR);
    Rect line = rect_inset(bar, 0, 1);
    size_t count = hints.count;
    for (; count > 0 && action_is_common(hints.items[count - 1].action); count--) {
        const KeyHint *hint = &hints.items[count - 1];
        draw_hint(app, rect_cut_right(&line, bar.cols < 16 ? text_width_col(hint->cap) : hint->width_col),
                  hint);
        rect_cut_right(&line, GAP_COL);
    }
    for (size_t i = 0; i < count && hints.items[i].width_col <= line.cols; i++) {
        draw_hint(app, rect_cut_left(&line, hints.items[i].width_col), &hints.items[i]);
        rect_cut_left(&line, GAP_COL);
    }
}

void chrome_draw(App *app, int rows, int cols) {
    Canvas *canvas = &app->canvas;
    canvas_reset(canvas, rows, cols);
    arena_clear(&app->scratch);
    memset(&app->buttons, 0, sizeof app->buttons);
    Rect area = {0, 0, rows, cols};
    const Rect bar = rect_cut_bottom(&area, 1);
    rect_cut_top(&area, 1);
    app_header(app, app->views.items[app_screen_index(app)].type->title, NULL, NULL);
    if (app->guide.draw)
        app->guide.draw(app->guide.context, app->views.items[app_screen_index(app)].type->title, canvas,
                        &area);
    const Rect dock = rect_cut_bottom(&area, app_top(app)->docked_rows);
    for (size_t i = app_screen_index(app); i < app->views.count; i++) {
        const View view = app->views.items[i];
        canvas->cursor.shown = false;
        view.type->draw(app, view.state, canvas, view.docked_rows ? dock : area);
    }
    draw_message(app, area);
    draw_key_bar(app, bar);
}
