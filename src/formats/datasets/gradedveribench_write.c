/* Writes one rater's rankings, and perhaps one scorer's numbers, in GradedVeriBench's layout. */
#include "assay/base/strings.h"
#include "assay/tasks/tasks.h"
#include "gradedveribench.h"

typedef struct {
    Writing *writing;
    const Item *item;
    const Verdict *ranking, *gold, *scores; /* the last two may be NULL */
    IntList places;
    bool is_as_gold;
} Line;

/* --- Whose answers --- */

static const char NOT_RANKED[] = "has not ranked it", DIFFER[] = "has rankings of it that differ";

/* The ranking that the rater gave when verifying, or else their blind one. NULL with the reason. */
static const Verdict *find_ranking(Arena *arena, const VerdictList *verdicts, const char *rater,
                                   const char **why) {
    const Verdict *found[2] = {0};
    const char *faults[2] = {0};
    for (size_t i = 0; i < verdicts->count; i++) {
        const Verdict *verdict = &verdicts->items[i];
        const bool verifies = uid_is_set(verdict->of);
        if (!task_type_has_shape(verdict->type, SHAPE_RANKING) || !string_equal(verdict->rater, rater) ||
            verdict->repeat)
            continue;
        if (verdict->standing == STANDING_CONFLICT ||
            (verdict_counts(verdict) && found[verifies] &&
             !string_equal(verdict_value(arena, verdict), verdict_value(arena, found[verifies]))))
            faults[verifies] = DIFFER;
        else if (verdict_counts(verdict))
            found[verifies] = verdict;
        else if (verdict->standing == STANDING_CURRENT && verdict->status == STATUS_SKIPPED)
            faults[verifies] = "skipped it";
    }
    const size_t side = found[1] || faults[1] == DIFFER || !(found[0] || faults[0]);
    *why = string_or(faults[side], NOT_RANKED);
    return faults[side] ? NULL : found[side];
}

static bool has_ties(const IntList *places) {
    for (size_t i = 0; i < places->count; i++)
        for (size_t j = 0; j < i; j++)
            if (places->items[i] == places->items[j])
                return true;
    return false;
}

static bool find_scores(Line *line, const VerdictList *verdicts, Error *error) {
    Writing *writing = line->writing;
    const char *scorer = NULL, *why;
    for (size_t i = 0; i < writing->raters.count; i++) {
        const char *rater = writing->raters.items[i];
        if (string_equal(rater, writing->ref) && writing->raters.count > 1)
            continue;
        if (scorer)
            return error_usage(error, "this layout holds the scores of one rater; give --rater once");
        scorer = rater;
    }
    const Verdict *verdict = scorer ? find_ranking(writing->arena, verdicts, scorer, &why) : NULL;
    if (verdict && json_get(verdict->fields, "scores"))
        line->scores = verdict;
    else if (scorer && !string_equal(scorer, writing->ref))
        writing_note(writing, line->item,
                     arena_printf(writing->arena,
                                  "%s has no scores to write; --ref chooses whose ranking is written",
                                  scorer));
    return true;
}

static void note_losses(const Line *line, const VerdictList *verdicts) {
    Writing *writing = line->writing;
    StringList others = {0};
    for (size_t i = 0; i < verdicts->count; i++) {
        const Verdict *verdict = &verdicts->items[i];
        if (verdict_counts(verdict) && verdict != line->ranking && verdict != line->scores &&
            !(string_equal(verdict->rater, line->ranking->rater) &&
              string_equal(verdict->task, line->ranking->task)))
            strings_add_unique(writing->arena, &others, verdict->rater);
    }
    for (size_t i = 0; writing->raters.count == 0 && i < others.count; i++)
        writing_note(writing, line->item,
                     arena_printf(writing->arena,
                                  "a verdict by %s is not written: the layout holds one ranking",
                                  others.items[i]));
    if (line->item->source)
        writing_note(writing, line->item, "the layout has no place for a question's source");
}

/* --- The answers' own grades --- */

static const char *const grade_names[] = {"correct", "intermediate", "incorrect"};

/* An index into grade_names, or -1. */
static int grade_of(const Candidate *candidate) {
    const char *name = json_get_string(candidate->meta, "verfy_result");
    for (int grade = 0; grade < (int)COUNT_OF(grade_names); grade++)
        if (string_equal(name, grade_names[grade]))
            return grade;
    return string_equal(name, "irrelevant") ? 1 : -1;
}

/* In this layout the grades follow the ranking, so another ranking deals the same grades out anew. NULL where
 * they are not all known, and so cannot be put in order. */
static const char *grade_in_order(const Line *line, size_t index) {
    const CandidateList *candidates = &line->item->candidates;
    int64_t counts[COUNT_OF(grade_names)] = {0};
    for (size_t i = 0; i < candidates->count; i++) {
        const int grade = grade_of(&candidates->items[i]);
        if (grade < 0)
            return NULL;
        counts[grade]++;
    }
    const int64_t place = line->places.items[index];
    const int grade = (place > counts[0]) + (place > counts[0] + counts[1]);
    return grade == grade_of(&candidates->items[index])
               ? json_get_string(candidates->items[index].meta, "verfy_result")
               : grade_names[grade];
}

