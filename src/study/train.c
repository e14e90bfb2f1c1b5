/* Gathers a scorer's examples, fits the folds side by side, and stores what each says of the items it left
 * out. */
#include "assay/study/train.h"

#include "assay/base/parallel.h"
#include "assay/base/strings.h"
#include "assay/core/fitted.h"
#include "assay/core/synthetic.h"
#include "assay/formats/output.h"
#include "assay/learn/calibrate.h"
#include "assay/scorers/inputs.h"
#include "assay/scorers/weights.h"
#include "assay/study/evidence.h"
#include "assay/study/score.h"
#include "assay/tasks/tasks.h"
#include "example_cache.h"
#include "score_inputs.h"

enum { USUAL_FOLDS = 5, MOST_FITS_AT_ONCE = 8, VERDICTS_PER_COMMIT = 64 };

typedef struct {
    Store *store;
    Arena *arena;
    const TrainRequest *request;
    const Progress *progress;
    TrainSummary *summary;
    Scorer scorer;
    const char *ref;
    Uid run; /* covers all that decides the held-out verdicts */
    bool cannot_cache;

    /* One entry for each example. The first summary->items are the reference's, and the rest synthetic. */
    IntList rows;
    LIST(const void *) examples;
    LIST(ClusterKeys) keys;
    size_t *clusters, *folds;
} Training;

/* One fit: on all but a fold, or, for the fold past the last, on everything. */
typedef struct {
    const Training *training;
    size_t fold;
    Arena arena;
    const cJSON *fitted;
    Error error;
} Fit;

static const void *prepare(Training *training, void *state, Arena *scratch, const Item *blind,
                           const Verdict *reference, Uid key) {
    const Trainer *trainer = training->scorer.type->trainer;
    const char *path = trainer->cached_size ? example_cache_path(scratch, &training->scorer, key) : NULL;
    const void *example = path ? example_cache_read(training->arena, path) : NULL;
    if (example)
        return example;
    example = trainer->prepare(state, training->arena, scratch, blind, reference);
    Error error = {0};
    if (example && path && !training->cannot_cache &&
        !example_cache_write(path, example, trainer->cached_size(example), &error)) {
        training->cannot_cache = true;
        progress_warn(training->progress, "%s; the examples are not kept for another time", error.message);
    }
    return example;
}

/* The verdicts are the reference's alone. As in reports, one that verifies another's is as good as any. */
static const Verdict *find_label(const VerdictList *verdicts, VerdictRequest wanted) {
    const Verdict *label = verdicts_find(verdicts, wanted.task, wanted.rater);
    for (size_t i = 0; !label && i < verdicts->count; i++)
        if (verdict_counts(&verdicts->items[i]) && !verdicts->items[i].part)
            label = &verdicts->items[i];
    return label;
}

static bool add_example(Training *training, void *state, Arena *scratch, int64_t row, const char *rater,
                        Error *error) {
    const ScorerType *type = training->scorer.type;
    const VerdictRequest wanted = {.task = training->summary->task, .rater = rater};
    VerdictList verdicts;
    Item item;
    if (!store_get_verdicts(training->store, scratch, row, wanted, &verdicts, error))
        return false;
    const Verdict *reference = find_label(&verdicts, wanted);
    if (!reference)
        return true;
    if (!store_get_item(training->store, scratch, row, ITEM_WHOLE, &item, error))
        return false;
    if (!string_equal(reference->type, training->scorer.task))
        return error_set(error, "%s learns from a task of the type %s, which %s is not", type->name,
                         training->scorer.task, wanted.task);
    if (!task_validate(reference, &item, error))
        return error_prefix(error, "the item %s", item.id);
    Item blind = scorer_blind(scratch, &item);
    Uid key = uid_add(item.uid, &reference->uid, sizeof(Uid));
    const char *lack = NULL;
    if (!score_read_inputs(training->store, scratch, &training->scorer, row, &blind, &lack, &key, error))
        return false;
    const void *example = !lack && type->kinds >> item.kind & 1U
                              ? prepare(training, state, scratch, &blind, reference, key)
                              : NULL;
    training->summary->lacking += lack != NULL;
    training->summary->declined += !example && !lack;
    if (!example)
        return true;
    LIST_PUSH(training->arena, &training->rows, row);
    LIST_PUSH(training->arena, &training->examples, example);
    LIST_PUSH(training->arena, &training->keys, item_cluster_keys(&item));
    training->run = uid_add(uid_add(training->run, &item.uid, sizeof(Uid)), &reference->uid, sizeof(Uid));
    return true;
}

