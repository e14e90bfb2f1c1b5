/* Hands a leaver's unfinished items on. The entries that they finished keep their name, so those still count
 * towards the overlap; and a late pack merges under the version of the plan that it was made from. */
#include "assay/base/strings.h"
#include "judged.h"
#include "plan_steps.h"

typedef struct {
    Store *store;
    Arena *arena;
    const PlanRequest *request;
    Plan *plan;
    const char *leaver;
    StringList newcomers;
    const StringList *pools; /* [entry], while the leaver is still in them */
    int64_t *loads, *taken;  /* [annotator]: items in all, and from the leaver */
    int64_t done, dropped, stranded;
} Handover;

static StringList without_leaver(const Handover *handover, const StringList *names) {
    StringList rest = {0};
    for (size_t i = 0; i < names->count; i++)
        if (!string_equal(names->items[i], handover->leaver))
            LIST_PUSH(handover->arena, &rest, names->items[i]);
    return rest;
}

static bool check_request(const Handover *handover, Error *error) {
    const PlanRequest *request = handover->request;
    const Plan *plan = handover->plan;
    if (request->options->count > 1 || request->sample || request->stratify || request->parts_per_item ||
        request->judged.count || request->seed || request->selection.where || request->selection.ref)
        return error_usage(error, "leaver takes only --annotators and --overlap; plan the rest separately");
    if (!plan->exists || plan->annotators.count == 0)
        return error_set(error, "%s has no plan with names, so nobody has a share to hand on", plan->task);
    if (!strings_contain(&plan->annotators, handover->leaver))
        return strings_unknown(error, ERROR_FAILURE, "annotator", handover->leaver, &plan->annotators);
    return !strings_contain(&request->annotators, handover->leaver) ||
           error_usage(error, "%s is leaving; --annotators names who takes over", handover->leaver);
}

/* Newcomers join the leaver's teams; someone who is in the plan already keeps their own. */
static bool admit_newcomers(Handover *handover, Error *error) {
    Plan *plan = handover->plan;
    Arena *arena = handover->arena;
    const StringList *named = &handover->request->annotators;
    RaterList raters;
    if (!store_list_raters(handover->store, arena, &raters, error))
        return false;
    for (size_t i = 0; i < named->count; i++) {
        if (strings_contain(&plan->annotators, named->items[i]))
            continue;
        if (!person_check(&raters, named->items[i], error))
            return false;
        for (size_t j = 0; j < plan->annotators.count; j++)
            if (string_equal(person_fold(arena, plan->annotators.items[j]),
                             person_fold(arena, named->items[i])))
                return strings_unknown(error, ERROR_FAILURE, "annotator", named->items[i], &plan->annotators);
        LIST_PUSH(arena, &handover->newcomers, named->items[i]);
        LIST_PUSH(arena, &plan->annotators, named->items[i]);
    }
    const cJSON *teams = plan->teams;
    JSON_EACH(team, handover->newcomers.count && cJSON_IsObject(teams) ? teams : NULL) {
        const StringList members = plan_find_team(arena, plan, team->string);
        if (strings_contain(&members, handover->leaver))
            plan_add_team(arena,
                          &(PlanRequest){.selection.where = team->string, .annotators = handover->newcomers},
                          plan->annotators.count, plan);
    }
    return true;
}

/* Someone who was named, or else anyone in the item's team; of those, whoever has the least. */
static size_t choose_heir(const Handover *handover, size_t place, const VerdictList *verdicts) {
    const StringList *people = &handover->plan->annotators;
    const PlanEntry *entry = &handover->plan->entries.items[place];
    size_t best = people->count;
    int best_rank = -1;
    for (size_t i = 0; i < people->count; i++) {
        const char *person = people->items[i];
        if (strings_contain(&entry->people, person) || !strings_contain(&handover->pools[place], person))
            continue;
        /* Whoever has answered it unasked completes the overlap at no cost. */
        const int rank = !entry_waits_for(entry, person, verdicts)
                             ? 2
                             : strings_contain(&handover->request->annotators, person);
        if (rank > best_rank || (rank == best_rank && handover->loads[i] < handover->loads[best])) {
            best = i;
            best_rank = rank;
        }
    }
    return best;
}

static void hand_on_entry(Handover *handover, size_t place, const VerdictList *verdicts) {
    PlanEntry *entry = &handover->plan->entries.items[place];
    const bool is_done = !entry_waits_for(entry, handover->leaver, verdicts),
               is_work = !entry->repeat && !entry->is_check;
    const size_t heir = is_work && !is_done ? choose_heir(handover, place, verdicts) : 0;
    handover->done += is_work && is_done;
    if (!is_done)
        entry->people = without_leaver(handover, &entry->people);
    for (size_t i = 0; entry_is_keyed(entry) && i < handover->newcomers.count; i++)
        strings_add_unique(handover->arena, &entry->people, handover->newcomers.items[i]);
    if (!is_work || is_done)
        return;
    if (heir < handover->plan->annotators.count) {
        LIST_PUSH(handover->arena, &entry->people, handover->plan->annotators.items[heir]);
        handover->loads[heir]++;
        handover->taken[heir]++;
    } else if (handover->request->overlap && (int64_t)entry->people.count >= handover->request->overlap) {
        handover->dropped++;
    } else {
        handover->stranded++;
    }
}

