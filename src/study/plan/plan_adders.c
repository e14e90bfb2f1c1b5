/* Keeps an item that an annotator added from being dealt to that annotator. */
#include "assay/base/strings.h"
#include "assay/core/additions.h"
#include "plan_steps.h"

static bool has_added(const VerdictList *verdicts, const char *person) {
    for (size_t i = 0; i < verdicts->count; i++)
        if (verdict_is_addition(&verdicts->items[i]) && string_equal(verdicts->items[i].rater, person))
            return true;
    return false;
}

const StringList *plan_spare_adders(Store *store, Arena *arena, const Plan *plan, const StringList *pools,
                                    Error *error) {
    StringList *spared = ARENA_NEW(arena, StringList, plan->entries.count + 1);
    for (size_t i = 0; i < plan->entries.count; i++) {
        const PlanEntry *entry = &plan->entries.items[i];
        VerdictList verdicts = {0};
        const bool is_added = entry->row && string_starts(entry->id, ADDITION_ID_PREFIX);
        if (is_added && !store_get_verdicts(store, arena, entry->row, (VerdictRequest){0}, &verdicts, error))
            return NULL;
        for (size_t j = 0; is_added && j < pools[i].count; j++)
            if (!has_added(&verdicts, pools[i].items[j]))
                LIST_PUSH(arena, &spared[i], pools[i].items[j]);
        if (spared[i].count == 0)
            spared[i] = pools[i];
    }
    return spared;
}
