/* Learns which words the trees trust too much or too little. Words are kept as hashes only. */
#include "model.h"

/* A word seen in a cluster or two should move next to nothing. */
#define SMOOTHING 10.0
#define OFFSET_STEPS 100.0F /* offsets are whole hundredths, and most are then 0 */

enum { GREATEST_OFFSET = 1000 };

typedef struct {
    size_t bucket;
    double rows, slope, curvature;
} Tally;

const float *vocabulary_fit(Arena *arena, const Residuals *residuals, size_t left_out_fold) {
    Arena scratch = {0};
    Map numbers = {0};
    LIST(Tally) tallies = {0};
    for (size_t i = 0, at = 0; i < residuals->count; at += residuals->examples[i++]->features.count) {
        const LexicalExample *example = residuals->examples[i];
        for (size_t row = 0; row < example->features.count && residuals->folds[i] != left_out_fold; row++)
            for (size_t k = 0; k < ROW_KEYS; k++) {
                const size_t key[] = {residuals->clusters[i],
                                      example->features.rows[row].keys[k] % VOCABULARY_SIZE};
                const size_t number = map_number(&scratch, &numbers, key, sizeof key);
                if (number >= tallies.count)
                    LIST_PUSH(&scratch, &tallies, (Tally){.bucket = key[1]});
                const double probability = residuals->probabilities[at + row];
                tallies.items[number].rows++;
                tallies.items[number].slope += example->targets[row] - probability;
                tallies.items[number].curvature += probability * (1 - probability);
            }
    }
    Tally *sums = ARENA_NEW(&scratch, Tally, VOCABULARY_SIZE);
    for (size_t i = 0; i < tallies.count; i++) {
        /* The outputs of one source repeat each other, so their rows count for less than their number. */
        const Tally *tally = &tallies.items[i];
        sums[tally->bucket].slope += tally->slope / sqrt(tally->rows);
        sums[tally->bucket].curvature += tally->curvature / sqrt(tally->rows);
    }
    float *offsets = ARENA_NEW(arena, float, VOCABULARY_SIZE);
    for (size_t i = 0; i < VOCABULARY_SIZE; i++)
        offsets[i] = (float)(int)CLAMP(OFFSET_STEPS * sums[i].slope / (2 * sums[i].curvature + SMOOTHING),
                                       -GREATEST_OFFSET, GREATEST_OFFSET) /
                     OFFSET_STEPS;
    arena_free(&scratch);
    return offsets;
}

static float offset_of(const float *offsets, const FeatureRow *row) {
    float sum = 0;
    for (size_t k = 0; k < ROW_KEYS; k++)
        sum += offsets[row->keys[k] % VOCABULARY_SIZE];
    return sum;
}

static void add_means(const float *offsets, const Features *features, bool by_clause, float *margins) {
    const FeatureRow *rows = features->rows;
    for (size_t first = 0, end = 0; first < features->count; first = end) {
        float sum = 0;
        while (end < features->count && (by_clause ? rows[end].clause == rows[first].clause
                                                   : rows[end].sentence == rows[first].sentence))
            sum += offset_of(offsets, &rows[end++]);
        for (size_t i = first; i < end; i++)
            margins[i] += sum / (float)(end - first);
    }
}

void vocabulary_apply(const float *offsets, const Features *features, float *margins) {
    for (size_t i = 0; i < features->count; i++)
        margins[i] += offset_of(offsets, &features->rows[i]);
    add_means(offsets, features, true, margins);
    add_means(offsets, features, false, margins);
}

/* Pairs of numbers: a bucket, and its offset in hundredths. */
cJSON *vocabulary_to_json(const float *offsets) {
    cJSON *json = cJSON_CreateArray();
    for (size_t i = 0; i < VOCABULARY_SIZE; i++)
        if (offsets[i] != 0) {
            cJSON_AddItemToArray(json, cJSON_CreateNumber((double)i));
            cJSON_AddItemToArray(json, cJSON_CreateNumber(roundf(offsets[i] * OFFSET_STEPS)));
        }
    return json;
}

const float *vocabulary_from_json(Arena *arena, const cJSON *json) {
    float *offsets = ARENA_NEW(arena, float, VOCABULARY_SIZE);
    for (const cJSON *pair = json_first(json); pair; pair = pair->next->next) {
        int32_t bucket = 0, steps = 0;
        if (!pair->next || !json_integer(pair, 0, VOCABULARY_SIZE - 1, &bucket) ||
            !json_integer(pair->next, -GREATEST_OFFSET, GREATEST_OFFSET, &steps))
            return NULL;
        offsets[bucket] = (float)steps / OFFSET_STEPS;
    }
    return cJSON_IsArray(json) ? offsets : NULL;
}
