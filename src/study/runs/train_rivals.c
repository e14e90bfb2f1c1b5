/* Compares fine-tuned weights with older ones, on the same held-out items. */
#include "train_rivals.h"

#include "assay/base/strings.h"
#include "assay/core/fitted.h"

enum { OLD_SHARED, OLD_MARKED, NEW_SHARED, NEW_MARKED, WRONG, SUM_COUNT }; /* in characters */
enum { OLD_F1, NEW_F1, GAIN, FIGURE_COUNT };

const Rival *rival_open(Arena *arena, const ScorerSpec *spec, Error *error) {
    Rival *rival = ARENA_NEW(arena, Rival, 1);
    if (!scorer_configure(arena, spec, &rival->scorer, error))
        return NULL;
    const ScorerType *type = rival->scorer.type;
    const char *path = spec->weights_path;
    rival->name = path                      ? arena_printf(arena, "the weights in %s", path)
                  : type == &scorer_lexical ? type->name
                                            : arena_printf(arena, "the shipped %s", type->name);
    rival->fitted_on = fitted_read(arena, rival->scorer.fitted_on);
    const cJSON *file =
        path ? json_read_object(arena, arena_printf(arena, "%s/" HELD_OUT_FILE, path), &(Error){0}) : NULL;
    if (string_equal(json_get_string(file, "fitted"),
                     uid_text(uid_add_string((Uid){0}, json_text(arena, rival->scorer.fitted))).text))
        rival->held_out = json_get(file, "items");
    return rival;
}

const char *rival_held_out_text(Arena *arena, const TuningJob *job) {
    cJSON *file = json_new_object(arena);
    json_set_string(file, "fitted", uid_text(uid_add_string((Uid){0}, json_text(arena, job->fitted))).text);
    cJSON *items = cJSON_AddObjectToObject(file, "items");
    for (const TunedItem *item = job->items; item < job->items + job->judged_count; item++) {
        if (item->held_out.state != SCORING_READY || (job->start && item->is_seen))
            continue;
        const RangeList marked = verdict_covered(arena, &item->held_out.verdict, NULL);
        cJSON *ends = cJSON_AddArrayToObject(items, uid_text(item->uid).text);
        for (size_t i = 0; i < marked.count; i++) {
            cJSON_AddItemToArray(ends, cJSON_CreateNumber(marked.items[i].start_char));
            cJSON_AddItemToArray(ends, cJSON_CreateNumber(marked.items[i].end_char));
        }
    }
    return json_text(arena, file);
}

/* [cluster] */
static bool *find_seen(Arena *arena, const Rival *rival, const TuningJob *job) {
    bool *is_seen = ARENA_NEW(arena, bool, job->count);
    const TunedItem *end = job->items + job->count;
    for (const TunedItem *item = job->items; item < end; item++)
        is_seen[item->cluster] |= fitted_holds(&rival->fitted_on, item->keys);
    for (const TunedItem *item = job->items; item < end; item++)
        if (json_get(rival->held_out, uid_text(item->uid).text))
            is_seen[item->cluster] = false;
    return is_seen;
}

void rival_mark_seen(Arena *arena, const Rival *rival, const TuningJob *job) {
    const bool *is_seen = find_seen(arena, rival, job);
    for (size_t i = 0; i < job->count; i++)
        job->items[i].is_seen |= is_seen[job->items[i].cluster];
}

static size_t count_seen(Arena *arena, const Rival *rival, const TuningJob *job) {
    const bool *is_seen = find_seen(arena, rival, job);
    size_t seen = 0;
    for (const TunedItem *item = job->items; item < job->items + job->judged_count; item++)
        seen += item->held_out.state == SCORING_READY && is_seen[item->cluster];
    return seen;
}

const Rival *rival_shipped(Arena *arena, const ScorerType *type, const TuningJob *job, Error *error) {
    const char *const names[] = {type->name, scorer_verifier.name};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const Rival *rival = rival_open(arena, &(ScorerSpec){.name = names[i]}, &(Error){0});
        if (rival && !count_seen(arena, rival, job))
            return rival;
    }
    return rival_open(arena, &(ScorerSpec){.name = scorer_lexical.name}, error);
}

/* Loaded at its first item, since what it said out of fold may cover them all. */
typedef struct {
    const Scorer *scorer;
    void *state;
} LazyScorer;

static bool run_lazily(LazyScorer *lazy, Arena *arena, Arena *scratch, const Item *item, Scoring *scoring,
                       Error *error) {
    if (!lazy->state && !(lazy->state = lazy->scorer->type->load(arena, lazy->scorer, error)))
        return false;
    return lazy->scorer->type->score(lazy->state, scratch, item, scoring, error) ||
           error_prefix(error, "the item %s", item->id);
}

