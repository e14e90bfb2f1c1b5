/* The chance in a plan: which things are drawn, who gets them, and where repeats are hidden. */
#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "plan_steps.h"

#include <string.h>

/* Nearer than this, a repeat would be answered from memory. */
enum { REPEAT_GAP = 5 };

uint64_t plan_lot(const Plan *plan, Uid item, const char *purpose) {
    return hash_string(purpose, hash_bytes(&item, sizeof item, plan->seed));
}

static int compare_tickets(const void *a, const void *b) {
    const Ticket *first = a, *second = b;
    if (first->is_taken != second->is_taken)
        return first->is_taken ? -1 : 1;
    if (first->turn != second->turn)
        return first->turn < second->turn ? -1 : 1;
    if (first->is_reserve != second->is_reserve)
        return first->is_reserve ? 1 : -1;
    return (first->lot > second->lot) - (first->lot < second->lot);
}

void tickets_order(Tickets *tickets) {
    Arena arena = {0};
    Map turns = {0};
    LIST_SORT(tickets, compare_tickets);
    for (size_t i = 0; i < tickets->count; i++)
        tickets->items[i].turn =
            (size_t)(*map_put_string(&arena, &turns, string_or(tickets->items[i].stratum, "")))++;
    LIST_SORT(tickets, compare_tickets);
    arena_free(&arena);
}

void tickets_mix_turns(Tickets *tickets) {
    for (size_t i = 0; i < tickets->count; i++)
        tickets->items[i].lot = hash_string("mix", tickets->items[i].lot);
    LIST_SORT(tickets, compare_tickets);
}

/* The person with the least work; among those, the one who has shared the least with the entry's people,
 * so that every pair can be compared. */
static size_t choose_person(const Plan *plan, const PlanEntry *entry, const StringList *pool,
                            const int64_t *loads, const int64_t *shared) {
    const size_t count = plan->annotators.count;
    size_t best = count;
    int64_t least_shared = 0;
    for (size_t i = 0; i < count; i++) {
        if (strings_contain(&entry->people, plan->annotators.items[i]) ||
            !strings_contain(pool, plan->annotators.items[i]))
            continue;
        int64_t with_entry = 0;
        for (size_t j = 0; j < count; j++)
            with_entry +=
                strings_contain(&entry->people, plan->annotators.items[j]) ? shared[i * count + j] : 0;
        if (best == count || loads[i] < loads[best] ||
            (loads[i] == loads[best] && with_entry < least_shared)) {
            best = i;
            least_shared = with_entry;
        }
    }
    return best;
}

static void count_person(const Plan *plan, const PlanEntry *entry, size_t person, int64_t *loads,
                         int64_t *shared) {
    const size_t count = plan->annotators.count;
    loads[person]++;
    for (size_t j = 0; j < count; j++)
        if (strings_contain(&entry->people, plan->annotators.items[j])) {
            shared[person * count + j]++;
            shared[j * count + person]++;
        }
}

/* The entries' places, a stratum at a time. Dealt in the plan's order, three strata among three people would
 * give each person one stratum, and no report could tell the person from the stratum. */
static IntList order_by_stratum(Arena *arena, const Plan *plan, const char **strata) {
    Map numbers = {0};
    Tickets tickets = {0};
    for (size_t i = 0; i < plan->entries.count; i++) {
        const size_t number = map_number(arena, &numbers, strata[i], strlen(strata[i]));
        LIST_PUSH(arena, &tickets, (Ticket){.key = (int64_t)i, .turn = number, .lot = i});
    }
    LIST_SORT(&tickets, compare_tickets);
    IntList places = {0};
    for (size_t i = 0; i < tickets.count; i++)
        LIST_PUSH(arena, &places, tickets.items[i].key);
    return places;
}

/* The checks and practice that a leaver did stay theirs. */
static StringList with_leavers(Arena *arena, const Plan *plan, const StringList *pool,
                               const StringList *had) {
    StringList people = {.items = pool->items, .count = pool->count};
    for (size_t i = 0; pool->count && i < had->count; i++)
        if (!strings_contain(&plan->annotators, had->items[i]))
            LIST_PUSH(arena, &people, had->items[i]);
    return people;
}

