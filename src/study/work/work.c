/* A person's queue for a task: loading its items blind, and finding the next unit to judge. */
#include "assay/base/map.h"
#include "assay/base/random.h"
#include "assay/base/strings.h"
#include "assay/store/rounds.h"
#include "assay/tasks/tasks.h"
#include "study/plan/asked_parts.h"
#include "study/plan/judged.h"
#include "work_blank.h"
#include "work_state.h"

#include <stdlib.h>

size_t work_queue_size(const Work *work) {
    return work->plan.exists ? work->entries.count : work->rows.count;
}

int64_t work_row_at(const Work *work, size_t number) {
    return work->plan.exists ? work->entries.items[number].row : work->rows.items[number];
}

int32_t work_repeat_at(const Work *work, size_t number) {
    return work->plan.exists ? work->entries.items[number].repeat : 0;
}

/* Lengthens the queue until it has that number, or is whole. */
static bool reach(Work *work, size_t number, Error *error) {
    while (!work->plan.exists && number >= work->rows.count && !filter_is_done(work->filter))
        if (!filter_step(work->filter, &work->arena, &work->rows, error))
            return false;
    return true;
}

bool work_get_mine(const Work *work, Arena *arena, int64_t row, VerdictList *mine, Error *error) {
    return store_get_verdicts(work->store, arena, row,
                              (VerdictRequest){.task = work->request.task, .rater = work->rater}, mine,
                              error);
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
    const int64_t row = work_row_at(work, number);
    /* A plan may point at a run that is no longer the latest, or into an earlier round. */
    const VerdictRequest judged = {.task = type->judges_verdicts ? JUDGED_TASK : NULL,
                                   .with_words = detail == ITEM_WHOLE,
                                   .with_history = work->plan.exists};
    *turn = (Turn){0};
    if (!store_get_item(work->store, arena, row, detail, &turn->item, error) ||
        !work_get_mine(work, arena, row, &turn->mine, error) ||
        ((type->judges_verdicts || work->plan.judged.count || work->request.verify) &&
         ((!work->plan.exists && !work_score_now(work, number, error)) ||
          !store_get_verdicts(work->store, arena, row, judged, &turn->judged, error))))
        return false;
    if (work->plan.exists) {
        const PlanEntry *entry = &work->entries.items[number];
        turn->repeat = entry->repeat;
        for (size_t i = 0; i < entry->units.count; i++)
            if ((!type->judges_verdicts && !uid_is_set(entry->units.items[i].of)) ||
                verdicts_find_uid(&turn->judged, entry->units.items[i].of))
                LIST_PUSH(arena, &turn->units, entry->units.items[i]);
    } else if (type->list_parts) {
        if (work_withholds(work, row))
            return true;
        const PartList parts = asked_parts(arena, type, &turn->item,
                                           verdicts_find(&turn->judged, JUDGED_TASK, work->request.ref));
        turn->units = judged_units(arena, &work->plan, &parts, &turn->judged);
    } else {
        LIST_PUSH(arena, &turn->units, (Unit){0});
    }
    return true;
}

size_t work_count_done(const UnitList *units, int32_t repeat, const char *person, const VerdictList *mine) {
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
    const TaskType *type = verdict ? task_type_find(verdict->type) : NULL;
    if (!type)
        return NULL;
    Verdict *copy = ARENA_NEW(arena, Verdict, 1);
    *copy = task_strip(arena, type, verdict);
    return copy;
}

static void attach_mine(Work *work, const VerdictList *mine) {
    for (size_t i = 0; i < work->current.units.count; i++) {
        WorkUnit *unit = &work->current.units.items[i];
        unit->mine = unit_find_verdict(&unit->unit, work->repeat, work->rater, mine);
        const bool is_due = work->current.is_practice && unit_is_done(unit->mine);
        unit->solution = is_due ? unnamed(&work->item_arena,
                                          unit_find_verdict(&unit->unit, 0, work->plan.key, &work->others))
                                : NULL;
    }
}

const Verdict *work_solution(Work *work) {
    const Unit *unit = &work->current.units.items[work->current.unit].unit;
    return work->current.is_practice
               ? unnamed(&work->item_arena, unit_find_verdict(unit, 0, work->plan.key, &work->others))
               : NULL;
}

