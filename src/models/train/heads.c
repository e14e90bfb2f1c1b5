/* The heads are small beside the encoder, so their arithmetic is plain loops over one row at a time. */
#include "heads.h"

#include "assay/base/strings.h"
#include "peft.h"

#include <math.h>
#include <string.h>

typedef struct {
    size_t out, in;             /* out is 0 where there is no such map */
    const float *weight, *bias; /* [out][in], and [out] or NULL, if it is frozen */
    size_t at;                  /* if it is trained: of the weight, which any bias follows */
    bool is_trained, has_bias;
} HeadMap;

struct TunedHeads {
    Transformer *model;
    const TuningSettings *settings;
    Parameters *parameters;
    HeadMap token, dense, sequence; /* the sequence head is sequence(norm(activation(dense(pooled)))) */
    const Norm *norm;               /* or NULL */
    bool pools_mean;
    float *pooled, *raised, *active, *normed, *pull, *pooled_pull; /* [width] */
    float *logits;                                                 /* [classes] */
};

static const float *weight_of(const TunedHeads *heads, const HeadMap *map) {
    return map->is_trained ? heads->parameters->values + map->at : map->weight;
}

static void map_forward(const TunedHeads *heads, const HeadMap *map, const float *input, float *output) {
    const float *weight = weight_of(heads, map);
    const float *bias = map->is_trained ? weight + map->out * map->in : map->bias;
    for (size_t o = 0; o < map->out; o++, weight += map->in) {
        float sum = map->has_bias ? bias[o] : 0;
        for (size_t i = 0; i < map->in; i++)
            sum += weight[i] * input[i];
        output[o] = sum;
    }
}

/* Adds to the input's gradient. */
static void map_backward(const TunedHeads *heads, const HeadMap *map, const float *input,
                         const float *gradient, float *input_gradient) {
    const float *weight = weight_of(heads, map);
    float *sums = heads->parameters->gradients + map->at;
    for (size_t o = 0; o < map->out; o++) {
        for (size_t i = 0; i < map->in; i++)
            input_gradient[i] += gradient[o] * weight[o * map->in + i];
        for (size_t i = 0; map->is_trained && i < map->in; i++)
            sums[o * map->in + i] += gradient[o] * input[i];
        if (map->is_trained && map->has_bias)
            sums[map->out * map->in + o] += gradient[o];
    }
}

/* The weighted cross-entropy. The logits become their gradient. */
static double cross_entropy(const TuningLoss *loss, size_t label, double weight, float *logits) {
    double high = logits[0], total = 0;
    for (size_t i = 1; i < loss->class_count; i++)
        high = MAX(high, logits[i]);
    for (size_t i = 0; i < loss->class_count; i++)
        total += exp(logits[i] - high);
    const double log_total = high + log(total), surprise = log_total - logits[label];
    weight *= loss->weight * (loss->class_weights ? loss->class_weights[label] : 1);
    for (size_t i = 0; i < loss->class_count; i++)
        logits[i] = (float)(weight * (exp(logits[i] - log_total) - (i == label)));
    return weight * surprise;
}

static bool has_token_label(const TunedHeads *heads, const TuningExample *example, size_t token) {
    return heads->token.out && example->token_labels && example->token_labels[token] != TUNING_NO_LABEL;
}

static bool has_label(const TunedHeads *heads, const TuningExample *example) {
    return heads->sequence.out && example->label != TUNING_NO_LABEL;
}

bool heads_read_token(const TunedHeads *heads, const TuningExample *example, size_t token) {
    return token == 0 || example->span_count || has_token_label(heads, example, token) ||
           (heads->pools_mean && (has_label(heads, example) || heads->settings->ranking.class_values));
}

double heads_token_loss(TunedHeads *heads, const LossInput *input) {
    const TuningExample *example = input->example;
    size_t labelled = 0;
    double loss = 0;
    for (size_t i = 0; i < input->count; i++)
        labelled += has_token_label(heads, example, input->tokens[i]);
    for (size_t i = 0, at = 0; i < input->count; i++, at += input->width) {
        if (!has_token_label(heads, example, input->tokens[i]))
            continue;
        map_forward(heads, &heads->token, input->states + at, heads->logits);
        loss += cross_entropy(&heads->settings->token, (size_t)example->token_labels[input->tokens[i]],
                              input->weight / (double)labelled, heads->logits);
        if (input->gradient)
            map_backward(heads, &heads->token, input->states + at, heads->logits, input->gradient + at);
    }
    return loss;
}

