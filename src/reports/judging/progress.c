/* The `progress` report: how far each person is with each task, how fast, how right and how steady. */
#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "assay/core/additions.h"
#include "assay/store/rounds.h"
#include "reports/ledger.h"
#include "trust.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_NAMED_ITEMS = 20 };

/* Comparing with another answer takes three sums: how often, how often identical, and how close. */
enum { COMPARED, IDENTICAL, CLOSENESS, COMPARISON_SUMS };
/* After these comes a count for each duration that occurs, from which the median follows. */
enum {
    SUM_ASSIGNED,
    SUM_DONE,
    SUM_SKIPPED,
    SUM_FLAGGED,
    SUM_CONFLICTS,
    SUM_UNPLANNED,
    SUM_GOLD,
    SUM_PRACTICE = SUM_GOLD + COMPARISON_SUMS,
    SUM_REPEAT = SUM_PRACTICE + COMPARISON_SUMS,
    SUM_COUNT = SUM_REPEAT + COMPARISON_SUMS
};

enum {
    ASSIGNED,
    DONE,
    SHARE_DONE,
    SKIPPED,
    FLAGGED,
    CONFLICTS,
    UNPLANNED,
    PACE_N,
    PACE,
    MINUTES_LEFT,
    GOLD_N,
    GOLD_ACCURACY,
    GOLD_CLOSENESS,
    PRACTICE_N,
    PRACTICE_ACCURACY,
    REPEAT_N,
    CONSISTENCY,
    REPEAT_IDENTICAL,
    COMPETENCE,
    CARELESS,
    FIRST_SIGN,
    FIGURE_COUNT = FIRST_SIGN + SIGN_COUNT
};

#define FIGURE(key, heading, brief, kind, undefined)                                                         \
    { {key, heading, brief, kind, BOUND_NONE, false}, false, undefined }

static const Figure figure_table[FIGURE_COUNT] = {
    [ASSIGNED] = FIGURE("assigned", "Assigned", "Given", COLUMN_COUNT, "where no plan gives the person work"),
    [DONE] = FIGURE("done", "Done", NULL, COLUMN_COUNT, NULL),
    [SHARE_DONE] = {{"share_done", "Share", NULL, COLUMN_SHARE, BOUND_NONE, true},
                    false,
                    "where assigned is"},
    [SKIPPED] = FIGURE("skipped", "Skipped", "Skip", COLUMN_COUNT, NULL),
    [FLAGGED] = FIGURE("flagged", "Flagged", "Flag", COLUMN_COUNT, NULL),
    [CONFLICTS] = FIGURE("conflicts", NULL, NULL, COLUMN_COUNT, NULL),
    [UNPLANNED] = FIGURE("unplanned", "Unplanned", "Extra", COLUMN_COUNT, NULL),
    [PACE_N] = FIGURE("pace_n", NULL, NULL, COLUMN_COUNT, NULL),
    [PACE] = FIGURE("pace", "Seconds each", "Sec.", COLUMN_NUMBER, "where no answer was timed"),
    [MINUTES_LEFT] =
        FIGURE("minutes_left", "Minutes left", "Min. left", COLUMN_NUMBER, "without a plan or a pace"),
    [GOLD_N] = FIGURE("gold_n", "Gold n", NULL, COLUMN_COUNT, NULL),
    [GOLD_ACCURACY] = FIGURE(
        "gold_accuracy", "Gold accuracy", "Gold", COLUMN_SHARE,
        "where the person has answered no check or, if there are none, nothing that the reference has"),
    [GOLD_CLOSENESS] =
        FIGURE("gold_closeness", "Gold closeness", "Close", COLUMN_SHARE, "where gold_accuracy is"),
    [PRACTICE_N] = FIGURE("practice_n", "Practice n", "Pr. n", COLUMN_COUNT, NULL),
    [PRACTICE_ACCURACY] =
        FIGURE("practice_accuracy", "Practice", NULL, COLUMN_SHARE, "where the person has not practised"),
    [REPEAT_N] = FIGURE("repeat_n", "Repeats", "Rep.", COLUMN_COUNT, NULL),
    [CONSISTENCY] = FIGURE("consistency", "Consistency", "Cons.", COLUMN_SHARE,
                           "where the person has answered no hidden repeat"),
    [REPEAT_IDENTICAL] =
        FIGURE("repeat_identical", "Identical", "Same", COLUMN_SHARE, "where consistency is"),
    [COMPETENCE] = FIGURE("competence", "Competence", "Comp.", COLUMN_SHARE, ""),
    [CARELESS] = FIGURE("careless", "Careless", "Signs", COLUMN_COUNT, ""),
    [FIRST_SIGN + SIGN_SAME_KEY] = FIGURE("same_key", NULL, NULL, COLUMN_COUNT, ""),
    [FIRST_SIGN + SIGN_TOO_QUICK] = FIGURE("too_quick", NULL, NULL, COLUMN_COUNT, ""),
    [FIRST_SIGN + SIGN_POOR_ON_CHECKS] = FIGURE("poor_on_checks", NULL, NULL, COLUMN_COUNT, ""),
    [FIRST_SIGN + SIGN_FAR] = FIGURE("far_from_others", NULL, NULL, COLUMN_COUNT, ""),
};

