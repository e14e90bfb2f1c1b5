/* Finds out whose answers an agreement report compares, and which pairs of raters get rows. */
#include "agreement.h"
#include "assay/base/strings.h"
#include "assay/tasks/claim_list.h"
#include "assay/tasks/tasks.h"

#include <string.h>

enum { MOST_NAMED_RATERS = 12 };

typedef struct {
    size_t first, second;
} RaterPair;

typedef struct {
    RaterPair raters;
    int64_t shared;
} SharedWork;

typedef struct {
    Map labels, active, pair_numbers;
    LIST(SharedWork) pairs;
} Findings;

static void choose_raters(ReportRun *run, AgreementSetup *survey) {
    const StringList *planned = &survey->plan->annotators;
    StringList people = {0}, others = {0}, doubtful = {0};
    for (size_t i = 0; i < run->known.count; i++) {
        const Rater *rater = &run->known.items[i];
        if (!string_equal(rater->task, run->task))
            continue;
        const bool is_person = rater_is_annotator(rater, planned);
        if (is_person && (rater->origin == ORIGIN_PERSON || survey->shape != SHAPE_SPANS))
            map_put_string(run->arena, &survey->people, rater->name);
        if (run->request->raters.count)
            continue;
        StringList *list = is_person ? &people : &others;
        LIST_PUSH(run->arena, list, rater->name);
        if (is_person && rater->origin == ORIGIN_IMPORTED && !strings_contain(planned, rater->name))
            LIST_PUSH(run->arena, &doubtful, rater->name);
    }
    if (survey->shape == SHAPE_SPANS && people.count > 2 && doubtful.count > 0 &&
        doubtful.count <= MOST_NAMED_RATERS)
        report_note(run,
                    "Imported spans are taken to be people's (%s); --rater leaves a scorer out, as does "
                    "importing it with --option origin=machine.",
                    strings_join(run->arena, &doubtful, ", "));
    if (people.count >= 2)
        run->raters = people;
    if (people.count >= 2 && others.count > 0)
        report_note(run, "Only people are compared, which leaves out %s; --rater names anyone.",
                    strings_join(run->arena, &others, ", "));
    else if (others.count > 0 && run->raters.count >= 2)
        report_note(run, "Fewer than two people have answered, so all raters are compared.");
    for (size_t i = 0; i < run->raters.count; i++)
        *map_put_string(run->arena, &survey->rater_numbers, run->raters.items[i]) = (int64_t)i;
}

/* The raters whose answers were shown before this one. A grader is shown answers to another task. */
static StringList list_seen(Arena *arena, const AgreementSetup *survey, const Verdict *verdict) {
    return verdict_is_personal(verdict) && !survey->plan->type->judges_verdicts
               ? json_strings(arena, json_get(verdict->fields, "visible"))
               : (StringList){0};
}

/* Why the verdict does not count, or NULL. */
static const char *objection(Arena *arena, const AgreementSetup *survey, const Verdict *verdict) {
    if (verdict->repeat != 0)
        return verdict->repeat == REPEAT_PRACTICE ? "from the practice round" : "on hidden repeats";
    if (uid_is_set(verdict->of) && !survey->plan->type->judges_verdicts)
        return "given while verifying another rater's, and so not blind";
    if (verdict->standing == STANDING_CONFLICT)
        return "in conflict with another by the same rater";
    if (!verdict_counts(verdict))
        return verdict->status == STATUS_SKIPPED ? "marked as skipped" : "not yet finished";
    const StringList seen = list_seen(arena, survey, verdict);
    for (size_t i = 0; i < seen.count; i++)
        if (!string_equal(seen.items[i], verdict->rater) && map_find_string(&survey->people, seen.items[i]) &&
            map_find_string(&survey->rater_numbers, seen.items[i]))
            return "given after seeing another rater's, and so not blind";
    if (verdict_unplaced_count(verdict))
        return "with a quote that is not in the text";
    const bool has_answer = survey->shape == SHAPE_SPANS
                                ? verdict->has_spans
                                : survey->shape == SHAPE_CLAIMS || task_value(arena, verdict) != NULL;
    return has_answer ? NULL : "with no label, grade, ranking or spans to compare";
}

static int compare_answers(const void *a, const void *b) {
    const RaterAnswer *first = a, *second = b;
    return (first->rater > second->rater) - (first->rater < second->rater);
}

UnitAnswersList survey_unit_answers(ReportRun *run, const AgreementSetup *survey, const VerdictList *verdicts,
                                    bool notes_omissions) {
    UnitAnswersList by_unit = {0};
    Map numbers = {0};
    for (size_t i = 0; i < verdicts->count; i++) {
        const Verdict *verdict = &verdicts->items[i];
        const int64_t *rater = map_find_string(&survey->rater_numbers, verdict->rater);
        const char *reason = rater ? objection(run->scratch, survey, verdict) : NULL;
        if (reason && notes_omissions)
            report_leave_out(run, run->raters.count > MOST_NAMED_RATERS ? REPORT_ALL : verdict->rater,
                             "verdict", reason);
        if (!rater || reason)
            continue;
        const StringList seen = list_seen(run->scratch, survey, verdict);
        for (size_t j = 0; notes_omissions && j < seen.count; j++)
            report_note(run, "Some answers that count were given after seeing those of %s.", seen.items[j]);
        const Uid question = uid_add_string(verdict->of, string_or(verdict->part, ""));
        const size_t number = map_number(run->scratch, &numbers, &question, sizeof question);
        if (number >= by_unit.count)
            LIST_PUSH(run->scratch, &by_unit, (UnitAnswers){0});
        LIST_PUSH(run->scratch, &by_unit.items[number], (RaterAnswer){(size_t)*rater, verdict});
    }
    for (size_t i = 0; i < by_unit.count; i++)
        LIST_SORT(&by_unit.items[i], compare_answers);
    return by_unit;
}

