/* Fits the projection with Adam, and finds its threshold by cross-validation within the training data. */
#include "projection.h"

#include "assay/base/progress.h"
#include "assay/base/random.h"
#include "assay/learn/calibrate.h"

#include <string.h>

enum { INNER_FOLDS = 3, EPOCHS = 12, BATCH_EXAMPLES = 8, MOST_STEPS = 600 };
/* The rates are for standardised states. */
#define SCALE_RATE 0.01F
#define DIRECTION_RATE 0.015F
#define DIRECTION_START 0.01F /* at zero they would have no gradient */
#define MOMENTUM 0.9F
#define SQUARE_MOMENTUM 0.99F

typedef LIST(const MaskedExample *) Examples;

/* Sets the centres, and scales that standardise the states. */
static void standardise(Arena *arena, const Examples *examples, const MaskedProjection *projection) {
    const size_t width = projection->width;
    double *sums = ARENA_NEW(arena, double, 2 * width), *squares = ARENA_NEW(arena, double, width);
    double counts[2] = {0};
    float *state = ARENA_NEW(arena, float, width);
    for (size_t n = 0; n < examples->count; n++)
        for (size_t row = 0; row < examples->items[n]->row_count; row++) {
            const bool is_mask = example_sentences(examples->items[n])[row] < 0;
            example_read_row(examples->items[n], row, state);
            counts[is_mask]++;
            for (size_t i = 0; i < width; i++) {
                sums[is_mask * width + i] += (double)state[i];
                squares[i] += (double)(state[i] * state[i]);
            }
        }
    for (size_t i = 0; i < width; i++) {
        for (size_t kind = 0; kind < 2; kind++) {
            const double mean = sums[kind * width + i] / MAX(counts[kind], 1);
            projection->centres[kind * width + i] = (float)mean;
            squares[i] -= counts[kind] * mean * mean;
        }
        projection->weights[i] = (float)(1 / sqrt(MAX(squares[i] / MAX(counts[0] + counts[1], 1), 1e-6)));
    }
}

static void count_classes(const Examples *examples, size_t counts[2]) {
    counts[0] = counts[1] = 0;
    for (size_t n = 0; n < examples->count; n++)
        for (size_t i = 0; i < examples->items[n]->probe_count; i++)
            counts[examples->items[n]->probes[i].is_wrong]++;
}

typedef struct {
    size_t count, steps;
    float *rates, *gradient, *mean, *square; /* each [count] */
} Adam;

/* `pace` falls from 1 to 0 over the fit. Clears the gradient. */
static void adam_step(Adam *adam, float pace, float *weights) {
    const float steps = (float)++adam->steps;
    const float bias = sqrtf(1 - powf(SQUARE_MOMENTUM, steps)) / (1 - powf(MOMENTUM, steps));
    for (size_t i = 0; i < adam->count; i++) {
        const float gradient = adam->gradient[i];
        adam->mean[i] = MOMENTUM * adam->mean[i] + (1 - MOMENTUM) * gradient;
        adam->square[i] = SQUARE_MOMENTUM * adam->square[i] + (1 - SQUARE_MOMENTUM) * gradient * gradient;
        weights[i] -= pace * bias * adam->rates[i] * adam->mean[i] / (sqrtf(adam->square[i]) + 1e-9F);
        adam->gradient[i] = 0;
    }
}

/* Shuffles the examples. */
static MaskedProjection descend(Arena *arena, Examples *examples, size_t width, uint64_t seed) {
    const MaskedProjection projection = projection_new(arena, width);
    standardise(arena, examples, &projection);
    const size_t count = (1 + PROJECTION_RANK) * width;
    float *room = ARENA_NEW(arena, float, 4 * count);
    Adam adam = {count, 0, room, room + count, room + 2 * count, room + 3 * count};
    Random random = {seed};
    for (size_t i = 0; i < count; i++) {
        const float unit = projection.weights[i % width];
        adam.rates[i] = unit * (i < width ? SCALE_RATE : DIRECTION_RATE);
        if (i >= width)
            projection.weights[i] = unit * DIRECTION_START * (float)(2 * random_unit(&random) - 1);
    }
    /* Wrong spans are rare, and count for as much as all the others. */
    size_t classes[2];
    count_classes(examples, classes);
    const float class_weights[2] = {1, (float)classes[0] / (float)MAX(classes[1], 1)};
    const size_t total = MIN(EPOCHS * examples->count, (size_t)MOST_STEPS * BATCH_EXAMPLES);
    Arena scratch = {0};
    for (size_t seen = 0; seen < total && !interrupt_requested(); seen++) {
        if (seen % examples->count == 0)
            random_shuffle(&random, examples->items, examples->count, sizeof(const MaskedExample *));
        hinge_loss(&scratch, &projection, examples->items[seen % examples->count], class_weights,
                   adam.gradient, NULL);
        arena_clear(&scratch);
        if ((seen + 1) % BATCH_EXAMPLES == 0)
            adam_step(&adam, 1 - (float)seen / (float)total, projection.weights);
    }
    arena_free(&scratch);
    return projection;
}

