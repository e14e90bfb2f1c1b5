/* Keeps the items that were planned for certain people, such as a language's speakers, with those people. */
#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "assay/store/former.h"
#include "plan_steps.h"

static bool has_place(const cJSON *team, size_t place) {
    JSON_EACH(member, team) {
        if (cJSON_IsNumber(member) && (size_t)MAX(member->valueint, 0) == place)
            return true;
    }
    return false;
}

static void add_place(cJSON *team, size_t place) {
    if (!has_place(team, place))
        cJSON_AddItemToArray(team, cJSON_CreateNumber((double)place));
}

void plan_add_team(Arena *arena, const PlanRequest *request, size_t known, Plan *plan) {
    const char *where = request->selection.where;
    cJSON *teams = cJSON_IsObject(plan->teams) ? json_copy(arena, plan->teams) : json_new_object(arena);
    plan->teams = teams;
    if (string_empty(where)) {
        for (cJSON *team = teams->child; team; team = team->next)
            for (size_t place = known; place < plan->annotators.count; place++)
                add_place(team, place);
    } else if (request->annotators.count) {
        cJSON *team = cJSON_GetObjectItemCaseSensitive(teams, where);
        team = team ? team : cJSON_AddArrayToObject(teams, where);
        for (size_t place = 0; place < plan->annotators.count; place++)
            if (strings_contain(&request->annotators, plan->annotators.items[place]))
                add_place(team, place);
    }
}

StringList plan_find_team(Arena *arena, const Plan *plan, const char *where) {
    StringList team = {0};
    for (size_t place = 0; where && place < plan->annotators.count; place++)
        if (has_place(json_get(plan->teams, where), place))
            LIST_PUSH(arena, &team, plan->annotators.items[place]);
    return team;
}

static StringList without(Arena *arena, const StringList *names, const StringList *others) {
    StringList rest = {0};
    for (size_t i = 0; i < names->count; i++)
        if (!strings_contain(others, names->items[i]))
            strings_add_unique(arena, &rest, names->items[i]);
    return rest;
}

static StringList hand_over(Arena *arena, const StringList *names, const StringList *leaving,
                            const StringList *coming) {
    StringList after = {0};
    for (size_t i = 0; i < names->count; i++) {
        size_t place = 0;
        while (place < leaving->count && !string_equal(leaving->items[place], names->items[i]))
            place++;
        if (place == leaving->count)
            strings_add_unique(arena, &after, names->items[i]);
        else if (place < coming->count)
            strings_add_unique(arena, &after, coming->items[place]);
    }
    return after;
}

/* The plan's people once the team has those names. Whoever leaves it stays if another team has them. */
static StringList list_with_team(Arena *arena, const Plan *plan, const char *where, const StringList *names) {
    const StringList old = plan_find_team(arena, plan, where);
    StringList leaving = without(arena, &old, names);
    JSON_EACH(team, plan->teams) {
        const StringList members = plan_find_team(arena, plan, team->string);
        if (!string_equal(team->string, where))
            leaving = without(arena, &leaving, &members);
    }
    StringList people = without(arena, &plan->annotators, &leaving);
    for (size_t i = 0; i < names->count; i++)
        strings_add_unique(arena, &people, names->items[i]);
    return people;
}

void plan_replace_people(Arena *arena, Plan *plan, const char *where, const StringList *names) {
    const StringList people =
        where ? list_with_team(arena, plan, where, names) : without(arena, names, &(StringList){0});
    const StringList leaving = without(arena, &plan->annotators, &people),
                     coming = without(arena, &people, &plan->annotators);
    cJSON *teams = json_new_object(arena);
    JSON_EACH(team, people.count && cJSON_IsObject(plan->teams) ? plan->teams : NULL) {
        StringList members = plan_find_team(arena, plan, team->string);
        members = string_equal(team->string, where) ? *names : hand_over(arena, &members, &leaving, &coming);
        for (size_t i = leaving.count; !where && i < coming.count; i++)
            strings_add_unique(arena, &members, coming.items[i]);
        cJSON *places = cJSON_AddArrayToObject(teams, team->string);
        for (size_t place = 0; place < people.count; place++)
            if (strings_contain(&members, people.items[place]))
                add_place(places, place);
    }
    for (size_t i = 0; i < plan->entries.count; i++)
        plan->entries.items[i].people = hand_over(arena, &plan->entries.items[i].people, &leaving, &coming);
    plan->teams = teams;
    plan->annotators = people;
}

static bool concerns(const FormerName *former, const StringList *raters) {
    for (size_t i = 0; i < former->corrections.count; i++)
        if (strings_contain(raters, former->corrections.items[i]))
            return true;
    return strings_contain(raters, former->name);
}

bool plan_warn_of_former(Store *store, const char *task, const StringList *raters, const Progress *progress,
                         Error *error) {
    Arena arena = {0};
    FormerNames names = {0};
    RaterList known = {0};
    const bool ok =
        former_list(store, &arena, task, &names, error) && store_list_raters(store, &arena, &known, error);
    const StringList with_work = raters_names(&arena, &known, task);
    for (size_t i = 0; ok && i < names.count; i++) {
        const FormerName *former = &names.items[i];
        const bool has_work = strings_contain(&with_work, former->name);
        if (raters ? has_work && concerns(former, raters) : former->has_just_left)
            progress_warn(progress, "%s, %s, is no longer in the plan for %s, and %s", former->name,
                          has_work ? "who has work in the study" : "who may have work in a pack", task,
                          former_describe(&arena, former));
    }
    arena_free(&arena);
    return ok;
}

const StringList *plan_find_pools(Store *store, Arena *arena, const Plan *plan, Error *error) {
    StringList *pools = ARENA_NEW(arena, StringList, plan->entries.count + 1);
    JSON_EACH(team, plan->teams) {
        IntList rows = {0};
        Map selected = {0};
        if (!selection_rows(store, arena, &(Selection){.where = team->string, .ref = plan->ref}, &rows,
                            error))
            return NULL;
        for (size_t i = 0; i < rows.count; i++)
            map_put(arena, &selected, &rows.items[i], sizeof(int64_t));
        for (size_t i = 0; i < plan->entries.count; i++) {
            if (!map_find(&selected, &plan->entries.items[i].row, sizeof(int64_t)))
                continue;
            for (size_t place = 0; place < plan->annotators.count; place++)
                if (has_place(team, place))
                    strings_add_unique(arena, &pools[i], plan->annotators.items[place]);
        }
    }
    for (size_t i = 0; i < plan->entries.count; i++)
        pools[i] = pools[i].count ? pools[i] : plan->annotators;
    return pools;
}
