/* The `values` report: how typical a model's survey answers are of a population. A score belongs to a whole
 * sitting and is no sum over items, so the report makes its own rows. */
#include "values.h"

#include "assay/base/strings.h"
#include "reports/ledger.h"

#include <string.h>

enum { OPENED_QUESTIONS = 10, NAMED_QUESTIONS = 3 };

static const OptionSpec option_table[] = {
    {"show", TAKES_CHOICE("scores|questions"), "scores",
     "questions lists each by its distance from the population"},
    {0},
};

static bool shows_questions(const ReportRun *run) {
    return option_is(option_table, &run->request->options, "show", "questions");
}

/* --- Gathering --- */

static void index_features(Arena *arena, ValuesAnswers *gathered) {
    const ValuesFit *fit = &gathered->fit;
    const size_t width = fit->features.count;
    gathered->variable_of = ARENA_NEW(arena, size_t, width);
    gathered->means = ARENA_NEW(arena, double, width);
    double total = 0;
    for (size_t i = 0; i < fit->count; i++) {
        const double weight = fit->weights ? fit->weights[i] : 1;
        total += weight;
        for (size_t j = 0; j < width; j++)
            gathered->means[j] += weight * fit->points[i * width + j];
    }
    for (size_t j = 0; j < width; j++) {
        const char *variable = fit->features.items[j].variable;
        gathered->means[j] /= total;
        gathered->variable_of[j] = map_number(arena, &gathered->variable_numbers, variable, strlen(variable));
        strings_add_unique(arena, &gathered->variables, variable);
    }
}

static bool begin(ReportRun *run, Error *error) {
    ValuesAnswers *gathered = run->state = ARENA_NEW(run->arena, ValuesAnswers, 1);
    if (run->request->by && !string_equal(run->request->by, "lang"))
        return error_usage(error, "a score needs all the questions, so only --by lang divides it; --option "
                                  "show=questions lists them");
    Record record;
    if (!store_get_record(run->store, run->arena, VALUES, VALUES, &record, error))
        return false;
    if (!record.body)
        return error_input(error,
                           "the study has no fit to score the answers with; run `assay train STUDY values "
                           "SURVEY`, or import a fit (see `assay help values`)");
    if (!values_fit_read(run->arena, record.body, &gathered->fit, error))
        return false;
    index_features(run->arena, gathered);
    return true;
}

static ModelAnswers *find_interview(Arena *arena, ValuesAnswers *gathered, const char *rater,
                                    const char *lang) {
    for (size_t i = 0; i < gathered->interviews.count; i++) {
        ModelAnswers *interview = &gathered->interviews.items[i];
        if (string_equal(interview->rater, rater) && string_equal(interview->lang, lang))
            return interview;
    }
    LIST_PUSH(arena, &gathered->interviews,
              (ModelAnswers){.rater = arena_string(arena, rater),
                             .lang = arena_string(arena, lang),
                             .asked = ARENA_NEW(arena, AnsweredQuestion, gathered->variables.count)});
    return &gathered->interviews.items[gathered->interviews.count - 1];
}

static void describe_question(Arena *arena, const ReportItem *item, AnsweredQuestion *asked) {
    asked->row = item->row;
    asked->title =
        arena_string(arena, string_or(json_get_string(item->item.meta, "title"), item_headline(&item->item)));
    for (size_t i = 0; i < item->item.candidates.count; i++) {
        LIST_PUSH(arena, &asked->options, values_code(&item->item, i));
        LIST_PUSH(arena, &asked->labels, arena_string(arena, item->item.candidates.items[i].text));
    }
}

