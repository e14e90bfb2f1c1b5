/* Finds the stratum of each of a plan's entries, so that people get even shares of each and the lead sees
 * how many were drawn. */
#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "plan_steps.h"

enum { MOST_LISTED = 12 };

static const char *latest_stratifier(const Plan *plan) {
    return plan->stratifiers.count ? plan->stratifiers.items[plan->stratifiers.count - 1] : NULL;
}

bool plan_stratifies_parts(const Plan *plan, const char *field) {
    return plan->type->judges_verdicts && string_equal(field, "type");
}

static const char *join_part_strata(Arena *arena, const PlanEntry *entry) {
    StringList strata = {0};
    for (size_t i = 0; i < entry->units.count; i++)
        strings_add_unique(arena, &strata, string_or(entry->units.items[i].part.stratum, ""));
    LIST_SORT(&strata, string_compare);
    return strings_join(arena, &strata, " ");
}

const char **plan_find_strata(Store *store, Arena *arena, const Plan *plan, Error *error) {
    const char *field = latest_stratifier(plan);
    const char **strata = ARENA_NEW(arena, const char *, plan->entries.count + 1);
    Arena scratch = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < plan->entries.count; i++, arena_clear(&scratch)) {
        const PlanEntry *entry = &plan->entries.items[i];
        const char *stratum = NULL;
        Item item;
        if (plan_stratifies_parts(plan, field))
            stratum = join_part_strata(&scratch, entry);
        else if (field && entry->row &&
                 (ok = store_get_item(store, &scratch, entry->row, ITEM_BRIEF, &item, error)))
            stratum = item_field(&scratch, &item, field);
        strata[i] = stratum ? arena_string(arena, stratum) : "";
    }
    arena_free(&scratch);
    return ok ? strata : NULL;
}

bool plan_describe_strata(Store *store, Arena *arena, const Plan *plan, Buffer *text, Error *error) {
    const char *field = latest_stratifier(plan);
    if (!field || plan_stratifies_parts(plan, field))
        return true;
    Map counts = {0};
    StringList values = {0};
    Arena scratch = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < plan->entries.count; i++, arena_clear(&scratch)) {
        const PlanEntry *entry = &plan->entries.items[i];
        Item item;
        if (entry->repeat || entry->is_check || !entry->row ||
            !(ok = store_get_item(store, &scratch, entry->row, ITEM_BRIEF, &item, error)))
            continue;
        StringList own = item_field_values(&scratch, &item, field);
        if (own.count == 0)
            LIST_PUSH(&scratch, &own, "");
        for (size_t j = 0; j < own.count; j++)
            if ((*map_put_string(arena, &counts, own.items[j]))++ == 0)
                LIST_PUSH(arena, &values, arena_string(arena, own.items[j]));
    }
    arena_free(&scratch);
    LIST_SORT(&values, string_compare);
    for (size_t i = 0; i < MIN(values.count, (size_t)MOST_LISTED); i++)
        buffer_printf(text, "%s%s %s", i ? ", " : arena_printf(arena, "\nBy %s: ", field),
                      *values.items[i] ? values.items[i] : "(none)",
                      string_count(arena, *map_put_string(arena, &counts, values.items[i])));
    if (values.count > MOST_LISTED)
        buffer_printf(text, ", and %s",
                      string_counted(arena, (int64_t)values.count - MOST_LISTED, "more value"));
    return ok;
}