static void add_label(Arena *arena, AgreementSetup *survey, Findings *findings, const char *label) {
    if (label && map_number(arena, &findings->labels, label, strlen(label)) == survey->labels.count)
        LIST_PUSH(arena, &survey->labels, arena_string(arena, label));
}

static void read_unit_answers(ReportRun *run, AgreementSetup *survey, Findings *findings,
                              const UnitAnswers *given) {
    for (size_t i = 0; i < given->count; i++) {
        const RaterAnswer answer = given->items[i];
        map_put(run->arena, &findings->active, &answer.rater, sizeof answer.rater);
        if (survey->shape == SHAPE_LABEL && given->count >= 2)
            add_label(run->arena, survey, findings, task_value(run->scratch, answer.verdict));
        for (size_t j = 0; survey->shape == SHAPE_SPANS && j < answer.verdict->spans.count; j++)
            add_label(run->arena, survey, findings, answer.verdict->spans.items[j].label);
        const ClaimList claims =
            claims_read(run->scratch, survey->shape == SHAPE_CLAIMS ? answer.verdict : NULL);
        for (size_t j = 0; j < claims.count; j++)
            add_label(run->arena, survey, findings, claim_label_name(claims.items[j].label));
        for (size_t j = 0; j < i; j++) {
            const RaterPair raters = {given->items[j].rater, answer.rater};
            const size_t number = map_number(run->arena, &findings->pair_numbers, &raters, sizeof raters);
            if (number >= findings->pairs.count)
                LIST_PUSH(run->arena, &findings->pairs, (SharedWork){raters, 0});
            findings->pairs.items[number].shared++;
        }
    }
}

static int compare_raters(const void *a, const void *b) {
    const RaterPair x = ((const SharedWork *)a)->raters, y = ((const SharedWork *)b)->raters;
    return x.first != y.first ? (x.first > y.first) - (x.first < y.first)
                              : (x.second > y.second) - (x.second < y.second);
}

static int compare_shared(const void *a, const void *b) {
    const SharedWork *x = a, *y = b;
    return x->shared != y->shared ? (x->shared < y->shared) - (x->shared > y->shared) : compare_raters(a, b);
}

static void choose_pairs(ReportRun *run, AgreementSetup *survey, Findings *findings, size_t most) {
    if (findings->pairs.count > most) {
        report_note(run,
                    "Of the %s of raters with work in common, the %zu with the most have rows. --option "
                    "pairs=all lists every pair, and --rater chooses some.",
                    string_counted(run->arena, (int64_t)findings->pairs.count, "pair"), most);
        LIST_SORT(&findings->pairs, compare_shared);
        findings->pairs.count = most;
    }
    LIST_SORT(&findings->pairs, compare_raters);
    for (size_t i = 0; i < findings->pairs.count; i++) {
        const RaterPair raters = findings->pairs.items[i].raters;
        *map_put(run->arena, &survey->pair_numbers, &raters, sizeof raters) = (int64_t)i;
        LIST_PUSH(run->arena, &survey->pair_names,
                  arena_printf(run->arena, "%s & %s", run->raters.items[raters.first],
                               run->raters.items[raters.second]));
    }
}

bool survey_take(ReportRun *run, AgreementSetup *survey, Error *error) {
    /* The word `all` is no number. */
    const double most_pairs =
        option_number_or(run->report->options, &run->request->options, "pairs", NO_LIMIT);
    choose_raters(run, survey);
    Findings findings = {0};
    for (size_t i = 0; i < run->rows->count; i++) {
        VerdictList verdicts;
        arena_clear(run->scratch);
        if (!progress_advance(run->request->progress, "Finding shared items", (int64_t)i,
                              (int64_t)run->rows->count, error) ||
            !report_get_verdicts(run, run->rows->items[i], false, &verdicts, error))
            return false;
        report_drop_citations(run, &verdicts);
        const UnitAnswersList by_unit = survey_unit_answers(run, survey, &verdicts, false);
        for (size_t j = 0; j < by_unit.count; j++)
            read_unit_answers(run, survey, &findings, &by_unit.items[j]);
    }
    survey->active_count = findings.active.count;
    choose_pairs(run, survey, &findings, (size_t)most_pairs);
    return true;
}

const char *survey_pair_name(const AgreementSetup *survey, RaterAnswer first, RaterAnswer second) {
    const RaterPair raters = {first.rater, second.rater};
    const int64_t *number = map_find(&survey->pair_numbers, &raters, sizeof raters);
    return number ? survey->pair_names.items[*number] : NULL;
}
