/* Gathers the screens' tables of actions. */
#include "assay/screens/key_tables.h"

#include "assay/screens/task/task_frame.h"
#include "assay/tasks/tasks.h"
#include "assay/ui/find/find.h"
#include "screens/browse/browse.h"
#include "screens/compare/pairs.h"
#include "screens/inspect/inspect.h"
#include "screens/probe/probe.h"
#include "screens/report/report.h"
#include "screens/tags/tag_prompt.h"

KeyTables screens_key_tables(Arena *arena) {
    static const ViewType *const views[] = {&browse_view,  &counts_view,      &learning_view,
                                            &inspect_view, &tag_prompt_view,  &pairs_view,
                                            &report_view,  &probe_items_view, &probe_item_view};
    KeyTables tables = {0};
    LIST_PUSH(arena, &tables, (KeyTable){"Everywhere", app_common_actions});
    LIST_PUSH(arena, &tables, (KeyTable){find_view.title, find_view.actions});
    for (size_t i = 0; i < COUNT_OF(views); i++)
        LIST_PUSH(arena, &tables, (KeyTable){views[i]->title, views[i]->actions});
    LIST_PUSH(arena, &tables, (KeyTable){"All tasks", task_frame_actions});
    LIST_PUSH(arena, &tables, (KeyTable){own_table_view.title, own_table_view.actions});
    for (const TaskType *const *type = task_types; *type; type++) {
        const TaskScreen *screen = task_screen_find((*type)->name);
        if (screen)
            LIST_PUSH(arena, &tables, (KeyTable){screen->title, screen->actions});
    }
    LIST_PUSH(arena, &tables, (KeyTable){adjudicate_screen.title, adjudicate_screen.actions});
    return tables;
}
