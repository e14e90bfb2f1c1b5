/* Writes a person's verdicts: answers, drafts, skips, flags, notes, and undoing any of them. */
#include "adjudication.h"
#include "assay/base/strings.h"
#include "assay/core/additions.h"
#include "assay/tasks/marks.h"
#include "assay/tasks/tasks.h"
#include "work_additions.h"
#include "work_blank.h"
#include "work_repeats.h"

#include <time.h>

static const WorkUnit *unit_in_hand(const Work *work) {
    return &work->current.units.items[work->current.unit];
}

/* The verdict in the slot now, or an empty one for it. */
static Verdict draft(const Work *work) {
    const WorkUnit *unit = unit_in_hand(work);
    if (unit->mine)
        return *unit->mine;
    const Verdict *judged = verdicts_find_uid(&work->judged_verdicts, unit->unit.of);
    return (Verdict){.task = work->request.task,
                     .type = work->plan.type->name,
                     .rater = work->rater,
                     .of = unit->unit.of,
                     .of_rater = judged ? judged->rater : NULL,
                     .part = unit->unit.part.name,
                     .repeat = work->repeat,
                     .status = STATUS_UNJUDGED};
}

static void clear_answer(Verdict *verdict, Status status) {
    verdict->status = status;
    verdict->has_spans = false;
    verdict->spans = (SpanList){0};
    verdict->score = (Score){0};
    verdict->fields = NULL;
}

static bool get_history(const Work *work, Arena *arena, int64_t row, VerdictList *history, Error *error) {
    const VerdictRequest request = {.task = work->request.task, .rater = work->rater, .with_history = true};
    return store_get_verdicts(work->store, arena, row, request, history, error);
}

/* What has been seen cannot be unseen, by undo or otherwise. */
static void keep_what_was_seen(Arena *arena, Verdict *verdict, const Verdict *earlier) {
    static const char *const keys[] = {"visible", "offered"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const StringList seen = json_strings(arena, json_get(earlier->fields, keys[i]));
        if (seen.count == 0)
            continue;
        StringList names = json_strings(arena, json_get(verdict->fields, keys[i]));
        for (size_t j = 0; j < seen.count; j++)
            strings_add_unique(arena, &names, seen.items[j]);
        verdict->fields = verdict->fields ? json_copy(arena, verdict->fields) : json_new_object(arena);
        json_set(verdict->fields, keys[i], cJSON_CreateStringArray(names.items, (int)names.count));
        if (json_get(earlier->fields, "suggestions"))
            marks_open_tally(verdict->fields);
    }
}

/* Whoever answers again on what they added is still its adder. */
static void keep_adder(Arena *arena, Verdict *verdict, const Verdict *earlier) {
    if (!verdict_is_addition(earlier) || verdict->status == STATUS_UNJUDGED || uid_is_set(verdict->undoes))
        return;
    verdict->fields = verdict->fields ? json_copy(arena, verdict->fields) : json_new_object(arena);
    json_set(verdict->fields, FIELD_ADDED, cJSON_CreateTrue());
}

/* Appends the verdict in place of its slot's heads. Call it inside a transaction, so that they are the heads
 * still when it is written. *gain is what it adds to the count of finished units. */
static bool append(const Work *work, Arena *arena, int64_t row, Verdict verdict, int *gain, Error *error) {
    VerdictList history;
    if (!get_history(work, arena, row, &history, error))
        return false;
    verdict.origin = ORIGIN_PERSON;
    verdict.replaces = (UidList){0};
    *gain = verdict.status != STATUS_UNJUDGED;
    bool is_addition = verdict_is_addition(&verdict);
    for (size_t i = 0; i < history.count; i++)
        if (verdict_is_head(&history.items[i]) && verdict_same_slot(&history.items[i], &verdict)) {
            LIST_PUSH(arena, &verdict.replaces, history.items[i].uid);
            *gain -= unit_is_done(&history.items[i]);
            keep_what_was_seen(arena, &verdict, &history.items[i]);
            keep_adder(arena, &verdict, &history.items[i]);
            is_addition |= verdict_is_addition(&history.items[i]);
        }
    *gain = is_addition ? 0 : *gain;
    int64_t withdrawn = 0;
    return store_add_verdict(work->store, row, &verdict, NULL, error) &&
           (work->request.adjudicates ||
            adjudication_review_item(work->store, arena, &work->raters, &work->plan, row, &withdrawn, error));
}

