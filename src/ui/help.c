/* The help pop-up and the command palette, both made from the tables of actions. */
#include "app_state.h"

#include "assay/base/strings.h"
#include "assay/text/display.h"
#include "assay/ui/motion.h"
#include "assay/ui/popup.h"

#include <stdlib.h>

enum { GAP_COL = 3, NARROWEST_TEXT_COL = 16 };

typedef struct {
    const char *keys; /* NULL for a heading */
    const char *text;
    bool available;
} HelpEntry;

typedef struct {
    Arena arena;
    LIST(HelpEntry) entries;
    int keys_col, text_col;
    int top, total_rows;
    Rect inside;
} Help;

static void add_section(Help *help, const char *title, const Action *actions, const void *state) {
    if (!actions)
        return;
    if (help->entries.count)
        LIST_PUSH(&help->arena, &help->entries, (HelpEntry){.text = ""});
    LIST_PUSH(&help->arena, &help->entries, (HelpEntry){.text = title});
    /* What works now comes first. */
    for (int available = 1; available >= 0; available--)
        for (const Action *action = actions; action->name; action++) {
            const HelpEntry entry = {action_keys(&help->arena, action), action->help,
                                     !action->available || action->available(state)};
            if (entry.available != available)
                continue;
            LIST_PUSH(&help->arena, &help->entries, entry);
            help->keys_col = MAX(help->keys_col, text_width_col(entry.keys) + GAP_COL);
            help->text_col = MAX(help->text_col, text_width_col(entry.text));
        }
}

/* Draws the rows that are in view, and returns how many there are in all. */
static int draw_entries(const Help *help, Canvas *canvas, Rect rect) {
    const int keys_col = MIN(help->keys_col, MAX(rect.cols - NARROWEST_TEXT_COL, rect.cols / 3));
    int row = -help->top;
    for (size_t i = 0; i < help->entries.count; i++) {
        const HelpEntry *entry = &help->entries.items[i];
        if (!entry->keys) {
            canvas_text(canvas, rect_row(rect, row++), entry->text, STYLE_BOLD);
            continue;
        }
        Rect text = rect;
        const Rect keys = rect_cut_left(&text, keys_col);
        canvas_text(canvas, rect_row(keys, row), entry->keys, entry->available ? STYLE_KEY : STYLE_DIM);
        const Layout lines =
            text_layout(&canvas->arena, entry->text, "en", MAX(text.cols, 1), (LayoutOptions){0});
        for (size_t j = 0; j < lines.count; j++)
            canvas_line(canvas, rect_row(text, row++), &lines.items[j],
                        entry->available ? STYLE_PLAIN : STYLE_DIM | STYLE_ITALIC);
    }
    return row + help->top;
}

static void scroll(Help *help, int rows) {
    help->top = CLAMP(help->top + rows, 0, help->total_rows - help->inside.rows);
}

static void draw(App *app, void *state, Canvas *canvas, Rect area) {
    (void)app;
    Help *help = state;
    const int cols = MIN(help->keys_col + help->text_col + 2, area.cols - 2);
    help->total_rows = draw_entries(help, canvas, (Rect){.cols = MAX(cols - 2, 0)});
    help->inside = canvas_popup(canvas, area, help->total_rows, cols, "Keys");
    scroll(help, 0);
    draw_entries(help, canvas, rect_inset(help->inside, 0, 1));
    canvas_scroll_bar(canvas, help->inside, help->top, help->total_rows);
}

static void move(App *app, void *state) {
    Help *help = state;
    const int page = MAX(help->inside.rows - 1, 1), all = help->total_rows;
    const int rows[] = {[MOTION_UP] = -1,          [MOTION_DOWN] = 1,     [MOTION_PAGE_UP] = -page,
                        [MOTION_PAGE_DOWN] = page, [MOTION_FIRST] = -all, [MOTION_LAST] = all};
    scroll(help, rows[app_argument(app)]);
}

static bool handle(App *app, void *state, const Event *event) {
    Help *help = state;
    if (event->kind == EVENT_WHEEL)
        scroll(help, event->wheel_rows);
    if (event->kind == EVENT_CLICK && !rect_holds(help->inside, event->row, event->col))
        app_pop(app);
    return event_is_mouse(event);
}

static void release(App *app, void *state) {
    (void)app;
    arena_free(&((Help *)state)->arena);
    free(state);
}

static const Action help_actions[] = {
    VERTICAL_ACTIONS(move, "scroll"),
    {"help-close", "q ? F1 F10 Enter", NULL, "Close the help", .run = app_leave},
    {0},
};

static const ViewType help_view = {
    .actions = help_actions, .draw = draw, .event = handle, .close = release, .is_popup = true};

void help_open(App *app, void *state) {
    const ViewType *type = app_top(app)->type;
    Help *help = memory_new(1, sizeof *help);
    add_section(help, type->title, type->actions, state);
    add_section(help, "Everywhere", app_common_actions, state);
    app_push(app, &help_view, help);
}

static void run_chosen(App *app, void *context, size_t index, const char *label) {
    (void)context, (void)index;
    const ActionList actions = actions_available(&app->scratch, app);
    for (size_t i = 0; i < actions.count; i++) {
        if (string_equal(actions.items[i]->name, label)) {
            action_run(app, actions.items[i], 0);
            return;
        }
    }
}

void palette_open(App *app, void *state) {
    (void)state;
    Arena *arena = &app->scratch;
    const ActionList actions = actions_available(arena, app);
    LIST(MenuItem) items = {0};
    for (size_t i = 0; i < actions.count; i++) {
        const Action *action = actions.items[i];
        const IntList keys = action_own_keys(arena, &actions, action);
        const char *key = keys.count ? key_label(arena, (Key)keys.items[0]) : NULL;
        if (action->run != palette_open)
            LIST_PUSH(arena, &items, (MenuItem){action->name, action->help, key});
    }
    popup_menu(
        app, &(Menu){.title = "Commands", .items = items.items, .count = items.count, .choose = run_chosen});
}
