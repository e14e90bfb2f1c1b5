/* Fits a logistic regression by averaged stochastic gradient descent, and writes and reads it. */
#include "assay/learn/linear.h"

#include "assay/base/random.h"
#include "assay/learn/calibrate.h"

enum { STEPS_PER_ROW = 6, LEAST_STEPS = 40000, GREATEST_NUMBER = 1000000000 };
#define RATE 0.002
#define REACH 3.0F /* in deviations, so that a text unlike any that was seen gets no wild margin */

typedef struct {
    float mean, scale, weight;
} Term;

struct LinearModel {
    Term *terms; /* [feature] */
    size_t count;
    float bias;
};

static float standardise(const Term *term, float value) {
    const float distance = (value - term->mean) * term->scale;
    return isnan(distance) ? 0 : CLAMP(distance, -REACH, REACH);
}

float linear_predict(const LinearModel *model, const float *values) {
    float margin = model->bias;
    for (size_t i = 0; i < model->count; i++)
        margin += model->terms[i].weight * standardise(&model->terms[i], values[i]);
    return margin;
}

/* Few digits keep a weights file short. */
static float shorten(double value) {
    return (float)(round(value * 1e5) / 1e5);
}

static void measure(Arena *scratch, const Samples *samples, const IntList *rows, LinearModel *model) {
    struct Sums {
        double count, values, squares;
    } *sums = ARENA_NEW(scratch, struct Sums, model->count);
    for (size_t row = 0; row < rows->count; row++)
        for (size_t i = 0; i < model->count; i++) {
            const double value = samples->values[(size_t)rows->items[row] * model->count + i];
            if (!isnan(value))
                sums[i] =
                    (struct Sums){sums[i].count + 1, sums[i].values + value, sums[i].squares + value * value};
        }
    for (size_t i = 0; i < model->count; i++) {
        const double count = MAX(sums[i].count, 1), mean = sums[i].values / count,
                     variance = sums[i].squares / count - mean * mean;
        model->terms[i] = (Term){shorten(mean), variance > 1e-8 ? shorten(1 / sqrt(variance)) : 0, 0};
    }
}

static void descend(Arena *scratch, const Samples *samples, const IntList *rows, double penalty,
                    uint64_t seed, LinearModel *model) {
    const size_t width = model->count, steps = MAX(STEPS_PER_ROW * rows->count, (size_t)LEAST_STEPS),
                 averaged = steps / 2;
    /* The bias is the weight of one more feature, which is always 1. */
    double *weights = ARENA_NEW(scratch, double, width + 1), *sums = ARENA_NEW(scratch, double, width + 1),
           *inputs = ARENA_NEW(scratch, double, width + 1);
    inputs[width] = 1;
    Random random = {seed};
    for (size_t step = 0; step < steps; step++) {
        const size_t row = (size_t)rows->items[random_below(&random, rows->count)];
        double margin = weights[width];
        for (size_t i = 0; i < width; i++) {
            inputs[i] = standardise(&model->terms[i], samples->values[row * width + i]);
            margin += weights[i] * inputs[i];
        }
        const double miss = sigmoid(margin) - samples->targets[row], share = step >= steps - averaged;
        for (size_t i = 0; i <= width; i++) {
            weights[i] -= RATE * (miss * inputs[i] + (i < width ? penalty * weights[i] : 0));
            sums[i] += share * weights[i];
        }
    }
    for (size_t i = 0; i < width; i++)
        model->terms[i].weight = shorten(sums[i] / (double)averaged);
    model->bias = shorten(sums[width] / (double)averaged);
}

const LinearModel *linear_fit(Arena *arena, const Samples *samples, double penalty, uint64_t seed) {
    LinearModel *model = ARENA_NEW(arena, LinearModel, 1);
    *model = (LinearModel){ARENA_NEW(arena, Term, samples->feature_count), samples->feature_count, 0};
    Arena scratch = {0};
    IntList rows = {0};
    for (size_t row = 0; row < samples->row_count; row++)
        if (!samples->weights || samples->weights[row] > 0)
            LIST_PUSH(&scratch, &rows, (int64_t)row);
    if (rows.count) {
        measure(&scratch, samples, &rows, model);
        descend(&scratch, samples, &rows, penalty, seed, model);
    }
    arena_free(&scratch);
    return model;
}

static void add_number(cJSON *array, float value) {
    cJSON_AddItemToArray(array, cJSON_CreateNumber(round((double)value * 1e5) / 1e5));
}

/* The bias, and then each feature's mean, scale and weight. */
cJSON *linear_to_json(const LinearModel *model) {
    cJSON *json = cJSON_CreateArray();
    add_number(json, model->bias);
    for (size_t i = 0; i < model->count; i++) {
        add_number(json, model->terms[i].mean);
        add_number(json, model->terms[i].scale);
        add_number(json, model->terms[i].weight);
    }
    return json;
}

static bool take_number(const cJSON **json, float *value) {
    if (!*json || !cJSON_IsNumber(*json) || !(fabs((*json)->valuedouble) <= GREATEST_NUMBER))
        return false;
    *value = (float)(*json)->valuedouble;
    *json = (*json)->next;
    return true;
}

const LinearModel *linear_from_json(Arena *arena, const cJSON *json, size_t feature_count) {
    LinearModel *model = ARENA_NEW(arena, LinearModel, 1);
    *model = (LinearModel){ARENA_NEW(arena, Term, feature_count), feature_count, 0};
    const cJSON *next = json_first(json);
    bool ok = take_number(&next, &model->bias);
    for (Term *term = model->terms; ok && term < model->terms + feature_count; term++)
        ok = take_number(&next, &term->mean) && take_number(&next, &term->scale) &&
             take_number(&next, &term->weight);
    return ok && !next ? model : NULL;
}
