/* Starts a plan again: what the request gives replaces the earlier setting, and the rest is kept. */
#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "plan_steps.h"

typedef struct {
    Store *store;
    Arena *arena;
    const PlanRequest *request;
    Plan *plan;
    PlanPasses *passes;
    bool *is_chosen; /* for each entry: whether the query last asked selects it */
} Restart;

typedef struct {
    int64_t sample, practice, checks;
} Sizes;

static bool is_given(const PlanRequest *request, const char *option) {
    return options_get(request->options, option, NULL) != NULL;
}

static bool changes_items(const PlanRequest *request, const Plan *plan) {
    return request->sample || request->selection.where || request->selection.ref || request->stratify ||
           request->parts_per_item || request->judged.count ||
           (request->seed && *request->seed != plan->seed) || is_given(request, "practice") ||
           is_given(request, "checks") || is_given(request, "key") || plan_queues(request);
}

/* Chooses the entries that match the query (NULL: all), and counts them. */
static bool choose(Restart *restart, const char *where, Sizes *sizes, Error *error) {
    const Plan *plan = restart->plan;
    IntList rows = {0};
    Map selected = {0};
    if (where && !selection_rows(restart->store, restart->arena,
                                 &(Selection){.where = where, .ref = plan->ref}, &rows, error))
        return false;
    for (size_t i = 0; i < rows.count; i++)
        map_put(restart->arena, &selected, &rows.items[i], sizeof(int64_t));
    *sizes = (Sizes){0};
    for (size_t i = 0; i < plan->entries.count; i++) {
        const PlanEntry *entry = &plan->entries.items[i];
        restart->is_chosen[i] = !where || map_find(&selected, &entry->row, sizeof entry->row);
        if (!restart->is_chosen[i])
            continue;
        sizes->practice += entry->repeat == REPEAT_PRACTICE;
        sizes->checks += entry->is_check;
        sizes->sample += !entry->repeat && !entry->is_check && !entry->is_queued;
    }
    return true;
}

static void add_pass(Restart *restart, const char *where, Sizes sizes) {
    Arena *arena = restart->arena;
    const Plan *plan = restart->plan;
    PlanRequest request = *restart->request;
    const bool queues = plan_queues(&request);
    const bool verifies = plan->type->can_be_verified && plan->judged.count;
    Options *options = ARENA_NEW(arena, Options, 1);
    /* The request's own come later, and so win. */
    if (!verifies) {
        LIST_PUSH(arena, options, (Option){"practice", arena_printf(arena, "%d", (int)sizes.practice)});
        LIST_PUSH(arena, options, (Option){"checks", arena_printf(arena, "%d", (int)sizes.checks)});
    }
    for (size_t i = 0; i < request.options->count; i++)
        LIST_PUSH(arena, options, request.options->items[i]);
    request.options = options;
    request.selection.where = where;
    if (!request.sample && !queues && !plan->takes_all)
        request.sample = sizes.sample;
    if (!request.stratify && !queues && plan->stratifiers.count)
        request.stratify = plan->stratifiers.items[plan->stratifiers.count - 1];
    request.stratify = string_empty(request.stratify) ? NULL : request.stratify;
    if (json_get(plan->teams, string_or(where, "")))
        request.annotators = plan_find_team(arena, plan, where);
    else if (!restart->request->selection.where)
        request.annotators = (StringList){0};
    const bool takes_items = request.sample || queues || plan->takes_all || restart->request->selection.where;
    LIST_PUSH(arena, restart->passes, (PlanPass){request, takes_items});
}

static void drop_chosen(Restart *restart, bool keeps_queued) {
    PlanEntries *entries = &restart->plan->entries;
    size_t kept = 0;
    for (size_t i = 0; i < entries->count; i++)
        if (!restart->is_chosen[i] || (keeps_queued && entries->items[i].is_queued))
            entries->items[kept++] = entries->items[i];
    entries->count = kept;
}

