/* The `rank` report: how well a rater's order of the candidates matches the reference's, what else it
 * follows, and how often a ranking that was shown for verifying was accepted. */
#include "rank.h"

#include "assay/base/strings.h"
#include "assay/tasks/ranking.h"

/* Where a top choice can be. Each is a statistic of the rater's and one of the reference's. */
enum { AT_FIRST, AT_MIDDLE, AT_LAST, AT_LONGEST, AT_COUNT };

/* Each figure is the mean of the statistic with its number. */
enum {
    POSITION_BIAS = AGREEMENT_COUNT,
    LENGTH_BIAS,
    OWN_TOP,
    REFERENCE_TOP = OWN_TOP + AT_COUNT,
    ACCEPTANCE = REFERENCE_TOP + AT_COUNT,
    FIGURE_COUNT
};

#define SHARE(key, heading)                                                                                  \
    { {key, heading, "", COLUMN_SHARE, BOUND_NONE, false}, false, NULL }

static const Figure figure_table[FIGURE_COUNT] = {
    AGREEMENT_FIGURES,
    [POSITION_BIAS] = {{"position_bias", "Position bias", "Pos", COLUMN_SHARE, BOUND_NONE, false},
                       true,
                       NULL},
    [LENGTH_BIAS] = {{"length_bias", "Length bias", "Len", COLUMN_SHARE, BOUND_NONE, false}, true, NULL},
    [OWN_TOP + AT_FIRST] = SHARE("top_first", "First"),
    [OWN_TOP + AT_MIDDLE] = SHARE("top_middle", "Middle"),
    [OWN_TOP + AT_LAST] = SHARE("top_last", "Last"),
    [OWN_TOP + AT_LONGEST] = SHARE("top_longest", "Longest"),
    [REFERENCE_TOP + AT_FIRST] = SHARE("ref_first", "Ref first"),
    [REFERENCE_TOP + AT_MIDDLE] = SHARE("ref_middle", "Ref middle"),
    [REFERENCE_TOP + AT_LAST] = SHARE("ref_last", "Ref last"),
    [REFERENCE_TOP + AT_LONGEST] = SHARE("ref_longest", "Ref longest"),
    [ACCEPTANCE] = {{"acceptance", "Accepted", "Acc", COLUMN_SHARE, BOUND_NONE, true}, true, NULL},
};

static const OptionSpec option_table[] = {
    {"ties", TAKES_CHOICE("share|position"), "share", "ties share the credit, or the earlier answer wins"},
    {0},
};

static const struct {
    const char *problem, *said;
} problems[] = {{"unrankable", "unrankable"}, {"wrong_reference", "having a wrong reference"}};

typedef struct {
    const char *rater;
    int64_t counts[COUNT_OF(problems)];
} Objector;

typedef struct {
    bool breaks_ties;
    LIST(Objector) objectors;
} State;

static bool begin(ReportRun *run, Error *error) {
    State *state = run->state = ARENA_NEW(run->arena, State, 1);
    state->breaks_ties = option_is(option_table, &run->request->options, "ties", "position");
    return !run->has_other_type || rank_begin_outputs(run, state->breaks_ties, error);
}

/* --- Blind rankings --- */

void rank_break_ties(IntList *places) {
    for (size_t i = places->count; i-- > 0;) {
        const int64_t tied = places->items[i];
        for (size_t j = 0; j < i; j++)
            places->items[i] += places->items[j] == tied;
    }
}

/* The candidate's part of the top place: 1/k in a tie of k. */
static double top_share(const IntList *places, size_t index) {
    double tied = 0;
    for (size_t i = 0; i < places->count; i++)
        tied += places->items[i] == 1;
    return places->items[index] == 1 ? 1 / tied : 0;
}

void rank_agree(const IntList *own, const IntList *wanted, double *stats) {
    for (size_t i = 0; i < own->count; i++)
        stats[P_AT_1] += wanted->items[i] == 1 ? top_share(own, i) : 0;
    stats[TAU] = places_tau(own, wanted);
}

static void locate_top(const CandidateList *candidates, const IntList *shown, const IntList *places,
                       double *at) {
    int32_t longest_char = 0;
    for (size_t i = 0; i < candidates->count; i++)
        longest_char = MAX(longest_char, text_length_char(candidates->items[i].text));
    for (size_t position = 0; position < candidates->count; position++) {
        const size_t index = (size_t)shown->items[position];
        const double share = top_share(places, index);
        at[position == 0 ? AT_FIRST : position + 1 == candidates->count ? AT_LAST : AT_MIDDLE] += share;
        at[AT_LONGEST] += text_length_char(candidates->items[index].text) == longest_char ? share : 0;
    }
}

