/* The table from task types to their screens. */
#include "assay/base/strings.h"
#include "assay/screens/task/task_frame.h"
#include "assay/screens/workbench.h"

static const TaskScreen *const task_screens[] = {&mark_screen,    &align_screen,  &rank_screen, &label_screen,
                                                 &culture_screen, &claims_screen, NULL};

const TaskScreen *task_screen_find(const char *type) {
    const TaskScreen *const *screen = task_screens;
    while (*screen && !string_equal((*screen)->type, type))
        screen++;
    return *screen;
}

bool task_screen_exists(const char *type) {
    return task_screen_find(type) != NULL;
}

static bool refuse(Arena *arena, const char *type, Error *error) {
    StringList types = {0};
    for (const TaskScreen *const *screen = task_screens; *screen; screen++)
        LIST_PUSH(arena, &types, (*screen)->type);
    return error_set(error, "tasks of type %s have no screen; these have one: %s", type,
                     strings_join(arena, &types, ", "));
}

bool task_screen_open(App *app, WorkRequest request, Error *error) {
    const Workbench *bench = app_workbench(app);
    request.person = bench->person;
    Work *work = work_open(bench->store, &request, error);
    if (!work)
        return false;
    const char *type = work_type(work)->name;
    const TaskScreen *screen = request.adjudicates ? &adjudicate_screen : task_screen_find(type);
    if (!screen) {
        work_close(work);
        return refuse(app_scratch(app), type, error);
    }
    return task_frame_push(app, screen, work, error);
}