/* The order in which columns go when room is short. */
static const char *const spare_keys[] = {
    "n",      "repeat_identical", "gold_closeness",    "practice_n", "repeat_n",     "share_done",
    "gold_n", "flagged",          "practice_accuracy", "skipped",    "minutes_left", "consistency"};

typedef struct {
    const Plan *plan;
    Map people;       /* whose work on it is reported */
    StringList names; /* the same */
    Map unplanned;    /* from a name to a count */
    Map first_entry;  /* from an item's row to an entry's index plus one */
    size_t *next_entry;
    Trust trust;
} Task;

typedef struct {
    const char *who; /* "a1 on label" */
    int64_t count;
    StringList ids;
} Conflicts;

typedef struct {
    Report report;
    LIST(Task) tasks; /* one for each facet */
    LIST(double) durations;
    Map duration_numbers;
    LIST(Conflicts) conflicts;
    Map conflict_numbers;
} State;

/* One task on one item. */
typedef struct {
    ReportRun *run;
    const ReportItem *item;
    size_t facet;
    Task *task;
    VerdictList verdicts; /* with their history */
    Map counted;          /* the slots that have been tallied */
} Visit;

static void set_up_task(ReportRun *run, Task *task) {
    const Plan *plan = task->plan;
    for (size_t i = 0; i < run->known.count; i++) {
        const Rater *rater = &run->known.items[i];
        const bool is_wanted = run->request->raters.count ? strings_contain(&run->raters, rater->name)
                                                          : rater_is_annotator(rater, &plan->annotators);
        if (is_wanted && string_equal(rater->task, plan->task) &&
            (*map_put_string(run->arena, &task->people, rater->name))++ == 0)
            LIST_PUSH(run->arena, &task->names, rater->name);
    }
    task->next_entry = ARENA_NEW(run->arena, size_t, plan->entries.count);
    for (size_t i = 0; i < plan->entries.count; i++) {
        int64_t *first =
            map_put(run->arena, &task->first_entry, &plan->entries.items[i].row, sizeof(int64_t));
        task->next_entry[i] = (size_t)*first;
        *first = (int64_t)i + 1;
    }
}

static bool begin(ReportRun *run, Error *error) {
    State *state = run->state = ARENA_NEW(run->arena, State, 1);
    StringList names = {0};
    for (size_t i = 0; i < run->request->plans.count; i++) {
        Task task = {.plan = &run->request->plans.items[i]};
        if (run->task && !string_equal(run->task, task.plan->task))
            continue;
        set_up_task(run, &task);
        if (!trust_open(run, task.plan, &task.trust, error))
            return false;
        LIST_PUSH(run->arena, &state->tasks, task);
        LIST_PUSH(run->arena, &names, task.plan->task);
    }
    state->report = *run->report;
    state->report.facets = names.items;
    state->report.facet_count = names.count;
    run->report = &state->report;
    return true;
}

