/* Makes a pack. It starts as an empty file and gets only what is listed here, so nothing secret is ever in it
 * to be left behind in a free page or an index. */
#include "assay/base/strings.h"
#include "assay/store/amend.h"
#include "assay/store/file/safety.h"
#include "assay/tasks/tasks.h"
#include "pack_state.h"
#include "study/plan/asked_parts.h"
#include "study/plan/judged.h"
#include "study/work/lexicon.h"
#include "study/work/withheld.h"

#include <stdlib.h>

/* Without a plan, the entries that `assay open` would put to anyone. */
static bool list_unplanned(const Packing *packing, const RaterList *raters, const IntList *selected,
                           Plan *plan, Error *error) {
    Arena *arena = packing->arena, scratch = {0};
    IntList *rows = &(IntList){0};
    for (size_t i = 0; i < selected->count; i++)
        LIST_PUSH(arena, rows, selected->items[i]);
    if (plan->type->uses_lexicon)
        lexicon_shuffle(&packing->headwords, raters, packing->request->person, rows);
    if (plan->type->judges_verdicts)
        plan->judged = judged_by_default(arena, raters, plan->ref);
    bool ok = true;
    for (size_t i = 0; ok && i < rows->count; i++, arena_clear(&scratch)) {
        Item item;
        VerdictList spans = {0};
        ok = store_get_item(packing->store, &scratch, rows->items[i], ITEM_BRIEF, &item, error) &&
             (!plan->type->list_parts ||
              store_get_verdicts(packing->store, &scratch, item.row, (VerdictRequest){.task = JUDGED_TASK},
                                 &spans, error));
        if (!ok || !(plan->type->kinds >> item.kind & 1U))
            continue;
        PlanEntry entry = {.id = arena_string(arena, item.id), .uid = item.uid, .row = item.row};
        if (plan->type->list_parts) {
            const PartList parts =
                asked_parts(arena, plan->type, &item, verdicts_find(&spans, JUDGED_TASK, plan->ref));
            entry.units = judged_units(arena, plan, &parts, &spans);
        } else {
            LIST_PUSH(arena, &entry.units, (Unit){0});
        }
        if (entry.units.count)
            LIST_PUSH(arena, &plan->entries, entry);
    }
    arena_free(&scratch);
    return ok;
}

/* `rows` is sorted. */
static void keep_own_entries(const Packing *packing, const IntList *rows, Plan *plan) {
    const bool is_member =
        plan->annotators.count == 0 || strings_contain(&plan->annotators, packing->request->person);
    PlanEntries own = {0};
    for (size_t i = 0; is_member && i < plan->entries.count; i++) {
        const PlanEntry *entry = &plan->entries.items[i];
        if (rows->count && bsearch(&entry->row, rows->items, rows->count, sizeof(int64_t), integer_compare))
            LIST_PUSH(packing->arena, &own,
                      (PlanEntry){.id = entry->id,
                                  .uid = entry->uid,
                                  .row = entry->row,
                                  .repeat = entry->repeat,
                                  .units = entry->units});
    }
    plan->entries = own;
}

/* A pack's file can be read, so it gets no answers to what the person has yet to do. */
static bool withhold(Packing *packing, Plan *plan, Error *error) {
    const char *person = packing->request->person, *first = NULL;
    Withheld withheld = {0};
    size_t kept = 0;
    if (plan_shows_answers(plan, person) &&
        !withheld_find(packing->store, packing->arena, plan, person, MODE_PLANNED, &withheld, error))
        return false;
    for (size_t i = 0; i < plan->entries.count; i++) {
        const PlanEntry *entry = &plan->entries.items[i];
        const char *task = entry_shows_answers(entry) ? withheld_for(&withheld, entry->row) : NULL;
        first = string_or(first, task);
        if (!task)
            plan->entries.items[kept++] = *entry;
    }
    if (first)
        progress_warn(packing->progress,
                      "left out %s of %s that would show %s the answers to %s; merge their work on %s, and "
                      "pack again",
                      string_counted(packing->arena, (int64_t)(plan->entries.count - kept), "item"),
                      plan->task, person, first, first);
    plan->entries.count = kept;
    return true;
}

