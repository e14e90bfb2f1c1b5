/* A person's queue for a task: loading its items blind, and finding the next unit to judge. */
#include "assay/base/map.h"
#include "assay/base/random.h"
#include "assay/base/strings.h"
#include "assay/tasks/tasks.h"
#include "judged.h"
#include "work_state.h"

#include <stdlib.h>

static size_t queue_size(const Work *work) {
    return work->plan.exists ? work->entries.count : work->rows.count;
}

static int64_t row_at(const Work *work, size_t number) {
    return work->plan.exists ? work->entries.items[number].row : work->rows.items[number];
}

/* Lengthens the queue until it has that number, or is whole. */
static bool reach(Work *work, size_t number, Error *error) {
    while (!work->plan.exists && number >= work->rows.count && !filter_is_done(work->filter))
        if (!filter_step(work->filter, &work->arena, &work->rows, error))
            return false;
    return true;
}

static bool get_mine(const Work *work, Arena *arena, int64_t row, VerdictList *mine, Error *error) {
    return store_get_verdicts(work->store, arena, row,
                              (VerdictRequest){.task = work->request.task, .rater = work->request.person},
                              mine, error);
}

/* An item with the units that the person is asked about; none if the task cannot be put to it. */
typedef struct {
    Item item;
    VerdictList judged, mine;
    UnitList units;
    int32_t repeat;
} Turn;

static bool load_turn(Work *work, Arena *arena, size_t number, ItemDetail detail, Turn *turn, Error *error) {
    const TaskType *type = work->plan.type;
    const int64_t row = row_at(work, number);
    /* A plan may point at a run that is no longer the latest. */
    const VerdictRequest judged = {
        .task = JUDGED_TASK, .with_words = detail == ITEM_WHOLE, .with_history = work->plan.exists};
    *turn = (Turn){0};
    if (!store_get_item(work->store, arena, row, detail, &turn->item, error) ||
        !get_mine(work, arena, row, &turn->mine, error) ||
        (type->judges_verdicts &&
         ((!work->plan.exists && !work_score_now(work, number, error)) ||
          !store_get_verdicts(work->store, arena, row, judged, &turn->judged, error))))
        return false;
    if (work->plan.exists) {
        const PlanEntry *entry = &work->entries.items[number];
        turn->repeat = entry->repeat;
        for (size_t i = 0; i < entry->units.count; i++)
            if (!type->judges_verdicts || verdicts_find_uid(&turn->judged, entry->units.items[i].of))
                LIST_PUSH(arena, &turn->units, entry->units.items[i]);
    } else if (type->list_parts) {
        const PartList parts = type->list_parts(arena, &turn->item,
                                                verdicts_find(&turn->judged, JUDGED_TASK, work->request.ref));
        turn->units = judged_units(arena, &parts, &work->plan.judged, &turn->judged);
    } else {
        LIST_PUSH(arena, &turn->units, (Unit){0});
    }
    return true;
}

static size_t count_done(const UnitList *units, int32_t repeat, const char *person, const VerdictList *mine) {
    size_t done = 0;
    for (size_t i = 0; mine->count && i < units->count; i++)
        done += unit_is_done(unit_find_verdict(&units->items[i], repeat, person, mine));
    return done;
}

/* The same grader must not always see the same scorer first. */
static void shuffle_within_parts(UnitList *units, uint64_t seed) {
    Random random = {seed};
    for (size_t first = 0, end = 0; first < units->count; first = end) {
        while (end < units->count && string_equal(units->items[end].part.name, units->items[first].part.name))
            end++;
        random_shuffle(&random, units->items + first, end - first, sizeof(Unit));
    }
}

static const Verdict *unnamed(Arena *arena, const Verdict *verdict) {
    if (!verdict)
        return NULL;
    Verdict *copy = ARENA_NEW(arena, Verdict, 1);
    *copy = (Verdict){.uid = verdict->uid,
                      .task = verdict->task,
                      .type = verdict->type,
                      .rater = "",
                      .has_spans = true,
                      .spans = verdict->spans,
                      .words = verdict->words};
    return copy;
}

static void attach_mine(Work *work, const VerdictList *mine) {
    for (size_t i = 0; i < work->current.units.count; i++) {
        WorkUnit *unit = &work->current.units.items[i];
        unit->mine = unit_find_verdict(&unit->unit, work->repeat, work->request.person, mine);
    }
}

bool work_refresh(Work *work, Error *error) {
    VerdictList mine;
    if (!get_mine(work, &work->item_arena, work->current.item.row, &mine, error))
        return false;
    attach_mine(work, &mine);
    return true;
}

static bool select_open_unit(Work *work, size_t first) {
    for (size_t i = first; i < work->current.units.count; i++)
        if (!unit_is_done(work->current.units.items[i].mine)) {
            work_select_unit(work, i);
            return true;
        }
    return false;
}

