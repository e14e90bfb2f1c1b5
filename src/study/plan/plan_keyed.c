/* Draws the items whose right answers are known: a practice round, and checks hidden among the work. */
#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "assay/store/rounds.h"
#include "assay/tasks/votes.h"
#include "plan_steps.h"

/* The questions on the item that the key has answered. */
static UnitList keyed_units(Arena *arena, const Plan *plan, const VerdictList *verdicts) {
    UnitList units = {0};
    for (size_t i = 0; i < verdicts->count; i++) {
        const Verdict *verdict = &verdicts->items[i];
        if (verdict_counts(verdict) && uid_is_set(verdict->of) == plan->type->judges_verdicts)
            LIST_PUSH(arena, &units,
                      (Unit){{arena_string(arena, verdict->part),
                              arena_string(arena, json_get_string(verdict->fields, "type"))},
                             verdict->of});
    }
    return units;
}

static bool list_spare(Store *store, Arena *arena, const Plan *plan, const IntList *rows, PlanEntries *spare,
                       Tickets *tickets, Error *error) {
    Map planned = {0};
    for (size_t i = 0; i < plan->entries.count; i++)
        map_put(arena, &planned, &plan->entries.items[i].row, sizeof(int64_t));
    Arena scratch = {0};
    RaterList raters;
    bool ok = store_list_raters(store, arena, &raters, error);
    for (size_t i = 0; ok && i < rows->count; i++) {
        Item item;
        VerdictList verdicts;
        arena_clear(&scratch);
        if (map_find(&planned, &rows->items[i], sizeof(int64_t)) ||
            !(ok = store_get_item(store, &scratch, rows->items[i], ITEM_BRIEF, &item, error) &&
                   store_get_verdicts(store, &scratch, item.row,
                                      (VerdictRequest){.task = plan->task, .rater = plan->key}, &verdicts,
                                      error) &&
                   rounds_add_earlier(store, &scratch, &raters, plan, item.row, plan->key, &verdicts, error)))
            continue;
        const UnitList units = keyed_units(arena, plan, &verdicts);
        if (units.count == 0)
            continue;
        LIST_PUSH(arena, tickets,
                  (Ticket){.key = (int64_t)spare->count, .lot = plan_lot(plan, item.uid, "keyed")});
        LIST_PUSH(arena, spare,
                  (PlanEntry){
                      .id = arena_string(arena, item.id), .uid = item.uid, .row = item.row, .units = units});
    }
    arena_free(&scratch);
    tickets_order(tickets);
    return ok;
}

bool plan_draw_keyed(Store *store, Arena *arena, const PlanRequest *request, Plan *plan, PlanEntries *drawn,
                     Error *error) {
    double practice = option_number(plan_options, request->options, "practice"),
           checks = option_number(plan_options, request->options, "checks");
    const char *where = request->selection.where;
    IntList rows;
    Map selected = {0};
    if (practice + checks == 0)
        return true;
    if (!selection_rows(store, arena, &request->selection, &rows, error))
        return false;
    if (rows.count == 0 && !string_empty(where))
        return error_set(error, "no item matches --where %s", where);
    for (size_t i = 0; i < rows.count; i++)
        map_put(arena, &selected, &rows.items[i], sizeof(int64_t));
    for (size_t i = 0; i < plan->entries.count; i++) {
        /* A team or a selection that is planned for by itself gets its own. */
        bool is_theirs = request->annotators.count == 0 || string_empty(where);
        for (size_t j = 0; j < request->annotators.count; j++)
            is_theirs |= entry_is_for(&plan->entries.items[i], request->annotators.items[j]);
        if (!is_theirs ||
            (!string_empty(where) && !map_find(&selected, &plan->entries.items[i].row, sizeof(int64_t))))
            continue;
        practice -= plan->entries.items[i].repeat == REPEAT_PRACTICE;
        checks -= plan->entries.items[i].is_check;
    }
    const size_t new_practice = (size_t)MAX(practice, 0.0), wanted = new_practice + (size_t)MAX(checks, 0.0);
    PlanEntries spare = {0};
    Tickets tickets = {0};
    if (wanted == 0)
        return true;
    if (string_equal(plan->key, RATER_LIKELIEST))
        return error_usage(error,
                           RATER_LIKELIEST " changes with people's answers, and is not shown to them; name "
                                           "gold or " RATER_ADJUDICATED " with --option key=RATER");
    if (plan->judged.count && !plan->type->judges_verdicts)
        return error_usage(error,
                           "a plan to verify has no practice or checks, since the answers are on the screen");
    if (!list_spare(store, arena, plan, &rows, &spare, &tickets, error))
        return false;
    if (spare.count < wanted)
        return error_set(error,
                         "practice and checks need %zu more items outside the plan on which %s has answered "
                         "%s, and there are %zu; "
                         "ask for fewer, name another rater with --option key=RATER or an earlier round with "
                         "--option after=TASK, or redraw with "
                         "--option fresh=true",
                         wanted, plan->key, plan->task, spare.count);
    for (size_t i = 0; i < wanted; i++) {
        PlanEntry entry = spare.items[tickets.items[i].key];
        entry.repeat = i < new_practice ? REPEAT_PRACTICE : 0;
        entry.is_check = i >= new_practice;
        LIST_PUSH(arena, drawn, entry);
    }
    return true;
}

void plan_place_keyed(Arena *arena, Plan *plan, const PlanEntries *drawn) {
    size_t practice = 0;
    while (practice < plan->entries.count && plan->entries.items[practice].repeat == REPEAT_PRACTICE)
        practice++;
    for (size_t i = 0; i < drawn->count; i++) {
        const PlanEntry *entry = &drawn->items[i];
        const size_t place = entry->is_check ? practice + plan_lot(plan, entry->uid, "place") %
                                                              (plan->entries.count - practice + 1)
                                             : practice++;
        LIST_PUSH(arena, &plan->entries, *entry);
        for (size_t j = plan->entries.count - 1; j > place; j--)
            plan->entries.items[j] = plan->entries.items[j - 1];
        plan->entries.items[place] = *entry;
    }
}