void plan_assign_people(Arena *arena, Plan *plan, const StringList *pools, const char **strata) {
    const size_t count = plan->annotators.count, wanted = (size_t)MAX(plan->overlap, 1);
    int64_t *loads = ARENA_NEW(arena, int64_t, count), *shared = ARENA_NEW(arena, int64_t, count * count);
    for (size_t i = 0; i < plan->entries.count; i++)
        for (size_t j = 0; !plan->entries.items[i].repeat && !plan->entries.items[i].is_check && j < count;
             j++)
            if (strings_contain(&plan->entries.items[i].people, plan->annotators.items[j]))
                count_person(plan, &plan->entries.items[i], j, loads, shared);
    const IntList places = order_by_stratum(arena, plan, strata);
    for (size_t next = 0; next < places.count; next++) {
        const size_t i = (size_t)places.items[next];
        PlanEntry *entry = &plan->entries.items[i];
        if (entry_is_keyed(entry))
            entry->people = with_leavers(arena, plan, &pools[i], &entry->people);
        while (!entry->repeat && entry->people.count < wanted) {
            const size_t person = choose_person(plan, entry, &pools[i], loads, shared);
            if (person == count)
                break;
            count_person(plan, entry, person, loads, shared);
            LIST_PUSH(arena, &entry->people, plan->annotators.items[person]);
        }
    }
}

typedef struct {
    PlanEntry entry;
    double place;
} Placed;
typedef LIST(Placed) PlacedList;

static int compare_places(const void *a, const void *b) {
    const double first = ((const Placed *)a)->place, second = ((const Placed *)b)->place;
    return (first > second) - (first < second);
}

static void add_repeats_for(Arena *arena, const Plan *plan, const char *person, PlacedList *placed) {
    Map repeated = {0};
    IntList theirs = {0};
    Tickets tickets = {0};
    for (size_t i = 0; i < plan->entries.count; i++) {
        const PlanEntry *entry = &plan->entries.items[i];
        if (entry->is_check || entry->repeat == REPEAT_PRACTICE)
            continue;
        if (entry_is_for(entry, person) && entry->repeat)
            map_put(arena, &repeated, &entry->uid, sizeof entry->uid);
        else if (entry_is_for(entry, person))
            LIST_PUSH(arena, &theirs, (int64_t)i);
    }
    for (size_t i = 0; i < theirs.count; i++) {
        const Uid uid = plan->entries.items[theirs.items[i]].uid;
        /* The last items have no room for the gap, so they are taken last, and the earliest of them first. */
        const bool is_late = i + REPEAT_GAP >= theirs.count;
        LIST_PUSH(arena, &tickets,
                  (Ticket){.key = (int64_t)i,
                           .lot = is_late ? i : plan_lot(plan, uid, string_or(person, "repeat")),
                           .is_taken = map_find(&repeated, &uid, sizeof uid),
                           .is_reserve = is_late});
    }
    tickets_order(&tickets);
    const size_t wanted = (size_t)ceil(plan->repeat_share * (double)theirs.count - 1e-9);
    for (size_t i = repeated.count; i < MIN(wanted, theirs.count); i++) {
        const size_t original = (size_t)tickets.items[i].key,
                     earliest = MIN(original + REPEAT_GAP, theirs.count - 1);
        PlanEntry repeat = plan->entries.items[theirs.items[original]];
        const uint64_t lot = plan_lot(plan, repeat.uid, "place");
        repeat.repeat = 1;
        repeat.people = (StringList){0};
        if (person)
            LIST_PUSH(arena, &repeat.people, person);
        /* Just behind one of the person's later items; the fraction keeps two repeats there apart. */
        const double behind = (double)theirs.items[earliest + lot % (theirs.count - earliest)];
        LIST_PUSH(arena, placed, (Placed){repeat, behind + 1 - 1 / (2 + (double)placed->count)});
    }
}

void plan_add_repeats(Arena *arena, Plan *plan) {
    PlacedList placed = {0};
    for (size_t i = 0; i < plan->entries.count; i++)
        LIST_PUSH(arena, &placed, (Placed){plan->entries.items[i], (double)i});
    for (size_t i = 0; i < MAX(plan->annotators.count, (size_t)1); i++)
        add_repeats_for(arena, plan, plan->annotators.count ? plan->annotators.items[i] : NULL, &placed);
    LIST_SORT(&placed, compare_places);
    plan->entries = (PlanEntries){0};
    for (size_t i = 0; i < placed.count; i++)
        LIST_PUSH(arena, &plan->entries, placed.items[i].entry);
}
