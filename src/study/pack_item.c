/* Puts one item into a pack, with the verdicts that its tasks show under aliases. */
#include "assay/base/strings.h"
#include "assay/core/trail.h"
#include "assay/store/rounds.h"
#include "assay/tasks/tasks.h"
#include "pack_state.h"
#include "start.h"
#include "work_trails.h"

/* Someone else's verdict that the person will be shown. */
typedef struct {
    Uid uid; /* first, for uid_compare */
    const Verdict *verdict;
    const char *alias;
} Loan;

typedef struct {
    Arena *arena;
    VerdictList verdicts; /* all that the study has on the item */
    LIST(Loan) loans;
    const Verdict *trails; /* the one whose trails the person may read, or NULL */
    const Plan *plan;      /* of the verdict that is being renamed */
} Lending;

static Loan *find_loan(const Lending *lending, Uid uid) {
    for (size_t i = 0; i < lending->loans.count; i++)
        if (uid_equal(lending->loans.items[i].uid, uid))
            return &lending->loans.items[i];
    return NULL;
}

static void lend(Lending *lending, const Verdict *verdict, const char *alias) {
    Loan *loan = verdict ? find_loan(lending, verdict->uid) : NULL;
    if (loan)
        loan->alias = string_or(loan->alias, alias);
    else if (verdict)
        LIST_PUSH(lending->arena, &lending->loans, (Loan){verdict->uid, verdict, alias});
}

static void choose_loans(Lending *lending, const Packing *packing, const PackItem *item) {
    for (size_t i = 0; i < item->turns.count; i++) {
        const Plan *plan = &packing->tasks.items[item->turns.items[i].task];
        const PlanEntry *entry = item->turns.items[i].entry;
        if (plan->type == &task_rank || string_equal(plan->task, TASK_RELEVANCE))
            lending->trails = trails_find(lending->arena, &lending->verdicts);
        VerdictList answers = {0};
        for (size_t j = 0; entry->repeat == REPEAT_PRACTICE && j < lending->verdicts.count; j++)
            if (string_equal(lending->verdicts.items[j].task, plan->task))
                LIST_PUSH(lending->arena, &answers, lending->verdicts.items[j]);
        for (size_t j = 0; j < entry->units.count; j++) {
            const Unit *unit = &entry->units.items[j];
            lend(lending, verdicts_find_uid(&lending->verdicts, unit->of), NULL);
            lend(lending, unit_find_verdict(unit, 0, plan->key, &answers), ALIAS_KEY);
        }
    }
    if (lending->trails && !find_loan(lending, lending->trails->uid))
        lend(lending, lending->trails, ALIAS_TRAIL);
    LIST_SORT(&lending->loans, uid_compare);
    for (size_t i = 0, number = 0; i < lending->loans.count; i++)
        if (!lending->loans.items[i].alias)
            lending->loans.items[i].alias = arena_printf(lending->arena, ALIAS_PREFIX "%zu", ++number);
}

static const char *alias_of_verdict(const Lending *lending, Uid uid) {
    const Loan *loan = find_loan(lending, uid);
    return loan ? loan->alias : uid_is_set(uid) ? ALIAS_OTHER : NULL;
}

static const char *alias_of_rater(const Lending *lending, const char *name) {
    for (size_t i = 0; i < lending->loans.count; i++)
        if (string_equal(lending->loans.items[i].verdict->rater, name))
            return lending->loans.items[i].alias;
    /* The built-in scorer makes its suggestions inside a pack too, under its own name. */
    return string_equal(name, lending->plan->ref) ? ALIAS_REF
           : string_equal(name, "lexical")        ? name
                                                  : ALIAS_OTHER;
}

static void hide_name(void *context, const char *key, const char *name, StringList *names) {
    (void)key;
    const Lending *lending = context;
    strings_add_unique(lending->arena, names, alias_of_rater(lending, name));
}

/* A ranking must rank, so one that is lent for its trails alone has every answer tie. */
static void hide_ranking(Arena *arena, const Verdict *verdict, Verdict *bare) {
    bare->fields = json_new_object(arena);
    cJSON *ranks = cJSON_AddArrayToObject(bare->fields, "ranks");
    for (size_t count = verdict_places(arena, verdict).count; count > 0; count--)
        cJSON_AddItemToArray(ranks, cJSON_CreateNumber(1));
}

