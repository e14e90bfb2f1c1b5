/* Finds a rater's answers in an earlier round of a task. */
#include "assay/store/rounds.h"

#include "assay/base/strings.h"

const char *rounds_find_earlier(const RaterList *raters, const Plan *plan, const char *rater) {
    const char *type = plan->type->name, *found = NULL;
    const char *wanted = string_or(plan->after, type);
    size_t count = 0;
    if (!plan->after && (!plan->type->topic || string_equal(plan->task, type)))
        return NULL;
    for (size_t i = 0; i < raters->count; i++) {
        const Rater *known = &raters->items[i];
        if (!string_equal(known->name, rater) || !string_equal(known->type, type) ||
            string_equal(known->task, plan->task))
            continue;
        if (string_equal(known->task, wanted))
            return known->task;
        found = known->task;
        count++;
    }
    return count == 1 && plan->type->topic ? found : NULL;
}

StringList rounds_name_raters(Arena *arena, const RaterList *raters, const Plan *plan) {
    StringList names = raters_names(arena, raters, plan->task);
    for (size_t i = 0; i < raters->count; i++)
        if (rounds_find_earlier(raters, plan, raters->items[i].name))
            strings_add_unique(arena, &names, raters->items[i].name);
    return names;
}

bool rounds_add_earlier(Store *store, Arena *arena, const RaterList *raters, const Plan *plan, int64_t row,
                        const char *rater, VerdictList *verdicts, Error *error) {
    const char *task = rounds_find_earlier(raters, plan, rater);
    const bool has_parts = plan->type->judges_verdicts;
    VerdictList earlier;
    if (!task || verdicts_find(verdicts, plan->task, rater))
        return true;
    if (!store_get_verdicts(store, arena, row, (VerdictRequest){.task = task, .rater = rater}, &earlier,
                            error))
        return false;
    const Verdict *final = verdicts_find_final(&earlier, task, rater);
    for (size_t i = 0; i < earlier.count; i++) {
        Verdict verdict = earlier.items[i];
        if (has_parts ? !verdict_counts(&verdict) : &earlier.items[i] != final)
            continue;
        verdict.task = plan->task;
        if (!has_parts) {
            verdict.of = (Uid){0};
            verdict.of_rater = NULL;
        }
        LIST_PUSH(arena, verdicts, verdict);
    }
    return true;
}
