/* Finds the task, and in a pack the person, where a request leaves them out. */
#include "assay/base/strings.h"
#include "assay/tasks/tasks.h"
#include "work_state.h"

static bool is_weighed(const WorkRequest *request, const Rater *rater) {
    if (request->raters.count)
        return strings_contain(&request->raters, rater->name);
    return rater_is_personal(rater);
}

static bool choose_answered(Store *store, Arena *arena, WorkRequest *request, Error *error) {
    RaterList raters;
    StringList tasks = {0};
    for (size_t i = 0; i < request->raters.count; i++)
        if (!store_check_rater(store, request->raters.items[i], error))
            return false;
    if (!store_list_raters(store, arena, &raters, error))
        return false;
    for (size_t i = 0; i < raters.count; i++)
        if (is_weighed(request, &raters.items[i]))
            strings_add_unique(arena, &tasks, raters.items[i].task);
    if (tasks.count == 0)
        return error_set(error, "no one has answered a task yet, so there is nothing to adjudicate; "
                                "`assay merge` brings in packs, and --rater names other raters");
    if (tasks.count > 1)
        return error_usage(error, "people have answered several tasks; name one with --task: %s",
                           strings_join(arena, &tasks, ", "));
    request->task = tasks.items[0];
    return true;
}

/* With no work left, the last of the plans is there to look back over. */
static bool choose_packed(Store *store, Arena *arena, WorkRequest *request, Error *error) {
    RecordList packs = {0}, plans = {0};
    if (!store_list_records(store, arena, RECORD_PACK, &packs, error))
        return false;
    if (packs.count == 0)
        return true;
    request->person = string_or(request->person, packs.items[0].name);
    if (request->task)
        return true;
    bool ok = store_list_records(store, arena, RECORD_PLAN, &plans, error), has_plan = false;
    IntList open = {0};
    for (size_t i = 0; ok && open.count == 0 && i < plans.count; i++) {
        request->task = plans.items[i].name;
        ok = plan_todo_rows(store, arena, request->task, request->person, &open, &has_plan, error);
    }
    return ok;
}

bool work_choose_assigned(Store *store, Arena *arena, WorkRequest *request, Error *error) {
    RecordList plans = {0};
    bool ok = store_list_records(store, arena, RECORD_PLAN, &plans, error), has_plan = false;
    for (size_t i = 0; ok && !request->task && i < plans.count; i++) {
        const StringList named = json_strings(arena, json_get(plans.items[i].body, "annotators"));
        IntList open = {0};
        ok = !strings_contain(&named, request->person) ||
             plan_todo_rows(store, arena, plans.items[i].name, request->person, &open, &has_plan, error);
        request->task = open.count ? plans.items[i].name : NULL;
    }
    return ok;
}

bool work_choose(Store *store, Arena *arena, WorkRequest *request, Error *error) {
    if (request->adjudicates)
        return request->task || choose_answered(store, arena, request, error);
    if (request->verify && !request->task)
        request->task = task_rank.name;
    return choose_packed(store, arena, request, error);
}

bool work_find_pack(Work *work, Error *error) {
    Arena *arena = &work->arena;
    RecordList packs = {0}, plans = {0};
    if (!store_list_records(work->store, arena, RECORD_PACK, &packs, error))
        return false;
    if (packs.count == 0)
        return true;
    WorkPack *pack = &work->pack;
    *pack = (WorkPack){.path = store_path(work->store), .person = packs.items[0].name};
    bool ok = store_list_records(work->store, arena, RECORD_PLAN, &plans, error), has_plan = false;
    for (size_t i = 0; ok && !pack->next_task && i < plans.count; i++) {
        IntList open = {0};
        ok = string_equal(plans.items[i].name, work->request.task) ||
             plan_todo_rows(work->store, arena, plans.items[i].name, pack->person, &open, &has_plan, error);
        pack->next_task = open.count ? plans.items[i].name : NULL;
    }
    return ok;
}
