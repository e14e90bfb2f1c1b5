/* The screen of one probe item: its prompt and options, and what each model made of them. */
#include "assay/base/strings.h"
#include "probe.h"
#include "screens/inspect/inspect.h"

#include <stdlib.h>

static void draw(App *app, void *state, Canvas *canvas, Rect area) {
    ProbeView *view = state;
    const Workbench *bench = app_workbench(app);
    const ListedItems *trail = view->trail;
    Arena *arena = &canvas->arena;
    app_header(app, bench->name,
               arena_printf(arena, "%s of %s%s%s%s", string_count(arena, (int64_t)trail->index + 1),
                            string_count(arena, (int64_t)trail->rows.count),
                            trail->is_complete ? "" : " so far", trail->label ? " · " : "",
                            string_or(trail->label, "")),
               bench->is_read_only ? "read-only" : bench->person);
    probe_card_draw(&view->card, canvas, area, true);
}

static bool idle(App *app, void *state) {
    ListedItems *trail = ((ProbeView *)state)->trail;
    Error error;
    if (trail->is_complete)
        return false;
    const bool ok = trail->grow(trail->list, &error);
    if (!ok)
        app_error(app, &error);
    return ok;
}

static void move_item(App *app, void *state) {
    ProbeView *view = state;
    ListedItems *trail = view->trail;
    const size_t before = trail->index, index = before + (size_t)app_argument(app);
    if (index == trail->rows.count)
        (void)idle(app, view);
    if (index < trail->rows.count) {
        trail->index = index;
        trail->index = probe_view_load(app, view) ? index : before;
    } else if (index > 0 && !trail->is_complete) {
        app_notice(app, "Still looking for more items");
    } else {
        app_notice(app, "This is the %s item", app_argument(app) > 0 ? "last" : "first");
    }
}

static void scroll(App *app, void *state) {
    probe_card_move(&((ProbeView *)state)->card, (Motion)app_argument(app));
}

static void on_new_filter(App *app, void *context) {
    probe_view_load(app, context);
}

static bool can_filter(const void *state) {
    return ((const ProbeView *)state)->trail->refilter != NULL;
}

static void ask_filter(App *app, void *state) {
    const ListedItems *trail = ((ProbeView *)state)->trail;
    trail->refilter(app, trail->list, on_new_filter, state);
}

static void show_details(App *app, void *state) {
    const ProbeCard *card = &((ProbeView *)state)->card;
    item_details_open(app, &card->item, &card->verdicts);
}

static void list_texts(void *state, FindScope *scope) {
    probe_card_list_texts(&((ProbeView *)state)->card, scope);
}

static void find(App *app, void *state) {
    find_in_texts(app, list_texts, state);
}

static bool handle(App *app, void *state, const Event *event) {
    (void)app;
    return probe_card_mouse(&((ProbeView *)state)->card, event);
}

static void release(App *app, void *state) {
    (void)app;
    arena_free(&((ProbeView *)state)->card.arena);
    free(state);
}

static const Action item_actions[] = {
    {"next", "n > Right", "next", "Go to the next item", .run = move_item, .argument = 1},
    {"previous", "p < Left", NULL, "Go to the previous item", .run = move_item, .argument = -1},
    PROBE_MARK_ACTIONS,
    {"details", "i Enter", "details", "Show the item's metadata and all its verdicts", .run = show_details},
    {"filter", "/", "filter", "Filter the items", .run = ask_filter, .available = can_filter},
    VERTICAL_ACTIONS(scroll, "scroll"),
    FIND_ACTION(find),
    {0},
};

const ViewType probe_item_view = {"Probe item", item_actions, draw, handle, idle, .close = release};

void probe_item_open(App *app, ListedItems *trail) {
    ProbeView *view = memory_new(1, sizeof *view);
    view->trail = trail;
    if (probe_view_load(app, view))
        app_push(app, &probe_item_view, view);
    else
        release(app, view);
}
