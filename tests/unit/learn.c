/* Boosted trees, calibration and folds, on made-up data whose truth is known. */
#include "support/unit.h"

#include "assay/base/random.h"
#include "assay/learn/calibrate.h"
#include "assay/learn/trees.h"

enum { ROWS = 6000, FEATURES = 4 };
static const TreeSettings settings = {.tree_count = 80,
                                      .depth = 3,
                                      .rate = 0.2,
                                      .smoothing = 1,
                                      .least_leaf_rows = 20,
                                      .row_share = 0.8,
                                      .feature_share = 0.75,
                                      .seed = 1};

/* Yes is likely where the first two features differ in sign, or the third is missing. The fourth is noise. */
static double truth(const float *row) {
    return isnan(row[2]) || (row[0] > 0.3F) != (row[1] > 0) ? 0.9 : 0.1;
}

static Samples make_samples(Arena *arena, uint64_t seed) {
    Random random = {seed};
    float *values = ARENA_NEW(arena, float, ROWS *FEATURES), *targets = ARENA_NEW(arena, float, ROWS);
    for (size_t i = 0; i < ROWS; i++) {
        for (size_t j = 0; j < FEATURES; j++)
            values[i * FEATURES + j] =
                j == 2 && random_below(&random, 8) == 0 ? NAN : (float)(2 * random_unit(&random) - 1);
        targets[i] = (float)(random_unit(&random) < truth(values + i * FEATURES));
    }
    return (Samples){.values = values, .targets = targets, .row_count = ROWS, .feature_count = FEATURES};
}

static float *predict(Arena *arena, const Trees *trees, const Samples *samples) {
    float *margins = ARENA_NEW(arena, float, samples->row_count);
    trees_predict(trees, samples->values, samples->row_count, margins);
    return margins;
}

static void trees_learn_an_interaction_and_a_missing_value(void **state) {
    const Samples taught = make_samples(*state, 1), unseen = make_samples(*state, 2);
    const float *margins = predict(*state, trees_fit(*state, &taught, &settings), &unseen);
    double miss = 0;
    for (size_t i = 0; i < ROWS; i++)
        miss += fabs(sigmoid(margins[i]) - truth(unseen.values + i * FEATURES)) / ROWS;
    assert_true(miss < 0.06);
}

static void saved_trees_predict_the_same(void **state) {
    const Samples samples = make_samples(*state, 3);
    const Trees *trees = trees_fit(*state, &samples, &settings);
    cJSON *json = trees_to_json(trees);
    const char *text = json_text(*state, json);
    cJSON_Delete(json);
    Error error;
    const cJSON *parsed = json_parse(*state, text, strlen(text), NULL, &error);
    const Trees *read = trees_from_json(*state, parsed, FEATURES, &error);
    assert_ok(read, &error);
    assert_memory_equal(predict(*state, read, &samples), predict(*state, trees, &samples),
                        ROWS * sizeof(float));
    assert_null(trees_from_json(*state, parsed, FEATURES + 1, &error));
    const char *wild = "{\"features\":4,\"depth\":1,\"base\":0,\"trees\":[[4,0.5,1,2]]}";
    assert_null(
        trees_from_json(*state, json_parse(*state, wild, strlen(wild), NULL, &error), FEATURES, &error));
}

static void rows_without_weight_teach_nothing(void **state) {
    Samples half = make_samples(*state, 4), masked = half;
    float *weights = ARENA_NEW(*state, float, ROWS);
    for (size_t i = 0; i < ROWS / 2; i++)
        weights[i] = 1;
    half.row_count = ROWS / 2;
    masked.weights = weights;
    assert_memory_equal(predict(*state, trees_fit(*state, &half, &settings), &masked),
                        predict(*state, trees_fit(*state, &masked, &settings), &masked),
                        ROWS * sizeof(float));
}

static void a_direction_is_obeyed_against_the_data(void **state) {
    const Samples samples = make_samples(*state, 5);
    TreeSettings rising = settings;
    rising.directions = (const int8_t[FEATURES]){1, 0, 0, 0};
    const Trees *trees = trees_fit(*state, &samples, &rising);
    for (size_t i = 0; i < 500; i++) {
        float pair[2][FEATURES], margins[2];
        memcpy(pair[0], samples.values + i * FEATURES, sizeof pair[0]);
        memcpy(pair[1], pair[0], sizeof pair[0]);
        pair[1][0] += 0.5F;
        trees_predict(trees, pair[0], 2, margins);
        assert_true(margins[1] >= margins[0] - 1e-5F);
    }
}

static void calibration_finds_a_known_slope_and_offset(void **state) {
    enum { COUNT = 40000 };
    Random random = {6};
    float *margins = ARENA_NEW(*state, float, COUNT), *targets = ARENA_NEW(*state, float, COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        margins[i] = (float)(16 * random_unit(&random) - 8);
        targets[i] = (float)(random_unit(&random) < sigmoid(0.4 * margins[i] - 1));
    }
    const Calibration fit = calibration_fit(margins, targets, NULL, COUNT);
    assert_true(fabs(fit.slope - 0.4) < 0.02 && fabs(fit.offset + 1) < 0.05);
    assert_true(calibration_fit(margins, targets, NULL, 0).slope == 1);
}

static void folds_are_even_and_never_split_a_cluster(void **state) {
    (void)state;
    Random random = {7};
    size_t clusters[600], folds[600], sizes[5] = {0};
    for (size_t i = 0; i < COUNT_OF(clusters); i++)
        clusters[i] = 1000 * random_below(&random, 100);
    folds_assign(clusters, COUNT_OF(clusters), COUNT_OF(sizes), 1, folds);
    for (size_t i = 0; i < COUNT_OF(clusters); i++) {
        sizes[folds[i]]++;
        for (size_t j = 0; j < i; j++)
            assert_true(clusters[i] != clusters[j] || folds[i] == folds[j]);
    }
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        assert_in_range(sizes[i], 117, 123);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        arena_test(trees_learn_an_interaction_and_a_missing_value),
        arena_test(saved_trees_predict_the_same),
        arena_test(rows_without_weight_teach_nothing),
        arena_test(a_direction_is_obeyed_against_the_data),
        arena_test(calibration_finds_a_known_slope_and_offset),
        arena_test(folds_are_even_and_never_split_a_cluster),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