/* Without a plan, the task that the selected items are there for. */
static bool name_usual_task(const Packing *packing, const RaterList *raters, const IntList *rows,
                            StringList *names, Error *error) {
    Arena scratch = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < rows->count; i++, arena_clear(&scratch)) {
        Item item;
        ok = store_get_item(packing->store, &scratch, rows->items[i], ITEM_BRIEF, &item, error);
        for (const TaskType *const *type = task_types; ok && *type; type++)
            if ((*type)->is_default && (*type)->kinds >> item.kind & 1U)
                strings_add_unique(packing->arena, names, (*type)->name);
    }
    arena_free(&scratch);
    for (size_t i = 0; i < raters->count; i++)
        if (rater_is_personal(&raters->items[i]))
            strings_add_unique(packing->arena, names, raters->items[i].task);
    return ok &&
           (names->count == 1 ||
            error_usage(error,
                        "the study has no plan; draw one with `assay plan`, or name a task with --task%s%s",
                        names->count ? ": " : "", strings_join(packing->arena, names, ", ")));
}

static bool add_plan(const Packing *packing, const char *task, const IntList *rows, bool must_exist,
                     PlanList *plans, Error *error) {
    Plan plan;
    if (!plan_load(packing->store, packing->arena, task,
                   (PlanScope){.person = packing->request->person, .rows = rows}, &plan, error))
        return false;
    if (plan.exists || !must_exist)
        LIST_PUSH(packing->arena, plans, plan);
    return true;
}

/* That of the task that is named, or else all that were drawn, or else that of the usual task. */
static bool load_plans(const Packing *packing, const IntList *rows, PlanList *plans, Error *error) {
    StringList planned = {0}, usual = {0};
    if (packing->request->task)
        return add_plan(packing, packing->request->task, rows, false, plans, error);
    bool ok = store_list_planned_tasks(packing->store, packing->arena, &planned, error);
    for (size_t i = 0; ok && i < planned.count; i++)
        ok = add_plan(packing, planned.items[i], rows, true, plans, error);
    return ok && (plans->count || (name_usual_task(packing, &packing->raters, rows, &usual, error) &&
                                   add_plan(packing, usual.items[0], rows, false, plans, error)));
}

static bool refuse_no_work(const Packing *packing, const StringList *planned, bool needs_scores,
                           Error *error) {
    const PackRequest *request = packing->request;
    if (planned->count && !strings_contain(planned, request->person))
        return error_set(error,
                         "there is no work for \"%s\"; use --for with one of %s, or add the name with "
                         "`assay plan`",
                         request->person, strings_join(packing->arena, planned, ", "));
    return error_set(error, "there is nothing to pack: no item%s can be given to %s%s",
                     request->selection.where ? " that matches --where" : "", request->person,
                     needs_scores ? "; grading needs `assay score` or `assay plan` first" : "");
}

static bool choose_tasks(Packing *packing, Error *error) {
    const PackRequest *request = packing->request;
    RaterList *raters = &packing->raters;
    StringList planned = {0};
    PlanList plans = {0};
    IntList rows = {0};
    bool needs_scores = false;
    if (string_starts(request->person, ALIAS_PREFIX))
        return error_set(error,
                         "a name that starts with " ALIAS_PREFIX " is an alias in a pack; choose another");
    if (!store_list_raters(packing->store, packing->arena, raters, error) ||
        !person_check(raters, request->person, error) ||
        !selection_rows(packing->store, packing->arena, &request->selection, &rows, error) ||
        !load_plans(packing, &rows, &plans, error))
        return false;
    for (size_t i = 0; i < plans.count; i++) {
        Plan plan = plans.items[i];
        if (!plan_find_labels(packing->store, packing->arena, &plan, error) ||
            (plan.type->uses_lexicon && packing->headwords.count == 0 &&
             !store_list_headwords(packing->store, packing->arena, &packing->headwords, error)) ||
            (!plan.exists && !list_unplanned(packing, raters, &rows, &plan, error)))
            return false;
        keep_own_entries(packing, &rows, &plan);
        if ((!plan.annotators.count && !person_check_spelling(raters, request->person, error)) ||
            !withhold(packing, &plan, error))
            return false;
        needs_scores = !plan.exists && plan.type->judges_verdicts;
        for (size_t j = 0; j < plan.annotators.count; j++)
            strings_add_unique(packing->arena, &planned, plan.annotators.items[j]);
        if (plan.entries.count)
            LIST_PUSH(packing->arena, &packing->tasks, plan);
    }
    return packing->tasks.count || refuse_no_work(packing, &planned, needs_scores, error);
}

