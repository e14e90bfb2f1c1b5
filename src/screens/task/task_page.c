/* Moves the task in hand to a browser, by writing the person's pack as a web page. */
#include "task_frame_parts.h"

#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "assay/screens/workbench.h"
#include "assay/study/page_packs/page_pack.h"
#include "assay/study/work/work_selection.h"
#include "assay/ui/popup.h"

bool task_page_is_possible(const void *state) {
    const TaskFrame *frame = state;
    const WorkRequest *request = work_request(frame->work);
    return !frame->outer && !request->adjudicates && !request->verify && page_serves(work_type(frame->work));
}

/* An earlier page is never replaced, since a browser keeps its answers by the page. */
static const char *name_page(Arena *arena, const Store *store, const char *task) {
    const char *stem = arena_printf(arena, "%s-%s", path_stem(arena, store_path(store)),
                                    string_replace(arena, task, "/", "-")),
               *name = arena_printf(arena, "%s.html", stem);
    for (int number = 2; file_exists(name); number++)
        name = arena_printf(arena, "%s-%d.html", stem, number);
    return name;
}

void task_page_write(App *app, void *state) {
    const TaskFrame *frame = state;
    Arena *arena = app_scratch(app);
    Store *store = app_workbench(app)->store;
    const WorkRequest *work = work_request(frame->work);
    const PackRequest request = {.person = work->person,
                                 .path = name_page(arena, store, work->task),
                                 .task = work->task,
                                 .selection = work_selection(frame->work)};
    PackSummary summary;
    Error error;
    if (!page_pack_make(store, arena, &request, NULL, &summary, &error)) {
        app_error(app, &error);
        return;
    }
    popup_page(app, "In a browser",
               arena_printf(arena,
                            "Wrote %s, with your answers so far, to ./%s\n\n"
                            "1. Open that file in any web browser. It needs no network.\n"
                            "2. Work there, and press \"Send back\", which saves a small file.\n"
                            "3. Bring those answers back here, as often as you like:\n\n"
                            "   assay merge %s THAT-FILE.json",
                            string_counted(arena, summary.items, "item"), request.path, store_path(store)));
}
