/* A pop-up list to choose from, which typing filters. */
#include "assay/ui/popup.h"

#include "assay/base/strings.h"
#include "assay/text/display.h"
#include "assay/text/normalize.h"
#include "assay/ui/editor.h"
#include "assay/ui/listing.h"

#include <stdlib.h>
#include <string.h>

enum { LABEL, DETAIL, NOTE, COLUMN_COUNT };
enum { NARROWEST_COL = 36, WIDEST_LABEL_COL = 48, WIDEST_COL = 96, MOST_ROWS = 18, FILTER_ROWS = 2 };

/* How well an item answers to what is typed; the better ones are listed first. */
typedef enum { MATCH_EXACT, MATCH_START, MATCH_LABEL, MATCH_DETAIL, MATCH_NONE } Match;

typedef struct {
    Arena arena;
    Menu menu;
    const char *offer; /* or NULL */
    Editor filter;
    size_t *shown; /* indexes of the items that match */
    Listing listing;
    int widths[COLUMN_COUNT];
    Rect inside;
} MenuState;

static const char *folded(Arena *arena, const char *text) {
    return text ? text_fold(arena, text, strlen(text)) : "";
}

static Match match(Arena *arena, const MenuItem *item, const char *typed, const StringList *words) {
    const char *label = folded(arena, item->label), *detail = folded(arena, item->detail);
    if (string_starts(label, typed))
        return string_equal(label, typed) ? MATCH_EXACT : MATCH_START;
    Match result = MATCH_LABEL;
    for (size_t i = 0; i < words->count && result != MATCH_NONE; i++)
        if (!strstr(label, words->items[i]))
            result = strstr(detail, words->items[i]) ? MATCH_DETAIL : MATCH_NONE;
    return result;
}

static void apply_filter(MenuState *state, Arena *arena) {
    const char *typed = folded(arena, state->filter.text.data);
    const StringList words = strings_split(arena, typed, ' ');
    Match *matches = ARENA_NEW(arena, Match, state->menu.count);
    for (size_t i = 0; i < state->menu.count && *typed; i++)
        matches[i] = match(arena, &state->menu.items[i], typed, &words);
    state->listing.count = state->listing.selected = 0;
    for (Match wanted = MATCH_EXACT; wanted < MATCH_NONE; wanted++)
        for (size_t i = 0; i < state->menu.count; i++)
            if (matches[i] == wanted)
                state->shown[state->listing.count++] = i;
}

static void fill_row(void *context, Arena *arena, int64_t index, ListingCell *cells) {
    (void)arena;
    const MenuState *state = context;
    const MenuItem *item = &state->menu.items[state->shown[index]];
    cells[LABEL] = (ListingCell){item->label, STYLE_PLAIN};
    cells[DETAIL] = (ListingCell){item->detail, STYLE_DIM};
    cells[NOTE] = (ListingCell){item->note, STYLE_ACCENT};
}

static void draw(App *app, void *context, Canvas *canvas, Rect area) {
    (void)app;
    MenuState *state = context;
    const int *widths = state->widths;
    const int cols = CLAMP(widths[LABEL] + widths[DETAIL] + widths[NOTE] + 6, NARROWEST_COL, WIDEST_COL);
    const int rows = (int)CLAMP(state->menu.count, 1U, MOST_ROWS) + FILTER_ROWS;
    Rect rect = state->inside = canvas_popup(canvas, area, rows, cols, state->menu.title);
    const Rect top = rect_cut_top(&rect, FILTER_ROWS);
    Rect line = rect_inset(rect_row(top, 0), 0, 1);
    canvas_put(canvas, &line, "› ", STYLE_KEY);
    if (!state->filter.text.size)
        canvas_text(canvas, line, "type to filter", STYLE_DIM | STYLE_ITALIC);
    editor_draw(&state->filter, canvas, line);
    const ListingColumn columns[] = {
        [LABEL] = {.width_col = MIN(widths[LABEL], MAX(rect.cols - widths[NOTE] - 6, 1))},
        [DETAIL] = {.grows = true},
        [NOTE] = {.width_col = widths[NOTE], .align_right = true},
    };
    const ListingSource source = {columns, COLUMN_COUNT, fill_row, state,
                                  .empty = string_or(state->offer, "Nothing matches")};
    listing_draw(&state->listing, canvas, rect, &source);
}

static void choose(App *app, void *context) {
    const MenuState *state = context;
    if (!state->listing.count && !state->offer)
        return;
    const size_t index = state->listing.count ? state->shown[state->listing.selected] : state->menu.count;
    app_pop(app);
    state->menu.choose(app, state->menu.context, index,
                       state->listing.count ? state->menu.items[index].label : state->filter.text.data);
}

static void move(App *app, void *context) {
    listing_move(&((MenuState *)context)->listing, (Motion)app_argument(app));
}

static bool handle(App *app, void *context, const Event *event) {
    MenuState *state = context;
    const size_t size = state->filter.text.size;
    if (editor_event(&state->filter, event)) {
        if (size != state->filter.text.size)
            apply_filter(state, app_scratch(app));
        return true;
    }
    const bool on_row = listing_mouse(&state->listing, event);
    if (event->kind == EVENT_CLICK && on_row)
        choose(app, state);
    else if (event->kind == EVENT_CLICK && !rect_holds(state->inside, event->row, event->col))
        app_pop(app);
    return event_is_mouse(event);
}

static void release(App *app, void *context) {
    (void)app;
    MenuState *state = context;
    buffer_free(&state->filter.text);
    arena_free(&state->arena);
    free(state);
}

static const Action menu_actions[] = {
    {"down", "Down Tab Ctrl-N", "move", "Move down", .run = move, .argument = MOTION_DOWN, .cap = "↑↓"},
    {"up", "Up Shift-Tab Ctrl-P", NULL, "Move up", .run = move, .argument = MOTION_UP},
    {"page-down", "PgDn", NULL, "Move down a page", .run = move, .argument = MOTION_PAGE_DOWN},
    {"page-up", "PgUp", NULL, "Move up a page", .run = move, .argument = MOTION_PAGE_UP},
    {"choose", "Enter", "choose", "Choose the selected row", .run = choose},
    {0},
};

static const ViewType menu_view = {
    .actions = menu_actions, .draw = draw, .event = handle, .close = release, .is_popup = true};

void popup_menu(App *app, const Menu *menu) {
    popup_menu_or_text(app, menu, NULL);
}

void popup_menu_or_text(App *app, const Menu *menu, const char *offer) {
    MenuState *state = memory_new(1, sizeof *state);
    state->offer = offer;
    Arena *arena = &state->arena;
    MenuItem *items = ARENA_NEW(arena, MenuItem, menu->count);
    for (size_t i = 0; i < menu->count; i++) {
        const MenuItem *item = &menu->items[i];
        const char *const texts[] = {item->label, item->detail, item->note};
        for (size_t j = 0; j < COLUMN_COUNT; j++)
            state->widths[j] = MAX(state->widths[j], text_width_col(string_or(texts[j], "")));
        items[i] = (MenuItem){arena_string(arena, item->label), arena_string(arena, item->detail),
                              arena_string(arena, item->note)};
    }
    if (state->widths[DETAIL])
        state->widths[LABEL] = MIN(state->widths[LABEL], WIDEST_LABEL_COL);
    state->menu = *menu;
    state->menu.title = arena_string(arena, menu->title);
    state->menu.items = items;
    state->shown = ARENA_NEW(arena, size_t, menu->count);
    apply_filter(state, app_scratch(app));
    listing_select(&state->listing, (int64_t)menu->selected);
    app_push(app, &menu_view, state);
}