/* --- The line --- */

static void copy_member(cJSON *object, const char *key, const cJSON *value) {
    if (value && !cJSON_IsNull(value))
        json_set_copy(object, key, value);
}

static void copy_new_members(cJSON *object, const cJSON *from, const char *but) {
    JSON_EACH(member, from) {
        if (!cJSON_GetObjectItemCaseSensitive(object, member->string) && !string_equal(member->string, but))
            json_set_copy(object, member->string, member);
    }
}

/* True if the answer's grade had to change. */
static bool add_answer(const Line *line, size_t index, cJSON *answers) {
    const Candidate *candidate = &line->item->candidates.items[index];
    const cJSON *own = json_get(candidate->meta, "verfy_result"),
                *fields = line->scores ? line->scores->fields : NULL;
    const char *grade = grade_in_order(line, index);
    cJSON *answer = json_append_object(answers);
    copy_member(answer, "model", json_get(candidate->meta, "model"));
    json_set(answer, "answer", cJSON_CreateString(candidate->text));
    if (grade)
        json_set(answer, "verfy_result", cJSON_CreateString(grade));
    else if (line->is_as_gold)
        copy_member(answer, "verfy_result", own);
    copy_member(answer, "predicted_scoring", cJSON_GetArrayItem(json_get(fields, "scores"), (int)index));
    copy_member(answer, "verdict_response",
                cJSON_GetArrayItem(json_get(fields, FIELD_RESPONSES), (int)index));
    copy_new_members(answer, candidate->meta, "verfy_result");
    return own && !cJSON_Compare(own, json_get(answer, "verfy_result"), true);
}

/* Gold's reason argues for gold's order, so it goes with no other. */
static const char *reason_of(const Line *line) {
    const char *own = json_get_string(line->ranking->fields, "reason"),
               *of_gold = line->gold ? json_get_string(line->gold->fields, "reason") : NULL;
    if (line->is_as_gold)
        return string_or(own, string_or(of_gold, ""));
    return own && !string_equal(own, of_gold) ? own : "";
}

static void write_line(const Line *line) {
    const Item *item = line->item;
    const StringList *references = &item->references;
    cJSON *json = json_new_object(line->writing->arena);
    if (item->occurrence <= 0)
        json_set(json, "id", cJSON_CreateString(item->id));
    json_set(json, "question", cJSON_CreateString(string_or(item->question, "")));
    if (references->count == 1 && !json_get(item->meta, META_REFERENCE_IS_LIST))
        json_set(json, "reference", cJSON_CreateString(references->items[0]));
    else
        json_set(json, "reference",
                 references->count ? cJSON_CreateStringArray(references->items, (int)references->count)
                                   : cJSON_CreateArray());
    cJSON *answers = cJSON_AddArrayToObject(json, "answers");
    int *order = ARENA_NEW(line->writing->arena, int, line->places.count);
    bool is_regraded = false;
    for (size_t i = 0; i < line->places.count; i++) {
        is_regraded |= add_answer(line, i, answers);
        order[line->places.items[i] - 1] = (int)i + 1;
    }
    if (is_regraded)
        writing_note(line->writing, item, "\"verfy_result\" is changed so as not to contradict the ranking");
    json_set(json, "verification_reason", cJSON_CreateString(reason_of(line)));
    json_set(json, "verify_result", cJSON_CreateIntArray(order, (int)line->places.count));
    copy_member(json, "search_count", line->scores ? json_get(line->scores->fields, "search_count") : NULL);
    copy_new_members(json, item->meta, META_REFERENCE_IS_LIST);
    json_write(line->writing->text, json);
    buffer_add_byte(line->writing->text, '\n');
}

bool gradedveribench_write(Writing *writing, const Item *item, const VerdictList *verdicts, Error *error) {
    Arena *arena = writing->arena;
    if (item->kind != ITEM_QUESTION || item->candidates.count == 0) {
        writing_note(writing, item, "an item that is no question with candidates is left out");
        return true;
    }
    const char *why;
    Line line = {.writing = writing, .item = item, .gold = find_ranking(arena, verdicts, RATER_GOLD, &why)};
    line.ranking = find_ranking(arena, verdicts, writing->ref, &why);
    if (line.ranking)
        line.places = verdict_places(arena, line.ranking);
    if (!line.ranking || line.places.count != item->candidates.count || has_ties(&line.places)) {
        why = has_ties(&line.places) ? "has a tie, which verify_result cannot hold" : why;
        /* After a sample these are most of the study, and would bury the few that need a look. */
        if (string_equal(why, NOT_RANKED))
            writing_note(writing, item, arena_printf(arena, "%s %s, so it is left out", writing->ref, why));
        else
            writing_leave_out(writing, item, arena_printf(arena, "%s %s", writing->ref, why));
        return true;
    }
    line.is_as_gold =
        line.gold && string_equal(verdict_value(arena, line.gold), verdict_value(arena, line.ranking));
    if (!find_scores(&line, verdicts, error))
        return false;
    note_losses(&line, verdicts);
    write_line(&line);
    writing->written++;
    return true;
}
