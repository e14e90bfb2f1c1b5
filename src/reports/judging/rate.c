/* The `rate` report: the share of tokens that a rater flagged, and that share corrected by a sample. */
#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "assay/core/plan.h"
#include "assay/store/plans.h"
#include "assay/text/segment.h"
#include "reports/report.h"

#include <stdlib.h>

enum { ALL_TOKENS, ALL_FLAGGED, FAULTY_ITEMS, SPANLESS_ITEMS, SAMPLE_ITEMS, STAT_COUNT };
/* After those, for each stratum of the sample. */
enum { STRATUM_TOKENS, SAMPLE_TOKENS, SAMPLE_SHORTFALL, STRATUM_STAT_COUNT };

enum { TOKENS, FLAGGED, RATE, SAMPLE, CORRECTED, FAULTY, FIGURE_COUNT };

static const Figure figure_table[FIGURE_COUNT] = {
    [TOKENS] = {{"tokens", "Tokens", NULL, COLUMN_COUNT, BOUND_NONE, false}, false, ""},
    [FLAGGED] = {{"flagged", "Flagged", NULL, COLUMN_COUNT, BOUND_NONE, false}, false, ""},
    [RATE] = {{"rate", "Rate", NULL, COLUMN_SHARE, BOUND_NONE, true}, true, "where there is no token"},
    [SAMPLE] = {{"sample", "Sample", NULL, COLUMN_COUNT, BOUND_NONE, false}, false, ""},
    [CORRECTED] = {{"corrected", "Corrected", NULL, COLUMN_SHARE, BOUND_NONE, true},
                   true,
                   "where the reference has judged none of the rater's tokens, or none in one of the plan's "
                   "strata; mark a random sample "
                   "(`assay plan STUDY spans --sample N`) and name its annotator with --ref"},
    [FAULTY] = {{"faulty", "Outputs flagged", "Outputs", COLUMN_SHARE, BOUND_NONE, false}, true, NULL},
};

static const OptionSpec option_table[] = {
    {"tokens", TAKES_CHOICE("words|detector"), "words", "count ICU's words, or the rater's own tokens"},
    OUTCOME_OPTIONS,
    {0},
};

typedef struct {
    bool takes_own_tokens;
    Map counted, marking; /* the raters who have an item that counts, and those of them who gave spans */
    Map undecided;        /* for each rater, the place in `reasons` of why an item could not be read */
    StringList reasons;
    bool has_sample;
    int64_t repeated_count;   /* of the items that came more than once within one row */
    StringList stratifiers;   /* the fields that the plan's draws were stratified by */
    LIST(IntList) drawn_from; /* the rows of each query that they were confined to */
    Map stratum_numbers;
    size_t stratum; /* of the item in hand */
    Map queued;     /* by uid: whether the latest plan that has the item queued it */
    Map earlier;    /* the labels that items had before they were queued, by label_key */
    bool has_queued;
    int64_t row; /* the item that `words` belong to, which all its raters share */
    RangeList words;
} State;

static Uid label_key(Uid item, Uid verdict) {
    return uid_add(item, &verdict, sizeof verdict);
}

static void note_entry(Arena *arena, State *state, const PlanEntry *entry) {
    int64_t *is_queued = map_put(arena, &state->queued, &entry->uid, sizeof(Uid));
    const bool was_queued = *is_queued;
    *is_queued = entry->is_queued;
    /* What a second queue finds may have been labelled for the first. */
    for (size_t i = 0; !was_queued && i < entry->earlier.count; i++) {
        const Uid key = label_key(entry->uid, entry->earlier.items[i]);
        map_put(arena, &state->earlier, &key, sizeof key);
    }
}

static bool is_earlier(const State *state, Uid item, Uid verdict) {
    const Uid key = label_key(item, verdict);
    return map_find(&state->earlier, &key, sizeof key) != NULL;
}

/* A label from before the item was queued stays in the sample, and so does a correction of it. */
static bool is_from_queue(const State *state, Uid item, const Verdict *reference) {
    const int64_t *is_queued = map_find(&state->queued, &item, sizeof item);
    if (!is_queued || !*is_queued)
        return false;
    for (size_t i = 0; i < reference->replaces.count; i++)
        if (is_earlier(state, item, reference->replaces.items[i]))
            return false;
    return !is_earlier(state, item, reference->uid);
}

/* Earlier plans count too, since their verdicts stay when a plan is drawn anew. */
static bool find_queued(ReportRun *run, State *state, Error *error) {
    UidList versions = {0};
    if (!store_list_plans_since_queue(run->store, run->arena, run->task, &versions, error))
        return false;
    Arena scratch = {0};
    for (size_t i = 0; i < versions.count; i++, arena_clear(&scratch)) {
        Plan plan;
        if (!store_get_plan(run->store, &scratch, run->task, (PlanScope){.version = versions.items[i]}, &plan,
                            &(Error){0}))
            continue;
        for (size_t j = 0; j < plan.entries.count; j++)
            if (!plan.entries.items[j].repeat)
                note_entry(run->arena, state, &plan.entries.items[j]);
    }
    arena_free(&scratch);
    return true;
}

