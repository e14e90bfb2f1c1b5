/* Lists a person's own answers, and goes to one and back. */
#include "assay/study/work/own_answers.h"

#include "assay/base/strings.h"
#include "assay/tasks/ranking.h"
#include "assay/tasks/tasks.h"
#include "assay/text/display.h"
#include "work_state.h"

#include <string.h>

/* Without a plan the queue may be the whole of a large study, of which the person has touched little. */
static bool find_touched(Work *work, Arena *arena, Map *touched, Error *error) {
    StoredSteps steps = {0};
    IntList rows = {0};
    bool has_answered = false;
    for (size_t i = 0; i < work->raters.count; i++)
        has_answered |= string_equal(work->raters.items[i].name, work->rater);
    /* What was imported under their name is no step. */
    const Selection theirs = {
        .where = arena_printf(arena, "rater:%s OR is:skipped OR is:flagged", query_quote(arena, work->rater)),
        .person = work->rater,
        .task = work->request.task};
    if (!store_list_steps(work->store, arena, &steps, error) ||
        (has_answered && !selection_rows(work->store, arena, &theirs, &rows, error)))
        return false;
    for (size_t i = 0; i < steps.count; i++)
        LIST_PUSH(arena, &rows, steps.items[i].row);
    for (size_t i = 0; i < rows.count; i++)
        map_put(arena, touched, &rows.items[i], sizeof(int64_t));
    while (touched->count && !work_tally(work).is_counted)
        if (!work_count_more(work, error))
            return false;
    return true;
}

/* A plan has a word's alignments in the order of their scorers, which must not show. */
static int compare_units(const void *a, const void *b) {
    const Unit *first = a, *second = b;
    const int order = strverscmp(string_or(first->part.name, ""), string_or(second->part.name, ""));
    return order ? order : uid_compare(&first->of, &second->of);
}

static UnitList list_units(const Work *work, Arena *arena, size_t number, const VerdictList *mine) {
    UnitList units = {0};
    if (work->plan.exists) {
        const UnitList *planned = &work->entries.items[number].units;
        for (size_t i = 0; i < planned->count; i++)
            LIST_PUSH(arena, &units, planned->items[i]);
    }
    for (size_t i = 0; !work->plan.exists && i < mine->count; i++) {
        const Verdict *verdict = &mine->items[i];
        const Unit unit = {{verdict->part, NULL}, verdict->of};
        if (uid_is_set(verdict->of) == work->plan.type->judges_verdicts &&
            unit_find_verdict(&unit, 0, work->rater, mine) == verdict)
            LIST_PUSH(arena, &units, unit);
    }
    LIST_SORT(&units, compare_units);
    return units;
}

static bool add_item(const Work *work, Arena *arena, Arena *scratch, size_t number, OwnAnswers *answers,
                     Error *error) {
    const int32_t repeat = work_repeat_at(work, number);
    VerdictList mine;
    if (!work_get_mine(work, scratch, work_row_at(work, number), &mine, error))
        return false;
    const UnitList units = list_units(work, scratch, number, &mine);
    for (size_t i = 0; i < units.count; i++) {
        const Verdict *verdict = unit_find_verdict(&units.items[i], repeat, work->rater, &mine);
        if (!verdict)
            continue;
        const unsigned marks = (verdict->status == STATUS_SKIPPED ? OWN_SKIPPED : 0U) |
                               (verdict->flagged ? OWN_FLAGGED : 0U) | (verdict->note ? OWN_NOTED : 0U);
        LIST_PUSH(arena, answers,
                  (OwnAnswer){.number = number,
                              .unit = {{arena_string(arena, verdict->part), NULL}, verdict->of},
                              .marks = marks,
                              .is_practice = repeat == REPEAT_PRACTICE});
    }
    return true;
}

bool work_list_own(Work *work, Arena *arena, OwnAnswers *answers, Error *error) {
    Arena lists = {0}, scratch = {0};
    Map touched = {0};
    *answers = (OwnAnswers){0};
    store_begin_snapshot(work->store);
    bool ok = work->plan.exists || find_touched(work, &lists, &touched, error);
    for (size_t number = 0; ok && number < work_queue_size(work); number++, arena_clear(&scratch)) {
        const int64_t row = work_row_at(work, number);
        if (work->plan.exists || map_find(&touched, &row, sizeof row))
            ok = add_item(work, arena, &scratch, number, answers, error);
    }
    store_end_snapshot(work->store);
    arena_free(&scratch);
    arena_free(&lists);
    return ok;
}