static const char *join_queries(Arena *arena, const StringList *wheres) {
    return wheres->count > 1 ? arena_printf(arena, "(%s)", strings_join(arena, wheres, ") OR ("))
           : wheres->count   ? wheres->items[0]
                             : NULL;
}

/* One pass for each query that the plan was drawn with, and one for what was drawn without any. */
static bool repeat_draws(Restart *restart, Error *error) {
    const PlanRequest *request = restart->request;
    const StringList *wheres = &restart->plan->wheres;
    const char *any = join_queries(restart->arena, wheres);
    const bool is_one_draw = request->sample || plan_queues(request);
    Sizes all, matched;
    if (!choose(restart, any, &matched, error) || !choose(restart, NULL, &all, error))
        return false;
    const bool has_rest = !any || matched.sample < all.sample;
    for (size_t i = 0; !is_one_draw && i < wheres->count; i++) {
        Sizes sizes;
        if (!choose(restart, wheres->items[i], &sizes, error))
            return false;
        add_pass(restart, wheres->items[i], sizes);
    }
    if (is_one_draw || has_rest)
        add_pass(restart, has_rest ? NULL : any, all);
    return true;
}

static bool draw_anew(Restart *restart, const char *team, Error *error) {
    const PlanRequest *request = restart->request;
    const char *where = request->selection.where;
    Plan *plan = restart->plan;
    Sizes sizes;
    if ((!where && !repeat_draws(restart, error)) || !choose(restart, team, &sizes, error))
        return false;
    if (where && !team && !json_get(plan->teams, where))
        plan->teams = NULL;
    if (where)
        add_pass(restart, string_empty(where) ? NULL : where, sizes);
    drop_chosen(restart, !where && !plan_queues(request));
    if (!team)
        plan->wheres = plan->stratifiers = (StringList){0};
    return true;
}

static void take_back_shares(Plan *plan, bool keeps_people) {
    size_t kept = 0;
    for (size_t i = 0; i < plan->entries.count; i++) {
        PlanEntry entry = plan->entries.items[i];
        entry.people = keeps_people ? entry.people : (StringList){0};
        if (entry.repeat == 0 || entry.repeat == REPEAT_PRACTICE)
            plan->entries.items[kept++] = entry;
    }
    plan->entries.count = kept;
}

static bool has_newcomer(const Plan *plan, const StringList *names) {
    for (size_t i = 0; i < names->count; i++)
        if (!strings_contain(&plan->annotators, names->items[i]))
            return true;
    return false;
}

bool plan_restart(Store *store, Arena *arena, const PlanRequest *request, Plan *plan, PlanPasses *passes,
                  Error *error) {
    Restart restart = {store, arena, request, plan, passes, ARENA_NEW(arena, bool, plan->entries.count + 1)};
    const char *where = string_or(request->selection.where, "");
    const char *team = cJSON_GetArraySize(plan->teams) > 1 && json_get(plan->teams, where) ? where : NULL;
    const size_t earlier_people = plan->annotators.count;
    const bool names_newcomer = has_newcomer(plan, &request->annotators);
    if (request->annotators.count || request->is_for_anyone)
        plan_replace_people(arena, plan, team, &request->annotators);
    if (request->judged.count && !plan->type->judges_verdicts && plan->type->can_be_verified)
        plan->judged = string_empty(request->judged.items[0]) ? (StringList){0} : request->judged;
    else if (request->judged.count)
        plan->judged = (StringList){0};
    /* Where a name is only corrected, colleagues who have begun keep their items. */
    const bool keeps_shares = (team || (names_newcomer && plan->annotators.count == earlier_people)) &&
                              (!request->overlap || request->overlap == plan->overlap);
    if (!keeps_shares || is_given(request, "repeats"))
        take_back_shares(plan, keeps_shares);
    if (plan->exists && changes_items(request, plan))
        return draw_anew(&restart, team, error);
    LIST_PUSH(arena, passes, (PlanPass){*request, .takes_items = !plan->exists});
    return true;
}
