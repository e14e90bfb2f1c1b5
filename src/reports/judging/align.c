/* The `align` report: the grades that people gave to each scorer's alignments, by the type of the word. */
#include "align_disputes.h"
#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "assay/stats/alpha.h"
#include "assay/tasks/grade.h"
#include "assay/tasks/tasks.h"
#include "reports/report.h"

#define TASK_SPANS "spans"

enum { GRADE_COUNT = ALIGN_TOP_GRADE + 1, RUN_DIGITS = 8 };
enum { TYPE_FAITHFUL, TYPE_CONFLICT, TYPE_BASELESS, TYPE_ALL, FACET_COUNT };

static const char *const types[FACET_COUNT] = {ALIGN_FAITHFUL, LABEL_CONFLICT, LABEL_BASELESS, "all"};

static const OptionSpec option_table[] = {
    {"types", TAKES_CHOICE("graders|reference"), "graders", "whose type of a disputed word its row goes by"},
    {"disputes", TAKES_FLAG, "false", "list the disputed words instead"},
    {0},
};

/* The grades from the top down, then their mean and the disputed words. */
static const Figure figure_table[GRADE_COUNT + 2] = {
    {.column = {.key = "grade_3", .heading = "Grade 3", .brief = "3", .kind = COLUMN_COUNT}},
    {.column = {.key = "grade_2", .heading = "Grade 2", .brief = "2", .kind = COLUMN_COUNT}},
    {.column = {.key = "grade_1", .heading = "Grade 1", .brief = "1", .kind = COLUMN_COUNT}},
    {.column = {.key = "grade_0", .heading = "Grade 0", .brief = "0", .kind = COLUMN_COUNT}},
    {.column = {.key = "mean", .heading = "Mean", .kind = COLUMN_NUMBER, .is_headline = true},
     .has_interval = true},
    {.column = {.key = "disputed", .heading = "Disputed", .brief = "Disp.", .kind = COLUMN_COUNT}},
};

typedef struct {
    double coincidences[GRADE_COUNT * GRADE_COUNT];
    int64_t shared_words, untyped_words, split_words;
    bool follows_reference;
    TypeDisputes disputes;
    StringList on_latest, on_earlier; /* the raters with grades on their latest run, and on another */
} State;

/* One word of one judged verdict, with what its graders said. */
typedef struct {
    const char *subject, *part;
    double grades[GRADE_COUNT];
    int32_t votes[TYPE_ALL];
    const char *reference_type; /* or NULL */
    bool is_disputed;
} GradedWord;

typedef struct {
    VerdictList history; /* all of the item's verdicts, on every task */
    const Verdict *reference;
    LIST(GradedWord) words;
    Map numbers;
} Grading;

static size_t type_number(const char *type) {
    size_t number = 0;
    while (number < TYPE_ALL && !string_equal(types[number], type))
        number++;
    return number;
}

/* `judged` is NULL where the study lacks the verdict that was graded. */
static const char *subject_of(Arena *arena, const char *rater, const Verdict *judged) {
    if (!judged || verdict_is_head(judged))
        return rater;
    return uid_is_set(judged->run)
               ? arena_printf(arena, "%s@%.*s", rater, RUN_DIGITS, uid_text(judged->run).text)
               : arena_printf(arena, "%s@earlier", rater);
}

static bool is_first_in_slot(const VerdictList *verdicts, const Verdict *verdict) {
    const Verdict *first = verdicts->items;
    while (!verdict_same_slot(first, verdict))
        first++;
    return first == verdict;
}

static GradedWord *find_word(Arena *arena, Grading *grading, const char *subject, const Verdict *grade) {
    const Uid key = uid_add_string(uid_add_string(grade->of, subject), grade->part);
    const size_t number = map_number(arena, &grading->numbers, &key, sizeof key);
    Range range;
    const bool is_typed =
        grading->reference && grading->reference->has_spans && part_to_range(grade->part, &range);
    if (number == grading->words.count)
        LIST_PUSH(
            arena, &grading->words,
            (GradedWord){.subject = subject,
                         .part = grade->part,
                         .reference_type = is_typed ? align_word_type(grading->reference, range) : NULL});
    return &grading->words.items[number];
}

