/* Deals out the folds, fits them side by side, and stores what each says of the items it left out. */
#include "assay/study/runs/train.h"

#include "assay/base/files.h"
#include "assay/base/parallel.h"
#include "assay/base/strings.h"
#include "assay/core/fitted.h"
#include "assay/learn/calibrate.h"
#include "assay/scorers/inputs.h"
#include "assay/scorers/weights.h"
#include "assay/study/corpus/evidence.h"
#include "assay/study/runs/score.h"
#include "assay/tasks/tasks.h"
#include "score_inputs.h"
#include "train_examples.h"

#include <string.h>

enum { USUAL_FOLDS = 5, MOST_FITS_AT_ONCE = 8, VERDICTS_PER_COMMIT = 64 };

/* One fit: on all but a fold, or, for the fold past the last, on everything. */
typedef struct {
    const Training *training;
    size_t fold;
    Arena arena;
    const cJSON *fitted;
    Error error;
} Fit;

/* The folds are dealt without the synthetic items, so that they are the same with and without them. One
 * whose cluster the reference has not labelled is in every fit. */
static void follow_originals(Training *training) {
    size_t *fold_of = ARENA_NEW(training->arena, size_t, training->rows.count);
    for (size_t i = 0; i < training->rows.count; i++)
        fold_of[i] = SIZE_MAX;
    for (size_t i = 0; i < training->rows.count; i++)
        if (i < training->summary->items)
            fold_of[training->clusters[i]] = training->folds[i];
        else
            training->folds[i] = fold_of[training->clusters[i]];
}

static bool find_clusters(Training *training, Error *error) {
    TrainSummary *summary = training->summary;
    const size_t count = summary->items;
    if (count == 0)
        return error_set(
            error, "there is nothing to learn from: %s has answered %s on no selected item that %s can score",
            training->ref, summary->task, training->scorer.type->name);
    training->clusters = ARENA_NEW(training->arena, size_t, training->rows.count);
    clusters_assign(training->keys.items, training->rows.count, training->clusters);
    for (size_t i = 0; i < count; i++)
        summary->clusters = MAX(summary->clusters, training->clusters[i] + 1);
    return true;
}

static bool deal_folds(Training *training, Error *error) {
    TrainSummary *summary = training->summary;
    const TrainRequest *request = training->request;
    const size_t count = summary->items;
    training->folds = ARENA_NEW(training->arena, size_t, training->rows.count);
    summary->folds =
        request->folds ? request->folds : CLAMP(summary->clusters, (size_t)2, (size_t)USUAL_FOLDS);
    if (summary->clusters < summary->folds)
        return error_set(error,
                         "%zu folds need as many clusters (different sources), and the labelled items have "
                         "%zu; label more%s",
                         summary->folds, summary->clusters,
                         summary->clusters > 1 ? ", or lower --folds" : "");
    folds_assign(training->clusters, count, summary->folds, request->seed, training->folds);
    follow_originals(training);
    training->run =
        uid_add_integer(uid_add_integer(training->run, (int64_t)summary->folds), (int64_t)request->seed);
    return true;
}

static void run_fit(void *fits, size_t index) {
    Fit *fit = (Fit *)fits + index;
    const Training *training = fit->training;
    const void **examples = ARENA_NEW(&fit->arena, const void *, training->rows.count);
    size_t *clusters = ARENA_NEW(&fit->arena, size_t, training->rows.count), count = 0;
    for (size_t i = 0; i < training->rows.count; i++)
        if (training->folds[i] != fit->fold) {
            examples[count] = training->examples.items[i];
            clusters[count++] = training->clusters[i];
        }
    fit->fitted = training->scorer.type->trainer->fit(&fit->arena, &training->scorer, examples, clusters,
                                                      count, training->request->seed, &fit->error);
}

/* The fold's rows that have no verdict from this run yet. */
static bool list_missing(const Training *training, size_t fold, IntList *rows, Error *error) {
    for (size_t i = 0; i < training->summary->items; i++) {
        bool has = true;
        if (training->folds[i] == fold &&
            !store_has_run_verdict(training->store, training->rows.items[i], training->summary->rater,
                                   training->run, &has, error))
            return false;
        if (!has)
            LIST_PUSH(training->arena, rows, training->rows.items[i]);
    }
    return true;
}