/* Makes the item, which has units, the one in hand. */
static bool take(Work *work, size_t number, Error *error) {
    Arena arena = {0};
    Turn turn;
    if (!load_turn(work, &arena, number, ITEM_WHOLE, &turn, error) ||
        (turn.units.count == 0 && !error_set(error, "the item was rescored meanwhile; try again"))) {
        arena_free(&arena);
        return false;
    }
    const Uid lot = uid_add_integer(uid_add_string(turn.item.uid, work->request.person), turn.repeat);
    Assignment next = {
        .item = turn.item, .number = number, .seed = hash_bytes(&lot, sizeof lot, work->plan.seed)};
    task_blind(&arena, work->plan.type, &next.item);
    next.item.set = NULL;
    next.item.other_sets = (StringList){0};
    shuffle_within_parts(&turn.units, next.seed);
    for (size_t i = 0; i < turn.units.count; i++)
        LIST_PUSH(
            &arena, &next.units,
            (WorkUnit){.unit = turn.units.items[i],
                       .judged = unnamed(&arena, verdicts_find_uid(&turn.judged, turn.units.items[i].of))});
    arena_free(&work->item_arena);
    work->item_arena = arena;
    work->current = next;
    work->whole_item = turn.item;
    work->judged_verdicts = turn.judged;
    work->repeat = turn.repeat;
    attach_mine(work, &turn.mine);
    if (!select_open_unit(work, 0))
        work_select_unit(work, 0);
    return true;
}

typedef struct {
    size_t first, end; /* going backwards, the search stops at 0 */
    int direction;
    bool wants_open;
} Search;

/* Takes the first item on the way that has units, or open ones. */
static bool take_first(Work *work, Search search, bool *found, Error *error) {
    Arena arena = {0};
    bool ok = true;
    *found = false;
    for (size_t number = search.first; ok && !*found && number < search.end;
         number += (size_t)search.direction) {
        if (!(ok = reach(work, number, error)) || number >= queue_size(work))
            break;
        Turn turn;
        ok = load_turn(work, &arena, number, ITEM_BRIEF, &turn, error);
        *found = ok && turn.units.count > (search.wants_open ? count_done(&turn.units, turn.repeat,
                                                                          work->request.person, &turn.mine)
                                                             : 0);
        ok = ok && (!*found || take(work, number, error));
        arena_clear(&arena);
    }
    arena_free(&arena);
    return ok;
}

bool work_move(Work *work, int direction, bool *moved, Error *error) {
    return take_first(work, (Search){work->current.number + (size_t)direction, SIZE_MAX, direction, false},
                      moved, error);
}

void work_select_unit(Work *work, size_t unit) {
    work->current.unit = MIN(unit, work->current.units.count - 1);
    work->current.is_finished = false;
    /* Spans are marked over several visits, whose times add up. */
    const Verdict *mine = work->current.units.items[work->current.unit].mine;
    work->shown_seconds =
        clock_seconds() - (mine && mine->has_spans ? json_get_number(mine->fields, "seconds", 0) : 0);
}

bool work_advance(Work *work, Error *error) {
    const size_t next = work->current.number + 1;
    bool found = select_open_unit(work, work->current.unit + 1) || select_open_unit(work, 0);
    if ((!found && !take_first(work, (Search){next, SIZE_MAX, 1, true}, &found, error)) ||
        (!found && !take_first(work, (Search){0, next, 1, true}, &found, error)))
        return false;
    work->current.is_finished = !found;
    return true;
}

bool work_go_to(Work *work, int64_t row, const Verdict *verdict, Error *error) {
    for (size_t number = 0; reach(work, number, error); number++) {
        if (number >= queue_size(work))
            return work_refresh(work, error);
        if (row_at(work, number) != row ||
            (work->plan.exists && work->entries.items[number].repeat != verdict->repeat))
            continue;
        bool found = false;
        if (!take_first(work, (Search){number, number + 1, 1, false}, &found, error))
            return false;
        for (size_t i = 0; found && i < work->current.units.count; i++) {
            const Unit *unit = &work->current.units.items[i].unit;
            if (uid_equal(unit->of, verdict->of) && string_equal(unit->part.name, verdict->part))
                work_select_unit(work, i);
        }
        return true;
    }
    return false;
}

