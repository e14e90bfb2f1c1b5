/* Verifying and adjudicating: each turns the task's plan into entries of its own, which are worked through as
 * any are. */
#include "adjudication.h"
#include "assay/base/strings.h"
#include "assay/store/rounds.h"
#include "assay/tasks/tasks.h"
#include "work_state.h"

#include <string.h>

enum { ITEMS_PER_COMMIT = 100 };

static bool add_entry(Work *work, Arena *scratch, int64_t row, UnitList units, PlanEntries *entries,
                      Error *error) {
    Item item;
    if (!store_get_item(work->store, scratch, row, ITEM_BRIEF, &item, error))
        return false;
    LIST_PUSH(
        &work->arena, entries,
        (PlanEntry){.id = arena_string(&work->arena, item.id), .uid = item.uid, .row = row, .units = units});
    return true;
}

static void use_entries(Work *work, PlanEntries entries) {
    work->plan.exists = true;
    work->plan.entries = entries;
    work->plan.annotators = (StringList){0};
}

/* The person's own items if the plan gives them any, and otherwise all. */
static bool list_rows_to_verify(Work *work, IntList *rows, Error *error) {
    for (size_t i = 0; i < work->plan.entries.count; i++) {
        const PlanEntry *entry = &work->plan.entries.items[i];
        if (entry->row && !entry->repeat)
            LIST_PUSH(&work->arena, rows, entry->row);
    }
    const char *where =
        arena_printf(&work->arena, "rater:%s", query_quote(&work->arena, work->request.verify));
    return rows->count ||
           selection_rows(work->store, &work->arena, &(Selection){.where = where}, rows, error);
}

bool work_plan_verifying(Work *work, Error *error) {
    const WorkRequest *request = &work->request;
    const StringList known = rounds_name_raters(&work->arena, &work->raters, &work->plan);
    if (!work->plan.type->can_be_verified)
        return error_usage(error, "--verify is for rankings, and %s is a task of the type %s", request->task,
                           work->plan.type->name);
    if (known.count == 0)
        return error_set(error, "no rater has answered %s, so there is nothing to verify", request->task);
    if (!strings_contain(&known, request->verify))
        return strings_unknown(error, ERROR_FAILURE, "rater to verify", request->verify, &known);
    if (string_equal(request->verify, request->person))
        return error_set(error, "%s cannot verify their own answers", request->person);
    IntList rows = {0};
    PlanEntries entries = {0};
    Arena scratch = {0};
    bool ok = list_rows_to_verify(work, &rows, error);
    for (size_t i = 0; ok && i < rows.count; i++) {
        VerdictList verdicts;
        ok = store_get_verdicts(work->store, &scratch, rows.items[i],
                                (VerdictRequest){.task = request->task, .rater = request->verify}, &verdicts,
                                error) &&
             rounds_add_earlier(work->store, &scratch, &work->raters, &work->plan, rows.items[i],
                                request->verify, &verdicts, error);
        const Verdict *judged = ok ? verdicts_find(&verdicts, request->task, request->verify) : NULL;
        UnitList units = {0};
        if (judged) {
            LIST_PUSH(&work->arena, &units, (Unit){.of = judged->uid});
            ok = add_entry(work, &scratch, rows.items[i], units, &entries, error);
        }
        arena_clear(&scratch);
    }
    arena_free(&scratch);
    use_entries(work, entries);
    return ok;
}

/* Those whom the request names, or else the task's people. */
static StringList list_weighed(Work *work) {
    StringList people = {0};
    for (size_t i = 0; i < work->raters.count; i++) {
        const Rater *rater = &work->raters.items[i];
        if (string_equal(rater->task, work->request.task) &&
            rater_is_annotator(rater, &work->plan.annotators))
            strings_add_unique(&work->arena, &people, rater->name);
    }
    return work->request.raters.count ? work->request.raters : people;
}

