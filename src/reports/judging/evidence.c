/* The `evidence` report: whether a rater points to the sentences that the reference linked its spans to. */
#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "assay/text/segment.h"
#include "reports/report.h"

enum { HIT_AT_1, HIT_AT_3, FIGURE_COUNT };

static const size_t cutoffs[FIGURE_COUNT] = {[HIT_AT_1] = 1, [HIT_AT_3] = 3};

static const Figure figure_table[FIGURE_COUNT] = {
    [HIT_AT_1] = {{"hit_at_1", "Hit@1", NULL, COLUMN_SHARE, BOUND_NONE, true}, true, NULL},
    [HIT_AT_3] = {{"hit_at_3", "Hit@3", NULL, COLUMN_SHARE, BOUND_NONE, false}, true, NULL},
};

typedef struct {
    Map givers; /* the raters who have given any evidence */
    bool has_links;
    int64_t row; /* the item that `sentences` belong to, which all its raters share */
    SegmentList sentences;
} State;

static bool begin(ReportRun *run, Error *error) {
    (void)error;
    run->state = ARENA_NEW(run->arena, State, 1);
    return true;
}

static bool gives_evidence(const Verdict *verdict) {
    for (size_t i = 0; i < verdict->words.count; i++)
        if (verdict->words.items[i].evidence.count > 0)
            return true;
    for (size_t i = 0; i < verdict->spans.count; i++)
        if (verdict->spans.items[i].evidence.count > 0)
            return true;
    return false;
}

static void add_evidence(const SegmentList *sentences, const EvidenceList *evidence, Score *sums) {
    for (size_t i = 0; i < evidence->count; i++) {
        const Evidence place = evidence->items[i];
        const double weight = place.score.is_set ? place.score.value : 1 / (double)(i + 1);
        for (size_t at = segments_find(sentences, place.range.start_char);
             at < sentences->count && range_overlaps(sentences->items[at].range, place.range); at++)
            sums[at] = (Score){true, sums[at].value + weight};
    }
}

/* A sum for each sentence, absent for those that the rater does not point to. */
static Score *sum_by_sentence(Arena *arena, const SegmentList *sentences, const Verdict *verdict,
                              Range span) {
    Score *sums = ARENA_NEW(arena, Score, sentences->count);
    bool has_detail = false;
    for (size_t i = 0; i < verdict->words.count; i++) {
        const Word *word = &verdict->words.items[i];
        if (word->evidence.count > 0 && range_overlaps(word->range, span)) {
            add_evidence(sentences, &word->evidence, sums);
            has_detail = true;
        }
    }
    for (size_t i = 0; !has_detail && i < verdict->spans.count; i++)
        if (range_overlaps(verdict->spans.items[i].range, span))
            add_evidence(sentences, &verdict->spans.items[i].evidence, sums);
    return sums;
}

/* Takes the best sentence out of the sums, the earlier among equals. Gives `count` when none is left. */
static size_t take_best(Score *sums, size_t count) {
    size_t best = count;
    for (size_t i = 0; i < count; i++)
        if (sums[i].is_set && (best == count || sums[i].value > sums[best].value))
            best = i;
    if (best < count)
        sums[best].is_set = false;
    return best;
}

static bool touches(Range sentence, const EvidenceList *links) {
    for (size_t i = 0; i < links->count; i++)
        if (range_overlaps(sentence, links->items[i].range))
            return true;
    return false;
}

/* The place, from 1, of the rater's first sentence that the links touch; SIZE_MAX beyond the last cutoff. */
static size_t rank_of_hit(Arena *arena, const SegmentList *sentences, const Verdict *verdict,
                          const Span *linked) {
    Score *sums = sum_by_sentence(arena, sentences, verdict, linked->range);
    for (size_t rank = 1; rank <= cutoffs[FIGURE_COUNT - 1]; rank++) {
        const size_t best = take_best(sums, sentences->count);
        if (best < sentences->count && touches(sentences->items[best].range, &linked->evidence))
            return rank;
    }
    return SIZE_MAX;
}

static const char *compare(ReportRun *run, const ReportItem *item, const Verdict *verdict,
                           const Verdict *reference, double *stats) {
    State *state = run->state;
    if (gives_evidence(verdict))
        *map_put_string(run->arena, &state->givers, verdict->rater) = 1;
    if (verdict_unplaced_count(verdict))
        return "where one of its quotes is not in the output";
    for (size_t i = 0; i < reference->spans.count; i++) {
        const Span *span = &reference->spans.items[i];
        if (span->evidence.count == 0)
            continue;
        state->has_links = true;
        if (state->row != item->row) {
            state->row = item->row;
            state->sentences =
                text_sentences(run->scratch, string_or(item->item.source, ""), item->item.lang);
        }
        const size_t rank = rank_of_hit(run->scratch, &state->sentences, verdict, span);
        for (size_t k = 0; k < FIGURE_COUNT; k++)
            stats[k] = rank <= cutoffs[k];
        report_tally(run, (Tally){.subject = verdict->rater, .part = arena_printf(run->scratch, "%zu", i)},
                     stats);
    }
    return NULL;
}

static const char *unfit(ReportRun *run, const char *rater) {
    State *state = run->state;
    return *map_put_string(run->arena, &state->givers, rater)
               ? NULL
               : "gives no evidence on the items that the reference judged";
}

static void finish(ReportRun *run) {
    if (run->raters.count > 0 && !((const State *)run->state)->has_links)
        report_note(run,
                    "No span of %s is linked to evidence on the items compared; --ref names another "
                    "reference.",
                    run->ref);
}

static void reduce(const ReportRun *run, const double *sums, size_t sum_count, double n, double *figures) {
    (void)run;
    (void)sum_count;
    for (size_t k = 0; k < FIGURE_COUNT; k++)
        figures[k] = sums[k] / n;
}

const Report report_evidence = {
    .info = {"evidence", "whether each rater points to the sentences that the reference linked", "spans"},
    .caption = "Evidence by sentence",
    .headline = {"hit_at_1", 0, 1, 1},
    .unit = "linked span",
    .reads = READS_WHOLE_ITEM,
    .with_words = true,
    .needs_reference = true,
    .tallies_parts = true,
    .subject = {.key = "rater", .heading = "Rater"},
    .figures = figure_table,
    .figure_count = FIGURE_COUNT,
    .stat_count = FIGURE_COUNT,
    .begin = begin,
    .compare = compare,
    .unfit = unfit,
    .finish = finish,
    .reduce = reduce,
};
