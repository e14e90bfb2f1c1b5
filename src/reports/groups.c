/* Finds the groups of --by that each item counts in, and the clusters within each.
 *
 * A group's row must be what --where gives for its value. So an item counts under every value that it has,
 * and a group is clustered on its own. */
#include "assay/base/strings.h"
#include "assay/store/tags.h"
#include "ledger.h"

#include <string.h>

/* A combination of values, one for each field so far. */
typedef struct {
    const char *key, *name;
    bool has_value;
} Combination;
typedef LIST(Combination) Combinations;

static Combinations combine(const ReportRun *run, const Combinations *before, const Item *member,
                            const char *field) {
    Arena *arena = run->scratch;
    StringList values = store_field_values(run->store, arena, member, field);
    if (values.count == 0)
        LIST_PUSH(arena, &values, "");
    Combinations after = {0};
    for (size_t i = 0; i < before->count; i++)
        for (size_t j = 0; j < values.count; j++) {
            const Combination *start = &before->items[i];
            const char *value = values.items[j], *name = *value ? value : GROUP_NONE;
            LIST_PUSH(arena, &after,
                      (Combination){
                          arena_printf(arena, "%s\x1f%s", start->key, field_value_key(arena, field, value)),
                          start->name ? arena_printf(arena, "%s, %s", start->name, name) : name,
                          start->has_value || *value});
        }
    return after;
}

IntList report_groups_of(const ReportRun *run, const Item *item) {
    Ledger *ledger = run->ledger;
    const StringList fields = strings_split(run->scratch, run->request->by, ',');
    const MembershipList memberships = item_memberships(run->scratch, item);
    IntList groups = {0};
    for (size_t i = 0; fields.count && i < memberships.count; i++) {
        const Item member = item_as_member(item, &memberships.items[i]);
        Combinations found = {.items = &(Combination){.key = ""}, .count = 1};
        for (size_t j = 0; j < fields.count; j++)
            found = combine(run, &found, &member, fields.items[j]);
        for (size_t j = 0; j < found.count; j++) {
            const Combination *next = &found.items[j];
            const size_t number =
                map_number(run->arena, &ledger->group_numbers, next->key, strlen(next->key));
            if (number == ledger->groups.count)
                LIST_PUSH(
                    run->arena, &ledger->groups,
                    (ReportGroup){.value = next->has_value ? arena_string(run->arena, next->name) : NULL});
            LIST_PUSH(run->scratch, &groups, (int64_t)number);
        }
    }
    LIST_SORT(&groups, integer_compare);
    size_t kept = 0;
    for (size_t i = 0; i < groups.count; i++)
        if (kept == 0 || groups.items[i] != groups.items[kept - 1])
            groups.items[kept++] = groups.items[i];
    groups.count = kept;
    return groups;
}

void groups_enter_item(ReportRun *run, const IntList *groups, bool is_judged) {
    Ledger *ledger = run->ledger;
    LIST_PUSH(run->arena, &ledger->scopes,
              (TallyScope){ledger->place, ledger->links.count, groups->count, .counts_in_all = true});
    for (size_t i = 0; i < groups->count; i++) {
        ReportGroup *group = &ledger->groups.items[groups->items[i]];
        LIST_PUSH(run->arena, &ledger->links, (GroupLink){(size_t)groups->items[i], group->keys.count});
        LIST_PUSH(run->arena, &group->keys, ledger->keys[ledger->place]);
        group->has_row |= is_judged;
    }
    ledger->item_scope = ledger->scopes.count - 1;
    ledger->shared_count += is_judged && groups->count > 1;
}

void report_tally_only_in(ReportRun *run, int64_t group) {
    Ledger *ledger = run->ledger;
    const TallyScope whole = ledger->scopes.items[ledger->item_scope];
    TallyScope narrow = {.place = whole.place, .counts_in_all = group == REPORT_ALL_ITEMS};
    for (size_t i = whole.first_link; i < whole.first_link + whole.link_count; i++)
        if ((int64_t)ledger->links.items[i].group == group)
            narrow = (TallyScope){.place = whole.place, .first_link = i, .link_count = 1};
    ledger_end_item(run);
    LIST_PUSH(run->arena, &ledger->scopes, narrow);
}

void groups_assign_clusters(ReportRun *run) {
    const Ledger *ledger = run->ledger;
    for (size_t i = 0; i < ledger->groups.count; i++) {
        ReportGroup *group = &ledger->groups.items[i];
        group->clusters = ARENA_NEW(run->arena, size_t, group->keys.count);
        if (group->has_row && group->keys.count > 1)
            clusters_assign(group->keys.items, group->keys.count, group->clusters);
    }
}

const char *groups_name(const ReportRun *run, Arena *arena, size_t number) {
    const char *value = run->ledger->groups.items[number].value;
    const bool is_taken = string_equal(value, GROUP_ALL) || string_equal(value, GROUP_NONE);
    return is_taken ? arena_printf(arena, "%s=%s", run->request->by, value)
                    : arena_string(arena, string_or(value, GROUP_NONE));
}