static const char *compare(ReportRun *run, const ReportItem *item, const Verdict *verdict,
                           const Verdict *reference, double *stats) {
    const CandidateList *candidates = &item->item.candidates;
    IntList own = verdict_places(run->scratch, verdict);
    const IntList wanted = verdict_places(run->scratch, reference);
    if (candidates->count < 2 || own.count != candidates->count || wanted.count != candidates->count)
        return WITHOUT_ORDER;
    if (((const State *)run->state)->breaks_ties)
        rank_break_ties(&own);
    rank_agree(&own, &wanted, stats);
    const IntList shown = verdict_shown(run->scratch, verdict, own.count);
    locate_top(candidates, &shown, &own, stats + OWN_TOP);
    locate_top(candidates, &shown, &wanted, stats + REFERENCE_TOP);
    stats[POSITION_BIAS] = stats[OWN_TOP + AT_FIRST] - stats[REFERENCE_TOP + AT_FIRST];
    stats[LENGTH_BIAS] = stats[OWN_TOP + AT_LONGEST] - stats[REFERENCE_TOP + AT_LONGEST];
    return NULL;
}

/* --- Verifying, and questions that were set aside --- */

static void count_problem(ReportRun *run, const Verdict *verdict) {
    State *state = run->state;
    for (size_t kind = 0; kind < COUNT_OF(problems); kind++) {
        if (!string_equal(json_get_string(verdict->fields, "problem"), problems[kind].problem))
            continue;
        size_t i = 0;
        while (i < state->objectors.count && !string_equal(state->objectors.items[i].rater, verdict->rater))
            i++;
        if (i == state->objectors.count)
            LIST_PUSH(run->arena, &state->objectors,
                      (Objector){.rater = arena_string(run->arena, verdict->rater)});
        state->objectors.items[i].counts[kind]++;
    }
}

static void tally_verifying(ReportRun *run, const VerdictList *all, const Verdict *verdict) {
    const Verdict *judged = verdicts_find_uid(all, verdict->of);
    const cJSON *said = json_get(verdict->fields, "accepted");
    const char *of = string_or(verdict->of_rater, judged ? judged->rater : "another rater");
    const char *who = arena_printf(run->scratch, "%s, verifying", verdict->rater);
    double stats[FIGURE_COUNT] = {0};
    if (verdict->standing == STANDING_CONFLICT) {
        report_leave_out(run, who, "verdict", "in conflict");
    } else if (verdict->status == STATUS_SKIPPED) {
        report_leave_out(run, who, "question", "that it skipped");
    } else if (verdict_counts(verdict) && !judged) {
        report_leave_out(run, who, "verdict", "on a ranking that is no longer current");
    } else if (verdict_counts(verdict)) {
        stats[ACCEPTANCE] = cJSON_IsBool(said) ? cJSON_IsTrue(said)
                                               : string_equal(verdict_value(run->scratch, verdict),
                                                              verdict_value(run->scratch, judged));
        report_tally(run, (Tally){.subject = verdict->rater, .of = of}, stats);
    }
}

static bool measure(ReportRun *run, const ReportItem *item, Error *error) {
    for (size_t i = 0; i < item->verdicts.count; i++) {
        const Verdict *verdict = &item->verdicts.items[i];
        const bool is_asked =
            run->request->raters.count == 0 || strings_contain(&run->raters, verdict->rater);
        if (verdict->repeat != 0 || (!is_asked && !string_equal(verdict->rater, run->ref)))
            continue;
        if (verdict->standing == STANDING_CURRENT && verdict->status == STATUS_SKIPPED)
            count_problem(run, verdict);
        if (!is_asked || !uid_is_set(verdict->of))
            continue;
        /* What was verified may be from an earlier round. */
        VerdictList all = item->verdicts;
        if (!verdicts_find_uid(&all, verdict->of) &&
            !store_get_verdicts(run->store, run->scratch, item->row, (VerdictRequest){0}, &all, error))
            return false;
        tally_verifying(run, &all, verdict);
    }
    return true;
}

static void finish(ReportRun *run) {
    const State *state = run->state;
    for (size_t i = 0; i < state->objectors.count; i++) {
        const Objector *objector = &state->objectors.items[i];
        for (size_t kind = 0; kind < COUNT_OF(problems); kind++)
            if (objector->counts[kind])
                report_note(run, "%s: set %s aside as %s.", objector->rater,
                            string_counted(run->scratch, objector->counts[kind], "question"),
                            problems[kind].said);
    }
    if (state->breaks_ties)
        report_note(run, "A rater's ties go to the answer that comes first in the file.");
}

void rank_reduce(const ReportRun *run, const double *sums, size_t sum_count, double n, double *figures) {
    (void)sum_count;
    for (size_t i = 0; i < run->report->figure_count; i++)
        figures[i] = sums[i] / n;
}

const Report report_rank = {
    .info = {"rank", "how well each rater's order of the answers matches the reference's", "rank"},
    .caption = "Rankings",
    .headline = {"p_at_1", 0, 1, 1},
    .unit = "question",
    .options = option_table,
    .other_type = "claims",
    .reads = READS_WHOLE_ITEM,
    .needs_reference = true,
    .subject = {.key = "rater", .heading = "Rater"},
    .of = {.key = "of", .heading = "Verifying", .brief = "Of"},
    .of_figure_count = 1,
    .figures = figure_table,
    .figure_count = FIGURE_COUNT,
    .stat_count = FIGURE_COUNT,
    .begin = begin,
    .compare = compare,
    .measure = measure,
    .finish = finish,
    .reduce = rank_reduce,
};