static bool hand_on(Handover *handover, Error *error) {
    Plan *plan = handover->plan;
    Arena scratch = {0};
    handover->loads = ARENA_NEW(handover->arena, int64_t, plan->annotators.count);
    handover->taken = ARENA_NEW(handover->arena, int64_t, plan->annotators.count);
    for (size_t i = 0; i < plan->entries.count; i++)
        for (size_t j = 0; !plan->entries.items[i].repeat && j < plan->annotators.count; j++)
            handover->loads[j] += entry_is_for(&plan->entries.items[i], plan->annotators.items[j]);
    bool ok = true;
    size_t kept = 0;
    for (size_t i = 0; ok && i < plan->entries.count; i++, arena_clear(&scratch)) {
        const PlanEntry *entry = &plan->entries.items[i];
        VerdictList verdicts = {0};
        const bool is_theirs = strings_contain(&entry->people, handover->leaver);
        ok = !is_theirs || store_get_verdicts(handover->store, &scratch, entry->row,
                                              (VerdictRequest){.task = plan->task}, &verdicts, error);
        if (ok && is_theirs)
            hand_on_entry(handover, i, &verdicts);
        /* An entry without names would be anyone's. */
        if (!is_theirs || entry->people.count)
            plan->entries.items[kept++] = *entry;
    }
    plan->entries.count = kept;
    arena_free(&scratch);
    return ok;
}

static bool check_outcome(const Handover *handover, Error *error) {
    const Plan *plan = handover->plan;
    if (handover->stranded)
        return error_set(
            error,
            "nobody in the team is free to take %s of %s's; name a newcomer with --annotators, or "
            "accept fewer answers on those with --overlap N",
            string_counted(handover->arena, handover->stranded, "item"), handover->leaver);
    JSON_EACH(team, cJSON_IsObject(plan->teams) ? plan->teams : NULL) {
        const StringList members = plan_find_team(handover->arena, plan, team->string);
        if (members.count == 1 && strings_contain(&members, handover->leaver))
            return error_set(error, "%s is the whole team for %s; name a newcomer with --annotators",
                             handover->leaver, team->string);
    }
    int64_t all = 0, to_named = 0;
    for (size_t i = 0; i < plan->annotators.count; i++) {
        all += handover->taken[i];
        to_named += strings_contain(&handover->request->annotators, plan->annotators.items[i])
                        ? handover->taken[i]
                        : 0;
    }
    if (all && !to_named && handover->request->annotators.count)
        return error_set(
            error,
            "%s can take none of %s's items, being in another team or having them already; leave "
            "out --annotators to share them among the team",
            strings_join(handover->arena, &handover->request->annotators, ", "), handover->leaver);
    return plan->annotators.count > 1 ||
           error_set(error, "%s is the whole team; name a newcomer with --annotators", handover->leaver);
}

static void report(const Handover *handover, const StringList *people, const Progress *progress) {
    Arena *arena = handover->arena;
    StringList shares = {0};
    for (size_t i = 0; i < people->count; i++)
        if (handover->taken[i])
            LIST_PUSH(
                arena, &shares,
                arena_printf(arena, "%s to %s", string_count(arena, handover->taken[i]), people->items[i]));
    progress_tell(progress, arena_printf(arena, "%s has left, with %s done; handed on: %s%s",
                                         handover->leaver, string_counted(arena, handover->done, "item"),
                                         shares.count ? strings_join(arena, &shares, ", ") : "nothing",
                                         shares.count ? "; whoever works in a pack needs a new one" : ""));
    if (handover->dropped)
        progress_warn(progress, "on %s there will be one answer fewer",
                      string_counted(arena, handover->dropped, "item"));
}

bool plan_hand_over(Store *store, Arena *arena, const PlanRequest *request, const Progress *progress,
                    Plan *plan, Error *error) {
    Handover handover = {.store = store,
                         .arena = arena,
                         .request = request,
                         .plan = plan,
                         .leaver = options_get(request->options, "leaver", NULL)};
    if (!check_request(&handover, error) || !admit_newcomers(&handover, error) ||
        !(handover.pools = plan_find_pools(store, arena, plan, error)) || !hand_on(&handover, error) ||
        !check_outcome(&handover, error))
        return false;
    /* Replacing people would also take the name off finished entries. */
    const StringList people = plan->annotators, staying = without_leaver(&handover, &people);
    const PlanEntries entries = plan->entries;
    plan->entries = (PlanEntries){0};
    plan_replace_people(arena, plan, NULL, &staying);
    plan->entries = entries;
    plan_add_repeats(arena, plan);
    if (!plan_save(store, plan, error))
        return false;
    report(&handover, &people, progress);
    return true;
}
