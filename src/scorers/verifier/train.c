/* Trains the verifier: fine-tunes the model on most clusters, and calibrates it on the others. */
#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "assay/learn/calibrate.h"
#include "training.h"

enum { CALIBRATION_FOLDS = 5 };

/* A conflict is a word or two, where a baseless span is often a whole sentence. */
static const float token_weights[FINDING_COUNT] = {1, 1.5F, 4};

static TuningSettings choose_settings(const VerifierTraining *training) {
    TuningSettings settings =
        tuned_settings(training->arena, training->scorer, training->job, &training->model.encoder);
    settings.token = (TuningLoss){FINDING_COUNT, token_weights, 1.5F};
    settings.sequence = (TuningLoss){FINDING_COUNT, NULL, 1};
    settings.learning_rate = 7e-4F;
    return settings;
}

static bool fine_tune(VerifierTraining *training, AdapterBytes *bytes, Error *error) {
    Encoder *encoder = &training->model.encoder;
    TuningExamples examples = {0};
    encoder->model.tokenizer = tokenizer_open(encoder->files.folder, error);
    const bool ok = encoder->model.tokenizer && training_draw(training, &examples, error);
    tokenizer_close(encoder->model.tokenizer);
    encoder->model.tokenizer = NULL;
    const TuningSettings settings = choose_settings(training);
    TuningResult result;
    if (!ok || !tuning_train(training->arena, encoder->files.folder, examples.items, examples.count,
                             &settings, training->job->progress, &result, error))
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
} Validation;

static bool read_validation(const VerifierTraining *training, const char *revision, Validation *validation,
                            Error *error) {
    Arena *arena = training->arena;
    const Encoder *encoder = &training->model.encoder;
    const Uid maker = uid_add_integer(
        uid_add_string(uid_add_string((Uid){0}, encoder->files.revision), revision), encoder->is_int8);
    LexicalHelper lexical;
    LogitCache *cache = logit_cache_open(arena, training->work_folder, maker, error);
    if (!cache || !training_load_lexical(training, &lexical, error))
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
        const VerifierCalibration calibration = calibration_fit_verifier(others, taken, training->sets.count);
        for (size_t i = 0; i < count; i++)
            if (folds[i] == fold)
                validation->items.items[i]->held_out =
                    (Scoring){.state = SCORING_READY,
                              .verdict = verifier_verdict(&validation->readings.items[i], &calibration)};
    }
    return true;
}

/* Those of the model's card, or else those that it has now learnt from. Outputs without one count as English.
 */
static cJSON *list_languages(const VerifierTraining *training) {
    StringList languages = model_languages(training->arena, &training->model.encoder.files);
    const bool has_card = languages.count > 0;
    for (size_t i = 0; !has_card && i < training->job->count; i++) {
        const char *lang = training->job->items[i].item.lang;
        strings_add_unique(training->arena, &languages, string_empty(lang) ? "en" : lang);
    }
    return cJSON_CreateStringArray(languages.items, (int)languages.count);
}

bool verifier_tune(Arena *arena, const Scorer *scorer, TuningJob *job, Error *error) {
    VerifierTraining training = {
        .arena = arena, .scorer = scorer, .job = job, .work_folder = tuned_work_folder(arena, job)};
    const Settling settling = settling_for(arena, scorer, &(Options){0}, error);
    const char *given = options_get(settling.options, "calibrate", NULL);
    AdapterBytes bytes;
    if (!verifier_settle(&settling, scorer->model, &training.model) ||
        !tuned_split(arena, scorer, job, &training.sets, error) ||
        !folder_create(training.work_folder, error) ||
        !(given ? tuned_read_adapter(arena, given, &bytes, error) : fine_tune(&training, &bytes, error)))
        return false;
    const Adapter *adapter = adapter_from_bytes(arena, bytes, error);
    Validation validation = {0};
    if (!adapter || !verifier_load(arena, scorer, adapter, &training.model, error) ||
        !tuned_write_adapter(arena, job->folder, bytes, error) ||
        !read_validation(&training, adapter_revision(arena, adapter), &validation, error) ||
        !judge_held_out(&training, &validation, error))
        return false;
    const VerifierCalibration calibration =
        calibration_fit_verifier(validation.examples.items, validation.examples.count, training.sets.count);
    cJSON *fitted = json_new_object(arena);
    json_set_string(fitted, FITTED_ADAPTER, adapter_revision(arena, adapter));
    json_set(fitted, FITTED_LANGUAGES, list_languages(&training));
    calibration_to_json(&calibration, fitted);
    job->fitted = fitted;
    return true;
}
