/* Puts one item into a pack, with the verdicts that its tasks show under aliases. */
#include "assay/base/strings.h"
#include "assay/core/verdict_fields.h"
#include "assay/scorers/trail.h"
#include "assay/store/rounds.h"
#include "assay/tasks/tasks.h"
#include "pack_state.h"
#include "study/work/start.h"
#include "study/work/work_trails.h"

/* Someone else's verdict that the person will be shown. */
typedef struct {
    Uid uid; /* first, for uid_compare */
    const Verdict *verdict;
    const char *alias;
} ShownVerdict;

typedef struct {
    Arena *arena;
    VerdictList verdicts; /* all that the study has on the item */
    LIST(ShownVerdict) shown;
    const Verdict *trails; /* the one whose trails the person may read, or NULL */
    const Plan *plan;      /* of the verdict that is being renamed */
} ItemPacking;

static ShownVerdict *find_shown(const ItemPacking *item_packing, Uid uid) {
    for (size_t i = 0; i < item_packing->shown.count; i++)
        if (uid_equal(item_packing->shown.items[i].uid, uid))
            return &item_packing->shown.items[i];
    return NULL;
}

static void show(ItemPacking *item_packing, const Verdict *verdict, const char *alias) {
    ShownVerdict *entry = verdict ? find_shown(item_packing, verdict->uid) : NULL;
    if (entry)
        entry->alias = string_or(entry->alias, alias);
    else if (verdict)
        LIST_PUSH(item_packing->arena, &item_packing->shown, (ShownVerdict){verdict->uid, verdict, alias});
}

static void choose_shown(ItemPacking *item_packing, const Packing *packing, const PackItem *item) {
    for (size_t i = 0; i < item->turns.count; i++) {
        const Plan *plan = &packing->tasks.items[item->turns.items[i].task];
        const PlanEntry *entry = item->turns.items[i].entry;
        if (plan->type->shows_trails || string_equal(plan->task, TASK_RELEVANCE))
            item_packing->trails = trails_find(item_packing->arena, &item_packing->verdicts);
        VerdictList answers = {0};
        for (size_t j = 0; entry->repeat == REPEAT_PRACTICE && j < item_packing->verdicts.count; j++)
            if (string_equal(item_packing->verdicts.items[j].task, plan->task))
                LIST_PUSH(item_packing->arena, &answers, item_packing->verdicts.items[j]);
        for (size_t j = 0; j < entry->units.count; j++) {
            const Unit *unit = &entry->units.items[j];
            show(item_packing, verdicts_find_uid(&item_packing->verdicts, unit->of), NULL);
            show(item_packing, unit_find_verdict(unit, 0, plan->key, &answers), ALIAS_KEY);
        }
    }
    if (item_packing->trails && !find_shown(item_packing, item_packing->trails->uid))
        show(item_packing, item_packing->trails, ALIAS_TRAIL);
    LIST_SORT(&item_packing->shown, uid_compare);
    for (size_t i = 0, number = 0; i < item_packing->shown.count; i++)
        if (!item_packing->shown.items[i].alias)
            item_packing->shown.items[i].alias =
                arena_printf(item_packing->arena, ALIAS_PREFIX "%zu", ++number);
}

static const char *alias_of_verdict(const ItemPacking *item_packing, Uid uid) {
    const ShownVerdict *entry = find_shown(item_packing, uid);
    return entry ? entry->alias : uid_is_set(uid) ? ALIAS_OTHER : NULL;
}

static const char *alias_of_rater(const ItemPacking *item_packing, const char *name) {
    for (size_t i = 0; i < item_packing->shown.count; i++)
        if (string_equal(item_packing->shown.items[i].verdict->rater, name))
            return item_packing->shown.items[i].alias;
    /* The built-in scorer makes its suggestions inside a pack too, under its own name. */
    return string_equal(name, item_packing->plan->ref) ? ALIAS_REF
           : string_equal(name, "lexical")             ? name
                                                       : ALIAS_OTHER;
}

static void hide_name(void *context, const char *key, const char *name, StringList *names) {
    (void)key;
    const ItemPacking *item_packing = context;
    strings_add_unique(item_packing->arena, names, alias_of_rater(item_packing, name));
}

/* A ranking must rank, so one that is lent for its trails alone has every answer tie. */
static void hide_ranking(Arena *arena, const Verdict *verdict, Verdict *bare) {
    const IntList places = verdict_places(arena, verdict);
    for (size_t i = 0; i < places.count; i++)
        places.items[i] = 1;
    bare->fields = NULL;
    verdict_set_places(arena, bare, &places);
}

