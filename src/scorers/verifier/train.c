/* Trains the verifier: fine-tunes the model on most clusters, and calibrates it on the others. */
#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "assay/core/fitted.h"
#include "assay/learn/calibrate.h"
#include "assay/scorers/weights.h"
#include "training.h"

enum { CALIBRATION_FOLDS = 5 };

static bool fine_tune(VerifierTraining *training, AdapterBytes *bytes, Error *error) {
    Encoder *encoder = &training->model.encoder;
    TuningExamples examples = {0};
    encoder->model.tokenizer = tokenizer_open(encoder->files.folder, error);
    const bool ok = encoder->model.tokenizer && training_draw(training, &examples, error);
    tokenizer_close(encoder->model.tokenizer);
    encoder->model.tokenizer = NULL;
    const Scorer *start = training->job->start;
    TuningSettings settings = training_settings(training, &examples);
    TuningResult result;
    if (!ok || (start && !(settings.start = tuned_open_adapter(training->arena, start, error))) ||
        !tuning_train(training->arena, encoder->files.folder, examples.items, examples.count, &settings,
                      training->job->progress, &result, error))
        return false;
    training->job->example_count = examples.count;
    *bytes = result.adapter;
    return true;
}

/* Each list has one entry for each output. */
typedef struct {
    TunedItems items;
    LIST(VerifierReading) readings;
    LIST(CalibrationExample) examples;
    const cJSON *own_lexical;         /* or NULL */
    const VerifierCalibration *prior; /* or NULL */
} Validation;

static bool read_validation(const VerifierTraining *training, const char *revision, Validation *validation,
                            Error *error) {
    Arena *arena = training->arena;
    const Encoder *encoder = &training->model.encoder;
    const Uid maker = uid_add_integer(
        uid_add_string(uid_add_string((Uid){0}, encoder->files.revision), revision), encoder->is_int8);
    LexicalHelper lexical;
    LogitCache *cache = logit_cache_open(arena, training->job->folder, maker, error);
    if (!cache || !training_load_lexical(training, &lexical, error) ||
        (training->adapts && !training_fit_lexical(training, &validation->own_lexical, error)) ||
        !lexical_helper_add_own(arena, validation->own_lexical, &lexical, error))
        return false;
    size_t total = 0;
    for (size_t s = 0; s < training->sets.count; s++)
        total += training->sets.items[s].validation.count;
    for (size_t s = 0; s < training->sets.count; s++)
        for (size_t i = 0; i < training->sets.items[s].validation.count; i++) {
            TunedItem *item = training->sets.items[s].validation.items[i];
            VerifierReading reading;
            if (!progress_advance(training->job->progress, "Validating", (int64_t)validation->items.count,
                                  (int64_t)total, error))
                return false;
            if (!verifier_read(&training->model, &lexical, arena, &item->item, &reading, error) ||
                !logit_cache_run(cache, &training->model, &reading, error))
                return error_prefix(error, "the item %s", item->item.id);
            LIST_PUSH(arena, &validation->items, item);
            LIST_PUSH(arena, &validation->readings, reading);
            LIST_PUSH(arena, &validation->examples,
                      (CalibrationExample){verifier_read_signs(arena, &reading), &item->reference, s});
        }
    return true;
}

/* That of the starting weights, unless it was fitted on outputs that are now to be held out. */
static bool read_prior(const VerifierTraining *training, Validation *validation, Error *error) {
    const Scorer *start = training->job->start;
    if (!start)
        return true;
    const Map seen = fitted_read(training->arena, start->fitted_on);
    for (size_t i = 0; i < validation->items.count; i++)
        if (fitted_holds(&seen, validation->items.items[i]->keys))
            return true;
    VerifierCalibration *prior = ARENA_NEW(training->arena, VerifierCalibration, 1);
    validation->prior = prior;
    return calibration_from_json(start->fitted, prior, error);
}