/* A verifier's answer was not given blind, so it is no rival to one that was. */
static bool is_contender(const Work *work, const Verdict *verdict) {
    return adjudication_can_weigh(work->plan.type, verdict) &&
           strings_contain(&work->weighed, verdict->rater);
}

VerdictList work_contenders(const Work *work, Arena *arena, const Unit *unit, const VerdictList *verdicts) {
    VerdictList contenders = {0};
    for (size_t i = 0; i < verdicts->count; i++) {
        const Verdict *verdict = &verdicts->items[i];
        if (is_contender(work, verdict) && uid_equal(verdict->of, unit->of) &&
            string_equal(verdict->part, unit->part.name) &&
            !former_is_redone(&work->former, verdict, verdicts))
            LIST_PUSH(arena, &contenders, *verdict);
    }
    /* The uid comes first in a verdict, and gives an order that does not depend on who merged when. */
    LIST_SORT(&contenders, uid_compare);
    return contenders;
}

static bool is_unanimous(const Work *work, Arena *arena, const VerdictList *contenders) {
    for (size_t i = 1; i < contenders->count; i++)
        for (size_t j = 0; j < i; j++)
            if (work->plan.type->distance(arena, &contenders->items[j], &contenders->items[i]) > 0)
                return false;
    return contenders->count > 0;
}

/* Brings the slot up to date: it holds the common answer while there is one, and else nothing, until a
 * person decides. What a person decided stands until a new answer disputes it. */
static bool record_consensus(Work *work, Arena *arena, int64_t row, const Unit *unit,
                             const VerdictList *verdicts, Error *error) {
    const VerdictList contenders = work_contenders(work, arena, unit, verdicts);
    Verdict common = {.status = STATUS_UNJUDGED};
    if (is_unanimous(work, arena, &contenders)) {
        common = task_strip(arena, work->plan.type, &contenders.items[0]);
        common.fields = common.fields ? common.fields : json_new_object(arena);
        /* What only one of them mended or added is not lost. */
        for (size_t i = 1; work->plan.type->correction_keys && i < contenders.count; i++) {
            const Verdict other = task_strip(arena, work->plan.type, &contenders.items[i]);
            JSON_EACH(member, other.fields) {
                json_set_copy(common.fields, member->string, member);
            }
        }
        json_set(common.fields, "agreed", cJSON_CreateNumber((double)contenders.count));
    }
    common.task = work->request.task;
    common.type = work->plan.type->name;
    common.rater = RATER_ADJUDICATED;
    common.of = unit->of;
    common.of_rater = contenders.count ? contenders.items[0].of_rater : NULL;
    common.part = unit->part.name;
    bool is_due = common.status == STATUS_ANSWERED;
    if (is_due)
        adjudication_note_overruled(arena, work->plan.type, &work->weighed, verdicts, &common);
    for (size_t i = 0; i < verdicts->count; i++) {
        const Verdict *head = &verdicts->items[i];
        if (!verdict_is_head(head) || !verdict_same_slot(head, &common))
            continue;
        /* A skip, a flag or a draft is no decision, and gives way when the dispute is gone. */
        if ((head->origin == ORIGIN_PERSON &&
             !adjudication_is_stale(arena, work->plan.type, &work->weighed, verdicts, head) &&
             (head->status == STATUS_ANSWERED || common.status != STATUS_ANSWERED)) ||
            verdict_same_content(head, &common))
            return true;
        is_due = is_due || head->status == STATUS_ANSWERED;
        LIST_PUSH(arena, &common.replaces, head->uid);
    }
    verdict_identify(&common, (Uid){0});
    return !is_due || store_add_verdict(work->store, row, &common, NULL, error);
}

static int compare_units(const void *a, const void *b) {
    const Unit *first = a, *second = b;
    const int order = strverscmp(string_or(first->part.name, ""), string_or(second->part.name, ""));
    return order ? order : uid_compare(&first->of, &second->of);
}

