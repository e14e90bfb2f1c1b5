/* Compares fine-tuned weights with older ones, on the same held-out items. */
#include "train_rivals.h"

#include "assay/base/strings.h"
#include "assay/core/fitted.h"
#include "assay/tasks/ranking.h"

/* F1 and the mean tau are both a ratio of two sums. `AT_STAKE` is 0 where there is nothing to find. */
enum { OLD_EARNED, OLD_POSSIBLE, NEW_EARNED, NEW_POSSIBLE, AT_STAKE, SUM_COUNT };
enum { OLD_VALUE, NEW_VALUE, GAIN, FIGURE_COUNT };

static bool is_ranked(const TunedItem *item) {
    return item->item.kind == ITEM_QUESTION;
}

const Rival *rival_open(Arena *arena, const char *name, const char *path, const Scorer *learner,
                        Error *error) {
    Rival *rival = ARENA_NEW(arena, Rival, 1);
    const ScorerSpec spec = {.name = name, .weights_path = path, .scope = learner->spec.scope};
    if (!scorer_configure(arena, &spec, &rival->scorer, error))
        return NULL;
    rival->scorer.searcher = learner->searcher;
    const ScorerType *type = rival->scorer.type;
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

/* The candidates' places, or the ends of what is marked. */
static IntList list_answer(Arena *arena, const TunedItem *item, const Verdict *verdict) {
    if (is_ranked(item))
        return verdict_places(arena, verdict);
    const RangeList marked = verdict_covered(arena, verdict, NULL);
    IntList ends = {0};
    for (size_t i = 0; i < marked.count; i++) {
        LIST_PUSH(arena, &ends, marked.items[i].start_char);
        LIST_PUSH(arena, &ends, marked.items[i].end_char);
    }
    return ends;
}

const char *rival_held_out_text(Arena *arena, const TuningJob *job) {
    cJSON *file = json_new_object(arena);
    json_set_string(file, "fitted", uid_text(uid_add_string((Uid){0}, json_text(arena, job->fitted))).text);
    cJSON *items = cJSON_AddObjectToObject(file, "items");
    for (const TunedItem *item = job->items; item < job->items + job->judged_count; item++) {
        if (item->held_out.state != SCORING_READY || (job->start && item->is_seen))
            continue;
        const IntList answer = list_answer(arena, item, &item->held_out.verdict);
        cJSON *numbers = cJSON_AddArrayToObject(items, uid_text(item->uid).text);
        for (size_t i = 0; i < answer.count; i++)
            cJSON_AddItemToArray(numbers, cJSON_CreateNumber((double)answer.items[i]));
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

const Rival *rival_shipped(Arena *arena, const Scorer *learner, const TuningJob *job, Error *error) {
    if (is_ranked(job->items))
        return rival_open(arena, learner->type->name, NULL, learner, error);
    const char *const names[] = {learner->type->name, scorer_verifier.name};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const Rival *rival = rival_open(arena, names[i], NULL, learner, &(Error){0});
        if (rival && !count_seen(arena, rival, job))
            return rival;
    }
    return rival_open(arena, scorer_lexical.name, NULL, learner, error);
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

static bool ask_rival(Comparing *work, const TunedItem *item, IntList *answer, Error *error) {
    const cJSON *kept = json_get(work->rival->held_out, uid_text(item->uid).text);
    if (kept) {
        JSON_EACH(number, kept) {
            LIST_PUSH(&work->scratch, answer, number->valueint);
        }
        return true;
    }
    Scoring scoring = {0};
    if (!run_lazily(&work->own, &work->arena, &work->scratch, &item->item, &scoring, error))
        return false;
    if (scoring.state != SCORING_READY && !is_ranked(item)) {
        work->declined++;
        if (!run_lazily(&work->lexical, &work->arena, &work->scratch, &item->item, &scoring, error))
            return false;
    }
    *answer = list_answer(&work->scratch, item, &scoring.verdict);
    return true;
}

static RangeList pair_ends(Arena *arena, const IntList *ends) {
    RangeList ranges = {0};
    for (size_t i = 1; i < ends->count; i += 2)
        if (ends->items[i - 1] >= 0 && ends->items[i - 1] < ends->items[i])
            LIST_PUSH(arena, &ranges, (Range){(int32_t)ends->items[i - 1], (int32_t)ends->items[i]});
    ranges_merge(&ranges);
    return ranges;
}

typedef struct {
    double earned, possible;
} Credit;

/* No ranking earns what chance does. */
static Credit give_credit(Arena *arena, const TunedItem *item, const IntList *answer, const IntList *wanted) {
    if (is_ranked(item))
        return wanted->count < RANKING_LEAST
                   ? (Credit){0}
                   : (Credit){answer->count == wanted->count ? places_tau(answer, wanted) : 0, 1};
    const RangeList marked = pair_ends(arena, answer), wrong = pair_ends(arena, wanted);
    return (Credit){2.0 * ranges_shared_char(&marked, &wrong),
                    ranges_shared_char(&marked, &marked) + ranges_shared_char(&wrong, &wrong)};
}

static bool observe(Comparing *work, const TunedItem *item, Error *error) {
    Arena *scratch = &work->scratch;
    IntList old_answer = {0};
    if (!ask_rival(work, item, &old_answer, error))
        return false;
    const IntList new_answer = list_answer(scratch, item, &item->held_out.verdict),
                  wanted = list_answer(scratch, item, &item->reference);
    const Credit old = give_credit(scratch, item, &old_answer, &wanted),
                 new = give_credit(scratch, item, &new_answer, &wanted);
    const SumTerm terms[SUM_COUNT] = {{OLD_EARNED, old.earned},
                                      {OLD_POSSIBLE, old.possible},
                                      {NEW_EARNED, new.earned},
                                      {NEW_POSSIBLE, new.possible},
                                      {AT_STAKE, wanted.count > 1}};
    LIST_PUSH(&work->arena, &work->observations,
              (Observation){item->cluster, arena_copy(&work->arena, terms, sizeof terms), SUM_COUNT});
    arena_clear(scratch);
    return true;
}

static void reduce(void *context, const double *sums, double *figures) {
    (void)context;
    figures[OLD_VALUE] = sums[AT_STAKE] > 0 ? sums[OLD_EARNED] / sums[OLD_POSSIBLE] : NAN;
    figures[NEW_VALUE] = sums[AT_STAKE] > 0 ? sums[NEW_EARNED] / sums[NEW_POSSIBLE] : NAN;
    figures[GAIN] = figures[NEW_VALUE] - figures[OLD_VALUE];
}

bool rival_compare(Arena *arena, const Rival *rival, const TuningJob *job, TrainComparison *comparison,
                   Error *error) {
    const Rival *lexical = rival_open(arena, scorer_lexical.name, NULL, &rival->scorer, error);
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
                              is_ranked(job->items) ? "tau" : "F1",
                              is_ranked(job->items) ? "question" : "output",
                              figures[OLD_VALUE].value,
                              figures[NEW_VALUE].value,
                              figures[GAIN],
                              count,
                              count_seen(arena, judge, job)};
    }
    arena_free(&work.scratch);
    arena_free(&work.arena);
    return ok;
}