static VerdictList list_rivals(Work *work, const Unit *unit) {
    VerdictList rivals = work_contenders(work, &work->item_arena, unit, &work->others);
    for (size_t i = 0; i < rivals.count; i++) {
        const Verdict whole = rivals.items[i];
        rivals.items[i] = task_strip(&work->item_arena, work->plan.type, &whole);
        rivals.items[i].note = whole.note;
        for (size_t j = 0; j < whole.spans.count; j++)
            rivals.items[i].spans.items[j].note = whole.spans.items[j].note;
    }
    Random random = {hash_string(string_or(unit->part.name, ""), work->current.seed)};
    random_shuffle(&random, rivals.items, rivals.count, sizeof(Verdict));
    return rivals;
}

bool work_refresh(Work *work, Error *error) {
    VerdictList mine;
    if (!work_get_mine(work, &work->item_arena, work->current.item.row, &mine, error))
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

/* Without a plan a question's turn is its place among the study's questions: were it the row, items of other
 * kinds would use up turns and upset the balance. */
static bool find_turn(Work *work, const Item *item, uint64_t *turn, Error *error) {
    const int64_t *planned = map_find(&work->turns, &item->row, sizeof item->row);
    *turn = (uint64_t)(planned ? *planned : item->row - 1);
    if (planned || item->kind != ITEM_QUESTION)
        return true;
    if (!work->question_filter &&
        !(work->question_filter =
              selection_open(work->store, &work->arena, &(Selection){.where = "kind:question"}, error)))
        return false;
    IntList *rows = &work->question_rows;
    while ((rows->count == 0 || rows->items[rows->count - 1] < item->row) &&
           !filter_is_done(work->question_filter))
        if (!filter_step(work->question_filter, &work->arena, rows, error))
            return false;
    const int64_t *found =
        rows->count ? bsearch(&item->row, rows->items, rows->count, sizeof item->row, integer_compare) : NULL;
    *turn = found ? (uint64_t)(found - rows->items) : *turn;
    return true;
}

/* Disputes are found among verdicts, which do not say what type the reference gave a word. */
static void find_strata(const Work *work, Arena *arena, Turn *turn) {
    if (!work->request.adjudicates || !work->plan.type->list_parts)
        return;
    const PartList parts = work->plan.type->list_parts(
        arena, &turn->item, verdicts_find(&turn->judged, JUDGED_TASK, work->plan.ref));
    for (size_t i = 0; i < turn->units.count; i++)
        for (size_t j = 0; j < parts.count; j++)
            if (string_equal(turn->units.items[i].part.name, parts.items[j].name))
                turn->units.items[i].part = parts.items[j];
}

/* Whose answers another task has shown the person on the item, such as the reference's to a grader. */
static bool list_seen(const Work *work, Arena *arena, int64_t row, StringList *seen, Error *error) {
    const char *topic = work->plan.type->topic;
    VerdictList theirs = {0};
    if (topic && !work->request.adjudicates &&
        !store_get_verdicts(work->store, arena, row, (VerdictRequest){.rater = work->rater}, &theirs, error))
        return false;
    for (size_t i = 0; i < theirs.count; i++) {
        const Verdict *verdict = &theirs.items[i];
        const TaskType *type = task_type_find(verdict->type);
        if (!type || !string_equal(type->topic, topic) ||
            !(uid_is_set(verdict->of) ||
              (verdict->repeat == REPEAT_PRACTICE && !string_equal(verdict->task, work->request.task))))
            continue;
        const StringList names = json_strings(arena, json_get(verdict->fields, "visible"));
        for (size_t j = 0; j < names.count; j++)
            strings_add_unique(arena, seen, names.items[j]);
    }
    return true;
}

/* Whose answers the person was shown in adjudicating the item. */
static bool add_adjudicated(const Work *work, Arena *arena, int64_t row, StringList *seen, Error *error) {
    const VerdictRequest request = {
        .task = work->request.task, .rater = RATER_ADJUDICATED, .with_history = true};
    VerdictList outcomes = {0};
    if (!work->request.adjudicates && !store_get_verdicts(work->store, arena, row, request, &outcomes, error))
        return false;
    for (size_t i = 0; i < outcomes.count; i++) {
        const cJSON *fields = outcomes.items[i].fields;
        const StringList names = json_strings(arena, json_get(fields, "visible"));
        for (size_t j = 0; string_equal(json_get_string(fields, "by"), work->rater) && j < names.count; j++)
            if (!string_equal(names.items[j], work->rater))
                strings_add_unique(arena, seen, names.items[j]);
    }
    return true;
}

/* Makes the item, which has units, the one in hand. */
static bool take(Work *work, size_t number, Error *error) {
    Arena arena = {0};
    Turn turn;
    uint64_t turn_number = 0;
    VerdictList others = {0};
    StringList seen = {0};
    if (!load_turn(work, &arena, number, ITEM_WHOLE, &turn, error) ||
        !find_turn(work, &turn.item, &turn_number, error) ||
        !list_seen(work, &arena, turn.item.row, &seen, error) ||
        !add_adjudicated(work, &arena, turn.item.row, &seen, error) ||
        ((work->request.adjudicates || turn.repeat == REPEAT_PRACTICE) &&
         !store_get_verdicts(work->store, &arena, turn.item.row, (VerdictRequest){.task = work->request.task},
                             &others, error)) ||
        (turn.repeat == REPEAT_PRACTICE &&
         !rounds_add_earlier(work->store, &arena, &work->raters, &work->plan, turn.item.row, work->plan.key,
                             &others, error)) ||
        (turn.units.count == 0 && !error_set(error, "the item was rescored meanwhile; try again"))) {
        arena_free(&arena);
        return false;
    }
    const Uid lot = uid_add_integer(uid_add_string(turn.item.uid, work->request.person), turn.repeat);
    Assignment next = {
        .item = turn.item, .number = number, .seed = hash_bytes(&lot, sizeof lot, work->plan.seed)};
    next.turn = turn_number;
    next.person_seed = hash_string(work->request.person, work->plan.seed);
    next.is_practice = turn.repeat == REPEAT_PRACTICE;
    task_blind(&arena, work->shown_meta, &next.item);
    work_level_case(work, &arena, &next.item);
    find_strata(work, &arena, &turn);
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
    work->others = others;
    work->seen = seen;
    for (size_t i = 0; work->request.adjudicates && i < next.units.count; i++)
        next.units.items[i].rivals = list_rivals(work, &next.units.items[i].unit);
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
        if (!(ok = reach(work, number, error)) || number >= work_queue_size(work))
            break;
        Turn turn;
        ok = load_turn(work, &arena, number, ITEM_BRIEF, &turn, error);
        *found =
            ok &&
            turn.units.count >
                (search.wants_open ? work_count_done(&turn.units, turn.repeat, work->rater, &turn.mine) : 0);
        ok = ok && (!*found || take(work, number, error));
        arena_clear(&arena);
    }
    arena_free(&arena);
    return ok;
}