static bool find_strata(ReportRun *run, State *state, Error *error) {
    Plan plan;
    if (!store_get_plan(run->store, run->arena, run->task, PLAN_SETTINGS, &plan, error))
        return false;
    state->stratifiers = plan.stratifiers;
    for (size_t i = 0; i < plan.wheres.count; i++) {
        const Query *query = query_parse(run->arena, plan.wheres.items[i], error);
        IntList rows = {0};
        /* A query that this study cannot answer, as after a partial export, tells no items apart. */
        if (query && report_find_rows(run, query, plan.ref, &rows, &(Error){0}))
            LIST_PUSH(run->arena, &state->drawn_from, rows);
    }
    return true;
}

/* Items are in one stratum if every draw gave them the same chance. */
static bool prepare(ReportRun *run, const ReportItem *item, Error *error) {
    State *state = run->state;
    Item whole = {0};
    if (item->verdicts.count == 0)
        return true;
    state->repeated_count += item->item.others.count + 1 > MAX(item->groups.count, 1);
    if (state->stratifiers.count &&
        !store_get_item(run->store, run->scratch, item->row, ITEM_BRIEF, &whole, error))
        return false;
    Uid key = {0};
    for (size_t i = 0; i < state->stratifiers.count; i++)
        key = uid_add_string(key, item_field(run->scratch, &whole, state->stratifiers.items[i]));
    for (size_t i = 0; i < state->drawn_from.count; i++) {
        const IntList *rows = &state->drawn_from.items[i];
        key = uid_add_integer(key, rows->count && bsearch(&item->row, rows->items, rows->count,
                                                          sizeof(int64_t), integer_compare));
    }
    state->stratum = map_number(run->arena, &state->stratum_numbers, &key, sizeof key);
    return true;
}

static bool begin(ReportRun *run, Error *error) {
    State *state = run->state = ARENA_NEW(run->arena, State, 1);
    run->with_words = state->takes_own_tokens =
        option_is(option_table, &run->request->options, "tokens", "detector");
    return find_strata(run, state, error) && find_queued(run, state, error);
}

static RangeList list_tokens(ReportRun *run, const ReportItem *item, const Verdict *verdict) {
    State *state = run->state;
    RangeList tokens = {0};
    if (state->takes_own_tokens) {
        for (size_t i = 0; i < verdict->words.count; i++)
            LIST_PUSH(run->scratch, &tokens, verdict->words.items[i].range);
        return tokens;
    }
    if (state->row != item->row) {
        const SegmentList words = text_words(run->scratch, item_target(&item->item), item->item.lang);
        for (size_t i = 0; i < words.count; i++)
            LIST_PUSH(run->scratch, &tokens, words.items[i].range);
        state->row = item->row;
        state->words = tokens;
    }
    return state->words;
}

static double count_flagged(const RangeList *tokens, const Verdict *verdict) {
    size_t count = 0;
    for (size_t i = 0; i < tokens->count; i++)
        count += verdict_span_at(verdict, tokens->items[i]) != NULL;
    return (double)count;
}

static void count_tokens(ReportRun *run, const ReportItem *item, const RangeList *tokens,
                         const Verdict *verdict, const Verdict *reference, double *stats,
                         double *of_stratum) {
    State *state = run->state;
    stats[ALL_TOKENS] = of_stratum[STRATUM_TOKENS] = (double)tokens->count;
    stats[ALL_FLAGGED] = count_flagged(tokens, verdict);
    if (!reference || !reference->has_spans || verdict_unplaced_count(reference))
        return;
    if (is_from_queue(state, item->item.uid, reference)) {
        state->has_queued = true;
        return;
    }
    state->has_sample = true;
    stats[SAMPLE_ITEMS] = 1;
    of_stratum[SAMPLE_TOKENS] = stats[ALL_TOKENS];
    of_stratum[SAMPLE_SHORTFALL] = count_flagged(tokens, reference) - stats[ALL_FLAGGED];
}

static const char *compare(ReportRun *run, const ReportItem *item, const Verdict *verdict,
                           const Verdict *reference, double *stats) {
    State *state = run->state;
    const Outcome outcome = outcome_read(&run->outcomes, run->scratch, verdict);
    if (!outcome_is_decided(outcome)) {
        if (!map_find_string(&state->undecided, verdict->rater)) {
            *map_put_string(run->arena, &state->undecided, verdict->rater) = (int64_t)state->reasons.count;
            LIST_PUSH(run->arena, &state->reasons, outcome.reason);
        }
        return outcome.reason;
    }
    const RangeList tokens = verdict->has_spans ? list_tokens(run, item, verdict) : (RangeList){0};
    if (state->takes_own_tokens && tokens.count == 0)
        return "where it lists no tokens of its own";
    if (verdict->has_spans)
        map_put_string(run->arena, &state->marking, verdict->rater);
    *map_put_string(run->arena, &state->counted, verdict->rater) = 1;
    double of_stratum[STRATUM_STAT_COUNT] = {0};
    stats[FAULTY_ITEMS] = outcome.call == OUTCOME_FAULTY;
    stats[SPANLESS_ITEMS] = !verdict->has_spans;
    if (verdict_unplaced_count(verdict))
        report_leave_out(
            run, verdict->rater, "item",
            "from the tokens, where a quote is not in the output; they count as flagged outputs");
    else if (verdict->has_spans)
        count_tokens(run, item, &tokens, verdict, reference, stats, of_stratum);
    SumTerm terms[STAT_COUNT + STRATUM_STAT_COUNT];
    for (size_t i = 0; i < STAT_COUNT; i++)
        terms[i] = (SumTerm){i, stats[i]};
    for (size_t i = 0; i < STRATUM_STAT_COUNT; i++)
        terms[STAT_COUNT + i] =
            (SumTerm){STAT_COUNT + state->stratum * STRATUM_STAT_COUNT + i, of_stratum[i]};
    report_tally_terms(run, (Tally){.subject = verdict->rater}, terms, COUNT_OF(terms));
    return NULL;
}