/* --- One unit --- */

static bool is_answer(const Verdict *verdict) {
    return unit_is_done(verdict) && verdict->status == STATUS_ANSWERED;
}

/* Practice shows the solution after an answer, so a corrected one says nothing. */
static const Verdict *first_answer(const VerdictList *history, const Verdict *verdict) {
    const Verdict *first = NULL;
    for (size_t steps = 0; verdict && steps < history->count; steps++) {
        first = verdict->status == STATUS_ANSWERED ? verdict : first;
        verdict = verdict->replaces.count ? verdicts_find_uid(history, verdict->replaces.items[0]) : NULL;
    }
    return first;
}

/* The answer as it was before any correction, but after any undo, which only mends a slip. */
static const Verdict *uncorrected(const Visit *visit, const Verdict *verdict) {
    const VerdictList *history = &visit->verdicts;
    const Verdict *first = NULL;
    for (size_t steps = 0; verdict && steps < history->count; steps++) {
        first = verdict->status == STATUS_ANSWERED ? verdict : first;
        const Verdict *undone =
            uid_is_set(verdict->undoes) ? verdicts_find_uid(history, verdict->undoes) : NULL;
        verdict = undone ? undone : verdict;
        verdict = verdict->replaces.count ? verdicts_find_uid(history, verdict->replaces.items[0]) : NULL;
    }
    return first;
}

/* What the rater answered to the unit itself, outside practice and repeats, or NULL. */
static const Verdict *counting_answer(const Visit *visit, const Unit *unit, const char *rater) {
    const Verdict *verdict = unit_find_verdict(unit, 0, rater, &visit->verdicts);
    return is_answer(verdict) ? verdict : NULL;
}

static void compare_with(const Visit *visit, const Verdict *answer, const Verdict *other, double *sums) {
    const TaskType *type = visit->task->plan->type;
    if (!answer || !other || other == answer || !type->distance)
        return;
    const double distance = conduct_distance(type, visit->run->scratch, answer, other);
    sums[COMPARED] = 1;
    sums[IDENTICAL] = distance == 0;
    sums[CLOSENESS] = 1 - distance;
}

static void note_conflict(const Visit *visit, const char *person) {
    ReportRun *run = visit->run;
    State *state = run->state;
    const char *who = arena_printf(run->scratch, "%s on %s", person, visit->task->plan->task);
    const size_t number = map_number(run->arena, &state->conflict_numbers, who, strlen(who));
    if (number == state->conflicts.count)
        LIST_PUSH(run->arena, &state->conflicts, (Conflicts){.who = arena_string(run->arena, who)});
    Conflicts *conflicts = &state->conflicts.items[number];
    conflicts->count++;
    if (conflicts->ids.count <= MOST_NAMED_ITEMS)
        strings_add_unique(run->arena, &conflicts->ids, visit->item->item.id);
}

static void tally(const Visit *visit, const char *person, const double *sums, const Verdict *verdict) {
    ReportRun *run = visit->run;
    State *state = run->state;
    SumTerm terms[SUM_COUNT + 1];
    size_t count = 0;
    for (size_t i = 0; i < SUM_COUNT; i++)
        if (sums[i] != 0)
            terms[count++] = (SumTerm){i, sums[i]};
    const double seconds = is_answer(verdict) ? json_get_number(verdict->fields, "seconds", -1) : -1;
    if (seconds >= 0) {
        const size_t number = map_number(run->arena, &state->duration_numbers, &seconds, sizeof seconds);
        if (number == state->durations.count)
            LIST_PUSH(run->arena, &state->durations, seconds);
        terms[count++] = (SumTerm){SUM_COUNT + number, 1};
    }
    report_tally_terms(run, (Tally){.subject = person, .facet = visit->facet}, terms, count);
}