/* Without --ref and without gold, the labels are those of the one person who has given any. */
static bool choose_reference(Training *training, Error *error) {
    RaterList raters;
    StringList people = {0};
    const char *task = training->summary->task;
    if (!store_list_raters(training->store, training->arena, &raters, error))
        return false;
    const StringList all = raters_names(training->arena, &raters, task);
    if (training->request->selection.ref || strings_contain(&all, RATER_GOLD))
        return true;
    for (size_t i = 0; i < raters.count; i++)
        if (string_equal(raters.items[i].task, task) &&
            (rater_is_personal(&raters.items[i]) || string_equal(raters.items[i].name, RATER_ADJUDICATED)))
            LIST_PUSH(training->arena, &people, raters.items[i].name);
    if (people.count == 0)
        return error_set(
            error,
            "there are no labels to learn from; mark some with `assay open %s --task %s`, or name "
            "a rater with --ref",
            store_path(training->store), task);
    training->ref = people.items[0];
    return people.count == 1 ||
           error_set(error, "there is no gold; name the labels to learn from with --ref (%s)",
                     strings_join(training->arena, &people, ", "));
}

/* What an input learnt from these items would reach every fold's held-out verdicts. */
static bool check_unseen(const Training *training, const ScorerInput *input, const IntList *rows,
                         Error *error) {
    if (json_get(input->run, "held_out"))
        return error_set(error,
                         "the input %s holds held-out verdicts, whose fits saw the labels of the other "
                         "folds; name a scorer that was trained on other items",
                         input->name);
    const Map fitted = fitted_read(training->arena, json_get_string(input->run, FITTED_ON));
    int64_t seen = 0;
    for (size_t i = 0; fitted.count && i < rows->count; i++) {
        ClusterKeys keys;
        if (!store_get_cluster_keys(training->store, rows->items[i], &keys, error))
            return false;
        seen += fitted_holds(&fitted, keys);
    }
    return seen == 0 ||
           error_set(error,
                     "the input %s was fitted on the sources of %s among these, so no figure would be held "
                     "out; train it on other items, or leave these out with --where",
                     input->name, string_counted(training->arena, seen, "item"));
}

/* Moves the rows that the rater has labelled from `rows` to `labelled`. */
static bool take_labelled(const Training *training, const char *rater, IntList *rows, IntList *labelled,
                          Error *error) {
    const VerdictRequest wanted = {.task = training->summary->task, .rater = rater};
    Arena scratch = {0};
    size_t kept = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < rows->count; i++) {
        VerdictList verdicts;
        ok = store_get_verdicts(training->store, &scratch, rows->items[i], wanted, &verdicts, error);
        if (ok && find_label(&verdicts, wanted))
            LIST_PUSH(training->arena, labelled, rows->items[i]);
        else
            rows->items[kept++] = rows->items[i];
        arena_clear(&scratch);
    }
    rows->count = kept;
    arena_free(&scratch);
    return ok;
}

/* Runs the inputs on the labelled rows alone, since they may be slow. */
static bool ready_inputs(const Training *training, const IntList *labelled, Error *error) {
    const Scorer *scorer = &training->scorer;
    for (size_t i = 0; i < scorer->inputs.count; i++)
        if (!check_unseen(training, &scorer->inputs.items[i], labelled, error))
            return false;
    return score_inputs(training->store, scorer, &(ScoreRequest){0}, labelled, training->progress, error);
}

/* The reference's rows, of which there are *real_count, and then any synthetic ones. */
static bool choose_rows(const Training *training, IntList *labelled, size_t *real_count, Error *error) {
    IntList rows;
    if (!selection_rows(training->store, training->arena, &training->request->selection, &rows, error) ||
        !take_labelled(training, training->ref, &rows, labelled, error))
        return false;
    *real_count = labelled->count;
    if (training->request->adds_synthetic) {
        if (!take_labelled(training, RATER_SYNTHETIC, &rows, labelled, error))
            return false;
        if (labelled->count == *real_count)
            return error_set(error,
                             "no synthetic item is selected besides; make some with `assay build %s corrupt`",
                             store_path(training->store));
    }
    training->summary->unlabelled = rows.count;
    return true;
}