static bool queue_planned(Work *work, const Selection *selection, Error *error) {
    const char *person = work->request.person;
    if (work->plan.annotators.count && !strings_contain(&work->plan.annotators, person))
        return error_set(error,
                         "the plan for %s has no work for \"%s\"; use --as with one of %s, or add the name "
                         "with `assay plan`",
                         work->plan.task, person, strings_join(&work->arena, &work->plan.annotators, ", "));
    Arena arena = {0}, scratch = {0};
    IntList rows = {0};
    Map selected = {0};
    bool ok = !selection->where || selection_rows(work->store, &arena, selection, &rows, error);
    for (size_t i = 0; i < rows.count; i++)
        map_put(&arena, &selected, &rows.items[i], sizeof(int64_t));
    for (size_t i = 0; ok && i < work->plan.entries.count; i++) {
        const PlanEntry *entry = &work->plan.entries.items[i];
        if (!entry->row || !entry_is_for(entry, person) ||
            (selection->where && !map_find(&selected, &entry->row, sizeof entry->row)))
            continue;
        VerdictList mine;
        ok = get_mine(work, &scratch, entry->row, &mine, error);
        LIST_PUSH(&work->arena, &work->entries, *entry);
        work->units += (int64_t)entry->units.count;
        work->done += (int64_t)count_done(&entry->units, entry->repeat, person, &mine);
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

static bool resume_draft(Work *work, Error *error) {
    int64_t row = 0;
    Uid uid = {0};
    VerdictList mine = {0};
    if (!store_last_action(work->store, work->request.task, work->request.person, &row, &uid, error) ||
        (row && !get_mine(work, &work->arena, row, &mine, error)))
        return false;
    for (size_t i = 0; i < mine.count; i++)
        if (mine.items[i].status == STATUS_UNJUDGED && mine.items[i].has_spans)
            return work_go_to(work, row, &mine.items[i], error);
    return true;
}

static bool start(Work *work, Error *error) {
    WorkRequest *request = &work->request;
    if (!store_list_raters(work->store, &work->arena, &work->raters, error) ||
        !person_check(&work->raters, request->person, error) ||
        !plan_load(work->store, &work->arena, request->task, &work->plan, error))
        return false;
    request->ref = string_or(request->ref, work->plan.ref);
    const Selection selection = {.where = request->where,
                                 .ref = request->ref,
                                 .person = request->person,
                                 .task = request->task,
                                 .shown_meta = work->plan.type->shown_meta};
    bool is_open = false, found = false;
    if (!(work->plan.exists ? queue_planned(work, &selection, error)
                            : queue_unplanned(work, selection, error)) ||
        !take_first(work, (Search){0, SIZE_MAX, 1, true}, &is_open, error) ||
        (!is_open && !take_first(work, (Search){0, SIZE_MAX, 1, false}, &found, error)))
        return false;
    work->current.is_finished = !is_open;
    if (is_open)
        return resume_draft(work, error);
    return found ||
           error_set(error, "no item%s can be given the task %s%s",
                     request->where ? " that matches the filter" : "", request->task,
                     work->plan.type->judges_verdicts ? ", which needs an output with a source" : "");
}

Work *work_open(Store *store, const WorkRequest *request, Error *error) {
    Work *work = memory_new(1, sizeof *work);
    work->store = store;
    work->request =
        (WorkRequest){arena_string(&work->arena, request->person), arena_string(&work->arena, request->task),
                      string_empty(request->where) ? NULL : arena_string(&work->arena, request->where),
                      arena_string(&work->arena, request->ref)};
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

const Assignment *work_current(const Work *work) {
    return &work->current;
}

WorkTally work_tally(const Work *work) {
    return (WorkTally){queue_size(work), work->plan.exists || filter_is_done(work->filter), work->units,
                       work->done};
}

bool work_count_more(Work *work, Error *error) {
    return work->plan.exists || filter_step(work->filter, &work->arena, &work->rows, error);
}

bool work_check_suggester(const Work *work, const char *rater, Error *error) {
    Arena arena = {0};
    StringList scorers = {0};
    for (size_t i = 0; i < work->raters.count; i++) {
        const Rater *known = &work->raters.items[i];
        if ((known->origin == ORIGIN_MACHINE || known->has_words) && string_equal(known->task, JUDGED_TASK) &&
            !string_equal(known->name, RATER_GOLD) && !string_equal(known->name, work->request.ref))
            strings_add_unique(&arena, &scorers, known->name);
    }
    const bool ok =
        strings_contain(&scorers, rater) ||
        error_set(error,
                  "\"%s\" is no scorer with spans in this study, and only a scorer may suggest; use "
                  "suggest=true for the built-in one%s%s",
                  rater, scorers.count ? ", or one of: " : "", strings_join(&arena, &scorers, ", "));
    arena_free(&arena);
    return ok;
}

bool work_suggestions(const Work *work, Arena *arena, const char *rater, const Verdict **verdict,
                      Error *error) {
    VerdictList verdicts = {0};
    const bool ok =
        work_check_suggester(work, rater, error) &&
        store_get_verdicts(work->store, arena, work->whole_item.row,
                           (VerdictRequest){.task = JUDGED_TASK, .rater = rater}, &verdicts, error);
    *verdict = ok ? unnamed(arena, verdicts_find(&verdicts, JUDGED_TASK, rater)) : NULL;
    return ok;
}