/* `entry` is NULL for work that no plan asked for. */
static void count_unit(Visit *visit, const char *person, const Unit *unit, int32_t repeat,
                       const PlanEntry *entry) {
    ReportRun *run = visit->run;
    const Plan *plan = visit->task->plan;
    const char *slot = arena_printf(run->scratch, "%s %d %s\n%s", uid_text(unit->of).text, repeat,
                                    string_or(unit->part.name, ""), person);
    if ((*map_put_string(run->scratch, &visit->counted, slot))++ > 0)
        return;
    const Verdict *verdict = unit_find_verdict(unit, repeat, person, &visit->verdicts);
    const Verdict *answer = is_answer(verdict) ? verdict : NULL;
    const bool is_unplanned = plan->exists && !entry, has_checks = visit->task->trust.has_checks;
    double sums[SUM_COUNT] = {[SUM_ASSIGNED] = entry != NULL,
                              [SUM_SKIPPED] = !is_unplanned && unit_is_done(verdict) && !answer,
                              [SUM_FLAGGED] = verdict && verdict->flagged,
                              [SUM_CONFLICTS] = verdict && verdict->standing == STANDING_CONFLICT};
    sums[is_unplanned ? SUM_UNPLANNED : SUM_DONE] = unit_is_done(verdict);
    if (sums[SUM_UNPLANNED] > 0)
        ++*map_put_string(run->arena, &visit->task->unplanned, person);
    if (sums[SUM_CONFLICTS] > 0)
        note_conflict(visit, person);
    if (repeat == REPEAT_PRACTICE)
        compare_with(visit, first_answer(&visit->verdicts, verdict), counting_answer(visit, unit, plan->key),
                     sums + SUM_PRACTICE);
    else if (repeat > 0)
        compare_with(visit, uncorrected(visit, answer),
                     uncorrected(visit, counting_answer(visit, unit, person)), sums + SUM_REPEAT);
    else if (!has_checks || (entry && entry->is_check))
        compare_with(visit, answer, counting_answer(visit, unit, has_checks ? plan->key : run->ref),
                     sums + SUM_GOLD);
    tally(visit, person, sums, verdict);
}

/* --- One item --- */

static void count_entry(Visit *visit, const PlanEntry *entry) {
    const StringList *people = entry->people.count ? &entry->people : &visit->task->names;
    for (size_t i = 0; i < people->count; i++)
        for (size_t j = 0; map_find_string(&visit->task->people, people->items[i]) && j < entry->units.count;
             j++)
            count_unit(visit, people->items[i], &entry->units.items[j], entry->repeat, entry);
}

static bool is_theirs(const Task *task, const Verdict *verdict) {
    return string_equal(verdict->task, task->plan->task) && map_find_string(&task->people, verdict->rater);
}

static bool has_their_verdict(const Task *task, const ReportItem *item) {
    for (size_t i = 0; i < item->verdicts.count; i++)
        if (is_theirs(task, &item->verdicts.items[i]))
            return true;
    return false;
}

static bool load_verdicts(Visit *visit, Error *error) {
    const ReportRun *run = visit->run;
    const Plan *plan = visit->task->plan;
    const int64_t row = visit->item->row;
    const char *const right[] = {plan->key, run->ref};
    bool ok = store_get_verdicts(run->store, run->scratch, row,
                                 (VerdictRequest){.task = plan->task, .with_history = true}, &visit->verdicts,
                                 error);
    /* One of the task's own people would have their earlier work counted as this round's. */
    for (size_t i = 0; ok && i < COUNT_OF(right); i++)
        ok = map_find_string(&visit->task->people, right[i]) ||
             rounds_add_earlier(run->store, run->scratch, &run->known, plan, row, right[i], &visit->verdicts,
                                error);
    return ok;
}

