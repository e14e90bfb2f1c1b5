/* Refuses settings and examples that cannot be trained on, before any time is spent. */
#include "tuner.h"

#include <math.h>

enum { HIGHEST_RANK = 1024 };

static bool is_size(double number) {
    return isfinite(number) && number >= 0;
}

static bool check_loss(const TuningLoss *loss, const char *name, bool is_ranked, Error *error) {
    if (loss->class_count == 1 && !is_ranked)
        return error_set(error, "the %s head needs at least two classes", name);
    bool is_right = is_size(loss->weight);
    for (size_t i = 0; loss->class_weights && i < loss->class_count; i++)
        is_right = is_right && is_size(loss->class_weights[i]);
    return is_right || error_set(error, "the weights of the %s loss must be 0 or more", name);
}

static bool check_settings(const Transformer *model, const TuningSettings *settings, Error *error) {
    const ModelShape *shape = &model->config.shape;
    if (model->config.family->is_causal)
        return error_set(error, "%s: is a %s model, and only encoders can be fine-tuned", model->folder,
                         shape->family);
    if (settings->first_layer >= shape->layer_count)
        return error_set(error, "%s: has layers 0 to %zu, so tuning cannot start at layer %zu", model->folder,
                         shape->layer_count - 1, settings->first_layer);
    if (settings->rank < 1 || settings->rank > HIGHEST_RANK || !is_size(settings->alpha) ||
        settings->alpha == 0)
        return error_set(error, "LoRA's rank must be from 1 to %d, and its alpha above 0", HIGHEST_RANK);
    if (!settings->epochs || !settings->batch_size || !settings->validations)
        return error_set(error, "the epochs, the batch size and the validations must each be at least 1");
    if (!is_size(settings->learning_rate) || !is_size(settings->weight_decay) ||
        !is_size(settings->clip_norm))
        return error_set(error,
                         "the learning rate, the weight decay and the clipping norm must be 0 or more");
    if (!is_size(settings->warmup_share) || settings->warmup_share > 1 ||
        !is_size(settings->validation_share) || settings->validation_share >= 1)
        return error_set(error,
                         "the warm-up's share must be from 0 to 1, and the validation's from 0 to below 1");
    if (!is_size(settings->retrieval.weight) || !settings->retrieval.longest_token)
        return error_set(error,
                         "the retrieval loss needs a weight of 0 or more, and spans of at least a token");
    if (!is_size(settings->retrieval.location_weight) || !(settings->retrieval.temperature > 0))
        return error_set(error, "the location loss needs a weight of 0 or more, and a temperature above 0");
    const RankingLoss *ranking = &settings->ranking;
    if (ranking->class_values &&
        (!settings->sequence.class_count || !is_size(ranking->weight) || !is_size(ranking->margin)))
        return error_set(error,
                         "the ranking loss needs a sequence head, and a weight and margin of 0 or more");
    return check_loss(&settings->token, "token", false, error) &&
           check_loss(&settings->sequence, "sequence", ranking->class_values != NULL, error);
}

static bool check_label(const TuningLoss *loss, int32_t label, bool *has_target, Error *error) {
    if (!loss->class_count || label == TUNING_NO_LABEL)
        return true;
    *has_target = true;
    return (label >= 0 && (size_t)label < loss->class_count) ||
           error_set(error, "label %d is none of the %zu classes", label, loss->class_count);
}

static bool check_spans(const TuningExample *example, Error *error) {
    bool has_source = false;
    for (size_t i = 0; example->sentences && i < example->tokens.count; i++)
        has_source = has_source || example->sentences[i] >= 0;
    for (size_t i = 0; i < example->span_count; i++)
        if (!has_source ||
            MAX(example->spans[i].first_token, example->spans[i].last_token) >= example->tokens.count)
            return error_set(error, "a masked span must lie within the tokens, and have a source");
    for (size_t i = 0; i < example->span_count; i++) {
        const size_t located = example->spans[i].located_token;
        if (located && (located >= example->tokens.count || example->sentences[located] < 0))
            return error_set(error, "a masked span's evidence must lie in the source");
    }
    return true;
}

static bool check_example(const Transformer *model, const TuningExample *example,
                          const TuningSettings *settings, bool *has_target, Error *error) {
    if (example->tokens.count == 0)
        return error_set(error, "has no tokens");
    if (!is_size(example->weight) || example->weight == 0)
        return error_set(error, "its weight must be above 0");
    for (size_t i = 0; example->token_labels && i < example->tokens.count; i++)
        if (!check_label(&settings->token, example->token_labels[i], has_target, error))
            return false;
    *has_target = *has_target || example->span_count;
    return transformer_check_tokens(model, &example->tokens, error) &&
           check_label(&settings->sequence, example->label, has_target, error) && check_spans(example, error);
}

static bool check_ranking(const TuningExample *examples, size_t index, const TuningSettings *settings,
                          bool *has_target, Error *error) {
    const TuningExample *example = &examples[index];
    if (!example->joins_ranking)
        return true;
    if (index == 0 || example[-1].cluster != example->cluster)
        return error_set(error, "it can only join the ranking of an example before it, in its own cluster");
    *has_target = *has_target || (settings->ranking.class_values && example[-1].place != example->place);
    return true;
}

bool tuning_check(const Transformer *model, const TuningExample *examples, size_t count,
                  const TuningSettings *settings, Error *error) {
    bool has_target = false;
    if (!check_settings(model, settings, error))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!check_example(model, &examples[i], settings, &has_target, error) ||
            !check_ranking(examples, i, settings, &has_target, error))
            return error_prefix(error, "training example %zu", i + 1);
    return has_target || error_set(error, "there is no labelled example to train on");
}
