/* The `rank` report on long outputs: those of one cluster, such as the biographies of one subject, are put in
 * order by a rater's score and by the reference's FActScore. */
#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "assay/tasks/claim_list.h"
#include "rank.h"

typedef struct {
    bool breaks_ties;
    Map cluster_of_row;
    IntList *members; /* each cluster's rows */
    Map counted;      /* the pairs of a cluster and a group */
    StringList scorers;
} State;

static Score factscore(Arena *arena, const Verdict *verdict) {
    const ClaimList claims = claims_read(arena, verdict);
    const ClaimCounts counts = claims_count(&claims);
    return claims.count && counts.judged == claims.count
               ? score_of((double)counts.of[CLAIM_SUPPORTED] / (double)claims.count)
               : (Score){0};
}

static Score find_score(ReportRun *run, const VerdictList *verdicts, const char *rater) {
    const Verdict *verdict = verdicts_find(verdicts, run->task, rater);
    if (!verdict)
        return (Score){0};
    const Score share = factscore(run->scratch, verdict);
    return !verdict->score.is_set || (share.is_set && string_equal(rater, run->ref)) ? share : verdict->score;
}

static IntList places_of(Arena *arena, const double *scores, size_t count) {
    Verdict verdict = {.fields = json_new_object(arena)};
    json_set(verdict.fields, "scores", cJSON_CreateDoubleArray(scores, (int)count));
    return verdict_places(arena, &verdict);
}

static void compare_cluster(ReportRun *run, const char *rater, const VerdictList *verdicts,
                            size_t member_count) {
    State *state = run->state;
    double *own = ARENA_NEW(run->scratch, double, member_count),
           *wanted = ARENA_NEW(run->scratch, double, member_count);
    size_t count = 0;
    bool differs = false;
    for (size_t i = 0; i < member_count; i++) {
        const Score score = find_score(run, &verdicts[i], rater),
                    truth = find_score(run, &verdicts[i], run->ref);
        if (score.is_set)
            strings_add_unique(run->arena, &state->scorers, rater);
        if (!score.is_set || !truth.is_set)
            continue;
        own[count] = score.value;
        wanted[count++] = truth.value;
        differs |= truth.value != wanted[0];
    }
    if (!differs) {
        report_leave_out(run, rater, run->report->unit,
                         count < 2 ? "without two outputs that it and the reference scored"
                                   : "whose outputs the reference scores alike");
        return;
    }
    IntList places = places_of(run->scratch, own, count);
    const IntList wanted_places = places_of(run->scratch, wanted, count);
    double stats[AGREEMENT_COUNT] = {0};
    if (state->breaks_ties)
        rank_break_ties(&places);
    rank_agree(&places, &wanted_places, stats);
    report_tally(run, (Tally){.subject = rater}, stats);
}

static bool is_in_group(ReportRun *run, int64_t row, int64_t group, bool *is_in, Error *error) {
    Item item;
    *is_in = group == REPORT_ALL_ITEMS;
    if (*is_in)
        return true;
    if (!filter_get_item(run->store, run->request->filter, run->scratch, row, ITEM_BRIEF, &item, error))
        return false;
    const IntList groups = report_groups_of(run, &item);
    for (size_t i = 0; i < groups.count; i++)
        *is_in |= groups.items[i] == group;
    return true;
}

/* A cluster is counted at its first judged output, and in a group with the outputs that are in the group. */
static bool measure_group(ReportRun *run, int64_t cluster, int64_t group, Error *error) {
    State *state = run->state;
    const IntList *members = &state->members[cluster];
    const int64_t key[] = {cluster, group};
    if ((*map_put(run->arena, &state->counted, key, sizeof key))++)
        return true;
    VerdictList *verdicts = ARENA_NEW(run->scratch, VerdictList, members->count);
    size_t count = 0;
    for (size_t i = 0; i < members->count; i++) {
        bool is_in = false;
        if (!is_in_group(run, members->items[i], group, &is_in, error) ||
            (is_in && !report_get_verdicts(run, members->items[i], false, &verdicts[count++], error)))
            return false;
    }
    report_tally_only_in(run, group);
    for (size_t i = 0; i < run->raters.count; i++)
        compare_cluster(run, run->raters.items[i], verdicts, count);
    return true;
}

static bool measure(ReportRun *run, const ReportItem *item, Error *error) {
    State *state = run->state;
    const int64_t cluster = *map_put(run->arena, &state->cluster_of_row, &item->row, sizeof item->row);
    for (size_t i = 0; i < item->groups.count; i++)
        if (!measure_group(run, cluster, item->groups.items[i], error))
            return false;
    return measure_group(run, cluster, REPORT_ALL_ITEMS, error);
}

static const char *unfit(ReportRun *run, const char *rater) {
    return strings_contain(&((const State *)run->state)->scorers, rater) ? NULL : "gives no output a score";
}

static void finish(ReportRun *run) {
    report_note(run, "The outputs of each subject are ranked, against the reference's FActScore.");
    if (((const State *)run->state)->breaks_ties)
        report_note(run, "A rater's ties go to the output that comes first in the study.");
}

bool rank_begin_outputs(ReportRun *run, bool breaks_ties, Error *error) {
    static const Figure figure_table[AGREEMENT_COUNT] = {AGREEMENT_FIGURES};
    const IntList *rows = run->rows;
    ClusterKeys *keys = ARENA_NEW(run->arena, ClusterKeys, rows->count);
    size_t *clusters = ARENA_NEW(run->arena, size_t, rows->count);
    for (size_t i = 0; i < rows->count; i++)
        if (!store_get_cluster_keys(run->store, rows->items[i], &keys[i], error))
            return false;
    State *state = run->state = ARENA_NEW(run->arena, State, 1);
    state->breaks_ties = breaks_ties;
    state->members = ARENA_NEW(run->arena, IntList, clusters_assign(keys, rows->count, clusters));
    for (size_t i = 0; i < rows->count; i++) {
        *map_put(run->arena, &state->cluster_of_row, &rows->items[i], sizeof rows->items[i]) =
            (int64_t)clusters[i];
        LIST_PUSH(run->arena, &state->members[clusters[i]], rows->items[i]);
    }
    Report *report = ARENA_NEW(run->arena, Report, 1);
    *report = (Report){.info = run->report->info,
                       .caption = run->report->caption,
                       .unit = "subject",
                       .needs_reference = true,
                       .subject = run->report->subject,
                       .figures = figure_table,
                       .figure_count = AGREEMENT_COUNT,
                       .stat_count = AGREEMENT_COUNT,
                       .measure = measure,
                       .unfit = unfit,
                       .finish = finish,
                       .reduce = rank_reduce};
    run->report = report;
    return true;
}
