/* The list of items. */
#include "browse.h"

#include "assay/base/strings.h"
#include "assay/ui/listing.h"

#include <stdlib.h>

typedef struct {
    Arena arena;
    Store *store;
    Filter *filter;
    Trail trail;
    Listing listing;
} Browse;

static bool grow(void *list, Error *error) {
    Browse *browse = list;
    const bool ok = filter_step(browse->filter, &browse->arena, &browse->trail.rows, error);
    browse->trail.is_complete = !ok || filter_is_done(browse->filter);
    return ok;
}

static void refilter(App *app, void *list, void (*changed)(App *app, void *context), void *context) {
    (void)list, (void)changed, (void)context;
    app_warn(app, "Use --where");
}

static void fill_row(void *context, Arena *arena, int64_t index, ListingCell *cells) {
    const Browse *browse = context;
    Item item;
    Error error;
    if (store_get_item(browse->store, arena, browse->trail.rows.items[index], ITEM_BRIEF, &item, &error)) {
        cells[0].text = item.id;
        cells[1].text = item_headline(&item);
    }
}

static void draw(App *app, void *state, Canvas *canvas, Rect area) {
    static const ListingColumn columns[] = {{"id", .width_col = 12}, {"text", .width_col = 10, .grows = true}};
    Browse *browse = state;
    browse->listing.count = (int64_t)browse->trail.rows.count;
    browse->listing.selected = (int64_t)browse->trail.index;
    app_header(app, app_workbench(app)->name, string_counted(&canvas->arena, browse->listing.count, "output"), NULL);
    listing_draw(&browse->listing, canvas, canvas_frame(canvas, area, "Items", true),
                 &(ListingSource){columns, COUNT_OF(columns), fill_row, .context = browse});
}

static void move(App *app, void *state) {
    Browse *browse = state;
    listing_move(&browse->listing, (Motion)app_argument(app));
    browse->trail.index = (size_t)browse->listing.selected;
}

static void inspect(App *app, void *state) {
    Browse *browse = state;
    if (browse->trail.rows.count)
        inspect_open(app, &browse->trail);
}

static bool idle(App *app, void *state) {
    Browse *browse = state;
    Error error;
    if (!grow(browse, &error))
        app_error(app, &error);
    return !browse->trail.is_complete;
}

static void close_browse(App *app, void *state) {
    (void)app;
    arena_free(&((Browse *)state)->arena);
    free(state);
}

static const Action actions[] = {
    VERTICAL_ACTIONS(move, NULL),
    {"inspect", "Enter", "inspect", "Open the item beside its input", .run = inspect},
    {0},
};

static const ViewType view = {"Items", actions, draw, .idle = idle, .close = close_browse};

bool browse_open(App *app, const char *where, Error *error) {
    const Workbench *bench = app_workbench(app);
    Browse *browse = memory_new(1, sizeof *browse);
    browse->store = bench->store;
    browse->trail = (Trail){.label = where, .grow = grow, .refilter = refilter, .list = browse};
    app_push(app, &view, browse);
    browse->filter = selection_open(bench->store, &browse->arena, &(Selection){.where = where, .ref = bench->ref}, error);
    return browse->filter && grow(browse, error);
}
