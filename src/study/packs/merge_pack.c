/* Chooses what to take from a pack: its person's own verdicts on what they were asked, under real names. */
#include "assay/base/strings.h"
#include "assay/core/additions.h"
#include "assay/core/tags.h"
#include "assay/study/plan/plan.h"
#include "assay/tasks/tasks.h"
#include "merge_addition.h"
#include "study/plan/judged.h"

/* The plan that the pack was made from, which need not be the one in force any more. */
static bool load_origin(Merging *merging, const char *task, const char *origin, Plan *plan, Error *error) {
    PlanScope scope = {.person = merging->file->person, .rows = &merging->our_rows};
    const bool is_named = uid_parse(origin, &scope.version);
    if (!plan_load(merging->store, merging->arena, task, scope, plan, error) && error->kind != ERROR_USAGE)
        return false;
    return string_empty(origin) ||
           (is_named && uid_is_set(plan->uid) && uid_equal(plan->uid, scope.version)) ||
           error_set(error,
                     "it is a pack of another study: %s never had its plan for %s; merge it into the "
                     "study that it was made from",
                     store_path(merging->store), task);
}

static bool find_our_rows(Merging *merging, Error *error) {
    Arena scratch = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < merging->rows.count; i++, arena_clear(&scratch)) {
        Item item;
        int64_t row = 0;
        ok = store_get_item(merging->from, &scratch, merging->rows.items[i], ITEM_BRIEF, &item, error) &&
             store_find_item(merging->store, item.id, item.uid, &row, error);
        if (row)
            LIST_PUSH(merging->arena, &merging->our_rows, row);
    }
    arena_free(&scratch);
    return ok;
}

static const AskedTask *find_task(Merging *merging, const char *name, Error *error) {
    for (size_t i = 0; i < merging->tasks.count; i++)
        if (string_equal(merging->tasks.items[i].plan.task, name))
            return &merging->tasks.items[i];
    const char *origin = json_get_string(merging->origins, name), *person = merging->file->person;
    AskedTask task = {0};
    Plan *plan = &task.plan;
    if (!load_origin(merging, name, origin, plan, error))
        return NULL;
    /* A pack that is older than the plan is not held to its people, its entries or its labels. */
    if (string_equal(origin, ""))
        *plan = (Plan){.task = plan->task, .type = plan->type, .ref = RATER_GOLD, .key = RATER_GOLD};
    const bool is_member = plan->annotators.count == 0 || strings_contain(&plan->annotators, person);
    for (size_t i = 0; is_member && i < plan->entries.count; i++) {
        const PlanEntry *entry = &plan->entries.items[i];
        const Uid key = uid_add_integer(entry->uid, entry->repeat);
        *map_put(merging->arena, &task.places, &key, sizeof key) = (int64_t)i;
    }
    LIST_PUSH(merging->arena, &merging->tasks, task);
    return &merging->tasks.items[merging->tasks.count - 1];
}

bool merge_pack_begin(Merging *merging, Error *error) {
    const char *person = merging->file->person;
    for (size_t i = 0; i < merging->records.count; i++) {
        const Record *record = &merging->records.items[i];
        Record ours = {0};
        if (string_equal(record->kind, RECORD_GUIDELINE) &&
            !store_get_record(merging->store, merging->arena, record->kind, record->name, &ours, error))
            return false;
        const bool is_packed =
            json_get(merging->origins, record->name) &&
            (string_equal(record->kind, RECORD_PLAN)
                 ? record->version == 1
                 : string_equal(record->kind, RECORD_GUIDELINE) && record->version <= ours.version);
        if (string_equal(record->kind, RECORD_PACK) && !string_equal(record->name, person))
            return error_set(error, "it claims to be the pack of both %s and %s", record->name, person);
        if (!is_packed && !string_equal(record->kind, RECORD_PACK))
            merge_omit(merging,
                       arena_printf(merging->arena, "%s records, which a pack cannot change", record->kind));
    }
    if (!find_our_rows(merging, error))
        return false;
    JSON_EACH(origin, cJSON_IsObject(merging->origins) ? merging->origins : NULL) {
        if (!find_task(merging, origin->string, error))
            return false;
    }
    Record run;
    return person_check(&merging->raters, person, error) &&
           store_get_record(merging->store, merging->arena, RECORD_RUN, person, &run, error) &&
           (!run.body ||
            error_set(error, "\"%s\" is the name of a scorer, and a pack is a person's", person));
}

