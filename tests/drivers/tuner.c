/* Fine-tunes a model: tuner train|gradients|logits|time MODEL JOB.json OUT. The job has `settings`, named as
 * in TuningSettings, and `examples`. `train` writes the adapter to the directory OUT, and `gradients` one
 * that holds the gradients of all the examples as one batch. `logits` runs the adapter in OUT as a scorer
 * would, and `time` takes a step for each line of input. Results are JSON lines. The settings `kill_at` and
 * `cancel_at` end a training at that report of progress. */
#include "models/train/tuner.h"
#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "models/train/peft.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    Arena arena;
    const char *model, *out;
    TuningSettings settings;
    LIST(TuningExample) examples;
    LIST(size_t) all; /* but those that join a ranking */
    int reports, kill_at, cancel_at;
    bool is_cancelled;
} Job;

static double at(const cJSON *array, size_t index) {
    return cJSON_GetArrayItem(array, (int)index)->valuedouble;
}

static TuningExample read_example(Arena *arena, const cJSON *json) {
    const cJSON *ids = json_get(json, "ids"), *labels = json_get(json, "token_labels");
    const cJSON *sentences = json_get(json, "sentences");
    const size_t count = (size_t)cJSON_GetArraySize(ids);
    int8_t *token_labels = ARENA_NEW(arena, int8_t, count);
    int32_t *token_sentences = ARENA_NEW(arena, int32_t, count);
    TokenList tokens = {0};
    LIST(MaskedSpan) spans = {0};
    for (size_t i = 0; i < count; i++) {
        LIST_PUSH(arena, &tokens, (Token){.id = (int32_t)at(ids, i)});
        token_labels[i] = (int8_t)(labels ? at(labels, i) : TUNING_NO_LABEL);
        token_sentences[i] = sentences ? (int32_t)at(sentences, i) : -1;
    }
    JSON_EACH(span, json_get(json, "spans")) {
        const size_t located = cJSON_GetArraySize(span) > 3 ? (size_t)at(span, 3) : 0;
        LIST_PUSH(arena, &spans,
                  (MaskedSpan){(size_t)at(span, 0), (size_t)at(span, 1), at(span, 2) != 0, located});
    }
    return (TuningExample){tokens,
                           labels ? token_labels : NULL,
                           (int32_t)json_get_number(json, "label", TUNING_NO_LABEL),
                           (float)json_get_number(json, "weight", 1),
                           (uint64_t)json_get_number(json, "cluster", 0),
                           spans.items,
                           spans.count,
                           token_sentences,
                           (int64_t)json_get_number(json, "place", 0),
                           json_get_number(json, "joins_ranking", 0) != 0};
}

static void read_classes(Arena *arena, const cJSON *json, TuningLoss *loss) {
    loss->class_count = (size_t)cJSON_GetArraySize(json);
    float *weights = ARENA_NEW(arena, float, loss->class_count);
    for (size_t i = 0; i < loss->class_count; i++)
        weights[i] = (float)at(json, i);
    loss->class_weights = weights;
}

#define READ(field) settings->field = json_get_number(json, #field, (double)settings->field)

static bool read_settings(Job *job, const cJSON *json, Error *error) {
    TuningSettings *settings = &job->settings;
    READ(first_layer), READ(rank), READ(alpha), READ(epochs), READ(batch_size), READ(learning_rate);
    READ(warmup_share), READ(weight_decay), READ(clip_norm), READ(seed), READ(validation_share);
    READ(validations), READ(patience), READ(checkpoint_seconds), READ(is_int8), READ(is_f16), READ(threads);
    READ(token.weight), READ(sequence.weight), READ(retrieval.weight), READ(retrieval.faithful);
    READ(retrieval.hallucinated), READ(retrieval.longest_token), READ(retrieval.location_weight),
        READ(retrieval.temperature);
    READ(ranking.weight), READ(ranking.margin);
    TuningLoss values;
    read_classes(&job->arena, json_get(json, "ranking.class_values"), &values);
    settings->ranking.class_values = values.class_count ? values.class_weights : NULL;
    read_classes(&job->arena, json_get(json, "token.class_weights"), &settings->token);
    read_classes(&job->arena, json_get(json, "sequence.class_weights"), &settings->sequence);
    settings->checkpoint = json_get_string(json, "checkpoint");
    job->kill_at = (int)json_get_number(json, "kill_at", 0);
    job->cancel_at = (int)json_get_number(json, "cancel_at", 0);
    const char *start = json_get_string(json, "start");
    settings->start = start ? adapter_open(&job->arena, start, error) : NULL;
    return !start || settings->start;
}

static bool read_job(Job *job, const char *path, Error *error) {
    ModelShape shape;
    const cJSON *json = json_read_object(&job->arena, path, error);
    if (!json || !transformer_read_shape(&job->arena, job->model, &shape, error))
        return false;
    job->settings = tuning_defaults(&shape);
    JSON_EACH(example, json_get(json, "examples")) {
        LIST_PUSH(&job->arena, &job->examples, read_example(&job->arena, example));
    }
    for (size_t i = 0; i < job->examples.count; i++)
        if (!job->examples.items[i].joins_ranking)
            LIST_PUSH(&job->arena, &job->all, i);
    return read_settings(job, json_get(json, "settings"), error);
}

