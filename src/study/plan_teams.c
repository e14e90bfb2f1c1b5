/* Keeps the items that were planned for certain people, such as a language's speakers, with those people. */
#include "assay/base/map.h"
#include "assay/base/strings.h"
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