static bool write_loans(const Packing *packing, const Lending *lending, int64_t row, Error *error) {
    for (size_t i = 0; i < lending->loans.count; i++) {
        const Loan *loan = &lending->loans.items[i];
        const TaskType *type = task_type_require(loan->verdict->type, ERROR_FAILURE, error);
        if (!type)
            return false;
        Verdict bare = task_strip(lending->arena, type, loan->verdict);
        if (string_equal(loan->alias, ALIAS_TRAIL))
            hide_ranking(lending->arena, loan->verdict, &bare);
        if (lending->trails && uid_equal(loan->uid, lending->trails->uid))
            trails_lend(lending->arena, loan->verdict, &bare);
        bare.rater = loan->alias;
        bare.of = loan->verdict->of;
        bare.of_rater = alias_of_verdict(lending, bare.of);
        bare.part = loan->verdict->part;
        if (!store_add_verdict(packing->pack, row, &bare, NULL, error))
            return false;
    }
    return true;
}

static bool write_starts(const Packing *packing, const Lending *lending, const PackItem *item, int64_t row,
                         Error *error) {
    StringList done = {0}; /* a hidden repeat is a second turn in one task */
    for (size_t i = 0; i < item->turns.count; i++) {
        const Plan *plan = &packing->tasks.items[item->turns.items[i].task];
        const Verdict *start = start_find(lending->arena, plan, plan->ref, &lending->verdicts);
        if (!start || strings_contain(&done, plan->task))
            continue;
        LIST_PUSH(lending->arena, &done, plan->task);
        Verdict lent = *start;
        lent.rater = ALIAS_START;
        verdict_identify(&lent, (Uid){0});
        if (!store_add_verdict(packing->pack, row, &lent, NULL, error))
            return false;
    }
    return true;
}

static const Plan *plan_that_asks(const Packing *packing, const PackItem *item, const Verdict *verdict) {
    for (size_t i = 0; i < item->turns.count; i++) {
        const Plan *plan = &packing->tasks.items[item->turns.items[i].task];
        if (string_equal(plan->task, verdict->task) && entry_asks(item->turns.items[i].entry, verdict))
            return plan;
    }
    return NULL;
}

static bool gather_own(Packing *packing, Lending *lending, const PackItem *item, int64_t row, Error *error) {
    for (size_t i = 0; i < lending->verdicts.count; i++) {
        Verdict own = lending->verdicts.items[i];
        if (!string_equal(own.rater, packing->request->person) || find_loan(lending, own.uid) ||
            !(lending->plan = plan_that_asks(packing, item, &own)))
            continue;
        own.of_rater = alias_of_verdict(lending, own.of);
        seen_rename(lending->arena, &own, hide_name, lending);
        if (!moves_add(&packing->own, item->row, row, &own, error))
            return false;
    }
    return true;
}

/* The key to practice and the facts to start from may be those of an earlier round. */
static bool add_earlier_rounds(const Packing *packing, Lending *lending, const PackItem *item, Error *error) {
    for (size_t i = 0; i < item->turns.count; i++) {
        const Plan *plan = &packing->tasks.items[item->turns.items[i].task];
        const char *raters[] = {item->turns.items[i].entry->repeat == REPEAT_PRACTICE ? plan->key : NULL,
                                plan->type == &task_claims ? string_or(plan->start, plan->ref) : NULL};
        for (size_t j = 0; j < COUNT_OF(raters); j++)
            if (raters[j] && !rounds_add_earlier(packing->store, lending->arena, &packing->raters, plan,
                                                 item->row, raters[j], &lending->verdicts, error))
                return false;
    }
    return true;
}

bool pack_item(Packing *packing, Arena *arena, const PackItem *item, Error *error) {
    Item blind;
    Lending lending = {.arena = arena};
    if (!store_get_item(packing->store, arena, item->row, ITEM_WHOLE, &blind, error) ||
        !store_get_verdicts(packing->store, arena, item->row,
                            (VerdictRequest){.with_words = true, .with_history = true}, &lending.verdicts,
                            error) ||
        !add_earlier_rounds(packing, &lending, item, error))
        return false;
    StringList shown = {0};
    for (size_t i = 0; i < item->turns.count; i++)
        LIST_PUSH(arena, &shown, plan_shown_meta(arena, &packing->tasks.items[item->turns.items[i].task]));
    task_blind(arena, strings_join(arena, &shown, ","), &blind);
    /* An id is unique only within its set. */
    const int64_t use = ++*map_put_string(packing->arena, &packing->uses_of_ids, blind.id);
    blind.set = use == 1 ? "pack" : arena_printf(arena, "pack-%lld", (long long)use);
    choose_loans(&lending, packing, item);
    bool added = false;
    return store_add_item(packing->pack, &blind, &added, error) &&
           write_loans(packing, &lending, blind.row, error) &&
           write_starts(packing, &lending, item, blind.row, error) &&
           gather_own(packing, &lending, item, blind.row, error);
}
