/* Keeps the live scorer at work for the inspector, without ever waiting for it. */
#include "inspect.h"

#include "assay/base/strings.h"

enum { PREFETCHED_ITEMS = 2 };
/* The app wakes only for descriptors that can be read, so a long request is written on a timer. */
static const double WRITE_AGAIN_SECONDS = 0.002;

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
    if (!bench->live && !(bench->live = live_open(&bench->scorer, &error)))
        app_error(app, &error);
    else
        inspector->scoring = live_ask(bench->live, &inspector->item);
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

void inspect_unwatch_live(App *app, Inspector *inspector) {
    while (inspector->watched_count)
        app_unwatch(app, inspector->watched[--inspector->watched_count]);
}

static void on_ready(App *app, void *context) {
    inspect_tend_live(app, context);
}

void inspect_tend_live(App *app, Inspector *inspector) {
    Live *live = inspector->bench->live;
    if (!live)
        return;
    inspect_unwatch_live(app, inspector);
    live_pump(live);
    if (inspector->scoring && !inspector->has_prefetched)
        prefetch(app_scratch(app), inspector);
    inspector->has_prefetched = true;
    struct pollfd descriptors[LIVE_DESCRIPTORS];
    const size_t count = live_descriptors(live, descriptors);
    for (size_t i = 0; i < count; i++) {
        if (descriptors[i].events & POLLOUT)
            app_wake(app, WRITE_AGAIN_SECONDS);
        if (descriptors[i].events & POLLIN) {
            app_watch(app, descriptors[i].fd, on_ready, inspector);
            inspector->watched[inspector->watched_count++] = descriptors[i].fd;
        }
    }
    const int timeout_ms = live_timeout_ms(live);
    if (timeout_ms >= 0)
        app_wake(app, timeout_ms / 1000.0);
}
