/* Selects the items and hands them to the report engine. */
#include "assay/study/present/report.h"

#include "assay/base/strings.h"
#include "assay/study/plan/plan.h"
#include "assay/tasks/tasks.h"

/* Those of the tasks that have verdicts or a plan, by name. */
static bool load_plans(Store *store, Arena *arena, PlanScope scope, PlanList *plans, Error *error) {
    RaterList raters;
    StringList tasks = {0};
    if (!store_list_raters(store, arena, &raters, error) ||
        !store_list_planned_tasks(store, arena, &tasks, error))
        return false;
    for (size_t i = 0; i < raters.count; i++)
        strings_add_unique(arena, &tasks, raters.items[i].task);
    LIST_SORT(&tasks, string_compare);
    for (size_t i = 0; i < tasks.count; i++) {
        Plan plan;
        if (!plan_load(store, arena, tasks.items[i], scope, &plan, error))
            return false;
        LIST_PUSH(arena, plans, plan);
    }
    return true;
}

bool report_on_rows(Store *store, Arena *arena, const ReportRequest *request, const char *ref,
                    const IntList *rows, Table *table, Error *error) {
    Arena scratch = {0};
    ReportRequest whole = *request;
    Plan named;
    /* The plan of a later round says which came before. If the task is unknown, the engine says so. */
    if (!report_needs_plans(request->name) && request->task && !task_type_find(request->task) &&
        plan_load(store, &scratch, request->task, PLAN_SETTINGS, &named, &(Error){0}))
        LIST_PUSH(&scratch, &whole.plans, named);
    const PlanScope scope = {.omits_entries = !report_needs_entries(request->name)};
    const bool ok =
        (!report_needs_plans(request->name) || load_plans(store, &scratch, scope, &whole.plans, error)) &&
        report_run(store, arena, &whole, ref, rows, table, error);
    arena_free(&scratch);
    return ok;
}

bool report_build(Store *store, Arena *arena, const Selection *selection, const ReportRequest *request,
                  Table *table, Error *error) {
    Arena scratch = {0};
    IntList rows = {0};
    store_begin_snapshot(store);
    ReportRequest selected = *request;
    selected.filter = selection_find(store, &scratch, selection, &rows, error);
    const bool ok =
        selected.filter && report_on_rows(store, arena, &selected, selection->ref, &rows, table, error);
    store_end_snapshot(store);
    arena_free(&scratch);
    return ok;
}
