/* The `retrieval` report: a rater's agreement with the reference, by how relevant its evidence was. */
#include "assay/base/strings.h"
#include "assay/core/verdict_fields.h"
#include "assay/scorers/trail.h"
#include "rank.h"

static const char *const facets[] = {"relevant", "partial", "irrelevant", REPORT_ALL};
enum { FACET_ALL = COUNT_OF(facets) - 1 };

static const Figure figure_table[AGREEMENT_COUNT] = {AGREEMENT_FIGURES};

static const OptionSpec option_table[] = {
    {"relevance", TAKES_TEXT("RATER"), NULL, "whose evidence ratings, if several raters gave them"},
    {0},
};

typedef struct {
    const char *assessor;
    const Verdict *rating; /* of the item in hand, or NULL */
    StringList rated;
} State;

static bool begin(ReportRun *run, Error *error) {
    State *state = run->state = ARENA_NEW(run->arena, State, 1);
    const StringList assessors = raters_names(run->arena, &run->known, TASK_RELEVANCE);
    state->assessor =
        options_get(&run->request->options, "relevance", assessors.count == 1 ? assessors.items[0] : NULL);
    if (assessors.count == 0)
        return error_input(
            error, "nobody has rated the evidence; have `judge` or a person answer the task " TASK_RELEVANCE
                   " (see `assay help retrieval`)");
    if (!state->assessor)
        return error_input(error,
                           "several have rated the evidence (%s); choose one with --option relevance=RATER",
                           strings_join(run->arena, &assessors, ", "));
    return strings_contain(&assessors, state->assessor) ||
           strings_unknown(error, ERROR_INPUT, "rater of relevance", state->assessor, &assessors);
}

/* Held-out verdicts rest on the same searches as their scorer's. */
static bool is_about(Arena *arena, const Verdict *rating, const char *rater) {
    const char *searcher = verdict_text(rating, VERDICT_EVIDENCE_BY);
    return !searcher || string_equal(rater, searcher) ||
           string_equal(rater, arena_printf(arena, "%s.oof", searcher));
}

static bool is_outdated(const ReportRun *run, const ReportItem *item, const Verdict *rating) {
    const char *rated = verdict_text(rating, VERDICT_EVIDENCE_HASH);
    const Verdict *search =
        verdicts_find(&item->verdicts, run->task, verdict_text(rating, VERDICT_EVIDENCE_BY));
    return rated && search && !string_equal(rated, trails_fingerprint(run->scratch, search));
}

static const char *compare(ReportRun *run, const ReportItem *item, const Verdict *verdict,
                           const Verdict *reference, double *stats) {
    State *state = run->state;
    const IntList own = verdict_places(run->scratch, verdict),
                  wanted = verdict_places(run->scratch, reference);
    if (!state->rating || !is_about(run->scratch, state->rating, verdict->rater))
        return "whose evidence is not rated";
    strings_add_unique(run->arena, &state->rated, verdict->rater);
    if (is_outdated(run, item, state->rating))
        return "whose evidence has changed since it was rated";
    if (own.count < 2 || own.count != wanted.count)
        return WITHOUT_ORDER;
    size_t facet = 0;
    while (facet < FACET_ALL && !string_equal(json_get_string(state->rating->fields, "label"), facets[facet]))
        facet++;
    if (facet == FACET_ALL)
        return "rated otherwise than relevant, partial or irrelevant";
    rank_agree(&own, &wanted, stats);
    report_tally(run, (Tally){.subject = verdict->rater, .facet = facet}, stats);
    report_tally(run, (Tally){.subject = verdict->rater, .facet = FACET_ALL}, stats);
    return NULL;
}

static bool prepare(ReportRun *run, const ReportItem *item, Error *error) {
    State *state = run->state;
    VerdictList ratings = {0};
    const bool ok = store_get_verdicts(run->store, run->scratch, item->row,
                                       (VerdictRequest){.task = TASK_RELEVANCE, .rater = state->assessor},
                                       &ratings, error);
    state->rating = verdicts_find(&ratings, TASK_RELEVANCE, state->assessor);
    return ok;
}

static const char *unfit(ReportRun *run, const char *rater) {
    return strings_contain(&((const State *)run->state)->rated, rater) ? NULL
                                                                       : "has no evidence that was rated";
}

static void finish(ReportRun *run) {
    report_note(run, "Relevance is as %s rated it.", ((const State *)run->state)->assessor);
}

const Report report_retrieval = {
    .info = {"retrieval", "P@1 and tau by the relevance of the evidence that was found", "rank"},
    .caption = "Rankings by the relevance of the evidence",
    .unit = "question",
    .options = option_table,
    .needs_task = TASK_RELEVANCE,
    .needs_reference = true,
    .tallies_parts = true,
    .subject = {.key = "rater", .heading = "Rater"},
    .facet = {.key = "relevance", .heading = "Evidence"},
    .facets = facets,
    .facet_count = COUNT_OF(facets),
    .figures = figure_table,
    .figure_count = AGREEMENT_COUNT,
    .stat_count = AGREEMENT_COUNT,
    .begin = begin,
    .prepare = prepare,
    .compare = compare,
    .unfit = unfit,
    .finish = finish,
    .reduce = rank_reduce,
};