static bool is_asked_without_plan(Arena *arena, const Plan *plan, const MergeItem *item,
                                  const Verdict *verdict) {
    const TaskType *type = plan->type;
    if (verdict->repeat || !(type->kinds >> item->ours.kind & 1U) ||
        uid_is_set(verdict->of) != type->judges_verdicts)
        return false;
    const PartList parts = type->list_parts ? type->list_parts(arena, &item->ours, NULL) : (PartList){0};
    for (size_t i = 0; i < parts.count; i++)
        if (string_equal(parts.items[i].name, verdict->part))
            return true;
    return !type->list_parts && !verdict->part;
}

static bool is_asked(Arena *arena, const AskedTask *task, const MergeItem *item, const Verdict *verdict) {
    const Plan *plan = &task->plan;
    if (!plan->type || !string_equal(verdict->type, plan->type->name))
        return false;
    const Verdict *judged = verdicts_find_uid(&item->stored, verdict->of);
    /* What is verified may be from an earlier round. */
    if (uid_is_set(verdict->of) &&
        !(judged && (plan->type->judges_verdicts ? string_equal(judged->task, JUDGED_TASK)
                                                 : string_equal(judged->type, plan->type->name))))
        return false;
    const Uid key = uid_add_integer(item->ours.uid, verdict->repeat);
    const int64_t *place = map_find(&task->places, &key, sizeof key);
    return plan->exists ? place && entry_asks(&plan->entries.items[*place], verdict)
                        : is_asked_without_plan(arena, plan, item, verdict);
}

static const Verdict *find_real(const MergeItem *item, Uid uid) {
    const Verdict *stored = verdicts_find_uid(&item->stored, uid);
    return stored ? stored : verdicts_find_uid(&item->taken, uid);
}

typedef struct {
    Arena *arena;
    const MergeItem *item;
    const Plan *plan;
    const Verdict *verdict; /* as the pack has it */
} Unmasking;

/* The rater of the study's verdict that the pack has under the alias, or NULL. */
static const char *find_lender(const Unmasking *unmasking, const char *alias) {
    const MergeItem *item = unmasking->item;
    const bool is_judged = string_equal(alias, unmasking->verdict->of_rater);
    for (size_t i = 0; i < item->given.count; i++) {
        const Verdict *lent = &item->given.items[i];
        if (!string_equal(lent->rater, alias) || (is_judged && !uid_equal(lent->uid, unmasking->verdict->of)))
            continue;
        const Verdict *real = verdicts_find_uid(&item->stored, lent->uid);
        if (real)
            return real->rater;
    }
    return NULL;
}

static void reveal_name(void *context, const char *key, const char *name, StringList *names) {
    const Unmasking *unmasking = context;
    const Verdict *verdict = unmasking->verdict;
    const bool is_key = string_equal(name, ALIAS_KEY) && !string_equal(name, verdict->of_rater);
    const char *real = !string_starts(name, ALIAS_PREFIX) ? name
                       : string_equal(name, ALIAS_REF)    ? unmasking->plan->ref
                       : is_key                           ? unmasking->plan->key
                                                          : find_lender(unmasking, name);
    if (real)
        strings_add_unique(unmasking->arena, names, real);
    /* What was seen stays with a slot, so the verdict before this one has the names that the pack lacks. */
    for (size_t i = 0; !real && i < verdict->replaces.count; i++) {
        const Verdict *earlier = find_real(unmasking->item, verdict->replaces.items[i]);
        const StringList seen =
            json_strings(unmasking->arena, json_get(earlier ? earlier->fields : NULL, key));
        for (size_t j = 0; j < seen.count; j++)
            strings_add_unique(unmasking->arena, names, seen.items[j]);
    }
}