/* The verdicts of one step are known by their uids, each of which follows from the one before. */
static Uid next_in_step(Uid uid) {
    return uid_add_string(uid, "same step");
}

/* As append, with the first turn of a hidden repeat that it corrects. *last is the uid written last. */
static bool append_given(const Work *work, Arena *arena, int64_t row, Verdict verdict, int *gain, Uid *last,
                         Error *error) {
    VerdictList history = {0};
    Verdict carried;
    *last = verdict.uid;
    if ((verdict.repeat && !get_history(work, arena, row, &history, error)) ||
        !append(work, arena, row, verdict, gain, error))
        return false;
    if (!repeat_carry(arena, &history, &verdict, &carried))
        return true;
    carried.uid = *last = next_in_step(verdict.uid);
    return append(work, arena, row, carried, &(int){0}, error);
}

static bool write_verdict(Work *work, Verdict verdict, bool is_step, Error *error) {
    int gain = 0;
    verdict.uid = uid_random();
    verdict.undoes = is_step ? (Uid){0} : verdict.uid;
    verdict.replaces = (UidList){0};
    if (!task_validate(&verdict, &work->whole_item, error) || !store_begin(work->store, error) ||
        !store_end(
            work->store,
            append_given(work, &work->item_arena, work->whole_item.row, verdict, &gain, &(Uid){0}, error),
            error))
        return false;
    work->done += gain;
    return work_refresh(work, error);
}

static bool save(Work *work, Verdict verdict, Error *error) {
    return write_verdict(work, verdict, true, error);
}

void work_stamp_time(cJSON *object) {
    char text[32];
    struct tm utc;
    if (gmtime_r(&(time_t){time(NULL)}, &utc) && strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &utc))
        json_set(object, "time", cJSON_CreateString(text));
}

/* How long the unit was in hand, and when. */
static void stamp(Work *work, Verdict *verdict, const cJSON *fields) {
    verdict->fields = fields ? json_copy(&work->item_arena, fields) : json_new_object(&work->item_arena);
    json_set(verdict->fields, "seconds",
             cJSON_CreateNumber(round((clock_seconds() - work->shown_seconds) * 100) / 100));
    if (work->guideline.version)
        json_set(verdict->fields, "guideline", cJSON_CreateNumber(work->guideline.version));
    if (work->request.adjudicates)
        json_set(verdict->fields, "by", cJSON_CreateString(work->request.person));
    work_stamp_time(verdict->fields);
}

static void note_what_was_shown(Work *work, Verdict *verdict, const StringList *also_visible) {
    const Assignment *current = &work->current;
    StringList visible = {0};
    if (verdict->of_rater)
        strings_add_unique(&work->item_arena, &visible, verdict->of_rater);
    const VerdictList rivals =
        work_contenders(work, &work->item_arena, &unit_in_hand(work)->unit, &work->others);
    for (size_t i = 0; work->request.adjudicates && i < rivals.count; i++)
        strings_add_unique(&work->item_arena, &visible, rivals.items[i].rater);
    if (work->request.adjudicates)
        adjudication_note_overruled(&work->item_arena, work->plan.type, &work->weighed, &work->others,
                                    verdict);
    if (unit_in_hand(work)->solution)
        strings_add_unique(&work->item_arena, &visible, work->plan.key);
    if (verdict->of_rater && verdict->part) {
        size_t place = 1;
        while (place <= current->unit &&
               string_equal(current->units.items[current->unit - place].unit.part.name, verdict->part))
            place++;
        json_set(verdict->fields, "shown", cJSON_CreateNumber((double)place));
    }
    if (unit_in_hand(work)->unit.part.stratum)
        strings_add_unique(&work->item_arena, &visible,
                           work->plan.exists ? work->plan.ref : work->request.ref);
    for (size_t i = 0; !uid_is_set(verdict->of) && i < work->seen.count; i++)
        strings_add_unique(&work->item_arena, &visible, work->seen.items[i]);
    for (size_t i = 0; also_visible && i < also_visible->count; i++)
        strings_add_unique(&work->item_arena, &visible, also_visible->items[i]);
    json_set(verdict->fields, "visible",
             visible.count ? cJSON_CreateStringArray(visible.items, (int)visible.count)
                           : cJSON_CreateArray());
}