/* norm(activation(dense(pooled))) */
static const float *transform(TunedHeads *heads) {
    const ModelConfig *config = &heads->model->config;
    const size_t width = config->shape.width;
    map_forward(heads, &heads->dense, heads->pooled, heads->raised);
    if (config->is_head_tanh)
        for (size_t i = 0; i < width; i++)
            heads->active[i] = tanhf(heads->raised[i]);
    else
        kernels_activate_into(heads->model->kernels, config->head_activation, heads->raised, width,
                              heads->active);
    if (!heads->norm)
        return heads->active;
    kernels_norm(heads->model->kernels, heads->norm, heads->active, NULL, 1, heads->normed);
    return heads->normed;
}

/* `pull` is the gradient of its result, and this returns that of `pooled`. */
static const float *transform_backward(TunedHeads *heads) {
    const ModelConfig *config = &heads->model->config;
    const size_t width = config->shape.width;
    if (heads->norm)
        kernels_norm_backward(heads->model->kernels, heads->norm, heads->active, 1, heads->pull);
    if (config->is_head_tanh)
        for (size_t i = 0; i < width; i++)
            heads->pull[i] *= 1 - heads->active[i] * heads->active[i];
    else
        kernels_activate_backward(heads->model->kernels, config->head_activation, heads->raised, width,
                                  heads->pull);
    memset(heads->pooled_pull, 0, width * sizeof(float));
    map_backward(heads, &heads->dense, heads->pooled, heads->pull, heads->pooled_pull);
    return heads->pooled_pull;
}

/* Sets the logits, and returns what they were mapped from. */
static const float *sequence_forward(TunedHeads *heads, const LossInput *input) {
    forward_pool(heads->model, input->states, heads->pools_mean ? input->count : 1, heads->pooled);
    const float *features = heads->dense.out ? transform(heads) : heads->pooled;
    map_forward(heads, &heads->sequence, features, heads->logits);
    return features;
}

/* Follows that input's sequence_forward, once the logits have become their gradient. */
static void sequence_backward(TunedHeads *heads, const LossInput *input, const float *features) {
    const size_t width = input->width, taken = heads->pools_mean ? input->count : 1;
    memset(heads->pull, 0, width * sizeof(float));
    map_backward(heads, &heads->sequence, features, heads->logits, heads->pull);
    const float *pull = heads->dense.out ? transform_backward(heads) : heads->pull;
    for (size_t row = 0; row < taken; row++)
        for (size_t i = 0; i < width; i++)
            input->gradient[row * width + i] += pull[i] / (float)taken;
}

double heads_sequence_loss(TunedHeads *heads, const LossInput *input) {
    if (!has_label(heads, input->example))
        return 0;
    const float *features = sequence_forward(heads, input);
    const double loss = cross_entropy(&heads->settings->sequence, (size_t)input->example->label,
                                      input->weight, heads->logits);
    if (input->gradient)
        sequence_backward(heads, input, features);
    return loss;
}

/* The mean hinge. Adds its derivative by each score to `slopes`. */
static double rank_hinge(const LossInput *inputs, const double *scores, size_t count, double margin,
                         double *slopes) {
    double sum = 0, pairs = 0;
    for (size_t better = 0; better < count; better++)
        for (size_t worse = 0; worse < count; worse++) {
            if (inputs[better].example->place >= inputs[worse].example->place)
                continue;
            pairs++;
            const double lack = margin - (scores[better] - scores[worse]);
            if (lack <= 0)
                continue;
            sum += lack;
            slopes[better]--;
            slopes[worse]++;
        }
    for (size_t i = 0; i < count; i++)
        slopes[i] /= fmax(pairs, 1);
    return sum / fmax(pairs, 1);
}