static void drop_name(void *context, const char *key, const char *name, StringList *names) {
    (void)context, (void)key, (void)name, (void)names;
}

static bool check_known(Arena *arena, Verdict given, Verdict stored, Error *error) {
    given.of_rater = stored.of_rater = NULL;
    seen_rename(arena, &given, drop_name, NULL);
    seen_rename(arena, &stored, drop_name, NULL);
    return merge_check_twins(&given, &stored, error);
}

static bool check_new(Arena *arena, const Plan *plan, const MergeItem *item, const Verdict *verdict,
                      Error *error) {
    if (verdict->origin == ORIGIN_MACHINE || uid_is_set(verdict->run))
        return error_set(error, "a verdict by %s claims to come from a scorer", verdict->rater);
    const char *value = verdict_value(arena, verdict);
    if (value && plan->labels.count && !strings_contain(&plan->labels, value))
        return error_set(error, "\"%s\" is no label of %s", value, plan->task);
    /* A pack has a slot's whole history. An id that leads nowhere could strike a verdict that comes later. */
    for (size_t i = 0; i < verdict->replaces.count; i++)
        if (!find_real(item, verdict->replaces.items[i]))
            return error_set(error, "%s's verdict replaces %s, which is no earlier verdict of theirs",
                             verdict->rater, uid_text(verdict->replaces.items[i]).text);
    return true;
}

static bool take_own(Merging *merging, Arena *arena, MergeItem *item, const Verdict *given, Error *error) {
    const Verdict *stored = verdicts_find_uid(&item->stored, given->uid);
    merging->file->known_verdicts += stored != NULL;
    if (stored)
        return check_known(arena, *given, *stored, error);
    if (verdict_is_tags(given)) {
        LIST_PUSH(arena, &item->taken, *given);
        return true;
    }
    const AskedTask *task = find_task(merging, given->task, error);
    if (!task)
        return false;
    if (item->is_addition && !given->repeat
            ? !merge_addition_allows(merging, arena, task, item, given)
            : verdict_is_addition(given) || !is_asked(arena, task, item, given)) {
        merge_omit(merging,
                   arena_printf(arena, "%s verdicts that %s was not asked for", given->task, given->rater));
        return true;
    }
    if (!check_new(arena, &task->plan, item, given, error))
        return false;
    Verdict verdict = *given;
    const Verdict *judged = verdicts_find_uid(&item->stored, verdict.of);
    verdict.of_rater = judged ? judged->rater : NULL;
    seen_rename(arena, &verdict, reveal_name, &(Unmasking){arena, item, &task->plan, given});
    LIST_PUSH(arena, &item->taken, verdict);
    return true;
}

bool merge_pack_item(Merging *merging, Arena *arena, MergeItem *item, Error *error) {
    const char *adding = merge_find_adding(merging, item);
    const AskedTask *task = adding ? find_task(merging, adding, error) : NULL;
    if (adding && !(task && merge_addition_admit(merging, arena, task, item, error)))
        return false;
    if (!item->ours.row && !adding)
        merge_omit(merging, "items that the study does not have");
    for (size_t i = 0; (item->ours.row || item->is_addition) && i < item->given.count; i++) {
        const Verdict *given = &item->given.items[i];
        if (string_equal(given->rater, merging->file->person)) {
            if (!take_own(merging, arena, item, given, error))
                return false;
        } else if (!string_equal(given->rater, ALIAS_START) &&
                   !(string_starts(given->rater, ALIAS_PREFIX) &&
                     verdicts_find_uid(&item->stored, given->uid))) {
            merge_omit(merging, arena_printf(arena, "verdicts by %s, whose pack it is not", given->rater));
        }
    }
    return !item->is_addition || merge_addition_store(merging, item, error);
}
