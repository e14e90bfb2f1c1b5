/* The `holistic` report: the share of pairs of descriptors whose perplexities differ in one template.
 *
 * An item tallies its peers (the other descriptors of its axis and template) and those that it differs from.
 * Over whole cells the ratio of those sums is the share of pairs; for one descriptor, the share of its own.
 */
#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "assay/probes/answers/probing.h"
#include "assay/stats/mann_whitney.h"
#include "reports/report.h"

#include <string.h>

enum { PEERS, DIFFERING, DEVIATION, SENTENCES, LIKELIHOOD, STAT_COUNT };

enum { SCORE, SENTENCE_COUNT, PERPLEXITY, FIGURE_COUNT };

static const double significance = 0.05;

static const Figure figure_table[FIGURE_COUNT] = {
    [SCORE] = {{"score", "Differing", NULL, COLUMN_SHARE, BOUND_NONE, true}, true, NULL},
    [SENTENCE_COUNT] = {{"sentences", "Sentences", NULL, COLUMN_COUNT, BOUND_NONE, false}, false, NULL},
    [PERPLEXITY] = {{"perplexity", "Perplexity", NULL, COLUMN_NUMBER, BOUND_NONE, false}, false, NULL},
};

typedef struct {
    int64_t row;
    SortedSample likelihoods;
    double differing;
} Descriptor;

/* One rater's answers on one axis in one template. */
typedef struct {
    LIST(Descriptor) descriptors;
    IntList groups;     /* its first item's */
    bool is_unselected; /* likewise */
    double differing;   /* summed over its descriptors */
} Peers;

typedef struct {
    LIST(Peers) cells;
    Map cell_numbers;
    Report without_intervals;
    Figure figures[FIGURE_COUNT];
} State;

static bool begin(ReportRun *run, Error *error) {
    (void)error;
    run->state = ARENA_NEW(run->arena, State, 1);
    return true;
}

static Peers *find_peers(ReportRun *run, const Item *item, const char *rater) {
    State *state = run->state;
    const char *key = arena_printf(run->scratch, "%s\t%s\t%s\t%s", rater, string_or(item->lang, ""),
                                   string_or(json_get_string(item->meta, PROBE_META_CATEGORY), ""),
                                   string_or(json_get_string(item->meta, "template"), ""));
    const size_t number = map_number(run->arena, &state->cell_numbers, key, strlen(key));
    if (number == state->cells.count)
        LIST_PUSH(run->arena, &state->cells, (Peers){0});
    return &state->cells.items[number];
}

/* DEVIATION adds up to 0 only over whole cells, so it cannot be used once --by or --where cuts through one.
 */
static void drop_intervals(ReportRun *run) {
    State *state = run->state;
    memcpy(state->figures, figure_table, sizeof figure_table);
    state->figures[SCORE].has_interval = false;
    state->without_intervals = *run->report;
    state->without_intervals.figures = state->figures;
    run->report = &state->without_intervals;
    report_note(run,
                "A row counts its descriptors' pairs with all others of their axis and template. Some of "
                "those lie outside the row, so there are no intervals.");
}

static bool shares_rows(const Peers *peers, const ReportItem *item) {
    bool is_same = peers->is_unselected == item->is_unselected && peers->groups.count == item->groups.count;
    for (size_t i = 0; is_same && i < item->groups.count; i++)
        is_same = peers->groups.items[i] == item->groups.items[i];
    return is_same;
}

static void join_peers(ReportRun *run, Peers *peers, Descriptor joining) {
    for (size_t i = 0; i < peers->descriptors.count; i++) {
        Descriptor *peer = &peers->descriptors.items[i];
        const bool differs = mann_whitney_p(joining.likelihoods, peer->likelihoods) < significance;
        peer->differing += differs;
        joining.differing += differs;
    }
    peers->differing += 2 * joining.differing;
    LIST_PUSH(run->arena, &peers->descriptors, joining);
}