double heads_ranking_loss(TunedHeads *heads, const LossInput *inputs, size_t count) {
    const RankingLoss *ranking = &heads->settings->ranking;
    if (!ranking->class_values || count < 2)
        return 0;
    Arena scratch = {0};
    double *scores = ARENA_NEW(&scratch, double, count), *slopes = ARENA_NEW(&scratch, double, count);
    for (size_t i = 0; i < count; i++) {
        sequence_forward(heads, &inputs[i]);
        for (size_t k = 0; k < heads->sequence.out; k++)
            scores[i] += (double)ranking->class_values[k] * heads->logits[k];
    }
    const double weight = ranking->weight * inputs[0].weight,
                 loss = weight * rank_hinge(inputs, scores, count, ranking->margin, slopes);
    /* The head keeps one row's activations, and is cheap to run again. */
    for (size_t i = 0; inputs[0].gradient && i < count; i++) {
        const float *features = sequence_forward(heads, &inputs[i]);
        for (size_t k = 0; k < heads->sequence.out; k++)
            heads->logits[k] = (float)(weight * slopes[i] * ranking->class_values[k]);
        sequence_backward(heads, &inputs[i], features);
    }
    arena_free(&scratch);
    return loss;
}

/* --- Setting up --- */

/* A map with no weight yet starts as PyTorch's do, but with a bias of zero. */
static void train_map(Arena *arena, Parameters *parameters, const char *module, HeadMap *map) {
    map->is_trained = true;
    map->at = parameters_add(arena, parameters,
                             (Parameter){arena_printf(arena, "%s.weight", module), .rows = map->out,
                                         .columns = map->in, .bound = 1 / sqrtf((float)map->in),
                                         .start = map->weight});
    if (map->has_bias)
        parameters_add(
            arena, parameters,
            (Parameter){arena_printf(arena, "%s.bias", module), .rows = map->out, .start = map->bias});
    strings_add_unique(arena, &parameters->whole_modules,
                       string_starts(module, "classifier.") ? "classifier" : module);
}

static HeadMap read_map(Arena *arena, const Projection *projection) {
    const LinearSource *source = &projection->source;
    float *weight = ARENA_NEW(arena, float, source->out * source->in);
    tensor_read(projection->parts[0], 0, source->out * source->in, weight);
    return (HeadMap){source->out, source->in, weight, source->bias, .has_bias = source->bias != NULL};
}

/* As in PEFT, what is called a classifier is trained, and a pooler only if the adapter holds it already. */
static void add_own_head(Arena *arena, TunedHeads *heads) {
    const ModelConfig *config = &heads->model->config;
    const HeadWeights *own = &heads->model->weights.head;
    const HeadNames *names = &config->family->names->heads[HEAD_SEQUENCE];
    heads->pools_mean = config->pools_mean;
    heads->norm = own->norm;
    heads->dense = read_map(arena, own->dense);
    const char *saved = peft_find(arena, heads->settings->start, config->family,
                                  arena_printf(arena, "%s.weight", names->dense));
    if (saved || strstr(names->dense, "classifier"))
        train_map(arena, heads->parameters,
                  saved ? string_replace(arena, saved, ".weight", "") : names->dense, &heads->dense);
    heads->sequence = read_map(arena, own->output);
    train_map(arena, heads->parameters, names->output, &heads->sequence);
}

bool heads_use_own(const ModelShape *shape, const TuningSettings *settings) {
    return shape->head == HEAD_SEQUENCE && shape->output_count == settings->sequence.class_count;
}

TunedHeads *heads_new(Arena *arena, Transformer *model, const TuningSettings *settings,
                      Parameters *parameters) {
    const size_t width = model->config.shape.width;
    TunedHeads *heads = ARENA_NEW(arena, TunedHeads, 1);
    *heads = (TunedHeads){model, settings, parameters,
                          .token = {settings->token.class_count, width, .has_bias = true},
                          .sequence = {settings->sequence.class_count, width, .has_bias = true}};
    if (heads_use_own(&model->config.shape, settings))
        add_own_head(arena, heads);
    else if (heads->sequence.out)
        train_map(arena, parameters, TUNING_SEQUENCE_HEAD, &heads->sequence);
    if (heads->token.out)
        train_map(arena, parameters, TUNING_TOKEN_HEAD, &heads->token);
    float **const rows[] = {&heads->pooled, &heads->raised, &heads->active,
                            &heads->normed, &heads->pull,   &heads->pooled_pull};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        *rows[i] = ARENA_NEW(arena, float, width);
    heads->logits = ARENA_NEW(arena, float, MAX(heads->token.out, heads->sequence.out));
    return heads;
}
