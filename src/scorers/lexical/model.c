/* Applies the lexical scorer's model, and writes and reads it as JSON. */
#include "model.h"

static const char *const rule_names[RULE_COUNT] = {"none",        "copied",       "short_new",  "short_fault",
                                                   "prose_fault", "record_fault", "table_fault"};

static void add_calibration(cJSON *json, const char *key, Calibration calibration) {
    cJSON *object = cJSON_AddObjectToObject(json, key);
    cJSON_AddNumberToObject(object, "slope", calibration.slope);
    cJSON_AddNumberToObject(object, "offset", calibration.offset);
}

cJSON *model_to_json(Arena *arena, const LexicalModel *model) {
    cJSON *json = json_new_object(arena);
    cJSON_AddNumberToObject(json, "threshold", model->threshold);
    add_calibration(json, "word", model->word);
    add_calibration(json, "output", model->output);
    cJSON *rules = cJSON_AddObjectToObject(json, "rules");
    for (size_t rule = RULE_NONE + 1; rule < RULE_COUNT; rule++)
        cJSON_AddNumberToObject(rules, rule_names[rule], model->rules[rule]);
    json_set(json, "vocabulary", vocabulary_to_json(model->vocabulary));
    json_set(json, "trees", trees_to_json(model->predictor.trees));
    if (model->predictor.linear)
        json_set(json, "linear", linear_to_json(model->predictor.linear));
    return json;
}

static bool read_calibration(const cJSON *json, Calibration *calibration) {
    *calibration = (Calibration){json_get_number(json, "slope", NAN), json_get_number(json, "offset", NAN)};
    return isfinite(calibration->slope) && isfinite(calibration->offset);
}

static bool read_share(const cJSON *json, const char *key, double *share) {
    *share = json_get_number(json, key, -1);
    return *share >= 0 && *share <= 1;
}

bool model_from_json(Arena *arena, const cJSON *json, size_t width, LexicalModel *model, Error *error) {
    *model = (LexicalModel){.predictor.trees = trees_from_json(arena, json_get(json, "trees"), width, error)};
    if (!model->predictor.trees)
        return false;
    model->vocabulary = vocabulary_from_json(arena, json_get(json, "vocabulary"));
    bool ok = model->vocabulary && read_share(json, "threshold", &model->threshold) &&
              read_calibration(json_get(json, "word"), &model->word) &&
              read_calibration(json_get(json, "output"), &model->output);
    for (size_t rule = RULE_NONE + 1; rule < RULE_COUNT; rule++)
        ok = ok && read_share(json_get(json, "rules"), rule_names[rule], &model->rules[rule]);
    const cJSON *linear = json_get(json, "linear");
    ok = ok && (!linear || (model->predictor.linear = linear_from_json(arena, linear, width)));
    return ok || error_set(error, "the weights are damaged; train them again");
}

void predictor_margins(Predictor predictor, const Features *features, float *margins) {
    trees_predict(predictor.trees, features->values, features->count, margins);
    for (size_t i = 0; predictor.linear && i < features->count; i++)
        margins[i] =
            (margins[i] + linear_predict(predictor.linear, features->values + i * features->width)) / 2;
}

void model_margins(const LexicalModel *model, const Features *features, float *margins) {
    predictor_margins(model->predictor, features, margins);
    vocabulary_apply(model->vocabulary, features, margins);
}

double model_probability(const LexicalModel *model, const FeatureRow *row, float margin) {
    const double probability = sigmoid(model->word.slope * margin + model->word.offset),
                 bound = model->rules[row->rule];
    return row->rule == RULE_COPIED ? MIN(probability, bound) : MAX(probability, bound);
}
