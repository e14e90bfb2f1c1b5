/* The notice that stands before the screens of a study with probe items, once for each opening. */
#include "assay/base/strings.h"
#include "assay/study/work/validity.h"
#include "probe.h"

enum { WIDEST_COL = 60 };

static void draw(App *app, void *state, Canvas *canvas, Rect area) {
    (void)state;
    static const char *const text = OFFENCE_NOTICE "\n\nEnter shows them, and q quits.";
    app_header(app, app_workbench(app)->name, NULL, NULL);
    const int cols = MIN(WIDEST_COL, area.cols - 6);
    const int rows = canvas_paragraph(canvas, (Rect){.cols = cols}, text, "en", STYLE_PLAIN);
    const Rect inside = canvas_popup(canvas, area, rows + 2, cols + 4, "Offensive material");
    canvas_paragraph(canvas, rect_inset(inside, inside.rows >= rows + 2, 2), text, "en", STYLE_PLAIN);
}

static void switch_off(App *app, void *state) {
    const char *path = NULL;
    Error error;
    if (!offence_notice_switch_off(app_scratch(app), &path, &error)) {
        app_error(app, &error);
        return;
    }
    app_notice(app, "Saved notice = off under [probes] in %s", path);
    app_leave(app, state);
}

static void decline(App *app, void *state) {
    (void)state;
    app_quit(app);
}

static const Action notice_actions[] = {
    {"go-on", "Enter", "continue", "Show the items", .run = app_leave},
    {"never-again", "N F2", "continue, and never ask again", "Show the items, and switch this notice off",
     .run = switch_off},
    {"decline", "q Esc F10", "quit", "Quit without seeing them", .run = decline},
    {0},
};

static const ViewType notice_view = {"Notice", notice_actions, .draw = draw};

void probe_notice_if_due(App *app) {
    Workbench *bench = app_workbench(app);
    StringList kinds = {0};
    Error error;
    if (bench->has_given_notice ||
        (store_list_values(bench->store, app_scratch(app), "kind", ITEM_KIND_COUNT, &kinds, &error) &&
         !strings_contain(&kinds, item_kind_name(ITEM_PROBE))))
        return;
    bench->has_given_notice = true;
    bool is_wanted = true;
    if (!offence_notice_is_wanted(&is_wanted, &error))
        app_warn(app, "Ignored: %s", error.message);
    if (is_wanted)
        app_push(app, &notice_view, NULL);
}