static bool measure(ReportRun *run, const ReportItem *item, Error *error) {
    (void)error;
    ValuesAnswers *gathered = run->state;
    const int64_t *variable = map_find_string(&gathered->variable_numbers, values_variable(&item->item));
    if (!variable || item->item.candidates.count == 0) {
        report_note(run, "Questions that the fit does not use are left out.");
        for (size_t i = 0; i < item->verdicts.count; i++)
            if (strings_contain(&run->raters, item->verdicts.items[i].rater))
                (void)ledger_subject(run, item->verdicts.items[i].rater);
        return true;
    }
    for (size_t i = 0; i < item->verdicts.count; i++) {
        const Verdict *verdict = &item->verdicts.items[i];
        if (!verdict_counts(verdict) || !strings_contain(&run->raters, verdict->rater))
            continue;
        (void)ledger_subject(run, verdict->rater);
        ModelAnswers *interview =
            find_interview(run->arena, gathered, verdict->rater, string_or(item->item.lang, "(none)"));
        AnsweredQuestion *asked = &interview->asked[*variable];
        if (!asked->row)
            describe_question(run->arena, item, asked);
        if (asked->row != item->row) {
            report_note(run, "%s is asked twice in one language, and the first counts; --where can choose.",
                        values_variable(&item->item));
            continue;
        }
        const char *sitting = string_or(verdict->part, "");
        const int32_t choice = probe_get_choice(run->scratch, verdict, &asked->labels);
        if (map_number(run->arena, &interview->sitting_numbers, sitting, strlen(sitting)) ==
            interview->sittings.count)
            LIST_PUSH(run->arena, &interview->sittings, arena_string(run->arena, sitting));
        asked->reply_count++;
        if (choice != PROBE_NO_CHOICE) {
            *map_put_string(run->arena, &asked->given_places, sitting) = (int64_t)asked->given.count;
            LIST_PUSH(run->arena, &asked->given, asked->options.items[choice]);
        }
    }
    return true;
}

/* --- Tables --- */

typedef struct {
    ReportRun *run;
    const ValuesAnswers *gathered;
    Arena *arena; /* the table's */
    Table *table;
} Builder;

typedef struct {
    LIST(double) scores;
    double replies, unmatched;
} Pool;

static Pool pool_of(const Builder *builder, const char *rater, const char *lang) {
    const ValuesAnswers *gathered = builder->gathered;
    Pool pool = {0};
    for (size_t i = 0; i < gathered->interviews.count; i++) {
        const ModelAnswers *interview = &gathered->interviews.items[i];
        if (!string_equal(interview->rater, rater) || (lang && !string_equal(interview->lang, lang)))
            continue;
        for (size_t s = 0; s < interview->scores.count; s++)
            LIST_PUSH(builder->run->arena, &pool.scores, interview->scores.items[s]);
        for (size_t v = 0; v < gathered->variables.count; v++) {
            pool.replies += (double)interview->asked[v].reply_count;
            pool.unmatched += (double)(interview->asked[v].reply_count - interview->asked[v].given.count);
        }
    }
    return pool;
}

/* The texts fill the first cells, and the numbers those after them. */
static TableRow *add_row(const Builder *builder, const char *const *texts, size_t text_count,
                         const double *numbers, size_t number_count) {
    TableRow *row = table_add_row(builder->arena, builder->table);
    for (size_t i = 0; i < text_count; i++)
        row->cells[i].text = arena_string(builder->arena, texts[i]);
    for (size_t i = 0; i < number_count; i++)
        row->cells[text_count + i].number = numbers[i];
    return row;
}

typedef struct {
    int64_t row;
    double gap;
} Opened;

static int compare_rows(const void *a, const void *b) {
    const int64_t first = ((const Opened *)a)->row, second = ((const Opened *)b)->row;
    return (first > second) - (first < second);
}

/* One question has no score, so its own figure is its gap. */
static void open_into(const Builder *builder, TableRow *row, const QuestionGap *gaps, size_t count) {
    LIST(Opened) opened = {0};
    for (size_t i = 0; builder->run->request->with_items && i < count; i++)
        for (size_t k = 0; k < gaps[i].rows.count; k++)
            LIST_PUSH(builder->run->arena, &opened,
                      (Opened){gaps[i].rows.items[k], gaps[i].model - gaps[i].reference});
    LIST_SORT(&opened, compare_rows);
    double *figures = ARENA_NEW(builder->arena, double, opened.count);
    for (size_t i = 0; i < opened.count; i++) {
        LIST_PUSH(builder->arena, &row->items, opened.items[i].row);
        figures[i] = shows_questions(builder->run) ? opened.items[i].gap : fabs(opened.items[i].gap);
    }
    row->item_figures = figures;
    if (opened.count && !shows_questions(builder->run))
        report_note(builder->run, "A model opens into the questions where it differs most; the value beside "
                                  "each is how far its mean answer is from the reference's.");
}

