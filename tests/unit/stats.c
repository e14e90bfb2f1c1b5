/* The bootstrap against the normal approximation, and alpha against a worked example. */
#include "assay/base/random.h"
#include "assay/stats/alpha.h"
#include "assay/stats/bootstrap.h"
#include "support/unit.h"

#include <math.h>

static void reduce_mean(void *context, const double *sums, double *figures) {
    (void)context;
    figures[0] = sums[0] > 0 ? sums[1] / sums[0] : NAN;
}

/* The mean of clusters that are alternately 0 and 1, each with that many equal observations. */
static Estimate estimate_coin(Arena *arena, size_t cluster_count, size_t copies, uint64_t seed) {
    static const SumTerm terms[2][2] = {{{0, 1}, {1, 0}}, {{0, 1}, {1, 1}}};
    ObservationList observations = {0};
    for (size_t i = 0; i < cluster_count * copies; i++)
        LIST_PUSH(arena, &observations,
                  (Observation){i % cluster_count * 7, terms[i % cluster_count % 2], 2});
    Estimate estimate;
    bootstrap_estimate(&observations, &(Estimator){2, 1, reduce_mean, NULL}, seed, &estimate);
    return estimate;
}

static void intervals_are_as_wide_as_theory_says(void **state) {
    const size_t sizes[] = {400, 2002, 50000};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        const Estimate estimate = estimate_coin(*state, sizes[i], 1, 1);
        const double margin = 1.96 * 0.5 / sqrt((double)sizes[i]);
        assert_true(estimate.value == 0.5);
        assert_true(fabs(estimate.high - 0.5 - margin) < 0.15 * margin);
        assert_true(fabs(0.5 - estimate.low - margin) < 0.15 * margin);
    }
}

static void copies_within_a_cluster_narrow_nothing(void **state) {
    const size_t sizes[] = {40, 3000};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        const Estimate once = estimate_coin(*state, sizes[i], 1, 1),
                       often = estimate_coin(*state, sizes[i], 8, 1);
        assert_true(once.low == often.low && once.high == often.high);
    }
}

static void too_few_clusters_give_no_interval(void **state) {
    const Estimate one = estimate_coin(*state, 1, 50, 1), none = estimate_coin(*state, 0, 0, 1);
    assert_true(one.value == 0 && isnan(one.low) && isnan(one.high));
    assert_true(isnan(none.value) && isnan(none.low));
}

static void intervals_hold_the_truth_19_times_in_20(void **state) {
    enum { TRIALS = 200, SIZE = 60 };
    Random random = {5};
    int held = 0;
    for (uint64_t trial = 0; trial < TRIALS; trial++) {
        SumTerm *terms = ARENA_NEW(*state, SumTerm, 2 * SIZE);
        ObservationList observations = {0};
        for (size_t i = 0; i < SIZE; i++) {
            terms[2 * i] = (SumTerm){0, 1};
            terms[2 * i + 1] = (SumTerm){1, random_unit(&random)};
            LIST_PUSH(*state, &observations, (Observation){i, &terms[2 * i], 2});
        }
        Estimate estimate;
        bootstrap_estimate(&observations, &(Estimator){2, 1, reduce_mean, NULL}, trial, &estimate);
        held += estimate.low <= 0.5 && 0.5 <= estimate.high;
    }
    assert_in_range(held, 180, 198);
}

/* Two raters give (1,1) (1,2) (2,2) (2,4) (4,4) (4,4). The values occur 3, 4 and 5 times, and there is one
 * disagreement between 1 and 2 and one between 2 and 4, so alpha = 1 - 11 (d12 + d24) / (12 d12 + 15 d14 +
 * 20 d24). The mid-ranks are 1.5, 5 and 9.5. */
static void alpha_matches_a_worked_example(void **state) {
    (void)state;
    const double units[][3] = {{2, 0, 0}, {1, 1, 0}, {0, 2, 0}, {0, 1, 1}, {0, 0, 2}, {0, 0, 2}, {1, 0, 0}};
    const double values[] = {1, 2, 4};
    double matrix[9] = {0};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        coincidences_add(matrix, 3, units[i]);
    assert_true(fabs(krippendorff_alpha(matrix, 3, LEVEL_NOMINAL, NULL) - (1 - 22.0 / 47)) < 1e-12);
    assert_true(fabs(krippendorff_alpha(matrix, 3, LEVEL_INTERVAL, values) - (1 - 55.0 / 227)) < 1e-12);
    assert_true(fabs(krippendorff_alpha(matrix, 3, LEVEL_ORDINAL, NULL) - (1 - 357.5 / 1512)) < 1e-12);
}

static void alpha_is_undefined_without_variation(void **state) {
    (void)state;
    double matrix[4] = {0};
    assert_true(isnan(krippendorff_alpha(matrix, 2, LEVEL_NOMINAL, NULL)));
    coincidences_add(matrix, 2, (const double[]){3, 0});
    assert_true(isnan(krippendorff_alpha(matrix, 2, LEVEL_ORDINAL, NULL)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        arena_test(intervals_are_as_wide_as_theory_says), arena_test(copies_within_a_cluster_narrow_nothing),
        arena_test(too_few_clusters_give_no_interval),    arena_test(intervals_hold_the_truth_19_times_in_20),
        arena_test(alpha_matches_a_worked_example),       arena_test(alpha_is_undefined_without_variation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
