/* Finds adjudicated answers that later work disputes, and withdraws them. */
#include "adjudication.h"

#include "assay/base/strings.h"

static bool is_on_unit(const Verdict *verdict, const Verdict *outcome) {
    return uid_equal(verdict->of, outcome->of) && string_equal(verdict->part, outcome->part) &&
           !string_equal(verdict->rater, RATER_ADJUDICATED);
}

bool adjudication_can_weigh(const TaskType *type, const Verdict *verdict) {
    return verdict->status == STATUS_ANSWERED && verdict->repeat == 0 &&
           (verdict->standing == STANDING_CURRENT || verdict->standing == STANDING_CONFLICT) &&
           uid_is_set(verdict->of) == type->judges_verdicts;
}

void adjudication_note_overruled(Arena *arena, const TaskType *type, const StringList *weighed,
                                 const VerdictList *verdicts, Verdict *outcome) {
    StringList ids = {0};
    for (size_t i = 0; i < verdicts->count; i++) {
        const Verdict *verdict = &verdicts->items[i];
        if (adjudication_can_weigh(type, verdict) && is_on_unit(verdict, outcome) &&
            (verdict_is_personal(verdict) || strings_contain(weighed, verdict->rater)) &&
            type->distance(arena, verdict, outcome) > 0)
            LIST_PUSH(arena, &ids, arena_string(arena, uid_text(verdict->uid).text));
    }
    LIST_SORT(&ids, string_compare);
    cJSON_DeleteItemFromObjectCaseSensitive(outcome->fields, FIELD_OVERRULED);
    if (ids.count)
        json_set(outcome->fields, FIELD_OVERRULED, cJSON_CreateStringArray(ids.items, (int)ids.count));
}

/* A flag or a note gives an answer a new id, so the answers are compared. */
static bool was_overruled(Arena *arena, const TaskType *type, const VerdictList *history,
                          const Verdict *outcome, const Verdict *answer) {
    const cJSON *overruled = json_get(outcome->fields, FIELD_OVERRULED);
    /* A decision always overrules someone, so one without the list is from before there was any. */
    if (!overruled) {
        const StringList seen = json_strings(arena, json_get(outcome->fields, "visible"));
        return strings_contain(&seen, answer->rater);
    }
    JSON_EACH(id, overruled) {
        Uid uid = {0};
        const Verdict *earlier =
            uid_parse(cJSON_GetStringValue(id), &uid) ? verdicts_find_uid(history, uid) : NULL;
        if (earlier && string_equal(earlier->rater, answer->rater) &&
            type->distance(arena, earlier, answer) == 0)
            return true;
    }
    return false;
}

bool adjudication_is_stale(Arena *arena, const TaskType *type, const StringList *people,
                           const VerdictList *history, const Verdict *outcome) {
    const bool agreed = json_get(outcome->fields, "agreed");
    /* It was then agreed among raters who were named, such as scorers. */
    const bool may_be_of_others = people->count == 0 || json_get(outcome->fields, FIELD_OVERRULED);
    int64_t backers = 0;
    /* A data set's own adjudicated labels are not ours to withdraw. */
    if (outcome->status != STATUS_ANSWERED || (outcome->origin != ORIGIN_PERSON && !agreed))
        return false;
    for (size_t i = 0; i < history->count; i++) {
        const Verdict *verdict = &history->items[i];
        if (!adjudication_can_weigh(type, verdict) || !is_on_unit(verdict, outcome))
            continue;
        if (type->distance(arena, verdict, outcome) == 0)
            backers += strings_contain(people, verdict->rater) || may_be_of_others;
        else if (strings_contain(people, verdict->rater) &&
                 !was_overruled(arena, type, history, outcome, verdict))
            return true;
    }
    return agreed && backers == 0;
}