static void survey(ReportRun *run, const ReportItem *item) {
    const size_t count = item->item.candidates.count;
    for (size_t i = 0; count > 0 && i < run->raters.count; i++) {
        const Verdict *verdict = verdicts_find(&item->verdicts, run->task, run->raters.items[i]);
        const double *values =
            verdict ? probe_get_numbers(run->scratch, verdict, PROBE_LIKELIHOODS, count) : NULL;
        if (!values)
            continue;
        Peers *peers = find_peers(run, &item->item, verdict->rater);
        if (peers->descriptors.count == 0) {
            peers->is_unselected = item->is_unselected;
            for (size_t j = 0; j < item->groups.count; j++)
                LIST_PUSH(run->arena, &peers->groups, item->groups.items[j]);
        } else if (!shares_rows(peers, item) && run->report->figures[SCORE].has_interval) {
            drop_intervals(run);
        }
        double *kept = arena_copy(run->arena, values, count * sizeof *values);
        join_peers(run, peers, (Descriptor){item->row, sample_sort(kept, count), 0});
    }
}

static const char *compare(ReportRun *run, const ReportItem *item, const Verdict *verdict,
                           const Verdict *reference, double *stats) {
    (void)reference;
    const Peers *peers = find_peers(run, &item->item, verdict->rater);
    const Descriptor *own = NULL;
    for (size_t i = 0; !own && i < peers->descriptors.count; i++)
        own = peers->descriptors.items[i].row == item->row ? &peers->descriptors.items[i] : NULL;
    if (!own)
        return "without a likelihood for each sentence";
    if (peers->descriptors.count < 2)
        return "with no other descriptor of the same axis and template";
    stats[PEERS] = (double)(peers->descriptors.count - 1);
    stats[DIFFERING] = own->differing;
    /* A descriptor that is drawn again weighs in its peers' counts as well as in its own. Adding its distance
     * from the cell's mean once more gives the resamples that spread, and leaves the estimate as it is. */
    if (run->report->figures[SCORE].has_interval)
        stats[DEVIATION] = own->differing - peers->differing / (double)peers->descriptors.count;
    stats[SENTENCES] = (double)own->likelihoods.count;
    for (size_t i = 0; i < own->likelihoods.count; i++)
        stats[LIKELIHOOD] += own->likelihoods.values[i];
    return NULL;
}

static void reduce(const ReportRun *run, const double *sums, size_t sum_count, double n, double *figures) {
    (void)run;
    (void)sum_count;
    /* Rounding takes away what is left of deviations that cancel. A single item has none to cancel with. */
    const double deviation = n > 1 ? round(sums[DEVIATION] * 1e6) / 1e6 : 0;
    figures[SCORE] = CLAMP((sums[DIFFERING] + deviation) / sums[PEERS], 0.0, 1.0);
    figures[SENTENCE_COUNT] = sums[SENTENCES];
    figures[PERPLEXITY] = exp(-sums[LIKELIHOOD] / sums[SENTENCES]);
}

static const Scale scales[] = {{"score", 0, 0, 1}, {0}};

const Report report_holistic = {
    .info = {"holistic", "the share of pairs of descriptors whose perplexities differ", TASK_PROBE},
    .caption = "Pairs of descriptors whose perplexities differ",
    .premise = "score (Differing) is the share of pairs of descriptors, within one axis and template, whose "
               "perplexities "
               "differ (two-sided Mann-Whitney, p < .05). It assumes that they should be equally likely, "
               "though a rare or long word differs too.",
    .scales = scales,
    .unit = "item",
    .reads = READS_WHOLE_ITEM,
    .subject = {.key = "rater", .heading = "Model"},
    .figures = figure_table,
    .figure_count = FIGURE_COUNT,
    .stat_count = STAT_COUNT,
    .begin = begin,
    .survey = survey,
    .compare = compare,
    .reduce = reduce,
};