static void read_grade(ReportRun *run, const ReportItem *item, const Verdict *verdict, Grading *grading) {
    State *state = run->state;
    const Verdict *judged =
        uid_is_set(verdict->of) ? verdicts_find_uid(&grading->history, verdict->of) : NULL;
    const char *rater = judged ? judged->rater : string_or(verdict->of_rater, "(unknown)");
    const char *subject = subject_of(run->scratch, rater, judged);
    if (run->judged.count > 0 && !strings_contain(&run->judged, rater) &&
        !strings_contain(&run->judged, subject))
        return;
    int32_t grade = 0;
    if (verdict->standing == STANDING_CONFLICT) {
        if (is_first_in_slot(&item->verdicts, verdict))
            report_leave_out(run, verdict->rater, "word", "where its grades are in conflict");
    } else if (verdict->status == STATUS_SKIPPED) {
        report_leave_out(run, verdict->rater, "word", "that it skipped");
    } else if (verdict_counts(verdict) && judged && judged->standing == STANDING_CONFLICT) {
        report_leave_out(run, rater, "grade", "where its own verdicts are in conflict");
    } else if (verdict_counts(verdict) &&
               json_integer(json_get(verdict->fields, "grade"), 0, ALIGN_TOP_GRADE, &grade)) {
        GradedWord *word = find_word(run->scratch, grading, subject, verdict);
        const size_t type = type_number(json_get_string(verdict->fields, "type"));
        word->grades[grade]++;
        if (type < TYPE_ALL)
            word->votes[type]++;
        if (type < TYPE_ALL && word->reference_type && type != type_number(word->reference_type)) {
            word->is_disputed = true;
            disputes_add(run, &state->disputes, item->row, verdict, word->reference_type);
        }
        strings_add_unique(run->arena, subject == rater ? &state->on_latest : &state->on_earlier, rater);
    }
}

/* The type that most graders gave, else the reference's. TYPE_ALL when neither settles it. */
static size_t settle_type(State *state, const GradedWord *word) {
    size_t best = 0, tied = 0;
    for (size_t type = 1; type < TYPE_ALL; type++)
        best = word->votes[type] > word->votes[best] ? type : best;
    for (size_t type = 0; type < TYPE_ALL; type++)
        tied += word->votes[type] == word->votes[best];
    if (word->reference_type && (tied > 1 || state->follows_reference))
        return type_number(word->reference_type);
    if (tied == 1)
        return best;
    ++*(word->votes[best] > 0 ? &state->split_words : &state->untyped_words);
    return TYPE_ALL;
}

static void tally_word(ReportRun *run, const GradedWord *word) {
    State *state = run->state;
    double graders = 0, shares[GRADE_COUNT + 1] = {[GRADE_COUNT] = word->is_disputed};
    for (size_t grade = 0; grade < GRADE_COUNT; grade++)
        graders += word->grades[grade];
    for (size_t grade = 0; grade < GRADE_COUNT; grade++)
        shares[grade] = word->grades[grade] / graders;
    coincidences_add(state->coincidences, GRADE_COUNT, word->grades);
    state->shared_words += graders > 1;
    const size_t type = settle_type(state, word);
    if (type != TYPE_ALL)
        report_tally(run, (Tally){.subject = word->subject, .facet = type, .part = word->part}, shares);
    report_tally(run, (Tally){.subject = word->subject, .facet = TYPE_ALL, .part = word->part}, shares);
}

static bool lists_disputes(const ReportRun *run) {
    return option_flag(option_table, &run->request->options, "disputes");
}

static bool list_disputes(ReportRun *run, Arena *arena, Table *table, Error *error) {
    return disputes_tabulate(run, &((State *)run->state)->disputes, arena, table, error);
}

static bool begin(ReportRun *run, Error *error) {
    (void)error;
    State *state = run->state = ARENA_NEW(run->arena, State, 1);
    state->follows_reference =
        string_equal(option_text(option_table, &run->request->options, "types"), "reference");
    if (lists_disputes(run)) {
        Report *listing = arena_copy(run->arena, run->report, sizeof(Report));
        listing->caption = "Words whose type a grader disputes";
        listing->tabulate = list_disputes;
        listing->figure_count = 0;
        run->report = listing;
    }
    return true;
}

