/* Writes the listed items as a web page. */
#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "assay/study/exchange/export.h"
#include "browse.h"

const char *browse_name_page(Arena *arena, const Store *store, const char *suffix) {
    const char *stem = arena_printf(arena, "%s%s", path_stem(arena, store_path(store)), suffix),
               *name = arena_printf(arena, "%s.html", stem);
    for (int number = 2; file_exists(name); number++)
        name = arena_printf(arena, "%s-%d.html", stem, number);
    return name;
}

void browse_write_page(App *app, void *state) {
    Browse *browse = state;
    Arena *arena = app_scratch(app);
    Error error;
    bool ok = true;
    while (ok && !rows_are_settled(browse))
        ok = rows_work(browse, &error);
    const ExportRequest request = {.path = browse_name_page(arena, browse->bench->store, ""),
                                   .format = "html",
                                   .rows = &browse->listed.rows,
                                   .filter = browse->search.filter};
    if (ok && export_study(browse->bench->store, &request, NULL, &error))
        app_notice(app, "Wrote %s to ./%s; open it in a browser",
                   string_counted(arena, (int64_t)request.rows->count, "item"), request.path);
    else
        app_error(app, &error);
}
