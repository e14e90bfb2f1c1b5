/* Keeps the live scorer at work for the inspector, without ever waiting for it. */
#include "inspect.h"

#include "assay/base/strings.h"

enum { PREFETCHED_ITEMS = 2 };

void inspect_ask_live(App *app, Inspector *inspector) {
    Workbench *bench = inspector->bench;
    inspector->scoring = NULL;
    inspector->has_prefetched = false;
    bool is_stored = false;
    for (size_t i = 0; i < inspector->stored.count; i++)
        is_stored |= string_equal(inspector->stored.items[i].name, bench->scorer.name);
    if (is_stored || inspector->item.kind != ITEM_OUTPUT)
        return;
    Error error;
    if (!bench->live && !(bench->live = live_open(&bench->scorer, &error))) {
        app_error(app, &error);
        return;
    }
    inspector->scoring = live_ask(bench->live, &inspector->item);
    const char *warning =
        scorer_language_warning(app_scratch(app), live_scorer(bench->live), &inspector->item);
    if (warning && !bench->has_warned_of_language)
        app_warn(app, "%s", warning);
    bench->has_warned_of_language |= warning != NULL;
}

/* An item that cannot be read is reported when the user gets to it. */
static void prefetch(Arena *arena, const Inspector *inspector) {
    const Trail *trail = inspector->trail;
    for (size_t i = trail->index + 1; i <= trail->index + PREFETCHED_ITEMS && i < trail->rows.count; i++) {
        Item item;
        Error error;
        if (store_get_item(inspector->bench->store, arena, trail->rows.items[i], ITEM_WHOLE, &item, &error) &&
            item.kind == ITEM_OUTPUT)
            live_prefetch(inspector->bench->live, &item);
    }
}

void inspect_tend_live(App *app, Inspector *inspector) {
    Live *live = inspector->bench->live;
    if (!live)
        return;
    live_pump(live);
    if (inspector->scoring && !inspector->has_prefetched)
        prefetch(app_scratch(app), inspector);
    inspector->has_prefetched = true;
    live_watch(&inspector->watch, app, live);
}