static const char *unfit(ReportRun *run, const char *rater) {
    const State *state = run->state;
    const int64_t *reason = map_find_string(&state->undecided, rater);
    if (map_find_string(&state->counted, rater))
        return NULL;
    if (reason)
        return arena_printf(run->arena, "has only items %s", state->reasons.items[*reason]);
    return state->takes_own_tokens ? "lists no tokens of its own" : NULL;
}

/* Where nobody gave spans, people are shown the share of outputs alone. */
static void leave_out_tokens(ReportRun *run) {
    Report *report = arena_copy(run->arena, run->report, sizeof *report);
    Figure *figures = arena_copy(run->arena, figure_table, sizeof figure_table);
    for (size_t i = 0; i < FAULTY; i++)
        figures[i] =
            (Figure){{figures[i].column.key, .kind = figures[i].column.kind}, figures[i].has_interval, ""};
    figures[FAULTY].column.is_headline = true;
    report->figures = figures;
    report->caption = "Outputs flagged by each rater";
    report->headline.key = figures[FAULTY].column.key;
    run->report = report;
}

static void finish(ReportRun *run) {
    const State *state = run->state;
    if (state->counted.count && !state->marking.count)
        leave_out_tokens(run);
    if (state->counted.count > state->marking.count)
        report_note(run,
                    "A rater who gives labels or scores marks no tokens, and has only the share of outputs "
                    "flagged (faulty).");
    report_note(run, "%s is what the rater flagged, its misses and false alarms included.",
                run->report->headline.key);
    if (state->repeated_count)
        report_note(run,
                    "%s came in several sets or runs of one row, where each counts once. For the rate of "
                    "each set or run, "
                    "add what tells them apart to --by, such as set.",
                    string_counted(run->arena, state->repeated_count, "output"));
    if (state->has_queued)
        report_note(run, "Items that were queued by disagreement or uncertainty are no random sample, so "
                         "sample and corrected leave out what the reference marked there.");
    if (!state->has_sample)
        return;
    report_note(
        run,
        "corrected adds what %s flagged more, or less, than the rater on the sample that both judged. "
        "It assumes that the sample was drawn at random from the row's items%s.",
        run->ref, state->stratum_numbers.count > 1 ? ", within each stratum of the plan" : "");
}

static void reduce(const ReportRun *run, const double *sums, size_t sum_count, double n, double *figures) {
    (void)run;
    figures[FAULTY] = sums[FAULTY_ITEMS] / n;
    figures[TOKENS] = sums[ALL_TOKENS];
    figures[FLAGGED] = sums[ALL_FLAGGED];
    figures[RATE] = ratio_of(sums[ALL_FLAGGED], sums[ALL_TOKENS]);
    figures[SAMPLE] = sums[SAMPLE_ITEMS];
    double corrected = figures[RATE];
    for (const double *stratum = sums + STAT_COUNT; stratum < sums + sum_count; stratum += STRATUM_STAT_COUNT)
        if (stratum[STRATUM_TOKENS] > 0)
            corrected += stratum[STRATUM_TOKENS] / sums[ALL_TOKENS] *
                         ratio_of(stratum[SAMPLE_SHORTFALL], stratum[SAMPLE_TOKENS]);
    figures[CORRECTED] = corrected;
    if (sums[SPANLESS_ITEMS] == n)
        figures[TOKENS] = figures[FLAGGED] = figures[SAMPLE] = NAN;
}

const Report report_rate = {
    .info = {"rate", "the share of tokens that each rater flagged, and a corrected estimate", "spans"},
    .caption = "Tokens flagged by each rater",
    .headline = {"rate", 0, 0, 1},
    .unit = "item",
    .options = option_table,
    .reads = READS_BRIEF_ITEM,
    .subject = {.key = "rater", .heading = "Rater"},
    .figures = figure_table,
    .figure_count = FIGURE_COUNT,
    .overshooting = &figure_table[CORRECTED],
    .stat_count = STAT_COUNT,
    .reads_outcomes = true,
    .tallies_parts = true,
    .begin = begin,
    .prepare = prepare,
    .compare = compare,
    .unfit = unfit,
    .finish = finish,
    .reduce = reduce,
};
