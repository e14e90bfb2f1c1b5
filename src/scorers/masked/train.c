/* Trains `masked`: fine-tunes the encoder on most clusters, and fits the threshold on the others. */
#include "assay/base/files.h"
#include "training.h"

enum { BATCH_SIZE = 4 };

static TuningSettings choose_settings(const MaskedTraining *training) {
    TuningSettings settings =
        tuned_settings(training->arena, training->scorer, training->job, &training->masked.encoder);
    /* One mask stands for both ends of its span, so the paper's margins ask for cosines of 0.7 and 0.4. */
    settings.retrieval.longest_token = 1;
    settings.retrieval.location_weight = 0.03F;
    settings.retrieval.temperature = LOCATION_TEMPERATURE;
    settings.batch_size = BATCH_SIZE;
    settings.learning_rate = 6e-4F;
    return settings;
}

static bool fine_tune(MaskedTraining *training, AdapterBytes *bytes, Error *error) {
    Encoder *encoder = &training->masked.encoder;
    TuningExamples examples = {0};
    encoder->model.tokenizer = tokenizer_open(encoder->files.folder, error);
    const bool ok = encoder->model.tokenizer && masked_check_tokenizer(&training->masked, error) &&
                    masked_draw(training, &examples, error);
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

bool masked_tune(Arena *arena, const Scorer *scorer, TuningJob *job, Error *error) {
    MaskedTraining training = {.arena = arena, .scorer = scorer, .job = job};
    const Settling settling = settling_for(arena, scorer, &(Options){0}, error);
    const char *given = options_get(settling.options, "calibrate", NULL);
    AdapterBytes bytes;
    if (!masked_settle(&settling, scorer->model, &training.masked) ||
        !tuned_split(arena, scorer, job, &training.sets, error) || !folder_create(job->folder, error) ||
        !(given ? tuned_read_adapter(arena, given, &bytes, error) : fine_tune(&training, &bytes, error)))
        return false;
    const Adapter *adapter = adapter_from_bytes(arena, bytes, error);
    double threshold = 0;
    if (!adapter || !masked_load(arena, scorer, adapter, &training.masked, error) ||
        !tuned_write_adapter(arena, job->folder, bytes, error) ||
        !masked_validate(&training, &threshold, error))
        return false;
    cJSON *fitted = json_new_object(arena);
    json_set_string(fitted, FITTED_ADAPTER, adapter_revision(arena, adapter));
    json_set(fitted, FITTED_THRESHOLD, cJSON_CreateNumber(threshold));
    job->fitted = fitted;
    return true;
}
