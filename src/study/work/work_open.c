/* Opens a person's work on a task: checks the request, and builds their queue with or without a plan. */
#include "assay/base/strings.h"
#include "assay/store/additions.h"
#include "assay/study/work/work_selection.h"
#include "assay/tasks/tasks.h"
#include "study/plan/judged.h"
#include "work_state.h"

#include <stdlib.h>

static bool refuse_stranger(Work *work, Error *error) {
    const char *person = work->request.person;
    if (work->pack.person)
        return error_set(error,
                         "%s is the pack of %s, and has no work for \"%s\"; if it is yours, leave out --as",
                         work->pack.path, work->pack.person, person);
    return error_set(error,
                     "the plan for %s has no work for \"%s\"; use --as with one of %s, or add the name "
                     "with `assay plan`",
                     work->plan.task, person, strings_join(&work->arena, &work->plan.annotators, ", "));
}

bool work_withholds(Work *work, int64_t row) {
    const char *task = withheld_for(&work->withheld, row);
    work->waits_for = string_or(work->waits_for, task);
    return task != NULL;
}

static bool queue_planned(Work *work, const Selection *selection, Error *error) {
    const char *person = work->request.person;
    if (work->plan.annotators.count && !strings_contain(&work->plan.annotators, person))
        return refuse_stranger(work, error);
    Arena arena = {0}, scratch = {0};
    IntList rows = {0};
    Map selected = {0};
    AddedRows added;
    bool ok = store_list_additions(work->store, &arena, NULL, &added, error) &&
              (!selection->where || selection_rows(work->store, &arena, selection, &rows, error));
    for (size_t i = 0; i < rows.count; i++)
        map_put(&arena, &selected, &rows.items[i], sizeof(int64_t));
    for (size_t i = 0; ok && i < work->plan.entries.count; i++) {
        const PlanEntry *entry = &work->plan.entries.items[i];
        map_number(&work->arena, &work->turns, &entry->row, sizeof entry->row);
        if (!entry->row || added_rows_contain(&added.withdrawn, entry->row) ||
            (selection->where && !map_find(&selected, &entry->row, sizeof entry->row)))
            continue;
        if ((work->request.adjudicates || entry_shows_answers(entry)) && work_withholds(work, entry->row))
            continue;
        VerdictList mine;
        ok = work_get_mine(work, &scratch, entry->row, &mine, error);
        LIST_PUSH(&work->arena, &work->entries, *entry);
        work->units += (int64_t)entry->units.count;
        work->done += (int64_t)work_count_done(&entry->units, entry->repeat, work->rater, &mine);
        arena_clear(&scratch);
    }
    arena_free(&scratch);
    arena_free(&arena);
    return ok;
}

static bool queue_unplanned(Work *work, Selection selection, Error *error) {
    StringList kinds = {0};
    for (ItemKind kind = 0; kind < ITEM_KIND_COUNT; kind++)
        if (work->plan.type->kinds >> kind & 1U)
            LIST_PUSH(&work->arena, &kinds, arena_printf(&work->arena, "kind:%s", item_kind_name(kind)));
    /* Parsed alone first, so that a stray bracket cannot pair with ours. */
    if (!query_parse(&work->arena, selection.where, error))
        return false;
    selection.where = arena_printf(&work->arena, "(%s) (%s)", strings_join(&work->arena, &kinds, " OR "),
                                   string_or(selection.where, ""));
    if (work->plan.type->judges_verdicts)
        work->plan.judged = judged_by_default(&work->arena, &work->raters, work->request.ref);
    work->filter = selection_open(work->store, &work->arena, &selection, error);
    return work->filter != NULL;
}

static bool is_partial(const TaskType *type, const Verdict *verdict) {
    return type->is_partial && verdict->status == STATUS_ANSWERED && verdict->repeat != REPEAT_PRACTICE &&
           type->is_partial(verdict);
}

static bool resume_draft(Work *work, Error *error) {
    int64_t row = 0;
    Uid uid = {0};
    VerdictList mine = {0};
    if (!store_last_action(work->store, work->request.task, work->rater, &row, &uid, error) ||
        (row && !work_get_mine(work, &work->arena, row, &mine, error)))
        return false;
    for (size_t i = 0; i < mine.count; i++)
        if ((mine.items[i].status == STATUS_UNJUDGED && mine.items[i].has_spans) ||
            (!work->request.adjudicates && is_partial(work->plan.type, &mine.items[i])))
            return work_go_to(work, row, &mine.items[i], error);
    return true;
}

Selection work_selection(const Work *work) {
    const WorkRequest *request = &work->request;
    return (Selection){.where = request->where,
                       .ref = request->ref,
                       .person = work->rater,
                       .task = request->task,
                       .shown_meta = work->shown_meta};
}