Verdict work_blank(Work *work) {
    const Verdict now = draft(work);
    Verdict verdict = {.task = now.task,
                       .type = now.type,
                       .rater = now.rater,
                       .of = now.of,
                       .of_rater = now.of_rater,
                       .part = now.part,
                       .repeat = now.repeat,
                       .status = STATUS_UNJUDGED,
                       .fields = json_new_object(&work->item_arena)};
    if (work->guideline.version)
        json_set(verdict.fields, "guideline", cJSON_CreateNumber(work->guideline.version));
    note_what_was_shown(work, &verdict, NULL);
    return verdict;
}

bool work_answer(Work *work, const Verdict *answer, const StringList *visible, Error *error) {
    Verdict verdict = draft(work);
    verdict.status = STATUS_ANSWERED;
    verdict.has_spans = answer->has_spans;
    verdict.spans = answer->spans;
    verdict.score = answer->score;
    stamp(work, &verdict, answer->fields);
    note_what_was_shown(work, &verdict, visible);
    return save(work, verdict, error);
}

/* A flag or a note carries the slot's answer along, and would so choose between two without asking. */
static bool check_no_rival(const Verdict *verdict, Error *error) {
    return verdict->standing != STANDING_CONFLICT ||
           error_set(error, "you have two answers here; give one again first");
}

static const cJSON *keep_corrections(Work *work, const Verdict *verdict) {
    const TaskType corrections = {.answer_keys = string_or(work->plan.type->correction_keys, "")};
    return task_strip(&work->item_arena, &corrections, verdict).fields;
}

typedef struct {
    VerdictText field;
    const char *value;
    Verdict stamped; /* what all the step's verdicts share, and the uid of the next */
    int gain;
} FieldChange;

static bool change_field(Work *work, Arena *arena, size_t number, FieldChange *change, Error *error) {
    WorkRow row;
    if (work_repeat_at(work, number) == REPEAT_PRACTICE && number != work->current.number)
        return error_set(error, "practice items are answered one at a time");
    if (!work_peek(work, arena, number, &row, error))
        return false;
    const bool is_label = change->field == VERDICT_LABEL;
    Verdict verdict = row.mine ? *row.mine
                               : (Verdict){.task = work->request.task,
                                           .type = work->plan.type->name,
                                           .rater = work->rater,
                                           .repeat = work_repeat_at(work, number),
                                           .status = STATUS_UNJUDGED};
    if (change->field == VERDICT_SENTIMENT && verdict.status != STATUS_ANSWERED)
        return error_set(error, "item %zu needs a label before a sentiment", number + 1);
    if (!is_label && !check_no_rival(&verdict, error))
        return false;
    const cJSON *earlier = task_strip(arena, work->plan.type, &verdict).fields;
    verdict.fields = earlier ? json_copy(arena, earlier) : json_new_object(arena);
    JSON_EACH(member, change->stamped.fields) {
        json_set_copy(verdict.fields, member->string, member);
    }
    verdict_set_text(arena, &verdict, change->field, change->value);
    verdict.status = is_label ? STATUS_ANSWERED : verdict.status;
    verdict.uid = next_in_step(change->stamped.uid);
    verdict.undoes = (Uid){0};
    verdict.replaces = (UidList){0};
    int gain = 0;
    const bool ok = task_validate(&verdict, &row.item, error) &&
                    append_given(work, arena, row.item.row, verdict, &gain, &change->stamped.uid, error);
    change->gain += gain;
    return ok;
}

bool work_set_field(Work *work, const IntList *numbers, VerdictText field, const char *value, Error *error) {
    FieldChange change = {.field = field, .value = value, .stamped.uid = uid_random()};
    stamp(work, &change.stamped, NULL);
    note_what_was_shown(work, &change.stamped, NULL);
    if (numbers->count > 1) {
        /* The time on the item in hand says nothing about the others. */
        cJSON_DeleteItemFromObjectCaseSensitive(change.stamped.fields, "seconds");
        json_set(change.stamped.fields, "together", cJSON_CreateNumber((double)numbers->count));
    }
    if (!store_begin(work->store, error))
        return false;
    Arena scratch = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < numbers->count; i++, arena_clear(&scratch))
        ok = change_field(work, &scratch, (size_t)numbers->items[i], &change, error);
    arena_free(&scratch);
    if (!store_end(work->store, ok, error))
        return false;
    work->done += change.gain;
    return work_refresh(work, error);
}