static void list_items(Packing *packing) {
    Map places = {0};
    for (size_t task = 0; task < packing->tasks.count; task++) {
        const PlanEntries *entries = &packing->tasks.items[task].entries;
        for (size_t i = 0; i < entries->count; i++) {
            const PlanEntry *entry = &entries->items[i];
            const size_t place = map_number(packing->arena, &places, &entry->row, sizeof entry->row);
            if (place == packing->items.count)
                LIST_PUSH(packing->arena, &packing->items, (PackItem){.row = entry->row});
            LIST_PUSH(packing->arena, &packing->items.items[place].turns, (PackTurn){task, entry});
        }
    }
}

/* Writes the task's plan and guideline, and notes in `origins` which of the study's plans it came from. */
static bool write_task(const Packing *packing, const Plan *plan, cJSON *origins, Error *error) {
    Arena *arena = packing->arena;
    Plan blind = {.task = plan->task,
                  .type = plan->type,
                  .seed = plan->seed,
                  .ref = ALIAS_REF,
                  .key = ALIAS_KEY,
                  .start = plan->type->shape == SHAPE_CLAIMS ? ALIAS_START : NULL,
                  .labels = plan->labels,
                  .level = plan->level,
                  .shown = plan->shown,
                  .entries = plan->entries};
    LIST_PUSH(arena, &blind.annotators, packing->request->person);
    for (size_t i = 0; i < plan->judged.count; i++)
        LIST_PUSH(arena, &blind.judged, arena_printf(arena, ALIAS_PREFIX "%zu", i + 1));
    Record guideline;
    if (!store_get_record(packing->store, arena, RECORD_GUIDELINE, plan->task, &guideline, error))
        return false;
    json_set(origins, plan->task, cJSON_CreateString(plan->exists ? uid_text(plan->uid).text : ""));
    return plan_save(packing->pack, &blind, error) &&
           (!guideline.body || store_add_record(packing->pack, &guideline, NULL, error));
}

static bool fill(Packing *packing, Error *error) {
    Arena scratch = {0};
    cJSON *body = json_new_object(packing->arena), *origins = cJSON_AddObjectToObject(body, "plans");
    Withheld unlabelled = {0};
    packing->own.from = packing->store;
    bool ok =
        packing->headwords.count == 0 ||
        lexicon_find_unlabelled(packing->store, packing->arena, packing->request->person, &unlabelled, error);
    for (size_t i = 0; ok && i < packing->items.count; i++, arena_clear(&scratch))
        ok = progress_advance(packing->progress, "Packing", (int64_t)i, (int64_t)packing->items.count,
                              error) &&
             pack_item(packing, &scratch, &packing->items.items[i], error) &&
             lexicon_pack_examples(packing->store, &scratch, &packing->headwords, &unlabelled,
                                   packing->items.items[i].row, body, error) &&
             store_yield(packing->pack, error);
    arena_free(&scratch);
    for (size_t i = 0; ok && i < packing->tasks.count; i++)
        ok = write_task(packing, &packing->tasks.items[i], origins, error);
    const cJSON *mark = store_mark_amendments(packing->store, packing->arena);
    if (mark)
        json_set_copy(body, "after", mark);
    return ok && pack_passages(packing, error) && moves_write(&packing->own, packing->pack, error) &&
           store_revise_record(packing->pack, RECORD_PACK, packing->request->person, body, error);
}

bool pack_fill(Store *store, Store *pack, Arena *arena, const PackRequest *request, const Progress *progress,
               PackSummary *summary, Error *error) {
    Packing packing = {
        .store = store, .pack = pack, .arena = arena, .request = request, .progress = progress};
    store_begin_snapshot(store);
    bool ok = choose_tasks(&packing, error);
    list_items(&packing);
    ok =
        ok && store_begin_batch(pack, progress, error) && store_end_batch(pack, fill(&packing, error), error);
    store_end_snapshot(store);
    *summary =
        (PackSummary){.items = (int64_t)packing.items.count, .own_verdicts = (int64_t)packing.own.list.count};
    for (size_t i = 0; i < packing.tasks.count; i++)
        LIST_PUSH(arena, &summary->tasks, packing.tasks.items[i].task);
    arena_free(&packing.own.arena);
    return ok;
}

bool pack_make(Store *store, Arena *arena, const PackRequest *request, const Progress *progress,
               PackSummary *summary, Error *error) {
    const char *draft = store_name_draft(arena, request->path, "pack", error);
    if (!draft)
        return false;
    Store *pack = store_open(draft, STORE_CREATE, error);
    const bool ok = pack && store_drop_log(pack, error) &&
                    pack_fill(store, pack, arena, request, progress, summary, error);
    store_close(pack);
    return store_end_draft(draft, request->path, "pack", ok, error);
}