bool work_take_first(Work *work, bool *is_open, bool *found, Error *error) {
    *found = false;
    return take_first(work, (Search){0, SIZE_MAX, 1, true}, is_open, error) &&
           (*is_open || take_first(work, (Search){0, SIZE_MAX, 1, false}, found, error));
}

bool work_move(Work *work, int direction, bool *moved, Error *error) {
    return take_first(work, (Search){work->current.number + (size_t)direction, SIZE_MAX, direction, false},
                      moved, error);
}

bool work_jump(Work *work, size_t number, Error *error) {
    bool found = false;
    return take_first(work, (Search){number, number + 1, 1, false}, &found, error);
}

bool work_peek(const Work *work, Arena *arena, size_t number, WorkRow *row, Error *error) {
    VerdictList mine;
    if (!store_get_item(work->store, arena, work_row_at(work, number), ITEM_BRIEF, &row->item, error) ||
        !work_get_mine(work, arena, row->item.row, &mine, error))
        return false;
    task_blind(arena, work->shown_meta, &row->item);
    work_level_case(work, arena, &row->item);
    row->mine = unit_find_verdict(&(Unit){0}, work_repeat_at(work, number), work->rater, &mine);
    return true;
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
        if (number >= work_queue_size(work))
            return work_refresh(work, error);
        if (work_row_at(work, number) != row ||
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