bool work_append_step(Work *work, Arena *arena, const RowVerdict *step, size_t count, Error *error) {
    Uid uid = uid_random();
    for (size_t i = 0; i < count; i++) {
        Verdict verdict = step[i].verdict;
        int gain = 0;
        stamp(work, &verdict, verdict.fields);
        /* That is the time on the item in hand. */
        cJSON_DeleteItemFromObjectCaseSensitive(verdict.fields, "seconds");
        if (count > 1)
            json_set(verdict.fields, "together", cJSON_CreateNumber((double)count));
        verdict.uid = uid = next_in_step(uid);
        if (!append(work, arena, step[i].row, verdict, &gain, error))
            return false;
    }
    return true;
}

bool work_skip(Work *work, Error *error) {
    Verdict verdict = draft(work);
    const cJSON *kept = verdict.has_spans ? verdict.fields : keep_corrections(work, &verdict);
    if (verdict.spans.count == 0)
        clear_answer(&verdict, STATUS_SKIPPED);
    verdict.status = STATUS_SKIPPED;
    stamp(work, &verdict, kept);
    return save(work, verdict, error);
}

bool work_set_aside(Work *work, const char *problem, const char *reason, Error *error) {
    Verdict verdict = draft(work);
    clear_answer(&verdict, STATUS_SKIPPED);
    verdict.flagged = true;
    verdict.note = string_empty(reason) ? verdict.note : reason;
    stamp(work, &verdict, NULL);
    verdict_set_text(&work->item_arena, &verdict, VERDICT_PROBLEM, problem);
    return save(work, verdict, error);
}

bool work_draft(Work *work, const Verdict *edited, Error *error) {
    Verdict verdict = draft(work);
    const TaskType *type = work->plan.type;
    const bool is_open = type->draft_is_open && type->draft_is_open(&verdict, edited);
    verdict.status = verdict.status == STATUS_ANSWERED && !is_open ? STATUS_ANSWERED : STATUS_UNJUDGED;
    verdict.has_spans = true;
    verdict.spans = edited->spans;
    stamp(work, &verdict, edited->fields);
    note_what_was_shown(work, &verdict, NULL);
    return check_no_rival(&verdict, error) && save(work, verdict, error);
}

bool work_see(Work *work, const char *rater, Error *error) {
    Arena *arena = &work->item_arena;
    Verdict verdict = draft(work);
    const StringList seen = json_strings(arena, json_get(verdict.fields, "visible"));
    if (strings_contain(&seen, rater))
        return true;
    verdict.fields = verdict.fields ? json_copy(arena, verdict.fields) : json_new_object(arena);
    json_set(verdict.fields, "visible", cJSON_CreateStringArray(&rater, 1));
    if (work->plan.type->shape == SHAPE_SPANS)
        marks_open_tally(verdict.fields);
    return check_no_rival(&verdict, error) && write_verdict(work, verdict, false, error);
}

bool work_toggle_flag(Work *work, Error *error) {
    Verdict verdict = draft(work);
    verdict.flagged = !verdict.flagged;
    return check_no_rival(&verdict, error) && save(work, verdict, error);
}

bool work_note(Work *work, const char *note, Error *error) {
    Verdict verdict = draft(work);
    note = string_empty(note) ? NULL : note;
    if (string_equal(verdict.note, note))
        return true;
    verdict.note = note;
    return check_no_rival(&verdict, error) && save(work, verdict, error);
}

static const char *describe_step(Arena *arena, const TaskType *type, const Verdict *before,
                                 const Verdict *after) {
    if (verdict_is_addition(before) != verdict_is_addition(after))
        return verdict_is_addition(after)            ? "the addition"
               : json_get(after->fields, "together") ? "the correction"
                                                     : "withdrawing the addition";
    if (before->flagged != after->flagged)
        return after->flagged ? "the flag" : "removing the flag";
    if (!string_equal(before->note, after->note))
        return after->note ? "the note" : "removing the note";
    const char *own = type->describe_step ? type->describe_step(arena, before, after) : NULL;
    if (own)
        return own;
    if (after->status == STATUS_SKIPPED)
        return "the skip";
    if (before->spans.count != after->spans.count)
        return before->spans.count < after->spans.count ? "marking a span" : "deleting a span";
    if (!after->has_spans)
        return task_describe(arena, after);
    if (before->status != STATUS_ANSWERED && after->status == STATUS_ANSWERED)
        return arena_printf(arena, "finishing with %s", task_describe(arena, after));
    return "the last edit";
}