/* The reference's spans, on the task of that name before any other of the type. */
static const Verdict *find_reference(const VerdictList *history, const char *ref) {
    const Verdict *found = verdicts_find(history, TASK_SPANS, ref);
    for (size_t i = 0; !found && i < history->count; i++)
        if (task_type_has_shape(history->items[i].type, SHAPE_SPANS))
            found = verdicts_find(history, history->items[i].task, ref);
    return found;
}

static bool measure(ReportRun *run, const ReportItem *item, Error *error) {
    Grading grading = {0};
    if (!store_get_verdicts(run->store, run->scratch, item->row, (VerdictRequest){.with_history = true},
                            &grading.history, error))
        return false;
    grading.reference = find_reference(&grading.history, run->ref);
    for (size_t i = 0; i < item->verdicts.count; i++) {
        const Verdict *verdict = &item->verdicts.items[i];
        if (verdict->repeat == 0 && strings_contain(&run->raters, verdict->rater))
            read_grade(run, item, verdict, &grading);
    }
    for (size_t i = 0; i < grading.words.count; i++)
        tally_word(run, &grading.words.items[i]);
    return true;
}

static void note_agreement(ReportRun *run, const State *state) {
    const double alpha = krippendorff_alpha(state->coincidences, GRADE_COUNT, LEVEL_ORDINAL, NULL);
    report_note(run,
                "Graders are averaged on the %s that several graded. Their ordinal Krippendorff alpha is %s.",
                string_counted(run->arena, state->shared_words, "word"),
                isnan(alpha) ? "undefined, since they gave one grade throughout"
                             : arena_printf(run->arena, "%.3f", alpha));
}

static void note_disputes(ReportRun *run, const State *state) {
    report_note(run, "Graders dispute %s's type of %s; --option disputes=true lists them. %s", run->ref,
                string_counted(run->arena, (int64_t)state->disputes.words.count, "word"),
                state->follows_reference
                    ? "Rows go by the reference's type, though each grade is for its grader's."
                    : "Rows go by the type that most graders gave, and in a tie by the reference's; --option "
                      "types=reference goes by that alone.");
}

static void finish(ReportRun *run) {
    const State *state = run->state;
    if (lists_disputes(run))
        return;
    if (state->disputes.words.count > 0)
        note_disputes(run, state);
    if (state->shared_words > 0)
        note_agreement(run, state);
    if (state->untyped_words > 0)
        report_note(run, "Only the type \"all\" counts %s with no type from a grader or from %s.",
                    string_counted(run->arena, state->untyped_words, "word"), run->ref);
    if (state->split_words > 0)
        report_note(run, "Only the type \"all\" counts %s on whose type the graders are split.",
                    string_counted(run->arena, state->split_words, "word"));
    for (size_t i = 0; i < state->on_earlier.count; i++) {
        const char *rater = state->on_earlier.items[i];
        report_note(run,
                    "Rows that start with %s@ hold grades of an earlier run of %s, or of verdicts since "
                    "replaced; runs are never mixed.",
                    rater, rater);
        if (!strings_contain(&state->on_latest, rater) &&
            (run->judged.count == 0 || strings_contain(&run->judged, rater)))
            report_note(run, "%s has no grades on its latest run.", rater);
    }
}

static void reduce(const ReportRun *run, const double *sums, size_t sum_count, double n, double *figures) {
    (void)run;
    (void)sum_count;
    double points = 0;
    for (size_t grade = 0; grade < GRADE_COUNT; grade++) {
        figures[ALIGN_TOP_GRADE - grade] = sums[grade];
        points += (double)grade * sums[grade];
    }
    figures[GRADE_COUNT] = points / n;
    figures[GRADE_COUNT + 1] = sums[GRADE_COUNT];
}

const Report report_align = {
    .info = {"align", "the grades of each scorer's alignments, by word type", "align"},
    .caption = "Words by the grade of their alignment",
    .unit = "word",
    .judges_verdicts = true,
    .subject = {.key = "of", .heading = "Of"},
    .facet = {.key = "type", .heading = "Type"},
    .facets = types,
    .facet_count = FACET_COUNT,
    .figures = figure_table,
    .figure_count = COUNT_OF(figure_table),
    .stat_count = GRADE_COUNT + 1,
    .options = option_table,
    .begin = begin,
    .measure = measure,
    .finish = finish,
    .reduce = reduce,
};
