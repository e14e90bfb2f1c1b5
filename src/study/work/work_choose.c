/* Finds the task, and in a pack the person, where a request leaves them out. */
#include "assay/base/strings.h"
#include "assay/study/amend/amend.h"
#include "assay/tasks/tasks.h"
#include "study/plan/judged.h"
#include "work_state.h"

#include <string.h>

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

static bool has_to_wait(Store *store, Arena *arena, const char *task, const char *person, const IntList *open,
                        bool *waits, Error *error) {
    Plan plan;
    Withheld withheld = {0};
    const bool ok = plan_load(store, arena, task, (PlanScope){.person = person}, &plan, error) &&
                    (!plan_shows_answers(&plan, person) ||
                     withheld_find(store, arena, &plan, person, MODE_PLANNED, &withheld, error));
    for (size_t i = 0; i < open->count; i++)
        *waits |= withheld_for(&withheld, open->items[i]) != NULL;
    return ok;
}

/* The first task with work left, of those that need not wait for another if there are any; or NULL. */
static bool find_next(Store *store, Arena *arena, const StringList *tasks, const char *person,
                      const char **next, Error *error) {
    *next = NULL;
    for (size_t i = 0; i < tasks->count; i++) {
        IntList open = {0};
        bool waits = false;
        if (!store_list_todo(store, arena, tasks->items[i], person, &open, error) ||
            (open.count && tasks->count > 1 &&
             !has_to_wait(store, arena, tasks->items[i], person, &open, &waits, error)))
            return false;
        if (open.count && (!waits || !*next))
            *next = tasks->items[i];
        if (open.count && !waits)
            break;
    }
    return true;
}

/* With no work left, the last of the tasks is there to look back over. */
static bool choose_among(Store *store, Arena *arena, const StringList *tasks, WorkRequest *request,
                         Error *error) {
    if (tasks->count > 1 && !find_next(store, arena, tasks, request->person, &request->task, error))
        return false;
    request->task = request->task || tasks->count == 0 ? request->task : tasks->items[tasks->count - 1];
    return true;
}

static bool choose_packed(Store *store, Arena *arena, WorkRequest *request, Error *error) {
    RecordList packs = {0};
    StringList tasks = {0};
    if (!store_list_records(store, arena, RECORD_PACK, &packs, error))
        return false;
    if (packs.count == 0)
        return true;
    if (request->is_unblinded)
        return error_usage(error, "a pack is always blind; leave out --unblind");
    request->person = string_or(request->person, packs.items[0].name);
    return request->task || (store_list_planned_tasks(store, arena, &tasks, error) &&
                             choose_among(store, arena, &tasks, request, error));
}

/* Those whom the plan names, or with `counts_begun` and no names, those with work on its task. */
static StringList list_planned(Arena *arena, const Plan *plan, const RaterList *raters, bool counts_begun) {
    StringList named = plan->annotators;
    const bool is_for_anyone = named.count == 0;
    for (size_t i = 0; counts_begun && is_for_anyone && i < raters->count; i++) {
        const Rater *rater = &raters->items[i];
        if (rater->origin == ORIGIN_PERSON && rater_is_personal(rater) &&
            string_equal(rater->task, plan->task))
            LIST_PUSH(arena, &named, rater->name);
    }
    return named;
}

/* The tasks whose plan in force has the person. If there are none, `people` gets everyone whom a plan has,
 * and after them everyone whom one ever had. */
static bool list_tasks_of(Store *store, Arena *arena, const char *person, bool counts_begun,
                          StringList *tasks, StringList *people, Error *error) {
    StringList planned = {0};
    RaterList raters;
    if (!store_list_planned_tasks(store, arena, &planned, error) ||
        !store_list_raters(store, arena, &raters, error))
        return false;
    for (size_t i = 0; i < planned.count; i++) {
        Plan plan;
        if (!store_get_plan(store, arena, planned.items[i], PLAN_SETTINGS, &plan, error))
            return false;
        const StringList named = list_planned(arena, &plan, &raters, counts_begun);
        if (strings_contain(&named, person))
            LIST_PUSH(arena, tasks, planned.items[i]);
        for (size_t j = 0; j < named.count; j++)
            strings_add_unique(arena, people, named.items[j]);
    }
    PlanList versions = {0};
    for (size_t i = 0; tasks->count == 0 && i < planned.count; i++)
        if (!store_list_plan_settings(store, arena, planned.items[i], &versions, error))
            return false;
    for (size_t i = 0; i < versions.count; i++) {
        const StringList named = list_planned(arena, &versions.items[i], &raters, counts_begun);
        for (size_t j = 0; j < named.count; j++)
            strings_add_unique(arena, people, named.items[j]);
    }
    return true;
}