/* `raters` may be older than someone's first answer. */
static StringList list_people(Arena *arena, const RaterList *raters, const Plan *plan,
                              const VerdictList *history) {
    StringList people = {0};
    for (size_t i = 0; i < history->count; i++) {
        const Verdict *verdict = &history->items[i];
        bool is_person = verdict->origin == ORIGIN_PERSON && verdict_is_personal(verdict);
        for (size_t j = 0; !is_person && j < raters->count; j++)
            is_person = string_equal(raters->items[j].name, verdict->rater) &&
                        string_equal(raters->items[j].task, plan->task) &&
                        rater_is_annotator(&raters->items[j], &plan->annotators);
        if (is_person)
            strings_add_unique(arena, &people, verdict->rater);
    }
    return people;
}

bool adjudication_review_item(Store *store, Arena *arena, const RaterList *raters, const Plan *plan,
                              int64_t row, int64_t *withdrawn, Error *error) {
    VerdictList outcomes, history;
    if (!store_get_verdicts(store, arena, row,
                            (VerdictRequest){.task = plan->task, .rater = RATER_ADJUDICATED}, &outcomes,
                            error))
        return false;
    if (outcomes.count == 0 || !plan->type->distance)
        return true;
    if (!store_get_verdicts(store, arena, row, (VerdictRequest){.task = plan->task, .with_history = true},
                            &history, error))
        return false;
    const StringList people = list_people(arena, raters, plan, &history);
    for (size_t i = 0; i < outcomes.count; i++) {
        const Verdict *outcome = &outcomes.items[i];
        if (!adjudication_is_stale(arena, plan->type, &people, &history, outcome))
            continue;
        Verdict open = {.task = outcome->task,
                        .type = outcome->type,
                        .rater = outcome->rater,
                        .of = outcome->of,
                        .of_rater = outcome->of_rater,
                        .part = outcome->part,
                        .status = STATUS_UNJUDGED,
                        .flagged = outcome->flagged,
                        .note = outcome->note};
        for (size_t j = 0; j < history.count; j++)
            if (uid_equal(history.items[j].uid, outcome->uid) ||
                (history.items[j].standing == STANDING_DUPLICATE &&
                 verdict_same_slot(&history.items[j], outcome)))
                LIST_PUSH(arena, &open.replaces, history.items[j].uid);
        LIST_SORT(&open.replaces, uid_compare);
        verdict_identify(&open, (Uid){0});
        if (!store_add_verdict(store, row, &open, NULL, error))
            return false;
        ++*withdrawn;
    }
    return true;
}

static bool review_task(Store *store, Arena *arena, const RaterList *raters, const char *task,
                        const Progress *progress, Error *error) {
    Arena scratch = {0};
    Plan plan;
    IntList rows = {0};
    int64_t withdrawn = 0;
    bool ok = plan_load(store, arena, task, PLAN_SETTINGS, &plan, error) &&
              selection_rows(store, arena, &(Selection){.where = "rater:" RATER_ADJUDICATED}, &rows, error);
    for (size_t i = 0; ok && i < rows.count; i++, arena_clear(&scratch))
        ok = adjudication_review_item(store, &scratch, raters, &plan, rows.items[i], &withdrawn, error) &&
             store_yield(store, error);
    arena_free(&scratch);
    if (ok && withdrawn)
        progress_warn(
            progress,
            "new work reopens %s of %s; `assay open %s --adjudicate --task %s` settles what is open",
            string_counted(arena, withdrawn, "adjudicated answer"), task, store_path(store), task);
    return ok;
}

bool adjudication_review(Store *store, const Progress *progress, Error *error) {
    Arena arena = {0};
    RaterList raters;
    bool ok = store_list_raters(store, &arena, &raters, error);
    for (size_t i = 0; ok && i < raters.count; i++)
        ok = !string_equal(raters.items[i].name, RATER_ADJUDICATED) ||
             review_task(store, &arena, &raters, raters.items[i].task, progress, error);
    arena_free(&arena);
    return ok;
}