static bool write_shown(const Packing *packing, const ItemPacking *item_packing, int64_t row, Error *error) {
    for (size_t i = 0; i < item_packing->shown.count; i++) {
        const ShownVerdict *entry = &item_packing->shown.items[i];
        const TaskType *type = task_type_require(entry->verdict->type, ERROR_FAILURE, error);
        if (!type)
            return false;
        Verdict bare = task_strip(item_packing->arena, type, entry->verdict);
        if (string_equal(entry->alias, ALIAS_TRAIL))
            hide_ranking(item_packing->arena, entry->verdict, &bare);
        if (item_packing->trails && uid_equal(entry->uid, item_packing->trails->uid))
            trails_lend(item_packing->arena, entry->verdict, &bare);
        bare.rater = entry->alias;
        bare.of = entry->verdict->of;
        bare.of_rater = alias_of_verdict(item_packing, bare.of);
        bare.part = entry->verdict->part;
        if (!store_add_verdict(packing->pack, row, &bare, NULL, error))
            return false;
    }
    return true;
}

static bool write_starts(const Packing *packing, const ItemPacking *item_packing, const PackItem *item,
                         int64_t row, Error *error) {
    StringList done = {0}; /* a hidden repeat is a second turn in one task */
    for (size_t i = 0; i < item->turns.count; i++) {
        const Plan *plan = &packing->tasks.items[item->turns.items[i].task];
        const Verdict *start = start_find(item_packing->arena, plan, plan->ref, &item_packing->verdicts);
        if (!start || strings_contain(&done, plan->task))
            continue;
        LIST_PUSH(item_packing->arena, &done, plan->task);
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

static bool gather_own(Packing *packing, ItemPacking *item_packing, const PackItem *item, int64_t row,
                       Error *error) {
    for (size_t i = 0; i < item_packing->verdicts.count; i++) {
        Verdict own = item_packing->verdicts.items[i];
        if (!string_equal(own.rater, packing->request->person) || find_shown(item_packing, own.uid) ||
            !(item_packing->plan = plan_that_asks(packing, item, &own)))
            continue;
        own.of_rater = alias_of_verdict(item_packing, own.of);
        seen_rename(item_packing->arena, &own, hide_name, item_packing);
        if (!moves_add(&packing->own, item->row, row, &own, error))
            return false;
    }
    return true;
}

/* The key to practice and the facts to start from may be those of an earlier round. */
static bool add_earlier_rounds(const Packing *packing, ItemPacking *item_packing, const PackItem *item,
                               Error *error) {
    for (size_t i = 0; i < item->turns.count; i++) {
        const Plan *plan = &packing->tasks.items[item->turns.items[i].task];
        const char *raters[] = {item->turns.items[i].entry->repeat == REPEAT_PRACTICE ? plan->key : NULL,
                                plan->type->shape == SHAPE_CLAIMS ? string_or(plan->start, plan->ref) : NULL};
        for (size_t j = 0; j < COUNT_OF(raters); j++)
            if (raters[j] && !rounds_add_earlier(packing->store, item_packing->arena, &packing->raters, plan,
                                                 item->row, raters[j], &item_packing->verdicts, error))
                return false;
    }
    return true;
}

bool pack_item(Packing *packing, Arena *arena, const PackItem *item, Error *error) {
    Item blind;
    ItemPacking item_packing = {.arena = arena};
    if (!store_get_item(packing->store, arena, item->row, ITEM_WHOLE, &blind, error) ||
        !store_get_verdicts(packing->store, arena, item->row,
                            (VerdictRequest){.with_words = true, .with_history = true},
                            &item_packing.verdicts, error) ||
        !add_earlier_rounds(packing, &item_packing, item, error))
        return false;
    StringList shown = {0};
    for (size_t i = 0; i < item->turns.count; i++)
        LIST_PUSH(arena, &shown, plan_shown_meta(arena, &packing->tasks.items[item->turns.items[i].task]));
    task_blind(arena, strings_join(arena, &shown, ","), &blind);
    /* An id is unique only within its set. */
    const int64_t use = ++*map_put_string(packing->arena, &packing->uses_of_ids, blind.id);
    blind.set = use == 1 ? "pack" : arena_printf(arena, "pack-%lld", (long long)use);
    choose_shown(&item_packing, packing, item);
    bool added = false;
    return store_add_item(packing->pack, &blind, &added, error) &&
           write_shown(packing, &item_packing, blind.row, error) &&
           write_starts(packing, &item_packing, item, blind.row, error) &&
           gather_own(packing, &item_packing, item, blind.row, error);
}
