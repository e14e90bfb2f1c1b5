/* Sets up what the screens share, and runs the first of them. */
#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "browse.h"

#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

static const char *login_name(Arena *arena) {
    const char *name = getenv("USER");
    const struct passwd *account = string_empty(name) ? getpwuid(getuid()) : NULL;
    name = account ? account->pw_name : name;
    return string_empty(name) ? "me" : arena_string(arena, name);
}

bool workbench_run(Store *store, const WorkbenchRequest *request, Error *error) {
    Workbench bench = {.store = store, .ref = string_or(request->ref, RATER_GOLD)};
    bench.name = path_stem(&bench.arena, store_path(store));
    bench.person = string_or(request->person, login_name(&bench.arena));
    App *app = app_new(&bench);
    const bool ok = (request->task ? task_screen_open(app, request->task, request->where, request->ref, error)
                                   : browse_open(app, request->where, error)) &&
                    app_run(app, error);
    app_free(app);
    live_close(bench.live);
    arena_free(&bench.arena);
    return ok;
}