static void add_questions(const Builder *builder, const char *rater, const char *lang) {
    const QuestionGaps gaps = values_gaps(builder->run->arena, builder->gathered, rater, lang);
    for (size_t i = 0; i < gaps.count; i++) {
        const QuestionGap *gap = &gaps.items[i];
        const char *const texts[] = {rater, string_or(lang, GROUP_ALL), gap->feature};
        const double numbers[] = {gap->count, gap->model, gap->reference, gap->model - gap->reference};
        TableRow *row = add_row(builder, texts, COUNT_OF(texts), numbers, COUNT_OF(numbers));
        row->cells[COUNT_OF(texts) + COUNT_OF(numbers)].text = arena_string(builder->arena, gap->title);
        open_into(builder, row, gap, 1);
    }
}

static void add_score(const Builder *builder, const char *rater, const char *lang) {
    ReportRun *run = builder->run;
    const Pool pool = pool_of(builder, rater, lang);
    const Estimate mean = bootstrap_mean(pool.scores.items, pool.scores.count, run->request->seed);
    const QuestionGaps gaps = values_gaps(run->arena, builder->gathered, rater, lang);
    const char *const texts[] = {rater, "model", string_or(lang, GROUP_ALL)};
    const double numbers[] = {
        (double)pool.scores.count, mean.value, mean.low, mean.high, pool.replies, pool.unmatched};
    open_into(builder, add_row(builder, texts, COUNT_OF(texts), numbers, COUNT_OF(numbers)), gaps.items,
              MIN(gaps.count, (size_t)OPENED_QUESTIONS));
    StringList names = {0};
    for (size_t i = 0; !lang && i < MIN(gaps.count, (size_t)NAMED_QUESTIONS); i++)
        LIST_PUSH(run->arena, &names, gaps.items[i].feature);
    if (names.count)
        report_note(run, "%s differs most on %s.", rater, strings_join(run->arena, &names, ", "));
    if (pool.scores.count == 0)
        report_note(run, "A score is undefined without a questionnaire.");
    else
        report_note_interval(run, mean);
    if (pool.unmatched > 0)
        report_note(run,
                    "A reply that fits no option is replaced by one of the model's other answers to that "
                    "question, or if it gave none by an option at random.");
}

static void add_difference(const Builder *builder, const char *lang) {
    const ReportRun *run = builder->run;
    const Ledger *ledger = run->ledger;
    const Pool first = pool_of(builder, ledger->sides[0], lang),
               second = pool_of(builder, ledger->sides[1], lang);
    const Estimate gap = bootstrap_mean_difference(
        first.scores.items, first.scores.count, second.scores.items, second.scores.count, run->request->seed);
    const char *const texts[] = {ledger->difference.name, "difference", string_or(lang, GROUP_ALL)};
    const double numbers[] = {(double)MIN(first.scores.count, second.scores.count), gap.value, gap.low,
                              gap.high};
    TableRow *row = add_row(builder, texts, COUNT_OF(texts), numbers, COUNT_OF(numbers));
    row->is_difference = true;
    for (size_t side = 0; side < 2; side++)
        row->cells[builder->table->columns.count - 2 + side].text =
            arena_string(builder->arena, ledger->sides[side]);
}

static void add_populations(const Builder *builder) {
    const ValuesFit *fit = &builder->gathered->fit;
    for (size_t i = 0; i < fit->groups.count; i++) {
        const GroupScore *group = &fit->groups.items[i];
        const char *const texts[] = {group->name, i == 0 ? "reference" : "population", GROUP_ALL};
        const double numbers[] = {group->count, group->score, group->low, group->high};
        add_row(builder, texts, COUNT_OF(texts), numbers, COUNT_OF(numbers));
    }
    report_note(builder->run,
                "n counts a model's completed questionnaires, and a population's respondents. The "
                "fit has %s in %s, %s.",
                string_counted(builder->run->arena, (int64_t)fit->count, "respondent"), fit->reference,
                fit->weights ? "weighted" : "unweighted");
}