static bool measure(ReportRun *run, const ReportItem *item, Error *error) {
    const State *state = run->state;
    for (size_t facet = 0; facet < state->tasks.count; facet++) {
        Task *task = &state->tasks.items[facet];
        Visit visit = {.run = run, .item = item, .facet = facet, .task = task};
        const int64_t *first = map_find(&task->first_entry, &item->row, sizeof item->row);
        const bool is_answered = trust_wants(&task->trust, item);
        if ((is_answered || has_their_verdict(task, item)) && !load_verdicts(&visit, error))
            return false;
        if (is_answered)
            trust_add(run, &task->trust, item, &visit.verdicts);
        for (size_t i = first ? (size_t)*first : 0; i > 0; i = task->next_entry[i - 1])
            count_entry(&visit, &task->plan->entries.items[i - 1]);
        for (size_t i = 0; i < item->verdicts.count; i++) {
            const Verdict *verdict = &item->verdicts.items[i];
            if (is_theirs(task, verdict) && !verdict_is_addition(verdict))
                count_unit(&visit, verdict->rater, &(Unit){.part.name = verdict->part, .of = verdict->of},
                           verdict->repeat, NULL);
        }
    }
    return true;
}

/* --- The table --- */

static void note_unplanned(ReportRun *run, const Task *task) {
    for (size_t i = 0; i < task->names.count; i++) {
        const int64_t *count = map_find_string(&task->unplanned, task->names.items[i]);
        if (count)
            report_note(run,
                        "%s on %s: %s beyond their present share, counted here as unplanned, and in other "
                        "reports as usual.",
                        task->names.items[i], task->plan->task,
                        string_counted(run->arena, *count, "verdict"));
    }
}

static void finish(ReportRun *run) {
    const State *state = run->state;
    for (size_t i = 0; i < state->tasks.count; i++) {
        note_unplanned(run, &state->tasks.items[i]);
        trust_finish(run, &state->tasks.items[i].trust, &state->tasks.items[i].people);
    }
    for (size_t i = 0; i < state->conflicts.count; i++) {
        Conflicts *conflicts = &state->conflicts.items[i];
        if (conflicts->ids.count > MOST_NAMED_ITEMS)
            conflicts->ids.items[MOST_NAMED_ITEMS] = "and more";
        report_note(run, "%s: %s between two verdicts of their own, not done until answered again: %s.",
                    conflicts->who, string_counted(run->arena, conflicts->count, "conflict"),
                    strings_join(run->arena, &conflicts->ids, ", "));
    }
}

typedef struct {
    double seconds, count;
} Duration;

static int compare_durations(const void *a, const void *b) {
    const Duration *first = a, *second = b;
    return (first->seconds > second->seconds) - (first->seconds < second->seconds);
}

static double median_seconds(const State *state, const double *counts, size_t count, double *total) {
    Duration *durations = memory_new(count, sizeof *durations);
    size_t used = 0;
    *total = 0;
    for (size_t i = 0; i < count; i++)
        if (counts[i] > 0) {
            durations[used++] = (Duration){state->durations.items[i], counts[i]};
            *total += counts[i];
        }
    list_sort(durations, used, sizeof *durations, compare_durations);
    double median = NAN, seen = 0;
    for (size_t i = 0; i < used && isnan(median); i++) {
        seen += durations[i].count;
        if (2 * seen >= *total)
            median = (durations[i].seconds + durations[i + (2 * seen == *total)].seconds) / 2;
    }
    free(durations);
    return median;
}

static void reduce(const ReportRun *run, const double *sums, size_t sum_count, double n, double *figures) {
    (void)n;
    const double *gold = sums + SUM_GOLD, *practice = sums + SUM_PRACTICE, *repeat = sums + SUM_REPEAT;
    figures[ASSIGNED] = sums[SUM_ASSIGNED] > 0 ? sums[SUM_ASSIGNED] : NAN;
    figures[DONE] = sums[SUM_DONE];
    figures[SHARE_DONE] = ratio_of(sums[SUM_DONE], sums[SUM_ASSIGNED]);
    figures[SKIPPED] = sums[SUM_SKIPPED];
    figures[FLAGGED] = sums[SUM_FLAGGED];
    figures[CONFLICTS] = sums[SUM_CONFLICTS];
    figures[UNPLANNED] = sums[SUM_UNPLANNED];
    figures[PACE] = median_seconds(run->state, sums + SUM_COUNT, sum_count - SUM_COUNT, &figures[PACE_N]);
    const double left = figures[ASSIGNED] - figures[DONE];
    figures[MINUTES_LEFT] = left == 0 ? 0 : left * figures[PACE] / 60;
    figures[GOLD_N] = gold[COMPARED];
    figures[GOLD_ACCURACY] = ratio_of(gold[IDENTICAL], gold[COMPARED]);
    figures[GOLD_CLOSENESS] = ratio_of(gold[CLOSENESS], gold[COMPARED]);
    figures[PRACTICE_N] = practice[COMPARED];
    figures[PRACTICE_ACCURACY] = ratio_of(practice[IDENTICAL], practice[COMPARED]);
    figures[REPEAT_N] = repeat[COMPARED];
    figures[CONSISTENCY] = ratio_of(repeat[CLOSENESS], repeat[COMPARED]);
    figures[REPEAT_IDENTICAL] = ratio_of(repeat[IDENTICAL], repeat[COMPARED]);
    for (size_t i = COMPETENCE; i < FIGURE_COUNT; i++)
        figures[i] = NAN;
}