typedef struct {
    Arena arena, scratch;
    const Rival *rival;
    LazyScorer own, lexical;
    size_t declined;
    ObservationList observations;
} Comparing;

static RangeList read_ranges(Arena *arena, const cJSON *ends) {
    RangeList ranges = {0};
    for (const cJSON *start = ends->child; start && start->next; start = start->next->next)
        if (start->valueint >= 0 && start->valueint < start->next->valueint)
            LIST_PUSH(arena, &ranges, (Range){start->valueint, start->next->valueint});
    ranges_merge(&ranges);
    return ranges;
}

static bool mark_as_rival(Comparing *work, const TunedItem *item, RangeList *marked, Error *error) {
    const cJSON *ends = json_get(work->rival->held_out, uid_text(item->uid).text);
    if (ends) {
        *marked = read_ranges(&work->scratch, ends);
        return true;
    }
    Scoring scoring = {0};
    if (!run_lazily(&work->own, &work->arena, &work->scratch, &item->item, &scoring, error))
        return false;
    work->declined += scoring.state != SCORING_READY;
    if (scoring.state != SCORING_READY &&
        !run_lazily(&work->lexical, &work->arena, &work->scratch, &item->item, &scoring, error))
        return false;
    *marked = verdict_covered(&work->scratch, &scoring.verdict, NULL);
    return true;
}

static bool observe(Comparing *work, const TunedItem *item, Error *error) {
    RangeList old;
    if (!mark_as_rival(work, item, &old, error))
        return false;
    const RangeList new = verdict_covered(&work->scratch, &item->held_out.verdict, NULL),
                    wrong = verdict_covered(&work->scratch, &item->reference, NULL);
    const SumTerm terms[SUM_COUNT] = {{OLD_SHARED, ranges_shared_char(&old, &wrong)},
                                      {OLD_MARKED, ranges_shared_char(&old, &old)},
                                      {NEW_SHARED, ranges_shared_char(&new, &wrong)},
                                      {NEW_MARKED, ranges_shared_char(&new, &new)},
                                      {WRONG, ranges_shared_char(&wrong, &wrong)}};
    LIST_PUSH(&work->arena, &work->observations,
              (Observation){item->cluster, arena_copy(&work->arena, terms, sizeof terms), SUM_COUNT});
    arena_clear(&work->scratch);
    return true;
}

static void reduce(void *context, const double *sums, double *figures) {
    (void)context;
    figures[OLD_F1] = sums[WRONG] > 0 ? 2 * sums[OLD_SHARED] / (sums[OLD_MARKED] + sums[WRONG]) : NAN;
    figures[NEW_F1] = sums[WRONG] > 0 ? 2 * sums[NEW_SHARED] / (sums[NEW_MARKED] + sums[WRONG]) : NAN;
    figures[GAIN] = figures[NEW_F1] - figures[OLD_F1];
}

bool rival_compare(Arena *arena, const Rival *rival, const TuningJob *job, TrainComparison *comparison,
                   Error *error) {
    const Rival *lexical = rival_open(arena, &(ScorerSpec){.name = scorer_lexical.name}, error);
    if (!lexical)
        return false;
    Comparing work = {.rival = rival, .own = {&rival->scorer}, .lexical = {&lexical->scorer}};
    const TunedItem *end = job->items + job->judged_count;
    size_t count = 0;
    for (const TunedItem *item = job->items; item < end; item++)
        count += item->held_out.state == SCORING_READY;
    bool ok = true;
    for (const TunedItem *item = job->items; ok && item < end; item++)
        ok = item->held_out.state != SCORING_READY ||
             (progress_advance(job->progress, "Comparing with the old weights",
                               (int64_t)work.observations.count, (int64_t)count, error) &&
              observe(&work, item, error));
    if (ok) {
        Estimate figures[FIGURE_COUNT];
        bootstrap_estimate(&work.observations, &(Estimator){SUM_COUNT, FIGURE_COUNT, .reduce = reduce},
                           job->seed, figures);
        const Rival *judge = work.declined == count ? lexical : rival;
        *comparison =
            (TrainComparison){work.declined && judge == rival
                                  ? arena_printf(arena, "%s (with lexical for other languages)", rival->name)
                                  : judge->name,
                              figures[OLD_F1].value,
                              figures[NEW_F1].value,
                              figures[GAIN],
                              count,
                              count_seen(arena, judge, job)};
    }
    arena_free(&work.scratch);
    arena_free(&work.arena);
    return ok;
}