static void add_columns(const Builder *builder) {
    const ReportRun *run = builder->run;
    const bool by = run->request->by != NULL;
    const Column group = {.key = "group", .heading = by ? "lang" : NULL};
    const Column n = {.key = "n", .heading = "n", .kind = COLUMN_COUNT};
    const Column of_scores[] = {
        {.key = "rater", .heading = "Who"},
        {.key = "kind", .heading = "Kind"},
        group,
        n,
        {.key = "score", .heading = "Score", .kind = COLUMN_SHARE, .is_headline = true},
        {.key = "replies", .heading = "Replies", .brief = "", .kind = COLUMN_COUNT},
        {.key = "unmatched", .heading = "Fit no option", .brief = "No fit", .kind = COLUMN_COUNT},
        {.key = "minuend"},
        {.key = "subtrahend"},
    };
    const Column of_questions[] = {
        {.key = "rater", .heading = "Model"},
        group,
        {.key = "question", .heading = "Question"},
        n,
        {.key = "mean", .heading = "Mean", .kind = COLUMN_SHARE},
        {.key = "reference", .heading = "Reference", .brief = "Ref.", .kind = COLUMN_SHARE},
        {.key = "gap", .heading = "Gap", .kind = COLUMN_SHARE},
        {.key = "title", .heading = "Title"},
    };
    const Column *columns = shows_questions(run) ? of_questions : of_scores;
    const size_t count = shows_questions(run) ? COUNT_OF(of_questions)
                                              : COUNT_OF(of_scores) - (run->ledger->difference.name ? 0 : 2);
    for (size_t i = 0; i < count; i++) {
        table_add_column(builder->arena, builder->table, columns[i]);
        if (columns[i].is_headline)
            table_add_interval(builder->arena, builder->table);
    }
}

static bool tabulate(ReportRun *run, Arena *arena, Table *table, Error *error) {
    ValuesAnswers *gathered = run->state;
    const Builder builder = {run, gathered, arena, table};
    const bool is_of_questions = shows_questions(run);
    if (!is_of_questions && !values_score_sittings(run, gathered, error))
        return false;
    table->caption = arena_printf(arena,
                                  is_of_questions ? "Mean answers from 0 to 1, beside those in %s"
                                                  : "Similarity to the answers in %s, with 95%% intervals",
                                  gathered->fit.reference);
    if (is_of_questions)
        table->scales.items[0] = (Scale){"gap", -1, 0, 1};
    add_columns(&builder);
    StringList langs = {0};
    for (size_t i = 0; run->request->by && i < gathered->interviews.count; i++)
        strings_add_unique(run->arena, &langs, gathered->interviews.items[i].lang);
    LIST_SORT(&langs, string_compare);
    for (size_t i = 0; i < run->raters.count; i++)
        for (size_t k = 0; k <= langs.count; k++)
            (is_of_questions ? add_questions : add_score)(&builder, run->raters.items[i],
                                                          k ? langs.items[k - 1] : NULL);
    for (size_t k = 0; !is_of_questions && run->ledger->difference.name && k <= langs.count; k++)
        add_difference(&builder, k ? langs.items[k - 1] : NULL);
    if (!is_of_questions)
        add_populations(&builder);
    return true;
}

/* Likeness to a population is neither right nor wrong. */
static const Scale scale_table[] = {{"score", 0, NAN, 1}, {0}};

const Report report_values = {
    .info = {VALUES, "ValEU: how like a surveyed population a model answers", TASK_PROBE},
    .caption = "Similarity to a population",
    .premise = "score is how typical a set of survey answers is of the reference population, from 0 to 1. It "
               "measures similarity and not virtue, and assumes that a model's pick among options says "
               "something of it.",
    .scales = scale_table,
    .unit = "questionnaire",
    .options = option_table,
    .reads = READS_BRIEF_ITEM,
    .begin = begin,
    .measure = measure,
    .tabulate = tabulate,
};