/* These are no sums over items, so they are filled in afterwards. */
static void add_trust(const ReportRun *run, const Table *table, const TableRow *row) {
    const State *state = run->state;
    Cell *figures = row->cells + table->columns.count - FIGURE_COUNT;
    const char *person = table_cell(table, row, "rater").text;
    for (const Task *task = state->tasks.items; task < state->tasks.items + state->tasks.count; task++) {
        if (!string_equal(task->plan->task, table_cell(table, row, "task").text))
            continue;
        const Annotator *annotator = trust_find(run, &task->trust, table_cell(table, row, "group").text,
                                                person, &figures[COMPETENCE].number);
        figures[CARELESS].number = 0;
        for (size_t sign = 0; sign < SIGN_COUNT; sign++) {
            figures[FIRST_SIGN + sign].number = annotator && annotator->evidence[sign];
            figures[CARELESS].number += figures[FIRST_SIGN + sign].number;
        }
    }
}

/* People are spared a column that has nothing in it, and the note that says why. */
static void hide_if_empty(ReportRun *run, const Table *table, size_t index) {
    Column *column = &table->columns.items[index];
    const bool may_be_zero = string_equal(column->key, "done") || string_equal(column->key, "careless");
    for (size_t i = 0; i < table->rows.count; i++) {
        const double number = table->rows.items[i].cells[index].number;
        if (!isnan(number) && (number != 0 || column->kind != COLUMN_COUNT || may_be_zero))
            return;
    }
    StringList *notes = &run->ledger->notes;
    size_t kept = 0;
    for (size_t i = 0; i < notes->count; i++)
        if (!string_starts(notes->items[i], arena_printf(run->arena, "%s is undefined", column->heading)))
            notes->items[kept++] = notes->items[i];
    notes->count = kept;
    column->heading = column->brief = NULL;
}

static bool revise(ReportRun *run, Arena *arena, Table *table, Error *error) {
    (void)error;
    for (size_t i = 0; i < COUNT_OF(spare_keys); i++)
        LIST_PUSH(arena, &table->spare_keys, spare_keys[i]);
    for (size_t i = 0; i < table->rows.count; i++)
        add_trust(run, table, &table->rows.items[i]);
    for (size_t i = 0; i < table->columns.count; i++) {
        const Column *column = &table->columns.items[i];
        if (run->request->is_for_people && table->rows.count && column->heading &&
            column->kind != COLUMN_TEXT)
            hide_if_empty(run, table, i);
    }
    return true;
}

const Report report_progress = {
    .info = {"progress", "each person's work done, pace and competence, and who is careless", NULL},
    .caption = "Progress by person and task",
    .unit = "unit",
    .scope = TASKS_ALL,
    .reads = READS_BRIEF_ITEM,
    .omits_empty_rows = true,
    .subject = {.key = "rater", .heading = "Person"},
    .facet = {.key = "task", .heading = "Task"},
    .figures = figure_table,
    .figure_count = FIGURE_COUNT,
    .stat_count = SUM_COUNT,
    .begin = begin,
    .measure = measure,
    .finish = finish,
    .reduce = reduce,
    .revise = revise,
};