static bool queue(Work *work, Error *error) {
    WorkRequest *request = &work->request;
    const PlanScope scope = {.person = request->person, .omits_entries = request->adjudicates};
    if (!store_list_raters(work->store, &work->arena, &work->raters, error) ||
        !person_check(&work->raters, request->person, error) ||
        !plan_load(work->store, &work->arena, request->task, scope, &work->plan, error))
        return false;
    if (!work->plan.annotators.count && !person_check_spelling(&work->raters, request->person, error))
        return false;
    request->ref = string_or(request->ref, work->plan.ref);
    work->rater = request->adjudicates ? RATER_ADJUDICATED : request->person;
    work->shown_meta = plan_shown_meta(&work->arena, &work->plan);
    if (!guideline_get(work->store, &work->arena, &work->plan, &work->guideline, error) ||
        !plan_find_labels(work->store, &work->arena, &work->plan, error) ||
        (request->verify && !work_plan_verifying(work, error)) ||
        (request->adjudicates && !work_plan_adjudicating(work, error)))
        return false;
    const WorkMode mode = request->adjudicates ? MODE_ADJUDICATING
                          : request->verify    ? MODE_VERIFYING
                                               : MODE_PLANNED;
    if (!request->is_unblinded &&
        (request->adjudicates || plan_shows_answers(&work->plan, request->person)) &&
        !withheld_find(work->store, &work->arena, &work->plan, request->person, mode, &work->withheld, error))
        return false;
    const Selection selection = work_selection(work);
    return work->plan.exists ? queue_planned(work, &selection, error)
                             : queue_unplanned(work, selection, error);
}

static bool start(Work *work, Error *error) {
    const WorkRequest *request = &work->request;
    bool is_open = false, found = false;
    if (!work_find_pack(work, error) || !queue(work, error) ||
        (work->plan.type->uses_lexicon && !work_load_lexicon(work, error)) ||
        !work_take_first(work, &is_open, &found, error))
        return false;
    work->current.is_finished = !is_open;
    if (is_open)
        return resume_draft(work, error);
    if (!found && work->waits_for)
        return error_set(
            error,
            "this would show the answers to %s, which %s has yet to do on the same items; do that "
            "first with --task %s%s%s",
            work->waits_for, request->person, work->waits_for,
            request->verify || request->adjudicates ? " alone" : "",
            work->pack.person ? "" : ", or add --unblind, which is recorded");
    if (!found && work->plan.exists && !request->verify && !request->adjudicates)
        return error_set(error, "the plan for %s gives %s no item%s", request->task, request->person,
                         request->where ? " that matches the filter" : "");
    return found || error_set(error, "no item%s can be given the task %s, which needs %s%s",
                              request->where ? " that matches the filter" : "", request->task,
                              task_name_kinds(&work->arena, work->plan.type),
                              work->plan.type->judges_verdicts ? " with a source" : "");
}

static Work *work_new(Store *store, const WorkRequest *request) {
    Work *work = memory_new(1, sizeof *work);
    work->store = store;
    work->request = (WorkRequest){
        .person = arena_string(&work->arena, request->person),
        .task = arena_string(&work->arena, request->task),
        .where = string_empty(request->where) ? NULL : arena_string(&work->arena, request->where),
        .ref = arena_string(&work->arena, request->ref),
        .verify = arena_string(&work->arena, request->verify),
        .adjudicates = request->adjudicates,
        .is_unblinded = request->is_unblinded};
    for (size_t i = 0; i < request->raters.count; i++)
        strings_add_unique(&work->arena, &work->request.raters, request->raters.items[i]);
    return work;
}

bool work_count_disputes(Store *store, const WorkRequest *request, WorkDisputes *disputes, Error *error) {
    Work *work = work_new(store, request);
    work->request.is_unblinded = true; /* nothing is shown, and every dispute counts */
    const bool ok = queue(work, error);
    *disputes = work_disputes(work);
    work_close(work);
    return ok;
}

Work *work_open(Store *store, const WorkRequest *request, Error *error) {
    Work *work = work_new(store, request);
    if (start(work, error))
        return work;
    work_close(work);
    return NULL;
}

void work_close(Work *work) {
    if (!work)
        return;
    if (work->worker)
        worker_close(work->worker, 0);
    arena_free(&work->item_arena);
    arena_free(&work->arena);
    free(work);
}

const WorkRequest *work_request(const Work *work) {
    return &work->request;
}

const TaskType *work_type(const Work *work) {
    return work->plan.type;
}

const StringList *work_labels(const Work *work) {
    return &work->plan.labels;
}

const Guideline *work_guideline(const Work *work) {
    return &work->guideline;
}

const WorkPack *work_pack(const Work *work) {
    return work->pack.person ? &work->pack : NULL;
}

WorkDisputes work_disputes(const Work *work) {
    return (WorkDisputes){work->agreed, work->single, work->units, work->done};
}

const char *work_waits_for(const Work *work) {
    return work->waits_for;
}

const Assignment *work_current(const Work *work) {
    return &work->current;
}

WorkTally work_tally(const Work *work) {
    return (WorkTally){work_queue_size(work), work->plan.exists || filter_is_done(work->filter), work->units,
                       work->done};
}