bool training_sign(const Training *training, const Item *item, Verdict *verdict, Error *error) {
    verdict->rater = training->summary->rater;
    verdict->task = training->summary->task;
    verdict->type = training->scorer.task;
    verdict->origin = ORIGIN_MACHINE;
    verdict->run = training->run;
    verdict_identify(verdict, item->uid);
    return task_validate(verdict, item, error);
}

static bool judge_item(const Training *training, void *state, Arena *arena, int64_t row, Scoring *scoring,
                       Error *error) {
    Item item;
    if (!store_get_item(training->store, arena, row, ITEM_WHOLE, &item, error))
        return false;
    Item blind = scorer_blind(arena, &item);
    const char *lack = NULL;
    if (!score_read_inputs(training->store, arena, &training->scorer, row, &blind, &lack, error))
        return false;
    if (lack)
        return error_set(error, "the item %s now has %s; run the command again", item.id, lack);
    if (!training->scorer.type->score(state, arena, &blind, scoring, error))
        return error_prefix(error, "the item %s", item.id);
    return scoring->state != SCORING_READY || training_sign(training, &item, &scoring->verdict, error);
}

/* The items are judged before the transaction starts, so that it stays short. */
static bool store_some(const Training *training, void *state, const int64_t *rows, size_t count,
                       Error *error) {
    Arena arena = {0};
    Scoring *scorings = ARENA_NEW(&arena, Scoring, count);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = judge_item(training, state, &arena, rows[i], &scorings[i], error);
    if (ok && (ok = store_begin(training->store, error))) {
        for (size_t i = 0; ok && i < count; i++)
            ok = scorings[i].state != SCORING_READY ||
                 store_add_verdict(training->store, rows[i], &scorings[i].verdict, NULL, error);
        ok = store_end(training->store, ok, error);
    }
    arena_free(&arena);
    return ok;
}

static bool store_held_out(const Training *training, Fit *fit, Error *error) {
    Scorer scorer = training->scorer;
    scorer.fitted = fit->fitted;
    IntList rows = {0};
    void *state = scorer.type->load(&fit->arena, &scorer, error);
    bool ok = state && list_missing(training, fit->fold, &rows, error);
    for (size_t first = 0; ok && first < rows.count; first += VERDICTS_PER_COMMIT)
        ok = store_some(training, state, rows.items + first,
                        MIN(rows.count - first, (size_t)VERDICTS_PER_COMMIT), error);
    return ok;
}

bool training_write_weights(const Training *training, const cJSON *fitted, const char *inherited,
                            Output *output, Error *error) {
    Arena *arena = training->arena;
    const char *own = fitted_write(arena, training->keys.items, training->keys.count);
    Buffer text = {0};
    weights_write(
        &text, &training->scorer,
        &(WeightsFile){.fitted = fitted,
                       .ref = training->ref,
                       .fitted_on = inputs_fitted_on(arena, &training->scorer,
                                                     inherited ? fitted_join(arena, own, inherited) : own),
                       .items = training->summary->items,
                       .clusters = training->summary->clusters,
                       .seed = training->request->seed});
    const bool ok = output_write(output, &text, error);
    buffer_free(&text);
    return ok;
}

static bool finish_fit(const Training *training, Fit *fit, Output *output, Error *error) {
    const bool is_final = fit->fold == training->summary->folds;
    if (!fit->fitted) {
        *error = fit->error;
        return is_final ? false
                        : error_prefix(error, "fold %zu of %zu", fit->fold + 1, training->summary->folds);
    }
    if (is_final)
        training->summary->remark =
            arena_string(training->arena, json_get_string(fit->fitted, FITTED_REMARK));
    return is_final ? training_write_weights(training, fit->fitted, NULL, output, error)
                    : store_held_out(training, fit, error);
}

