/* Finds the items on which a person must stay blind for the sake of another task. */
#include "withheld.h"

#include "assay/base/strings.h"

bool plans_share_answers(const Plan *a, const Plan *b) {
    return string_equal(a->task, b->task) || string_equal(a->after, b->task) ||
           string_equal(b->after, a->task) || (a->after && string_equal(a->after, b->after)) ||
           (a->type->topic && string_equal(a->type->topic, b->type->topic));
}

bool plan_shows_answers(const Plan *plan, const char *person) {
    for (size_t i = 0; i < plan->entries.count; i++)
        if (entry_is_for(&plan->entries.items[i], person) && entry_shows_answers(&plan->entries.items[i]))
            return true;
    return !plan->exists && plan->type->judges_verdicts;
}

static bool is_done_by_someone(const RaterList *raters, const PlanEntry *entry, const VerdictList *verdicts) {
    for (size_t i = 0; i < raters->count; i++)
        if (rater_is_personal(&raters->items[i]) && !entry_waits_for(entry, raters->items[i].name, verdicts))
            return true;
    return false;
}

/* Verifying writes to the task too, but is not what its plan asks. */
static bool find_begun(Store *store, const Plan *plan, const char *person, bool *has_begun, Error *error) {
    Arena scratch = {0};
    const VerdictRequest theirs = {.task = plan->task, .rater = person};
    bool ok = true;
    for (size_t i = 0; ok && !*has_begun && i < plan->entries.count; i++, arena_clear(&scratch)) {
        const PlanEntry *entry = &plan->entries.items[i];
        VerdictList verdicts = {0};
        ok = !entry->row || store_get_verdicts(store, &scratch, entry->row, theirs, &verdicts, error);
        for (size_t j = 0; ok && j < verdicts.count; j++)
            *has_begun |= entry_asks(entry, &verdicts.items[j]);
    }
    arena_free(&scratch);
    return ok;
}

static bool add_open_rows(Store *store, Arena *arena, const Plan *plan, const char *person, WorkMode mode,
                          Withheld *withheld, Error *error) {
    Arena scratch = {0};
    int64_t last_row = 0;
    Uid last = {0};
    RaterList raters;
    bool ok = store_last_action(store, plan->task, person, &last_row, &last, error) &&
              store_list_raters(store, arena, &raters, error);
    /* A plan without names is for anyone who has begun it, and for anyone at all where it is still undone. */
    bool is_theirs = plan->annotators.count || (last_row && mode == MODE_PLANNED);
    ok = ok && (!last_row || find_begun(store, plan, person, &is_theirs, error));
    for (size_t i = 0; ok && i < plan->entries.count; i++, arena_clear(&scratch)) {
        const PlanEntry *entry = &plan->entries.items[i];
        VerdictList verdicts;
        if (!entry->row || (mode != MODE_ADJUDICATING && entry_shows_answers(entry)) ||
            (!is_theirs && entry->repeat))
            continue;
        ok = store_get_verdicts(store, &scratch, entry->row, (VerdictRequest){.task = plan->task}, &verdicts,
                                error);
        if (ok && (is_theirs ? entry_waits_for(entry, person, &verdicts)
                             : !is_done_by_someone(&raters, entry, &verdicts)))
            *map_put(arena, &withheld->rows, &entry->row, sizeof entry->row) = (int64_t)withheld->tasks.count;
    }
    arena_free(&scratch);
    LIST_PUSH(arena, &withheld->tasks, arena_string(arena, plan->task));
    return ok;
}

bool withheld_find(Store *store, Arena *arena, const Plan *plan, const char *person, WorkMode mode,
                   Withheld *withheld, Error *error) {
    Arena scratch = {0};
    StringList tasks = {0};
    IntList rows = {0};
    for (size_t i = 0; i < plan->entries.count; i++)
        LIST_PUSH(&scratch, &rows, plan->entries.items[i].row);
    bool ok = store_list_planned_tasks(store, &scratch, &tasks, error);
    for (size_t i = 0; ok && i < tasks.count; i++) {
        const bool is_own = string_equal(tasks.items[i], plan->task);
        /* find_begun looks at the other items too. */
        const PlanScope scope = {.person = person, .rows = plan->exists && !is_own ? &rows : NULL};
        Plan other;
        if ((is_own && mode == MODE_PLANNED) ||
            !(ok = plan_load(store, &scratch, tasks.items[i], scope, &other, error)))
            continue;
        if (plans_share_answers(plan, &other) &&
            (other.annotators.count == 0 || strings_contain(&other.annotators, person)))
            ok = add_open_rows(store, arena, &other, person, is_own ? mode : MODE_PLANNED, withheld, error);
    }
    arena_free(&scratch);
    return ok;
}

const char *withheld_for(const Withheld *withheld, int64_t row) {
    const int64_t *place = map_find(&withheld->rows, &row, sizeof row);
    return place ? withheld->tasks.items[*place] : NULL;
}