typedef struct {
    float support, weight_char;
    bool is_wrong;
} Call;
typedef LIST(Call) Calls;

static void add_calls(Arena *arena, const MaskedProjection *projection, const MaskedExample *example,
                      Calls *calls) {
    Arena scratch = {0};
    float *confidences = ARENA_NEW(&scratch, float, example->probe_count);
    hinge_loss(&scratch, projection, example, (const float[2]){0}, NULL, confidences);
    for (size_t i = 0; i < example->probe_count; i++) {
        const LabelledMask *probe = &example->probes[i];
        if (probe->word < 0)
            continue;
        if (i == 0 || probe->word != probe[-1].word)
            LIST_PUSH(arena, calls, (Call){-1, probe->weight_char, probe->is_wrong});
        Call *call = &calls->items[calls->count - 1];
        call->support = MAX(call->support, confidences[i] / 2);
    }
    arena_free(&scratch);
}

static int compare_calls(const void *a, const void *b) {
    const float first = ((const Call *)a)->support, second = ((const Call *)b)->support;
    return (first > second) - (first < second);
}

/* The one with the best character F1. */
static double choose_threshold(Calls *calls, double unread_char) {
    double wrong = unread_char, flagged = 0, found = 0, best = 0, threshold = 0;
    LIST_SORT(calls, compare_calls);
    for (size_t i = 0; i < calls->count; i++)
        wrong += calls->items[i].is_wrong ? (double)calls->items[i].weight_char : 0;
    for (size_t i = 0; i < calls->count; i++) {
        const Call *call = &calls->items[i];
        const float next = i + 1 < calls->count ? call[1].support : 1;
        flagged += (double)call->weight_char;
        found += call->is_wrong ? (double)call->weight_char : 0;
        if (next > call->support && 2 * found / (flagged + wrong) > best) {
            best = 2 * found / (flagged + wrong);
            threshold = (double)(call->support + next) / 2;
        }
    }
    return threshold;
}

static double fit_threshold(Arena *arena, const Examples *all, const size_t *clusters, uint64_t seed) {
    size_t *folds = ARENA_NEW(arena, size_t, all->count);
    folds_assign(clusters, all->count, INNER_FOLDS, seed, folds);
    Calls calls = {0};
    double unread_char = 0;
    for (size_t fold = 0; fold < INNER_FOLDS; fold++) {
        Examples seen = {0};
        for (size_t i = 0; i < all->count; i++)
            if (folds[i] != fold)
                LIST_PUSH(arena, &seen, all->items[i]);
        /* With a single cluster there is nothing to hold out. */
        for (size_t i = 0, count = seen.count ? 0 : all->count; i < count; i++)
            LIST_PUSH(arena, &seen, all->items[i]);
        const MaskedProjection projection = descend(arena, &seen, all->items[0]->width, seed);
        for (size_t i = 0; i < all->count && !interrupt_requested(); i++)
            if (folds[i] == fold) {
                add_calls(arena, &projection, all->items[i], &calls);
                unread_char += (double)all->items[i]->unread_char;
            }
    }
    return choose_threshold(&calls, unread_char);
}

const cJSON *projection_fit(Arena *arena, const MaskedExample *const *examples, const size_t *clusters,
                            size_t count, uint64_t seed, Error *error) {
    Examples all = {0};
    for (size_t i = 0; i < count; i++)
        LIST_PUSH(arena, &all, examples[i]);
    size_t classes[2];
    count_classes(&all, classes);
    if (!classes[0] || !classes[1]) {
        error_format(error, ERROR_FAILURE, "the labels have no %s words to learn from; label more outputs",
                     classes[1] ? "faithful" : "wrong");
        return NULL;
    }
    cJSON *fitted = json_new_object(arena);
    json_set(fitted, "threshold",
             cJSON_CreateNumber(round(1e4 * fit_threshold(arena, &all, clusters, seed)) / 1e4));
    const MaskedProjection projection = descend(arena, &all, examples[0]->width, seed);
    projection_to_json(&projection, fitted);
    return fitted;
}