static bool run_fits(Training *training, Output *output, Error *error) {
    const size_t fold_count = training->summary->folds,
                 at_once = MIN(parallel_processors(), (size_t)MOST_FITS_AT_ONCE);
    Fit *fits = ARENA_NEW(training->arena, Fit, fold_count + 1);
    size_t count = 0;
    for (size_t fold = 0; fold <= fold_count; fold++) {
        IntList missing = {0};
        if (!list_missing(training, fold, &missing, error))
            return false;
        if (missing.count || fold == fold_count)
            fits[count++] = (Fit){.training = training, .fold = fold};
    }
    bool ok = progress_advance(training->progress, "Fitting", 0, (int64_t)count, error);
    for (size_t first = 0; ok && first < count; first += at_once) {
        const size_t end = MIN(first + at_once, count);
        parallel_each(end - first, run_fit, fits + first);
        /* This also stops a fit that Ctrl-C cut short from being kept. */
        ok = progress_advance(training->progress, "Fitting", (int64_t)end, (int64_t)count, error);
        for (size_t i = first; i < end; i++) {
            ok = ok && finish_fit(training, &fits[i], output, error);
            arena_free(&fits[i].arena);
        }
    }
    return ok;
}

bool training_publish(const Training *training, Error *error) {
    cJSON *body = json_copy(training->arena, scorer_run_body(training->arena, &training->scorer));
    json_set(body, "run", cJSON_CreateString(uid_text(training->run).text));
    cJSON *held_out = cJSON_AddObjectToObject(body, "held_out");
    cJSON_AddStringToObject(held_out, "ref", training->ref);
    cJSON_AddNumberToObject(held_out, "folds", (double)training->summary->folds);
    cJSON_AddNumberToObject(held_out, "seed", (double)training->request->seed);
    return score_check_rater(training->store, training->summary->rater, error) &&
           store_revise_record(training->store, RECORD_RUN, training->summary->rater, body, error);
}

const char *train_usual_path(Arena *arena, const char *study, const char *scorer) {
    return arena_printf(arena, "%s.%.*s.weights", path_stem(arena, study), (int)strcspn(scorer, ":"), scorer);
}

bool train_scorer(Store *store, Arena *arena, const TrainRequest *request, const Progress *progress,
                  TrainSummary *summary, Error *error) {
    Training training = {.store = store,
                         .arena = arena,
                         .request = request,
                         .progress = progress,
                         .summary = summary,
                         .ref = string_or(request->selection.ref, RATER_GOLD)};
    ScorerSpec spec = request->scorer;
    spec.is_untrained = spec.has_study = true;
    /* Before it is set up, which may ask for a model to be downloaded. */
    const ScorerType *type = scorer_type_to_train(spec.name, &spec.options);
    if (type && !type->trainer)
        return error_usage(error, "the scorer %s has nothing to train; `fused` can learn from its verdicts",
                           type->name);
    if (type && spec.weights_path && !(type->trainer->tune && options_find(type->options, "start")))
        return error_usage(error, "%s is always trained from scratch%s; leave out --weights", type->name,
                           type->tuned ? " without head=tuned" : "");
    /* One that chooses its model by the items is set up once they are read. */
    if (type && type->trainer->choose_model)
        training.scorer = (Scorer){.type = type, .task = type->task};
    else if (!evidence_configure_scorer(store, arena, &spec, &training.scorer, error))
        return false;
    *summary = (TrainSummary){
        .rater = string_or(request->rater, arena_printf(arena, "%s" HELD_OUT_SUFFIX, spec.name)),
        .task = string_or(request->task, training.scorer.task)};
    if (!score_check_rater(store, summary->rater, error) || !training_gather(&training, &spec, error) ||
        !find_clusters(&training, error))
        return false;
    if (training.scorer.type->trainer->tune)
        return training_tune(&training, &spec, error);
    if (!deal_folds(&training, error))
        return false;
    /* Opened first, so that a path that cannot be written is known before the long part. */
    Output *output = output_open(request->weights_path, error);
    return output &&
           output_close(output, run_fits(&training, output, error) && training_publish(&training, error),
                        error);
}