static bool gather(Training *training, const ScorerSpec *spec, Error *error) {
    IntList rows = {0};
    size_t real_count = 0;
    if (!choose_reference(training, error))
        return false;
    training->summary->ref = training->ref;
    if (!store_check_rater(training->store, training->ref, error))
        return error_prefix(error, "the labels to learn from (--ref)");
    if (!score_configure(training->store, training->arena, spec, training->ref, &training->scorer, error) ||
        !evidence_attach(training->store, training->arena, &training->scorer, error) ||
        !choose_rows(training, &rows, &real_count, error) || !ready_inputs(training, &rows, error))
        return false;
    training->run = training->scorer.run;
    void *state = training->scorer.type->load(training->arena, &training->scorer, error);
    Arena scratch = {0};
    bool ok = state != NULL;
    for (size_t i = 0; ok && i < rows.count; i++) {
        ok = progress_advance(training->progress, "Reading the examples", (int64_t)i, (int64_t)rows.count,
                              error) &&
             add_example(training, state, &scratch, rows.items[i],
                         i < real_count ? training->ref : RATER_SYNTHETIC, error);
        if (i < real_count)
            training->summary->items = training->rows.count;
        arena_clear(&scratch);
    }
    training->summary->synthetic = training->rows.count - training->summary->items;
    arena_free(&scratch);
    return ok;
}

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

static bool deal_folds(Training *training, Error *error) {
    TrainSummary *summary = training->summary;
    const TrainRequest *request = training->request;
    const size_t count = summary->items;
    if (count == 0)
        return error_set(
            error, "there is nothing to learn from: %s has answered %s on no selected item that %s can score",
            training->ref, summary->task, training->scorer.type->name);
    training->clusters = ARENA_NEW(training->arena, size_t, training->rows.count);
    training->folds = ARENA_NEW(training->arena, size_t, training->rows.count);
    clusters_assign(training->keys.items, training->rows.count, training->clusters);
    for (size_t i = 0; i < count; i++)
        summary->clusters = MAX(summary->clusters, training->clusters[i] + 1);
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

static bool judge_item(const Training *training, void *state, Arena *arena, int64_t row, Scoring *scoring,
                       Error *error) {
    Item item;
    if (!store_get_item(training->store, arena, row, ITEM_WHOLE, &item, error))
        return false;
    Item blind = scorer_blind(arena, &item);
    const char *lack = NULL;
    if (!score_read_inputs(training->store, arena, &training->scorer, row, &blind, &lack, NULL, error))
        return false;
    if (lack)
        return error_set(error, "the item %s now has %s; run the command again", item.id, lack);
    Verdict *verdict = &scoring->verdict;
    if (!training->scorer.type->score(state, arena, &blind, scoring, error))
        return error_prefix(error, "the item %s", item.id);
    verdict->rater = training->summary->rater;
    verdict->task = training->summary->task;
    verdict->type = training->scorer.task;
    verdict->origin = ORIGIN_MACHINE;
    verdict->run = training->run;
    verdict_identify(verdict, item.uid);
    return scoring->state != SCORING_READY || task_validate(verdict, &item, error);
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

static bool save_weights(const Training *training, const Fit *fit, Output *output, Error *error) {
    Buffer text = {0};
    weights_write(&text, &training->scorer,
                  &(Weights){.fitted = fit->fitted,
                             .ref = training->ref,
                             .fitted_on = inputs_fitted_on(
                                 training->arena, &training->scorer,
                                 fitted_write(training->arena, training->keys.items, training->keys.count)),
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
    return is_final ? save_weights(training, fit, output, error) : store_held_out(training, fit, error);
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

static bool publish(const Training *training, Error *error) {
    cJSON *body = json_copy(training->arena, scorer_run_body(training->arena, &training->scorer));
    json_set(body, "run", cJSON_CreateString(uid_text(training->run).text));
    cJSON *held_out = cJSON_AddObjectToObject(body, "held_out");
    cJSON_AddStringToObject(held_out, "ref", training->ref);
    cJSON_AddNumberToObject(held_out, "folds", (double)training->summary->folds);
    cJSON_AddNumberToObject(held_out, "seed", (double)training->request->seed);
    return score_check_rater(training->store, training->summary->rater, error) &&
           store_revise_record(training->store, RECORD_RUN, training->summary->rater, body, error);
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
    if (!evidence_configure_scorer(store, arena, &spec, &training.scorer, error))
        return false;
    if (!training.scorer.type->trainer)
        return error_usage(error, "the scorer %s has nothing to train", training.scorer.type->name);
    *summary = (TrainSummary){
        .rater = string_or(request->rater, arena_printf(arena, "%s" HELD_OUT_SUFFIX, spec.name)),
        .task = string_or(request->task, training.scorer.task)};
    if (!score_check_rater(store, summary->rater, error) || !gather(&training, &spec, error) ||
        !deal_folds(&training, error))
        return false;
    /* Opened first, so that a path that cannot be written is known before the long part. */
    Output *output = output_open(request->weights_path, error);
    return output &&
           output_close(output, run_fits(&training, output, error) && publish(&training, error), error);
}