static VerifierCalibration calibrate(const VerifierTraining *training, const Validation *validation,
                                     const CalibrationExample *examples, size_t count) {
    return training->adapts ? calibration_adapt(examples, count, validation->prior)
                            : calibration_fit_verifier(examples, count, training->sets.count);
}

/* Each output is judged with a calibration that did not see its cluster either. */
static bool judge_held_out(const VerifierTraining *training, const Validation *validation, Error *error) {
    const size_t count = validation->items.count;
    size_t *clusters = ARENA_NEW(training->arena, size_t, count),
           *folds = ARENA_NEW(training->arena, size_t, count);
    CalibrationExample *others = ARENA_NEW(training->arena, CalibrationExample, count);
    for (size_t i = 0; i < count; i++)
        clusters[i] = validation->items.items[i]->cluster;
    folds_assign(clusters, count, CALIBRATION_FOLDS, training->job->seed, folds);
    for (size_t fold = 0; fold < CALIBRATION_FOLDS; fold++) {
        size_t taken = 0;
        for (size_t i = 0; i < count; i++)
            if (folds[i] != fold)
                others[taken++] = validation->examples.items[i];
        if (!progress_advance(training->job->progress, "Calibrating", (int64_t)fold, CALIBRATION_FOLDS,
                              error))
            return false;
        training->job->folds += taken < count;
        const VerifierCalibration calibration = calibrate(training, validation, others, taken);
        for (size_t i = 0; i < count; i++)
            if (folds[i] == fold)
                validation->items.items[i]->held_out =
                    (Scoring){.state = SCORING_READY,
                              .verdict = verifier_verdict(&validation->readings.items[i], &calibration)};
    }
    return true;
}

/* An adapter is calibrated again in the way in which it was made. */
static bool adapts(Arena *arena, const Scorer *scorer, const char *given) {
    if (option_is(verifier_options, &scorer->spec.options, "start", "none"))
        return false;
    return !given || json_get(json_get(weights_peek(arena, scorer->type, given), "fitted"), FITTED_ADAPTED);
}

bool verifier_tune(Arena *arena, const Scorer *scorer, TuningJob *job, Error *error) {
    VerifierTraining training = {.arena = arena, .scorer = scorer, .job = job};
    const Settling settling = settling_for(arena, scorer, &(Options){0}, error);
    const char *given = options_get(settling.options, "calibrate", NULL);
    training.adapts = adapts(arena, scorer, given);
    if (!verifier_settle(&settling, scorer->model, &training.model) ||
        !training_check_languages(&training, error) ||
        !tuned_split(arena, scorer, job, &training.sets, error))
        return false;
    if (training.adapts)
        training_take_labels(&training);
    AdapterBytes bytes;
    if (!folder_create(job->folder, error) ||
        !(given ? tuned_read_adapter(arena, given, &bytes, error) : fine_tune(&training, &bytes, error)))
        return false;
    const Adapter *adapter = adapter_from_bytes(arena, bytes, error);
    Validation validation = {0};
    if (!adapter || !verifier_load(arena, scorer, adapter, &training.model, error) ||
        !tuned_write_adapter(arena, job->folder, bytes, error) ||
        !read_validation(&training, adapter_revision(arena, adapter), &validation, error) ||
        !read_prior(&training, &validation, error) || !judge_held_out(&training, &validation, error))
        return false;
    const VerifierCalibration calibration =
        calibrate(&training, &validation, validation.examples.items, validation.examples.count);
    cJSON *fitted = json_new_object(arena);
    json_set_string(fitted, FITTED_ADAPTER, adapter_revision(arena, adapter));
    json_set(fitted, FITTED_LANGUAGES, training_list_languages(&training));
    calibration_to_json(&calibration, fitted);
    if (training.adapts)
        cJSON_AddTrueToObject(fitted, FITTED_ADAPTED);
    if (validation.own_lexical)
        json_set(fitted, FITTED_LEXICAL, cJSON_Duplicate(validation.own_lexical, true));
    job->fitted = fitted;
    return true;
}
