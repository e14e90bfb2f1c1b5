/* A training's checkpoint: a mark, its identity, its state, four buffers and a checksum, as they lie in
 * memory. The order of the examples follows from the seed and the step, so it is not stored. */
#include "resume.h"

#include "assay/base/draft.h"
#include "assay/base/files.h"

#include <errno.h>
#include <string.h>

static const char MARK[] = "assay training\n";

typedef struct {
    void *data;
    size_t size;
} Part;

enum { PART_COUNT = 5 };

static Uid add_loss(Uid uid, const TuningLoss *loss) {
    uid = uid_add(uid_add_integer(uid, (int64_t)loss->class_count), &loss->weight, sizeof loss->weight);
    return loss->class_weights ? uid_add(uid, loss->class_weights, loss->class_count * sizeof(float)) : uid;
}

static Uid add_settings(Uid uid, const TuningSettings *settings) {
    const RetrievalLoss *retrieval = &settings->retrieval;
    const uint64_t counts[] = {settings->first_layer, settings->rank,    settings->epochs,
                               settings->batch_size,  settings->seed,    settings->validations,
                               settings->patience,    settings->is_int8, retrieval->longest_token};
    const float numbers[] = {
        settings->alpha,         settings->learning_rate,    settings->warmup_share, settings->weight_decay,
        settings->clip_norm,     settings->validation_share, retrieval->weight,      retrieval->faithful,
        retrieval->hallucinated, retrieval->location_weight, retrieval->temperature};
    uid = uid_add(uid_add(uid, counts, sizeof counts), numbers, sizeof numbers);
    const RankingLoss *ranking = &settings->ranking;
    if (ranking->class_values)
        uid = uid_add(uid_add(uid, (float[]){ranking->weight, ranking->margin}, 2 * sizeof(float)),
                      ranking->class_values, settings->sequence.class_count * sizeof(float));
    return add_loss(add_loss(uid, &settings->token), &settings->sequence);
}

static Uid add_example(Uid uid, const TuningExample *example) {
    const size_t count = example->tokens.count;
    for (size_t i = 0; i < count; i++) {
        const int32_t token[] = {example->tokens.items[i].id, example->tokens.items[i].type,
                                 example->token_labels ? example->token_labels[i] : TUNING_NO_LABEL,
                                 example->span_count ? example->sentences[i] : -1};
        uid = uid_add(uid, token, sizeof token);
    }
    for (size_t i = 0; i < example->span_count; i++) {
        const MaskedSpan *span = &example->spans[i];
        const uint64_t fields[] = {span->first_token, span->last_token, span->is_hallucinated,
                                   span->located_token};
        uid = uid_add(uid, fields, sizeof fields);
    }
    if (example->joins_ranking)
        uid = uid_add_integer(uid_add_integer(uid, example[-1].place), example->place);
    uid = uid_add_integer(uid_add_integer(uid, example->label), (int64_t)example->cluster);
    return uid_add(uid, &example->weight, sizeof example->weight);
}

Uid resume_identity(const Tuner *tuner) {
    const Transformer *model = tuner->model;
    Uid uid = add_settings(uid_add_string((Uid){0}, model->config.family->name), &tuner->settings);
    /* One map of each layer tells models apart, and hashing all their weights would delay the start. */
    for (size_t i = 0; i < model->config.shape.layer_count; i++) {
        const Tensor *tensor = model->weights.layers[i].attention_out->parts[0];
        uid = uid_add(uid, tensor->data, tensor->count * tensor->type->size);
    }
    for (size_t i = 0; i < tuner->count; i++)
        uid = add_example(uid, &tuner->examples[i]);
    return uid_add(uid, tuner->parameters.values, tuner->parameters.count * sizeof(float));
}

/* Returns their size together. */
static size_t list_parts(const ResumeFile *file, Part parts[PART_COUNT]) {
    const Parameters *parameters = file->parameters;
    const size_t size = parameters->count * sizeof(float);
    parts[0] = (Part){file->state, sizeof *file->state};
    parts[1] = (Part){parameters->values, size};
    parts[2] = (Part){parameters->means, size};
    parts[3] = (Part){parameters->squares, size};
    parts[4] = (Part){file->best, size};
    return sizeof *file->state + 4 * size;
}

bool resume_write(const ResumeFile *file, Error *error) {
    Arena arena = {0};
    Buffer contents = {0};
    Part parts[PART_COUNT];
    list_parts(file, parts);
    buffer_add(&contents, MARK, sizeof MARK);
    buffer_add(&contents, &file->identity, sizeof file->identity);
    for (size_t i = 0; i < PART_COUNT; i++)
        buffer_add(&contents, parts[i].data, parts[i].size);
    const uint64_t checksum = hash_bytes(contents.data, contents.size, 0);
    buffer_add(&contents, &checksum, sizeof checksum);
    Draft draft;
    const bool ok =
        (draft_open(&arena, file->path, DRAFT_DOCUMENT, 0666, &draft) &&
         draft_close(&draft, file_write_all(draft.descriptor, contents.data, contents.size))) ||
        error_set(error, "%s: cannot write the training's checkpoint: %s", file->path, strerror(errno));
    buffer_free(&contents);
    arena_free(&arena);
    return ok;
}

/* Returns what is wrong with it, or NULL. */
static const char *restore(const ResumeFile *file, const Buffer *contents) {
    Part parts[PART_COUNT];
    uint64_t checksum;
    const size_t start = sizeof MARK + sizeof file->identity, size = list_parts(file, parts);
    if (contents->size < start + sizeof checksum)
        return "is damaged";
    const size_t end = contents->size - sizeof checksum;
    memcpy(&checksum, contents->data + end, sizeof checksum);
    if (checksum != hash_bytes(contents->data, end, 0))
        return "is damaged";
    if (end != start + size ||
        memcmp(contents->data + sizeof MARK, &file->identity, sizeof file->identity) != 0)
        return "is of another model, other examples or other settings";
    for (size_t i = 0, at = start; i < PART_COUNT; at += parts[i++].size)
        memcpy(parts[i].data, contents->data + at, parts[i].size);
    return NULL;
}

bool resume_read(const ResumeFile *file, const Progress *progress, Error *error) {
    if (!file_exists(file->path))
        return true;
    Buffer contents = {0};
    bool ok = file_read(file->path, &contents, error);
    if (ok && memcmp(buffer_string(&contents), MARK, MIN(contents.size, sizeof MARK)) != 0)
        ok = error_set(error, "%s: is not a training's checkpoint; move it out of the way", file->path);
    const char *fault = ok ? restore(file, &contents) : NULL;
    if (fault)
        progress_warn(progress, "%s: the checkpoint %s, so training starts from the beginning", file->path,
                      fault);
    buffer_free(&contents);
    return ok;
}