/* Every question on the item that a contender has answered or that was settled, once each. */
static UnitList list_asked(const Work *work, Arena *arena, const VerdictList *verdicts) {
    UnitList all = {0}, distinct = {0};
    for (size_t i = 0; i < verdicts->count; i++) {
        const Verdict *verdict = &verdicts->items[i];
        if (is_contender(work, verdict) || string_equal(verdict->rater, RATER_ADJUDICATED))
            LIST_PUSH(arena, &all, (Unit){{verdict->part, NULL}, verdict->of});
    }
    LIST_SORT(&all, compare_units);
    for (size_t i = 0; i < all.count; i++)
        if (i == 0 || compare_units(&all.items[i - 1], &all.items[i]) != 0)
            LIST_PUSH(arena, &distinct, all.items[i]);
    return distinct;
}

static bool adjudicate_item(Work *work, Arena *scratch, int64_t row, PlanEntries *entries, Error *error) {
    VerdictList verdicts;
    if (!store_get_verdicts(work->store, scratch, row,
                            (VerdictRequest){.task = work->request.task, .with_history = true}, &verdicts,
                            error))
        return false;
    const UnitList asked = list_asked(work, scratch, &verdicts);
    UnitList disputed = {0};
    for (size_t i = 0; i < asked.count; i++) {
        const VerdictList contenders = work_contenders(work, scratch, &asked.items[i], &verdicts);
        if (!record_consensus(work, scratch, row, &asked.items[i], &verdicts, error))
            return false;
        if (is_unanimous(work, scratch, &contenders))
            ++*(contenders.count == 1 ? &work->single : &work->agreed);
        else if (contenders.count)
            LIST_PUSH(
                &work->arena, &disputed,
                (Unit){{arena_string(&work->arena, asked.items[i].part.name), NULL}, asked.items[i].of});
    }
    return disputed.count == 0 || add_entry(work, scratch, row, disputed, entries, error);
}

bool work_plan_adjudicating(Work *work, Error *error) {
    const StringList known = raters_names(&work->arena, &work->raters, work->request.task);
    if (!work->plan.type->distance)
        return error_usage(error, "tasks of the type %s cannot be adjudicated", work->plan.type->name);
    for (size_t i = 0; i < work->request.raters.count; i++)
        if (!strings_contain(&known, work->request.raters.items[i]) ||
            string_equal(work->request.raters.items[i], RATER_ADJUDICATED))
            return strings_unknown(error, ERROR_FAILURE, "rater", work->request.raters.items[i], &known);
    work->weighed = list_weighed(work);
    if (work->request.raters.count == 0 &&
        !former_list(work->store, &work->arena, work->request.task, &work->former, error))
        return false;
    IntList rows = {0};
    StringList terms = {0};
    for (size_t i = 0; i < known.count; i++)
        if (!string_equal(known.items[i], RATER_GOLD) || strings_contain(&work->request.raters, RATER_GOLD))
            LIST_PUSH(&work->arena, &terms,
                      arena_printf(&work->arena, "rater:%s", query_quote(&work->arena, known.items[i])));
    const Selection judged = {.where = strings_join(&work->arena, &terms, " OR ")};
    PlanEntries entries = {0};
    Arena scratch = {0};
    bool ok = terms.count == 0 || selection_rows(work->store, &work->arena, &judged, &rows, error);
    for (size_t first = 0; ok && first < rows.count && (ok = store_begin(work->store, error));
         first += ITEMS_PER_COMMIT) {
        for (size_t i = first; ok && i < MIN(first + ITEMS_PER_COMMIT, rows.count); i++) {
            ok = adjudicate_item(work, &scratch, rows.items[i], &entries, error);
            arena_clear(&scratch);
        }
        ok = store_end(work->store, ok, error);
    }
    arena_free(&scratch);
    use_entries(work, entries);
    return ok;
}
