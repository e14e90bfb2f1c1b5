/* Says once that the terminal cannot shape a script, and which key writes a page that a browser can. */
#include "app_state.h"
#include "terminal.h"

#include "assay/base/files.h"
#include "assay/base/strings.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static const struct {
    const char *action, *offer;
} offers[] = {
    {"browser-pack", "moves your task to a browser"},
    {"web-page", "writes a page for a browser"},
};

static bool shows_unshaped_text(const Canvas *canvas) {
    for (int i = 0; i < canvas->rows * canvas->cols; i++)
        if (canvas->cells[i].needs_shaping)
            return true;
    return false;
}

/* An empty file remembers it. Where none can be made, it is said in each session. */
static bool is_first_time(Arena *arena, const char *action) {
    const char *folder = path_user_folder(arena, USER_DATA);
    Error error;
    if (!folder || !folder_create(folder, &error))
        return true;
    const char *path = arena_printf(arena, "%s/offered-%s", folder, action);
    if (file_exists(path))
        return false;
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor >= 0)
        close(descriptor);
    return true;
}

static const Action *find_action(const ActionList *actions, const char *name) {
    for (size_t i = 0; i < actions->count; i++)
        if (string_equal(actions->items[i]->name, name))
            return actions->items[i];
    return NULL;
}

const char *advice_on_scripts(App *app, bool *is_settled) {
    const Terminal *terminal = app->terminal;
    /* mlterm shapes these scripts itself. */
    if (terminal->graphics || terminal->answers_due || getenv("MLTERM") || app->message.text.size ||
        !shows_unshaped_text(&app->canvas))
        return NULL;
    Arena *arena = &app->scratch;
    const ActionList actions = actions_available(arena, app);
    for (size_t k = 0; k < COUNT_OF(offers); k++) {
        const Action *action = find_action(&actions, offers[k].action);
        const IntList keys = action ? action_own_keys(arena, &actions, action) : (IntList){0};
        if (!keys.count)
            continue;
        *is_settled = is_first_time(arena, offers[k].action);
        return *is_settled ? arena_printf(arena, "This terminal misdraws this script: %s %s",
                                          key_label(arena, (Key)keys.items[0]), offers[k].offer)
                           : NULL;
    }
    return NULL;
}