static const char *find_near_name(Arena *arena, const StringList *people, const char *name, bool is_typed) {
    enum { SHORTEST_PART_SIZE = 3 };
    const char *folded = person_fold(arena, name);
    StringList forms = {0};
    for (size_t i = 0; i < people->count; i++)
        LIST_PUSH(arena, &forms, person_fold(arena, people->items[i]));
    const char *nearest = is_typed ? strings_nearest(&forms, folded) : NULL;
    for (size_t i = 0; i < forms.count; i++) {
        const char *form = forms.items[i];
        const bool is_inside =
            is_typed && !nearest && strlen(form) >= SHORTEST_PART_SIZE && strstr(folded, form);
        if (is_inside || string_equal(form, string_or(nearest, folded)))
            return people->items[i];
    }
    return NULL;
}

bool work_choose_assigned(Store *store, Arena *arena, WorkRequest *request, bool is_typed, Error *error) {
    StringList tasks = {0}, people = {0};
    if (!list_tasks_of(store, arena, request->person, is_typed, &tasks, &people, error))
        return false;
    if (tasks.count)
        return choose_among(store, arena, &tasks, request, error);
    const char *renamed = NULL;
    bool was_removed = false;
    if (!amend_find_annotator(store, arena, request->person, &renamed, &was_removed, error))
        return false;
    if (renamed && strings_contain(&people, renamed))
        return error_set(
            error,
            "%s has been renamed; use --as %s, or --unblind to open the list, which shows every answer",
            request->person, renamed);
    if (was_removed || strings_contain(&people, request->person))
        return error_set(
            error,
            "%s was an annotator, and no plan names them now; --task opens a task that is for anyone, "
            "and --unblind opens the list, which shows every answer and is recorded",
            request->person);
    const char *near = find_near_name(arena, &people, request->person, is_typed);
    return !near || error_set(error,
                              "no plan names \"%s\"; did you mean --as %s? If not, --unblind opens the list, "
                              "which shows every answer",
                              request->person, near);
}

bool work_record_unblinding(Store *store, const char *person, Error *error) {
    Arena arena = {0};
    StringList tasks = {0};
    cJSON *body = json_new_object(&arena), *left = cJSON_AddObjectToObject(body, "left");
    bool ok = store_list_planned_tasks(store, &arena, &tasks, error);
    for (size_t i = 0; ok && i < tasks.count; i++) {
        IntList open = {0};
        ok = store_list_todo(store, &arena, tasks.items[i], person, &open, error);
        if (open.count)
            json_set(left, tasks.items[i], cJSON_CreateNumber((double)open.count));
    }
    work_stamp_time(body);
    ok = ok && store_revise_record(store, RECORD_UNBLINDING, person, body, error);
    arena_free(&arena);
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
    RecordList packs = {0};
    StringList tasks = {0}, others = {0};
    if (!store_list_records(work->store, arena, RECORD_PACK, &packs, error))
        return false;
    if (packs.count == 0)
        return true;
    WorkPack *pack = &work->pack;
    *pack = (WorkPack){.path = store_path(work->store), .person = packs.items[0].name};
    if (!store_list_planned_tasks(work->store, arena, &tasks, error))
        return false;
    for (size_t i = 0; i < tasks.count; i++)
        if (!string_equal(tasks.items[i], work->request.task))
            LIST_PUSH(arena, &others, tasks.items[i]);
    return find_next(work->store, arena, &others, pack->person, &pack->next_task, error);
}