/* What the slot would hold without the step, or NULL. After a merge that may be an answer from elsewhere. */
static const Verdict *find_before(const VerdictList *history, const Verdict *step) {
    const Verdict *rival = NULL;
    for (size_t i = 0; i < history->count; i++) {
        const Verdict *other = &history->items[i];
        if (verdict_is_head(other) && other->standing != STANDING_CLEARED && !uid_is_set(other->undoes) &&
            verdict_same_slot(other, step) && !uid_equal(other->uid, step->uid))
            rival = other;
    }
    if (rival || step->replaces.count == 0)
        return rival;
    /* A step that settled a conflict replaced several answers, and undoing it leaves the question open. */
    const Verdict *before = verdicts_find_uid(history, step->replaces.items[0]);
    for (size_t i = 1; before && i < step->replaces.count; i++) {
        const Verdict *other = verdicts_find_uid(history, step->replaces.items[i]);
        before = other && verdict_same_answer(before, other) ? before : NULL;
    }
    return before;
}

typedef struct {
    StoredStep step;
    Verdict restored; /* what its slot held before */
    int gain;
    bool has_company; /* it may have been given together with others */
} Undoing;

static bool restore(Work *work, Arena *arena, Undoing *undoing, Error *error) {
    VerdictList history;
    if (!get_history(work, arena, undoing->step.row, &history, error))
        return false;
    const Verdict *last = verdicts_find_uid(&history, undoing->step.uid);
    if (!last)
        return error_set(error, "the last step cannot be found");
    const Verdict *before = find_before(&history, last);
    Verdict *restored = &undoing->restored;
    *restored = before ? *before : *last;
    if (!before) {
        clear_answer(restored, STATUS_UNJUDGED);
        restored->flagged = false;
        restored->note = NULL;
    }
    restored->uid = uid_random();
    restored->undoes = last->uid;
    undoing->has_company = json_get(last->fields, "together");
    for (size_t i = 0; i < history.count; i++)
        undoing->has_company |= history.items[i].repeat != last->repeat;
    work->undone_step = arena_string(&work->arena, describe_step(arena, work->plan.type, restored, last));
    int gain = 0;
    const bool ok = append(work, arena, undoing->step.row, *restored, &gain, error);
    undoing->gain += gain;
    return ok;
}

/* Goes back from the verdict that was just restored to the first of its step. */
static bool restore_company(Work *work, Arena *arena, Undoing *undoing, Error *error) {
    StoredSteps steps = {0};
    bool ok = store_list_steps(work->store, &work->item_arena, &steps, error);
    int64_t count = 1;
    for (size_t i = steps.count; ok && i-- > 0;)
        if (uid_equal(next_in_step(steps.items[i].uid), undoing->step.uid)) {
            count += steps.items[i].row != undoing->step.row;
            undoing->step = steps.items[i];
            arena_clear(arena);
            ok = restore(work, arena, undoing, error);
        }
    if (count > 1 && !verdict_is_addition(&undoing->restored))
        work->undone_step =
            arena_printf(&work->arena, "%s, on %s", work->undone_step, string_counted(arena, count, "item"));
    return ok;
}

/* Appends what the slots held before the person's last step. The step's row stays 0 if there was none. */
static bool take_back(Work *work, Arena *arena, Undoing *undoing, Error *error) {
    return store_last_action(work->store, work->request.task, work->rater, &undoing->step.row,
                             &undoing->step.uid, error) &&
           (undoing->step.row == 0 ||
            (restore(work, arena, undoing, error) &&
             (!undoing->has_company || restore_company(work, arena, undoing, error))));
}

bool work_undo(Work *work, bool *undone, Error *error) {
    Arena arena = {0};
    Undoing undoing = {0};
    bool ok = store_begin(work->store, error) &&
              store_end(work->store, take_back(work, &arena, &undoing, error), error);
    *undone = ok && undoing.step.row;
    if (*undone) {
        work->done = MAX(work->done + undoing.gain, 0);
        ok = work_follow_additions(work, undoing.step.row, error) &&
             work_go_to(work, undoing.step.row, &undoing.restored, error);
    }
    arena_free(&arena);
    return ok;
}

const char *work_undone_step(const Work *work) {
    return work->undone_step;
}