/* Long candidates tend to start alike, so they go by the words that set them apart. */
static const char *name_candidate(Arena *arena, const char *text, const RangeList *telling,
                                  int32_t width_col) {
    if (text_width_col(text) <= width_col || telling->count == 0)
        return text_fit(arena, text, width_col);
    const Range rest = {telling->items[0].start_char, text_length_char(text)};
    return text_fit(arena,
                    arena_printf(arena, "%s%s", rest.start_char ? "…" : "", text_slice(arena, text, rest)),
                    width_col);
}

/* The candidates themselves, best first: their numbers mean nothing away from the question. */
static const char *describe_ranking(Arena *arena, const Item *item, const Verdict *verdict,
                                    int32_t part_col) {
    const IntList places = verdict_places(arena, verdict);
    const IntList shown = verdict_shown(arena, verdict, item->candidates.count);
    const RangeList *telling = ranking_differences(arena, item);
    StringList ranks = {0};
    for (int64_t place = 1; places.count == shown.count && place <= (int64_t)places.count; place++) {
        StringList tied = {0};
        for (size_t i = 0; i < shown.count; i++)
            if (places.items[shown.items[i]] == place)
                LIST_PUSH(arena, &tied,
                          name_candidate(arena, item->candidates.items[shown.items[i]].text,
                                         &telling[shown.items[i]], part_col));
        if (tied.count)
            LIST_PUSH(arena, &ranks, strings_join(arena, &tied, " = "));
    }
    return strings_join(arena, &ranks, " > ");
}

static const char *describe(const Work *work, Arena *arena, const Item *item, const Verdict *mine,
                            int32_t part_col) {
    if (mine && mine->standing == STANDING_CONFLICT)
        return "two answers";
    if (!mine || mine->status == STATUS_UNJUDGED)
        return mine && mine->has_spans ? "not finished" : "not answered";
    if (mine->status == STATUS_ANSWERED && work->plan.type->shape == SHAPE_RANKING)
        return describe_ranking(arena, item, mine, part_col);
    return task_describe(arena, mine);
}

bool work_describe_own(const Work *work, Arena *arena, const OwnAnswer *own, int32_t part_col,
                       OwnWords *words, Error *error) {
    WorkRow row;
    VerdictList verdicts;
    if (!work_peek(work, arena, own->number, &row, error) ||
        !work_get_mine(work, arena, row.item.row, &verdicts, error))
        return false;
    const Verdict *mine =
        unit_find_verdict(&own->unit, work_repeat_at(work, own->number), work->rater, &verdicts);
    *words = (OwnWords){item_headline(&row.item), describe(work, arena, &row.item, mine, part_col),
                        mine ? mine->note : NULL};
    Range word;
    if (own->unit.part.name && part_to_range(own->unit.part.name, &word))
        words->text =
            arena_printf(arena, "“%s” in %s", text_slice(arena, item_target(&row.item), word), words->text);
    return true;
}

WorkPlace work_place(const Work *work) {
    const Assignment *current = &work->current;
    return (WorkPlace){current->number, current->unit, current->is_finished,
                       clock_seconds() - work->shown_seconds, work->done};
}

bool work_visit(Work *work, const OwnAnswer *own, Error *error) {
    if (own->is_practice)
        return error_set(error, "A practice answer does not count, and stays as you gave it");
    if (!work_jump(work, own->number, error))
        return false;
    for (size_t i = 0; work->current.number == own->number && i < work->current.units.count; i++)
        if (compare_units(&work->current.units.items[i].unit, &own->unit) == 0) {
            work_select_unit(work, i);
            return true;
        }
    return error_set(error, "The task no longer asks this, so the answer stays as you gave it");
}

bool work_return(Work *work, const WorkPlace *place, Error *error) {
    if (!work_jump(work, place->number, error))
        return false;
    work_select_unit(work, place->unit);
    work->shown_seconds = clock_seconds() - place->seconds;
    work->current.is_finished = place->is_finished;
    return !place->is_finished || work->done >= place->done || work_advance(work, error);
}