static bool write_file(Job *job, const char *name, const void *data, size_t size, Error *error) {
    FILE *file = fopen(arena_printf(&job->arena, "%s/%s", job->out, name), "wb");
    return (file && fwrite(data, 1, size, file) == size && fclose(file) == 0) ||
           error_set(error, "cannot write %s", name);
}

static bool write_adapter(Job *job, AdapterBytes bytes, Error *error) {
    return folder_create(job->out, error) &&
           write_file(job, ADAPTER_CONFIG_FILE, bytes.config, bytes.config_size, error) &&
           write_file(job, ADAPTER_WEIGHTS_FILE, bytes.weights, bytes.weights_size, error);
}

static void warn(void *context, const char *message) {
    (void)context;
    fprintf(stderr, "warning: %s\n", message);
}

static void advance(void *context, const ProgressStatus *status) {
    Job *job = context;
    printf("{\"done\":%d,\"total\":%d,\"note\":\"%s\"}\n", (int)status->done, (int)status->total,
           string_or(status->note, ""));
    fflush(stdout);
    job->is_cancelled = ++job->reports == job->cancel_at;
    if (job->reports == job->kill_at)
        raise(SIGKILL);
}

static bool train(Job *job, Error *error) {
    const Progress progress = {warn, advance, job, &job->is_cancelled, NULL};
    TuningResult result;
    if (!tuning_train(&job->arena, job->model, job->examples.items, job->examples.count, &job->settings,
                      &progress, &result, error))
        return false;
    printf("{\"steps\":%zu,\"best_step\":%zu,\"training_loss\":%.9g,", result.steps, result.best_step,
           result.training_loss);
    if (!isnan(result.validation_loss))
        printf("\"validation_loss\":%.9g,", result.validation_loss);
    printf("\"held_out\":[");
    for (size_t i = 0; i < job->examples.count; i++)
        printf("%s%d", i ? "," : "", result.is_held_out[i]);
    puts("]}");
    return write_adapter(job, result.adapter, error);
}

static Tuner *open_tuner(Job *job, Error *error) {
    return tuner_open(&job->arena, job->model, job->examples.items, job->examples.count, &job->settings,
                      error);
}

static bool write_gradients(Job *job, Error *error) {
    Tuner *tuner = open_tuner(job, error);
    if (!tuner)
        return false;
    printf("{\"loss\":%.9g}\n", tuner_run(tuner, job->all.items, job->all.count, RUN_TRAINING));
    return write_adapter(
        job,
        peft_write(&job->arena, &tuner->parameters, tuner->parameters.gradients, &tuner->settings, false),
        error);
}

/* Each line of input is the number of a batch. */
static bool time_steps(Job *job, Error *error) {
    const TuningSettings *settings = &job->settings;
    Tuner *tuner = open_tuner(job, error);
    char line[32];
    for (size_t step = 1; tuner && fgets(line, sizeof line, stdin); step++) {
        const double started = clock_seconds();
        const size_t *batch = job->all.items + strtoul(line, NULL, 10) * settings->batch_size;
        const double loss = tuner_run(tuner, batch, settings->batch_size, RUN_TRAINING);
        parameters_step(&tuner->parameters, (AdamStep){step, settings->learning_rate, settings->weight_decay,
                                                       settings->clip_norm});
        printf("{\"seconds\":%.6f,\"loss\":%.9g}\n", clock_seconds() - started, loss);
        fflush(stdout);
    }
    return tuner != NULL;
}

static bool print_logits(Job *job, Error *error) {
    const TransformerOptions options = {.adapter = adapter_open(&job->arena, job->out, error)};
    Transformer *model = options.adapter ? transformer_open(job->model, options, error) : NULL;
    bool ok = model != NULL;
    for (size_t i = 0; ok && i < job->examples.count; i++) {
        const ModelShape *shape = transformer_shape(model);
        const TokenList *tokens = &job->examples.items[i].tokens;
        float *states = ARENA_NEW(&job->arena, float, tokens->count * shape->width);
        float *logits = ARENA_NEW(&job->arena, float, shape->output_count);
        ok = transformer_encode(model, tokens, 1, 0, states, error) &&
             transformer_classify(model, states, tokens->count, logits, error);
        for (size_t j = 0; ok && j < shape->output_count; j++)
            printf("%s%.9g%s", j ? "," : "[", logits[j], j + 1 == shape->output_count ? "]\n" : "");
    }
    transformer_close(model);
    return ok;
}

int main(int count, char **arguments) {
    static const struct {
        const char *name;
        bool (*run)(Job *job, Error *error);
    } modes[] = {
        {"train", train}, {"gradients", write_gradients}, {"logits", print_logits}, {"time", time_steps}};
    for (size_t i = 0; count == 5 && i < COUNT_OF(modes); i++) {
        if (!string_equal(arguments[1], modes[i].name))
            continue;
        Error error;
        Job job = {.model = arguments[2], .out = arguments[4]};
        const bool ok = read_job(&job, arguments[3], &error) && modes[i].run(&job, &error);
        if (!ok)
            fprintf(stderr, "%s\n", error.message);
        arena_free(&job.arena);
        return !ok;
    }
    fputs("usage: tuner train|gradients|logits|time MODEL JOB.json OUT\n", stderr);
    return 2;
}
